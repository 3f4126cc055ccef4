"""`Rankings`: bad input, the faults that users report in ranking packages, and immutability."""

import tracemalloc
from dataclasses import FrozenInstanceError
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import rankbook as rb
from rankbook.base.checking import match_items
from rankbook.data.rankings import Rankings, check_rankings

nan = np.nan
ranks_of, orderings_of = Rankings.from_ranks, Rankings.from_orderings


@pytest.mark.parametrize(
    ("build", "rows", "options", "message"),
    [
        (ranks_of, [[1, 2, 3], [1, 2, 4]], {}, "row 2 .* rank 4, .* 1 to 3"),
        (ranks_of, [[1, 2, 3], [1, -2, 3]], {}, "row 2 .* rank -2"),
        (ranks_of, [[1, 2, np.inf]], {}, "row 1 .* rank inf"),
        (ranks_of, [[1, 2.3, 3]], {}, "row 1 .* rank 2.3"),
        (ranks_of, [[0, 1, 2]], {}, "row 1 .* 0-based"),
        (ranks_of, [[0, 1, 2]], {"unranked": "last"}, "row 1 .* 0-based"),
        (ranks_of, [[1, 1, 4, 4]], {}, "row 1 .* not a ranking"),
        (ranks_of, [[1, 2, 3], [1, 2], [3, 2, 1]], {}, "row 2 .* 2 ranks for 3 items"),
        (ranks_of, [["A", "B"]], {}, "row 1 .* from_orderings"),
        (ranks_of, [1, 2, 3], {}, "row 1 .* not a ranking"),
        (ranks_of, [], {}, "no rows"),
        (ranks_of, np.empty((0, 3)), {}, "no rows"),
        (ranks_of, [[nan, nan]], {}, "no judges"),
        (ranks_of, [[1], [1]], {}, "at least two items"),
        (ranks_of, [[1, 2]], {"items": ["A", "A"]}, "'A' is named more than once"),
        (ranks_of, [[1, 2], [2, 1]], {"counts": [1, -1]}, "row 2 .* count is -1"),
        (ranks_of, [[1, 2], [2, 1]], {"counts": [1.5, 1]}, "row 1 .* count is 1.5"),
        (ranks_of, [[1, 2], [2, 1]], {"counts": [1, nan]}, "row 2 .* count is nan"),
        (ranks_of, [[1, 2], [2, 1]], {"counts": [0, 0]}, "no judges"),
        (ranks_of, [[1, 2], [2, 1]], {"counts": [1]}, "each of the 2 rows"),
        (ranks_of, [[1, 2], [2, 1]], {"judges": {"age": [30]}}, "each of the 2 rows"),
        (ranks_of, [[1, 2, 3], [1, nan, nan]], {}, 'row 2 .* unranked="last" .* unranked="unseen"'),
        (ranks_of, [[1, 2]], {"unranked": "first"}, "not an option"),
        (ranks_of, pd.DataFrame({"A": [1, 5], "B": [2, 1]}, index=["Ann", "Bo"]), {}, "'Bo', 'A' has rank 5"),
        (orderings_of, ["ABC", "ABA"], {}, "row 2 .* 'A' is listed twice"),
        (orderings_of, ["ABC", "AB"], {}, "row 2 .* unranked"),
        (orderings_of, ["ABC", "ABD"], {"items": "ABC"}, "row 2 .* 'D' is not one of the items"),
        (orderings_of, [], {}, "no rows"),
        (orderings_of, ["A"], {}, "at least two items"),
    ],
)
def test_bad_input_names_the_row_and_the_cause(build, rows, options, message):
    with pytest.raises(ValueError, match=message):
        build(rows, **options)


def test_different_items_and_bare_tables_are_refused():
    with pytest.raises(ValueError, match=r"\['C'\] .* \['D'\]"):
        match_items("ABC", "ABD")
    with pytest.raises(ValueError, match="from_ranks"):
        check_rankings(np.array([[1, 2]]))


