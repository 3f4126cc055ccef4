"""Mixtures whose proportions depend on covariates."""

import numpy as np
import pandas as pd
import pytest
import scipy

import rankbook as rb

ITEMS = list("ABCDE")


def camps(n, seed=0, concentration=0.8):
    """Simulated judges in two camps. The log odds of the second are -0.5 + age - 0.8 × (town is "y")."""
    rng = np.random.default_rng(seed)
    judges = pd.DataFrame({"age": rng.normal(size=n).round(1), "town": rng.choice(["x", "y"], n)})
    second = rng.logistic(size=n) < -0.5 + judges.age - 0.8 * (judges.town == "y")
    drawn = [rb.Mallows(o, concentration, "kendall").sample(n, rng).with_items(ITEMS).ranks for o in ("EDCAB", "ABCDE")]
    return rb.Rankings.from_ranks(
        np.where(second.to_numpy()[:, None], *drawn), ITEMS, judges=judges.assign(second=second)
    )


@pytest.mark.parametrize("family, noise", [("kendall", False), ("angle", True), ("plackett-luce", False)])
def test_the_fit_is_a_maximum_of_the_likelihood_written_out(family, noise):
    data = camps(500).top(3)
    fit = rb.fit(data, family, 2, noise, membership="age + town")
    x = np.column_stack([np.ones(500), data.judges.age, data.judges.town == "y"])
    logs = np.transpose([part.logpmf(data) for part in fit.model.components])

    def joint(coefficients):
        return scipy.special.log_softmax(x @ coefficients.reshape(3, -1), axis=1) + logs

    def loss(coefficients):
        return -scipy.special.logsumexp(joint(coefficients), axis=1).sum()

    found = fit.membership.coefficients.to_numpy().ravel()
    assert fit.converged and fit.log_likelihood == pytest.approx(-loss(found)) == fit.model.logpmf(data).sum()
    assert scipy.optimize.minimize(loss, found).fun > loss(found) - 1e-4
    assert np.diff(fit.trace).min() > -1e-8
    assert np.allclose(fit.memberships, scipy.special.softmax(joint(found), axis=1))
    assert np.allclose(fit.membership.predict(data).mean(), fit.model.proportions)
    plain = rb.fit(data, family, 2, noise)
    assert fit.n_parameters == plain.n_parameters + 2 * (1 + noise) and fit.bic < plain.bic


def test_camps_that_cannot_be_mistaken_give_a_logistic_regression_and_its_errors():
    data = camps(4000, concentration=5)
    fit = rb.fit(data, "kendall", 2, membership="age + town")
    x, y = np.column_stack([np.ones(4000), data.judges.age, data.judges.town == "y"]), data.judges.second.to_numpy()
    beta = np.zeros(3)
    for _ in range(10):
        p = scipy.special.expit(x @ beta)
        bread = np.linalg.inv((p * (1 - p) * x.T) @ x)
        beta += bread @ x.T @ (y - p)
    table = fit.membership.intervals()
    assert np.allclose(table.estimate, beta, atol=1e-4)
    assert np.allclose(table.standard_error, np.sqrt(np.diag(bread @ ((y - p) ** 2 * x.T) @ x @ bread)), rtol=3e-3)
    share = fit.intervals().loc[(2, "proportion")]
    assert [share.estimate, share.standard_error] == pytest.approx([y.mean(), y.std() / np.sqrt(4000)], rel=0.02)


def test_counts_weights_row_order_and_resamples_keep_the_covariates():
    data, counts = camps(300), np.arange(300) % 3
    spelled_out = data[np.arange(300).repeat(counts)[::-1]]
    first, *others = (
        rb.fit(each, "angle", 2, membership="age")
        for each in (data.with_counts(counts), spelled_out, data.with_design(counts))
    )
    for other in others:
        assert np.allclose(other.membership.coefficients, first.membership.coefficients, atol=1e-3)
    resampled = first.bootstrap(40)
    slopes = [model._log_odds[1, 1] for model in resampled.models]
    assert np.std(slopes) == pytest.approx(first.membership.intervals().standard_error["age", 2], rel=0.3)


def test_a_group_that_does_not_exist_raises_no_false_alarms():
    """Wald's test alone passes 5% in about one of five such samples."""
    rng, model, alarms = np.random.default_rng(0), rb.Angle([1, 2, 3, 4], 2), []
    for _ in range(15):
        fit = rb.fit(model.sample(200, rng).assign(z=rng.normal(size=200)), "angle", 2, membership="z", starts=1)
        alarms.append(fit.membership.tests.loc["z", ["statistic", "p_value"]].tolist())
    statistics, p_values = np.transpose(alarms)
    assert (statistics > 3.84).any() and not (p_values < 0.05).any()
    assert (rb.fit(camps(500), "angle", 2, membership="age + town").membership.tests.p_value < 0.01).all()


def test_separation_is_named_and_has_no_limits():
    data = camps(300, concentration=3)
    data = data.assign(club=data.judges.second & (np.arange(300) < 60))
    fit = rb.fit(data, "kendall", 2, membership="age + club")
    assert "separation in ['club']" in repr(fit)
    assert np.isinf(fit.membership.intervals().upper).tolist() == [False, False, True]
    assert fit.membership.tests.p_value.isna().tolist() == [False, True]


@pytest.mark.parametrize(
    "groups, formula, message",
    [(1, "age", "two or more"), (2, "0 + age", "intercept"), (2, "age + I(2 * age)", "collinear"), (2, "job", "'job'")],
)
def test_a_formula_that_cannot_work_is_refused(groups, formula, message):
    with pytest.raises(ValueError, match=message):
        rb.fit(camps(50), "angle", groups, membership=formula)
