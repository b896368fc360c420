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
            "--no-short-cut": not settings.get("short_cut", True),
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


def describe_change(name: str, then: Any, now: Any) -> str | None:
    """What differs in one part of the identity and how to undo it, or None if nothing does."""
    if not isinstance(then, dict):
        detail = f", from {then} to {now}" if then != now else ""
    else:
        # A flag that is absent was off.
        keys = [key for key in then | now if then.get(key, False) != now.get(key, False)]
        detail = f" ({', '.join(keys[:5])})" if keys else ""
    remedy = "Put that back as it was."
    if name == "thresholds":
        remedy = "To go on, give: " + " ".join(f"--threshold {k}={v}" for k, v in then.items())
    return f"the {name} changed since the checkpoint{detail}.\n{remedy}\n" if detail else None


def _sha256(path: InputFile) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(terms: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(sorted(terms)).encode()).hexdigest()
