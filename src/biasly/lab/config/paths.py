"""Where the lab keeps things: always outside the checkout."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Checkpoints, trained weights and translations."""
    return Path(os.environ.get("BIASLY_CACHE") or "~/.cache/biasly").expanduser()


def corpora_folder() -> Path:
    return Path(os.environ.get("BIASLY_CORPORA") or cache_folder() / "corpora").expanduser()
