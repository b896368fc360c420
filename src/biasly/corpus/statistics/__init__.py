"""The Biasly paper's statistics and plots, for each source."""
