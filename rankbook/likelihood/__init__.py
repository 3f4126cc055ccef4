"""The probability of any kind of row, and what a family of models provides."""