def test_orderings_are_not_taken_as_ranks():
    assert orderings_of([[1, 3, 2], [3, 1, 2]]).ranks.to_numpy().tolist() == [[1, 3, 2], [2, 3, 1]]


def test_every_way_of_writing_every_tie_means_the_same():
    scores = np.array(list(product(range(4), repeat=4)))
    for method in ("min", "dense", "average", "max"):
        assert (ranks_of(rankdata(scores, method, axis=1)).rows.ranks == rankdata(scores, "min", axis=1)).all()


def test_repeated_rows_add_their_counts():
    data = orderings_of(["ABC", "BAC", "ABC"], counts=[2, 1, 1])
    assert data.n_judges == 4 and data.distinct.counts.tolist() == [3, 1]
    assert data.distinct.rows.ranks.tolist() == [[1, 2, 3], [2, 1, 3]]


def test_a_skipped_question_is_reported_and_groups_stay_aligned():
    data = orderings_of(["ABC", None, "CBA"], judges={"group": ["x", "x", "y"]})
    assert data.n_judges == 2 and list(data.skipped) == [1] and "row 2" in data.notes[0]
    assert {name: group.rows.ranks.tolist() for name, group in data.groupby("group").items()} == {
        "x": [[1, 2, 3]],
        "y": [[3, 2, 1]],
    }


def test_thousands_of_skips_give_one_short_note_and_a_full_list():
    data = ranks_of([[1, 2], [nan, nan]] * 3000)
    assert len(data.notes) == 1 and len(data.notes[0]) < 600
    assert data.changes.index.tolist() == list(range(1, 6000, 2))


def test_names_and_their_order_are_kept_and_ranks_may_be_text():
    names = [f"Q_{k}" for k in range(1, 12)]
    data = ranks_of(pd.DataFrame([[str(k) for k in range(11, 0, -1)]], columns=names))
    assert list(data.items) == names and data.rows.ranks.tolist() == [list(range(11, 0, -1))]


def test_values_for_each_row_are_matched_by_label():
    table = pd.DataFrame({"A": [1, 2], "B": [2, 1]}, index=["Ann", "Bo"])
    assert ranks_of(table, counts=pd.Series({"Bo": 7, "Ann": 1})).counts.tolist() == [1, 7]


def test_nothing_a_user_holds_can_change_the_data():
    table, counts, judges = np.array([[1, 2], [2, 1]], np.int16), np.array([3, 4]), pd.DataFrame({"age": [30, 40]})
    data = ranks_of(table, counts=counts, judges=judges)
    before = data.to_frame()
    table[0], counts[0], judges.loc[0, "age"] = (2, 1), 9, 99
    for copy in (data.ranks, data.judges, data.to_frame()):
        copy.iloc[0, :] = copy.iloc[1, :]
    with pytest.raises(ValueError, match="read-only"):
        data.counts[0] = 9
    with pytest.raises(FrozenInstanceError):
        data.items = ("A", "B")
    assert data.to_frame().equals(before) and before["count"].tolist() == [3, 4]


