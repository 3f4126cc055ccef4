"""Check that a built site shows every code cell, so that a page's code runs when it is copied from the top."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from finish_site import plain_text

NBS = Path(__file__).resolve().parents[1] / "nbs"
GENERATED = NBS / "reference" / "api.ipynb"  # its code only writes the page


def without_spaces(text: str) -> str:
    return "".join(text.split())


def missing_cells(site: Path) -> Iterator[str]:
    for notebook in sorted(set(NBS.rglob("*.ipynb")) - {GENERATED}):
        if ".ipynb_checkpoints" in notebook.parts:
            continue
        page = site / notebook.parent.relative_to(NBS) / (re.sub(r"^\d+_", "", notebook.stem) + ".html")
        shown = without_spaces(plain_text(page.read_text(encoding="utf-8")))
        for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
            code = "".join(line for line in cell["source"] if not line.startswith("#|"))
            if cell["cell_type"] == "code" and without_spaces(code) not in shown:
                yield f"{page.relative_to(site)} lacks the cell that begins {code[:60]!r}"


if __name__ == "__main__":
    if faults := list(missing_cells(Path(sys.argv[1]))):
        sys.exit("\n".join(faults))
    print("Every page shows all of its code.")
