"""`read` gives the right rankings or a refusal that names the cause, on simulated files that invite a misreading."""

import ast
import json
import re
from collections import Counter
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from surveys import HEADERS, LAYOUTS, other_column, outcome, tally

import rankbook as rb

FOLDER = Path(__file__).parent / "awkward"
CASES = pd.read_csv(FOLDER / "cases.csv", keep_default_na=False, index_col="file")


def is_as_expected(data, file):
    return tally(data.ranks, data.counts) == tally(pd.read_csv(FOLDER / f"{Path(file).stem}.expected.csv"), 1)


def offered(message):
    """The arguments of each reading that an error offers."""
    for arguments in re.findall(r'(?m)^  ((?:columns|question)=.*?, layout="[\w-]+") reads ', str(message)):
        call = ast.parse(f"read({arguments})", mode="eval").body
        yield {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


@pytest.mark.parametrize("file", CASES.index)
def test_an_awkward_file_is_read_rightly_or_refused_with_its_cause(file):
    case = CASES.loc[file]
    try:
        data = rb.read(FOLDER / file, **json.loads(case.arguments))
    except ValueError as error:
        assert case.outcome != "read", error
        assert re.search(case.cause, str(error), re.IGNORECASE)
    else:
        assert case.outcome != "refuse"
        assert is_as_expected(data, file)


def test_a_file_that_was_read_before_is_read_again():
    with open(FOLDER / "second_read.csv") as file:
        assert all(is_as_expected(rb.read(file), "second_read") for _ in range(2))


@pytest.mark.parametrize(
    "file", ["all_zero_column.csv", "top2_loses_item.csv", "id_column_beside_ranking.csv", "judges_in_columns.csv"]
)
def test_the_right_reading_is_the_one_read_or_is_among_those_offered(file):
    options = json.loads(CASES.loc[file, "arguments"])
    try:
        readings = [rb.read(FOLDER / file, **options)]
    except ValueError as error:
        readings = [rb.read(FOLDER / file, **options, **arguments) for arguments in offered(error)]
    assert sum(is_as_expected(data, file) for data in readings) == 1


@pytest.mark.parametrize(("file", "blank"), [("minus_99.csv", -99), ("long_dnf.csv", "DNF")])
def test_a_mark_for_no_answer_is_named_and_the_advice_works(file, blank):
    with pytest.raises(ValueError, match=rf"blank=\[?{blank!r}"):
        rb.read(FOLDER / file, unranked="last")
    assert is_as_expected(rb.read(FOLDER / file, unranked="last", blank=blank), file)


@pytest.mark.parametrize("mark", [-99, -1, 0, 99, 999, "DNF"])
@pytest.mark.parametrize("layout", [None, "ranks"])
def test_a_mark_for_no_answer_never_passes_for_a_place(mark, layout):
    text = (FOLDER / "minus_99.csv").read_text().replace("-99", str(mark))
    with pytest.raises(ValueError, match=rf"blank=\[?{mark!r}"):
        rb.read(StringIO(text), layout=layout, unranked="unseen")


def test_the_advice_for_a_matrix_of_wins_works():
    with pytest.raises(ValueError, match="matrix") as refusal:
        rb.read(FOLDER / "win_matrix.csv")
    *steps, last = re.search(r"use (wins = .*\))", str(refusal.value))[1].split("; ")
    names = {"pd": pd, "path": FOLDER / "win_matrix.csv", "Rankings": rb.Rankings}
    exec("\n".join(steps), names)
    assert is_as_expected(eval(last, names), "win_matrix")


def test_both_readings_are_shown_with_their_first_rows():
    text = "Ash,Elm,Fir,Oak,Round\n" + "2,,1,,3\n,1,,2,3\n1,2,,,3\n,,2,1,3\n,2,1,,3\n"
    with pytest.raises(ValueError, match="(?s)line 2 as Fir > Ash > Round.*line 2 as Fir > Ash ") as refusal:
        rb.read(StringIO(text), unranked="last")
    items = [rb.read(StringIO(text), unranked="last", **arguments).items for arguments in offered(refusal.value)]
    assert items == [("Ash", "Elm", "Fir", "Oak", "Round"), ("Ash", "Elm", "Fir", "Oak")]


@pytest.mark.parametrize("file", ["loose_ties.csv", "withdrawn_gaps.csv"])
@pytest.mark.parametrize("plain_headers", [False, True])
def test_numbers_that_only_give_an_order_need_the_layout_and_are_listed(file, plain_headers):
    text = (FOLDER / file).read_text()
    text = re.sub(r"Vote \[(\w+)\]", r"\1", text) if plain_headers else text
    with pytest.raises(ValueError, match='layout="ranks"'):
        rb.read(StringIO(text))
    data, written = rb.read(StringIO(text), layout="ranks"), pd.read_csv(StringIO(text)).iloc[:, 1:]
    assert is_as_expected(data, file)
    changed = np.flatnonzero((written.to_numpy() != data.ranks.to_numpy()).any(axis=1))
    assert data.changes.query("change == 'order only'").index.tolist() == (changed + 2).tolist()


@pytest.mark.parametrize(("n", "surveys"), [(5, 60), (8, 30), (20, 20), (100, 10), (1000, 4)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_ranking_among_other_columns_is_read_rightly_or_refused(layout, n, surveys):
    """`benchmarks/refusals.py` runs many more, and reports how often the reader refuses."""
    surveys = surveys if layout == "plain" else max(surveys // 4, 2)
    outcomes = Counter(outcome(seed, n, layout) for seed in range(surveys))
    assert set(outcomes) <= {"right", "refused"}
    assert outcomes["right"] >= surveys / 2


@pytest.mark.parametrize("n", [8, 30, 300])
def test_a_survey_with_no_ranking_is_refused(n):
    rng = np.random.default_rng(n)
    for _ in range(20):
        table = pd.DataFrame({header: other_column(n, 5, rng) for header in rng.choice(HEADERS, 8, replace=False)})
        with pytest.raises(ValueError, match="No ranking|Nothing is clearly|delimiter"):
            rb.read(StringIO(table.to_csv(index=False)), unranked="last")
