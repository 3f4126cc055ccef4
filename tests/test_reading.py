"""`read`, on simulated files that the tests write themselves."""

import csv
from io import BytesIO, StringIO
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest

from rankbook.data.reading import read

ITEMS = ["Thé glacé", "None", "NA", "Juice, fresh", "Milk - oat"]
RANKS = [[2, 4, 1, 5, 3], [5, 1, 3, 2, 4], [1, 2, 3, 4, 5], [3, 5, 4, 1, 2], [2, 4, 1, 5, 3], [4, 3, 5, 2, 1]]
ORDERS = [[ITEMS[i] for i in np.argsort(row)] for row in RANKS]
PEOPLE = [[f"R{k}", "Town" if k % 2 else "Coast"] for k in range(6)]
NTH = ["1st", "2nd", "3rd", "4th", "5th"]


def beside(cells):
    return [[*person, *row] for person, row in zip(PEOPLE, cells, strict=True)]


LAYOUTS = {
    "items": [["id", "home", *ITEMS], *beside(RANKS)],
    "items in brackets": [
        ["id", "home", *(f"Best drink? [{item}]" for item in ITEMS)],
        *beside([[f"{NTH[rank - 1]} choice" for rank in row] for row in RANKS]),
    ],
    "two header rows": [["id", "home", "Best drink?", "", "", "", ""], ["", "Response", *ITEMS], *beside(RANKS)],
    "three header rows and a display order": [
        ["Id", "Q1", *(f"Q2_{k}" for k in range(1, 6)), *(f"Q2_DO_{k}" for k in range(1, 6))],
        ["id", "home", *(f"Best? - {item}" for item in ITEMS), *(f"Best? - Display Order - {i}" for i in ITEMS)],
        [f'{{"ImportId":"{k}"}}' for k in range(12)],
        *beside([row + row[::-1] for row in RANKS]),
    ],
    "beside ratings": [
        ["id", "home", *(f"Rate [{item}]" for item in ITEMS), *(f"Sort [{item}]" for item in ITEMS)],
        *beside([[rank // 2 + 3 for rank in row] + row for row in RANKS]),
    ],
    "ranks": [["id", "home", *(f"Rank {k}" for k in range(1, 6))], *beside(ORDERS)],
    "ranks backwards": [["id", "home", *NTH[::-1]], *beside([order[::-1] for order in ORDERS])],
    "delimited": [["id", "home", "drinks"], *beside([[";".join(order) + ";"] for order in ORDERS])],
    "long": [
        ["id", "home", "item", "rank"],
        *([*person, ITEMS[i], row[i]] for i in range(5) for person, row in zip(PEOPLE, RANKS, strict=True)),
    ],
}


def text_of(rows, **dialect):
    file = StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return file.getvalue()


def each_cell(rows, change):
    return [[change(cell) for cell in row] for row in rows]


def workbook(**sheets):
    file = BytesIO()
    with pd.ExcelWriter(file) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False, startrow=1, startcol=1)
    return file.getvalue()


SAVED = {
    "clean": lambda rows: text_of(rows).encode(),
    "semicolons in Windows-1252": lambda rows: text_of(rows, delimiter=";", lineterminator="\r\n").encode("cp1252"),
    "tabs in UTF-16": lambda rows: text_of(rows, delimiter="\t").encode("utf-16"),
    "BOM and quotes": lambda rows: text_of(rows, quoting=csv.QUOTE_ALL, lineterminator="\r").encode("utf-8-sig"),
    "title": lambda rows: ("Drinks survey\nExported:,today\n\n" + text_of(rows)).encode(),
    "empty rows": lambda rows: text_of([*rows[:-1], [], [""] * 4, rows[-1], [], ["  "]]).encode(),
    "spaces": lambda rows: text_of(each_cell(rows, lambda cell: f" {cell}\xa0")).encode(),
    "decimals": lambda rows: text_of(each_cell(rows, lambda c: float(c) if isinstance(c, int) else c)).encode(),
    "split accents": lambda rows: normalize("NFD", text_of(rows)).encode(),
    "capitals in one row": lambda rows: text_of([*rows[:-1], [str(cell).upper() for cell in rows[-1]]]).encode(),
    "last column empty": lambda rows: text_of([[*row, ""] for row in rows]).encode(),
    "workbook": lambda rows: workbook(Notes=[["Simulated"]], Answers=rows),
}


def assert_the_answers(data):
    assert set(data.items) == set(ITEMS) and data.ranks[ITEMS].to_numpy().tolist() == RANKS
    assert data.judges[["id", "home"]].to_numpy().tolist() == PEOPLE and data.index.tolist() == list(range(6))


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_however_it_is_saved(layout, saved):
    assert_the_answers(read(BytesIO(SAVED[saved](LAYOUTS[layout]))))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_paths_open_files_and_frames_agree(layout, tmp_path):
    path = tmp_path / "answers.CSV"
    path.write_bytes(SAVED["clean"](LAYOUTS[layout]))
    with open(path, encoding="utf-8") as file:
        for source in (path, str(path), file):
            assert_the_answers(read(source))
    assert read(pd.read_csv(path, keep_default_na=False)).ranks[ITEMS].to_numpy().tolist() == RANKS


def typed(text, **options):
    """Read a file whose lines are written with ' / ' between them."""
    return read(StringIO(text.replace(" / ", "\n")), **options)


TWO = "id,Food [a],Food [b],Food [c],Drink [x],Drink [y] / 1,3,2,1,1,2 / 2,2,1,3,2,1 / 3,1,2,3,2,1"
TWO_PLAIN = "a,b,c,x,y,z / 1,2,3,2,1,3 / 2,3,1,3,2,1"
STACKED = "judge,question,item,rank / 1,f,A,1 / 1,f,B,2 / 1,d,X,2 / 1,d,Y,1 / 2,f,A,2 / 2,f,B,1 / 2,d,X,2 / 2,d,Y,1"


@pytest.mark.parametrize(
    ("text", "message", "options", "ranks"),
    [
        ("rank1,rank2,rank3 / 2,3,1", 'layout="ranks" .* layout="orderings"', {"layout": "ranks"}, [[2, 3, 1]]),
        ("pos0,pos1,pos2 / 1,2,0", "ranks or orderings", {"layout": "orderings"}, [[3, 1, 2]]),
        ("2,3,1 / 3,2,1", "ranks or orderings", {"layout": "orderings"}, [[3, 1, 2], [3, 2, 1]]),
        ("1,2,3 / 2,3,1", "header=1", {"header": 1, "layout": "ranks"}, [[2, 3, 1]]),
        ('id,q / 1,"3,1,2" / 2,"1,3,2"', "bare numbers", {"layout": "delimited"}, [[2, 3, 1], [1, 3, 2]]),
        (TWO, "(?s)question='Food'.*question='Drink'", {"question": "drink"}, [[1, 2], [2, 1], [2, 1]]),
        (TWO_PLAIN, r"(?s)\['a', 'b', 'c'\].*\['x', 'y', 'z'\]", {"columns": list("xyz")}, [[2, 1, 3], [3, 2, 1]]),
        (STACKED, r"\['f', 'd'\].*question=", {"question": "f"}, [[1, 2], [2, 1]]),
        ("a,b,c / 1,2,3 / ,2,1", "line 3, .*unranked=", {"unranked": "last"}, [[1, 2, 3], [0, 2, 1]]),
        ("a,b,c / 0,1,2 / 2,1,3", "line 2, .*0-based", {"blank": 0, "unranked": "last"}, [[0, 1, 2], [2, 1, 3]]),
        (
            "1st,2nd,3rd / A,NA,NA / B,A,C",
            "line 2, .*blank=",
            {"blank": "NA", "unranked": "last"},
            [[1, 0, 0], [2, 1, 3]],
        ),
        ("a,b,c / 1,1,2 / 2,2,1 / 2,1,3", "ratings", {"layout": "ranks"}, [[1, 1, 3], [2, 2, 1], [2, 1, 3]]),
        ("gold,silver / A,B / B,A", "first column is the best", {"layout": "orderings"}, [[1, 2], [2, 1]]),
        ("id,a,b,frequency / 7,1,2,40 / 8,2,1,9", "count='frequency'", {"count": False}, [[1, 2], [2, 1]]),
    ],
)
def test_an_ambiguous_file_names_the_argument_that_settles_it(text, message, options, ranks):
    with pytest.raises(ValueError, match=message):
        typed(text)
    assert typed(text, **options).rows.ranks.tolist() == ranks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b,c", "no rows"),
        ("a,b,c / 0,1,2", "line 2, .*0-based"),
        ("a,b,c / 1,2,3 / 1,2,9", "line 3, 'c' has rank 9"),
        ('a,b,c,note / 1,2,3,"two / lines" /  / 3,2,1,x / 2,1,#REF!,y', "line 6, 'c' has '#REF!'"),
        ("a,b,c / 1,2,3 / 1,2,3,4 / 3,2,1", "line 3, there are 4 cells"),
        ('a,b,note / 1,2,"open / 2,1,x', "line 2, a quotation mark"),
        ("a,b,count / 1,2,3 / 2,1,-1", "line 3, the count is -1"),
        ("a,b,count / 1,2,3 / 2,1,", "line 3, the count is empty"),
        ("a;b;count / 1;2;1.000 / 2;1;5", "line 2, .*thousands"),
        ("a,a,c / 1,2,3 / 2,1,3", "'a' is named more than once"),
        ("id,item,rank / 1,A,1 / 1,A,2 / 1,C,3 / 2,A,2 / 2,B,1 / 2,C,3", "line 3, id '1' ranks 'A' a second time"),
        ("rank1,rank3 / A,B / B,A", r"places \(1, 3\)"),
        ("id,a,b,c,d / 1,3,3,4,1 / 2,2,2,2,4 / 3,4,4,3,1 / 4,1,2,3,4", "ratings"),
        ("a,b,c / 1,,1 / ,1,1 / 1,1,", "tick boxes"),
        ("id,owns / 1,A;B / 2,A;C / 3,A;B;C", "tick boxes"),
        ("id,Q2_DO_1,Q2_DO_2 / 1,1,2 / 2,2,1", "No ranking"),
        ("id,Q3_1,Q3_2,Q3_3 / 1,Yes,Yes,No / 2,No,Yes,No", "No ranking"),
        ("judge,item,rating / 1,A,4 / 1,B,4 / 1,C,2 / 2,A,5 / 2,B,1 / 2,C,3", "No ranking"),
        ("# ALTERNATIVE NAME 1: a / # ALTERNATIVE NAME 2: b / 4: 1,2 / 1: 3,1", "line 4, '3' is not among"),
        ("# ALTERNATIVE NAME 1: a / # ALTERNATIVE NAME 2: b / 4: {1,2", "line 3, '{1' is not among"),
        ("# DATA TYPE: wmd / # ALTERNATIVE NAME 1: a / 4: 1", "type wmd"),
    ],
)
def test_what_is_no_ranking_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(ValueError, match=message):
        typed(text)


