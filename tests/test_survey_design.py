"""A survey design is honoured or refused everywhere, and its standard errors are the textbook's."""

import io
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rankbook as rb

N = 120
ITEMS = ["tea", "coffee", "milk", "juice"]
MODEL = rb.PlackettLuce(pd.Series([4, 3, 2, 1.0], ITEMS))
RANKS = MODEL.sample(N, rng=0).ranks
JUDGES = pd.DataFrame(
    {
        "w": np.random.default_rng(1).integers(0, 5, N),
        "school": np.arange(N) // 6 % 8,  # numbered afresh in each region
        "region": np.array(["north", "south", "west"])[np.arange(N) // 48],
        "sex": np.random.default_rng(2).choice(["f", "m"], N),
    }
)


def of_every_kind():
    rng, table, rows = np.random.default_rng(3), RANKS.to_numpy(), np.arange(N)
    a = rng.integers(4, size=N)
    b = (a + rng.integers(1, 4, N)) % 4
    complete, names = rb.Rankings.from_ranks(RANKS, judges=JUDGES), np.array(ITEMS)
    subsets = RANKS.mask(np.eye(4, dtype=bool)[a]).rank(axis=1)
    return {
        "complete": complete,
        "counted": complete.with_counts(rng.integers(0, 4, N)),
        "top": complete.top(2),
        "gaps": rb.Rankings.from_ranks(RANKS.where(RANKS.isin([1, 4])), judges=JUDGES, unranked="last"),
        "ties": rb.Rankings.from_scores(RANKS // 2, False, judges=JUDGES),
        "subsets": rb.Rankings.from_ranks(subsets, judges=JUDGES, unranked="unseen"),
        "duels": rb.Rankings.from_pairs(
            names[a], names[b], 1 * (table[rows, a] < table[rows, b]), judges=JUDGES, items=ITEMS
        ),
    }


KINDS = of_every_kind()
PLAIN = KINDS["complete"]
every_kind = pytest.mark.parametrize("kind", KINDS)


def designed(data, scale=1):
    return data.with_design(scale * data.judges["w"], "school", "region")


SURVEY = designed(PLAIN)


def mean_intervals(data):
    return data.describe().intervals().loc[ITEMS]


def textbook_errors(ranks, judges, inside):
    """The linearised standard errors of ratio means in a domain, one cluster at a time."""
    w = judges["w"].to_numpy() * inside
    z = w[:, None] * (ranks.to_numpy() - w @ ranks.to_numpy() / w.sum()) / w.sum()
    variance = 0
    for region in set(judges["region"]):
        here = judges["region"] == region
        totals = [z[here & (judges["school"] == school)].sum(axis=0) for school in set(judges["school"][here])]
        variance += len(totals) * np.var(totals, axis=0, ddof=1)
    return np.sqrt(variance)


# Against independent answers


@pytest.mark.parametrize(
    "inside",
    [np.ones(N, bool), (JUDGES["sex"] == "f").to_numpy(), JUDGES["school"].isin([0, 5]).to_numpy()],
    ids=["all", "across clusters", "one cluster in a stratum"],
)
@pytest.mark.parametrize("clusters", [JUDGES["school"], np.arange(N)], ids=["schools", "judges"])
def test_standard_errors_are_the_textbooks(inside, clusters):
    data = PLAIN.with_design("w", clusters if clusters.max() < N - 1 else None, "region")[inside]
    expected = textbook_errors(RANKS, JUDGES.assign(school=clusters), inside)
    assert np.allclose(mean_intervals(data)["standard_error"], expected)


def test_equal_clusters_give_students_interval_for_their_means():
    school = np.arange(N) // 12
    means = RANKS.groupby(school).mean()
    expected = stats.t.interval(0.95, 9, means.mean(), means.sem())
    assert np.allclose(mean_intervals(PLAIN.with_design(clusters=school))[["lower", "upper"]].T, expected)


@pytest.mark.parametrize(
    ("clustered", "of_contrast", "of_mean"), [(False, 0.030916, 0.036276), (True, 0.031847, 0.038421)]
)
def test_weighted_sushi_matches_other_software(shared, clustered, of_contrast, of_mean):
    sushi, row = rb.datasets.sushi(folder=shared / "data" / "sushi3-2016"), np.arange(5000)
    w = 1 + row % 5 / 2
    data = sushi.with_design(w, row // 10 if clustered else None)
    fit = rb.fit(data, "plackett-luce")
    contrast, mean = fit.contrast("fatty tuna", "shrimp"), data.describe().intervals().loc["fatty tuna"]
    assert fit.log_likelihood * w.sum() / data.effective_size == pytest.approx(-142468.8432, abs=1e-3)
    assert contrast["estimate"] == pytest.approx(0.781902, abs=2e-6)
    assert contrast["standard_error"] == pytest.approx(of_contrast, rel=3e-4)  # the sandwich's guard adds a little
    assert mean["estimate"] == pytest.approx(3.12255, abs=1e-5)
    assert mean["standard_error"] == pytest.approx(of_mean, abs=1e-6)


def test_the_bootstrap_agrees_with_the_sandwich():
    data = MODEL.sample(N, rng=4)[np.arange(N).repeat(5)]
    fit = rb.fit(data.with_design(clusters=np.arange(5 * N) // 5, strata=np.arange(5 * N) // 10), "plackett-luce")
    boot = fit.bootstrap(60)
    assert np.allclose(boot.intervals()["standard_error"], fit.intervals()["standard_error"], rtol=0.3)
    assert "120 clusters, 60 strata" in str(boot)


# What weights mean


@every_kind
def test_whole_weights_give_the_estimates_of_counts(kind):
    weighted, counted = designed(KINDS[kind]), KINDS[kind].with_counts(KINDS[kind].counts * JUDGES["w"])
    for name in ["mean_ranks", "rank_shares", "pairwise_shares"]:
        assert np.allclose(getattr(weighted.describe(), name), getattr(counted.describe(), name), equal_nan=True)
    for family in ["plackett-luce", "kendall"]:
        assert np.allclose(*(rb.fit(data, family).model.parameters for data in (weighted, counted)), atol=1e-3)


@every_kind
def test_the_scale_of_the_weights_changes_nothing(kind):
    def results(data):
        fit = rb.fit(data, "plackett-luce")
        return [
            data.describe().uniformity.p_value,
            *mean_intervals(data)["upper"],
            *fit.intervals()["upper"],
            fit.bic,
            fit.icl,
        ]

    usual, tiny, huge = (results(designed(KINDS[kind], scale)) for scale in (1, 1e-9, 1e9))
    assert np.allclose([tiny, huge], usual, atol=0)


@pytest.mark.parametrize(
    "report",
    [
        lambda data: data.describe(),
        lambda data: rb.select(data, ["kendall", "weighted-footrule"], 1, False),
        lambda data: rb.fit(data, "angle").bootstrap(3),
        lambda data: rb.fit(data, "kendall", noise=True, starts=1).profile("sex").round(4),
        lambda data: rb.regress(data, "sex").intervals().round(4),
    ],
    ids=["describe", "select", "bootstrap", "profile", "regress"],
)
def test_reports_follow_the_weights_but_not_their_scale(report):
    assert str(report(designed(PLAIN, 1e-9))) == str(report(designed(PLAIN, 1e9))) != str(report(PLAIN))


def test_a_count_with_a_weight_is_that_many_judges():
    counted = KINDS["counted"]
    spelled_out = PLAIN[np.arange(N).repeat(counted.counts)]
    for parts in [("w",), ("w", None, "region"), ("w", "school", "region")]:
        a, b = counted.with_design(*parts), spelled_out.with_design(*parts)
        assert np.allclose(mean_intervals(a), mean_intervals(b))
        assert a.describe().uniformity.p_value == pytest.approx(b.describe().uniformity.p_value)
        assert rb.fit(a, "kendall").adjusted_bic == pytest.approx(rb.fit(b, "kendall").adjusted_bic)


def test_judges_of_weight_zero_are_mentioned_and_count_for_nothing():
    without = SURVEY[(JUDGES["w"] > 0).to_numpy()]
    assert np.allclose(mean_intervals(SURVEY), mean_intervals(without))
    assert rb.fit(SURVEY, "angle").bic == pytest.approx(rb.fit(without, "angle").bic)
    assert f"0 for {(JUDGES['w'] == 0).sum()} judges" in str(SURVEY)


def test_duels_with_the_person_as_cluster_say_what_the_rankings_say():
    a, b = np.triu_indices(4, 1)
    table, names = RANKS.to_numpy(), np.array(ITEMS)
    duels = rb.Rankings.from_pairs(np.tile(names[a], N), np.tile(names[b], N), 1 * (table[:, a] < table[:, b]).ravel())
    weights = 1 + JUDGES["w"].to_numpy()
    found = mean_intervals(duels.with_design(weights.repeat(6), np.arange(N).repeat(6)))
    assert np.allclose(found, mean_intervals(PLAIN.with_design(weights)), atol=1e-3)


def test_sparse_duels_entered_thrice_by_each_person_say_no_more():
    rng = np.random.default_rng(0)
    a = rng.integers(60, size=900)
    once = rb.Rankings.from_pairs(a, (a + rng.integers(1, 60, 900)) % 60)
    person = np.arange(900).repeat(3)
    found = (rb.fit(data, "plackett-luce").contrast(0, 1) for data in (once, once[person].with_design(None, person)))
    assert np.allclose(*(each[["estimate", "standard_error"]] for each in found), rtol=0.05)


def test_an_item_that_few_people_saw_has_their_degrees_of_freedom():
    rng, person = np.random.default_rng(0), np.arange(50).repeat(20)
    duels = rb.Rankings.from_pairs(["A"] * 1000, np.where(person < 4, "rare", "B"), rng.integers(2, size=1000))
    table = duels.with_design(clusters=person).describe().intervals()
    multiplier = (table["upper"] - table["estimate"]) / table["standard_error"]
    assert multiplier[["A", "rare"]].tolist() == pytest.approx(stats.t.ppf(0.975, [49, 3]), rel=0.01)


# The design travels with the data


def through_csv(data):
    file = io.StringIO()
    data.to_csv(file)
    return rb.read(io.StringIO(file.getvalue()))


@pytest.mark.parametrize(
    ("kind", "journey"),
    [
        *((kind, through_csv) for kind in KINDS),
        ("counted", lambda data: rb.read(data.to_frame())),
        ("duels", lambda data: rb.read(data.to_long())),
    ],
)
def test_a_subgroups_design_survives_a_round_trip(kind, journey):
    data = designed(KINDS[kind], 1e-9 / 3)[JUDGES["school"].isin([0, 4, 5]).to_numpy()]
    back = journey(data)
    assert np.allclose(mean_intervals(back), mean_intervals(data))
    assert [name for name in back.judges if name != "judge"] == list(JUDGES)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data[::-1],
        lambda data: data.top(2),
        lambda data: data.drop("tea"),
        lambda data: data.top(1).restrict(["tea", "milk", "juice"]),  # skips those who chose coffee
        lambda data: data.rename(str.upper),
        lambda data: data.assign(age=1),
        lambda data: data.with_items(ITEMS[::-1]),
        lambda data: data.with_counts(np.full(N, 2)),
        lambda data: data.groupby("region")["south"],
        lambda data: pickle.loads(pickle.dumps(data)),
    ],
)
def test_the_design_stays_with_its_rows(change):
    assert np.allclose(change(SURVEY).describe().intervals(), designed(change(PLAIN)).describe().intervals())


def drawn(ax):
    """The numbers behind a figure's images, discs and lines."""
    parts = [image.get_array().filled(0) for image in ax.images] + [line.get_xydata() for line in ax.lines]
    parts += [[patch.radius for patch in ax.patches], *(cloud.get_offsets() for cloud in ax.collections)]
    plt.close(ax.figure)
    return np.concatenate([np.ravel(part) for part in parts])


@pytest.mark.parametrize("name", ["rank_heatmap", "pairwise_heatmap", "permutohedron", "biplot"])
def test_plots_draw_weights_as_they_draw_counts(name):
    plot = getattr(rb.plots, name)
    assert np.allclose(drawn(plot(designed(PLAIN, 1e9))), drawn(plot(PLAIN.with_counts(JUDGES["w"]))))


def test_bootstrap_bars_widen_for_few_clusters():
    boot = rb.fit(PLAIN.with_design(clusters=np.arange(N) % 4), "plackett-luce").bootstrap(10)
    ax = boot.plot(level=0.5)
    found = np.array([model.rank_probabilities().loc["tea"] @ [1, 2, 3, 4] for model in boot.models])
    tail = stats.norm.sf(stats.t.ppf(0.75, 3))
    row = [label.get_text() for label in ax.get_yticklabels()].index("tea")
    assert np.allclose(ax.collections[0].get_segments()[row][:, 0], np.quantile(found, [tail, 1 - tail]), atol=1e-3)
    plt.close(ax.figure)


# Refusals


@pytest.mark.parametrize(
    "call",
    [
        rb.posterior,
        rb.vmf_estimate,
        rb.RankSums.of,
        lambda data: rb.bayes_factor(PLAIN, data),
        lambda data: rb.fit(data, "kendall").goodness_of_fit(),
        lambda data: rb.regress(data, "sex").intervals(robust=False),
        lambda data: rb.select(data, "kendall", criterion="bic"),
        lambda data: data.to_preflib(io.StringIO()),
    ],
)
def test_what_cannot_honour_a_design_refuses(call):
    with pytest.raises(ValueError, match="cannot allow for"):
        call(SURVEY)


@pytest.mark.parametrize(
    "data",
    [SURVEY[:6], PLAIN.with_design(clusters="school")[:6], PLAIN.with_design(1 * (np.arange(N) < 6), "school")],
    ids=["in a stratum", "alone", "by zero weights"],
)
def test_one_cluster_has_estimates_but_no_standard_errors(data):
    table = mean_intervals(data)
    assert table["estimate"].notna().all() and table.drop(columns="estimate").isna().all(axis=None)
    assert "uniformity" not in str(data.describe())
    fit = rb.fit(data, "angle")
    for call in (fit.intervals, fit.bootstrap, lambda: rb.select(data, "angle"), lambda: data.describe().uniformity):
        with pytest.raises(ValueError, match="one cluster"):
            call()


def spoiled(value, usual=1):
    return [usual, usual, value, *[usual] * (N - 3)]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"weights": spoiled(-1)}, "row 3.*weight is -1"),
        ({"weights": spoiled(np.nan)}, "row 3.*weight is missing"),
        ({"weights": spoiled(np.inf)}, "row 3.*weight is inf"),
        ({"weights": spoiled("heavy")}, "row 3.*'heavy'"),
        ({"weights": spoiled("1,250", "950")}, "row 3.*'1,250'"),
        ({"weights": np.zeros(N)}, "weight of 0"),
        ({"weights": np.zeros(N), "strata": "region"}, "weight of 0"),
        ({"weights": [1, 2]}, "each of the 120 rows"),
        ({"weights": "wt"}, "no column 'wt'"),
        ({"clusters": JUDGES[["region", "school"]]}, "got a table"),
        ({"clusters": spoiled(None)}, "row 3.*cluster is missing"),
        ({"clusters": spoiled(" ", "a")}, "row 3.*cluster is missing"),
        ({"strata": spoiled(np.nan)}, "row 3.*stratum is missing"),
        ({"strata": spoiled("b", "a")}, "row 3.*'b' has only one judge"),
        ({"strata": "region", "clusters": "region"}, "'north' has only one cluster"),
    ],
)
def test_a_bad_design_is_refused_by_row_and_cause(parts, message):
    with pytest.raises(ValueError, match=message):
        PLAIN.with_design(**parts)


