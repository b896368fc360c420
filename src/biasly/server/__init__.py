"""The HTTP server, with one module for each protocol over one Detector."""
