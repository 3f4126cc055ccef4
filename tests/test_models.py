"""Frozen models against enumeration, published normalisers and each other."""

import pickle
from math import lgamma

import brute_force as brute
import numpy as np
import pandas as pd
import pytest
from brute_force import FAMILIES, PLAIN, WEIGHTED, everything, names, random_model
from scipy.stats import chi2

import rankbook as rb
from rankbook.models import rho

nan = np.nan


@pytest.mark.parametrize("t", [2, 3, 5, 7])
@pytest.mark.parametrize("family", FAMILIES)
def test_probabilities_equal_enumeration(family, t):
    model, logs = random_model(family, t, np.random.default_rng(t))
    np.testing.assert_allclose(model.logpmf(rb.Rankings.from_ranks(everything(t), names(t))), logs, rtol=0, atol=1e-9)
    table = model.rank_probabilities().loc[names(t)]
    np.testing.assert_allclose(table, brute.rank_table(t, np.exp(logs)), rtol=0, atol=1e-9)


ROWS = [
    ([3, 1, 2, 6, 5, 4], "last"),
    ([nan, nan, 1, nan, nan, nan], "last"),
    ([2, nan, nan, 1, 3, nan], "last"),
    ([2, 5, nan, 1, 3, 4], "last"),
    ([nan, 6, nan, 2, nan, 4], "last"),
    ([3, 1, 1, 3, 6, 3], "last"),
    ([nan, 1, nan, 2, 2, nan], "last"),
    ([nan, 4, 4, nan, 1, nan], "last"),
    ([nan, 3, nan, 1, 1, 6], "last"),
    ([1, 1, 1, 1, 1, 1], "last"),
    ([nan, 2, nan, nan, 1, nan], "unseen"),
    ([3, nan, 1, 4, nan, 2], "unseen"),
    ([nan, 2, 2, nan, 4, 1], "unseen"),
    ([nan, nan, 1, nan, nan, nan], "unseen"),
    ([2, 5, nan, 1, 3, 4], "unseen"),
]


