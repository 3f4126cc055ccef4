"""Frozen distributions, and each family's M-step."""
