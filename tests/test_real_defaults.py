"""Defaults on data that follow no model, or hold no signal: selection, coverage and the search's count."""

import numpy as np
import pandas as pd
import pytest
from real_data import load

import rankbook as rb

GOALS = rb.datasets.political_goals()
TRUTHS = {
    "kendall, 1 group": rb.Mallows("ABCDEFGH", 0.4, "kendall"),
    "noise alone": rb.Uniform("ABCDEFGH"),
    "angle, 1 group": rb.Angle(dict(zip("ABCDEFGH", [0, 0.2, 0.3, 3, 3.1, 6, 6.2, 6.3], strict=True)), 5),
}


@pytest.mark.parametrize("truth", TRUTHS)
def test_select_finds_no_groups_that_are_not_there(truth):
    selection = rb.select(TRUTHS[truth].sample(300, 0), ["kendall", "angle"], groups=range(3))
    assert selection.best.name == truth


def test_the_criteria_by_hand():
    fit = rb.fit(GOALS, "kendall", 2, noise=True)
    z = fit.memberships.to_numpy()
    assert fit.adjusted_bic == pytest.approx(fit.bic + 2 * 2 * np.log(24))
    assert fit.icl == pytest.approx(fit.adjusted_bic - 2 * GOALS.counts @ (z * np.log(z)).sum(axis=1))
    assert (angle := rb.fit(GOALS, "angle")).adjusted_bic == angle.bic == angle.icl
    for criterion in ("adjusted_bic", "bic", "icl"):
        table = rb.select(GOALS, "kendall", [1, 2], False, criterion=criterion).table
        assert table[criterion].is_monotonic_increasing and table.groups[0] == (1 if criterion == "icl" else 2)


def test_the_chosen_fit_says_when_more_groups_might_be_better():
    assert "more may be better" in repr(rb.select(GOALS, "kendall", [1, 2], False).best)
    assert "more may be better" not in repr(rb.select(GOALS, "angle", [1, 2, 3], False).best)


@pytest.mark.parametrize(("copies", "reason"), [(7, "tiny group"), (40, "one-ranking group")])
def test_judges_who_repeat_the_list_are_not_a_segment(copies, reason):
    sincere = rb.Angle(dict(zip("ABCDEF", [5, 3, 6, 1, 4, 2], strict=True)), 6).sample(500, 0).ranks
    listed = pd.DataFrame(copies * [range(1, 7)], columns=sincere.columns)
    data = rb.Rankings.from_ranks(pd.concat([sincere, listed], ignore_index=True))
    selection = rb.select(data, "angle", [1, 2], False)
    assert selection.table.set_aside.tolist() == ["", reason] and selection.table.delta_bic[1] < 0
    assert selection.best.groups == 1 and reason in repr(selection.best)
    assert rb.select(data, "angle", [1, 2], False, min_share=0).best.groups == 2


def test_unanimous_camps_are_segments():
    camps = rb.Rankings.from_orderings(["ABCD", "DCBA"], counts=[60, 40])
    assert rb.select(camps, "kendall").best.name == "kendall, 2 groups"


@pytest.mark.parametrize(("option", "message"), [({"criterion": "aic"}, "one of"), ({"min_share": 2}, "a share")])
def test_bad_options_are_refused(option, message):
    with pytest.raises(ValueError, match=message):
        rb.select(GOALS, "angle", **option)


def test_profile_weighs_rows_by_their_counts():
    data = GOALS.assign(side=np.where(np.arange(24) % 3 == 0, None, np.where(np.arange(24) % 2, "odd", "even")))
    fit = rb.fit(data, "angle", 2)
    np.testing.assert_allclose(fit.profile().iloc[0], [0.859, 0.141], atol=1e-3)
    judges = fit.memberships.join(data.judges).iloc[np.arange(24).repeat(GOALS.counts)]
    np.testing.assert_allclose(fit.profile("side"), judges.groupby("side", dropna=False).mean())


@pytest.mark.parametrize("family", ["angle", "plackett-luce"])
@pytest.mark.parametrize("name", ["sushi", "apa_complete"])
def test_intervals_cover_when_real_judges_are_resampled(shared, name, family):
    population, rng, hits = load(shared, name), np.random.default_rng(0), []
    truth = rb.fit(population, family).model.parameters
    for _ in range(500):
        drawn = population[rng.choice(len(population), 400, p=population.counts / population.n_judges)]
        table = rb.fit(drawn.with_counts(np.ones(400)), family).intervals().loc[1]
        hits.append(truth.between(table.lower, table.upper))
    assert pd.DataFrame(hits).mean().between(0.92, 0.98).all()


@pytest.mark.parametrize("starts", [1, 2])
def test_the_count_of_starts_includes_the_one_that_found_the_best(starts):
    data = rb.Uniform("ABCDEFGHI").sample(60, 0)
    fits = [rb.fit(data, "footrule", 3, rng=seed, starts=starts) for seed in range(3)]
    assert any(len(fit.start_log_likelihoods) > starts for fit in fits)
    for fit in fits:
        assert fit.starts_at_best >= 1 and fit.start_log_likelihoods.max() == pytest.approx(
            fit.log_likelihood, abs=1e-3
        )


@pytest.mark.parametrize("dtype", [int, float, bool, str, "Int64", "category"])
def test_profile_takes_labels_of_any_type(dtype):
    data = GOALS[np.tile(np.arange(24), 2)]  # the row labels repeat
    odd = np.arange(48) % 2
    fit = rb.fit(data.assign(side=pd.Series(odd).astype(dtype).array), "angle", 2, starts=1)
    expected = [np.average(fit.memberships[odd == k], axis=0, weights=data.counts[odd == k]) for k in (0, 1)]
    np.testing.assert_allclose(fit.profile("side"), expected)
    np.testing.assert_allclose(fit.profile(odd), expected)
