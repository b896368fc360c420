"""Corpora, training and export. Needs the `lab` extra."""
