"""Everything that decides a scan's verdicts, so that a checkpoint never serves another scan.

Stored checkpoints are compared by these names, so each must keep its spelling and its meaning.
"""

import codecs
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from biasly.scan.scorer import Scorer
from biasly.tables.concat import ConcatTable
from biasly.tables.spool import InputFile


def scan_fingerprint(source: ConcatTable, scorer: Scorer) -> dict[str, Any]:
    tables, settings = source.tables, scorer.settings
    options, has_markup = tables[0].options, any(table.markup for table in tables)
    return {
        # Files are compared by content, so that a copy or a second download is the same input.
        "input": {
            f"file {number}, {Path(name).name}": _sha256(table.path)
            for number, (table, name) in enumerate(source.names.items(), start=1)
        },
        "model": scorer.folder.id,
        "thresholds": dict(scorer.detector.thresholds),
        "policy": {
            "--markup": settings.get("markup") or ("known" if has_markup else "none"),
            "--always-flag": _terms_hash(settings.get("always_flag", ())),
            "--never-count": _terms_hash(settings.get("never_count", ())),
            "--no-short-cut": not settings.get("short_cut", True),
            "--flag-on": list(scorer.changed_flag_on) or False,
        },
        "way of reading": {
            "--text-column": [table.text_name for table in tables],
            "--sheet": [table.layout.sheet_name for table in tables],
            "--format": [table.format for table in tables],
            "--encoding": codecs.lookup(options.encoding).name,
            "--no-header": not options.has_header,
        },
        "number of rows": source.layout.row_count,
    }


def describe_change(name: str, then: Any, now: Any) -> str | None:
    """What differs in one part of the fingerprint and how to undo it, or None if nothing does."""
    if not isinstance(then, dict):
        detail = f", from {then} to {now}" if then != now else ""
    else:
        # A flag that is absent was off.
        keys = [key for key in then | now if then.get(key, False) != now.get(key, False)]
        detail = f" ({', '.join(keys[:5])})" if keys else ""
    remedy = "Put that back as it was."
    if name == "thresholds":
        remedy = "To go on, give: " + " ".join(f"--threshold {k}={v}" for k, v in then.items())
    elif name == "model":
        remedy = (
            "To go on, give the first model's folder as --model, or no --model if it is bundled "
            "now. If it came with an earlier Biasly, it is biasly/models/default in that release."
        )
    return f"the {name} changed since the checkpoint{detail}.\n{remedy}\n" if detail else None


def _sha256(path: InputFile) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _terms_hash(terms: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(sorted(terms)).encode()).hexdigest()
