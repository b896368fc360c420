"""Experiment files. Nothing here imports PyTorch, so that a mistake is named at once."""