def test_bad_sources_and_arguments():
    for source, options, message in [
        ([[1, 2]], {}, "from_ranks"),
        (BytesIO(bytes(range(256))), {}, "neither a text file nor a workbook"),
        (BytesIO(b"PK\x03\x04 cut short"), {}, "damaged"),
        (BytesIO(workbook(A=LAYOUTS["items"], B=LAYOUTS["long"])), {}, "sheet='A' or sheet='B'"),
        (BytesIO(workbook(A=[["a", "b"], [1, 2], [2, "#REF!"], [2, 1]])), {}, "row 4, 'b' has '#REF!'"),
        (StringIO(TWO), {"layout": "wide"}, "not one of"),
        (StringIO("a,b\n1,2"), {"columns": ["a", "z"]}, "no column 'z'"),
        (StringIO("1st,2nd\nA,B\nB,Z"), {"items": ["A", "B"]}, "line 3, 'Z' is not one of the items"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(source, **options)


def test_other_encodings_by_name_and_an_accent_far_down_a_file():
    assert read(BytesIO("Чай,Кофе\n1,2".encode("cp1251")), encoding="cp1251").items == ("Чай", "Кофе")
    text = "a,b,town\n" + "1,2,Aberystwyth\n" * 15_000 + "2,1,Orléans\n"
    assert read(BytesIO(text.encode("cp1252"))).judges["town"].iloc[-1] == "Orléans"


def test_ballot_marks_follow_the_rule_and_every_change_is_reported():
    ballots = {
        "A,B,C": ([1, 2, 3], []),
        "A,skipped,B": ([1, 2, 0], ["skipped place"]),
        "C,Undervote,undervote": ([0, 0, 1], ["undervote"]),
        "B,B,A": ([2, 1, 0], ["repeated item"]),
        "C,OVERVOTE,A": ([0, 0, 1], ["overvote"]),
        "A|B,c,": ([1, 1, 3], ["spelling"]),
        "B,,A": ([3, 1, 0], ["empty place"]),
        "overvote,A,B": (None, ["overvote", "nothing ranked"]),
    }
    data = typed(" / ".join(["Choice 1,Choice 2,Choice 3", *ballots]), unranked="last")
    assert data.items == ("A", "B", "C") and list(data.skipped) == [7]
    assert data.rows.ranks.tolist() == [ranks for ranks, _ in ballots.values() if ranks]
    changes = [(line, change) for line, (_, listed) in enumerate(ballots.values(), 2) for change in listed]
    assert sorted(data.changes["change"].items()) == sorted(changes)
    assert all(f"line {line}" in " ".join(data.notes) for line, _ in changes)


def test_items_gives_the_order_and_overrules_the_marks():
    data = typed("1st,2nd / skip,hop / hop,skip", items=["skip", "jump", "hop"], unranked="last")
    assert data.items == ("skip", "jump", "hop") and data.rows.ranks.tolist() == [[1, 0, 2], [2, 0, 1]]


@pytest.mark.parametrize(
    ("text", "items", "counts"),
    [
        ("a,b,c,count / 1,2,3,4", ("a", "b", "c"), [4]),
        ("n,a,b / 1,1,2 / 1,2,1", ("a", "b"), [1, 1]),
        ('a,count,b / 1,"1,200",2 / 2,3,1', ("a", "b"), [1200, 3]),
        ("Price,Comfort,Frequency / 1,2,3 / 3,1,2", ("Price", "Comfort", "Frequency"), [1, 1]),
        ("sex,smoker,a,b,c / 1,2,1,2,3 / 2,1,3,1,2 / 1,1,2,1,3", ("a", "b", "c"), [1, 1, 1]),
        ("id,a,b / x,1,2 / id,a,b / y,2,1 / Total,3,3", ("a", "b"), [1, 1]),
        ("ordering,count / BAC,5 / ABC,2", ("A", "B", "C"), [5, 2]),
        ("1st,2nd / a,A / A,a", ("A", "a"), [1, 1]),
        ("1st,2nd / AC/DC,Queen / Queen,AC/DC", ("AC/DC", "Queen"), [1, 1]),
        ("2019,2020 / 1,2 / 2,1", (2019, 2020), [1, 1]),
        ("Q_1,Q_2 / 2,1", ("Q_1", "Q_2"), [1]),
    ],
)
def test_items_counts_and_their_neighbours_are_told_apart(text, items, counts):
    data = typed(text)
    assert data.items == items and data.counts.tolist() == counts


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("red_a,white_b,white_c / ,1,2 / 2,,1 / 2,1,", ("red_a", "white_b", "white_c")),
        ("id,drinks / 1,A;B / 2,B;A / 3,C;A", ("A", "B", "C")),
    ],
)
def test_a_top_two_keeps_all_its_items_and_judges(text, items):
    data = typed(text, unranked="last")
    assert data.items == items and data.counts.tolist() == [1, 1, 1]


