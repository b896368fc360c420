"""Collects, stores and labels a corpus, and reads users' labelled tables."""
