from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from brute_force import tally
from scipy import stats

import rankbook as rb


def untidy(n, t, rng):
    """Random rows of every kind, with counts."""
    ranks = np.array([rng.permutation(t) + 1.0 for _ in range(n)])
    kinds = rng.choice(["complete", "top", "gaps", "ties", "subset", "tied subset"], n)
    for row, kind in zip(ranks, kinds, strict=True):
        if "tie" in kind:
            row[:] = stats.rankdata(rng.integers(3, size=t), "min")
        if kind == "top":
            row[row > rng.integers(1, t)] = np.nan
        if kind == "gaps" or "subset" in kind:
            row[rng.permutation(t)[: rng.integers(1, t)]] = np.nan
    unranked = ["unseen" if "subset" in kind else "last" for kind in kinds]
    return rb.Rankings.from_ranks(ranks, counts=rng.integers(0, 5, n), unranked=unranked)


def allowed(row, unseen):
    """The complete rankings that agree with a row, by trying them all."""
    every = np.array(list(permutations(range(1, len(row) + 1))))
    keep = np.ones(len(every), bool)
    for i in np.flatnonzero(~np.isnan(row)):
        if unseen:
            keep &= (every[:, [i]] < every[:, row > row[i]]).all(axis=1)
        else:
            keep &= (every[:, i] >= row[i]) & (every[:, i] < row[i] + (row == row[i]).sum())
    return every[keep]


@pytest.mark.parametrize("t", [2, 3, 5])
def test_means_and_pairs_equal_enumeration(t):
    data = untidy(120, t, np.random.default_rng(t))
    seen, pairs, design, margins = np.zeros(t), np.zeros((t, t)), [], []
    for row, meaning, count in zip(data.ranks.to_numpy(float), data.unranked, data.counts, strict=True):
        complete = allowed(row, meaning == "unseen")
        saw = ~np.isnan(row) | (meaning == "last")
        means = complete.mean(axis=0) if meaning == "last" else stats.rankdata(row, nan_policy="omit")
        for i, j in product(np.flatnonzero(saw), repeat=2):  # least squares on each meeting's share of the rank gap
            design += count * [np.eye(t)[i] - np.eye(t)[j]]
            margins += count * [t * (means[i] - means[j]) / saw.sum()]
        seen += count * saw
        pairs += count * (complete[:, :, None] < complete[:, None, :]).all(axis=0)
    described = data.describe()
    np.testing.assert_allclose(described.mean_ranks, (t + 1) / 2 + np.linalg.lstsq(design, margins)[0])
    np.testing.assert_array_equal(described.seen_by, seen)
    np.testing.assert_array_equal(described.pairwise, pairs)


def test_rank_table_records_only_what_was_said():
    data = rb.Rankings.from_orderings(
        ["B", ["A", ("B", "C"), "D"], [None, "D"], "CA", "DCB", [("A", "B")]],
        counts=[1, 2, 4, 8, 16, 32],
        unranked=["last", "last", "last", "unseen", "last", "last"],
    )
    described = data.describe()
    assert described.rank_table.to_numpy().tolist() == [[18, 24, 0, 0], [17, 17, 17, 0], [8, 17, 1, 0], [16, 4, 0, 2]]
    assert described.first_choices.tolist() == [18, 17, 8, 16]
    assert described.rank_shares.loc["D", 1] == 16 / 55


