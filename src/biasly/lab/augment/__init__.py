"""Data augmentation: transformations that make new training rows from existing ones."""