# Weights in exports


def exports(name, w):
    orderings = np.array(ITEMS)[RANKS.to_numpy().argsort(axis=1)]
    yield RANKS.assign(**{name: w})
    yield pd.concat([pd.DataFrame({"id": np.arange(N) + 101, name: w}), RANKS], axis=1)
    yield pd.DataFrame(orderings, columns=["1st", "2nd", "3rd", "4th"]).assign(**{name: w})
    yield pd.DataFrame({"winner": orderings[:, 0], "loser": orderings[:, 1], name: w})
    long = {"respondent": np.arange(N).repeat(4), "item": ITEMS * N, "rank": RANKS.to_numpy().ravel()}
    yield pd.DataFrame(long | {name: w.repeat(4)})


@pytest.mark.parametrize(
    ("name", "w", "style"),
    [
        ("weight", 1 + JUDGES["w"].to_numpy() % 4, {}),  # these could be ranks or counts
        ("WTSSALL", 1 + JUDGES["w"].to_numpy() % 4, {}),
        ("pspwght", np.linspace(0.3, 3, N), {}),
        ("Gewicht", np.linspace(0.3, 3, N), {"sep": ";", "decimal": ","}),
        ("pond", np.linspace(1, 3, N).round(3), {"sep": ";", "decimal": ",", "float_format": "%.3f"}),
    ],
)
def test_read_points_out_weights_and_takes_them_for_nothing_else(name, w, style):
    for table in exports(name, w):
        data = rb.read(io.StringIO(table.to_csv(index=False, **style)))
        assert (set(data.items), data.n_judges, data.design) == (set(ITEMS), N, None)
        assert f"with_design(weights={name!r})" in str(data)
        assert np.allclose(data.with_design(name).design.weights, w)
        assert "looks like" not in str(data.with_design(name))


