"""Array mathematics on rankings that have no names."""
