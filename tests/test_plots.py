import subprocess
import sys
from io import StringIO
from itertools import combinations, permutations
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest

import rankbook as rb
from rankbook import plots
from rankbook.models.catalog import FAMILIES

plt.switch_backend("agg")
AWKWARD = ["$5 or $9", "=A1", "R&D <b>", "_x^_$"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def goals():
    return rb.datasets.political_goals()


@pytest.fixture(scope="module")
def awkward(goals):
    data = rb.Rankings.from_ranks(goals.ranks.to_numpy(), items=AWKWARD, counts=goals.counts)
    return rb.fit(data, "weighted-footrule", groups=2, noise=True, starts=1)


def drawn_text(ax):
    """The text as a reader sees it. Anything set as maths comes apart into single characters."""
    file = StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(file, format="svg")
    nodes = ElementTree.fromstring(file.getvalue()).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(node.text or "" for node in nodes)


NAMED = {
    "data": lambda fit, ax: fit.data.plot(ax=ax),
    "description": lambda fit, ax: fit.data.describe().plot(ax=ax),
    "pairs": lambda fit, ax: plots.pairwise_heatmap(fit.data, ax=ax),
    "biplot": lambda fit, ax: plots.biplot(fit.data, ax=ax),
    "model": lambda fit, ax: fit.model.plot(ax=ax),
    "groups": lambda fit, ax: fit.plot(ax=ax, kind="groups"),
    "ranks": lambda fit, ax: fit.plot(ax=ax, kind="ranks"),
    "permutohedron": lambda fit, ax: fit.plot(ax=ax, kind="permutohedron"),
}


@pytest.mark.parametrize("name", NAMED)
def test_plots_use_the_given_axes_keep_names_literal_and_leave_settings_alone(awkward, name):
    _, ax = plt.subplots()
    before = dict(plt.rcParams)
    assert NAMED[name](awkward, ax) is ax and len(plt.get_fignums()) == 1
    assert dict(plt.rcParams) == before
    text = drawn_text(ax)
    assert all(item in text for item in AWKWARD)


@pytest.mark.parametrize("t", [4, 100])
@pytest.mark.parametrize("draw", [plots.rank_heatmap, plots.group_profiles])
def test_long_names_are_distinct_legible_and_inside_the_figure(t, draw):
    names = [f"How much would you agree that option {k} is the one that matters most to you" for k in range(t)]
    ax = draw(rb.Mallows(names, 0.2, "kendall"))
    ax.figure.draw_without_rendering()
    labels = ax.get_yticklabels()
    boxes = [label.get_window_extent() for label in labels]
    assert len({label.get_text() for label in labels}) == t and labels[0].get_fontsize() >= 5.5
    assert all(box.x0 >= 0 for box in boxes) and ax.bbox.width > 2 * ax.figure.dpi
    assert all(upper.y0 >= lower.y1 - 1 for upper, lower in zip(boxes, boxes[1:], strict=False))


def test_heatmaps_show_the_shares_under_the_right_names(goals):
    ax = plots.rank_heatmap(goals)
    order = [label.get_text() for label in ax.get_yticklabels()]
    ranks = goals.ranks[order].to_numpy().repeat(goals.counts, axis=0)
    np.testing.assert_allclose(ax.images[0].get_array(), (ranks[:, :, None] == [1, 2, 3, 4]).mean(axis=0))
    shown = plots.pairwise_heatmap(goals).images[0].get_array()
    np.testing.assert_allclose(shown.filled(0), (ranks[:, :, None] < ranks[:, None, :]).mean(axis=0))


def test_biplot_places_judges_as_a_singular_value_decomposition_does(goals):
    ranks = goals.ranks.to_numpy()
    center = np.average(ranks, axis=0, weights=goals.counts)
    _, values, directions = np.linalg.svd((ranks - center).repeat(goals.counts, axis=0), full_matrices=False)
    ax = plots.biplot(goals)
    arrows = [text.xy for text in ax.texts if not text.get_text()]
    tips = dict(zip([text.get_text() for text in ax.texts if text.get_text()], arrows, strict=True))
    shown = np.asarray(ax.collections[0].get_offsets()) @ np.transpose([tips[item] for item in goals.items])
    expected = (center - goals.distinct.rows.ranks) @ directions[:2].T @ directions[:2]
    np.testing.assert_allclose(shown / np.linalg.norm(shown), expected / np.linalg.norm(expected), atol=1e-9)
    assert f"{values[0] ** 2 / (values**2).sum():.0%}" in ax.get_xlabel()


def test_biplot_of_many_judges_and_items_says_what_it_left_out():
    data = rb.Rankings.from_ranks(np.random.default_rng(0).random((6000, 100)).argsort(axis=1) + 1)
    ax = plots.biplot(data)
    assert "12 longest of 100" in ax.get_title() and "3,000 of 6,000" in ax.get_title()
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize(("items", "edges"), [("ABC", 6), ("ABCD", 36)])
def test_permutohedron_labels_each_ordering_with_its_own_frequencies(items, edges):
    orderings = ["".join(letters) for letters in permutations(items)]
    data = rb.Rankings.from_orderings(orderings, counts=100 * np.arange(len(orderings)))
    mode = items[1:] + items[0]
    ax = plots.permutohedron(data, rb.Mallows(mode, 0.5, "kendall"))
    swaps = np.array([sum(o.index(a) > o.index(b) for a, b in combinations(mode, 2)) for o in orderings])
    fitted = data.n_judges * np.exp(-0.5 * swaps) / np.exp(-0.5 * swaps).sum()
    expected = {f"{o}\n{n:,} / {f:,.0f}" for o, n, f in zip(orderings, data.counts, fitted, strict=True)}
    assert {text.get_text() for text in ax.texts} == expected and len(ax.lines) == edges


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_has_a_figure(goals, family):
    fit = rb.fit(goals, family, starts=1)
    ax = fit.plot()
    if ax.images:
        np.testing.assert_allclose(ax.images[0].get_array().sum(axis=0), 1)
    else:
        np.testing.assert_allclose(ax.lines[0].get_ydata(), fit.model.parameters)


def test_infinite_weights_are_marked_and_do_not_squash_the_rest():
    data = rb.Rankings.from_orderings(["ABCD", "BACD", "ACBD", "CABD", "CBAD"], counts=[9, 4, 5, 2, 1])
    ax = rb.fit(data, "weighted-footrule").plot()
    assert [(text.get_text(), text.xy[0]) for text in ax.texts] == [("∞", 4)] and ax.get_ylim()[1] < 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "data",
    [
        rb.Rankings.from_orderings(["AB", "BA", "AB"]),
        rb.Rankings.from_orderings(["ABC"]),
        rb.Rankings.from_orderings(["AB", "C", [("A", "B"), "C"]], items="ABCD", unranked="unseen"),
    ],
    ids=["two items", "one judge", "an unseen item"],
)
def test_degenerate_data_draw_cleanly(data):
    for draw in (plots.rank_heatmap, plots.pairwise_heatmap, plots.biplot):
        ax = draw(data)
        assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all() and "nan" not in drawn_text(ax)


