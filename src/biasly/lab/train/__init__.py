"""The training loop, with its teacher, its saved runs and its choice of hardware."""
