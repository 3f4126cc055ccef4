"""Figures from data and results. Each function takes `ax` and returns it."""

from rankbook.plots.heatmaps import pairwise_heatmap, rank_heatmap
from rankbook.plots.projection import biplot
from rankbook.plots.style import plot, use_style

__all__ = ["biplot", "pairwise_heatmap", "plot", "rank_heatmap", "use_style"]
