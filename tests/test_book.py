"""The notebooks, as committed, are linked, listed and paired with their modules."""

import json
import re

from notebooks import CHAPTERS, NBS, NOTEBOOKS, ROOT, cells, each, sources

LITERATE_CORE = {
    "mle.vmf",
    "bayes.variational",
    "compare.closed_form",
    "compare.evidence",
    "compare.score_factor",
    "models.weighted",
    "mle.em",
}
MACHINE_PATH = re.compile(r"(?<![\w.])/(?:tmp|home|root|work|Users|usr|opt|var)/|[A-Z]:\\Users|site-packages")


def outputs(path):
    return [output for cell in cells(path) for output in cell.get("outputs", [])]


def page(path):
    """The notebook's place on the site, which drops its number."""
    return path.parent / re.sub(r"^\d+_", "", path.stem)


def exported_modules(path):
    """A chapter names its module in the notebook's metadata, and an internal notebook in a cell."""
    in_metadata = json.loads(path.read_text(encoding="utf-8"))["metadata"].get("nbdev", {}).get("default_exp")
    in_cells = re.findall(r"(?m)^#\| default_exp:? (\S+)", "\n".join(sources(path, "code")))
    return [in_metadata, *in_cells] if in_metadata else in_cells


@each(NOTEBOOKS)
def test_notebook_has_a_title_and_a_description(path):
    assert re.fullmatch(r"# .+\n\n> .+", sources(path, "markdown")[0].strip())


@each([*NOTEBOOKS, *sorted(ROOT.glob("*.md"))])
def test_links_lead_to_files(path):
    text = "\n".join(sources(path, "markdown")) if path.suffix == ".ipynb" else path.read_text(encoding="utf-8")
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$", "", text)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []


@each(NOTEBOOKS)
def test_outputs_hold_no_errors_or_machine_paths(path):
    for output in outputs(path):
        assert output["output_type"] != "error"
        assert output.get("name") != "stderr", "a warning or a progress bar"
        shown = [value for kind, value in output.get("data", {}).items() if kind.startswith("text/")]
        for text in (output.get("text", ""), *shown):
            assert not MACHINE_PATH.search("".join(text))
            assert "Skipped this cell" not in "".join(text), "saved from a run without the data"


def test_pages_have_different_names():
    names = [page(path) for path in NOTEBOOKS]
    assert {name for name in names if names.count(name) > 1} == set()


def test_notebooks_and_modules_pair_off():
    """No notebook exports two modules, no two export the same one, and no module has lost its notebook."""
    exported = [exported_modules(path) for path in NOTEBOOKS]
    assert [names for names in exported if len(names) > 1] == []
    package = ROOT / "rankbook"
    files = [file for file in package.rglob("*.py") if not file.name.startswith("_")]
    modules = [".".join(file.relative_to(package).with_suffix("").parts) for file in files]
    assert sorted(modules) == sorted(names[0] for names in exported if names and names[0] != "__main__")


@each(NOTEBOOKS)
def test_a_module_comes_from_the_notebook_of_its_name_or_from_a_core_chapter(path):
    for module in exported_modules(path):
        assert (path in CHAPTERS) == (module in LITERATE_CORE)
        assert path in CHAPTERS or path == NBS / "internals" / f"{module.strip('_').replace('.', '/')}.ipynb"


def test_the_sidebar_and_the_tests_find_every_notebook():
    patterns = re.findall(r"[\w/*]+\.ipynb", (NBS / "_quarto.yml").read_text(encoding="utf-8"))
    assert sorted(path for pattern in patterns for path in NBS.glob(pattern)) == NOTEBOOKS
    assert CHAPTERS
