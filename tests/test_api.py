"""Every public name has an entry on the API page, with an anchor and an example that runs."""

import ast
import inspect
import json
import pkgutil
import re
from functools import cached_property
from importlib import import_module

import matplotlib.pyplot as plt
import pooch
import pytest
from notebooks import NBS

import rankbook as rb
from rankbook.base.display import Report

REFERENCE = NBS / "reference"
_, *PIECES = re.split(r"(?m)^# %% (.+)\n", (REFERENCE / "_examples.py").read_text(encoding="utf-8"))
EXAMPLES = dict(zip(PIECES[::2], PIECES[1::2], strict=True))


@pytest.fixture(scope="module")
def page():
    cells = json.loads((REFERENCE / "api.ipynb").read_text(encoding="utf-8"))["cells"]
    (output,) = [output for cell in cells for output in cell.get("outputs", [])]
    return "".join(output["data"]["text/markdown"])


@pytest.fixture(scope="module")
def public():
    """Every public function and class, and every class of result, by the name of its entry."""
    found = {}
    for prefix, module in [("rb", rb), ("rb.datasets", rb.datasets), ("rb.plots", rb.plots)]:
        found |= {f"{prefix}.{name}": getattr(module, name) for name in module.__all__}
    for module in pkgutil.walk_packages(rb.__path__, "rankbook."):
        if "._" in module.name:
            continue
        for name, cls in inspect.getmembers(import_module(module.name), inspect.isclass):
            if issubclass(cls, Report) and not name.startswith("_") and cls not in found.values():
                found[name] = cls
    return {name: thing for name, thing in found.items() if callable(thing)}


def members(cls):
    """The names of the public methods and properties, inherited or not."""
    return {
        name
        for name, value in inspect.getmembers(cls)
        if not name.startswith("_")
        and (inspect.isfunction(value) or inspect.ismethod(value) or isinstance(value, property | cached_property))
    }


def names_used(entry):
    """The attributes that an entry's example reads, and the methods that it defines."""
    nodes = list(ast.walk(ast.parse(EXAMPLES.get(entry, ""))))
    read = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return read | {node.name for node in nodes if isinstance(node, ast.FunctionDef)}


def test_every_api_entry_says_something(page):
    text = re.sub(r"(?s)```python.*?```|(?:Source: |\*Example)[^\n]*", "", page)
    entries = re.findall(r"(?m)^#{3,4} (.+)\n+(?=(.?))", text)
    assert entries
    assert [name for name, first_character in entries if first_character in ("#", "")] == []


def test_every_entry_has_its_name_as_its_anchor(page, public):
    headings = re.findall(r"(?m)^#{3,4} (\S+)(.*)", page)
    names = [name for name, _ in headings]
    assert [name for name, rest in headings if not rest.startswith(f" {{#{name} ")] == []
    assert len(set(names)) == len(names)
    assert set(public) - set(names) == set()


def test_every_public_name_has_an_example(public):
    assert set(public) - set(EXAMPLES) == set()


def test_every_method_and_property_is_in_an_example(public):
    classes = {cls: name for name, cls in public.items() if inspect.isclass(cls)}
    missing = []
    for cls, name in classes.items():
        inherited = {member for parent in cls.__mro__[1:] if parent in classes for member in members(parent)}
        for member in members(cls) - inherited - names_used(name):
            if member not in names_used(f"{cls.__name__}.{member}"):
                missing.append(f"{cls.__name__}.{member}")
    assert missing == []


def test_the_page_shows_every_example(page):
    assert len(EXAMPLES) == len(PIECES) // 2, "two examples have the same name"
    assert [name for name, code in EXAMPLES.items() if f"{{#{name} " not in page or code.strip() not in page] == []


def refuse_download(*args, **kwargs):
    raise OSError("The tests download nothing.")


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(name, tmp_path, monkeypatch):
    assert EXAMPLES[name].startswith("import rankbook as rb\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pooch.HTTPDownloader, "__call__", refuse_download)
    try:
        with plt.rc_context():
            exec(compile(EXAMPLES[name], f"<example of {name}>", "exec"), {"__name__": "__main__"})
    except FileNotFoundError:
        if name.startswith("rb.datasets."):
            pytest.skip(f"the data of {name} are not here")
        raise
    finally:
        plt.close("all")
    assert list(tmp_path.iterdir()) == [], "the example left files in the working folder"
