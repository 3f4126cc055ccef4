"""Posteriors of the angle model."""
