"""Statistics and metrics in NumPy, which several packages share."""
