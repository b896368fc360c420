"""One `Source` per input format."""
