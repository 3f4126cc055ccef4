"""A saved model comes back exactly, files of every version still open, and a damaged file is refused.

The files in `saved` were written when their version was new, from bundled, simulated and made-up rankings. The expected
values are those of the models before they were saved. Neither may ever change.
"""

import json
import random
from enum import IntEnum
from io import BytesIO, StringIO
from itertools import combinations, permutations
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import pandas as pd
import pytest

import rankbook as rb
from rankbook.data.covariates import Covariates
from rankbook.models.catalog import FAMILIES, model_of
from rankbook.models.covariate_mixture import CovariateMixture
from rankbook.models.resolution import Resolution

SAVED = Path(__file__).parent / "saved"
EXPECTED = json.loads((SAVED / "version_1_expected.json").read_text(encoding="utf-8"))
JUDGES = pd.DataFrame(
    {
        "age": [23, 35, 47, 59, 71, 30],
        "town": ["east", "north", "west", "west", "east", "north"],
        "net pay": [0.1, 2.3, 1.7, 0.9, 3.1, 1.3],
        "age group": pd.Categorical(["young", "old"] * 3, ["young", "old"]),
        "member": [True, True, False, True, False, False],
        "wave": [1, 2, 3, 1, 2, 3],
    }
)
TEA = rb.Mallows(["thé", "茶", "juice"], 0.8, "kendall")


class Favourite(rb.Family):
    """The first item of the modal ranking tends to come first."""

    name = "favourite"

    def __init__(self, strength=1.0):
        self.strength = strength

    def initial(self, t):
        return np.array([1.0])

    def logpmf(self, component, rows):
        t, pull = len(component.order), self.strength * component.values[0]
        comes_first = rows.ranks[:, component.order[0]] == 1
        return pull * comes_first - np.log(np.exp(pull) + t - 1) - np.log(np.arange(1, t)).sum()


def rows_for(model):
    """Six rankings of the model's items, with covariates."""
    places = np.arange(1, len(model.items) + 1)
    ranks = [np.roll(order, shift) for order in (places, places[::-1]) for shift in range(3)]
    return rb.Rankings.from_ranks(np.array(ranks), items=model.items).assign(**JUDGES)


def text_of(model):
    file = StringIO()
    model.save(file)
    return file.getvalue()


def sample_text(name):
    return (SAVED / "version_1" / f"{name}.json").read_text(encoding="utf-8")


def loads(text):
    return rb.load(StringIO(text), families=[Favourite()])


def assert_comes_back(model):
    text, data = text_of(model), rows_for(model)
    json.loads(text, parse_constant=pytest.fail)
    back = loads(text)
    assert (type(back), repr(back.items), repr(back), text_of(back)) == (
        type(model),
        repr(model.items),
        repr(model),
        text,
    )
    assert back.logpmf(data).tobytes() == model.logpmf(data).tobytes()
    assert np.array_equal(back.sample(9, rng=0).rows.ranks, model.sample(9, rng=0).rows.ranks)
    if isinstance(model, rb.Member):
        assert back.parameters.equals(model.parameters)
    return back


def with_covariates(formula, judges=JUDGES):
    covariates, _ = Covariates.of(formula, judges)
    log_odds = np.random.default_rng(0).normal(0, 0.01, (len(covariates.names), 2))
    return CovariateMixture([TEA, rb.Uniform(TEA.items)], [0.7, 0.3], covariates, log_odds)


@pytest.mark.parametrize("family", [*FAMILIES.values(), Favourite()], ids=lambda family: family.name)
def test_every_family_comes_back(family):
    values = np.random.default_rng(0).random(len(family.initial(4)))
    order = np.array([2, 0, 3, 1]) if family.modal or len(values) != 4 else values.argsort()
    assert_comes_back(model_of(family, rb.Component(order, values), "DBCA"))


@pytest.mark.parametrize("kappa", [0, 0.1, 1e12])
def test_an_angle_model_keeps_its_own_kappa_and_theta(kappa):
    model = rb.Angle({"A": 0.3, "B": 1.1, "C": 7}, kappa)
    back = assert_comes_back(model)
    assert back.kappa == kappa and back.theta.equals(model.theta)


def test_models_at_the_limits_of_their_constructors_come_back():
    assert_comes_back(rb.Mallows("ABC", 500, "kendall"))
    assert_comes_back(rb.PlackettLuce([1, 1e-295, 1]))
    assert_comes_back(rb.Thurstone([0, 300, 7]))
    assert_comes_back(rb.Member(FAMILIES["kendall"], TEA.component, TEA.items))


