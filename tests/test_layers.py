"""Imports point down only, and the package stands without the tools that build it."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "rankbook"
HEIGHT = {"numerics": 0, "display": 0, "data": 1, "datasets": 1, "models": 2, "inference": 3, "plots": 4}
TOP = max(HEIGHT.values()) + 1
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if path.name != "_modidx.py")
ALLOWED_UPWARD = {Path("display.py"): {"rankbook.plots.results"}}  # Report.plot


def imports(source, package):
    """Every name that `source` imports: at the top, inside a function, or by a string."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Constant) and re.fullmatch(r"rankbook(\.\w+)+", str(node.value)):
            yield node.value


def imports_of(module):
    return set(imports((PACKAGE / module).read_text(encoding="utf-8"), ".".join(("rankbook", *module.parent.parts))))


def height(name):
    """The layer of a dotted name. `rankbook` itself, and whatever it re-exports, is above them all."""
    return HEIGHT.get(f"{name}.".split(".")[1], TOP)


def test_every_form_of_import_is_seen():
    source = (
        "import rankbook\nfrom ..plots import style\ndef f():\n    from rankbook import fit\n    g('rankbook.models.x')"
    )
    found = {name: height(name) for name in imports(source, "rankbook.data")}
    assert found == {"rankbook": TOP, "rankbook.plots.style": 4, "rankbook.fit": TOP, "rankbook.models.x": 2}


@pytest.mark.parametrize("module", MODULES, ids=Path.as_posix)
def test_imports_point_down(module):
    own = HEIGHT.get(module.parts[0].removesuffix(".py"), TOP)
    names = imports_of(module)
    upward = {name for name in names if name.split(".")[0] == "rankbook" and height(name) > own}
    assert upward == ALLOWED_UPWARD.get(module, set())
    forbidden = {"nbdev", "fastcore", "execnb"} | ({"pandas"} if module.parts[0] == "numerics" else set())
    assert not forbidden & {name.split(".")[0] for name in names}


def test_importing_leaves_the_slow_libraries_for_later():
    code = "import sys, rankbook as rb; [getattr(rb, name) for name in dir(rb) if name != 'plots']; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=PACKAGE.parent, capture_output=True, text=True, check=True
    )
    assert not {"matplotlib", "seaborn", "joblib", "pooch", "openpyxl", "scipy.stats"} & set(loaded.stdout.split())
