"""Ctrl-C comes out as a KeyboardInterrupt, even from inside a compiled loop."""

import signal

import numpy as np
import pytest

import rankbook as rb
from rankbook.numerics import lattice
from rankbook.numerics.rows import Rows


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_signal_during_a_fit_is_a_keyboard_interrupt():
    data = rb.Mallows(range(18), 0.3, "kendall").sample(200, 0)
    rb.fit(data.restrict(range(5)), "weighted-kendall", starts=1)  # compiles the loops
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in (0.1, 0.15, 0.2):  # nearly all of this fit's time is spent in the lattice
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                rb.fit(data, "weighted-kendall", groups=3)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_a_sweep_in_pieces_equals_the_whole(monkeypatch):
    rng = np.random.default_rng(0)
    ranks = rng.permuted(np.tile([1, 2, 3, 0, 0, 0], (9, 1)), axis=1).astype(np.int16)
    arguments = rng.random((6, 6)), rng.random((6, 6)), Rows(ranks, np.arange(9) > 2), rng.random(9)
    whole = lattice.sweep(*arguments)
    monkeypatch.setattr(lattice, "_EDGES_AT_ONCE", 100)
    for part, expected in zip(lattice.sweep(*arguments), whole, strict=True):
        np.testing.assert_allclose(part, expected)
