"""Figures from data and results."""

from rankbook.plots.style import plot, use_style

__all__ = ["plot", "use_style"]
