"""The corpus's database."""

from pathlib import Path

from biasly.corpus.store import schema
from biasly.database.engine import Database


class Corpus(Database):
    noun, flag, how_to_start = "corpus", "--db", "biasly corpus import, crawl or youtube"
    metadata = schema.metadata
    migrations = Path(__file__).with_name("migrations")
    version_table = "biasly_version"
    advisory_lock_id = int.from_bytes(b"biasly")
