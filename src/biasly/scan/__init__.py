"""A detector over tables: scanning, resuming, Ray, evaluating and the report."""
