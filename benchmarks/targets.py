"""Time rankbook against its peers and its budgets, and print Markdown tables.

Every call is a public one with default settings. The exit status is 1 if a target is missed.
"""

# isort: off
from timing import duration, figure, header, machine, row, simulate, timed, warm_seconds, yardstick  # sets the threads
# isort: on

import argparse
import math
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import choix
import numpy as np
import pandas as pd
import scipy.linalg
import scipy.stats

import rankbook as rb

HERE = Path(__file__).resolve().parent
SHARED = HERE.parents[1] / "shared"
RECORDED_YARDSTICK = 0.636  # seconds, on the machine where the peers' times were recorded
LATER_YARDSTICK = 0.45  # where those of the regressions and votes were
SLACK = 0.02  # by which a log-likelihood may fall short of a figure that was rounded
TABLE_ITEMS = {"msmix_sports": 8, "msmix_read_genres": 11}  # these files have other columns after the items


# Data


@cache
def load(name):
    """A real data set. Raises FileNotFoundError where it is absent, and never downloads."""
    if name == "croon_political_goals":
        return rb.datasets.political_goals()
    if name.startswith("sushi"):
        folder = os.environ.get("RANKBOOK_SUSHI", SHARED / "data" / "sushi3-2016")
        data = rb.datasets.sushi("b" if name == "sushi_b" else "a", folder)
        return data.restrict(data.items[: int(name[5:])]) if name[5:].isdigit() else data
    table = pd.read_csv(SHARED / "data" / "tables" / f"{name}.csv")
    counts = table.pop("count") if "count" in table else None
    return rb.Rankings.from_ranks(table.iloc[:, : TABLE_ITEMS.get(name)], counts=counts, unranked="last")


def tallied(data):
    """One row for each distinct ranking, with its count."""
    counts = pd.Series(data.counts).groupby(list(data.ranks.to_numpy().T)).sum()
    return rb.Rankings.from_ranks(counts.index.to_frame().to_numpy(), data.items, counts.to_numpy())


def on_copy(function, data, *args, **options):
    """For `warm_seconds`: a call of `function` on a copy of `data`."""
    return lambda: partial(function, data[:], *args, **options)


# Peers. Each returns its CPU seconds and its log-likelihood, which is NaN where it cannot be compared.


def rscript(*arguments):
    command = ["Rscript", HERE / "peers.R", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@cache
def installed():
    """The version of each peer that can be timed here."""
    in_r = rscript().splitlines() if shutil.which("Rscript") else []
    return {name: version(name) for name in ("SciPy", "choix")} | dict(map(str.split, in_r))


def in_r(*arguments):
    seconds, log_likelihood = rscript(*arguments).split()[-2:]
    return float(seconds), math.nan if log_likelihood == "NA" else float(log_likelihood)


def fit_in_r(peer, data, family, groups):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "ranks.csv")
        data.ranks.assign(count=data.counts).to_csv(file, index=False)
        return in_r(peer, "fit", family, groups, file)


def fit_in_choix(data):
    orderings = data.ranks.to_numpy().argsort(axis=1).tolist()
    seconds, scores = warm_seconds(lambda: partial(choix.ilsr_rankings, data.n_items, orderings))
    return seconds, choix.log_likelihood_rankings(orderings, scores)


# Races against a peer


@dataclass
class Race:
    """One task. `ours` and `theirs` each return CPU seconds and a log-likelihood."""

    name: str
    peer: str
    recorded_seconds: float
    recorded_log_likelihood: float
    target: float
    ours: Callable
    theirs: Callable | None  # None for a peer that is never run here


def fit_race(family, groups, name, peer, seconds, log_likelihood, target):
    def data():
        """Both sides get the same input, and these two peers take it tallied."""
        return tallied(load(name)) if peer in ("pmr", "rankdist") else load(name)

    def ours():
        seconds, fit = warm_seconds(on_copy(rb.fit, data(), family, groups=groups, rng=0))
        return seconds, fit.log_likelihood

    def theirs():
        return fit_in_choix(data()) if peer == "choix" else fit_in_r(peer, data(), family, groups)

    title = f"{family}, {f'{groups} groups, ' * (groups > 1)}{name}"
    return Race(title, peer, seconds, log_likelihood, target, ours, theirs)


