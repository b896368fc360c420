"""Fits a model to a site's own labels, without PyTorch."""
