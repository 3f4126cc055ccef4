"""`compare_groups` with covariates and survey designs. The judges are simulated, unless they are the sushi judges."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from real_data import load
from scipy import special, stats

import rankbook as rb

T = 5
TASTE, SHIFT = np.linspace(1, -1, T), np.array([1.0, -1, 0, -1, 1])


def plackett_luce(likings, rng):
    return stats.rankdata(-likings - rng.gumbel(size=likings.shape), axis=1)


def confounded(n, rng, effect=0.0, n_groups=2):
    """Ranks whose taste goes with x, and groups that do too."""
    x = rng.normal(size=n)
    group = rng.binomial(n_groups - 1, special.expit(1.5 * x))
    ranks = plackett_luce(TASTE + np.outer(x, SHIFT) - effect * np.outer(group, TASTE), rng)
    return ranks, pd.DataFrame({"group": group, "x": x, "band": np.where(x > 0.3, "high", "low")})


def top(ranks, depths):
    return np.where(ranks <= np.reshape(depths, (-1, 1)), ranks, np.nan), "last"


def subsets(ranks, rng, tilt=0.0):
    shown = stats.rankdata(rng.normal(size=ranks.shape) + np.outer(tilt, TASTE), axis=1) <= 3
    return np.where(shown, stats.rankdata(np.where(shown, ranks, np.inf), axis=1), np.nan), "unseen"


FORMS = {
    "complete": lambda ranks, judges, rng: (ranks, None),
    "top-q": lambda ranks, judges, rng: top(ranks, 2),
    "ties": lambda ranks, judges, rng: (stats.rankdata(ranks // 2, "min", axis=1), None),
    "subsets": lambda ranks, judges, rng: subsets(ranks, rng),
    "depth by group": lambda ranks, judges, rng: top(ranks, 2 + 3 * judges.group),
    "depth by covariate": lambda ranks, judges, rng: top(ranks, 1 + 3 * (judges.x > 0)),
    "depth by both": lambda ranks, judges, rng: top(ranks, 1 + judges.group + 2 * (judges.x > 0)),
    "depth crosses over": lambda ranks, judges, rng: top(ranks, 1 + 3 * (judges.group == (judges.x > 0))),
    "items by group": lambda ranks, judges, rng: subsets(ranks, rng, judges.group - 0.5),
    "items by covariate": lambda ranks, judges, rng: subsets(ranks, rng, judges.x),
}


def survey(n, seed, form="complete", **options):
    rng = np.random.default_rng(seed)
    ranks, judges = confounded(n, rng, **options)
    table, unranked = FORMS[form](ranks, judges, rng)
    judges = judges.assign(weight=rng.lognormal(0, 0.5, n), school=rng.integers(40, size=n))
    return rb.Rankings.from_ranks(table, judges=judges, unranked=unranked)


def figures(report):
    tables = report.mean_ranks, report.differences, report.cohesion, report.group_cohesion, report.pairwise
    return np.hstack([report.p_value, report.bayes_factor.log10, *(table.to_numpy(float).ravel() for table in tables)])


def sandwich_errors(report):
    """The standard errors of the first difference, before any guard."""
    covariance = report._scores._tested[1]
    return np.sqrt((covariance[0, :, 0] + covariance[1, :, 1] - 2 * covariance[0, :, 1]).diagonal())


def test_estimates_and_errors_are_those_of_least_squares_with_hc2():
    data = survey(300, 0)
    report, ranks = rb.compare_groups(data, "group", adjust="band"), data.ranks.to_numpy()
    high = (data.judges.band == "high").to_numpy()
    columns = np.column_stack([np.ones(300), data.judges.group == 0, high - high.mean()])
    solver = np.linalg.pinv(columns)
    slopes, leverage = solver @ ranks, (columns @ solver).diagonal()
    errors = np.sqrt(solver[1] ** 2 / (1 - leverage) @ (ranks - columns @ slopes) ** 2)
    assert np.allclose(report.mean_ranks.T, [slopes[0] + slopes[1], slopes[0]])
    assert np.allclose(report.differences.difference, slopes[1]) and np.allclose(sandwich_errors(report), errors)
    sidak = stats.norm.isf((1 - 0.95 ** (1 / T)) / 2)
    assert np.allclose(report.differences.upper - slopes[1], sidak * errors, rtol=0.04)


def test_errors_under_a_design_are_those_of_the_stratified_cluster_formula():
    data = survey(4000, 1).assign(school=np.arange(4000) % 400, stratum=np.arange(4000) % 4)
    report, judges = rb.compare_groups(data.with_design("weight", "school", "stratum"), "group"), data.judges
    weights = judges.weight / judges.groupby("group").weight.transform("sum")
    means = data.ranks.mul(weights, axis=0).groupby(judges.group).sum()
    moves = (data.ranks - means.loc[judges.group].to_numpy()).mul(weights * (1 - 2 * judges.group), axis=0)
    variances = 100 * moves.groupby([judges.stratum, judges.school]).sum().groupby("stratum").var().sum()
    assert np.allclose(report.mean_ranks.T, means)
    assert np.allclose(sandwich_errors(report), np.sqrt(variances), rtol=0.003)
    for group, own in judges.groupby("group"):
        correlations, pairs = np.corrcoef(data.ranks.loc[own.index]), np.outer(own.weight, own.weight)
        apart = own.school.to_numpy()[:, None] != own.school.to_numpy()
        expected = np.average(correlations, weights=pairs * apart)
        assert report.group_cohesion.cohesion[group] == pytest.approx(expected, abs=2e-4)


def test_clusters_of_copies_add_nothing():
    data = survey(400, 2)
    copies = np.arange(400).repeat(5)
    plain, copied = rb.compare_groups(data, "group"), rb.compare_groups(data[copies].with_design(None, copies), "group")
    assert np.allclose(copied.group_cohesion, plain.group_cohesion, rtol=0.01)
    assert np.allclose(copied.differences.upper, plain.differences.upper, atol=0.02)
    assert copied.bayes_factor.statistic.size == pytest.approx(plain.bayes_factor.statistic.size, rel=0.1)


@pytest.mark.parametrize("form", FORMS)
def test_a_confounded_difference_goes_and_a_real_one_stays(form):
    alike, unlike = survey(2500, 3, form), survey(2500, 3, form, effect=0.7)
    assert rb.compare_groups(alike.with_design("weight"), "group").p_value < 1e-6
    for data in (alike, alike.with_design("weight", "school")):
        report = rb.compare_groups(data, "group", adjust="x")
        assert report.p_value > 0.005 and report.bayes_factor.log10 < 1
    report = rb.compare_groups(unlike, "group", adjust="x")
    assert report.p_value < 1e-4 and report.bayes_factor.log10 > 1 and report.differences.upper.iloc[0] < 0


@pytest.mark.parametrize("form", ["top-q", "subsets", "items by group"])
def test_weighted_mean_ranks_are_each_groups_own(form):
    report = rb.compare_groups(survey(300, 4, form, n_groups=3).with_design("weight", "school"), "group")
    for name, group in report.groups.items():
        assert np.allclose(report.mean_ranks[name], group.describe().mean_ranks)


@pytest.mark.parametrize("form", ["complete", "subsets", "depth by both"])
@pytest.mark.parametrize("adjust", [None, "x + band"])
def test_the_scale_of_weights_changes_nothing_and_counts_are_judges(form, adjust):
    data, counts = survey(400, 5, form), np.arange(400) % 4
    counted = rb.compare_groups(data.with_counts(counts).with_design("weight"), "group", adjust=adjust)
    listed = data[np.arange(400).repeat(counts)]
    listed = rb.compare_groups(listed.with_design(1e6 * listed.judges.weight.to_numpy()), "group", adjust=adjust)
    assert np.allclose(figures(counted), figures(listed), rtol=1e-4, atol=1e-6)


def test_equal_weights_and_an_empty_formula_change_nothing():
    data = survey(60, 6)
    expected, weighted = rb.compare_groups(data, "group"), data.with_design(np.full(60, 2.5))
    for report in (rb.compare_groups(weighted, "group"), rb.compare_groups(data, "group", adjust=[])):
        assert np.array_equal(figures(report), figures(expected)) and str(report) == str(expected)


def test_the_report_agrees_with_itself():
    data = survey(500, 7, n_groups=5).with_design("weight", "school")
    report = pickle.loads(pickle.dumps(rb.compare_groups(data, "group", adjust=["x", "band"])))
    assert report.adjusted_for == ("x", "band") and "after adjusting for x and band" in report.verdict
    assert "x, band and the survey design" in str(report) and "permutation" not in str(report)
    assert report.p_value == report.bayes_factor.statistic.p_value > 0.05
    assert (report.pairwise.adjusted_p_value > 0.05).all() and not report.cohesion.differs.any()
    assert np.allclose(report.differences.loc[1, 3].difference, report.mean_ranks[1] - report.mean_ranks[3])
    ax = report.plot()
    assert np.allclose(np.sort(ax.lines[0].get_xdata()), np.sort(report.mean_ranks[0]))
    assert "the survey design" in ax.get_xlabel()
    plt.close("all")


@pytest.mark.parametrize("adjust", [None, "x"])
def test_the_angle_model_refuses(adjust):
    data = survey(50, 8) if adjust else survey(50, 8).with_design("weight")
    report = rb.compare_groups(data, "group", adjust=adjust)
    factor = report.bayes_factor
    calls = [
        lambda: rb.compare_groups(data, "group", prior=rb.Prior(), adjust=adjust),
        lambda: report.posteriors,
        lambda: report.plot(kind="theta"),
        lambda: report.plot(kind="boxes"),
        lambda: factor.kappa_range,
        lambda: factor.curve([1.0]),
        lambda: factor.plot(kind="kappa"),
        lambda: factor.plot(kind="prior"),
        factor.sensitivity,
    ]
    for call in calls:
        with pytest.raises(ValueError, match="cannot allow for"):
            call()


@pytest.mark.parametrize(
    ("adjust", "message"),
    [
        ("x + group", r"\['group'\] determine the group"),
        ("band + town", r"\['town'\] determine the group"),
        ("apart", r"\['apart'\] determine who is in the group 0"),
        ("x + rest", r"\['x', 'rest'\] determine who is in the group"),
        ("x + gappy", "'gappy' is missing"),
        ("height", "no column 'height'"),
        ("x + twice", "'twice' is collinear"),
    ],
)
def test_bad_covariates_are_named(adjust, message):
    data = survey(600, 9)
    group, x, noise = data.judges.group, data.judges.x, np.random.default_rng(0).random(600)
    data = data.assign(town=(2 * group + (noise > 0.5)).astype(str), apart=group + noise, rest=group + noise / 2 - x)
    with pytest.raises(ValueError, match=message):
        rb.compare_groups(data.assign(gappy=x.where(x < 2), twice=2 * x), "group", adjust=adjust)


def test_judges_with_no_group_need_no_covariates():
    data = survey(100, 10)
    known = data.judges.x < 1
    gappy = data.assign(group=data.judges.group.where(known), x=data.judges.x.where(known))
    report, expected = (rb.compare_groups(one, "group", adjust="x") for one in (gappy, data[known]))
    assert report.n_ungrouped == (~known).sum() > 0 and np.allclose(figures(report), figures(expected))


def test_unanimous_judges_get_intervals_with_some_width():
    data = rb.Rankings.from_orderings(["ABC"] * 12, judges={"group": [0, 1] * 6, "x": np.arange(12)})
    report = rb.compare_groups(data, "group", adjust="x")
    assert report.p_value == 1 and (report.differences.upper > 1 / 3).all()


def test_a_group_in_one_cluster_is_refused():
    with pytest.raises(ValueError, match="group 0 are in one cluster"):
        rb.compare_groups(survey(50, 11).with_design(clusters="group"), "group")


def curved(rng):
    x, z = rng.normal(size=(2, 1500))
    judges = {"group": rng.random(1500) < special.expit(2 * (x + z) - 1), "x": x, "z": z}
    return rb.Rankings.from_ranks(plackett_luce(TASTE + 2 * np.outer(x + z, SHIFT), rng), judges=judges), "x + z"


def eight_schools(rng):
    school = np.arange(8).repeat(25)
    ranks = plackett_luce(TASTE + rng.normal(size=(8, T))[school], rng)
    return rb.Rankings.from_ranks(ranks, judges={"group": school % 2}).with_design(clusters=school), None


@pytest.mark.parametrize("simulate", [curved, eight_schools])
def test_false_alarms_are_near_their_level(simulate):
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        data, adjust = simulate(rng)
        report = rb.compare_groups(data, "group", adjust=adjust)
        found.append((report.p_value, report.bayes_factor.log10, report.differences.differs.any()))
    p_values, log10, missed = np.transpose(found)
    assert (p_values <= 0.05).mean() <= 0.1 and missed.mean() <= 0.1 and (log10 > 1).mean() <= 0.02
    assert 0.35 < (p_values <= 0.5).mean() < 0.65


def test_the_regions_of_japan_differ_at_equal_gender_and_age(shared):
    sushi = load(shared, "sushi")
    report = rb.compare_groups(sushi, "region", adjust="gender + age")
    columns = pd.get_dummies(sushi.judges[["region", "gender", "age"]], drop_first=True).assign(one=1)
    west = np.linalg.lstsq(columns.to_numpy(float), sushi.ranks.to_numpy())[0][0]
    assert np.allclose(report.differences.difference, -west, atol=0.01) and report.bayes_factor.log10 > 10
