"""`read`, on survey exports, published tables and PrefLib files."""

import re

import numpy as np
import pandas as pd
import pytest

from rankbook.data.reading import read


def test_every_export_gives_the_expected_answers(shared):
    folder = shared / "data" / "exports"
    expected = pd.read_csv(folder / "expected.csv")
    items = list(expected.columns[2:])
    codes = {"limesurvey_codes.csv": [f"A{k}" for k in range(1, 6)], "zero_based_orderings.csv": list(range(5))}
    for path in folder.iterdir():
        data = read(path, layout="orderings" if path.name.startswith("zero") else None)
        names = codes.get(path.name, items)
        assert set(data.items) == set(names), path.name
        rows, wanted = (
            data.ranks[names].to_numpy().repeat(data.counts, axis=0).tolist(),
            expected[items].values.tolist(),
        )
        if len(data) < len(expected):
            assert sorted(rows) == sorted(wanted), path.name
        else:
            assert rows == wanted, path.name
            spellings = [("North", "South"), ("A1", "A2"), (1, 2)]
            groups = [[pair[group == "South"] for group in expected["group"]] for pair in spellings]
            assert any(data.judges[column].tolist() in groups for column in data.judges), path.name
    with pytest.raises(ValueError, match="ranks or orderings"):
        read(folder / "zero_based_orderings.csv")


@pytest.mark.parametrize(
    ("name", "n", "t"),
    [
        ("croon_political_goals", 2262, 4),
        ("apa_complete", 5738, 5),
        ("apa_all", 15449, 5),
        ("leisure", 27, 3),
        ("song", 83, 5),
        ("idea", 98, 5),
        ("big4", 21, 4),
        ("potato_visual", 12, 20),
        ("potato_true_ranking", 1, 20),
        ("msmix_sports", 647, 8),
        ("msmix_read_genres", 507, 11),
        ("msmix_beers", 105, 20),
        ("beans", 842, 10),
    ],
)
def test_tables_read_as_pandas_reads_them(shared, name, n, t):
    path = shared / "data" / "tables" / f"{name}.csv"
    table, data = pd.read_csv(path, keep_default_na=False, na_values=""), read(path, unranked="last")
    assert data.n_judges == n and not data.notes
    pd.testing.assert_frame_equal(data.ranks, table.iloc[:, :t], check_dtype=False)
    others = table.iloc[:, t:].drop(columns="count", errors="ignore")
    pd.testing.assert_frame_equal(data.judges, others, check_column_type=False)


def test_preflib_files_agree_with_their_headers_and_write_back_the_same_lines(shared, tmp_path):
    def orders(text):
        return [line for line in text.splitlines() if not line.startswith("#")]

    for path in (shared / "data" / "preflib").iterdir():
        text, data = path.read_text(), read(path, unranked="last")
        assert data.n_judges == int(re.search(r"VOTERS: (\d+)", text)[1]) and not data.notes
        assert list(data.items) == re.findall(r"NAME \d+: (.*\S)", text)
        data.to_preflib(tmp_path / path.name)
        assert orders((tmp_path / path.name).read_text()) == orders(text)
        assert np.array_equal(read(tmp_path / path.name).rows.ranks, data.rows.ranks)
    with pytest.raises(ValueError, match="unranked="):
        read(shared / "data" / "preflib" / "00002-00000001.soi")
