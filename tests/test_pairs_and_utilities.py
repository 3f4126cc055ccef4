"""Babington Smith's and Thurstone's models against enumeration, closed forms, other quadrature and published fits."""

import pickle
from itertools import combinations

import brute_force as brute
import mpmath
import numpy as np
import pandas as pd
import pytest
from brute_force import everything, names, tally
from real_data import load
from scipy import integrate, optimize, special, stats
from test_models import ROWS, assert_follows, check_incomplete_rows

import rankbook as rb
from rankbook.likelihood.observed import Observed

BOTH = ["babington-smith", "thurstone"]
GOALS = rb.datasets.political_goals()
DUELS = "AB 70, BA 30, BC 70, CB 30, AC 85, CA 15"


def pairs_model(t, scale, seed=0):
    """A model with random log odds, and the log probability of each row of `everything(t)`."""
    odds = dict(zip(combinations(range(t), 2), np.random.default_rng(seed).normal(0, scale, t * t), strict=False))
    logs = sum(beta / 2 * np.sign(everything(t)[:, j] - everything(t)[:, i]) for (i, j), beta in odds.items())
    model = rb.BabingtonSmith({(names(t)[i], names(t)[j]): beta for (i, j), beta in odds.items()})
    return model, logs - special.logsumexp(logs)


def utilities_model(means):
    """A model with these means, and its own log probability of each row of `everything(t)`."""
    t = len(means)
    model = rb.Thurstone(dict(zip(names(t), means, strict=True)))
    return model, model.logpmf(rb.Rankings.from_ranks(everything(t), names(t)))


@pytest.mark.parametrize(("family", "expected"), [("babington-smith", -6408.5923), ("thurstone", -6398.5769)])
def test_the_political_goals(family, expected):
    assert rb.fit(GOALS, family).log_likelihood == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("family", "name", "expected"),
    [
        ("babington-smith", "sushi", -69069.625),
        ("babington-smith", "apa_complete", -27375.830),
        ("thurstone", "sushi", -70721.494),
    ],
)
def test_reference_fits(shared, family, name, expected):
    assert rb.fit(load(shared, name), family).log_likelihood == pytest.approx(expected, abs=1e-3)


# Babington Smith


@pytest.mark.parametrize("scale", [1, 300])
def test_pair_probabilities_equal_enumeration(scale):
    model, logs = pairs_model(6, scale)
    check_incomplete_rows(model, logs, ROWS)
    np.testing.assert_allclose(model.rank_probabilities(), brute.rank_table(6, np.exp(logs)), atol=1e-9)
    assert [model.ordering.index(item) + 1 for item in names(6)] == everything(6)[logs.argmax()].tolist()


def test_pair_samples_follow_the_model():
    model, logs = pairs_model(5, 0.7)
    assert_follows(model.sample(20_000, rng=0), logs)


def test_a_strong_circle_does_not_underflow():
    model = rb.BabingtonSmith({("A", "B"): 900, ("B", "C"): 900, ("C", "A"): 900})
    with np.errstate(divide="ignore"):
        logs = np.log(np.isin(everything(3) @ [100, 10, 1], [123, 231, 312]) / 3)
    sample = model.sample(3000, rng=0).rename(dict(zip("ABC", names(3), strict=True)))
    assert_follows(sample, logs)
    np.testing.assert_allclose(model.rank_probabilities(), 1 / 3)


def test_the_likeliest_ordering_of_many_items_is_not_that_of_the_totals():
    chain = list(np.random.default_rng(0).permutation(names(12)))
    odds = {pair: 0.01 for pair in combinations(chain, 2)} | {(chain[k], chain[k + 1]): 1 + k for k in range(11)}
    odds[chain[0], chain[-1]] = -0.5  # closes a circle, of which it is the weakest link
    assert list(rb.BabingtonSmith(odds).ordering) == chain