@pytest.mark.parametrize("levels", [1000, 3])
def test_friedman_and_w_equal_scipy_with_counts_and_ties(levels):
    rng = np.random.default_rng(levels)
    ranks = stats.rankdata(rng.integers(levels, size=(60, 6)) + np.arange(6) * (levels // 20), axis=1)
    counts = rng.integers(0, 4, 60)
    described = rb.Rankings.from_ranks(ranks, counts=counts).describe()
    expected = stats.friedmanchisquare(*ranks.repeat(counts, axis=0).T)
    assert described.uniformity[:3] == pytest.approx((expected.statistic, 5, expected.pvalue), rel=1e-9)
    assert described.kendall_w == pytest.approx(expected.statistic / (5 * counts.sum()))


def test_balanced_subsets_give_durbins_statistic():
    rng = np.random.default_rng(0)
    blocks = [np.array([0, 1, 3]) + shift for shift in range(7)] * 6
    data = rb.Rankings.from_orderings([rng.permutation(block % 7) for block in blocks], unranked="unseen")
    t, m, r = 7, 3, 18
    durbin = 12 * (t - 1) / (r * t * (m * m - 1)) * ((data.ranks.sum() - r * (m + 1) / 2) ** 2).sum()
    described = data.describe()
    assert described.uniformity[:2] == pytest.approx((durbin, 6))
    assert described.kendall_w is None and "not defined" in repr(described)


def test_uniform_answers_of_mixed_kinds_are_rejected_at_the_stated_rate():
    rng = np.random.default_rng(1)
    pattern = untidy(80, 5, rng)
    ranks, unseen = pattern.ranks.to_numpy(), (pattern.unranked == "unseen").to_numpy()
    tests = []
    for _ in range(300):
        shuffled = ranks.copy()
        for row, subset in zip(shuffled, unseen, strict=True):
            saw = ~np.isnan(row) | ~subset
            row[saw] = rng.permutation(row[saw])
        tests.append(rb.Rankings.from_ranks(shuffled, unranked=pattern.unranked).describe().uniformity.p_value)
    assert stats.kstest(tests, "uniform").pvalue > 0.01


@pytest.mark.parametrize("orderings", [["AB"] * 4, ["ABC", "ABC", "ACB", "BAC"], ["ABC", "BAC", "CAB"]])
def test_small_samples_get_the_enumerated_p_value(orderings):
    data = rb.Rankings.from_orderings(orderings)
    every = np.array(list(product(permutations(range(1, data.n_items + 1)), repeat=len(data))))
    exact = np.mean((every.sum(axis=1) ** 2).sum(axis=1) >= (data.ranks.sum() ** 2).sum())
    assert abs(data.describe().uniformity.p_value - exact) < 4 * np.sqrt(exact * (1 - exact) / 1e4)


def test_items_never_compared_lose_degrees_of_freedom():
    data = rb.Rankings.from_orderings(["AB", "BA", "CD"], items="ABCDE", counts=[30, 10, 9], unranked="unseen")
    described = data.describe()
    assert described.uniformity[:2] == pytest.approx((20**2 / 40 + 9, 2))
    assert np.isnan(described.mean_ranks["E"]) and np.isnan(described.pairwise_shares.loc["A", "C"])
    assert described.pair_agreement == pytest.approx((30 * 29 + 10 * 9 + 9 * 8) / (40 * 39 + 9 * 8))


def test_listed_order_is_counted_for_each_kind():
    data = rb.Rankings.from_orderings(
        ["ABCD", "ABDC", "AB", "AC", "A", "BD", "DB", [("A", "B"), "C", "D"]],
        counts=[24, 1, 12, 12, 5, 2, 2, 7],
        unranked=5 * ["last"] + 2 * ["unseen"] + ["last"],
    )
    described = data.describe()
    assert described.listed_order.tolist() == [True, False, True, False, False, True, False, False]
    assert "38 of 65 (random answers would give 5.0)" in repr(described)
    assert described.reversed_order.tolist() == [row == 6 for row in range(8)] and "reverse it: 2." in repr(described)
    assert data[~described.listed_order].n_judges == 27


@pytest.mark.parametrize("n", [5, 100])
def test_order_of_rows_and_columns_does_not_matter(n):
    rng = np.random.default_rng(n)
    data = rb.Rankings.from_ranks([rng.permutation(5) + 1 for _ in range(n)]).top(3)
    one, other = data.describe(), data[rng.permutation(n)].with_items([3, 5, 1, 2, 4]).describe()
    pd.testing.assert_frame_equal(one.summary.sort_index(), other.summary.sort_index())
    assert one.uniformity == other.uniformity


def test_blocks_add_up():
    ranks = np.random.default_rng(0).random((3000, 120)).argsort(axis=1) + 1
    described = rb.Rankings.from_ranks(ranks).describe()
    np.testing.assert_allclose(described.mean_ranks, ranks.mean(axis=0))
    np.testing.assert_array_equal(described.pairwise.loc[7], (ranks[:, [6]] < ranks).sum(axis=0))
    np.testing.assert_array_equal(described.first_choices, (ranks == 1).sum(axis=0))


@pytest.mark.parametrize(
    ("ranks", "w"), [([[1, 2, 3]], 1), ([[1, 2]] * 40, 1), ([[1, 1, 1]] * 2, None), ([[1, 2], [2, 1]], 0)]
)
def test_degenerate_data_print_without_nan(ranks, w):
    described = rb.Rankings.from_ranks(ranks).describe()
    assert described.kendall_w == w
    assert "nan" not in repr(described).lower().split()


def test_notes_are_shown_and_names_stay_text():
    data = rb.Rankings.from_orderings([["<b>", "$1 & $2"], [], ["$1 & $2", "<b>"]])
    assert data.notes and all(note in repr(data.describe()) for note in data.notes)
    html = data.describe()._repr_html_()
    assert "<b>" not in html and "&lt;b&gt;" in html and "&amp;" in html


def test_a_bare_table_is_refused():
    with pytest.raises(ValueError, match="from_ranks"):
        rb.plots.pairwise_heatmap([[1, 2, 3]])


def test_an_item_that_the_judge_left_blank_is_not_ranked_by_them():
    described = rb.Rankings.from_ranks([[1, 2, 3, np.nan]], "ABCD", unranked="last").describe()
    assert described.summary["ranked by"].tolist() == [1, 1, 1, 0] and described.mean_ranks["D"] == 4


def test_mean_ranks_of_subsets_allow_for_whom_each_item_met():
    ladder = tally("AB 6, BA 4, BC 6, CB 4, CD 9, DC 1").describe()
    assert ladder.ordering == list("ABCD") and ladder.mean_ranks.tolist() == pytest.approx([1.6, 2, 2.4, 4])
    assert tally("AB 5, BC 5, CD 5").describe().mean_ranks.tolist() == pytest.approx([1, 2, 3, 4])


@pytest.mark.parametrize(
    ("answers", "text"),
    [
        ("AB 70, BA 30, CD 90, DC 10", "A > B; C > D"),
        ("ABC 5, BAC 5, CAB 1, CBA 1", "A = B > C"),
        ("ABCD 5, DCBA 5", "no order"),
        ("AB 3, BA 3, AC 4, BC 4", "A = B > C"),
    ],
)
def test_the_printed_order_marks_ties_and_unlinked_sets(answers, text):
    described = tally(answers).describe()
    assert f"By mean rank: {text}." in repr(described) and ("linked set" in described.summary) == (";" in text)
