"""Every notebook runs from top to bottom in a process of its own."""

import json
import multiprocessing
import os
from pathlib import Path

import pytest
from conftest import SHARED
from notebooks import NBS, NOTEBOOKS, each, sources

TESTS = Path(__file__).resolve().parent
SECONDS = None if os.environ.get("RANKBOOK_FULL") == "1" else 600


def _run_in_child(notebook, log):
    from notebook_runner import run

    run(notebook, log)


def write_notebook(folder, *codes):
    notebook = folder / "example.ipynb"
    notebook.write_text(json.dumps({"cells": [{"cell_type": "code", "source": [code]} for code in codes]}))
    return notebook


@pytest.fixture
def run_notebook(tmp_path, monkeypatch):
    """A function from a notebook's path to its exit status and what it printed."""
    monkeypatch.setenv("PYTHONPATH", str(TESTS), prepend=os.pathsep)  # where the fork server looks for its preload
    multiprocessing.set_forkserver_preload([__name__, "notebook_runner"])
    context = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")

    def run(notebook):
        log = tmp_path / "log.txt"
        process = context.Process(target=_run_in_child, args=(notebook, log))
        process.start()
        try:
            process.join(SECONDS)
            assert not process.is_alive(), f"{notebook.name} ran for over {SECONDS} s"
        finally:
            process.kill()
        return process.exitcode, log.read_text(encoding="utf-8")

    return run


@each(NOTEBOOKS)
def test_notebook_runs(path, run_notebook):
    status, printed = run_notebook(path)
    if status != 0:
        pytest.fail(f"{path.name} ended with status {status}:\n{printed[-6000:]}", pytrace=False)
    if (SHARED / "data").is_dir():
        assert "Skipped this cell" not in printed


def test_without_its_data_a_notebook_says_what_it_skipped_and_runs_the_rest(run_notebook, tmp_path):
    notebook = write_notebook(
        tmp_path,
        f"import os, rankbook as rb\nos.environ['RANKBOOK_DATA'] = {str(tmp_path)!r}",
        "rb.datasets.skip_when_offline()\nsize = 'stale'",
        "ballots = rb.datasets.apa()",
        "size = ballots.n_judges",
        "print(size)",
        "size = rb.datasets.leisure().n_judges\nsize",
        "size + 1;",
    )
    status, printed = run_notebook(notebook)
    first, *rest = printed.splitlines()
    assert status == 0
    assert first.startswith("Skipped this cell. There is no 00028-00000001.soi") and "https://" in first
    assert rest[:2] == 2 * ["Skipped this cell, which needs 00028-00000001.soi."]
    assert rest[2].endswith(": 27") and len(rest) == 3


@pytest.mark.parametrize("source", ["misspelt", "open('absent.csv')", "assert rb.datasets.leisure().n_judges == 0"])
def test_skipping_hides_no_other_error(source, run_notebook, tmp_path):
    start = f"import rankbook as rb\nrb.datasets.skip_when_offline()\nfolder = {str(tmp_path)!r}"
    status, printed = run_notebook(write_notebook(tmp_path, start, "ballots = rb.datasets.apa(folder)", source))
    assert status == 1
    assert printed.count("Skipped this cell") == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("assert 1 + 1 == 3", "AssertionError"),
        ("def broken(:", "SyntaxError"),
        ("np.zeros(1)", "NameError"),
        ("import sys; sys.exit(0)", "SystemExit"),
        ("class Shown:\n    def _repr_html_(self):\n        return 1 / 0\nShown()", "ZeroDivisionError"),
        ("import matplotlib.pyplot as plt\nplt.title(r'$\\nosuchsymbol$');", "Unknown symbol"),
        ("import matplotlib.pyplot as plt\nplt.text(1e6, 0, 'far away');", "pixels"),
        ("from ipywidgets import interact\ninteract(lambda x: 1 / x, x=0);", "ZeroDivisionError"),
    ],
    ids=["assertion", "syntax", "missing import", "early exit", "display", "figure", "stray label", "widget"],
)
def test_a_broken_notebook_fails(source, message, run_notebook, tmp_path):
    status, printed = run_notebook(write_notebook(tmp_path, source, "1"))
    assert status == 1
    assert message in printed


def test_a_notebook_can_send_its_own_functions_to_workers(run_notebook, tmp_path):
    source = "from joblib import Parallel, delayed\nprint(Parallel(2)(delayed(lambda x: -x)(k) for k in (1, 2)))"
    assert run_notebook(write_notebook(tmp_path, source)) == (0, "[-1, -2]\n")


@pytest.mark.parametrize(("edit", "shared"), [(("", ""), True), (("1e-17", "1e-3"), False), (("(12)", "(2)"), False)])
def test_a_notebooks_kernel_is_the_packages_only_if_its_source_and_constants_are(edit, shared, run_notebook, tmp_path):
    code = [source.replace(*edit) for source in sources(NBS / "internals" / "numerics" / "bessel.ipynb", "code")]
    exported = [source for source in code if source.startswith(("#| default_exp", "#| export"))]
    question = "from rankbook.numerics import bessel\nprint(_log_m_less_x.compiled is bessel._log_m_less_x.compiled)"
    assert run_notebook(write_notebook(tmp_path, *exported, question)) == (0, f"{shared}\n")
