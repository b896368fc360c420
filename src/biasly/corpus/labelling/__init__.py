"""Where people label: our own page, or Label Studio."""
