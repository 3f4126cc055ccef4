"""The default Bayes factor, cohesion, and comparing groups whose answers take different forms."""

from itertools import combinations

import mpmath
import numpy as np
import pandas as pd
import pytest
from brute_force import tally
from scipy import stats

import rankbook as rb
from rankbook.compare.score_factor import ScoreStatistic, log_score_factor

KENDALL = rb.Mallows("ABCDEFGH", 1, "kendall")
REVERSED = rb.Mallows("HGFEDCBA", 1, "kendall")


def compare(*groups, rng=0):
    ranks, unranked = (
        pd.concat([getattr(g, part) for g in groups], ignore_index=True) for part in ("ranks", "unranked")
    )
    data = rb.Rankings.from_ranks(ranks, counts=np.concatenate([g.counts for g in groups]), unranked=unranked)
    return rb.compare_groups(data, np.arange(len(groups)).repeat([len(g) for g in groups]), rng)


def top(q):
    return lambda data, rng: data.top(q)


def complete(data, rng):
    return data


def subsets(size, lean=0):
    """Each judge sees some of the items. With a `lean` above 0, the first letters are shown more often."""

    def shown(data, rng):
        ranks = data.ranks.sort_index(axis=1)
        keys = rng.gumbel(size=ranks.shape) - lean * np.linspace(-1, 1, data.n_items)
        return rb.Rankings.from_ranks(
            ranks.where(stats.rankdata(-keys, axis=1) <= size).rank(axis=1), unranked="unseen"
        )

    return shown


def ties(chance):
    def tied(data, rng):
        blocks = (rng.random(data.ranks.shape) > chance).cumsum(axis=1)
        of_items = np.take_along_axis(blocks, data.ranks.to_numpy() - 1, axis=1)
        return rb.Rankings.from_ranks(stats.rankdata(of_items, "min", axis=1), data.items)

    return tied


FORMS = {
    "top 3 and top 5": (top(3), top(5)),
    "top 1 and complete": (top(1), complete),
    "many ties and few": (ties(0.6), ties(0.2)),
    "subsets and complete": (subsets(3), complete),
    "different items": (subsets(3, 1.5), subsets(3, -1.5)),
    "subsets alike": (subsets(3), subsets(3)),
}


@pytest.mark.parametrize(
    ("which", "by", "z", "df", "log10"),
    [
        ("a", "region", 115.158, 9.0, 17.010),
        ("b", "region", 250.887, 98.827, 11.168),
        ("b", "gender", 340.987, 98.827, 24.158),
    ],
)
def test_sushi_reference_values(shared, which, by, z, df, log10):
    report = rb.compare_groups(rb.datasets.sushi(which, shared / "data"), by)
    assert (*report.bayes_factor.statistic[:2], report.bayes_factor.log10) == pytest.approx((z, df, log10), abs=6e-4)
    assert rb.bayes_factor(*report.groups.values()).log10 == report.bayes_factor.log10
    assert report.verdict.count("groups differ") == 2


@pytest.mark.parametrize("statistic", [(0, 1, 2), (9, 9, 1e6), (14, 2, 6.7), (3000, 2500, 40), (900, 9, 300)])
def test_the_integral_equals_mpmaths(statistic):
    z, df, size = statistic

    def integrand(log_s):
        s = mpmath.exp(log_s)
        g = size * s * s
        return s / (mpmath.pi * (0.25 + s * s)) * (1 + g) ** (-df / 2) * mpmath.exp(z * g / (2 + 2 * g))

    expected = mpmath.log(mpmath.quad(integrand, [-40, -20, *np.arange(-10, 4, 0.25), 8, 30]))
    assert log_score_factor(ScoreStatistic(*statistic)) == pytest.approx(float(expected), abs=1e-4)


def test_a_modest_difference_is_not_taken_for_agreement():
    theta, rng = np.arange(10.0), np.random.default_rng(0)
    found = 0
    for _ in range(30):
        groups = [rb.Angle(theta + shift, 5).sample(400, rng) for shift in (0, rng.normal(0, 0.7, 10))]
        factor = rb.bayes_factor(*groups)
        found += factor.statistic.p_value <= 0.01
        assert factor.statistic.p_value > 0.01 or factor.log10 > -0.2
    assert found > 10


def test_the_angle_models_views_still_work_on_the_default():
    groups = rb.datasets.leisure().groupby("group").values()
    default, exact = rb.bayes_factor(*groups), rb.bayes_factor(*groups, method="exact")
    assert (default.method, round(default.log10, 3)) == ("score", 1.344)
    pd.testing.assert_frame_equal(default.curve([1, 3]), exact.curve([1, 3]))
    assert default.sensitivity([0.01], [0])["log10"].iloc[0] == pytest.approx(exact.log10, abs=0.1)
    assert default.by_scale().loc[0.5, "log10"] == default.log10
    with pytest.raises(ValueError, match='use method="exact"'):
        rb.bayes_factor(*groups, method="score", kappa=2)


