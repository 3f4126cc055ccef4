"""Checks on users' input, and printing."""