@pytest.mark.parametrize("name", ["Weight (kg)", "birthweight", "WTP", "overweight", "growth"])
def test_other_columns_are_not_called_survey_weights(name):
    assert not rb.read(RANKS.assign(**{name: np.linspace(50, 90, N)})).notes


# Repeated sampling


@pytest.fixture(scope="module")
def population(shared):
    """The real sushi judges, from the keenest on sea urchin to the least."""
    sushi = rb.datasets.sushi(folder=shared / "data" / "sushi3-2016")
    ranks = sushi.restrict(sushi.items[:5]).ranks
    return rb.Rankings.from_ranks(ranks.sort_values("sea urchin", kind="stable"))


def informative(population, rng):
    chances = np.linspace(1, 8, 5000) / 22500
    rows = rng.choice(5000, 200, p=chances)
    return population[rows].with_design(1 / chances[rows])


def clustered(population, rng):
    rows = 10 * rng.integers(500, size=(30, 1)) + np.arange(10)
    return population[rows.ravel()].with_design(clusters=np.arange(30).repeat(10))


def test_intervals_cover_the_real_judges(population):
    def table(data):
        """The mean ranks, and a contrast."""
        return np.vstack([data.describe().intervals(), rb.fit(data, "plackett-luce").contrast("sea urchin", "tuna")])

    rng, truth, held = np.random.default_rng(0), table(population)[:, 0], []
    for draw in (informative, clustered):
        estimates, errors, lower, upper = np.moveaxis([table(draw(population, rng)) for _ in range(50)], 2, 0)
        assert np.allclose(errors.mean(axis=0), np.sqrt(((estimates - truth) ** 2).mean(axis=0)), rtol=0.3)
        held.append((lower <= truth) & (truth <= upper))
    assert 0.92 <= np.mean(held) <= 0.98


