"""Bayes factors and tests between groups of judges."""
