"""The labelling page, and batches for other labelling tools."""
