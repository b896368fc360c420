"""One `write` per output format."""
