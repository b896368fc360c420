"""A detector over a table."""

from biasly.scan.run import Progress, scan_file
from biasly.scan.summary import Summary

__all__ = ["Progress", "Summary", "scan_file"]
