"""Run a notebook's cells in an IPython shell.

A fork server imports this module once, and each notebook gets a new process forked from it. The notebook starts with an
empty namespace and without rankbook, as in a fresh kernel, but does not wait for the libraries below.
"""

import gc
import importlib
import json
import multiprocessing
import os
import re
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numba
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from shared_kernels import share_kernels
from traitlets.config import Config

for library in (
    *("pandas", "scipy.optimize", "scipy.special", "scipy.stats", "seaborn", "joblib", "tqdm", "narwhals"),
    *("chardet", "clevercsv", "rdata", "ipywidgets", "matplotlib_inline.backend_inline", "formulaic", "openpyxl"),
):
    importlib.import_module(library)
numba.njit(lambda: 0)()  # Numba loads most of itself at its first compilation
Figure(layout="constrained").add_subplot(title="$x$").figure.draw_without_rendering()  # and Matplotlib at a drawing
gc.freeze()  # a collection that visited all this would make each process copy its pages

LARGEST_PICTURE = 2**16  # pixels on a side


class StrictShell(InteractiveShell):
    """Notices the errors that IPython only prints: those in a `_repr_html_`, a figure's drawing or a widget."""

    failed = False

    def showtraceback(self, *args, **kwargs):
        self.failed = True
        super().showtraceback(*args, **kwargs)

    def enable_gui(self, gui=None):
        """Inline figures need no event loop."""


def draw_once(figure):
    """Draw a figure and measure the picture that Jupyter would crop from it. Saving that would draw it twice."""
    figure.canvas.draw()
    width, height = figure.get_tightbbox().size * figure.dpi
    assert width < LARGEST_PICTURE and height < LARGEST_PICTURE, f"the figure spans {width:.0f} × {height:.0f} pixels"


def run(notebook: Path, log: Path) -> None:
    """Exit with status 0 if every cell runs, and write all that they print to `log`."""
    os.chdir(notebook.parent)
    text = notebook.read_text(encoding="utf-8")
    exported = re.search(r'default_exp(?: |": ")([\w.]+)', text)  # as a directive, or in the metadata
    sys.stdout = sys.stderr = log.open("w", encoding="utf-8", buffering=1)
    with tempfile.TemporaryDirectory() as profile:
        config = Config({"HistoryManager": {"enabled": False}})
        shell = StrictShell.instance(config=config, ipython_dir=profile, colors="nocolor")
        shell.display_formatter.active_types = shell.display_formatter.format_types
        shell.enable_matplotlib("inline")
        shell.display_formatter.formatters["image/png"].for_type(Figure, draw_once)
        plt.uninstall_repl_displayhook()  # it would draw each figure once more, just before it is shown
        for cell in json.loads(text)["cells"]:
            if cell["cell_type"] == "code" and not shell.failed:
                result = shell.run_cell("".join(cell["source"]), store_history=True)
                shell.failed |= not result.success
                if exported:
                    share_kernels(shell.user_ns, f"rankbook.{exported[1]}")
    for idle_worker in multiprocessing.active_children():
        idle_worker.terminate()
    sys.exit(int(shell.failed))