def test_a_million_rows_are_built_without_an_object_for_each():
    table = np.tile(np.argsort(np.random.default_rng(0).random((1000, 10))) + 1, (1000, 1))
    ranks_of(table[:2])
    tracemalloc.start()
    data = ranks_of(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data.n_judges == 1_000_000 and (data.rows.ranks == table).all()
    assert peak < 2 * table.nbytes


def test_groups_can_be_made_from_several_columns():
    judges = {"town": ["x", "x", "y", None], "age": [1, 2, 1, 1]}
    groups = Rankings.from_orderings(["AB", "BA", "AB", "BA"], judges=judges).groupby(["town", "age"])
    assert {name: group.index.tolist() for name, group in groups.items()} == {
        "x, 1": [0],
        "x, 2": [1],
        "y, 1": [2],
        None: [3],
    }


def test_a_polars_frame_is_read_as_a_pandas_one_is():
    polars = pytest.importorskip("polars")
    places = {"first": ["A", "B", "C", "A"], "second": ["B", "A", "A", "C"], "third": ["C", "C", "B", None]}
    ranks = {"tea": [1, 2, 3, 1], "coffee": [2, 1, 1, 3], "water": [3, 3, 2, 2]}
    for build, table in [(rb.Rankings.from_orderings, places), (rb.Rankings.from_ranks, ranks)]:
        ours, theirs = (
            build(frame(table), judges=frame({"age": [1, 2, 3, 4]}), unranked="last")
            for frame in (pd.DataFrame, polars.DataFrame)
        )
        pd.testing.assert_frame_equal(ours.to_frame(), theirs.to_frame())
    assert rb.read(polars.DataFrame(ranks), layout="ranks").ranks.to_dict("list") == ranks


@pytest.mark.parametrize(("one", "other"), [(1, "1"), (2.0, "2"), ("Tea", "tea"), ("tea", "tea "), ("é", "e\u0301")])
def test_two_spellings_of_an_item_are_refused_by_name(one, other):
    orderings = [[one, "X"], ["X", other]]
    with pytest.raises(ValueError, match="another spelling") as refusal:
        rb.Rankings.from_orderings(orderings, unranked="unseen")
    assert repr(one) in str(refusal.value) and repr(other) in str(refusal.value)
    assert rb.Rankings.from_orderings(orderings, [one, other, "X"], unranked="unseen").n_items == 3
    assert rb.Rankings.from_orderings([[one, other]]).n_items == 2


def test_two_spellings_of_a_group_are_refused():
    with pytest.raises(ValueError, match="1 and '1' look like one"):
        rb.Rankings.from_orderings(["AB", "BA"]).groupby([1, "1"])


def test_assign_adds_columns_and_the_error_for_a_missing_one_names_it():
    data = rb.Rankings.from_orderings(pd.Series(["AB", "BA", "AB"], [10, 20, 30]))
    copy = data.judges
    copy["x"] = 1
    with pytest.raises(ValueError, match=r"no column 'x'.*data\.assign"):
        data.groupby("x")
    more = data.assign(x=1, age=pd.Series([50, 40, 30], [30, 20, 10]), old=lambda judges: judges.age > 35)
    assert more.judges.to_dict("list") == {"x": [1, 1, 1], "age": [30, 40, 50], "old": [False, True, True]}
    assert data.judges.shape == (3, 0)
    with pytest.raises(ValueError, match="age needs one entry for each of the 3 rows"):
        data.assign(age=[1, 2])


def test_rename_changes_only_the_names():
    goals = rb.datasets.political_goals()
    swapped = goals.rename({"order": "say", "say": "order"})
    assert swapped.ranks["say"].equals(goals.ranks["order"]) and swapped.n_judges == goals.n_judges
    assert goals.rename(str.upper).items == ("ORDER", "SAY", "PRICES", "SPEECH")
    with pytest.raises(ValueError, match="'sey'.* not among the items"):
        goals.rename({"sey": "voice"})
    with pytest.raises(ValueError, match="'order' is named more than once"):
        goals.rename({"say": "order"})


def test_drop_moves_later_choices_up_and_lists_the_rows_left_empty():
    orderings = ["BACD", ["C", ("A", "B"), "D"], "B", "DBA"]
    data = rb.Rankings.from_orderings(orderings, unranked=["last", "last", "last", "unseen"], counts=[1, 2, 3, 4])
    left = data.drop("B")
    assert left.items == ("A", "C", "D") and left.rows.ranks.tolist() == [[1, 2, 3], [2, 1, 3], [2, 0, 1]]
    assert left.counts.tolist() == [1, 2, 4] and list(left.skipped) == [2] and left.unranked[3] == "unseen"
    assert data.drop(["B", "C"]).items == ("A", "D")
    with pytest.raises(ValueError, match="not among the items"):
        data.drop("Z")
    with pytest.raises(ValueError, match="at least two items"):
        data.drop(["A", "B", "C"])
