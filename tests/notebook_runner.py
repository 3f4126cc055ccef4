"""Run a notebook's cells in an IPython shell.

A fork server imports this module once, and each notebook gets a new process forked from it. The notebook starts with an
empty namespace and without rankbook, as in a fresh kernel, but does not wait for the libraries below.
"""

import importlib
import json
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

import numba
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

for library in ("pandas", "scipy.optimize", "scipy.special", "scipy.stats", "matplotlib.pyplot", "seaborn", "joblib"):
    importlib.import_module(library)
numba.njit(lambda: 0)()  # Numba loads most of itself at its first compilation


class StrictShell(InteractiveShell):
    """Notices the errors that IPython only prints: those in a `_repr_html_`, a figure's drawing or a widget."""

    failed = False

    def showtraceback(self, *args, **kwargs):
        self.failed = True
        super().showtraceback(*args, **kwargs)

    def enable_gui(self, gui=None):
        """Inline figures need no event loop."""


def run(notebook: Path, log: Path) -> None:
    """Exit with status 0 if every cell runs, and write all that they print to `log`."""
    os.chdir(notebook.parent)
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    sys.stdout = sys.stderr = log.open("w", encoding="utf-8", buffering=1)
    with tempfile.TemporaryDirectory() as profile:
        config = Config({"HistoryManager": {"enabled": False}})
        shell = StrictShell.instance(config=config, ipython_dir=profile, colors="nocolor")
        shell.display_formatter.active_types = shell.display_formatter.format_types
        shell.enable_matplotlib("inline")
        for cell in cells:
            if cell["cell_type"] == "code" and not shell.failed:
                result = shell.run_cell("".join(cell["source"]), store_history=True)
                shell.failed |= not result.success
    for idle_worker in multiprocessing.active_children():
        idle_worker.terminate()
    sys.exit(int(shell.failed))