def test_rank_sums_are_never_said_to_show_agreement():
    sums = rb.RankSums.of(rb.datasets.political_goals())
    factor = rb.bayes_factor(sums, sums)
    assert factor.method == "exact" and factor.verdict == "strong evidence for one consensus over unrelated ones"


@pytest.mark.parametrize("forms", FORMS)
def test_opposite_tastes_differ_in_any_form_and_mean_ranks_are_describes(forms):
    rng = np.random.default_rng(0)
    groups = [form(model.sample(200, rng), rng) for form, model in zip(FORMS[forms], (KENDALL, REVERSED), strict=True)]
    report = compare(*groups)
    assert report.differ and report.bayes_factor.log10 > 1 and report.differences.loc["A", "upper"] < 0
    for k, group in enumerate(groups):
        np.testing.assert_allclose(report.mean_ranks[k], group.describe().mean_ranks[report.mean_ranks.index])
    if not report.matched:
        np.testing.assert_allclose(report.differences["difference"], report.mean_ranks[0] - report.mean_ranks[1])


@pytest.mark.parametrize("forms", FORMS)
def test_equal_tastes_hold_the_level_in_any_form(forms):
    rng = np.random.default_rng(1)
    reports = [compare(*(form(KENDALL.sample(150, rng), rng) for form in FORMS[forms]), rng=rng) for _ in range(40)]
    alarms = [(r.differ, r.differences["differs"].any(), r.cohesion["differs"].any()) for r in reports]
    assert np.sum(alarms, axis=0).max() <= stats.binom.ppf(0.995, 40, 0.05)
    assert max(report.bayes_factor.log10 for report in reports) < 1


def test_matching_top_lists_is_cutting_the_deeper_ones():
    first, second = KENDALL.sample(200, 0).top(3), REVERSED.sample(200, 1).with_items(KENDALL.items)
    expected = first.describe().mean_ranks - second.top(3).describe().mean_ranks
    np.testing.assert_allclose(compare(first, second.top(5)).differences["difference"], expected, atol=1e-5)


def test_groups_with_nothing_in_common_get_no_verdict():
    rng = np.random.default_rng(0)
    report = compare(KENDALL.sample(50, rng).top(2), subsets(2)(REVERSED.sample(50, rng), rng))
    assert "cannot be compared" in repr(report) and "No clear" not in repr(report)
    assert report.bayes_factor.verdict == "no evidence either way" and report.differences["difference"].isna().all()


def test_an_item_that_one_group_never_saw_has_no_difference():
    report = compare(tally("AB 30, BA 10, BC 30, CB 10"), tally("AB 10, BA 30", items="ABC"))
    assert report.differences["differs"].tolist() == [True, True, False]
    assert np.isnan(report.differences.loc["C", "difference"])


def test_cohesion_is_the_mean_spearman_correlation_with_its_jackknife_error():
    groups = [KENDALL.sample(12, 0), rb.Uniform(KENDALL.items).sample(9, 0)]
    for group, (cohesion, error) in zip(groups, compare(*groups).group_cohesion.to_numpy(), strict=True):
        rho, n = stats.spearmanr(group.ranks.T).statistic, len(group)
        without = [np.mean([rho[i, j] for i, j in combinations(range(n), 2) if k not in (i, j)]) for k in range(n)]
        assert (cohesion, error) == pytest.approx((rho[np.triu_indices(n, 1)].mean(), np.std(without) * np.sqrt(n - 1)))


@pytest.mark.parametrize("form", [top(2), subsets(3), ties(0.5)])
def test_unanimous_judges_have_cohesion_one_in_any_form(form):
    rng, unanimous = np.random.default_rng(0), rb.Mallows("ABCDEF", 40, "kendall")
    report = compare(*(form(unanimous.sample(3000, rng), rng) for _ in range(2)))
    np.testing.assert_allclose(report.group_cohesion["cohesion"], 1, atol=0.04)


def test_cohesion_holds_its_level_among_opposed_camps():
    camps = rb.Mixture([rb.Mallows(order, 1.2, "kendall") for order in ("ABCDEF", "FEDCBA")], [0.8, 0.2])
    data, rng = camps.sample(600, 0), np.random.default_rng(0)
    alarms = sum(rb.compare_groups(data, rng.permutation(600) < 300).cohesion["differs"].any() for _ in range(60))
    assert alarms <= stats.binom.ppf(0.995, 60, 0.05)
