"""Several experiments side by side, over seeds, folds and swept settings."""
