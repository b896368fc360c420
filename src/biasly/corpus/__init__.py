"""People's own labelled tables."""
