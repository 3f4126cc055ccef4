"""Write a copy of the book without its solutions: python nbs/_student_copy.py FOLDER"""

import argparse
import json
import re
import shutil
from pathlib import Path
from typing import Any

NBS = Path(__file__).resolve().parent
Cell = dict[str, Any]


def without_solutions(cells: list[Cell]) -> list[Cell]:
    """The cells, with an empty code cell in place of everything from a "Solution" heading to the next heading."""
    kept, in_solution = [], False
    for cell in cells:
        text = "".join(cell["source"]) if cell["cell_type"] == "markdown" else ""
        if text.startswith("#### Solution"):
            in_solution = True
            empty = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": []}
            kept.append({**empty, "id": cell["id"]})
        elif re.match(r"#{1,3} ", text):
            in_solution = False
        if not in_solution:
            kept.append(cell)
    return kept


def write_copy(folder: Path) -> None:
    """Copy every notebook into a new folder, so that the links between them still work."""
    shutil.copytree(NBS, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.lua", "*.yml", "*css"))
    for path in (folder / "book").rglob("*.ipynb"):
        notebook = json.loads(path.read_text(encoding="utf-8"))
        notebook["cells"] = without_solutions(notebook["cells"])
        path.write_text(json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a copy of the book without its solutions.")
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already. Name a new folder, so that nobody's work is overwritten.")
    if folder.resolve().is_relative_to(NBS):
        parser.error(f"{folder} is inside the book. Name a folder outside it.")
    write_copy(folder)
    print(f"Wrote the book without solutions to {folder}.")
