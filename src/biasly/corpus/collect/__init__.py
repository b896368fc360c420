"""Where documents come from: sites, YouTube, tables and feedback."""
