"""What both benchmarks share: one thread, a clock, simulated rankings and Markdown tables.

Import this before NumPy, which reads the number of threads as it loads.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
os.environ.update(MPLBACKEND="agg", TQDM_DISABLE="1")

import platform
import re
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np

import rankbook as rb


def timed(call):
    """The CPU seconds of one call, and its result."""
    began = time.process_time()
    result = call()
    return time.process_time() - began, result


def warm_seconds(prepare):
    """The mean CPU seconds of a call after a first one, over half a second or 100 calls, and the call's result.

    `prepare()` is not timed. It returns the call, on new input each time, so that none finds work cached on its data.
    """
    prepare()()
    runs = []
    while sum(runs) < 0.5 and len(runs) < 100:
        seconds, result = timed(prepare())
        runs.append(seconds)
    return sum(runs) / len(runs), result


def yardstick():
    """The CPU seconds of a fixed loop, by which times on different machines are compared."""
    return min(timed(lambda: sum(i * i for i in range(10_000_000)))[0] for _ in range(3))


def simulate(n_items, n_judges, camps=2):
    """Seeded rankings that follow none of rankbook's models: a judge ranks their camp's scores plus normal noise."""
    rng = np.random.default_rng([n_items, camps])
    scores = rng.normal(size=(camps, n_items))
    camp = rng.choice(camps, n_judges, p=np.arange(1, camps + 1) * 2 / (camps * (camps + 1)))
    ranks = (scores[camp] + rng.normal(size=(n_judges, n_items))).argsort(axis=1).argsort(axis=1) + 1
    return rb.Rankings.from_ranks(ranks, [f"item {i + 1}" for i in range(n_items)], judges={"camp": camp})


def memory(field):
    """Megabytes of this process in memory: "VmRSS" now, or "VmHWM" at its peak. Linux only."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def machine():
    """A sentence that names the hardware and the libraries."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas", "Numba"))
    return (
        f"CPU time on one core of {model[1] if model else platform.machine()}; "
        f"rankbook {rb.__version__}, Python {platform.python_version()}, {libraries}."
    )


def figure(value):
    """Three significant digits, with no exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds):
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(1000 * seconds)} ms"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))