def test_the_uniformity_test_counts_clusters_and_not_their_copies():
    def alarms(model, n_samples):
        answers, rng = model.sample(30 * n_samples, rng=0), np.random.default_rng(0)
        samples = (answers[k::n_samples].with_counts(rng.integers(5, 50, 30)) for k in range(n_samples))
        return sum(data.with_design(clusters=range(30)).describe().uniformity.p_value < 0.05 for data in samples)

    fewest, most = stats.binom.interval(0.99, 200, 0.05)
    assert fewest <= alarms(rb.Uniform(ITEMS), 200) <= most
    assert alarms(MODEL, 10) >= 8


def test_select_finds_no_groups_in_repeated_judges():
    person = np.arange(N).repeat(20)
    chosen = rb.select(PLAIN[person].with_design(clusters=person), "plackett-luce", [1, 2], False)
    assert chosen.best.groups == 1 and min(chosen.fits, key=lambda fit: fit.bic).groups == 2
    assert chosen.best.adjusted_bic == pytest.approx(rb.fit(PLAIN, "plackett-luce").adjusted_bic, rel=0.02)
    assert "120 clusters" in str(chosen)


@pytest.mark.parametrize("part", ["weights", "clusters"])
def test_two_heavy_units_are_no_group_but_many_light_ones_are(part):
    def best(n_dissenters):
        ranks = rb.Mallows(range(6), 1.5, "kendall").sample(200, rng=0).ranks.to_numpy(copy=True)
        ranks[:n_dissenters] = (
            rb.Mallows(range(6)[::-1], 1.0, "kendall").sample(n_dissenters, rng=1).with_items(range(6)).ranks
        )
        data, sizes = rb.Rankings.from_ranks(ranks), np.where(np.arange(200) < n_dissenters, 20 // n_dissenters, 1)
        data = data.with_design(sizes) if part == "weights" else data.with_counts(sizes).with_design(None, range(200))
        return rb.select(data, "kendall", [1, 2], False).best

    of_two = best(2)
    assert of_two.groups == 1 and "one or two units" in str(of_two)
    assert best(5).groups == 2


def test_weights_that_could_be_matched_in_two_ways_are_refused():
    data, weights = rb.Rankings.from_orderings(["AB", "BA", "AB"]), pd.Series([3.0, 1.0, 2.0]).sort_values()
    with pytest.raises(ValueError, match="weights has the rows' numbers in another order"):
        data.with_design(weights)
    assert data.with_design(weights.sort_index()).design.weights.tolist() == [3, 1, 2]


def test_a_stored_design_is_found_under_headers_in_capitals():
    data = rb.Rankings.from_orderings(["ABC", "BAC", "CAB", "ACB"]).with_design([1.5, 1, 2, 1], [1, 1, 2, 2])
    back = rb.read(data.to_frame().rename(columns=str.upper))
    assert back.design.weights.tolist() == [1.5, 1, 2, 1] and back.design.clusters.tolist() == [0, 0, 1, 1]
