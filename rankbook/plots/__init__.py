"""Figures from data and results. Each function takes `ax` and returns it."""

from rankbook.plots import votes as votes  # registers the figure of a consensus
from rankbook.plots.bayes import theta_boxes, theta_intervals
from rankbook.plots.checks import bic_curves, observed_expected
from rankbook.plots.effects import covariate_effects
from rankbook.plots.fits import em_trace
from rankbook.plots.heatmaps import pairwise_heatmap, rank_heatmap
from rankbook.plots.polytope import permutohedron
from rankbook.plots.profiles import group_profiles, weight_profiles
from rankbook.plots.projection import biplot
from rankbook.plots.style import plot, use_style

__all__ = [
    "bic_curves",
    "biplot",
    "covariate_effects",
    "em_trace",
    "group_profiles",
    "observed_expected",
    "pairwise_heatmap",
    "permutohedron",
    "plot",
    "rank_heatmap",
    "theta_boxes",
    "theta_intervals",
    "use_style",
    "weight_profiles",
]
