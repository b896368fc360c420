"""Builds a self-contained HTML report on a scan. This package needs the report extra."""