def check_incomplete_rows(model, logs, rows):
    t = len(model.items)
    data = rb.Rankings.from_ranks([row for row, _ in rows], names(t), unranked=[kind for _, kind in rows])
    masks = [brute.allowed(np.array(row, float), kind == "unseen") for row, kind in rows]
    totals = [np.logaddexp.reduce(logs[mask]) for mask in masks]
    np.testing.assert_allclose(model.logpmf(data), totals, rtol=1e-12, atol=1e-9)
    for n, mask in enumerate(masks):
        expected = brute.rank_table(t, np.exp(np.where(mask, logs - totals[n], -np.inf)))
        np.testing.assert_allclose(model.complete(data, n).loc[names(t)], expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("scale", [1, 500])
@pytest.mark.parametrize("family", FAMILIES)
def test_incomplete_rows_sum_their_compatible_rankings(family, scale):
    check_incomplete_rows(*random_model(family, 6, np.random.default_rng(1), scale), ROWS)


def test_incomplete_rows_under_a_mixture_with_noise():
    rng = np.random.default_rng(2)
    (first, a), (second, b) = random_model("weighted-kendall", 6, rng), random_model("plackett-luce", 6, rng)
    model = rb.Mixture([first, second, rb.Uniform(names(6)[::-1])], [0.5, 0.3, 0.2])
    check_incomplete_rows(model, np.log(0.5 * np.exp(a) + 0.3 * np.exp(b) + 0.2 / 720), ROWS)


@pytest.mark.parametrize("scale", [1e-3, 1, 300])
@pytest.mark.parametrize("family", ["rho", "weighted-rho"])
def test_rho_by_quadrature_at_eight_items(family, scale):
    assert rho._MAX_LISTED < 8
    rows = [([*row, nan, nan], kind) for row, kind in ROWS] + [(list(range(8, 0, -1)), "last")]
    check_incomplete_rows(*random_model(family, 8, np.random.default_rng(3), scale), rows[::3])


def test_rho_with_several_zero_weights():
    weights = np.array([2, 0, 0, 0.3, 0, 1, 0, 0])
    expected = np.logaddexp.reduce(-brute.distances("rho", everything(8), weights))
    assert rb.WeightedMallows(names(8), weights, "rho").log_normalizer == pytest.approx(expected, abs=1e-9)


def assert_follows(sample, logs):
    t = sample.n_items
    digits = 10 ** np.arange(t)[::-1]
    cells = (everything(t) @ digits).searchsorted(sample.ranks[names(t)].to_numpy() @ digits)
    observed, expected = np.bincount(cells, minlength=len(logs)), sample.n_judges * np.exp(logs)
    pooled = np.where(expected < 5, expected.argmax(), np.arange(len(logs)))
    observed, expected = (np.bincount(pooled, column)[np.unique(pooled)] for column in (observed, expected))
    assert chi2.sf(((observed - expected) ** 2 / expected).sum(), len(expected) - 1) > 1e-4


@pytest.mark.parametrize("t", [2, 5, 6])
@pytest.mark.parametrize("family", FAMILIES)
def test_samplers_pass_a_chi_squared_test(family, t):
    model, logs = random_model(family, t, np.random.default_rng(4), 0.7)
    assert_follows(model.sample(60_000, rng=5), logs)


def test_a_mixture_samples_components_whose_items_are_in_different_orders():
    first, logs = random_model("footrule", 4, np.random.default_rng(6))
    model = rb.Mixture([rb.Uniform(names(4)), first], [0.3, 0.7])
    assert_follows(model.sample(30_000, rng=7), np.log(0.3 / 24 + 0.7 * np.exp(logs)))


@pytest.mark.parametrize("name", PLAIN)
def test_extreme_concentration_draws_only_the_modal_ranking(name):
    model = rb.Mallows("CADBE", 1e6, name)
    assert (model.sample(50, rng=0).ranks[list("CADBE")] == [1, 2, 3, 4, 5]).all(axis=None)
    assert model.log_normalizer == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "name, t, concentration, expected",
    [
        ("footrule", 10, 0.3, 7.527342),  # the first five are BayesMallows' exact values
        ("footrule", 20, 0.05, 36.167623),
        ("footrule", 50, 0.06, 108.682043),
        ("rho2", 10, 0.1, 7.718152),
        ("rho2", 20, 0.05, 21.799973),
        ("kendall", 200, 0, 863.231987),
        ("kendall", 200, 0.01, 774.710419),
        *[(name, 1000, 0, lgamma(1001)) for name in ("kendall", "footrule", "cayley", "hamming")],
        ("ulam", 40, 0, lgamma(41)),
        ("rho", 9, 0, lgamma(10)),
    ],
)
def test_known_normalizers(name, t, concentration, expected):
    assert rb.Mallows(range(t), concentration, name).log_normalizer == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["kendall", "footrule", "cayley", "hamming", "plackett-luce"])
def test_rank_probabilities_match_draws_at_many_items(name):
    concentration = {"kendall": 0.1, "footrule": 0.1}.get(name, 4.0)
    scores = np.exp(np.linspace(3, -3, 60))
    model = rb.PlackettLuce(scores) if name == "plackett-luce" else rb.Mallows(range(60), concentration, name)
    table, ranks = model.rank_probabilities().to_numpy(), model.sample(20_000, rng=0).ranks.to_numpy()
    np.testing.assert_allclose([table.sum(axis=0), table.sum(axis=1)], 1, atol=1e-9)
    seen = (ranks[:, :, None] == np.arange(1, 61)).mean(axis=0)
    assert (abs(seen - table) < 5 * np.sqrt(table / 20_000) + 2e-4).all()


@pytest.mark.parametrize("t, concentration", [(30, 0.05), (60, 1.0), (200, 0.1)])
def test_importance_sampling_agrees_with_the_exact_footrule(t, concentration):
    exact = rb.Mallows(range(t), concentration, "footrule")
    estimated = rb.WeightedMallows(range(t), np.full(t, concentration), "footrule")
    assert exact.log_normalizer_error == 0 and not exact.approximations
    assert 0 < estimated.log_normalizer_error < 0.02 and estimated.approximations
    assert abs(estimated.log_normalizer - exact.log_normalizer) < 4 * estimated.log_normalizer_error
    drawn, truth = (rb.distance(m.sample(1500, rng=0), range(1, t + 1), "footrule") for m in (estimated, exact))
    assert abs(drawn.mean() - truth.mean()) < 5 * truth.std() * np.sqrt(2 / 1500)


