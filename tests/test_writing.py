"""Writing rankings and reading them back, and saving tables that are safe to open."""

import csv
from io import BytesIO, StringIO

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rankbook as rb
from rankbook.data.rankings import Rankings
from rankbook.data.reading import read
from rankbook.io.writing import save_table

NAMES = [
    [1, 2, 3, 4],
    ["1st", "2nd", "3rd", "4th"],
    ["count", "n", "unranked", "Total"],
    ["=1+1", "-", "@home", "'=quoted"],
    ["None", "NA", "a", "A"],
    ["Q - tea", "Q - milk", "Q - {x}", "Q - y: z"],
    ["a;b;c", 'say "hi"', "x|y|z", "寿司, é"],
]


def simulated(items, rng, n=30):
    scores = pd.DataFrame(rng.integers(0, 6, (n, 4))).where(rng.random((n, 4)) < 0.8)
    scores[0] = scores[0].fillna(1)
    judges = {
        "Rank 1": rng.integers(1, 3, n),
        "count": rng.normal(size=n),
        "group": rng.choice(["north", "North", "NA", "=cmd", "two\nlines"], n),
        "zip": rng.choice(["007", "12"], n),
        "member": rng.random(n) < 0.5,
    }
    ranks = scores.rank(axis=1, method="min").to_numpy()
    return Rankings.from_ranks(ranks, items, rng.integers(0, 5, n), judges, rng.choice(["last", "unseen"], n))


def assert_same(back, data):
    assert back.items == data.items and np.array_equal(back.counts, data.counts)
    assert back.ranks.equals(data.ranks) and back.unranked.equals(data.unranked)
    pd.testing.assert_frame_equal(back.judges, data.judges, check_column_type=False, check_exact=True)


@pytest.mark.parametrize("items", NAMES, ids=str)
def test_frames_and_csv_come_back_unchanged(items, tmp_path):
    rich = simulated(items, np.random.default_rng(0))
    gaps = Rankings.from_ranks([[np.nan, 3, np.nan, 1]], items, unranked="last")
    for data in (rich, gaps, Rankings.from_ranks([[1, 2, 3, 4]], items)):
        assert_same(read(data.to_frame()), data)
        for name in ("data.csv", "data.tsv"):
            data.to_csv(tmp_path / name)
            assert_same(read(tmp_path / name), data)


def test_a_frame_also_holds_labels_and_any_names():
    table = pd.DataFrame([[1, 2], [2, 1]], ["Ann", "Bo"], [0.5, " padded "])
    data = Rankings.from_ranks(table, judges={"size": pd.Categorical(["S", "M"], ["S", "M"], ordered=True)})
    assert_same(read(data.to_frame()), data)
    with pytest.warns(UserWarning, match="0.5 will read back as '0.5'"):
        data.to_csv(StringIO())


@pytest.mark.parametrize("unranked", ["last", "unseen"])
@pytest.mark.parametrize("items", NAMES, ids=str)
def test_preflib_keeps_each_ranking_and_its_count(items, unranked):
    rich = simulated(items, np.random.default_rng(1))
    data, file = Rankings.from_ranks(rich.ranks.to_numpy(), items, rich.counts, unranked=unranked), BytesIO()
    data.to_preflib(file)
    back = read(BytesIO(file.getvalue()))
    assert back.items == data.items and np.array_equal(back.distinct.counts, data.distinct.counts)
    assert np.array_equal(back.distinct.rows.ranks, data.distinct.rows.ranks)
    assert np.array_equal(back.distinct.rows.unseen, data.distinct.rows.unseen)


def test_preflib_says_what_it_cannot_hold(tmp_path):
    for data, name, message in [
        (Rankings.from_ranks([[1, np.nan, 3]], unranked="last"), "a.soi", "row 1 .* gap"),
        (Rankings.from_orderings(["AB", "BC"], unranked=["unseen", "last"]), "a.soi", "row 2 .* cannot hold both"),
        (Rankings.from_ranks([[1, 1, 3]]), "a.soc", r"End the name in \.toc"),
        (Rankings.from_ranks([[1, 2]], ["a\nb", "c"]), "a.soc", "line break"),
    ]:
        with pytest.raises(ValueError, match=message):
            data.to_preflib(tmp_path / name)
    assert not list(tmp_path.iterdir())
    with pytest.warns(UserWarning, match="age"):
        Rankings.from_ranks([[1, 2]], judges={"age": [30]}).to_preflib(tmp_path / "a.soc")


@pytest.mark.parametrize("levels", [1, 2])
def test_no_saved_cell_is_a_formula(levels, tmp_path):
    labels = pd.Index(["=A1", "+1"], name="=name")
    if levels == 2:
        labels = pd.MultiIndex.from_arrays([labels, ["@x", "#N/A"]], names=["=name", "-name"])
    table = pd.DataFrame([["=SUM(1)", -1.5], ["tea", 2.0]], labels, labels)
    before = table.copy()
    save_table(table, tmp_path / "table.csv")
    save_table(table, tmp_path / "table.xlsx")
    with open(tmp_path / "table.csv", encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row if cell]
    assert [cell for cell in cells if cell[0] in "=+-@"] == ["-1.5"] and {"'=SUM(1)", "'=name"} <= set(cells)
    sheet = [cell for row in openpyxl.load_workbook(tmp_path / "table.xlsx").active for cell in row]
    assert {cell.data_type for cell in sheet} == {"s", "n"} and {"=SUM(1)", -1.5} <= {cell.value for cell in sheet}
    assert table.equals(before)


def test_a_control_character_is_named_and_the_earlier_workbook_stays_whole(tmp_path):
    path = tmp_path / "table.xlsx"
    rb.save_table(pd.DataFrame({"a": ["tea"]}), path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=r"control character in 'be\\x01ll'"):
        rb.save_table(pd.DataFrame({"a": ["be\x01ll"]}), path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv", rb.Rankings.to_csv),
        ("a.soc", rb.Rankings.to_preflib),
        ("a.tsv", lambda data, path: rb.save_table(data.ranks, path)),
    ],
)
def test_a_save_that_fails_while_writing_destroys_nothing(tmp_path, name, save):
    path = tmp_path / name
    path.write_text("earlier")
    with pytest.raises(UnicodeEncodeError):
        save(rb.Rankings.from_orderings([["tea", "half a pair \ud83d"]]), path)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_saving_keeps_a_files_permissions_and_follows_a_link(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("earlier")
    real.chmod(0o600)
    link.symlink_to(real)
    rb.datasets.leisure().to_csv(link)
    assert link.is_symlink() and rb.read(real).n_judges == 27 and real.stat().st_mode & 0o777 == 0o600
