"""Each chapter, as committed, has the form that CONTRIBUTING.md describes."""

import ast
import builtins
import re
import subprocess
import symtable
import sys

import pytest
from notebooks import CHAPTERS, NBS, cells, each, sources


def text(cell):
    return "".join(cell["source"])


def prose(path):
    return "\n\n".join(sources(path, "markdown"))


def is_study(path):
    """Such a page reports a long simulation, and need set no exercises."""
    return any("RANKBOOK_FULL" in code for code in sources(path, "code"))


def body_and_solutions(path):
    """The cells outside the solutions, and the cells of each solution."""
    body, solutions, inside = [], [], False
    for cell in cells(path):
        if cell["cell_type"] == "markdown" and text(cell).startswith("#"):
            inside = text(cell) == "#### Solution"
            if inside:
                solutions.append([])
        (solutions[-1] if inside else body).append(cell)
    return body, solutions


def global_names(some_cells):
    """The global names that the code assigns or imports, and those that it reads."""
    code = "\n".join(text(cell) for cell in some_cells if cell["cell_type"] == "code")
    module = symtable.symtable(code, "cells", "exec")
    assigned = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    read, scopes = set(), [module]
    for scope in scopes:
        scopes += scope.get_children()
        read |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_referenced() and symbol.is_global()}
    return assigned, read


@each(CHAPTERS)
def test_chapter_has_its_parts(path):
    assert "**Before you start:**" in prose(path)
    ending = ["Summary", "Further reading", "Exercises"]
    headings = re.findall(r"(?m)^## (.+)", prose(path))
    assert headings[-3:] == ending or (is_study(path) and headings[-2:] == ending[:2])


@each(CHAPTERS)
def test_no_markup_is_shown_raw_in_jupyterlab(path):
    assert not re.search(r"(?m)^#\|", "\n".join(sources(path, "code")))
    assert not re.search(r"(?m)^:::|<details|\\label|\\ref\b|@fig", prose(path))


@each(CHAPTERS)
def test_the_site_shows_all_the_code(path):
    for cell in cells(path):
        assert set(cell["metadata"].get("nbdev", {})) <= {"exports", "code-fold", "output"}


@each(CHAPTERS)
def test_every_figure_has_the_next_number_and_a_caption(path):
    number = 0
    for cell, following in zip(cells(path), cells(path)[1:], strict=False):
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                number += 1
                assert text(following).startswith(f"**Figure {number}.** ")
    assert len(re.findall(r"\*\*Figure \d+\.\*\*", prose(path))) == number > 0


@each(CHAPTERS)
def test_equations_are_numbered_in_order_and_cited_ones_exist(path):
    numbers = [int(number) for number in re.findall(r"\\tag\{(\d+)\}", prose(path))]
    assert numbers == list(range(1, len(numbers) + 1))
    cited = re.findall(r"[Ee]quations? \((\d+)\)(?! (?:of|in) )", prose(path))
    assert set(map(int, cited)) <= set(numbers)


@each(CHAPTERS)
def test_solutions_fold_away_and_show_and_check_their_results(path):
    _, solutions = body_and_solutions(path)
    assert len(solutions) == len(re.findall(r"(?m)^### Exercise \d+: ", prose(path)))
    assert len(solutions) >= 3 or is_study(path)
    for heading, *rest in solutions:
        assert heading["metadata"]["jp-MarkdownHeadingCollapsed"]
        assert any(cell.get("outputs") for cell in rest)
        code = ast.parse("\n".join(text(cell) for cell in rest if cell["cell_type"] == "code"))
        assert any(isinstance(node, ast.Assert) for node in ast.walk(code))


@each(CHAPTERS)
def test_no_solution_needs_another_or_is_changed_by_one(path):
    body, solutions = body_and_solutions(path)
    given = global_names(body)[0] | set(dir(builtins)) | {"display"}
    earlier = set()
    for solution in solutions:
        assigned, read = global_names(solution)
        assert read - assigned <= given - earlier
        earlier |= assigned


def write_student_copy(folder):
    return subprocess.run([sys.executable, NBS / "_student_copy.py", folder], capture_output=True, text=True)


@pytest.fixture(scope="module")
def student_copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "book"
    assert write_student_copy(folder).returncode == 0
    return folder


def test_the_student_copy_has_everything_but_the_solutions(student_copy):
    for path in CHAPTERS:
        body, solutions = body_and_solutions(path)
        copied = cells(student_copy / path.relative_to(NBS))
        assert [cell for cell in copied if cell["source"]] == body
        assert len(copied) == len(body) + len(solutions)


def test_the_student_copy_overwrites_nothing(student_copy):
    result = write_student_copy(student_copy)
    assert result.returncode != 0
    assert "exists already" in result.stderr
