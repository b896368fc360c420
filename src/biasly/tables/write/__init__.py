"""One module with a `write` function for each output format."""