def test_bradley_terry_odds_give_the_angle_model():
    angle = rb.fit(GOALS, "angle").model
    score = -angle.kappa * angle.theta / np.sqrt(5)
    model = rb.BabingtonSmith(pd.DataFrame(np.subtract.outer(*2 * [score.to_numpy()]), score.index, score.index))
    np.testing.assert_allclose(model.logpmf(GOALS), angle.logpmf(GOALS))


def test_many_duels_give_what_each_gives_alone():
    model, items = pairs_model(9, 0.8)[0], names(9)
    duels = [*map(list, combinations(items, 2)), [(items[0], items[4])], items[3::-1], [items[8], items[0]]]
    rows = rb.Rankings.from_orderings(duels, items, unranked="unseen").rows
    family, component, weights = model.family, model.component, np.linspace(1, 2, len(rows))
    alone = [Observed(family, rows[[n]]) for n in range(len(rows))]
    together = Observed(family, rows)
    np.testing.assert_allclose(together.logpmf(component), [one.logpmf(component)[0] for one in alone], atol=1e-12)
    tables = [one.statistics(component, np.ones(1)) for one in alone]
    np.testing.assert_allclose(together.statistics(component, weights), np.tensordot(weights, tables, 1), rtol=1e-7)


def test_gradients_of_many_top_lists():
    model = pairs_model(5, 1)[0]
    rows, family, component = model.sample(300, 0).top(3).distinct.rows, model.family, model.component
    alone = [family.row_gradients(component, rows[[n]])[0] for n in range(len(rows))]
    np.testing.assert_allclose(family.row_gradients(component, rows), alone, atol=1e-7)


@pytest.mark.parametrize(("answers", "sign"), [("AB 12", 1), ("BA 12", -1)])
def test_a_unanimous_pair_has_the_profile_limit_of_a_coin(answers, sign):
    found = rb.fit(tally(answers), "babington-smith").intervals().loc[1, "A over B"]
    near, far = (found.lower, found.upper)[::sign]
    assert found.estimate == far == sign * np.inf
    assert special.expit(sign * near) ** 12 == pytest.approx(np.exp(-1.9207), rel=0.01)


def test_a_unanimous_pair_leaves_the_other_pairs_their_estimates():
    answers = "ABC 20, ACB 10, BAC 7, BCA 5, CAB 4, CBA 9"
    without = rb.fit(tally(answers), "babington-smith").intervals()
    fit = rb.fit(tally(", ".join("D" + answer for answer in answers.split(", "))), "babington-smith")
    assert fit.model.log_odds.loc["D", list("ABC")].tolist() == 3 * [np.inf]
    np.testing.assert_allclose(fit.intervals().loc[without.index].iloc[:, :4], without.iloc[:, :4], atol=1e-3)


def test_a_circle_is_infinite_though_no_pair_is_unanimous():
    fit = rb.fit(tally("ABC 5, BCA 3, CAB 2"), "babington-smith")
    assert fit.model.parameters.to_dict() == {"A over B": np.inf, "A over C": -np.inf, "B over C": np.inf}
    assert fit.log_likelihood == pytest.approx(np.log([0.5, 0.3, 0.2]) @ [5, 3, 2], abs=1e-6)
    assert fit.model.ordering_text == "A > B > C"


def test_a_pair_that_was_never_compared_is_unknown():
    fit = rb.fit(tally("AB 70, BA 30, CD 90, DC 10"), "babington-smith")
    assert fit.model.log_odds.loc[list("AB"), list("CD")].isna().all(axis=None) and "settles A over C" in repr(fit)
    for table in (fit.intervals().loc[1], fit.bootstrap(3).intervals().loc[1]):
        assert table.loc["A over C", ["lower", "upper"]].tolist() == [-np.inf, np.inf]
    found = fit.intervals().loc[1, "A over B"]
    assert [found.estimate, found.standard_error] == pytest.approx([np.log(7 / 3), np.sqrt(1 / 70 + 1 / 30)], rel=0.01)
    start = rb.BabingtonSmith(dict.fromkeys(combinations("ABCD", 2), 1.0))
    again = rb.fit(fit.data, "babington-smith", initial=[start])
    np.testing.assert_allclose(again.model.component.values, fit.model.component.values, atol=1e-4)


