"""Experiment files. Nothing here imports PyTorch, so that mistakes are reported at once."""