@pytest.mark.parametrize("name", PLAIN + WEIGHTED)
def test_distances_follow_their_definitions_in_any_column_order(name):
    rng = np.random.default_rng(8)
    a, b = everything(5), rng.permutation(5) + 1
    weights, name = rng.random(5) if name in WEIGHTED else None, name.removeprefix("weighted-")
    expected = brute.distances(name, a[:, b.argsort()], np.ones(5) if weights is None else weights)
    for columns in (np.arange(5), rng.permutation(5)):
        np.testing.assert_allclose(rb.distance(a[:, columns], b[columns], name, weights), expected, atol=1e-12)


def test_reported_faults_in_distances():
    first, second = rb.Rankings.from_orderings([[1, 3, 2], [3, 1, 2]]).ranks.to_numpy()
    assert rb.distance(first, second, "kendall") == 1
    assert rb.distance((1, 2, 4, 3), (1, 3, 4, 2), "ulam") == 1
    assert rb.distance({"a": 1, "b": 2, "c": 3}, pd.Series({"c": 3, "b": 2, "a": 1}), "footrule") == 0


def test_models_are_frozen_and_can_be_pickled():
    model = rb.Mixture([rb.WeightedMallows("ABC", [1, 2, 3], "rho"), rb.Angle({"A": 1, "C": 0, "B": 4}, 2)], [0.5, 0.5])
    with pytest.raises(AttributeError, match="frozen"):
        model.items = ()
    data = model.sample(5, rng=0)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).logpmf(data), model.logpmf(data))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: rb.Mallows("ABA", 1, "kendall"), "'A' is named more than once"),
        (lambda: rb.Mallows("ABC", -1, "kendall"), "not negative"),
        (lambda: rb.Mallows("ABC", nan, "kendall"), "finite"),
        (lambda: rb.Mallows("ABC", 1, "tau"), "no distance 'tau'"),
        (lambda: rb.WeightedMallows("ABC", [1, 1], "rho"), "needs 3 numbers"),
        (lambda: rb.WeightedMallows("ABC", [1, 1, 1], "ulam"), "no weighted distance"),
        (lambda: rb.WeightedMallows(range(21), np.ones(21), "kendall"), "at most 20 items"),
        (lambda: rb.Mallows(range(1001), 1, "kendall"), "at most 1,000 items"),
        (lambda: rb.PhiComponent("ABC", [1, 1, 1]), "needs 2 numbers"),
        (lambda: rb.PlackettLuce({"A": 1, "B": 0}), "'B' has 0"),
        (lambda: rb.Angle({"A": 1, "B": 1}, 2), "no direction"),
        (lambda: rb.Mixture([rb.Uniform("AB"), rb.Uniform("AC")], [0.5, 0.5]), "items differ"),
        (lambda: rb.Mixture([rb.Uniform("AB")], [0.5]), "add up to 1"),
        (lambda: rb.Uniform("AB").logpmf(rb.Rankings.from_orderings(["AC"])), "items differ"),
        (lambda: rb.Uniform("AB").logpmf([[1, 2]]), "from_ranks"),
        (lambda: rb.Uniform("AB").sample(0), "whole number"),
        (lambda: rb.distance([0, 1, 2], [1, 2, 3], "kendall"), "0-based"),
        (lambda: rb.distance([1, 1, 3], [1, 2, 3], "kendall"), "ties"),
        (lambda: rb.distance([1, 2], [1, 2, 3], "kendall"), "of 2 items"),
        (
            lambda: rb.Mallows(range(14), 1, "ulam").logpmf(
                rb.Rankings.from_orderings([[3]], range(14), unranked="last")
            ),
            "'ulam' cannot take .* row 1 .* plackett-luce",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
