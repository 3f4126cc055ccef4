"""Comparing groups: the permutation test, the simultaneous intervals, the verdict and the figures."""

from itertools import combinations, permutations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rankbook as rb
from rankbook.compare import permutation

ITEMS = list("ABCDEFGHIJ")
MODEL = rb.Angle({item: k for k, item in enumerate("ABCDE")}, 3)


def joined(*groups, **options):
    data = rb.Rankings.from_ranks(pd.concat([group.ranks for group in groups], ignore_index=True), **options)
    return data, np.arange(len(groups)).repeat([len(group) for group in groups])


@pytest.mark.parametrize("sizes", [(4, 6), (2, 2, 3)])
def test_exact_p_value_matches_listing_every_assignment(sizes):
    data, labels = joined(*(MODEL.sample(n, seed).restrict("ABE") for seed, n in enumerate(sizes)))
    x = data.ranks.to_numpy() - data.ranks.mean().to_numpy()
    covariance = x.T @ x / len(x)
    precision = np.linalg.inv(covariance + np.trace(covariance) / len(x) * np.eye(3))

    def statistic(labels):
        return sum(n * (mean := x[labels == g].mean(axis=0)) @ precision @ mean for g, n in enumerate(sizes))

    if len(sizes) == 2:
        every = [1 - np.isin(range(10), first) for first in combinations(range(10), 4)]
    else:
        every = [np.array(order) for order in set(permutations(labels))]
    expected = np.mean([statistic(other) >= statistic(labels) - 1e-9 for other in every])
    assert rb.compare_groups(data, labels).p_value == pytest.approx(expected)


def test_two_items_give_the_hypergeometric_test():
    data = rb.Rankings.from_orderings(2 * ["AB", "BA"], counts=[130, 70, 110, 90])
    assert rb.compare_groups(data, list("xxyy")).p_value == pytest.approx(
        stats.fisher_exact([[130, 70], [110, 90]]).pvalue
    )


def test_random_deals_agree_with_every_deal(monkeypatch):
    data, labels = joined(*(MODEL.sample(n, n).restrict("ABC") for n in (12, 15)))
    listed = rb.compare_groups(data, labels)
    monkeypatch.setattr(permutation, "_every_deal", lambda scores, counts: None)
    dealt = rb.compare_groups(data, labels)
    assert (listed._how, dealt._how) == ("exact", "random")
    assert dealt.p_value == pytest.approx(listed.p_value, abs=0.02)
    assert np.allclose(*(report.differences.eval("upper - lower") for report in (dealt, listed)), rtol=0.05)


