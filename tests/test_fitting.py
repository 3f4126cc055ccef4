"""Maximum likelihood: against a general optimiser, against the truth, and on awkward data."""

from itertools import permutations

import brute_force as brute
import numpy as np
import pandas as pd
import pytest
from brute_force import FAMILIES, everything, names, random_model
from scipy.optimize import minimize

import rankbook as rb
from rankbook.mle.problem import Problem
from rankbook.mle.search import random_start
from rankbook.models.catalog import family_of

GOALS = rb.datasets.political_goals()
from_orderings = rb.Rankings.from_orderings


def mixed_kinds(model, n, rng):
    """Simulated judges: a quarter each complete, top-2, a subset of three, and with a tie."""
    ranks = model.sample(n, rng).ranks.astype(float)
    kind = np.arange(n) % 4
    ranks[kind == 1] = ranks[kind == 1].where(ranks[kind == 1] <= 2)
    seen = rng.random(ranks.shape).argsort(axis=1) < 3
    ranks[kind == 2] = ranks.where(seen)[kind == 2].rank(axis=1)
    ranks[kind == 3] = ranks[kind == 3].replace(3, 2)
    return rb.Rankings.from_ranks(ranks, unranked=np.where(kind == 2, "unseen", "last"))


@pytest.mark.parametrize("distance", ["kendall", "rho", "rho2", "footrule"])
@pytest.mark.parametrize("complete", [True, False])
def test_weighted_fits_equal_a_general_optimizer_over_every_modal_ranking(distance, complete):
    rng = np.random.default_rng(0)
    model = random_model("plackett-luce", 4, rng)[0]
    data = model.sample(200, rng) if complete else mixed_kinds(model, 200, rng)
    rows, counts = data.distinct
    masks = np.array(
        [brute.allowed(np.where(r > 0, r, np.nan), u) for r, u in zip(rows.ranks, rows.unseen, strict=True)]
    )

    def loss(weights, order):
        chances = np.exp(-brute.distances(distance, everything(4)[:, order], weights))
        return -counts @ np.log(masks @ chances / chances.sum())

    bounds = [(0, 5)] * 4
    best = min(minimize(loss, np.full(4, 0.3), (list(order),), bounds=bounds).fun for order in permutations(range(4)))
    assert rb.fit(data, f"weighted-{distance}").log_likelihood == pytest.approx(-best, abs=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_em_never_lowers_the_likelihood(family):
    rng = np.random.default_rng(1)
    data = mixed_kinds(random_model("weighted-kendall", 5, rng)[0], 120, rng)
    em = Problem(data, family_of(family), noise=True).em
    states = [random_start(em, 2, rng)]
    for _ in range(15):
        states.append(em.step(states[-1]))
    heights = [state.log_likelihood for state in states]
    assert np.diff(heights).min() > -1e-9 and heights[-1] > heights[0]
    fit = rb.fit(data, family, 2, starts=1)
    assert np.diff(fit.trace).min() > -1e-9
    assert fit.log_likelihood == pytest.approx(fit.model.logpmf(data).sum(), abs=1e-8)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("t, complete", [(9, True), (5, False)])
def test_a_fit_is_at_least_as_likely_as_the_truth_and_close_to_it(family, t, complete):
    rng = np.random.default_rng(2)
    truth = rb.fit(random_model(family, 5, rng, 2)[0].sample(400, rng), family).model if t == 5 else None
    truth = truth or rb.fit(rb.Mallows(rng.permutation(t), 0.6, "kendall").sample(200, rng), family, starts=1).model
    data = truth.sample(1500, rng) if complete else mixed_kinds(truth, 3000, rng)
    fit = rb.fit(data, family, starts=1)
    assert -1e-6 < fit.log_likelihood - truth.logpmf(data).sum() < 3 * fit.n_parameters + 8
    assert abs(fit.model.rank_probabilities() - truth.rank_probabilities()).max(axis=None) < 0.05


@pytest.mark.parametrize("distance, t", [("footrule", 14), ("rho2", 13), ("kendall", 12), ("footrule", 40)])
def test_weighted_models_of_many_items_reach_the_truth(distance, t):
    rng = np.random.default_rng(4)
    truth = rb.WeightedMallows(rng.permutation(t), rng.uniform(0, 0.08 if distance == "rho2" else 0.7, t), distance)
    data = truth.sample(1500, rng)
    fit = rb.fit(data, f"weighted-{distance}", starts=2)
    assert fit.log_likelihood > truth.logpmf(data).sum() - 4 * data.n_judges * truth.log_normalizer_error
    assert fit.exact == (t <= 20) and fit.exact != any("importance sampling" in note for note in fit.notes)


def test_sampling_corrects_the_saddlepoint_where_it_is_poor():
    data = rb.Mallows(range(25), 1.0, "footrule").sample(3000, rng=0)  # exact draws, from the recursion
    fit = rb.fit(data, "weighted-footrule", starts=1)
    assert fit.model.weights.mean() == pytest.approx(1, abs=0.02)
    table = fit.intervals()
    assert 0.6 < ((table.estimate - 1) / table.standard_error).std() < 1.5


def test_rho_with_incomplete_rows_past_listing():
    truth = rb.Mallows(range(8), 0.7, "rho")
    data = truth.sample(300, rng=0).top(3)
    fit = rb.fit(data, "rho", starts=1)
    nearby = [
        rb.Mallows(fit.model.ordering, fit.model.concentration * f, "rho").logpmf(data).sum() for f in (0.99, 1.01)
    ]
    assert fit.log_likelihood > max(*nearby, truth.logpmf(data).sum())


def test_kendall_finds_the_kemeny_ranking():
    for seed in range(12):
        data = rb.Uniform(names(7)).sample(9, rng=seed)
        ranks = data.ranks.to_numpy()
        before = (ranks[:, :, None] < ranks[:, None, :]).sum(axis=0)
        disputes = ((everything(7)[:, :, None] > everything(7)[:, None, :]) * before).sum(axis=(1, 2))
        found = {item: rank for rank, item in enumerate(rb.fit(data, "kendall").model.ordering, 1)}
        assert rb.distance(data, found, "kendall").sum() == disputes.min()


@pytest.mark.parametrize("family", ["weighted-kendall", "angle", "cayley"])
def test_results_do_not_depend_on_the_order_of_rows_or_columns(family):
    rng = np.random.default_rng(3)
    rows = rng.permutation(np.arange(24).repeat(GOALS.counts))
    shuffled = rb.Rankings.from_ranks(GOALS.ranks.iloc[rows, [2, 0, 3, 1]].reset_index(drop=True))
    first, second = rb.fit(GOALS, family, 2, starts=1), rb.fit(shuffled, family, 2, starts=1)
    np.testing.assert_array_equal(first.trace, second.trace)
    np.testing.assert_allclose(first.memberships.iloc[rows], second.memberships, atol=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("ordering", ["AB", "BDAC"])
def test_unanimous_judges_give_a_flagged_result(family, ordering):
    fit = rb.fit(from_orderings(10 * [ordering]), family)
    assert "".join(fit.model.ordering) == ordering and fit.log_likelihood == pytest.approx(0, abs=1e-6)
    assert any(edge.limit == np.inf for edge in fit.boundary) and "Boundary" in repr(fit)
    assert np.isfinite(fit.model.component.values).all() and not fit.model.parameters.isna().any()
    assert np.isinf(fit.model.parameters).any() or fit.model.worth.tolist().count(0) == len(ordering) - 1


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("ranks", [everything(3), [[1, 1, 1]]])
def test_no_signal_gives_a_flagged_uniform_model(family, ranks):
    fit = rb.fit(rb.Rankings.from_ranks(ranks), family)
    np.testing.assert_allclose(fit.model.rank_probabilities(), 1 / 3, atol=1e-6)
    assert fit.boundary and np.isfinite(fit.model.parameters).all()


def test_reported_faults():
    opposed = rb.fit(from_orderings(["ABCD", "DCBA"]), "angle")
    assert opposed.model.kappa == 0 and opposed.log_likelihood == pytest.approx(-2 * np.log(24)) and opposed.boundary
    assert rb.fit(from_orderings(["AB", "BA"], counts=[3, 1]), "kendall").model.concentration == pytest.approx(
        np.log(3)
    )
    repeated = rb.fit(from_orderings(["ABC", "BAC", "ABC"], counts=[2, 1, 1]), "kendall")
    assert round(repeated.model.concentration, 6) == 2.071685
    assert repeated.bic == pytest.approx(-2 * repeated.log_likelihood + np.log(4))
    for seed in range(4):
        orderings = np.random.default_rng(seed).permutation(6 * ["ABCD"] + 3 * ["DCBA"]).tolist()
        groups = rb.fit(from_orderings(orderings), "kendall", 2, rng=seed).model.components
        assert ["".join(group.ordering) for group in groups] == ["ABCD", "DCBA"]


def test_items_that_were_never_compared_are_named():
    data = from_orderings(["AB", "BA", "BC", "CB", "AB"], items="ABCD", unranked="unseen")
    assert any("No judge compared D" in note for note in rb.fit(data, "angle").notes)


def test_memberships_join_back_to_the_judges():
    judges = pd.DataFrame({"town": list("xyzw")}, index=[10, 20, 30, 40])
    data = from_orderings(pd.Series(["ABC", "", "CBA", "ABC"], judges.index), judges=judges)
    fit = rb.fit(data, "kendall", 2)
    assert data.judges.join(fit.memberships).set_index("town")[1].round().to_dict() == {"x": 1, "z": 0, "w": 1}
    assert fit.predict(from_orderings(["C"], "CBA", unranked="last")).loc[0, 2] == pytest.approx(1)


def test_many_distinct_rows_are_searched_on_a_subsample_and_fitted_on_all():
    truth = rb.Mixture([rb.Mallows(order, 0.25, "kendall") for order in ("ABCDEFGHI", "GDIBHAFCE")], [0.7, 0.3])
    data = truth.sample(30_000, rng=0)
    fit = rb.fit(data, "kendall", 2, starts=1)
    assert len(data.distinct.rows) > 20_000 and 0 < fit.log_likelihood - truth.logpmf(data).sum() < 10


@pytest.mark.parametrize(
    "call, message",
    [
        (
            lambda: rb.fit(from_orderings(["ABCD", "DCBA"], counts=[6, 3]), "kendall", 3),
            "more groups .3. than distinct",
        ),
        (lambda: rb.fit(GOALS, "mallows"), "no family 'mallows'"),
        (lambda: rb.fit(GOALS.ranks, "angle"), "from_ranks"),
        (lambda: rb.fit(GOALS, "angle", 0), "groups must be"),
        (lambda: rb.fit(GOALS, "angle", 1.5), "groups must be"),
        (lambda: rb.fit(GOALS, "angle", noise="no"), "True or False"),
        (lambda: rb.fit(GOALS, "angle", initial=[rb.Mallows(GOALS.items, 1, "rho")]), "initial model"),
        (lambda: rb.fit(from_orderings([range(501)]), "angle"), "at most 500 items"),
        (
            lambda: rb.fit(from_orderings([range(15), [3]], unranked="unseen"), "cayley"),
            "'cayley' cannot take .* row 2",
        ),
        (lambda: rb.select(GOALS, []), "nothing to fit"),
        (lambda: rb.fit(GOALS, "angle").intervals(95), "between 0 and 1"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
