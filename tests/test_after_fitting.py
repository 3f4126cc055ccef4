"""Selection, intervals, the bootstrap, goodness of fit, and workers."""

import numpy as np
import pandas as pd
import pytest
from brute_force import everything
from joblib import parallel_config
from scipy.stats import chisquare

import rankbook as rb
from rankbook.mle.goodness import simulate_like

GOALS = rb.datasets.political_goals()


def test_adding_a_group_or_noise_never_lowers_the_likelihood():
    data = rb.Mallows("ABCDE", 0.3, "kendall").sample(60, rng=0)
    selection = rb.select(data, ["footrule", "plackett-luce"], groups=range(4), criterion="bic", min_share=0)
    table = selection.table
    assert len(table) == 13 and table.bic.is_monotonic_increasing and selection.best.bic == table.bic[0]
    for _, rows in table.query("groups > 0").groupby("family"):
        heights = rows.pivot(index="groups", columns="noise", values="log_likelihood").to_numpy()
        assert min(np.diff(heights, axis=0).min(), np.diff(heights, axis=1).min()) > -1e-8


def test_selection_says_what_it_left_out():
    selection = rb.select(rb.Rankings.from_orderings(["AB", "BA"], counts=[3, 1]), "kendall")
    assert selection.table.groups.max() == 2 and "2 distinct rankings" in repr(selection)


def test_standard_errors_of_a_mixture_equal_the_sandwich_from_differences_of_logpmf():
    many = GOALS.with_counts(1000 * GOALS.counts)  # so that the guard for few judges plays no part
    fit = rb.fit(many, "rho2", 2)
    first, second = fit.model.components

    def logs(x):
        parts = [rb.Mallows(first.ordering, x[1], "rho2"), rb.Mallows(second.ordering, x[2], "rho2")]
        return rb.Mixture(parts, [x[0], 1 - x[0]]).logpmf(many)

    x, steps = np.array([fit.model.proportions[0], first.concentration, second.concentration]), 1e-4 * np.eye(3)
    bends = [[logs(x + a + b) - logs(x + a - b) - logs(x - a + b) + logs(x - a - b) for a in steps] for b in steps]
    bread = np.linalg.inv(-np.array(bends) @ many.counts / 4e-8)
    gradients = np.array([logs(x + a) - logs(x - a) for a in steps]) / 2e-4
    expected = np.sqrt(np.diag(bread @ (gradients * many.counts) @ gradients.T @ bread))
    assert not np.allclose(expected, np.sqrt(np.diag(bread)), rtol=0.02)
    np.testing.assert_allclose(fit.intervals().standard_error.iloc[[0, 1, 3]], expected, rtol=2e-3)


def test_intervals_respect_zero_and_infinity():
    data = rb.Rankings.from_orderings(["ABCD", "ADBC", "ABDC", "ACDB"], counts=[20, 25, 3, 1])
    fit = rb.fit(data, "weighted-footrule")
    table, edges = fit.intervals().loc[1], {edge.parameter: edge.limit for edge in fit.boundary}
    assert edges["w1"] == np.inf == table.upper["w1"] and 1 < table.lower["w1"] < 5
    zero = next(name for name, limit in edges.items() if limit == 0)
    assert table.lower[zero] == 0 < table.upper[zero] < 1 and np.isnan(table.standard_error[zero])
    assert (table.lower <= table.estimate).all() and (table.estimate <= table.upper).all()


def test_parameters_that_the_data_cannot_fix_have_infinite_errors():
    two_items = rb.fit(rb.Rankings.from_orderings(["AB", "BA"], counts=[30, 10]), "weighted-footrule").intervals()
    assert np.isinf(two_items.standard_error).all() and (two_items.lower == 0).all()  # only w1 + w2 matters


@pytest.mark.parametrize(
    "model", [rb.WeightedMallows("ABCD", [1, 0.75, 0.5, 0.25], "kendall"), rb.Angle([1, 2, 4, 5], 2)]
)
def test_intervals_cover(model):
    tables = [rb.fit(model.sample(2000, rng=seed), model.family, starts=1).intervals().loc[1] for seed in range(200)]
    assert 0.92 <= np.mean([model.parameters.between(table.lower, table.upper) for table in tables]) <= 0.98


