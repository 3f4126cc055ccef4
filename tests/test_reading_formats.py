"""The parsers of election formats, and the files of Stata and SPSS, on simulated ballots."""

import json
import sys
from io import BytesIO, StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rankbook as rb

FOLDER = Path(__file__).parent / "awkward"
SAMPLES = [
    "blt_plain.blt",
    "blt_withdrawn_equal.blt",
    "blt_as_csv.csv",
    "abif.abif",
    "preflib_old_complete.soc",
    "preflib_old_ties.toi",
    "votekit_v1.csv",
    "votekit_v2.csv",
]
NAMES = '0 / "Ash" / "Elm" / "Oak" / "Title"'


def typed(text, **options):
    """Read a file whose lines are written with ' / ' between them."""
    return rb.read(StringIO(text.replace(" / ", "\n")), unranked="last", **options)


@pytest.mark.parametrize(
    "text",
    [
        f"3 1 / 4 3 1 2 0 / 2 1=2 0 / {NAMES}",
        f"# by hand / 3 1 / (a1) 4 3 - 1 2 0  # a skipped place / 2 2=1 / {NAMES}",
        '3 1 / 4 3 1 2 0 / 2 1=2 0 / 0 / "Ash" "Elm" "Oak" "Title"',
        '3 1 / 4 3 1 2 0 / 2 1=2 0 / 0 / "Ash" "Green" / Elm / "Oak" "Red" / Title',
        '4 1 / -3 / 4 4 3 1 2 0 / 2 3 1=2=3 0 / 0 / "Ash" / "Elm" / "Yew" / "Oak" / "Title"',
        "4:Oak>Ash>Elm / 2:Ash=Elm",
        '{"title": "Trees"} / =A:[Ash] / 4: Oak/9 > A/2 > "Elm"/0 / 2 * Elm/3, [Ash]/3  # scores',
        "3 / 1,Ash / 2,Elm / 3,Oak / 6,6,2 / 4,3,1,2 / 2,{1,2}",
        "3,,, / 0,Ash,, / 1,Elm,, / 2,Oak,, / 6,6,2, / 4,2,0,1 / 2,{0,1},",
        "Ash(1),Elm(1),Oak(1),Ash(2),Elm(2),Oak(2),Ash(3),Elm(3),Oak(3),count / ,,X,X,,,,X,,4 / X,X,,,,,,,,2",
    ],
)
def test_each_way_of_writing_the_same_ballots(text):
    data = typed(text).with_items(["Ash", "Elm", "Oak"])
    assert data.rows.ranks.tolist() == [[2, 3, 1], [1, 1, 0]]
    assert data.counts.tolist() == [4, 2]


