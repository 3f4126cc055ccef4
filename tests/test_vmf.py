"""The von Mises–Fisher approximation: the log-Bessel, the estimate, the three posteriors and the closed form."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

import rankbook as rb
from rankbook.compare.closed_form import ClosedForm, log_factor_for_large_kappa
from rankbook.compare.factor import verdict
from rankbook.data.rank_sums import RankSums
from rankbook.mle.vmf import solve_kappa
from rankbook.numerics.bessel import log_bessel, log_m, mean_cosine
from rankbook.numerics.rows import standardize
from rankbook.numerics.sphere import contrasts, draw_vmf

VMF_METHODS = ["quadrature", "sir", "vi"]


@pytest.fixture(params=["rank sums", "files"])
def regions(request):
    if request.param == "files":
        return rb.datasets.sushi(folder=request.getfixturevalue("shared") / "data").groupby("region")
    return {region: RankSums.of(row) for region, row in rb.datasets.sushi_rank_sums().iterrows()}


def precise_log_bessel(nu, x):
    with mpmath.workdps(40):
        nu, x = mpmath.mpf(nu), mpmath.mpf(x)
        return float(mpmath.log(mpmath.besseli(nu, x, maxterms=10**6)))


@pytest.mark.parametrize("nu", [-0.5, 0, 0.5, 3.5, 20, 39.5, 48.5, 249, 1000])
def test_log_bessel_matches_mpmath(nu):
    edges = [edge * side for edge in (np.sqrt(abs(1600 - nu**2)), 10 * np.sqrt(nu + 1)) for side in (0.999, 1.001)]
    for x in [1e-300, 1e-8, 0.1, 1, 7, 100, 700, 3000, 1e4, 1e7, 1e9, 1e12, *edges]:
        assert log_bessel(nu, x) == pytest.approx(precise_log_bessel(nu, x), rel=1e-13, abs=1e-11)
    assert log_bessel(nu, 0) == {-1: np.inf, 0: 0, 1: -np.inf}[np.sign(nu)]
    assert log_m(0, 2 * nu + 3) == 0


@pytest.mark.parametrize("t", [2, 3, 4, 10, 100, 2000])
def test_kappa_solves_its_equation_across_the_range(t):
    for r in [1e-9, 0.01, 0.3, 0.7, 0.99, 1 - 1e-6, 1 - 1e-9, 1 - 1e-12]:
        assert abs(mean_cosine(solve_kappa(r, t), t) - r) < 1e-3 * r * (1 - r) + 1e-11


def test_estimate_matches_scipy():
    data = rb.Angle(dict(zip("ABCDEF", [3, 1, 4, 1.5, 9, 2], strict=True)), 6).sample(300, 0)
    mean, kappa = stats.vonmises_fisher.fit(standardize(data.ranks, 6) @ contrasts(6).T)
    found = rb.vmf_estimate(data)
    assert found.kappa == pytest.approx(kappa, rel=1e-8)
    assert np.allclose(found.theta, mean @ contrasts(6))


@pytest.mark.parametrize(
    ("orders", "kappa", "flag"), [(["ABCD", "DCBA"], 0, "no consensus"), (10 * ["BADC"], np.inf, "agree")]
)
def test_boundary_estimates_are_flagged_and_usable(orders, kappa, flag):
    data = rb.Rankings.from_orderings(orders)
    with pytest.warns(RuntimeWarning, match=flag):
        found = rb.vmf_estimate(data)
    assert found.kappa == kappa
    assert found.logpmf(data) == pytest.approx(0 if kappa else -np.log(24), abs=1e-5)


@pytest.mark.parametrize("t", [3, 4, 12])
def test_vmf_draws_have_the_distribution_of_scipys(t):
    mean = contrasts(t)[-1]
    ours = draw_vmf(2 * mean, np.full(4000, 1.5), np.random.default_rng(0)) @ contrasts(t).T
    theirs = stats.vonmises_fisher(np.eye(t - 1)[-1], 3).rvs(4000, random_state=1)
    assert min(stats.ks_2samp(ours[:, k], theirs[:, k]).pvalue for k in (0, -1)) > 0.001


def test_sushi_table(regions):
    expected = {
        "East": (1458.81, 18502.01, 3802.13, 4.8662, 4.8664, 0.0693),
        "West": (741.57, 9454.94, 2088.12, 4.5280, 4.5282, 0.0920),
    }
    for region, (beta, a, b, vi_mean, mean, sd) in expected.items():
        found = rb.posterior(regions[region], method="vi").parameters
        assert [found["beta"], found["a"], found["b"]] == pytest.approx([beta, a, b], abs=0.005)
        assert found["a"] / found["b"] == pytest.approx(vi_mean, abs=5e-5)
        for method, tolerance in [("quadrature", 1e-4), ("sir", 2e-3)]:
            kappa = rb.posterior(regions[region], method=method, draws=20_000).kappa
            assert [kappa.mean(), kappa.std()] == pytest.approx([mean, sd], abs=tolerance)


def test_sushi_bayes_factors(regions):
    assert rb.bayes_factor(*regions.values(), method="vmf", kappa=4.7).log10 == pytest.approx(11.396, abs=5e-4)
    assert rb.bayes_factor(*regions.values(), method="vmf").log10 == pytest.approx(11.533, abs=5e-4)
    assert rb.bayes_factor(*regions.values(), method="exact").log10 == pytest.approx(10.00, abs=0.02)


@pytest.mark.parametrize("beta0", [0, 2.5])
def test_closed_form_matches_integration_over_the_circle(beta0):
    groups = list(rb.datasets.leisure().groupby("group").values())
    prior = rb.Prior(2, 0.5, beta0, {"male": 3, "female": 1, "both": 1.5})
    angles = np.arange(400) * np.pi / 200
    circle, pull = np.column_stack([np.cos(angles), np.sin(angles)]) @ contrasts(3), prior.pull(groups[0].items)
    sums = [group.counts @ standardize(group.ranks, 3) for group in groups]

    def given(kappa, totals):
        weights = np.exp(kappa * circle @ pull)
        return np.prod([np.average(np.exp(kappa * circle @ total), weights=weights) for total in totals])

    def evidence(totals):
        density = stats.gamma(2, scale=2).pdf
        return integrate.quad(lambda k: density(k) * given(k, totals) / special.i0(k) ** 27, 0, 15, epsabs=0)[0]

    options = {"prior": prior, "method": "vmf"}
    assert 10 ** rb.bayes_factor(*groups, **options).log10 == pytest.approx(
        evidence(sums) / evidence([sum(sums)]), 2e-4
    )
    assert 10 ** rb.bayes_factor(*groups, kappa=3, **options).log10 == pytest.approx(
        given(3, sums) / given(3, [sum(sums)])
    )


def test_large_kappa_form_is_the_limit_for_three_groups():
    model = rb.Angle({item: k for k, item in enumerate("ABCDE")}, 3)
    form = ClosedForm.of(rb.Prior(), *(RankSums.of(model.sample(30, seed)) for seed in range(3)))
    limit = log_factor_for_large_kappa(form.apart.betas, form.together.betas[0], form.apart.t, 1e4)
    assert limit == pytest.approx(form.given(1e4), abs=1e-3)


def test_scale_of_evidence():
    words = [verdict(np.log10(b)).split() for b in (0.05, 0.2, 0.5, 1, 3, 10)]
    assert [line[0] for line in words] == ["strong", "moderate", "weak", "weak", "moderate", "strong"]
    assert [line[-1] for line in words] == 3 * ["agree"] + 3 * ["differ"]


@pytest.mark.parametrize("method", VMF_METHODS)
@pytest.mark.parametrize("counts", [(1, 1), (500_000, 500_000), (10, 0), (10**6, 0)])
@pytest.mark.parametrize("t", [3, 10, 600])
def test_extreme_data_are_flagged_and_finite(method, counts, t):
    data = rb.Rankings.from_ranks([np.arange(1, t + 1), np.arange(t, 0, -1)], counts=counts)
    found = rb.posterior(data, method=method, draws=200)
    assert np.isfinite(found.summary()).all(axis=None)
    assert ("little sign" if counts[1] else "only the prior") in found.flags[0]


def test_vi_bound_stays_below_the_evidence_and_its_mode_is_the_true_one():
    data = rb.Angle({k: k for k in range(6)}, 40).sample(100, 0)
    found = rb.posterior(data, rb.Prior(2, 0.1, 1, range(6)), "vi")
    assert found.converged and (found.trace["lower_bound"] < found.log_evidence).all()
    a, b, beta = found.parameters[["a", "b", "beta"]]
    kappas = (a - 1) / b * np.array([0.999, 1, 1.001])
    assert (np.log(kappas) - 0.1 * kappas + log_m(beta * kappas, 6) - 101 * log_m(kappas, 6)).argmax() == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RankSums.of({"A": 3, "B": 4}), "hands out 3"),
        (lambda: RankSums.of({"A": 1, "B": 5, "C": 6}), r"\['A'\] are lower"),
        (lambda: RankSums.of({"A": 1.5, "B": 1.5}), "'A' is 1.5"),
        (lambda: RankSums.of(rb.datasets.sushi_rank_sums()), "one row"),
        (lambda: rb.vmf_estimate(pd.DataFrame([[1, 2]])), "Expected Rankings"),
        (lambda: rb.vmf_estimate(rb.datasets.political_goals().top(2)), r"row 1 .* is of kind"),
        (lambda: rb.posterior(rb.Rankings.from_orderings(["AB", "BA"]), method="vi"), "quadrature"),
        (lambda: rb.Prior(b0=0), "b0 must be"),
        (lambda: rb.Prior(a0=np.nan), "a0 must be"),
        (lambda: rb.Prior(beta0=1), "give m0"),
        (lambda: rb.Prior(beta0=1, m0=[1, 1, 1]), "not all the same"),
        (lambda: rb.posterior(rb.datasets.leisure(), rb.Prior(beta0=1, m0=[1, 2])), "2 scores"),
        (lambda: rb.posterior(rb.datasets.leisure(), rb.Prior(beta0=1, m0={"a": 1, "b": 2})), "items differ"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
