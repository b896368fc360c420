"""Turns a finished run into a model folder. pipeline.py calls each step in order."""