def draw_race(distance, n_items, draws, concentration, peer, recorded_rate, target):
    def ours():
        model = rb.Mallows(list(range(n_items)), concentration, distance)
        return warm_seconds(lambda: partial(model.sample, draws, rng=0))[0], math.nan

    theirs = partial(in_r, peer, "draw", distance, n_items, draws, concentration)
    return Race(
        f"{draws:,} {distance} draws, t = {n_items}", peer, draws / recorded_rate, math.nan, target, ours, theirs
    )


def vmf_race():
    def ours():
        return warm_seconds(on_copy(rb.vmf_estimate, load("sushi")))[0], math.nan

    def theirs():
        data = load("sushi")
        points = data.ranks.to_numpy() @ scipy.linalg.helmert(data.n_items).T
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        seconds, (_, kappa) = warm_seconds(lambda: partial(scipy.stats.vonmises_fisher.fit, points))
        np.testing.assert_allclose(rb.vmf_estimate(data).kappa, kappa, rtol=1e-6)
        return seconds, math.nan

    return Race("vMF estimate, sushi", "SciPy", 0.00075, math.nan, 2, ours, theirs)


def coded_sushi():
    """Sushi set A with gender, age band and region as numbers."""
    data = load("sushi")
    judges = data.judges
    age = pd.factorize(judges.age, sort=True)[0]
    return data.assign(gender=1 * (judges.gender == "female"), age=age, region=1 * (judges.region == "West"))


def with_covariates():
    data = coded_sushi()
    return data, "gender + age + region", None


def with_features():
    folder = os.environ.get("RANKBOOK_SUSHI", SHARED / "data" / "sushi3-2016")
    return load("sushi_b"), "0", rb.datasets.sushi_features("b", folder)[["roll", "lightness", "eaten", "price"]]