@pytest.mark.parametrize("kind", ["complete", "top", "subset", "ties"])
def test_bare_item_columns_are_found_among_coded_attributes(kind):
    rng = np.random.default_rng(7)
    for _ in range(12):
        t, n = rng.integers(4, 15), rng.integers(40, 300)
        scores = pd.DataFrame(rng.normal(size=(n, t)) + rng.normal(size=t) / 2, columns=list("abcdefghijklmo"[:t]))
        if kind == "subset":
            scores = scores.where(rng.random((n, t)).argsort() < 3)
        ranks = (scores.round(1) if kind == "ties" else scores).rank(axis=1, method="min")
        ranks = ranks.where(ranks <= 3) if kind == "top" else ranks
        coded = {name: rng.integers(1, rng.integers(3, 8), n) for name in ("sex", "class", "town")}
        table = pd.concat([pd.DataFrame(coded), ranks], axis=1).assign(age=rng.integers(1, 6, n), seen=1)
        assert read(table, unranked="last").ranks.astype(float).equals(ranks)


def test_an_item_that_few_judges_saw_is_still_an_item():
    lines = ["rare,a,b,c", *[",1,2,", ",,2,1", ",2,,1"] * 700]
    lines[2] = "1,2,,"
    assert typed(" / ".join(lines), unranked="unseen").items == ("rare", "a", "b", "c")


def test_paired_comparisons_of_many_items_lose_none():
    rng = np.random.default_rng(3)
    ranks = pd.DataFrame(rng.random((1500, 150))).where(rng.random((1500, 150)).argsort() < 2).rank(axis=1)
    assert read(ranks.add_prefix("wine ").assign(age=30), unranked="unseen").n_items == 150


def test_a_frame_keeps_its_labels_and_types():
    frame = pd.DataFrame({"a": [1, None, 2], "b": [2, None, 1], "day": pd.date_range("2024", periods=3)}, list("xyz"))
    data = read(frame)
    assert data.judges.equals(frame.loc[["x", "z"], ["day"]]) and list(data.skipped) == ["y"]
