"""A run's metrics, and comparisons of several experiments over seeds, folds and settings."""
