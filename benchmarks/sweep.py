"""Time every public feature on simulated rankings of growing size, and print Markdown tables.

Each case runs in a process of its own, which is stopped at the time limit. Memory is the peak above what the input
already takes. Growth is the factor for ten times the judges, between the two largest sizes that finished. Linux only.
"""

# isort: off
from timing import duration, figure, header, machine, memory, row, simulate, timed  # sets the threads
# isort: on

import argparse
import ctypes
import io
import math
import multiprocessing
import re
import signal
import sys
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import rankbook as rb

ITEMS = [4, 10, 15, 20, 100]
JUDGES = [100, 10_000, 100_000, 1_000_000]
MOST_CELLS = 20_000_000  # so 100 items go up to 100,000 judges
DISTANCES = ["kendall", "rho", "rho2", "footrule", "cayley", "hamming", "ulam"]

# A feature takes a data set, does whatever set-up should not be timed, and returns the call to time.


def model(family, data):
    """A model of moderate concentration on the items of `data`."""
    items, t = list(data.items), data.n_items
    scale = {"kendall": 3 / t, "footrule": 3 / t, "rho": 3 / t**0.5, "rho2": 5 / t**2}
    slope = np.linspace(1.5, 0.5, t)
    if family == "angle":
        centred = slope - slope.mean()
        return rb.Angle(dict(zip(items, centred / np.linalg.norm(centred), strict=True)), t / 2)
    if family == "plackett-luce":
        return rb.PlackettLuce(dict(zip(items, slope**2, strict=True)))
    if family == "thurstone":
        return rb.Thurstone(dict(zip(items, 2 * slope, strict=True)))
    if family == "babington-smith":
        return rb.BabingtonSmith(pd.DataFrame(np.subtract.outer(slope, slope) * 8 / t, items, items))
    if family in ("phi-component", "cyclic"):
        return (rb.CyclicStructure if family == "cyclic" else rb.PhiComponent)(items, slope[:-1] * 3 / t)
    distance = family.removeprefix("weighted-")
    if family == distance:
        return rb.Mallows(items, scale.get(distance, 1.0), distance)
    return rb.WeightedMallows(items, slope * scale[distance], distance)


def subsets(data):
    """Each judge's ranking of three items, drawn at random."""
    seen = np.random.default_rng(0).random((len(data), data.n_items)).argsort(axis=1) < 3
    ranks = data.ranks.where(seen).rank(axis=1)
    return rb.Rankings.from_ranks(ranks, judges=data.judges, unranked="unseen")


def ties(data):
    """Ranks 1 and 2 tied, ranks 3 and 4 tied, and so on."""
    return rb.Rankings.from_ranks(data.ranks - 1 + data.ranks % 2, judges=data.judges)


def orderings(data):
    return np.array(data.items, object)[data.ranks.to_numpy().argsort(axis=1)]


def one_cell(data):
    return pd.DataFrame({"Rank these": [";".join(ordering) for ordering in orderings(data)]})


def long(data):
    return data.ranks.rename_axis("judge").reset_index().melt("judge", var_name="item", value_name="rank")


def reading(table, **options):
    return partial(rb.read, io.BytesIO(table.to_csv(index=False).encode()), **options)


def drawing(result):
    def draw():
        result.plot()
        plt.savefig(io.BytesIO(), format="png")
        plt.close("all")

    return draw


def fitted(data, **options):
    return rb.fit(data, "kendall", rng=0, **options)


def camps(data):
    return data.groupby("camp").values()


FAMILIES = [
    "angle",
    *DISTANCES,
    *(f"weighted-{distance}" for distance in DISTANCES[:4]),
    "phi-component",
    "cyclic",
    "plackett-luce",
    "thurstone",
    "babington-smith",
]
FEATURES = {
    "from_ranks": lambda data: partial(rb.Rankings.from_ranks, data.ranks),
    "from_orderings": lambda data: partial(rb.Rankings.from_orderings, orderings(data)),
    "groupby": lambda data: partial(data.groupby, "camp"),
    "read, a column for each item": lambda data: reading(data.ranks),
    "read, a column for each rank": lambda data: reading(
        pd.DataFrame(orderings(data), columns=[f"Rank {k + 1}" for k in range(data.n_items)])
    ),
    "read, one cell": lambda data: reading(one_cell(data)),
    "read, long": lambda data: reading(long(data)),
    "to_csv": lambda data: partial(data.to_csv, io.StringIO()),
    "describe": lambda data: lambda: repr(data.describe()),
}
for name in FAMILIES:
    FEATURES[f"logpmf, {name}"] = lambda data, name=name: lambda: model(name, data).logpmf(data)
    FEATURES[f"sample, {name}"] = lambda data, name=name: lambda: model(name, data).sample(data.n_judges, rng=0)
    FEATURES[f"fit, {name}"] = lambda data, name=name: partial(rb.fit, data, name, rng=0)
for name in ("angle", "kendall", "weighted-footrule", "plackett-luce"):
    FEATURES[f"mixture of 2, {name}"] = lambda data, name=name: partial(rb.fit, data, name, groups=2, rng=0)
FEATURES |= {
    "select, 8 models": lambda data: partial(rb.select, data, ["kendall", "rho2"], groups=[1, 2], rng=0),
    "bootstrap, 20 replicates": lambda data: partial(fitted(data).bootstrap, 20, rng=0),
    "goodness_of_fit": lambda data: fitted(data).goodness_of_fit,
    "vmf_estimate": lambda data: partial(rb.vmf_estimate, data),
}
for name in ("exact", "vi", "quadrature", "sir"):
    FEATURES[f"posterior, {name}"] = lambda data, name=name: partial(rb.posterior, data, method=name, rng=0)
