"""Cleans collected text, splits it into sentences and finds duplicates."""
