"""Default fits against the papers' tables and against what other packages reach."""

import numpy as np
import pandas as pd
import pytest
from real_data import load

import rankbook as rb

GOALS = rb.datasets.political_goals()
SIZES = [(1, False), (1, True), (2, False), (2, True), (3, False)]
# The best BIC known for each size. A star marks a fit with a very large or infinite weight.
BEST_BIC = {
    "footrule": "13174.30 13172.96 12806.18* 12696.65* 12670.74",
    "kendall": "12974.28 12943.44 12781.98* 12685.95 12660.17",
    "rho2": "12921.97 12863.46 12787.28* 12691.63 12669.94",
    "rho": "13011.21 13018.93 12754.03* 12696.27* 12678.30",
}


@pytest.mark.parametrize("seed", range(10))
def test_the_talks_model(seed):
    fit = rb.fit(GOALS, "weighted-footrule", groups=3, rng=seed)
    assert (round(fit.log_likelihood, 3), round(fit.bic, 2), fit.converged) == (-6281.304, 12670.74, True)
    assert [" ".join(group.ordering) for group in fit.model.components] == [
        "order prices say speech",
        "prices order say speech",
        "say speech prices order",
    ]
    np.testing.assert_allclose(fit.model.proportions, [0.441, 0.352, 0.208], atol=1e-3)
    published = [[1.348, 0.917, 0.107, 0.104], [2.030, 1.234, 0, 0.191], [0.314, 0, 0.151, 0.552]]
    np.testing.assert_allclose([group.weights for group in fit.model.components], published, atol=1e-3)


@pytest.mark.parametrize("distance", BEST_BIC)
def test_the_table_of_best_bics(distance):
    for size, best in zip(SIZES, BEST_BIC[distance].split(), strict=True):
        fit = rb.fit(GOALS, f"weighted-{distance}", *size)
        assert fit.bic < float(best.rstrip("*")) + 0.1
        assert any(edge.limit == np.inf for edge in fit.boundary) == best.endswith("*")


@pytest.mark.parametrize(
    "family, groups, log_likelihood",
    [
        ("angle", 1, -6411.780),
        ("angle", 3, -6279.199),
        ("plackett-luce", 3, -6281.361),
        ("phi-component", 1, -6495.615),
    ],
)
def test_other_families_on_the_political_goals(family, groups, log_likelihood):
    assert rb.fit(GOALS, family, groups).log_likelihood == pytest.approx(log_likelihood, abs=6e-4)


def test_the_exact_angle_estimate_on_sushi(shared):
    fit = rb.fit(load(shared, "sushi"), "angle")
    assert (round(fit.model.kappa, 5), round(fit.log_likelihood, 3)) == (4.90682, -70738.034)


@pytest.mark.parametrize("family, best", [("weighted-footrule", -69983.963), ("weighted-rho2", -69809.925)])
def test_weighted_models_of_all_ten_sushi(shared, family, best):
    for seed in range(10):
        assert round(rb.fit(load(shared, "sushi"), family, rng=seed).log_likelihood, 3) >= best


@pytest.mark.parametrize("mixtures", [False, True])
def test_every_fit_that_a_peer_reached(shared, mixtures):
    peers = pd.read_csv(shared / "peer_fits.csv").query("relation == 'at least'")
    best = peers[(peers.groups > 1) == mixtures].groupby(["data", "family", "groups"]).log_likelihood.max()
    reached = np.array(
        [rb.fit(load(shared, name), family, groups).log_likelihood for name, family, groups in best.index]
    )
    assert len(best) > 10 and best[reached < best - 0.02].empty


@pytest.mark.parametrize(
    "name, family, groups, floor",
    [
        ("msmix_read_genres", "rho2", 1, -4973.53),  # MSmix
        ("msmix_read_genres", "angle", 2, None),
        ("apa_all", "weighted-footrule", 3, None),
        ("apa_all", "angle", 3, None),
        ("beans", "angle", 1, None),
        ("beans", "plackett-luce", 2, None),
        ("msmix_beers", "rho2", 1, None),
        ("dublin", "angle", 3, None),
    ],
)
def test_real_incomplete_rankings(shared, name, family, groups, floor):
    ballots = shared / "data" / "preflib" / "00001-00000002.soi"
    data = rb.read(ballots, unranked="last") if name == "dublin" else load(shared, name)
    fit = rb.fit(data, family, groups, starts=1)
    assert data.n_judges == {"apa_all": 15_449, "dublin": 29_988}.get(name, len(data))
    assert fit.converged and fit.log_likelihood == pytest.approx(data.counts @ fit.model.logpmf(data), abs=1e-6)
    simpler = rb.fit(data, family, groups - 1, noise=groups == 1, starts=1)
    assert fit.log_likelihood > (floor or simpler.log_likelihood + 1)


def test_six_groups_of_sushi_do_not_depend_on_the_seed(shared):
    fit = rb.fit(load(shared, "sushi"), "rho2", groups=6, rng=3)  # its first nine starts all end 15 or more lower
    assert round(fit.log_likelihood, 2) >= -68436.31 and fit.starts_at_best >= 1