def test_what_a_fit_leaves_open_comes_back():
    sets, blocks, ties = np.array([[0, 1, 0, 0, 1, 0], [1, 2, 0, 0, 2, 3], [0, 2, 1, 1, 3, 4]])
    resolution = Resolution(sets, blocks, ties, np.array([[1, 0], [1, 3]]), ("the gap after A",))
    values = np.array([-30.0, 0, 1, 1, 2, 3])
    model = model_of(FAMILIES["plackett-luce"], rb.Component(values.argsort(), values), "ABCDEF", resolution)
    back = assert_comes_back(model)
    assert back.ordering_text == "A > C = D ? F; B > E"
    assert back._resolution.infinite == resolution.infinite


def test_a_nested_mixture_comes_back_to_the_last_bit():
    parts = [TEA, rb.PlackettLuce(dict(zip(TEA.items[::-1], [1, 2, 4], strict=True))), with_covariates("age")]
    assert_comes_back(rb.Mixture([rb.Mixture(parts, [0.3, 0.3, 0.4]), rb.Uniform(TEA.items)], [0.9, 0.1]))
    for shares in np.random.default_rng(0).dirichlet([1, 1, 1], 20).round(3):
        model = rb.Mixture([TEA] * 3, shares)
        assert loads(text_of(model)).proportions.tobytes() == model.proportions.tobytes()


def test_names_keep_their_types():
    names = ["1", 1, 2.0, False, None, 2**70, ("a", (np.int64(1), 1.5)), (), np.float32(0.5), np.str_('"\\\n\ud800')]
    back = loads(text_of(rb.Uniform(names)))
    assert repr(back.items) == repr(("1", 1, 2.0, False, None, 2**70, ("a", (1, 1.5)), (), 0.5, '"\\\n\ud800'))


@pytest.mark.parametrize("name", [np.nan, np.inf, b"a", pd.Timestamp(0), ("a", 1j), IntEnum("Size", "S").S], ids=repr)
def test_a_name_that_would_not_come_back_is_refused(name):
    with pytest.raises(ValueError, match="cannot be saved.*rename"):
        text_of(rb.Uniform(["A", name]))


@pytest.mark.parametrize(
    "formula",
    [
        ["age group", "member", "net pay"],
        "town * age * `net pay` + town:`age group`",
        "C(wave):center(age) + wave + C(member) + scale(`net pay`) + Q('age')",
        "C(town, contr.treatment('north')) * C(`age group`, contr.SAS)",
    ],
    ids=str,
)
def test_covariates_come_back(formula):
    model = with_covariates(formula)
    back = assert_comes_back(model)
    assert np.array_equal(back._covariates.values(JUDGES[2:4]), model._covariates.values(JUDGES[2:4]))
    with pytest.raises(ValueError, match="is needed"):
        back.logpmf(TEA.sample(2))


@pytest.mark.parametrize("term", ["np.log(age)", "C(town, contr.sum)", "2:age", "center(age * 2)", "C(age > 40)"])
def test_a_term_that_needs_code_is_refused(term):
    with pytest.raises(ValueError, match="cannot be saved.*data.assign"):
        text_of(with_covariates(term))


def test_a_term_that_keeps_a_number_for_each_judge_never_gets_into_a_model():
    with pytest.raises(ValueError, match="cannot be worked out"):
        with_covariates("scale(age, wave)")


def test_categories_that_would_not_come_back_are_refused():
    with pytest.raises(ValueError, match="Interval.*astype"):
        text_of(with_covariates("band", JUDGES.assign(band=pd.cut(JUDGES["age"], 2))))


def test_names_in_a_file_are_never_evaluated(capsys):
    text, data = sample_text("covariates"), rows_for(rb.Uniform("ABCD"))
    renamed = loads(text.replace("scale(age)", "print(1)").replace('"age"', '"print(2)"'))
    assert np.array_equal(renamed.logpmf(data.assign(**{"print(2)": JUDGES["age"]})), loads(text).logpmf(data))
    assert capsys.readouterr().out == ""


