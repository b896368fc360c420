"""All that decides a scan's verdicts, so that a checkpoint is never used for another scan.

A stored checkpoint is compared by these names: keep each one, with its meaning.
"""

import codecs
import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from biasly.scan.scorer import Scorer
from biasly.tables.joined import Joined
from biasly.tables.spool import InputFile


def identity_of(joined: Joined, names: Mapping[InputFile, str], scorer: Scorer) -> dict[str, Any]:
    tables, settings = joined.tables, scorer.settings
    options = tables[0].options
    return {
        # By content, so that a copy or a second download is the same input.
        "input": {
            f"file {number}, {Path(names[table.path]).name}": _sha256(table.path)
            for number, table in enumerate(tables, start=1)
        },
        "model": scorer.folder.id,
        "thresholds": dict(scorer.detector.thresholds),
        "policy": {
            "--markup": settings.get("markup", "none"),
            "--always-flag": _digest(settings.get("always_flag", ())),
            "--never-count": _digest(settings.get("never_count", ())),
            **({} if settings.get("short_cut", True) else {"--no-short-cut": True}),
        },
        "way of reading": {
            "--text-column": [table.text_name for table in tables],
            "--sheet": [table.layout.sheet_name for table in tables],
            "--format": [table.format for table in tables],
            "--encoding": codecs.lookup(options.encoding).name,
            "--no-header": not options.has_header,
        },
        "number of rows": joined.layout.row_count,
    }


def _sha256(path: InputFile) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(terms: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(sorted(terms)).encode()).hexdigest()
