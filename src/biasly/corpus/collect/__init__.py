"""Collects documents from news sites, YouTube, tables and feedback."""