def test_a_withdrawal_is_reported_with_the_lines_that_it_changed():
    data = typed(f"3 1 / -2 / 1 2 3 0 / 1 1 3 0 / 1 2 0 / {NAMES}")
    assert "Elm" in data.notes[0]
    assert sorted(data.changes["change"].items()) == [(3, "withdrawn"), (5, "nothing ranked"), (5, "withdrawn")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 1 / 4 3 1 2 0 / 2 1 0", "BLT file has 3 candidates but names 0"),
        (f"3 1 / 4 3 1 2 0 / 2 7 0 / {NAMES}", "line 3, '7' is not among"),
        (f"3 1 / 4 3 1 2 0 / 2 1 0 3 0 / {NAMES}", "line 3, .* not a BLT ballot"),
        (f"3 1 / 0.5 3 1 2 0 / {NAMES}", "line 2, the count is 0.5"),
        (f"3 1 / -7 / 1 1 0 / {NAMES}", "withdraws candidate 7"),
        ("3,1, / 4,3,1,2, / 2,1,", "BLT file has 3 candidates"),
        ("4:Oak>Ash / 2:Ash,Elm", "line 2, .*commas and no scores"),
        ("4:Oak>Ash / 3:Ash / 2:Ash>>Elm", "line 3, "),
        ("3 / 1,Ash / 2,Elm", "ends before its orderings"),
        ("2 / 1,Ash / 2,Elm / 3,Oak / 6,6,2 / 4,3,1,2", "line 4, .*three totals"),
        ("# NUMBER ALTERNATIVES: 2 / 4: 1,2", "two items"),
        ("VoteKit ScoreProfile / Candidates / (Ash:A) / = / A,&,Weight,& / 1,&,1,&", "scores"),
        ("VoteKit RankProfile / Candidates / (Ash:A),(Elm:E) / = / Ranking_1,&,Weight / {'Z'},&,1", "line 6, "),
        ('<?xml version="1.0"?> / <a>1,2</a>', "XML"),
        ('[ / {"a": 1, "b": 2}, / {"a": 2, "b": 1} / ]', "JSON"),
        ("[[1, 2], / [2, 1]]", "JSON"),
        ("#/Candidates: A; B / A > B * 4 / B > A", "Condorcet Election Format"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_by_name(text, message):
    with pytest.raises(ValueError, match=message):
        typed(text)


@pytest.mark.parametrize(
    "text", ["2024: Drinks / a,b,c / 1,2,3 / 2,3,1", "[a],[b],[c] / 1,2,3 / 2,3,1", "<18,18-65,>65 / 1,2,3 / 2,3,1"]
)
def test_a_table_that_starts_like_another_format_is_still_a_table(text):
    assert typed(text).rows.ranks.tolist() == [[1, 2, 3], [2, 3, 1]]


@pytest.mark.parametrize("file", SAMPLES)
def test_a_format_gives_the_same_however_it_is_saved(file):
    text, clean = (FOLDER / file).read_text(), rb.read(FOLDER / file, unranked="last")
    for content in (text.encode("utf-16"), text.replace("\n", "\r\n").encode("utf-8-sig"), f"\n{text}\n\n".encode()):
        assert rb.read(BytesIO(content), unranked="last").to_frame().equals(clean.to_frame())


def damaged(content, rng):
    """The bytes with a few of them changed, cut out, repeated or cut off."""
    content = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        start = rng.integers(len(content) + 1)
        stop = start + rng.choice([0, 1, 1, 8, len(content)])
        choices = [b"", content[start:stop] * 2, *(bytes([byte]) for byte in b'0179-=>,:{}[]"#/ \n\xff')]
        content[start:stop] = choices[rng.integers(len(choices))]
    return bytes(content)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "file", [*SAMPLES, "clear_ballot.csv", "maxdiff.csv", "pairs_home_away_scores.csv", "stata.dta"]
)
def test_only_value_errors_come_of_damage(file):
    rng, content, refusals = np.random.default_rng(0), (FOLDER / file).read_bytes(), 0
    for _ in range(25):
        try:
            rb.read(BytesIO(damaged(content, rng)), unranked="unseen")
        except ValueError:
            refusals += 1
    assert refusals > 0


@pytest.mark.parametrize("program", ["Stata", "SPSS"])
def test_labels_name_items_and_groups_but_do_not_replace_ranks(program, tmp_path):
    table = pd.DataFrame({"sex": [1, 2, 1], "Q4_1": [1, 2, 3], "Q4_2": [3, 1, 1], "Q4_3": [2, 3, 2]})
    titles = {f"Q4_{k}": f"Rank them - {item}" for k, item in enumerate(["Ash", "Elm", "Oak"], 1)}
    labels = {"sex": {1: "male", 2: "female"}} | dict.fromkeys(titles, {1: "Best", 2: "Second", 3: "Worst"})
    path = tmp_path / "survey"
    if program == "Stata":
        table.to_stata(path, write_index=False, variable_labels=titles, value_labels=labels)
    else:
        pyreadstat.write_sav(table, str(path), column_labels=titles, variable_value_labels=labels)
    data = rb.read(path)
    assert data.ranks.to_dict("list") == {"Ash": [1, 2, 3], "Elm": [3, 1, 1], "Oak": [2, 3, 2]}
    assert data.judges["sex"].tolist() == ["male", "female", "male"]


def test_an_spss_file_names_the_library_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(ValueError, match="pip install pyreadstat"):
        rb.read(FOLDER / "spss.sav")


def test_what_a_release_stored_still_opens(shared):
    for folder in (shared / "data" / "stored").iterdir():
        for name, expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
            table = json.loads(rb.read(folder / name).to_frame().to_json(orient="split", index=False))
            assert table == expected, name


def test_long_ties_among_many_items():
    ranks = np.random.default_rng(0).integers(1, 4, (4, 1754))
    data, file = rb.Rankings.from_scores(ranks), StringIO()
    data.to_preflib(file)
    back = rb.read(file)
    assert sorted(back.rows.ranks.tolist()) == sorted(data.rows.ranks.tolist())