def with_design():
    row = np.arange(len(load("sushi")))
    return load("sushi").with_design(1 + row % 5 / 2, clusters=row // 10), "1", None


def regression_race(name, task, seconds, log_likelihood, target):
    """Plackett–Luce with standard errors, against the Cox model with a stratum for each judge, which is the same."""

    def fit_with_errors(data, formula, features):
        regression = rb.regress(data, formula, "plackett-luce", features)
        regression.intervals()
        return regression

    def ours():
        data, formula, features = task()
        seconds, regression = warm_seconds(on_copy(fit_with_errors, data, formula, features))
        total = data.design.weights.sum() if data.design else data.n_judges  # the peer does not scale the weights
        return seconds, regression.log_likelihood * total / data.effective_size

    def theirs():
        data, formula, features = task()
        long = data.to_long()
        if features is None:
            items = pd.get_dummies(long["item"], drop_first=True, dtype=float)
            terms = [term for term in formula.split(" + ") if term != "1"]
            columns = np.hstack([items, *(items.mul(long[term], axis=0) for term in terms)])
        else:
            columns = features.loc[long["item"]].to_numpy(float)
        leading = long.filter(["judge", "rank", "design:weight", "design:cluster"])
        with tempfile.TemporaryDirectory() as folder:
            leading.join(pd.DataFrame(columns)).to_csv(Path(folder, "long.csv"), index=False)
            return in_r("survival", "regress", "plackett-luce", Path(folder, "long.csv"))

    return Race(name, "survival", seconds * RECORDED_YARDSTICK / LATER_YARDSTICK, log_likelihood, target, ours, theirs)


def vote_race(rule, seconds, target):
    """A voting rule on Dublin West, against a recorded time alone."""

    def ours():
        data = rb.datasets.dublin_west(SHARED / "data" / "preflib")
        return warm_seconds(on_copy(rb.consensus, data, rule))[0], math.nan

    scaled = seconds * RECORDED_YARDSTICK / LATER_YARDSTICK
    return Race(f"consensus by {rule}, Dublin West", "pref_voting", scaled, math.nan, target, ours, None)


# A log-likelihood is NaN where the peer's fit has a negative weight, or is that of a continuous approximation.
RACES = [
    fit_race("weighted-rho2", 1, "sushi6", "pmr", 30.7, math.nan, 300),
    fit_race("weighted-kendall", 1, "sushi8", "rankdist", 50.3, math.nan, 200),
    fit_race("weighted-kendall", 2, "apa_complete", "rankdist", 67.6, -26801.23, 50),
    fit_race("kendall", 3, "sushi", "rankdist", 98, -69244.75, 100),
    fit_race("kendall", 1, "sushi", "PerMallows", 0.06, -71374.29, 10),
    fit_race("rho2", 6, "sushi", "MSmix", 4.3, -68856.10, 3),
    fit_race("rho2", 1, "msmix_read_genres", "MSmix", 14.0, -4973.53, 100),
    fit_race("angle", 6, "sushi", "movMF", 2.5, math.nan, 2),
    fit_race("plackett-luce", 1, "sushi", "choix", 0.59, -71211.60, 10),
    regression_race("regression, 36 coefficients, sushi", with_covariates, 0.97, -70777.91, 10),
    regression_race("regression, 4 features, sushi set B", with_features, 0.107, -71896.59, 2),
    regression_race("regression, weights and clusters, sushi", with_design, 0.3, -142468.84, 10),
    vote_race("irv", 5.0, 100),
    vote_race("kemeny", 2.7, 100),
    vmf_race(),
    draw_race("kendall", 10, 100_000, 0.3, "PerMallows", 1.8e6, 2),
    draw_race("kendall", 100, 10_000, 0.05, "PerMallows", 100e3, 2),
    draw_race("rho2", 10, 10_000, 0.05, "MSmix", 16.7e3, 100),
]


def recorded_fits():
    """A race for each task of peer_fits.csv: against its fastest peer, to the best log-likelihood of any."""
    table = pd.read_csv(SHARED / "peer_fits.csv")
    table["log_likelihood"] = table.log_likelihood.where(table.relation == "at least")
    races = []
    for task, peers in table.groupby(["family", "groups", "data"], sort=False):
        fastest = peers.loc[peers.cpu_seconds.idxmin()]
        races.append(fit_race(*task, fastest.peer, fastest.cpu_seconds, peers.log_likelihood.max(), 2))
    return races


def verdict(shortfall, faults):
    """Whether the target is met, and if not, why. `shortfall` is above 1 when the time is too long."""
    faults = [f"{shortfall:.2f}× too slow"] * bool(shortfall > 1) + faults
    return f"**missed**: {'; '.join(faults)}" if faults else "met"


def run_race(race, unit, live):
    seconds, reached = race.ours()
    if race.peer in (installed() if live else ("SciPy", "choix")):
        (peer_seconds, peer_reached), source = race.theirs(), ""
    else:
        peer_seconds, peer_reached, source = race.recorded_seconds * unit / RECORDED_YARDSTICK, math.nan, " (scaled)"
    to_reach = np.fmax(race.recorded_log_likelihood, peer_reached)
    ratio = peer_seconds / seconds
    too_low = not (math.isnan(to_reach) or reached >= to_reach - SLACK)
    return (
        race.peer,
        duration(peer_seconds) + source,
        duration(seconds),
        f"{figure(ratio)}×",
        f"{race.target}×",
        *(
            "" if math.isnan(value) else f"{value:.2f}"
            for value in (peer_reached, race.recorded_log_likelihood, reached)
        ),
        verdict(race.target / ratio, ["lower likelihood"] * bool(too_low)),
    )


# Budgets, for what no peer does. Each returns its CPU seconds, a remark, and a list of faults.

WEIGHTED = ["weighted-footrule", "weighted-kendall", "weighted-rho2", "weighted-rho"]
# The lowest BIC known on the political goals for 1, 1 + noise, 2, 2 + noise and 3 groups
BEST_BIC = [
    [13174.30, 13172.96, 12806.18, 12696.65, 12670.74],
    [12974.28, 12943.44, 12781.98, 12685.95, 12660.17],
    [12921.97, 12863.46, 12787.28, 12691.63, 12669.94],
    [13011.21, 13018.93, 12754.03, 12696.27, 12678.30],
]
# It allows more where a weight runs off to infinity, so that the lowest value is never quite reached.
BIC_SLACK = [[0.1, 0.1, 0.5, 0.5, 0.1], [0.1, 0.1, 0.5, 0.1, 0.1], [0.1, 0.1, 0.5, 0.1, 0.1], [0.1, 0.1, 0.5, 0.5, 0.1]]


def bayes_factor(expected, tolerance, **options):
    seconds, result = warm_seconds(
        lambda: partial(rb.bayes_factor, *load("sushi").groupby("region").values(), **options)
    )
    return seconds, f"log10 B21 = {result.log10:.3f}", ["wrong value"] * (not abs(result.log10 - expected) <= tolerance)


def posterior(data, **options):
    seconds, result = warm_seconds(on_copy(rb.posterior, data(), rng=0, **options))
    return seconds, f"mean of κ = {np.mean(result.kappa):.2f}", []


def fit(data, family, groups=1, to_reach=-math.inf):
    seconds, result = warm_seconds(on_copy(rb.fit, data(), family, groups=groups, rng=0))
    faults = ["lower likelihood"] * (not result.log_likelihood >= to_reach - SLACK)
    return seconds, f"log-likelihood {result.log_likelihood:.2f}", faults + ["not converged"] * (not result.converged)


def continuous_regression():
    data = load("sushi")
    data = data.assign(seconds=np.log(data.judges.time_taken + np.random.default_rng(0).random(len(data))))
    seconds, regression = warm_seconds(on_copy(rb.regress, data, "seconds"))
    return seconds, f"log-likelihood {regression.log_likelihood:.2f}", []


def bic_table():
    def table(data):
        models = [(1, False), (1, True), (2, False), (2, True), (3, False)]
        return [[rb.fit(data, family, groups=g, noise=noise, rng=0).bic for g, noise in models] for family in WEIGHTED]

    seconds, bic = warm_seconds(on_copy(table, rb.datasets.political_goals()))
    matched = int((np.subtract(bic, BEST_BIC) <= BIC_SLACK).sum())
    return seconds, f"{matched} of 20 at the best known BIC", ["higher BIC"] * (matched < 20)


def python(code, **environment):
    """The CPU seconds of a new Python process, and what it printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-c", code]
    done = subprocess.run(
        command, cwd=HERE, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout


def build_and_fit(family, groups):
    """Print the seconds to build `Rankings` from a million rows and fit them. `million` runs this in a new process."""
    rb.fit(simulate(10, 100, groups), family, groups=groups, rng=0)
    ranks = simulate(10, 1_000_000, groups).ranks.to_numpy()
    print(timed(lambda: rb.fit(rb.Rankings.from_ranks(ranks), family, groups=groups, rng=0))[0])


def million(family, groups):
    code = f"import targets, timing; targets.build_and_fit({family!r}, {groups}); print(timing.memory('VmHWM'))"
    seconds, peak = map(float, python(code)[1].split())
    return seconds, f"{peak:.0f} MB for the whole process", ["over 1 GB"] * (peak > 1000)


def later_process(code):
    python(code)
    return float(np.median([python(code)[0] for _ in range(3)])), "", []


def first_process(code):
    with tempfile.TemporaryDirectory() as empty:
        return python(code, NUMBA_CACHE_DIR=empty)[0], "", []


SUSHI = partial(load, "sushi")
FIRST_FIT = "import rankbook as rb; rb.fit(rb.datasets.political_goals(), 'weighted-footrule', rng=0)"
# The task, its budget in yardsticks, and how to run it
BUDGETS = [
    ("vMF Bayes factor, sushi", 0.02, partial(bayes_factor, 11.533, 0.001, method="vmf")),
    ("VI posterior, sushi", 0.02, partial(posterior, SUSHI, method="vi")),
    ("default posterior, sushi", 2, partial(posterior, SUSHI)),
    ("default Bayes factor, sushi", 2, partial(bayes_factor, 17.01, 0.001)),
    ("exact Bayes factor, sushi", 2, partial(bayes_factor, 10.00, 0.1, method="exact", rng=0)),
    (
        "weighted-footrule, 3 groups, political goals",
        2,
        partial(fit, rb.datasets.political_goals, WEIGHTED[0], 3, -6281.304),
    ),
    ("BIC table, 4 distances by 5 mixtures, political goals", 40, bic_table),
    ("weighted-footrule, 4 groups, sushi", 20, partial(fit, SUSHI, WEIGHTED[0], 4)),
    *[
        (f"{family}, t = {t}, 1,000 simulated judges", budget, partial(fit, partial(simulate, t, 1000, 1), family))
        for t, budget in [(15, 10), (20, 100)]
        for family in WEIGHTED[:2]
    ],
    ("thurstone, sushi", 2.8, partial(fit, SUSHI, "thurstone", 1, -70721.494)),
    ("angle regression on a continuous covariate, sushi", 5, continuous_regression),
    ("posterior, sushi set B, East", 60, partial(posterior, lambda: load("sushi_b").groupby("region")["East"])),
    *[
        (f"{family}, {title}, t = 10, a million simulated judges", budget, partial(million, family, groups))
        for title, groups, budget in [("1 group", 1, 3), ("4 groups", 4, 100)]
        for family in ("angle", "weighted-footrule")
    ],
    ("start-up: import rankbook", 1.5, partial(later_process, "import rankbook")),
    ("start-up: import and first fit in a later process", 4, partial(later_process, FIRST_FIT)),
    ("start-up: import and first fit ever, with compilation", 40, partial(first_process, FIRST_FIT)),
]


def run_budget(budget, task, unit):
    seconds, remark, faults = task()
    return duration(seconds), figure(seconds / unit), budget, remark, verdict(seconds / unit / budget, faults)


def report(columns, tasks, pattern):
    """Print a table of the tasks whose names match, and return their verdicts."""
    tasks = [(name, run) for name, run in tasks if re.search(pattern, name)]
    if tasks:
        header("Task", *columns, "Verdict")
    verdicts = []
    for name, run in tasks:
        blanks = [""] * len(columns)
        try:
            cells = run()
        except FileNotFoundError:
            cells = [*blanks, "skipped: its data set is not in ../shared/data"]
        except Exception as error:  # one failure should not cost the rest of a long run
            traceback.print_exc()
            print(getattr(error, "stderr", None) or "", file=sys.stderr)
            cells = [*blanks, f"**missed**: it failed with {type(error).__name__}"]
        row(name, *cells)
        verdicts.append(cells[-1])
    return verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the tasks whose names match this expression")
    parser.add_argument("--all-fits", action="store_true", help="also run every task of ../shared/peer_fits.csv")
    parser.add_argument("--no-r", action="store_true", help="scale the R packages' recorded times, even if installed")
    options = parser.parse_args()

    unit, live = yardstick(), not options.no_r
    print(machine(), f"One yardstick, `sum(i * i for i in range(10_000_000))`, is {unit:.3f} s.")
    if live:
        print("Peers installed:", ", ".join(map(" ".join, installed().items())) + ".")
    print(f"A time marked (scaled) was recorded where a yardstick is {RECORDED_YARDSTICK} s, and is scaled to match.")

    def race_table(races):
        columns = ["Peer", "Its time", "Our time", "Ratio", "Target", "Its log-likelihood", "Best recorded", "Ours"]
        return report(columns, [(race.name, partial(run_race, race, unit, live)) for race in races], options.pattern)

    verdicts = race_table(RACES)
    budgets = [(name, partial(run_budget, budget, task, unit)) for name, budget, task in BUDGETS]
    verdicts += report(["Time", "Yardsticks", "Budget", "Result"], budgets, options.pattern)
    if options.all_fits and (SHARED / "peer_fits.csv").exists():
        verdicts += race_table(recorded_fits())
    elif options.all_fits:
        print("\nThe further fits are skipped: ../shared/peer_fits.csv is not here.")
    if not verdicts:
        parser.error(f"no task's name matches {options.pattern!r}")
    met, missed, skipped = (
        sum(word in text.split(":")[0] for text in verdicts) for word in ("met", "missed", "skipped")
    )
    print(f"\n{met} met, {missed} missed, {skipped} skipped.")
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
