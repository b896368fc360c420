"""People's own corpora: collecting, labelling, agreement, and reading labelled tables."""
