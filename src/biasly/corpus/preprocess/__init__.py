"""From a collected text to sentences that are worth labelling."""