def test_a_family_of_ones_own_must_be_passed():
    text = sample_text("own-family")
    for families, message in [
        ([], "families="),
        ([Favourite(2)], "same code and settings"),
        ([Favourite], "instances"),
        ([Favourite(), Favourite()], "Two of the families"),
    ]:
        with pytest.raises(ValueError, match=message):
            rb.load(StringIO(text), families)


def test_a_subclass_does_not_pass_for_its_parent():
    family = type("Mine", (type(TEA.family),), {})()
    with pytest.raises(ValueError, match="not built in"):
        loads(text_of(model_of(family, TEA.component, TEA.items)))
    with pytest.raises(ValueError, match="not one of rankbook's classes"):
        text_of(type("Mallows", (rb.Mallows,), {})("ABC", 1, "kendall"))
    namesakes = [rb.Member(Favourite(strength), TEA.component, TEA.items) for strength in (1, 2)]
    with pytest.raises(ValueError, match="Not saved.*different names"):
        text_of(rb.Mixture(namesakes, [0.5, 0.5]))


@pytest.mark.parametrize("name", EXPECTED)
def test_version_1_still_opens(name):
    model, expected = loads(sample_text(name)), EXPECTED[name]
    assert (type(model).__name__, repr(model.items)) == (expected["type"], expected["items"])
    assert model.logpmf(rows_for(model)) == pytest.approx(expected["logpmf"], rel=1e-8, abs=1e-8)
    if isinstance(model, rb.Member):
        parameters = {name: float(value) for name, value in expected["parameters"].items()}
        assert model.ordering_text == expected["ordering"]
        assert model.parameters.to_dict() == pytest.approx(parameters, nan_ok=True)


def test_every_family_has_a_sample():
    assert set(FAMILIES) <= set(EXPECTED) == {path.stem for path in (SAVED / "version_1").iterdir()}


def documented_log_weight(stored, ranks):
    """The reference page's formula for a ranking, from the file alone."""
    if stored["family"] == "angle":
        return np.dot(stored["eta"], (ranks - ranks.mean()) / np.linalg.norm(ranks - ranks.mean()))
    if stored["family"] == "plackett-luce":
        logs = np.array(stored["log_worths"])[ranks.argsort()]
        return sum(logs[k] - np.logaddexp.reduce(logs[k:]) for k in range(len(logs)))
    if stored["family"] == "babington-smith":
        return np.dot(stored["log_odds"], [first < second for first, second in combinations(ranks, 2)])
    moves = ranks[[stored["items"].index(name) for name in stored["ordering"]]] - np.arange(1, len(ranks) + 1)
    return -np.linalg.norm(stored["root_weights"] * moves)


@pytest.mark.parametrize("name", ["angle", "plackett-luce", "babington-smith", "weighted-rho"])
def test_the_numbers_mean_what_the_page_says(name):
    stored, every = json.loads(sample_text(name))["model"], np.array(list(permutations(range(1, 5))))
    logs = np.array([documented_log_weight(stored, ranks) for ranks in every])
    found = loads(sample_text(name)).logpmf(rb.Rankings.from_ranks(every, items=stored["items"]))
    assert found == pytest.approx(logs - np.logaddexp.reduce(logs), abs=1e-7)


def test_paths_and_open_files_give_the_same_model(tmp_path):
    path = tmp_path / "model.json"
    TEA.save(str(path))
    assert "茶" in path.read_text(encoding="utf-8")
    with path.open(encoding="latin-1") as file:
        assert rb.load(file).items == TEA.items
    for mode, encoding in [("wb", None), ("w", "utf-8"), ("w", "cp1252")]:
        with path.open(mode, encoding=encoding) as file:
            TEA.save(file)
        assert repr(rb.load(path)) == repr(TEA)
    with NamedTemporaryFile(dir=tmp_path) as file:
        TEA.save(file)
        assert repr(rb.load(file)) == repr(TEA)


def test_a_file_that_an_editor_saved_again_loads_the_same():
    text = text_of(TEA).replace("\n", "\r\n")
    for file in (BytesIO(text.encode("utf-8-sig")), BytesIO(text.encode("utf-16")), StringIO("\ufeff" + text)):
        assert text_of(rb.load(file)) == text_of(TEA)


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("{")
        raise OSError("No space left")

    TEA.save(path := tmp_path / "model.json")
    with pytest.raises(ValueError, match="cannot be saved"):
        rb.Uniform([1j, 2]).save(path)
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        rb.Uniform("AB").save(path)
    assert list(tmp_path.iterdir()) == [path] and repr(rb.load(path)) == repr(TEA)