@pytest.mark.parametrize(("n", "how"), [(2000, "random"), (40_000, "normal")])
def test_large_samples_give_hotellings_p_value(n, how):
    groups = [MODEL.sample(size, size) for size in (n, n + 1, n // 2)]
    x = np.vstack([group.ranks for group in groups])[:, 1:]
    gaps = [group.ranks.mean().to_numpy()[1:] - x.mean(axis=0) for group in groups]
    q = sum(len(group) * gap @ np.linalg.solve(np.cov(x.T), gap) for group, gap in zip(groups, gaps, strict=True))
    found = rb.compare_groups(*joined(*groups))
    assert found._how == how and found.p_value == pytest.approx(stats.chi2.sf(q, 8), abs=0.03)


def draw_table(population):
    return np.repeat(population.ranks.to_numpy(), population.counts, axis=0)


@pytest.fixture(params=["political goals", "sushi", "camps"])
def population(request):
    if request.param == "sushi":
        return request.param, draw_table(rb.datasets.sushi(folder=request.getfixturevalue("shared") / "data"))
    camps = rb.Mixture([rb.Mallows(ITEMS, 2, "kendall"), rb.Mallows(ITEMS[::-1], 2, "kendall")], [0.5, 0.5])
    return request.param, draw_table(
        camps.sample(5000, 0) if request.param == "camps" else rb.datasets.political_goals()
    )


def test_one_population_holds_the_level(population):
    (_, table), rng = population, np.random.default_rng(0)
    samples = (rb.Rankings.from_ranks(rng.choice(table, 60)) for _ in range(70))
    reports = [rb.compare_groups(data, np.arange(60) < 20, rng) for data in samples]
    most = stats.binom.ppf(0.995, 70, 0.05)
    assert sum(report.differ for report in reports) <= most
    assert sum(report.differences["differs"].any() for report in reports) <= most
    assert sum(report.cohesion["differs"].any() for report in reports) <= most
    assert np.mean([report.bayes_factor.log10 > 1 for report in reports]) < 0.03
    for report in reports:
        assert report.verdict.startswith("The groups differ") == report.differ
        assert ("follows the test" in report.verdict) == (report.differ != (report.bayes_factor.log10 > 0))


def test_intervals_hold_together_when_groups_differ_greatly():
    models, rng = [MODEL, rb.Angle(-MODEL.theta, 8)], np.random.default_rng(0)
    truth = np.subtract(*(model.rank_probabilities().to_numpy() @ np.arange(5) for model in models))
    found = [rb.compare_groups(*joined(*(m.sample(40, rng) for m in models)), rng, level=0.9) for _ in range(150)]
    assert all(one.p_value < 0.001 for one in found)
    held = np.mean([((one.differences.lower < truth) & (truth < one.differences.upper)).all() for one in found])
    assert abs(held - 0.9) < 3 * np.sqrt(0.09 / 150)


def test_ranking_fewer_items_is_not_a_difference_of_taste():
    first, second = MODEL.sample(400, 0), MODEL.sample(400, 1)
    data, _ = joined(first[:320], first[320:].top(1), second[:80], second[80:].top(1), unranked="last")
    assert not rb.compare_groups(data, np.arange(800) < 400).differ
    data, labels = joined(first, second.top(1), unranked="last")
    assert not rb.compare_groups(data, labels).differ


def test_judges_without_a_group_are_counted_and_left_out():
    data = rb.Rankings.from_orderings(["ABC", "CBA", "BAC"], counts=[4, 4, 7], judges={"side": ["x", "y", None]})
    report = rb.compare_groups(data, "side")
    assert report.n_ungrouped == 7 and "no group value: 7" in repr(report)
    assert report.p_value == pytest.approx(2 / 70)
    assert report.differences["difference"].to_dict() == pytest.approx({"A": -2, "B": 0, "C": 2})


def test_three_groups_get_pairwise_results():
    other = rb.Angle({"A": 0, "B": 3, "C": 2, "D": 1, "E": 4}, 3)
    data, labels = joined(MODEL.sample(150, 0), MODEL.sample(150, 1), other.sample(150, 2))
    report = rb.compare_groups(data, labels)
    assert (report.pairwise["adjusted_p_value"] < 0.05).tolist() == (report.pairwise["log10_b21"] > 0).tolist()
    found = report.differences.query("differs").index.tolist()
    assert found == [(0, 2, "B"), (0, 2, "D"), (1, 2, "B"), (1, 2, "D")]
    assert not report.cohesion["differs"].any()


def test_names_stay_text_in_every_figure_and_in_html():
    names = ["$5 to $10^{", "<b>bold</b>", "_hidden"]
    data = rb.Rankings.from_ranks(rb.datasets.leisure().ranks.to_numpy(), names, rb.datasets.leisure().counts)
    report = rb.compare_groups(data, 6 * ["$a^$"] + 6 * ["_<i>"])
    assert "<b>" not in report._repr_html_() and "<i>" not in report._repr_html_()
    for result, kind in [(report, None), (report, "theta"), (report, "boxes"), (rb.posterior(data), "theta")]:
        ax = result.plot(kind=kind)
        ax.figure.canvas.draw()
        assert r"\$5 to \$10^{" in [label.get_text() for label in ax.get_yticklabels()]
        plt.close(ax.figure)


@pytest.mark.parametrize(
    ("by", "message"),
    [("region", "no column 'region'"), (60 * ["x"], "two or more groups"), (list(range(60)), "at most 50")],
)
def test_bad_groups_are_refused(by, message):
    with pytest.raises(ValueError, match=message):
        rb.compare_groups(MODEL.sample(60, 0), by)


def test_unanimous_groups_get_intervals_with_some_width():
    report = rb.compare_groups(rb.Rankings.from_orderings(["ABC", "ABC"], counts=[9, 9]), ["x", "y"])
    assert (report.differences["upper"] > 0.2).all() and report.cohesion["upper"].iloc[0] > 0.2


def test_pairwise_p_values_go_below_the_number_of_deals():
    """Otherwise Holm's adjustment over many pairs could find nothing."""
    data, labels = joined(MODEL.sample(80, 0), MODEL.sample(80, 1), rb.Angle(-MODEL.theta, 3).sample(80, 2))
    assert rb.compare_groups(data, labels).pairwise["adjusted_p_value"].min() < 1e-10