def test_refusals_name_the_mend_and_leave_no_figure(goals, awkward):
    for call, message in [
        (lambda: plots.permutohedron(rb.Uniform("ABCDE")), "3 or 4 items"),
        (lambda: plots.permutohedron(goals.top(2)), "2,262 answers are incomplete"),
        (lambda: plots.weight_profiles(rb.Mallows("ABC", 1, "kendall")), "group_profiles"),
        (lambda: plots.group_profiles(goals), "model or a fit"),
        (lambda: plots.biplot(goals, by=list(range(24))), "gives 24"),
        (lambda: plots.biplot(goals.ranks), "from_ranks"),
        (lambda: awkward.plot(kind="pie"), "trace"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert not plt.get_fignums()


def test_describing_does_not_import_matplotlib():
    code = "import sys, rankbook as rb; repr(rb.datasets.leisure().describe()); sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_bic_curves_hold_every_fit(goals):
    selection = rb.select(goals, ["kendall", "angle"], groups=[1, 2], min_share=0)
    ax = selection.plot()
    drawn = {(line.get_linestyle() == "--", *point) for line in ax.lines for point in line.get_xydata()}
    assert drawn == {(fit.noise, fit.groups, fit.adjusted_bic - selection.best.adjusted_bic) for fit in selection.fits}
    listed = rb.select(goals, ["kendall", "angle"], groups=1, noise=False).plot()
    assert [label.get_text() for label in listed.get_yticklabels()] == ["angle, 1 group", "kendall, 1 group"]


@pytest.mark.parametrize("q", [4, 2])
def test_observed_against_expected_holds_every_cell_and_names_the_worst(awkward, q):
    test = rb.fit(awkward.data.top(q), "kendall").goodness_of_fit(3)
    ax = test.plot()
    points = np.vstack([line.get_xydata() for line in ax.lines if line.get_label() in test.tests.index])
    np.testing.assert_array_equal(points, test.cells[["expected", "observed"]])
    assert test.cells["residual"].abs().idxmax()[1] in drawn_text(ax)


def test_bootstrap_bars_have_the_width_of_a_binomial_interval():
    data = rb.Rankings.from_orderings(["AB", "BA"], counts=[300, 100])
    ax = rb.fit(data, "angle").bootstrap(200).plot()
    (lower, _), (upper, _) = ax.collections[0].get_segments()[0]
    assert ax.lines[0].get_xdata()[0] == pytest.approx(1.25) and lower < 1.25 < upper
    assert upper - lower == pytest.approx(2 * 1.96 * np.sqrt(0.75 * 0.25 / 400), rel=0.2)


def test_trace_falls_to_zero(awkward):
    shortfall = awkward.plot(kind="trace").lines[0].get_ydata()
    assert len(shortfall) == len(awkward.trace) and shortfall[0] > 0 == shortfall[-1]
