"""Every model written again from its definition, by listing all rankings. Shares no code with the package."""

from functools import cache
from itertools import combinations, permutations

import numpy as np

import rankbook as rb

PLAIN = ["kendall", "rho", "rho2", "footrule", "cayley", "hamming", "ulam"]
WEIGHTED = [f"weighted-{name}" for name in PLAIN[:4]]
FAMILIES = ["angle", *PLAIN, *WEIGHTED, "phi-component", "cyclic", "plackett-luce"]


@cache
def everything(t):
    """All rankings of t items, as ranks."""
    return np.array(list(permutations(range(1, t + 1))))


def names(t):
    return [f"item {i}" for i in range(t)]


def cycle_ends(given):
    """The largest member of each cycle of the permutation that sends k to given[k] - 1."""
    ends = set()
    for start in range(len(given)):
        cycle = [start]
        while given[cycle[-1]] - 1 != start:
            cycle.append(given[cycle[-1]] - 1)
        ends.add(max(cycle))
    return ends


def longest_rising(given):
    best = []
    for k, rank in enumerate(given):
        best.append(1 + max((best[j] for j in range(k) if given[j] < rank), default=0))
    return max(best)


def distances(name, given, weights):
    """`given[n, k]` is the rank that judge n gave to the item of modal rank k + 1."""
    t = given.shape[1]
    moved = given - np.arange(1, t + 1)
    if name == "kendall":
        return sum(weights[a] * weights[b] * (given[:, a] > given[:, b]) for a, b in combinations(range(t), 2))
    if name == "cayley":
        return np.array([t - len(cycle_ends(row)) for row in given.tolist()])
    if name == "ulam":
        return np.array([t - longest_rising(row) for row in given.tolist()])
    squares = moved**2 @ weights
    return {"rho": squares**0.5, "rho2": squares, "footrule": abs(moved) @ weights, "hamming": (moved != 0) @ weights}[
        name
    ]


def random_model(family, t, rng, scale=1.0):
    """A model with random parameters, and the log probability of each row of `everything(t)`."""
    order = rng.permutation(t)
    while t > 2 and (order[order] == np.arange(t)).all():
        order = rng.permutation(t)
    ranks, items = everything(t), names(t)
    given, ordering, values = ranks[:, order], [items[i] for i in order], scale * rng.uniform(0.05, 0.9, t)
    if family == "angle":
        theta = rng.normal(size=t)
        theta = (theta - theta.mean()) / np.linalg.norm(theta - theta.mean())
        y = (ranks - (t + 1) / 2) / np.sqrt(t * (t * t - 1) / 12)
        model, logs = rb.Angle(dict(zip(items, theta, strict=True)), 5 * values[0]), 5 * values[0] * y @ theta
    elif family == "plackett-luce":
        model, worth = rb.PlackettLuce(dict(zip(items, values, strict=True))), values[ranks.argsort(axis=1)]
        logs = np.log(worth / worth[:, ::-1].cumsum(axis=1)[:, ::-1]).sum(axis=1)
    elif family == "phi-component":
        chosen = given.argsort(axis=1)
        model = rb.PhiComponent(ordering, values[:-1])
        logs = -sum(values[k] * (chosen[:, k + 1 :] < chosen[:, [k]]).sum(axis=1) for k in range(t - 1))
    elif family == "cyclic":
        model = rb.CyclicStructure(ordering, values[:-1])
        logs = -np.array([values.sum() - values[list(cycle_ends(row))].sum() for row in given.tolist()])
    elif family in WEIGHTED:
        name = family.removeprefix("weighted-")
        model, logs = rb.WeightedMallows(ordering, values, name), -distances(name, given, values)
    else:
        model, logs = rb.Mallows(ordering, values[0], family), -values[0] * distances(family, given, np.ones(t))
    return model, logs - np.logaddexp.reduce(logs)


def allowed(row, unseen):
    """Which rows of `everything` agree with one row of ranks (NaN for a blank, ties at their first position)."""
    ranks, ranked = everything(len(row)), np.flatnonzero(~np.isnan(row))
    places = ranks[:, ranked].argsort(axis=1).argsort(axis=1) + 1 if unseen else ranks[:, ranked]
    sizes = (row[ranked, None] == row[ranked]).sum(axis=1)
    return ((places >= row[ranked]) & (places < row[ranked] + sizes)).all(axis=1)


def rank_table(t, chances):
    return np.stack([(everything(t) == rank).T @ chances for rank in range(1, t + 1)], axis=1)


def tally(answers, unranked="unseen", items=None):
    """Rankings from text such as "AB 6, BA 4": orderings, each with its number of judges."""
    orderings, counts = zip(*(answer.split() for answer in answers.split(",")), strict=True)
    return rb.Rankings.from_orderings(orderings, items, list(map(int, counts)), unranked=unranked)
