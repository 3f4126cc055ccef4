"""Incomplete rankings past the lattice, against the lattice, exact formulas and simulated truth."""

from copy import copy
from dataclasses import replace

import numpy as np
import pytest

import rankbook as rb
from rankbook.likelihood import observed
from rankbook.models.model import Member
from rankbook.numerics import lattice
from rankbook.numerics.allowed import allowed_table, allowed_weights
from rankbook.numerics.partial import censor_like
from rankbook.numerics.rows import Rows

KINDS = ["top", "gaps", "ties", "subset", "tied subset"]


def hide(data, kinds, rng):
    t = data.n_items
    given = {
        "complete": range(1, t + 1),
        "top": [1, 2, 3, 4],
        "gaps": [1, t],
        "ties": np.arange(t) // (t // 3) * (t // 3) + 1,
        "subset": [1, 2, 3, 4, 5],
        "tied subset": [1, 1, 3, 4, 4, 4],
    }
    which = np.resize(kinds, len(data))
    ranks = np.array([[*given[kind], *[0] * (t - len(given[kind]))] for kind in which], np.int16)
    patterns = Rows(rng.permuted(ranks, axis=1), np.array(["subset" in kind for kind in which]))
    return replace(data, rows=censor_like(data.rows.ranks, patterns))


def model(family, t, sharpness, rng):
    if family == "angle":
        return rb.Angle(dict(enumerate(rng.normal(size=t))), sharpness * t)
    distance = family.removeprefix("weighted-")
    lam = sharpness * {"footrule": 4 / t, "rho2": 6 / t**2, "hamming": 1}[distance]
    if distance == family:
        return rb.Mallows(range(t), lam, distance)
    return rb.WeightedMallows(range(t), lam * rng.uniform(0.5, 1.5, t), distance)


@pytest.fixture
def without_lattice(monkeypatch):
    """Turn a family into one that treats few items as it would many."""
    monkeypatch.setattr(observed, "MAX_LISTED_CELLS", 0)

    def forced(family):
        family = copy(family)
        vars(family)["kinds"] = lambda t: ("complete",)  # a built-in family is frozen
        return family

    return forced


@pytest.mark.parametrize("sharpness", [0.5, 4])
@pytest.mark.parametrize("family", ["angle", "rho2", "weighted-footrule", "weighted-rho2", "hamming"])
def test_probabilities_agree_with_the_lattice_within_their_errors(family, sharpness, without_lattice):
    rng = np.random.default_rng(0)
    truth = model(family, 14, sharpness, rng)
    data = hide(truth.sample(18, rng), [*KINDS, "complete"], rng)
    sampled = Member(without_lattice(truth.family), truth.component, truth.items)
    errors = sampled.logpmf_error(data)
    assert (abs(sampled.logpmf(data) - truth.logpmf(data)) <= 4 * errors + 1e-9).all()
    assert 0 < errors.max() < 0.1 and not truth.logpmf_error(data).any()


@pytest.mark.parametrize("kind", KINDS)
def test_completion_agrees_with_the_lattice(kind):
    rng = np.random.default_rng(1)
    truth = model("weighted-footrule", 14, 1.5, rng)
    data = hide(truth.sample(1, rng), [kind], rng)
    table = allowed_table(truth.family.costs(truth.component)[0], data.rows, rng)
    assert abs(table - truth.complete(data).to_numpy()).max() < 0.015


def test_rows_that_contradict_a_sharp_model_are_right_or_have_no_error_bar():
    rng = np.random.default_rng(2)
    truth = model("angle", 14, 40, rng)
    cost, rows = truth.family.costs(truth.component)[0], hide(rb.Uniform(range(14)).sample(40, rng), KINDS, rng).rows
    logs, errors = allowed_weights(cost, rows, rng)
    assert (abs(logs - lattice.sweep(cost, None, rows).log_weights) < 4 * errors).all()
    assert np.isinf(errors).any() and np.isfinite(errors[~rows.unseen]).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("family", "sharpness"), [("angle", 1), ("footrule", 3)])
