"""One `write(path, layout, rows, ...)` per output format."""
