"""Simulated surveys: one ranking question, with other columns around it."""

from collections import Counter
from io import StringIO

import numpy as np
import pandas as pd

import rankbook as rb

WORDS = "Alder Birch Cedar Dogwood Elm Fir Ginkgo Hazel Juniper Larch Maple Oak Poplar Quince Rowan Spruce Teak".split()  # noqa: SIM905
HEADERS = "Area Band Class Grade Group Income Level Mood Round Satisfaction Sector Sex Size Smoker Team Town".split()  # noqa: SIM905
TOOLS = ["spade", "rake", "hoe", "hand saw", "gloves", "twine"]
KINDS = ["complete", "top", "ragged", "subset", "ties"]
LAYOUTS = ["plain", "named", "places", "delimited"]


def ranks_of(kind, n, rng):
    """A table of ranks in which every item is ranked at least once."""
    while True:
        t = rng.integers(3, 13)
        items = rng.choice(WORDS, t, replace=False).tolist()
        scores = pd.DataFrame(rng.normal(size=(n, t)) + rng.choice([0, 0.5, 1.5]) * rng.normal(size=t), columns=items)
        if kind == "subset":
            scores = scores.where(rng.random((n, t)).argsort() < rng.integers(2, t))
        ranks = ((2 * scores).round() if kind == "ties" else scores).rank(axis=1, method="min")
        if kind in ("top", "ragged"):
            ranks = ranks.where(ranks <= (rng.integers(2, t) if kind == "top" else rng.integers(1, t + 1, (n, 1))))
        if ranks.notna().any().all():
            return ranks


def other_column(n, t, rng):
    """A rating, a code, a constant, an identifier or free text, perhaps with blanks."""
    makers = [
        lambda: rng.integers(1, rng.choice([4, 6, 8, 11]), n),
        lambda: rng.integers(4, 6, n),
        lambda: rng.integers(1, 3, n),
        lambda: rng.integers(0, 2, n),
        lambda: np.full(n, rng.integers(0, t + 2)),
        lambda: np.arange(1, n + 1),
        lambda: rng.integers(18, 80, n),
        lambda: rng.choice(["North", "South", "West"], n),
        lambda: [", ".join(rng.choice(TOOLS, rng.integers(1, 5), replace=False)) for _ in range(n)],
        lambda: [";".join(np.array(TOOLS)[rng.random(6) < 0.4]) for _ in range(n)],
    ]
    cells = pd.Series(makers[rng.integers(len(makers))](), dtype=object)
    return cells.where(rng.random(n) >= rng.choice([0, 0, 0, 0.1, 0.9]))


def question_of(ranks, layout):
    if layout == "plain":
        return ranks
    if layout == "named":
        return ranks.add_prefix("Trees [").add_suffix("]")
    orderings = [row.dropna().sort_values().index.tolist() for _, row in ranks.iterrows()]
    if layout == "places":
        return pd.DataFrame(map(pd.Series, orderings)).rename(columns=lambda k: f"Choice {k + 1}")
    return pd.DataFrame({"Rank the trees": [";".join(ordering) for ordering in orderings]})


def survey(seed, n, layout):
    """The text of a CSV file, the ranks that it holds, and what its blanks mean."""
    rng = np.random.default_rng([seed, n])
    kind = rng.choice(KINDS if layout in ("plain", "named") else KINDS[:-1])
    ranks = ranks_of(kind, n, rng)
    headers = rng.choice(HEADERS, rng.integers(1, 9), replace=False)
    others = pd.DataFrame({header: other_column(n, ranks.shape[1], rng) for header in headers})
    before = rng.integers(len(headers) + 1)
    table = pd.concat([others.iloc[:, :before], question_of(ranks, layout), others.iloc[:, before:]], axis=1)
    return table.to_csv(index=False, float_format="%g"), ranks, "unseen" if kind == "subset" else "last"


def tally(ranks, counts):
    """The items, and how many judges gave each row."""
    ranks = ranks.rename(columns=str).sort_index(axis=1)
    return list(ranks), Counter(map(tuple, ranks.fillna(0).to_numpy(int).repeat(counts, axis=0).tolist()))


def outcome(seed, n, layout):
    """Whether `read` gets a survey right, refuses it, or gets it wrong."""
    text, ranks, unranked = survey(seed, n, layout)
    try:
        data = rb.read(StringIO(text), unranked=unranked)
    except ValueError:
        return "refused"
    return "right" if tally(data.ranks, data.counts) == tally(ranks, 1) else f"wrong at seed {seed}"