def test_estimates_reach_the_exact_maximum(family, sharpness, kind, without_lattice):
    rng = np.random.default_rng(3)
    truth = model(family, 12, sharpness, rng)
    data = hide(truth.sample(200, rng), [kind], rng)
    exact, fit = (rb.fit(data, f, starts=0, initial=[truth]) for f in (truth.family, without_lattice(truth.family)))
    reached = Member(truth.family, fit.model.component, truth.items).logpmf(data).sum()
    assert exact.exact and not fit.exact
    assert reached > exact.log_likelihood - 0.5
    assert abs(fit.log_likelihood - reached) < 4 * fit.log_likelihood_error


def test_a_mixture_with_noise_and_its_standard_errors_agree_with_the_lattice(without_lattice):
    rng = np.random.default_rng(4)
    first, second = rb.Mallows(range(12), 0.03, "rho2"), rb.Mallows(rng.permutation(12).tolist(), 0.03, "rho2")
    truth = rb.Mixture([first, second, rb.Uniform(range(12))], [0.5, 0.3, 0.2])
    data = hide(truth.sample(300, rng), ["top", "ties", "subset", "complete"], rng)
    families = first.family, without_lattice(first.family)
    exact, got = (rb.fit(data, f, 2, True, starts=0, initial=[truth]).intervals() for f in families)
    assert (abs(got["estimate"] - exact["estimate"]) < 0.5 * exact["standard_error"]).all()
    assert np.allclose(got["standard_error"], exact["standard_error"], rtol=0.2)


def test_first_choices_of_fifty_items_agree_with_the_footrule_recursion():
    truth = rb.Mallows(range(50), 0.1, "footrule")
    data = rb.Rankings.from_orderings([[0], [7], [49]], range(50), unranked="last")
    exact = np.log(truth.rank_probabilities().loc[[0, 7, 49], 1])
    assert (abs(truth.logpmf(data) - exact) < 4 * truth.logpmf_error(data)).all()
    table = truth.complete(data, 1)
    assert table.loc[7, 1] == 1 and np.allclose(table.sum(axis=0), 1) and np.allclose(table.sum(axis=1), 1)


def test_the_angle_model_is_recovered_from_every_kind_of_row_of_forty_items():
    rng = np.random.default_rng(5)
    truth = model("angle", 40, 1.5, rng)
    fit = rb.fit(hide(truth.sample(400, rng), KINDS, rng), "angle")
    table = fit.intervals()
    z = (table["estimate"] - truth.parameters.to_numpy()) / table["standard_error"]
    assert abs(z).max() < 4 and 0.7 < z.std() < 1.3
    assert "corrected by simulation" in fit.notes[0] and f"{fit.log_likelihood_error:.2g}" in fit.notes[1]
    assert any("Incomplete rows" in sentence for sentence in fit.model.approximations)


def test_the_search_frees_a_modal_ranking_that_em_steps_cannot_move():
    rng = np.random.default_rng(7)
    truth = model("rho2", 40, 10, rng)
    data = hide(truth.sample(600, rng), ["subset"], rng)
    assert rb.fit(data, "rho2", starts=1).log_likelihood > truth.logpmf(data).sum()


def test_items_that_nobody_names_put_the_estimate_on_the_boundary():
    rng = np.random.default_rng(6)
    data = rb.Rankings.from_orderings(
        [rng.permutation(25)[:5].tolist() for _ in range(100)], range(30), unranked="last"
    )
    assert any(edge.limit == np.inf for edge in rb.fit(data, "angle").boundary)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rb.fit(rb.Rankings.from_orderings([[0], [1]], range(30), unranked="last"), "rho"), "at most 20 items"),
        (
            lambda: rb.fit(rb.Rankings.from_orderings([[0], [1]], range(501), unranked="last"), "footrule"),
            "'footrule' cannot take .* to 500",
        ),
        (
            lambda: rb.fit(rb.Rankings.from_ranks([[1] * 11 + [12] + [np.nan] * 18], unranked="unseen"), "angle"),
            "at most 10 .* row 1 .* tie of 11",
        ),
        (
            lambda: rb.Mallows(range(30), 5, "footrule").logpmf(
                rb.Rankings.from_orderings([[0, 5, 9, 20, 29], [29, 20, 9, 5, 0]], range(30), unranked="unseen")
            ),
            "cannot measure the probability of row 2",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
