"""Where people label: our own page, or Mechanical Turk."""
