"""Measurements of the product. Run each from the root: python -m benchmarks.quality"""
