"""A few items out of many: the same answers as from a full table, in memory for those few."""

import pickle
import tracemalloc
from dataclasses import replace
from io import StringIO

import choix
import numpy as np
import pytest
import scipy

import rankbook as rb
from rankbook.numerics import sparse
from rankbook.numerics.listing import log_completion_counts
from rankbook.numerics.rows import Rows
from rankbook.numerics.sparse import SparseRows


def random_orderings(t, n, rng):
    """Short orderings of every kind, some of them repeated, one complete, and one that leaves out a single item."""
    orderings = [list(range(t)), list(range(1, t))]
    for _ in range(n):
        a, b, c, d = rng.choice(rng.choice([5, t]), 4, replace=False).tolist()
        orderings.append([[a, b], [a, b, c], [a, (b, c), d], [(a, b)], [a, None, b], [a]][rng.integers(6)])
    return orderings, ["last", "last", *rng.choice(["last", "unseen"], n)]


def duels(n, t, rng, size=2):
    """Simulated contests in which some items appear far more often than others."""
    strength, popularity = rng.normal(size=t), rng.lognormal(size=t)
    drawn = rng.choice(t, (n, size), p=popularity / popularity.sum())
    drawn = drawn[(np.diff(np.sort(drawn)) > 0).all(axis=1)]
    return np.take_along_axis(drawn, np.argsort(-strength[drawn] - rng.gumbel(size=drawn.shape)), axis=1)


@pytest.fixture
def both_forms(monkeypatch):
    """A function that builds data twice: as a table, and sparsely however small they are."""

    def build(make):
        dense = make()
        with monkeypatch.context() as patched:
            patched.setattr(sparse, "_SMALL_TABLE", 0)
            patched.setattr(sparse, "_BLANKS_FOR_EACH_RANK", -1)
            thin = make()
        assert (type(dense.rows), type(thin.rows)) == (Rows, SparseRows)
        return dense, thin

    return build


@pytest.mark.parametrize("seed", range(4))
def test_sparse_rows_agree_with_the_table(seed, both_forms):
    rng = np.random.default_rng(seed)
    orderings, unranked = random_orderings(25, 300, rng)
    dense, thin = both_forms(lambda: rb.Rankings.from_orderings([*orderings, []], unranked=[*unranked, "last"]))
    columns, weights = rng.permutation(25), rng.random(len(dense))
    for one, other in [(dense.rows, thin.rows), (dense.rows.with_columns(columns), thin.rows.with_columns(columns))]:
        assert np.array_equal(one.kind, other.kind) and np.array_equal(one.has_gaps, other.has_gaps)
        assert np.array_equal(one.distinct()[1], other.distinct()[1])
        assert np.allclose(one.total_ranks(weights), other.total_ranks(weights))
        assert np.allclose(log_completion_counts(one), log_completion_counts(other))
        assert "ranks" not in vars(other)
        assert np.array_equal(one.distinct()[0].ranks, other.distinct()[0].ranks)
    assert dense.ranks.equals(thin.ranks) and dense.to_long().equals(thin.to_long())
    assert repr(dense) == repr(thin) and repr(dense.describe()) == repr(thin.describe())
    assert pickle.loads(pickle.dumps(thin)).ranks.equals(dense.ranks)
    no_gaps, last = ~dense.rows.has_gaps, ~dense.rows.unseen
    assert dense[no_gaps].restrict([3, 1, 4]).ranks.equals(thin[no_gaps].restrict([3, 1, 4]).ranks)
    assert dense[last].top(1).ranks.equals(thin[last].top(1).ranks)


@pytest.mark.parametrize("unranked", ["last", "unseen"])
def test_plackett_luce_agrees_on_both_forms_with_ties(unranked, both_forms):
    orderings = [
        [a, (b, c)] if a % 3 else [a, b, c] for a, b, c in duels(600, 30, np.random.default_rng(0), 3).tolist()
    ]
    dense, thin = (
        rb.fit(data, "plackett-luce")
        for data in both_forms(lambda: rb.Rankings.from_orderings(orderings, unranked=unranked))
    )
    assert thin.log_likelihood == pytest.approx(dense.log_likelihood, abs=1e-7)
    assert "ranks" not in vars(thin.data.rows) | vars(thin.data.distinct.rows)
    assert np.allclose(thin.intervals().iloc[:, :2], dense.intervals().iloc[:, :2], atol=1e-5, equal_nan=True)


