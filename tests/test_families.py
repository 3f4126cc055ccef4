"""What the family protocols promise, for built-in families and for a user's own."""

import copy
import pickle
from dataclasses import dataclass, field

import numpy as np
import pytest
import scipy

import rankbook as rb
from rankbook.likelihood.observed import Observed
from rankbook.mle.em import EM
from rankbook.models.catalog import FAMILIES
from rankbook.models.scores import ScoreFamily
from rankbook.numerics.listing import all_rankings

GOALS = rb.datasets.political_goals()
MIXED = rb.Rankings.from_orderings(
    ["ABCDE", "CA", "DBE", ["A", ("B", "C"), "D"], [None, "D"]], unranked=["last", "last", "unseen", "last", "last"]
)


def normalized(log_weights, rows):
    return log_weights(rows.ranks) - np.logaddexp.reduce(log_weights(all_rankings(rows.t).ranks))


class Footrule(rb.Family):
    scale = 1.0

    def initial(self, t):
        return np.ones(1)

    def logpmf(self, component, rows):
        lam, modal_ranks = self.scale * component.values[0], component.order.argsort() + 1
        return normalized(lambda ranks: -lam * abs(ranks - modal_ranks).sum(axis=1), rows)


@pytest.mark.parametrize("options", [{}, {"frozen": True}, {"slots": True}], ids=str)
def test_a_dataclass_is_a_family(options):
    @dataclass(**options)
    class Scaled(Footrule):
        scale: float = 2.0
        notes: list = field(default_factory=list)

    best, built_in = rb.select(GOALS, [Scaled(), Scaled(4.0)], groups=1, noise=False).best, rb.fit(GOALS, "footrule")
    assert best.log_likelihood == pytest.approx(built_in.log_likelihood, abs=1e-6)
    assert np.allclose(best.family.scale * best.intervals().iloc[:, :4], built_in.intervals().iloc[:, :4], atol=1e-5)


def test_a_family_that_was_edited_is_not_fitted_with_its_old_bounds():
    family = Footrule()
    assert rb.fit(GOALS, family).model.component.values[0] > 0.2
    family.ceiling = 0.2
    assert rb.fit(GOALS, family).model.component.values[0] == 0.2


@dataclass
class Linear(rb.Family):
    """No modal ranking: the log weight is linear in the ranks of the first few columns."""

    size: int
    modal = False

    def initial(self, t):
        return np.zeros(self.size)

    def bounds(self, t):
        return np.full(self.size, -9.0), np.full(self.size, 9.0)

    def logpmf(self, component, rows):
        return normalized(lambda ranks: -ranks[:, : self.size] @ component.values, rows)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_family_needs_no_modal_ranking(size):
    family, fit = Linear(size), rb.fit(GOALS, Linear(size))
    best = scipy.optimize.minimize(
        lambda values: -GOALS.counts @ family.logpmf(rb.Component(None, values), GOALS.rows) / 2262,
        np.zeros(size),
        tol=1e-9,
    )
    assert np.allclose(fit.model.parameters, best.x, atol=1e-5)
    assert fit.model.logpmf(rb.Rankings.from_orderings([fit.model.ordering]))[0] == fit.model.logpmf(GOALS).max()
    table = fit.intervals()
    assert np.allclose(table["lower"], table["estimate"] - 1.96 * table["standard_error"], atol=1e-4)
    assert fit.bootstrap(4).replicates.shape == (4, size)


@pytest.mark.parametrize("size", [3, 4])
def test_groups_without_modal_rankings_come_apart(size):
    """With a value for all items, or all but one, this family is the angle model."""
    own, angle = rb.fit(GOALS, Linear(size), groups=2), rb.fit(GOALS, "angle", groups=2)
    assert own.log_likelihood == pytest.approx(angle.log_likelihood, abs=1e-4)
    assert [part.ordering for part in own.model.components] == [part.ordering for part in angle.model.components]


def some_component(family, rng):
    values = family.initial(5) * rng.uniform(0.5, 1.5) + rng.uniform(0.1, 0.5, len(family.initial(5)))
    return rb.Component(values.argsort() if isinstance(family, ScoreFamily) else rng.permutation(5), values)


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@pytest.mark.parametrize("rows", [all_rankings(5)[::13], MIXED.rows], ids=["complete", "mixed"])
def test_row_gradients_match_the_m_steps_gradient_for_that_row(family, rows):
    component, observed = some_component(family, np.random.default_rng(0)), Observed(family, rows)
    alone = (family.objective(component.order, observed.statistics(component, one)) for one in np.eye(len(rows)))
    assert np.allclose(observed.row_gradients(component), [-loss(component.values)[1] for loss in alone], atol=1e-7)


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_a_component_survives_a_change_of_columns(family):
    component, rows, columns = (
        some_component(family, np.random.default_rng(2)),
        all_rankings(5),
        np.array([3, 0, 4, 2, 1]),
    )
    moved = family.permute(component, columns)
    assert np.allclose(family.logpmf(moved, rows.with_columns(columns)), family.logpmf(component, rows))


def test_the_e_step_takes_proportions_for_each_row():
    em = EM(Observed(FAMILIES["kendall"], all_rankings(3)[[0, 5]]), np.ones(2))
    camps = [rb.Component(np.array(order), np.log([2.0])) for order in ([0, 1, 2], [2, 1, 0])]
    state = em.expect(camps, np.array([[0.5, 0.8], [0.5, 0.2]]))  # a group gives its mode 8/21, and the reverse 1/21
    assert np.allclose(state.memberships[0], [8 / 9, 1 / 3])
    assert state.log_likelihood == pytest.approx(np.log(4.5 / 21 * 2.4 / 21))


@pytest.mark.parametrize("travel", [lambda x: x, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x, 4))])
def test_data_and_models_cannot_be_changed(travel):
    data, mixture = travel(MIXED), travel(rb.Mixture([rb.Mallows("ABC", 1, "kendall"), rb.Uniform("ABC")], [0.5, 0.5]))
    rows, member = data.rows, mixture.components[0]
    of_data = [data.counts, rows.ranks, rows.unseen, rows.kind, rows.mean_ranks, rows.orders, *data.distinct[1:]]
    of_models = [*member.component[:2], mixture.proportions, travel(rb.RankSums.of(GOALS)).sums]
    for array in [*of_data, data.distinct.rows.ranks, *of_models]:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    for owner, name in [(data, "items"), (rows, "ranks"), (member, "items"), *((f, "name") for f in FAMILIES.values())]:
        with pytest.raises(AttributeError):
            setattr(owner, name, None)
        with pytest.raises(AttributeError):
            delattr(owner, name)


def test_a_model_keeps_its_own_copy_of_the_parameters():
    component = rb.Component(np.arange(3), np.ones(1))
    model = rb.Member(Footrule(), component, "ABC")
    component.values[0], component.order[:] = 5, [2, 1, 0]
    assert model.parameters.tolist() == [1] and model.ordering == ("A", "B", "C")
