"""HTTP: one module for each protocol, over one queue."""
