"""Rankings of named items, and their description."""
