"""SQLite and PostgreSQL, as the corpus and the review queue both use them."""