# Thurstone


def three_in_order(a, b, c):
    """By mpmath: the middle item's density, times the chances that the first is above it and the last below."""

    def log_integrand(x):
        return stats.norm.logpdf(x - b) + special.log_ndtr(a - x) + special.log_ndtr(x - c)

    peak = optimize.minimize_scalar(lambda x: -log_integrand(x)).x
    scale = mpmath.exp(-log_integrand(peak))
    area = mpmath.quad(
        lambda x: scale * mpmath.npdf(x - b) * mpmath.ncdf(a - x) * mpmath.ncdf(x - c),
        peak + np.arange(-9, 10, 3),
        method="gauss-legendre",
    )
    return float(mpmath.log(area / scale))


@pytest.mark.parametrize("means", [(1, 0, -0.5), (-2, 1, 3), (20, 0, -9), (-40, 3, 50), (0, 100, -100), (-150, 0, 150)])
def test_three_utilities_against_mpmath(means):
    assert utilities_model(means)[1][0] == pytest.approx(three_in_order(*means), abs=1e-8, rel=0)


@pytest.mark.parametrize("lead", [0, 0.7, -3, 12, -49, -51, -300])
def test_two_utilities_have_a_closed_form(lead):
    assert utilities_model([lead, 0])[1][0] == pytest.approx(special.log_ndtr(lead / np.sqrt(2)), rel=1e-12)


def by_differential_equations(means, blanks=()):
    """The recursion solved in logs by an adaptive solver, for a ranking whose means are given from the worst up."""

    def slopes(x, logs):
        under = np.append(special.log_ndtr(x - blanks).sum(), logs[:-1])
        return np.exp(under - (x - means) ** 2 / 2 - logs) / np.sqrt(2 * np.pi)

    start = min(means) - 9
    logs = special.log_ndtr(start - blanks).sum() + special.log_ndtr(start - means).cumsum()
    span = start, max([*means, *blanks]) + 9
    return integrate.solve_ivp(slopes, span, logs, "LSODA", atol=1e-12, rtol=1e-13).y[-1, -1]


@pytest.mark.parametrize(("t", "q", "spread"), [(8, 8, 4), (15, 15, 1), (40, 4, 2)])
def test_unlikely_rows_against_an_adaptive_solver(t, q, spread):
    means = np.random.default_rng(t).normal(0, spread, t)
    row = rb.Rankings.from_orderings([list(range(1, q + 1))], range(1, t + 1), unranked="last")
    expected = by_differential_equations(means[q - 1 :: -1], means[q:])
    assert rb.Thurstone(means).logpmf(row)[0] == pytest.approx(expected, abs=2e-8, rel=0)


