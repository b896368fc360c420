"""One self-contained HTML page about a scan. It needs the report extra."""
