"""Small networks that an export fits on a trained encoder's states, which stay as they are."""
