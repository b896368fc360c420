"""One module for each platform's export. Each gives a row for every message."""