@pytest.mark.parametrize(
    ("orderings", "unranked", "message"),
    [
        ([[1, 2], [3, 4, 3]], "last", "row 2 .* 3 is listed twice"),
        ([[1, 2], [*30 * [None], 3]], "last", "row 2 .* 3 has rank 31"),
        ([list(range(25)), [1, 2]], None, r"row 2 .* 23 of the 25 items are unranked \(0, 3, 4"),
    ],
)
def test_errors_name_the_row_in_both_forms(orderings, unranked, message, both_forms):
    def make():
        with pytest.raises(ValueError, match=message):
            rb.Rankings.from_orderings(orderings, range(25), unranked=unranked)
        return rb.Rankings.from_orderings([[1, 2]], range(25), unranked="last")

    both_forms(make)


def test_files_are_read_alike_into_both_forms(both_forms):
    rows = "".join(f"{j},item {j},1\n{j},item {j + 1},1\n{j},item {j + 2},2\n" for j in range(30))
    dense, thin = both_forms(lambda: rb.read(StringIO("judge,item,rank\n" + rows), layout="long", unranked="last"))
    assert dense.ranks.equals(thin.ranks) and dense.notes == thin.notes and thin.ranks.iloc[0, :3].tolist() == [1, 1, 3]
    files = StringIO(), StringIO()
    for data, file in zip((dense, thin), files, strict=True):
        replace(data, _judges=data.judges[[]]).to_preflib(file)
    assert files[0].getvalue() == files[1].getvalue()
    assert all(back.ranks.equals(dense.ranks) for back in both_forms(lambda: rb.read(StringIO(files[0].getvalue()))))


def test_the_long_table_reads_back():
    data = rb.Rankings.from_orderings(
        ["ABCD", "CA", ["B", ("A", "D")]],
        counts=[5, 2, 1],
        unranked=["last", "unseen", "last"],
        judges={"age": [20, 30, 40]},
    )
    assert data.to_long().iloc[4:6].to_numpy().tolist() == [[1, "C", 1, "unseen", 2, 30], [1, "A", 2, "unseen", 2, 30]]
    assert rb.read(data.to_long()).to_frame().drop(columns="judge").equals(data.to_frame())


def test_memory_goes_with_the_ranked_items():
    def analyse(t):
        data = rb.Rankings.from_orderings(duels(3000, t, np.random.default_rng(0)), range(t), unranked="unseen")
        file = StringIO()
        data.to_preflib(file)
        assert rb.read(StringIO(file.getvalue())).n_judges == data.n_judges == len(data.to_long()) // 2
        return data, repr(data), repr(rb.fit(data, "plackett-luce"))

    analyse(600)  # loads and compiles what is needed
    tracemalloc.start()
    data, *_ = analyse(12_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) * data.n_items  # a table would take two bytes for each cell


def test_item_numbers_past_sixteen_bits():
    data = rb.Rankings.from_orderings([[69_999, 5], [5, 69_999]], range(70_000), [3, 1], unranked="unseen")
    assert data.ranks[69_999].tolist() == [1, 2]
    assert rb.fit(data, "plackett-luce").model.worth[69_999] == pytest.approx(0.75)
    whole = rb.Rankings.from_orderings([range(70_000)[::-1]])
    assert whole.kinds.tolist() == ["complete"] and whole.ranks.iloc[0, 0] == 70_000


def test_a_large_fit_is_finite_just_where_everyone_beats_everyone_and_agrees_with_choix():
    t = 1200
    pairs = duels(20_000, t, np.random.default_rng(1))
    fit = rb.fit(rb.Rankings.from_orderings(pairs, range(t), unranked="unseen"), "plackett-luce")
    wins = scipy.sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (t, t))
    labels = scipy.sparse.csgraph.connected_components(wins, connection="strong")[1]
    core, worth = labels == np.bincount(labels).argmax(), fit.model.worth.to_numpy()
    assert (~core).sum() > 20 and np.array_equal((worth > 0) & (worth < np.inf), core) and fit.converged
    theirs = choix.ilsr_pairwise(core.sum(), (core.cumsum() - 1)[pairs[core[pairs].all(axis=1)]], tol=1e-10)
    assert np.allclose(np.log(worth[core]) - np.log(worth[core]).mean(), theirs, atol=1e-4)


def test_what_needs_a_full_table_refuses_at_once():
    pairs = duels(60_000, 20_000, np.random.default_rng(0))
    data = rb.Rankings.from_orderings(pairs, range(20_000), unranked="unseen")
    fit = rb.fit(data[:50], "plackett-luce")
    for call, message in [
        (lambda: data.ranks, "to_long"),
        (data.describe, "a description is 10,000 items"),
        (lambda: rb.fit(data, "plackett-luce", 2), "a mixture is 1,000 items"),
        (lambda: rb.fit(rb.Rankings.from_orderings(pairs, unranked="last"), "plackett-luce"), "5,000 items"),
        (fit.intervals, "1,000 items"),
        (fit.bootstrap, "1,000 items"),
        (fit.goodness_of_fit, "1,000 items"),
        (fit.model.rank_probabilities, "10,000 items"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
