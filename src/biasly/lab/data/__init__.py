"""Rows to learn from: corpora, users' tables, splits, duplicates and batches."""
