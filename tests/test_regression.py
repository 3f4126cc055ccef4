"""`regress` against enumeration, other packages' answers, and samples of real judges."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy
from brute_force import allowed, everything
from real_data import load

import rankbook as rb

FAMILIES = pytest.mark.parametrize("family", ["angle", "plackett-luce"])
T, ITEMS = 5, list("ABCDE")
EVERY = everything(T)


def log_chances(family, likings):
    """The log probability of every ranking (across) for each row of likings (down), from the definitions."""
    if family == "angle":
        return scipy.special.log_softmax(-likings @ (EVERY.T - 3) / np.sqrt(10), axis=1)
    remaining = np.exp(likings) @ (EVERY[:, None, :] >= np.arange(1, T + 1)[:, None]).reshape(-1, T).T
    return likings.sum(axis=1, keepdims=True) - np.log(remaining.reshape(len(likings), -1, T).prod(axis=2))


def survey(n=90, seed=0, kinds="complete"):
    """Simulated judges with two covariates and a feature, whose answers are cut down to the kinds asked for."""
    rng = np.random.default_rng(seed)
    judges = pd.DataFrame({"age": rng.normal(40, 12, n).round(), "home town": rng.choice(["x", "y"], n)})
    owns = pd.DataFrame(rng.integers(2, size=(n, T)), columns=ITEMS)
    liking = (
        np.outer(judges.age - 40, [0.04, 0, 0, 0, -0.04]) + [0, 0.8, 0, 0, 0] + 0.7 * owns + rng.normal(size=(n, T))
    )
    ranks = liking.rank(axis=1, ascending=False).to_numpy().copy()
    chosen = rng.choice(kinds.split(), n)
    for row, kind in zip(ranks, chosen, strict=True):
        if kind.startswith("subset"):
            row[rng.permutation(T)[: rng.integers(1, 3)]] = np.nan
            row[:] = pd.Series(row).rank()
        if kind.endswith("ties"):
            row[row == 3] = 2
        if kind in ("top", "gaps"):
            row[np.isin(row, [3, 4, 5] if kind == "top" else [2, 4])] = np.nan
    unranked = np.where(np.char.startswith(chosen, "subset"), "unseen", "last")
    return rb.Rankings.from_ranks(ranks, ITEMS, judges=judges, unranked=unranked), owns


def fitted_likings(regression, owns, judges):
    x = np.column_stack([np.ones(len(judges)), judges.age, judges["home town"] == "y"])
    return x @ regression.coefficients.to_numpy() + regression.features.estimate["owns"] * owns.to_numpy()


@FAMILIES
@pytest.mark.parametrize("kinds", ["complete", "subset subset-ties", "complete top gaps ties subset subset-ties"])
def test_estimates_and_errors_agree_with_enumeration(family, kinds):
    data, owns = survey(kinds=kinds)
    regression = rb.regress(data, "age + `home town`", family, {"owns": owns})
    rows = zip(data.ranks.to_numpy(float), data.unranked == "unseen", strict=True)
    allows = np.array([allowed(row, unseen) for row, unseen in rows])
    x = np.column_stack([np.ones(len(data)), (data.judges.age - 40) / 10, data.judges["home town"] == "y"])

    def row_logs(vector):
        likings = x @ np.pad(vector[:-1].reshape(3, 4), [(0, 0), (1, 0)]) + vector[-1] * owns.to_numpy()
        return np.log((np.exp(log_chances(family, likings)) * allows).sum(axis=1))

    def gradients(vector):
        return np.transpose([(row_logs(vector + h) - row_logs(vector - h)) / 2e-5 for h in 1e-5 * np.eye(13)])

    against_a = fitted_likings(regression, 0 * owns, data.judges)
    best = np.linalg.lstsq(x, against_a[:, 1:] - against_a[:, :1])[0]
    best = np.append(best, regression.features.estimate["owns"])
    assert regression.log_likelihood == pytest.approx(row_logs(best).sum(), abs=1e-7)
    assert abs(gradients(best).sum(axis=0)).max() < 1e-4

    def total(vector):
        return row_logs(vector).sum()

    steps = 1e-3 * np.eye(13)
    information = np.zeros((13, 13))
    for a, b in zip(*np.triu_indices(13), strict=True):
        along, across = steps[a] + steps[b], steps[a] - steps[b]
        bend = total(best + along) + total(best - along) - total(best + across) - total(best - across)
        information[a, b] = information[b, a] = -bend / 4e-6
    model = np.sqrt(np.linalg.inv(information).diagonal())
    assert regression.intervals(robust=False).standard_error["owns", ""] == pytest.approx(model[-1], rel=1e-4)
    contrast = regression.contrast("E", "A", "home town[T.y]", robust=False)
    assert contrast[["estimate", "standard_error"]].tolist() == pytest.approx([best[11], model[11]], rel=1e-4)


@FAMILIES
def test_predictions_and_effects_agree_with_enumeration(family):
    data, owns = survey()
    regression, judges = rb.regress(data, "age + `home town`", family, {"owns": owns}), data.judges

    def chances(judges, owns):
        return np.exp(log_chances(family, fitted_likings(regression, owns, judges)))

    def mean_ranks(judges, owns):
        return (chances(judges, owns) @ EVERY).mean(axis=0)

    assert np.allclose(regression.predict(), chances(judges, owns) @ EVERY)
    new = {"owns": owns[:2]}
    assert np.allclose(regression.predict(judges[:2], new, "first"), chances(judges, owns)[:2] @ (EVERY == 1))
    effects = regression.effects()
    in_x, in_y = (mean_ranks(judges.assign(**{"home town": town}), owns) for town in "xy")
    assert np.allclose(effects.estimate["home town[T.y]"], in_x - in_y)
    younger = (judges.age - 5).clip(judges.age.min(), judges.age.max() - 10)
    gains = mean_ranks(judges.assign(age=younger), owns) - mean_ranks(judges.assign(age=younger + 10), owns)
    assert np.allclose(effects.estimate["age"], gains) and effects.change["age", "A"] == "age: 10 more"
    without, with_it = ([mean_ranks(judges, owns.assign(**{a: k}))[i] for i, a in enumerate(ITEMS)] for k in (0, 1))
    assert effects.estimate["owns", ""] == pytest.approx(np.mean(without) - np.mean(with_it))


def test_the_effect_of_a_lone_category_is_the_difference_in_mean_ranks_with_its_error():
    data = survey(20_000)[0]
    effects = rb.regress(data, "home town").effects().loc["home town[T.y]"]
    by_town = data.ranks.groupby(data.judges["home town"])
    assert np.allclose(effects.estimate, -by_town.mean().diff().iloc[1], atol=1e-7)
    assert np.allclose(effects.standard_error, np.sqrt((by_town.sem() ** 2).sum()), rtol=1e-3)


@pytest.fixture(scope="module")
def sushi(shared):
    columns = np.loadtxt(shared / "data" / "sushi3-2016" / "sushi3.udata")
    return load(shared, "sushi").assign(gender=columns[:, 1], age=columns[:, 2], region=columns[:, 6])


def test_the_angle_model_on_sushi(sushi):
    expected = {"1": -70738.034, "region": -70684.553, "gender + age": -70376.345, "gender + age + region": -70323.139}
    for formula, log_likelihood in expected.items():
        regression = rb.regress(sushi, formula)
        assert regression.log_likelihood == pytest.approx(log_likelihood, abs=6e-4)
    women = [0.4756, -0.5276, -0.5441, 0.2869, -0.5460, 0.3484, 0.4856, -1.1550, 0.2026, 0.9736]
    assert np.allclose(regression.coefficients.loc["gender"], women, atol=6e-5)
    assert regression.bic == pytest.approx(2 * 70323.139 + 36 * np.log(5000), abs=2e-3)
    assert regression.tests.df.tolist() == [9, 9, 9] and regression.tests.p_value["region"] < 1e-10


def test_plackett_luce_agrees_with_coxph_and_mlogit(shared, sushi):
    def pair(regression, *arguments):
        return regression.contrast(*arguments, robust=False)[["estimate", "standard_error"]].tolist()

    def near(*values):
        return pytest.approx(values, abs=1e-6)

    regression = rb.regress(sushi, "gender + age + region", "plackett-luce")
    assert regression.log_likelihood == pytest.approx(-70777.91277, abs=1e-5)
    assert pair(regression, "sea urchin", "shrimp", "gender") == near(-0.395982, 0.048153)
    assert pair(regression, "sea urchin", "shrimp", "age") == near(0.294742, 0.022575)

    table = pd.read_csv(shared / "data" / "tables" / "game.csv")
    ranks, own = (table.filter(like=stem).rename(columns=lambda c: c.split(".")[1]) for stem in ("ch.", "own."))
    regression = rb.regress(rb.Rankings.from_ranks(ranks, judges=table), "hours + age", "plackett-luce", {"own": own})
    assert regression.log_likelihood == pytest.approx(-516.552027, abs=1e-6)
    assert regression.intervals(robust=False).loc["own"].iloc[0, :2].tolist() == near(0.963367, 0.190396)
    assert pair(regression, "Xbox", "PC", "hours") == near(-0.173006, 0.045698)

    features = rb.datasets.sushi_features("b")[["roll", "lightness", "eaten", "price"]]
    regression = rb.regress(rb.datasets.sushi("b"), "0", "plackett-luce", features)
    assert regression.log_likelihood == pytest.approx(-71896.585, abs=1e-5)
    assert regression.features.estimate.tolist() == near(-0.100450, 0.004284, 0.963445, 0.189431)
    assert [regression.intervals(robust=False).standard_error["price", ""]] == near(0.007447)

    row = np.arange(5000)
    weighted = rb.regress(sushi.with_design(1 + row % 5 / 2, row // 10), "1", "plackett-luce")
    assert weighted.log_likelihood * 10_000 / weighted.data.effective_size == pytest.approx(-142468.8432, abs=1e-4)
    contrast = weighted.contrast("fatty tuna", "shrimp")
    assert [contrast.estimate] == near(0.781902) and contrast.standard_error == pytest.approx(0.031847, rel=3e-4)


def test_intervals_cover_under_strong_clustering_and_informative_weights(sushi):
    """The real judges are the population. Those who like sea urchin live together, and are sampled more often."""
    rng, urchin = np.random.default_rng(0), sushi.ranks["sea urchin"].to_numpy()
    villages = np.argsort(urchin + 3 * rng.normal(size=5000)).reshape(250, 20)
    chances = np.exp(-0.25 * urchin[villages].mean(axis=1))
    truth = rb.regress(sushi, "gender", "plackett-luce").intervals().estimate
    covered, alarms = [], []
    for _ in range(100):
        drawn = rng.choice(250, 40, p=chances / chances.sum())
        sample = sushi[villages[drawn].ravel()].assign(coin=rng.normal(size=40).repeat(20))
        sample = sample.with_design(1 / chances[drawn].repeat(20), np.arange(40).repeat(20))
        regression = rb.regress(sample, "gender + coin", "plackett-luce")
        table = regression.intervals()
        covered.append(truth.reindex(table.index, fill_value=0).between(table.lower, table.upper))
        alarms.append(regression.tests.p_value["coin"] < 0.05)
    by_term = pd.concat(covered, axis=1).mean(axis=1).groupby("term").mean()
    assert by_term.between(0.92, 0.98).all() and np.mean(alarms) <= 0.1


@FAMILIES
def test_nothing_depends_on_units_orders_or_the_scale_of_the_weights(family):
    data = survey(kinds="complete top")[0]
    counts = np.arange(len(data)) % 3
    counted = rb.regress(data.with_counts(counts), "age", family)
    spelled_out = data[np.arange(len(data)).repeat(counts)[::-1]].with_items(ITEMS[::-1])
    other = rb.regress(spelled_out.assign(age=spelled_out.judges.age * 1e6 + 2e9), "age", family)
    assert other.bic == pytest.approx(counted.bic) and np.allclose(other.tests, counted.tests, rtol=0.02)
    assert np.allclose(other.coefficients.loc["age", ITEMS] * 1e6, counted.coefficients.loc["age"], atol=1e-7)
    small, large = (rb.regress(data.with_design(scale * counts), "age", family) for scale in (1e-9, 1e9))
    assert np.allclose(small.intervals(), large.intervals(), rtol=1e-5) and small.bic == pytest.approx(large.bic)
    assert np.allclose(small.coefficients, counted.coefficients, atol=1e-5)


@FAMILIES
def test_features_predict_an_item_that_nobody_ranked(family):
    rng = np.random.default_rng(1)
    menu = pd.DataFrame({"price": [1, 2, 3, 4, 5, 0.5], "it's `hot`": list("nynyny")}, [*ITEMS, "new"])
    liking = -0.5 * menu.price.to_numpy() + (menu.iloc[:, 1] == "y").to_numpy() + rng.gumbel(size=(3000, 6))
    regression = rb.regress(rb.Rankings.from_scores(liking[:, :5], items=ITEMS), "0", family, menu)
    actual = rb.Rankings.from_scores(liking, items=menu.index).describe().mean_ranks
    assert np.allclose(regression.predict(features=menu).iloc[0], actual, atol=0.2)
    assert regression.predict(features=menu, kind="first").iloc[0].idxmax() == "new"


def test_many_duels_need_no_table_of_all_items():
    rng = np.random.default_rng(0)
    first, gap, skill = rng.integers(300, size=30_000), rng.integers(1, 300, 30_000), rng.normal(size=300) / 2
    second = (first + gap) % 300
    duels = rb.Rankings.from_pairs(first, second, 1 * (skill[first] - skill[second] > rng.logistic(size=30_000)))
    regression = rb.regress(duels.assign(late=np.arange(30_000) % 2), "late", "plackett-luce")
    halves = [rb.fit(duels[k::2], "plackett-luce").log_likelihood for k in (0, 1)]
    assert regression.log_likelihood == pytest.approx(sum(halves), abs=1e-4)
    assert "ranks" not in vars(duels.rows)


def test_formulas_take_awkward_names_categories_and_interactions():
    data = survey(200)[0]
    judges = data.judges
    data = data.assign(**{"Q1.a": judges.age, "scale": judges.age // 20 > 1, "Âge (ans)": judges.age})
    plain = rb.regress(data, "age").log_likelihood
    for formula in ["Q1.a", "center(`Q1.a`)", "`Âge (ans)`", "Âge (ans)", ["Âge (ans)"], "I(age.clip(0, 200) / 10)"]:
        assert rb.regress(data, formula).log_likelihood == pytest.approx(plain)
    crossed = rb.regress(data, "`home town` * scale")
    cells = sum(rb.fit(cell, "angle").log_likelihood for cell in data.groupby(["home town", "scale"]).values())
    assert crossed.log_likelihood == pytest.approx(cells) and len(crossed.tests) == 3
    again = pickle.loads(pickle.dumps(crossed))
    assert np.allclose(again.predict({"home town": "y", "scale": True}).sum(axis=1), 15)


def test_effects_keep_a_reference_category_that_the_formula_chose():
    data = survey()[0]
    plain, chosen = (rb.regress(data, f).effects() for f in ("`home town`", "C(`home town`, contr.treatment('y'))"))
    assert np.allclose(chosen.estimate["home town[T.x]"], -plain.estimate["home town[T.y]"], atol=1e-6)


def always_last(data):
    ranks = data.ranks.astype(float)
    ranks.loc[:5, "C"] = 9
    return rb.Rankings.from_scores(-ranks, judges=data.judges).assign(few=np.where(ranks.index <= 5, "rare", "common"))


@FAMILIES
@pytest.mark.parametrize(
    "call, message",
    [
        (lambda d: (d.assign(months=d.judges.age * 12), "age + months"), "'months' is collinear with .'age'"),
        (lambda d: (d.assign(wave=3), "age + wave"), "'wave' does not vary"),
        (lambda d: (d.assign(wave="a"), "wave"), "'wave' is the same in every row"),
        (lambda d: (d.assign(age=d.judges.age.mask(d.index == 7)), "age"), "row 8 .*'age' is missing.* 1 of the 90"),
        (lambda d: (d, "np.log(age - 30)"), "In row .*not a finite number"),
        (lambda d: (d, "income"), "no column 'income'"),
        (lambda d: (d, "age + home town"), "backticks"),
        (lambda d: (d, "rank ~ age"), "give only terms"),
        (lambda d: (d, "age + (1 | school)"), "clusters="),
        (lambda d: (d, "0 + age:price", pd.DataFrame({"price": range(5)}, ITEMS)), "'price' is a feature"),
        (lambda d: (d, "I(age - age.mean())"), "depends on the other rows"),
        (
            lambda d: (d.assign(home_town=d.index, **{"home town": d.judges.age}), "scale(`home town`) + home_town"),
            "other rows",
        ),
        (lambda d: (d, "0"), "nothing to estimate"),
        (lambda d: (always_last(d), "age + few"), r"separation.*few\[T.rare\].*\['C'\]"),
        (lambda d: (d, "1", pd.DataFrame({"price": range(5)}, ITEMS)), "'price'.*collinear.*Intercept"),
        (lambda d: (d, "0", pd.DataFrame({"price": range(4)}, ITEMS[:4])), r"nothing for \['E'\]"),
        (lambda d: (d, "0", pd.DataFrame({"price": [1, 2, None, 4, 5]}, ITEMS)), "'price' is missing for the item 'C'"),
        (
            lambda d: (d, "1", {"owns": d.ranks.mask(d.ranks == 9).assign(B=np.nan)}),
            "row 1 .*'owns' is missing for 'B'",
        ),
        (lambda d: (d, "0", {"place": d.ranks}), "separation.*'place'"),
        (lambda d: (d.with_design(clusters=np.zeros(90)), "age"), "one cluster"),
    ],
)
def test_what_cannot_be_fitted_is_named(family, call, message):
    data, formula, *features = call(survey()[0])
    with pytest.raises(ValueError, match=message):
        rb.regress(data, formula, family, *features)


@FAMILIES
def test_an_item_that_one_category_never_saw_is_named(family):
    data = survey()[0]
    ranks = data.ranks.astype(float)
    ranks.loc[data.judges["home town"] == "y", "D"] = np.nan
    with pytest.raises(ValueError, match=r"home town\[T.y\].*\['D'\] cannot be estimated"):
        rb.regress(rb.Rankings.from_scores(-ranks, unranked="unseen", judges=data.judges), "home town", family)


def test_predictions_refuse_what_the_fit_never_met():
    data, owns = survey()
    regression = rb.regress(data, "age + `home town`", features={"owns": owns})
    known = {"age": [30], "home town": ["x"]}
    for judges, features, message in [
        (known | {"home town": ["z"]}, {"owns": owns[:1]}, "'home town' is 'z'"),
        ({"age": [30]}, {"owns": owns[:1]}, "'home town' is needed"),
        (known, None, "'owns' differs between judges"),
        (known, {"owns": owns[:1].assign(F=1)}, r"\['F'\] were not in the fit"),
    ]:
        with pytest.raises(ValueError, match=message):
            regression.predict(judges, features)


def test_the_angle_model_refuses_at_once_what_it_cannot_do_exactly():
    for t, message in [(21, "at most 20 items"), (20, "minutes")]:
        with pytest.raises(ValueError, match=message):
            rb.regress(rb.Uniform(range(t)).sample(2000, rng=0).assign(x=np.arange(2000)), "x")


def test_names_stay_text_in_print_and_in_the_figure():
    data = survey()[0].rename({"A": "<b>$x$</b>"})
    regression = rb.regress(data.assign(**{"$y$": data.judges.age}), ["$y$"])
    assert "<b>" not in regression._repr_html_()
    ax = regression.plot()
    ax.figure.canvas.draw()
    assert r"<b>\$x\$</b>" in [label.get_text() for label in ax.get_yticklabels()]
    widths = sorted(bar.get_width() for bar in ax.patches)
    assert np.allclose(widths, np.sort(regression.effects().estimate))
