"""The default posterior and Bayes factor, against direct integration, the lattice and simulation."""

from itertools import cycle, islice, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import rankbook as rb
from rankbook.bayes import likelihood, sampler
from rankbook.bayes.likelihood import Tally
from rankbook.models.angle import log_partition, scores
from rankbook.numerics.listing import completions
from rankbook.numerics.partial import censor_like
from rankbook.numerics.rows import Rows, standardize
from rankbook.numerics.sphere import contrasts

PATTERNS = {
    "complete": lambda t: (np.arange(1, t + 1), False),
    "top-3": lambda t: (np.pad([1, 2, 3], (0, t - 3)), False),
    "gaps": lambda t: (np.pad([1, 3, t], (0, t - 3)), False),
    "ties": lambda t: (np.arange(t) // 3 * 3 + 1, False),
    "subset": lambda t: (np.pad([1, 2, 3], (0, t - 3)), True),
    "subset with ties": lambda t: (np.pad([1, 2, 2, 4], (0, t - 4)), True),
}


def simulate(model, n, kinds, rng):
    patterns = [PATTERNS[kind](len(model.items)) for kind in kinds]
    ranks, unseen = zip(*islice(cycle(patterns), n), strict=True)
    rows = censor_like(
        model.sample(n, rng).rows.ranks, Rows(rng.permuted(ranks, axis=1).astype(np.int16), np.array(unseen))
    )
    cells = np.where(rows.ranks > 0, rows.ranks, np.nan)
    return rb.Rankings.from_ranks(cells, model.items, unranked=np.where(unseen, "unseen", "last"))


def random_model(t, kappa, rng):
    return rb.Angle(dict(enumerate(rng.standard_normal(t))), kappa)


class Circle:
    """Three items: a grid over κ and the angle of θ, with probabilities by enumeration."""

    def __init__(self, prior, items, kappas):
        angles = (np.arange(360) + 0.5) * np.pi / 180
        self.kappas, self.thetas = kappas, np.column_stack([np.cos(angles), np.sin(angles)]) @ contrasts(3)
        self.etas = kappas[:, None, None] * self.thetas
        self.log_z = special.logsumexp(self.etas @ standardize(list(permutations([1, 2, 3])), 3).T, axis=2)
        self.log_theta = special.log_softmax(self.etas @ prior.pull(items), axis=1)
        self.log_kappa = stats.gamma.logpdf(kappas, prior.a0, scale=1 / prior.b0) + np.log(np.gradient(kappas))

    def log_likelihood(self, group):
        """The log-likelihood at each point."""
        total = np.zeros(self.log_z.shape)
        for ranks, unseen, count in zip(group.rows.ranks, group.rows.unseen, group.counts, strict=True):
            allowed = special.logsumexp(self.etas @ standardize(completions(ranks, unseen), 3).T, axis=2)
            total += count * (allowed - self.log_z)
        return total


THREE_ITEMS = {
    "leisure": lambda: list(rb.datasets.leisure().groupby("group").values()),
    "incomplete": lambda: [
        rb.Rankings.from_orderings(orders, list("ABC"), counts, unranked=["last", "last", "unseen", "last"])
        for orders, counts in [
            (["ABC", "B", "CA", [("A", "B"), "C"]], [4, 2, 1, 3]),
            (["BCA", "A", "CB", "CAB"], [3, 1, 4, 2]),
        ]
    ],
    "unanimous": lambda: [rb.Rankings.from_orderings(["ABC"], counts=[n]) for n in (6, 3)],
    "no signal": lambda: [rb.Rankings.from_orderings(pair, counts=[9, 9]) for pair in (["ABC", "CBA"], ["BAC", "CAB"])],
}


@pytest.mark.parametrize("prior", [rb.Prior(), rb.Prior(2, 0.5, 1.5, [3, 1, 1.5])], ids=["beta0=0", "beta0>0"])
@pytest.mark.parametrize("case", THREE_ITEMS)
def test_three_items_agree_with_direct_integration(case, prior):
    first, second = THREE_ITEMS[case]()
    grid = Circle(prior, first.items, np.geomspace(1e-4, 12 / prior.b0, 250))
    of_first, of_second = grid.log_likelihood(first), grid.log_likelihood(second)
    given = [grid.log_theta + table for table in (of_first, of_second, of_first + of_second)]
    weights = special.softmax(given[0] + grid.log_kappa[:, None])
    found = rb.posterior(first, prior, draws=8000)
    values = [(np.log(found.kappa), np.log(grid.kappas), weights.sum(axis=1))]
    values += [(found.theta.iloc[:, i], grid.thetas[:, i], weights.sum(axis=0)) for i in range(3)]
    for drawn, points, chances in values:
        mean = chances @ points
        sd = np.sqrt(chances @ (points - mean) ** 2)
        kurtosis, error = chances @ (points - mean) ** 4 / sd**4, 4 / np.sqrt(found.effective_size)
        assert abs(drawn.mean() - mean) < error * sd and abs(drawn.std() / sd - 1) < error * np.sqrt(kurtosis - 1) / 2

    one, other, both = (special.logsumexp(table, axis=1) for table in given)
    expected = special.logsumexp(one + other + grid.log_kappa) - special.logsumexp(both + grid.log_kappa)
    factor = rb.bayes_factor(first, second, prior=prior, draws=8000)
    assert abs(factor.log10 - expected / np.log(10)) < 4 * factor.error < 0.08
    for k in np.searchsorted(grid.kappas, [0.5, 2, 6]):  # up to well past the data's own κ
        known = rb.bayes_factor(first, second, prior=prior, kappa=grid.kappas[k], draws=20_000)
        assert known.log10 == pytest.approx((one + other - both)[k] / np.log(10), abs=0.04)


@pytest.mark.parametrize("t", [5, 8])
def test_exact_likelihood_is_the_models_own_for_every_kind(t):
    rng = np.random.default_rng(t)
    model = random_model(t, 7, rng)
    data, eta = simulate(model, 60, list(PATTERNS), rng), 7 * model.theta.to_numpy()
    assert likelihood.exact(Tally.of(data))(eta[None])[0] == pytest.approx(model.logpmf(data).sum(), abs=1e-9)


@pytest.mark.parametrize("kind", PATTERNS)
def test_gradients_match_differences_and_approximations_are_right_near_uniform(kind):
    rng = np.random.default_rng(0)
    model = random_model(9, 3, rng)
    tally, eta = Tally.of(simulate(model, 40, [kind], rng)), 3 * model.theta.to_numpy()
    rough = likelihood.approximate(tally, 0)
    for way in (likelihood.exact(tally), rough):
        differences = (way(eta + 1e-4 * np.eye(9)) - way(eta - 1e-4 * np.eye(9))) / 2e-4
        assert np.allclose(way.evaluate(eta[None], True)[1], differences, atol=0.01)
    value, gradient = rough.evaluate(np.zeros((1, 9)), True)
    assert value[0] == pytest.approx(tally.log_uniform, rel=0.002)
    assert np.allclose(gradient[0], tally.slope_at_zero, rtol=0.02, atol=0.02)


def test_band_matches_the_lattice_when_judges_agree_closely():
    model = random_model(14, 900, np.random.default_rng(1))
    tally, eta = Tally.of(model.sample(50, 0)), 900 * model.theta.to_numpy()
    width = likelihood.band_width(tally, eta)
    assert 0 < width < 8
    value, gradient = likelihood.approximate(tally, width).evaluate(eta[None], True)
    log_z, expected = log_partition(eta)
    assert value[0] == pytest.approx(eta @ tally.resultant - 50 * log_z, abs=0.01)
    assert np.allclose(gradient[0], tally.resultant - 50 * expected, atol=1e-3)


@pytest.mark.parametrize("kind", PATTERNS)
def test_approximate_posterior_and_bayes_factor_match_the_exact_ones(kind, monkeypatch):
    """Nine items are far harder for the approximations than the twenty or more at which they are needed."""
    rng = np.random.default_rng(2)
    model = random_model(9, 7, rng)
    data = simulate(model, 120, [kind], rng)
    results = []
    for _ in range(2):
        factor = rb.bayes_factor(data[:60], data[60:], method="exact", draws=300)
        results.append((rb.posterior(data, draws=1000), factor))
        monkeypatch.setattr(sampler, "exact", lambda tally: None)
    (right, right_factor), (rough, rough_factor) = results
    assert rough.approximations and rough_factor.approximations and not right.approximations
    right, rough = right.summary(), rough.summary()
    assert ((rough["mean"] - right["mean"]).abs() < 0.4 * right["sd"]).all()
    assert np.allclose(rough["sd"], right["sd"], rtol=0.2)
    assert rough_factor.log10 == pytest.approx(right_factor.log10, abs=0.3)


@pytest.mark.parametrize(("t", "kinds", "n"), [(40, list(PATTERNS), 90), (200, ["complete"], 40)])
def test_many_items_are_recovered(t, kinds, n):
    rng = np.random.default_rng(t)
    model = random_model(t, t, rng)
    table = rb.posterior(simulate(model, n, kinds, rng), draws=300).summary()
    errors = (table["mean"] - np.append(model.kappa, model.theta)) / table["sd"]
    assert abs(errors["κ"]) < 3 and 0.7 < errors.std() < 1.3 and table["sd"]["κ"] < 0.15 * t


@pytest.mark.parametrize(
    ("t", "n", "kind"), [(4, 20, "complete"), (10, 5000, "complete"), (5, 60, "top-3"), (5, 60, "subset")]
)
def test_intervals_cover(t, n, kind):
    rng, prior, inside = np.random.default_rng(0), rb.Prior(6, 4 / t), []
    for _ in range(400 if t < 10 else 120):
        model = prior.sample(range(t), rng)
        data = model.sample(n, rng) if kind == "complete" else simulate(model, n, [kind], rng)
        table, truth = rb.posterior(data, prior, draws=300, rng=rng).summary(0.9), np.append(model.kappa, model.theta)
        inside.append((table["lower"] < truth) & (truth < table["upper"]))
    rates = np.mean(inside, axis=0)
    assert abs(rates[0] - 0.9) < 3 * np.sqrt(0.09 / len(inside)) and 0.85 < rates[1:].mean() < 0.95


@pytest.mark.parametrize("kind", ["top-3", "subset"])
def test_incomplete_data_from_one_population_seldom_give_a_large_bayes_factor(kind):
    rng, prior = np.random.default_rng(0), rb.Prior(6, 1)
    samples = (simulate(prior.sample(range(5), rng), 80, [kind], rng) for _ in range(70))
    factors = [rb.bayes_factor(data[:40], data[40:], method="exact", draws=300) for data in samples]
    assert np.mean([factor.log10 > 1 for factor in factors]) < 0.03


def test_unanimous_judges_match_a_sampler_over_the_gaps():
    """With many judges who agree, only swaps of neighbours matter, and each has its own logistic term."""
    t, n, rng = 15, 5000, np.random.default_rng(0)

    def height(gaps):
        etas = np.pad(gaps, [(0, 0), (1, 0)]).cumsum(axis=1) / np.diff(scores(t))[0]
        kappas = np.linalg.norm(etas - etas.mean(axis=1, keepdims=True), axis=1)
        return -n * np.logaddexp(0, -gaps).sum(axis=1) - 0.01 * kappas - (t - 2) * np.log(kappas), kappas

    gaps = np.full((1000, t - 1), 10.0)
    heights = height(gaps)[0]
    for step in range(1400):
        trial = gaps + np.outer(rng.normal(0, 3, 1000), np.eye(t - 1)[step % (t - 1)])
        trial_heights = height(trial)[0]
        accepted = trial_heights - heights > -rng.exponential(size=1000)
        gaps, heights = np.where(accepted[:, None], trial, gaps), np.where(accepted, trial_heights, heights)
    expected = height(gaps)[1]
    found = rb.posterior(rb.Rankings.from_ranks([np.arange(1, t + 1)], counts=[n]), draws=1000)
    assert abs(found.kappa.mean() - expected.mean()) < 0.12 * expected.std()
    assert found.converged and "only the prior" in found.flags[0]


def test_a_million_judges_give_the_maximum_likelihood_estimate():
    goals = rb.datasets.political_goals()
    found = rb.posterior(goals.with_counts(500 * goals.counts))
    assert abs(found.kappa.mean() - 1.57598) < 0.1 * found.kappa.std() and not found.flags
    groups = goals.with_counts(500 * goals.counts), goals[::-1].with_counts(500 * goals.counts)
    assert all(np.isfinite(rb.bayes_factor(*groups, method=method).log10) for method in ("exact", "score"))


def test_potatoes(shared):
    tables = shared / "data" / "tables"
    found = rb.posterior(rb.Rankings.from_ranks(pd.read_csv(tables / "potato_visual.csv").iloc[:, :20]), draws=500)
    truth = pd.read_csv(tables / "potato_true_ranking.csv").iloc[0, :20]
    assert found.converged and stats.spearmanr(found.theta.mean(), truth).statistic > 0.95
    assert "Checked at 12 draws" in found.approximations[-1]


def test_results_follow_names_and_seeds_and_not_the_order_of_rows_or_columns():
    data, prior = (
        rb.datasets.political_goals().top(2),
        rb.Prior(beta0=300, m0={"say": 1, "order": 2, "speech": 3, "prices": 4}),
    )
    found = rb.posterior(data, prior)
    assert np.allclose(found.kappa, rb.posterior(data[::-1], prior).kappa)
    assert not np.allclose(found.kappa, rb.posterior(data, prior, rng=1).kappa)
    turned = rb.posterior(data.with_items(data.items[::-1]), prior)
    assert ((turned.theta.mean() - found.theta.mean()).abs() / found.theta.std()).max() < 0.15
    assert ((rb.posterior(data).theta.mean() - found.theta.mean()).abs() / found.theta.std()).max() > 2


def test_predictive_distribution_is_the_average_of_the_draws_models():
    found = rb.posterior(rb.Rankings.from_orderings(["ABC", "ABC", "BCA", "ACB"]), draws=300)
    every = rb.Rankings.from_ranks(list(permutations([1, 2, 3])), list("ABC"))
    models = (rb.Angle(theta, kappa) for kappa, (_, theta) in zip(found.kappa, found.theta.iterrows(), strict=True))
    expected = 20_000 * np.mean([np.exp(model.logpmf(every)) for model in models], axis=0)
    assert stats.chisquare(found.predictive(20_000).distinct.counts, expected).pvalue > 0.001
    assert np.allclose(found.beats() + found.beats().T, 1 - np.eye(3))
    assert np.allclose(found.consensus_ranks() @ np.arange(3), found.beats().sum())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: rb.posterior(data, method="mcmc"), "method must be"),
        (lambda data: rb.posterior(data, draws=0), "draws must be"),
        (lambda data: rb.posterior(data, prior=(1, 2)), "prior must be"),
        (lambda data: rb.posterior(data).summary(95), "level must"),
        (lambda data: rb.posterior(data.top(1), method="vi"), "need complete rankings"),
        (lambda data: rb.posterior(rb.Rankings.from_ranks([np.arange(1, 502)])), "at most 500 items"),
        (lambda data: rb.bayes_factor(data), "two or more samples"),
        (lambda data: rb.bayes_factor(data, rb.datasets.political_goals()), "items differ"),
        (lambda data: rb.bayes_factor(data, data, kappa=-1), "kappa must be"),
        (lambda data: rb.bayes_factor(data, data.top(1), method="vmf"), "need complete rankings"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(rb.datasets.leisure())


def test_unanimous_judges_leave_kappa_to_a_vague_prior():
    found = rb.posterior(rb.Rankings.from_orderings(["ABCDEFG"], counts=[20]), rb.Prior(1, 1e-7), draws=500)
    assert np.median(found.kappa) == pytest.approx(1e7 * np.log(2), rel=0.25)


def test_hundred_sushi_follow_the_items_average_places(shared):
    west = rb.datasets.sushi("b", shared / "data").groupby("region")["West"]
    found = rb.posterior(west, draws=300)
    assert found.converged and np.corrcoef(found.theta.mean(), west.ranks.mean())[0, 1] > 0.97
