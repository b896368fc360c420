"""NumPy formulas that several packages share."""
