"""Imports point down only and form no circle, and the package stands without the tools that build it."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path
from typing import get_type_hints

import pytest

import rankbook as rb

PACKAGE = Path(__file__).resolve().parents[1] / "rankbook"
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if not path.name.startswith("_"))
MAY_IMPORT = {
    "numerics": "",
    "base": "numerics",
    "io": "numerics base",
    "likelihood": "numerics base",
    "data": "numerics base io",
    "datasets": "data",
    "models": "numerics base data likelihood",
    "mle": "numerics base data likelihood models",
    "bayes": "numerics base data likelihood models",
    "compare": "numerics base data bayes",
    "saving": "numerics base io data likelihood models",
    "plots": "numerics base data likelihood models mle bayes compare",
}
ALLOWED_UPWARD = {Path("base/display.py"): {"plots"}, Path("models/model.py"): {"saving"}}  # Report.plot, Model.save


def imports(node, package):
    """Every name that the code imports when it runs: at the top, inside a function, or by a string."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        yield from (f"{module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Constant) and re.fullmatch(r"rankbook(\.\w+)+", str(node.value)):
        yield node.value
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, package)


def imports_of(module):
    tree = ast.parse((PACKAGE / module).read_text(encoding="utf-8"))
    return set(imports(tree, ".".join(("rankbook", *module.parent.parts))))


def test_every_form_of_import_is_seen():
    source = "import rankbook\nfrom ..plots import style\ndef f():\n    from rankbook import fit\n    g('rankbook.io')"
    found = set(imports(ast.parse(source), "rankbook.data"))
    assert found == {"rankbook", "rankbook.plots.style", "rankbook.fit", "rankbook.io"}


@pytest.mark.parametrize("module", MODULES, ids=Path.as_posix)
def test_imports_point_down(module):
    own, names = module.with_suffix("").parts[0], imports_of(module)
    used = {f"{name}.".split(".")[1] for name in names if name.split(".")[0] == "rankbook"}
    assert used - {own, *MAY_IMPORT[own].split()} == ALLOWED_UPWARD.get(module, set())
    forbidden = {"nbdev", "fastcore", "execnb"} | ({"pandas"} if own == "numerics" else set())
    assert not forbidden & {name.split(".")[0] for name in names}


def test_imports_form_no_circle():
    files = {".".join(("rankbook", *module.with_suffix("").parts)): module for module in MODULES}
    graph = {
        name: files.keys() & {part for used in imports_of(module) for part in (used, used.rpartition(".")[0])}
        for name, module in files.items()
    }
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("rankbook.numerics.rows") < order.index("rankbook.mle.em") < order.index("rankbook.mle.fitting")


def test_methods_declare_what_they_return():
    fit = rb.fit(rb.datasets.political_goals(), "angle")
    for method in (fit.data.describe, fit.data.to_frame, fit.bootstrap, fit.goodness_of_fit):
        assert get_type_hints(method)["return"] is type(method())


def test_importing_leaves_the_slow_libraries_for_later():
    code = "import sys, rankbook as rb; [getattr(rb, name) for name in dir(rb) if name != 'plots']; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=PACKAGE.parent, capture_output=True, text=True, check=True
    )
    slow = {"matplotlib", "seaborn", "joblib", "pooch", "rdata", "openpyxl", "scipy.stats"}
    assert not slow & set(loaded.stdout.split())