for name in ("exact", "vmf"):
    FEATURES[f"bayes_factor, {name}"] = lambda data, name=name: partial(
        rb.bayes_factor, *camps(data), method=name, rng=0
    )
for name in ("angle", "plackett-luce"):
    FEATURES[f"regress, {name}"] = lambda data, name=name: lambda: repr(rb.regress(data, "camp", name))
FEATURES["compare_groups"] = lambda data: partial(rb.compare_groups, data, by="camp", rng=0)
for name, cut in {"top-3": lambda data: data.top(3), "subsets of 3": subsets, "ties": ties}.items():
    FEATURES[f"incomplete, {name}, fit"] = lambda data, cut=cut: partial(rb.fit, cut(data), "angle", rng=0)
    FEATURES[f"incomplete, {name}, posterior"] = lambda data, cut=cut: partial(rb.posterior, cut(data), rng=0)
FEATURES |= {
    "plot, data": drawing,
    "plot, fit": lambda data: drawing(fitted(data)),
    "plot, posterior": lambda data: drawing(rb.posterior(data, method="vi", rng=0)),
}


class Cost(NamedTuple):
    judges: int
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{duration(self.seconds)}, {self.megabytes:.0f} MB"


def measure(feature, data, limit):
    """The cost of one call. A quick one is made twice, since the first may have had compiled loops to load."""
    for _ in range(2):
        signal.setitimer(signal.ITIMER_REAL, 5 * limit)
        set_up, call = timed(lambda: feature(data[:]))
        ctypes.CDLL(None).malloc_trim(0)  # or the call could use freed memory unseen
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
        before = memory("VmRSS")
        signal.setitimer(signal.ITIMER_REAL, limit)
        seconds = timed(call)[0]
        if set_up + seconds > limit / 20:
            break
    return Cost(data.n_judges, seconds, memory("VmHWM") - before)


def run_case(feature, data, limit):
    """A `Cost`, or the reason why there is none."""

    def child():
        try:
            sender.send(measure(feature, data, limit))
        except ValueError as refusal:
            sender.send(f"refused: {refusal}")

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    if process.exitcode == 0:
        return receiver.recv()
    return f"over {duration(limit)}" if process.exitcode == -signal.SIGALRM else "**failed**"


simulated = cache(simulate)


def run_series(feature, n_items, judges, limit):
    """The outcome for each number of judges, for as long as the next looks set to finish well within the limit."""
    outcomes = []
    for n_judges in judges:
        if n_judges * n_items > MOST_CELLS or (len(outcomes) > 1 and forecast(*outcomes[-2:], n_judges) > limit):
            break
        outcomes.append(run_case(feature, simulated(n_items, n_judges), limit))
        if not isinstance(outcomes[-1], Cost) or outcomes[-1].seconds > limit / 3:
            break
    return outcomes


def forecast(small, large, n_judges):
    """The seconds for `n_judges`, on the line through two costs."""
    return large.seconds + (large.seconds - small.seconds) / (large.judges - small.judges) * (n_judges - large.judges)


def costs(outcomes):
    return [outcome for outcome in outcomes if isinstance(outcome, Cost)]


def growth(outcomes):
    """The factors for time and for memory. Below 10 ms and 10 MB, differences are noise."""
    if len(costs(outcomes)) < 2:
        return math.nan, math.nan
    small, large = np.maximum(costs(outcomes)[-2:], [0, 0.01, 10])
    judges, *factors = large / small
    return tuple(np.power(factors, 1 / math.log10(judges)))


def growth_cells(factors):
    return ["" if math.isnan(factor) else f"{factor:.1f}×" for factor in factors]


def largest(outcomes):
    if not costs(outcomes):
        return outcomes[0].split(":")[0] if outcomes else ""
    last = costs(outcomes)[-1]
    return f"{figure(last.judges)}: {last}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="run only the features whose names match this expression"
    )
    parser.add_argument("--items", type=int, nargs="+", default=ITEMS, help="numbers of items")
    parser.add_argument("--judges", type=int, nargs="+", default=JUDGES, help="numbers of judges")
    parser.add_argument(
        "--limit", type=float, default=2, help="seconds on the clock for each case (default: %(default)s)"
    )
    options = parser.parse_args()
    features = {name: feature for name, feature in FEATURES.items() if re.search(options.pattern, name)}
    if not features:
        parser.error(f"no feature's name matches {options.pattern!r}; they are: {'; '.join(FEATURES)}")

    print(machine())
    judges, results = sorted(options.judges), {}
    header("Feature", "t", *(f"N = {n:,}" for n in judges), "Growth of time", "Growth of memory")
    for name, feature in features.items():
        if isinstance(warm_up := run_case(feature, simulated(7, 50), 60), Cost):
            feature(simulated(7, 50)[:])()  # now compiled: load it here, where every case inherits it
        results[name] = []
        for n_items in options.items:
            outcomes = run_series(feature, n_items, judges, options.limit) if isinstance(warm_up, Cost) else [warm_up]
            results[name].append(outcomes)
            row(name, n_items, *outcomes, *[""] * (len(judges) - len(outcomes)), *growth_cells(growth(outcomes)))

    print(f"\nThe most judges tried within {duration(options.limit)}, with the time and memory, and the worst growth:")
    header("Feature", *(f"t = {t}" for t in options.items), "Growth of time", "Growth of memory")
    for name, series in results.items():
        row(name, *map(largest, series), *growth_cells(np.fmax.reduce([growth(outcomes) for outcomes in series])))
    sys.exit(any("**failed**" in outcomes for series in results.values() for outcomes in series))


if __name__ == "__main__":
    main()