@pytest.mark.parametrize("t", [5, 60, 500])
def test_equal_utilities_give_every_order_one_chance(t):
    lengths = np.array([t, t // 2, t // 5, 3, 1])
    data = rb.Rankings.from_orderings([range(1, q + 1) for q in lengths], unranked="last")
    expected = special.gammaln(t + 1 - lengths) - special.gammaln(t + 1)
    np.testing.assert_allclose(rb.Thurstone(np.zeros(t)).logpmf(data), expected, atol=2e-8, rtol=0)


@pytest.mark.parametrize("scale", [0.7, 8])
def test_incomplete_rows_and_rank_tables_sum_the_complete_rankings(scale):
    model, logs = utilities_model(scale * np.random.default_rng(0).normal(size=6))
    np.testing.assert_allclose(model.rank_probabilities(), brute.rank_table(6, np.exp(logs)), atol=1e-9)
    data = rb.Rankings.from_ranks([row for row, _ in ROWS], names(6), unranked=[kind for _, kind in ROWS])
    for n, (row, kind) in enumerate(ROWS):
        given = np.where(brute.allowed(np.array(row, float), kind == "unseen"), logs, -np.inf)
        assert model.logpmf(data[[n]])[0] == pytest.approx(special.logsumexp(given), abs=1e-8, rel=0)
        np.testing.assert_allclose(model.complete(data, n), brute.rank_table(6, special.softmax(given)), atol=1e-8)


def test_utility_samples_follow_the_model():
    model, logs = utilities_model([0.5, -0.2, 0, 1, -0.6])
    assert_follows(model.sample(20_000, rng=0), logs)


@pytest.mark.parametrize("scale", [0.5, 10])
def test_utility_gradients_against_differences(scale):
    model = rb.Thurstone(scale * np.random.default_rng(1).normal(size=12))
    orderings = [range(1, 13), [4, 9, 2], [7], [3, 8], [5, 1, 12, 6]]
    rows = rb.Rankings.from_orderings(orderings, unranked=3 * ["last"] + 2 * ["unseen"]).rows
    family, (order, values, _) = model.family, model.component
    ends = [
        [family.logpmf(rb.Component(order, values + s * step), rows) for s in (1, -1)] for step in 1e-3 * np.eye(12)
    ]
    expected = np.array([(above - below) / 2e-3 for above, below in ends]).T
    np.testing.assert_allclose(family.row_gradients(model.component, rows), expected, atol=1e-5)


def test_a_contrast_of_two_items_is_a_probit():
    found = rb.fit(tally("AB 700, BA 300"), "thurstone").contrast("A", "B")
    z = special.ndtri(0.7)
    expected = np.sqrt(2) * np.array([z, np.sqrt(0.21 / 1000) / stats.norm.pdf(z)])
    assert found.iloc[:2].tolist() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("newcomer", "side"), [("DA 1", 1), ("AD 1", -1)])
def test_an_unbeaten_or_winless_item_spoils_no_other_utility(newcomer, side):
    fit = rb.fit(tally(f"{DUELS}, {newcomer}"), "thurstone")
    table, without = fit.intervals(), rb.fit(tally(DUELS), "thurstone").intervals()
    np.testing.assert_allclose(table.iloc[:3, :4], without.iloc[:, :4], atol=0.01)
    stray = fit.contrast("D", "A")
    assert stray.estimate == fit.model.utility["D"] == side * np.inf
    limit = side * stray["lower" if side > 0 else "upper"]
    assert special.ndtr(limit / np.sqrt(2)) == pytest.approx(np.exp(-1.9207), rel=0.01)


def test_an_item_that_very_many_judges_put_first_is_infinitely_ahead():
    fit = rb.fit(tally("DABC 200000, DACB 100000, DBAC 70000, DCBA 90000"), "thurstone")
    without = rb.fit(tally("ABC 20, ACB 10, BAC 7, CBA 9"), "thurstone")
    np.testing.assert_allclose(fit.model.utility[list("ABCD")], [*without.model.utility, np.inf], atol=1e-5)


def test_duels_among_very_many_items():
    rng, t = np.random.default_rng(0), 600
    means, first = rng.normal(0, 0.5, t), rng.integers(t, size=40_000)
    second = (first + rng.integers(1, t, len(first))) % t
    won = rng.normal(means[first] - means[second], np.sqrt(2)) > 0
    utility = rb.fit(rb.Rankings.from_pairs(first, second, won.astype(int)), "thurstone").model.utility
    line = stats.linregress(means, utility[list(range(t))])
    assert line.slope == pytest.approx(1, abs=0.05) and line.rvalue > 0.93


# Both


@pytest.mark.parametrize("family", BOTH)
@pytest.mark.parametrize("ordering", ["AB", "BDAC"])
def test_unanimous_judges(family, ordering):
    fit = rb.fit(tally(f"{ordering} 10"), family)
    assert fit.model.ordering_text == " > ".join(ordering) and fit.log_likelihood == pytest.approx(0, abs=1e-6)
    assert np.isinf(fit.model.parameters).any() and "Boundary estimate, infinite" in repr(fit)
    for table in (fit.intervals(), fit.bootstrap(2).intervals()):
        numbers = table[["estimate", "lower", "upper"]].to_numpy()
        assert (np.isinf(numbers) | (abs(numbers) < 10)).all() and (table.lower < table.upper).all()


@pytest.mark.parametrize("family", BOTH)
def test_no_signal_ties_and_unlinked_items(family):
    flat = rb.fit(rb.Rankings.from_ranks(everything(4), counts=24 * [10_000]), family)
    assert flat.model.ordering_text == "no order" and flat.boundary and not flat.model.parameters.any()
    assert rb.fit(tally("ABC 4, BCA 4, CAB 4"), family).model.ordering_text == "no order"
    assert rb.fit(tally("ABC 5, BAC 5, CAB 1, CBA 1"), family).model.ordering_text == "A = B > C"
    assert rb.fit(tally("AB 70, BA 30, CD 90, DC 10"), family).model.ordering_text == "A > B; C > D"


@pytest.mark.parametrize("family", BOTH)
def test_a_mixture_does_not_depend_on_the_columns_and_survives_pickling(family):
    first = rb.fit(GOALS, family, 2, starts=1)
    second = pickle.loads(pickle.dumps(rb.fit(GOALS.with_items(GOALS.items[::-1]), family, 2, starts=1)))
    np.testing.assert_array_equal(first.trace, second.trace)
    assert np.diff(first.trace).min() > -1e-9
    assert GOALS.counts @ second.model.logpmf(GOALS) == pytest.approx(first.log_likelihood, abs=1e-5)
    table = first.intervals().iloc[:, :2]
    np.testing.assert_allclose(table, second.intervals().loc[table.index].iloc[:, :2], atol=1e-4)


@pytest.mark.parametrize("family", BOTH)
def test_a_fit_to_rows_of_every_kind_equals_a_general_optimizer(family):
    counts = np.arange(len(ROWS)) % 4 + 1
    some = rb.Rankings.from_ranks([row for row, _ in ROWS], names(6), counts, unranked=[kind for _, kind in ROWS])
    complete = rb.Uniform(names(6)).sample(20, rng=0)
    ranks = pd.concat([some.ranks, complete.ranks], ignore_index=True)
    kinds = [kind for _, kind in ROWS] + 20 * ["last"]
    data = rb.Rankings.from_ranks(ranks, counts=[*counts, *complete.counts], unranked=kinds)
    fit = rb.fit(data, family)
    observed, (order, values, _) = Observed(fit.family, data.rows), fit.model.component
    best = optimize.minimize(lambda x: -data.counts @ observed.logpmf(rb.Component(order, x)), 0 * values, tol=1e-2)
    assert fit.log_likelihood == pytest.approx(-best.fun, abs=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rb.BabingtonSmith([1, 2, 3]), "must be like"),
        (lambda: rb.BabingtonSmith({"AB": 1}), "pair of different items"),
        (lambda: rb.BabingtonSmith({("A", "B"): np.inf}), "has inf"),
        (lambda: rb.BabingtonSmith({("A", "B"): 1, ("B", "A"): 1}), "its reverse"),
        (lambda: rb.BabingtonSmith({}), "at least two items"),
        (lambda: rb.fit(rb.Uniform(range(21)).sample(3, 0), "babington-smith"), "at most 20 items"),
        (lambda: rb.Thurstone({"A": 1, "B": np.nan}), "'B' has nan"),
        (lambda: rb.Thurstone({"A": 0, "B": 301}), "at most 300"),
        (lambda: rb.fit(rb.Uniform(range(501)).sample(3, 0), "thurstone"), "at most 500 ranked items in a row; row"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_first_choices_alone_cannot_settle_every_pair():
    with pytest.raises(ValueError, match="each named one item"):
        rb.fit(rb.datasets.political_goals().top(1), "babington-smith")