def test_the_bootstrap_matches_groups_and_finds_a_shaky_place():
    camps = [rb.WeightedMallows("ABCD", [2, 2, 0.02, 0.02], "footrule"), rb.Mallows("DCBA", 1.0, "footrule")]
    result = rb.fit(rb.Mixture(camps, [0.5, 0.5]).sample(300, rng=1), "weighted-footrule", 2).bootstrap(30)
    loose = 1 if result.fit.model.components[0].ordering[0] == "A" else 2
    stability = result.ordering_stability["stability"]
    assert stability[3 - loose] == 1 and stability[loose] < 0.98
    assert result.rank_stability(loose).loc["A", 1] == 1 and result.judge_stability["stability"].mean() > 0.95
    assert result.intervals().standard_error[1, "proportion"] == pytest.approx(np.sqrt(0.25 / 300), rel=0.4)


def test_pearsons_test_agrees_with_scipy():
    fit = rb.fit(GOALS, "angle", 2)
    expected = chisquare(GOALS.counts, 2262 * np.exp(fit.model.logpmf(GOALS)), ddof=7)
    test = fit.goodness_of_fit()
    assert test.method == "pearson" and test.p_value == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("top", [6, 2])
def test_the_simulated_test_holds_its_level_and_has_power(top):
    right, wrong = rb.Mallows("ABCDEF", 0.4, "kendall"), rb.WeightedMallows("ABCDEF", [3, 0, 0, 1, 0, 0], "footrule")

    def p_value(model, seed, n):
        test = rb.fit(model.sample(80, rng=seed).top(top), "angle").goodness_of_fit(n, rng=seed)
        assert test.method == "simulation"
        return test.p_value

    right = rb.fit(right.sample(1000, rng=0), "angle").model
    assert 0.4 < np.mean([p_value(right, seed, 9) for seed in range(30)]) < 0.8
    assert top < 6 or p_value(wrong, 0, 59) <= 0.05


def test_simulated_judges_leave_out_what_real_ones_did():
    data = rb.Rankings.from_orderings(["AB", "CAD", [("A", "C"), "B"]], "ABCDE", unranked=["last", "unseen", "last"])
    simulated = simulate_like(rb.Mallows("EDCBA", 1e3, "kendall"), data, np.random.default_rng(0))
    assert sorted(simulated.rows.ranks.tolist()) == [[0, 0, 0, 2, 1], [0, 0, 3, 1, 1], [3, 0, 2, 1, 0]]


def everything_parallel(n_jobs):
    data = rb.Rankings.from_ranks(everything(5), counts=np.random.default_rng(0).poisson(1, 120))
    fit = rb.fit(data, "footrule", 2, n_jobs=n_jobs)
    table = rb.select(data, ["angle", "rho2"], [1, 2], False, n_jobs=n_jobs).table
    tests = rb.fit(data, "angle").goodness_of_fit(5, n_jobs=n_jobs).tests
    long_starts = rb.fit(data, "weighted-footrule", 2, n_jobs=n_jobs, starts=2)  # quick ones never leave the process
    return (
        pd.DataFrame(long_starts.trace),
        pd.DataFrame(fit.trace),
        table,
        fit.bootstrap(3, n_jobs=n_jobs).replicates,
        tests,
    )


@pytest.fixture(scope="module")
def with_one_worker():
    return everything_parallel(1)


def test_two_workers_give_the_same_result_as_one(with_one_worker):
    for one, two in zip(with_one_worker, everything_parallel(2), strict=True):
        pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_a_local_dask_cluster_gives_the_same_result(with_one_worker):
    distributed = pytest.importorskip("dask.distributed")
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client, parallel_config(backend="dask"):
        with distributed.get_task_stream(client) as stream:
            on_cluster = everything_parallel(-1)
        assert stream.data
    for one, other in zip(with_one_worker, on_cluster, strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)
