"""What the data leave open stays open: infinite estimates, ties, unlinked items and degenerate resamples."""

import numpy as np
import pytest
from brute_force import FAMILIES, tally
from scipy.optimize import brentq, minimize
from scipy.special import expit

import rankbook as rb

DUELS = "AB 70, BA 30, BC 70, CB 30, AC 85, CA 15"
SCORES = ["angle", "plackett-luce"]


def test_an_infinite_kappa_is_infinite_everywhere():
    fit = rb.fit(tally("ABCD 19, BACD 1"), "angle")
    assert fit.model.kappa == fit.summary().parameters.loc["κ", 1] == np.inf
    resamples = fit.bootstrap(20)
    assert np.isinf(resamples.replicates[1, "κ"]).all()
    for table in (fit.intervals(), resamples.intervals()):
        kappa = table.loc[(1, "κ")]
        assert kappa.estimate == kappa.upper == np.inf and (table.lower < table.upper).all()
        assert kappa.lower == pytest.approx(least_kappa(fit), rel=0.01)


def least_kappa(fit):
    """Where the profile over the sphere, found by a general optimiser, has fallen by 1.92."""

    def fall(kappa):
        best = minimize(
            lambda theta: -fit.data.counts @ rb.Angle(dict(zip("ABCD", theta, strict=True)), kappa).logpmf(fit.data),
            range(4),
        )
        return fit.log_likelihood + best.fun - 1.9207

    return brentq(fall, 5, 30, xtol=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_no_stand_in_shows_for_unanimous_judges(family):
    fit = rb.fit(tally("ABC 10"), family)
    for table in (fit.intervals(), fit.bootstrap(2).intervals()):
        numbers = table[["estimate", "lower", "upper"]].to_numpy()
        assert (np.isinf(numbers) | (abs(numbers) < 25)).all() and (table.lower < table.upper).all()


@pytest.mark.parametrize("family", SCORES)
@pytest.mark.parametrize(("newcomer", "side"), [("DA 1", 1), ("AD 1", -1)])
def test_an_unbeaten_or_winless_item_spoils_nothing_else(family, newcomer, side):
    fit = rb.fit(tally(f"{DUELS}, {newcomer}"), family)
    table, without = fit.intervals().iloc[-4:-1], rb.fit(tally(DUELS), family).intervals().iloc[-3:]
    columns = ["estimate", "lower", "upper"]
    np.testing.assert_allclose(table[columns], without[columns], atol=0.01)
    stray = fit.contrast("D", "A")
    assert stray.estimate == side * np.inf and stray.lower < 0 < stray.upper
    if family == "plackett-luce":
        assert fit.contrast("A", "B").tolist() == pytest.approx([0.858, 0.187, 0.493, 1.224], abs=0.01)
        assert expit(side * stray["lower" if side > 0 else "upper"]) == pytest.approx(np.exp(-1.9207), rel=0.01)


def test_a_contrast_of_two_items_is_the_log_odds_with_its_textbook_error():
    found = rb.fit(tally("AB 700, BA 300"), "plackett-luce").contrast("B", "A", level=0.9)
    estimate, error = np.log(3 / 7), np.sqrt(1 / 700 + 1 / 300)
    assert found.tolist() == pytest.approx(
        [estimate, error, estimate - 1.645 * error, estimate + 1.645 * error], rel=1e-3
    )


def test_contrasts_in_a_mixture():
    fit = rb.fit(rb.datasets.political_goals(), "angle", 2)
    each = [fit.contrast("order", "say", group=g) for g in (1, 2)]
    assert each[0].lower > 0 > each[1].upper
    assert each[0].estimate == pytest.approx(
        fit.model.components[0].kappa * fit.model.components[0].theta.diff()["say"]
    )
    assert fit.contrast("order", "say").estimate == pytest.approx(fit.model.proportions @ [c.estimate for c in each])


@pytest.mark.parametrize(
    ("family", "arguments", "message"),
    [
        ("kendall", "AB", "needs a score"),
        ("angle", "AZ", "two different items"),
        ("angle", ("A", "B", 0.9, 2), "no group 2"),
    ],
)
def test_bad_contrasts_are_refused(family, arguments, message):
    with pytest.raises(ValueError, match=message):
        rb.fit(tally(DUELS), family).contrast(*arguments)


def test_an_item_that_no_top_list_names_leaves_the_others_their_scores():
    lists = rb.Angle({"A": 1, "B": 2, "C": 4, "D": 5}, 2).sample(300, 0).top(2)
    padded = rb.Rankings.from_ranks(lists.ranks.assign(X=np.nan, Y=np.nan), unranked="last")
    fit = rb.fit(padded, "angle")
    assert len(fit.boundary) == 1
    assert fit.model.ordering_text.endswith("> X = Y") and fit.model.theta[["X", "Y"]].tolist() == [np.inf, np.inf]
    ours, without = fit.intervals().iloc[1:5], rb.fit(lists, "angle").intervals().iloc[1:]
    for column in ("estimate", "lower", "upper"):
        assert (abs(ours[column] - without[column]) < 0.1 * without.standard_error).all()
    assert np.isnan(fit.contrast("X", "Y").estimate)


def test_degenerate_resamples_are_counted_and_widen_only_their_item():
    resamples = rb.fit(tally("AB 6, BA 4, BC 6, CB 4, AC 7, CA 3, AD 1, DA 1"), "plackett-luce").bootstrap(100)
    table = resamples.intervals().loc[1]
    assert (table.lower[:3] > 0.02).all() and table.loc["worth D", ["lower", "upper"]].tolist() == [0, 1]
    # A resample keeps both of D's duels with probability 1 - 2 (31/32)^32 + (30/32)^32 = 0.40.
    assert abs(resamples.n_degenerate - 60) < 15 and f"{resamples.n_degenerate} resamples were" in repr(resamples)


@pytest.mark.parametrize("family", SCORES)
def test_an_item_that_one_judge_ranked_gets_a_wide_interval(family):
    fit = rb.fit(tally("ABC 30, BAC 20, CBA 10, ACB 10, ADB 1"), family)
    for table in (fit.intervals(), fit.bootstrap(40).intervals()):
        assert table.upper.iloc[-1] - table.lower.iloc[-1] > 0.8
    assert fit.contrast("D", "A").standard_error > 4 * fit.contrast("B", "A").standard_error


@pytest.mark.parametrize("family", [*SCORES, "kendall", "footrule"])
def test_unlinked_items_get_separate_orders(family):
    fit = rb.fit(tally("AB 70, BA 30, CD 90, DC 10"), family)
    assert fit.summary().groups.loc[1, "ordering"] == "A > B; C > D" and "A > B; C > D" in repr(fit.model)
    resamples = fit.bootstrap(5)
    assert resamples.ordering_stability.loc[1, "ordering"] == "A > B; C > D"
    np.testing.assert_allclose(resamples.rank_stability().loc["A"], [1 / 2, 1 / 3, 1 / 6, 0])
    assert family not in SCORES or fit.contrast("A", "C").iloc[2:].tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize("family", FAMILIES)
def test_ties_print_as_ties(family):
    assert "A = B > C" in repr(rb.fit(tally("ABC 5, BAC 5, CAB 1, CBA 1"), family))


@pytest.mark.parametrize("family", [*SCORES, "kendall", "rho2"])
@pytest.mark.parametrize("answers", ["ABC 4, BCA 4, CAB 4", "ABC 2, ACB 2, BAC 2, BCA 2, CAB 2, CBA 2"])
def test_balanced_answers_give_no_order(family, answers):
    assert rb.fit(tally(answers), family).model.ordering_text == "no order"


def test_no_signal_leaves_kappa_and_theta_open():
    fit = rb.fit(tally("ABCD 5, DCBA 5"), "angle")
    table = fit.intervals().loc[1]
    assert fit.model.ordering_text == "no order" and table.lower["κ"] == 0 and table.upper["κ"] > 1
    assert table.loc["θ A", ["lower", "upper"]].tolist() == [-1, 1]