def test_the_wrong_call_says_what_to_do():
    with pytest.raises(AttributeError, match=r"fit\.model\.save"):
        rb.fit(TEA.sample(20, rng=0), "kendall").save("model.json")
    with pytest.raises(ValueError, match=r"rb\.load"):
        rb.read(StringIO(text_of(TEA)))
    for content in (b"A,B\n1,2\n", b"", b"[1]", b'{"format": "other"}', b"\x80\x04\x95"):
        with pytest.raises(ValueError, match=r"not a model file.*rb\.read"):
            rb.load(BytesIO(content))
    for call in (rb.load, TEA.save):
        with pytest.raises(ValueError, match="a path or an open file"):
            call(3)


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        ("kendall", "family", "os.system", "family must be one of"),
        ("kendall", "type", "Angle", "Mallows or Member"),
        ("kendall", "concentration", [-1], r"concentration\[0\] must be at least 0"),
        ("kendall", "concentration", [np.nan], "finite number"),
        ("kendall", "concentration", [10**400], "finite number"),
        ("kendall", "concentration", [True], "finite number"),
        ("kendall", "concentration", [1, 1], "length of 1"),
        ("kendall", "size", 10**12, "unknown key"),
        ("kendall", "infinite", ["w"], "name of a parameter"),
        ("tied-kendall", "ordering", list("ABCC"), "each item once"),
        ("tied-kendall", "ordering", list("ABCX"), "not one of the items"),
        ("tied-kendall", "items", list("ABCC"), "more than once"),
        ("tied-kendall", "ties", [["A", "B"], ["B", "C"]], "repeats an item"),
        ("babington-smith", "items", list(range(1000)), "at most 20 items"),
        ("plackett-luce", "log_worths", [0, 0, 0, 341], "at most 340"),
        ("angle-by-hand", "theta", [0, 0, 1, 1], "squares"),
        ("unlinked-thurstone", "linked_sets", [["A"]], "leaves out"),
        ("unlinked-thurstone", "infinitely_better", [[0, 0]], "partial order"),
        ("unlinked-thurstone", "infinitely_better", [[0, 10**12]], "from 0 to"),
        ("nested", "proportions", [0.5, 0.4], "add up to 1"),
        ("covariates", "type", "Mixture", "unknown key 'membership'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(name, key, value, message):
    document = json.loads(sample_text(name))
    document["model"][key] = value
    with pytest.raises(ValueError, match=f"damaged.*{message}"):
        loads(json.dumps(document))


def test_a_newer_cut_or_endless_file_is_refused():
    text = text_of(TEA)
    for damaged, message in [
        (text.replace('"version": 1', '"version": 2, "more": 0'), "Upgrade rankbook"),
        (text.replace('"version": 1', '"version": 1, "version": 1'), "repeated"),
        (text[:-20], "cut short"),
        ("[" * 100_000, "nested too deeply|not a model file"),
    ]:
        with pytest.raises(ValueError, match=message):
            loads(damaged)


JUNK = [None, True, -1, 0, 1, 2, 0.5, 10**30, np.inf, "", "A", "age", "Mixture", "angle", [], [[]], [0, 1], ["A"], {}]


def places_in(value):
    """Each list or dict inside a document, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places_in(value[key])


def randomly_damaged(text, rng):
    if rng.random() < 0.2:
        content, at = text.encode(), rng.randrange(len(text))
        return content[:at] + rng.choice([b"", rng.randbytes(1) + content[at + 1 :]])
    document = json.loads(text)
    places = list(places_in(document))
    (parent, key), (other, other_key) = rng.choice(places), rng.choice(places)
    parent[key] = json.loads(json.dumps(rng.choice([rng.choice(JUNK), other[other_key]])))
    if rng.random() < 0.25:
        del parent[key]
    return json.dumps(document).encode()


def test_random_damage_is_refused_or_leaves_a_model():
    rng, texts, refused = random.Random(0), [sample_text(name) for name in EXPECTED], 0
    for _ in range(2000):
        try:
            model = rb.load(BytesIO(randomly_damaged(rng.choice(texts), rng)), [Favourite()])
        except ValueError as error:
            assert "model file" in str(error) or "was saved" in str(error)
            refused += 1
        else:
            assert text_of(loads(text_of(model))) == text_of(model)
    assert 1500 < refused < 2000
