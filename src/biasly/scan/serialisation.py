"""Verdicts as bytes, for checkpoints and for Ray. Stored checkpoints depend on this form."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

from biasly.detect.verdict import Scores, Span, Verdict, Words


def serialise(verdicts: Iterable[Verdict]) -> bytes:
    return zlib.compress(json.dumps([verdict.to_dict() for verdict in verdicts]).encode())


def deserialise(data: bytes) -> list[Verdict]:
    return list(json.loads(zlib.decompress(data), object_hook=_from_dict))


def _from_dict(fields: dict[str, Any]) -> Verdict | Span | Words | Scores:
    """Tells the objects apart by their keys, which is safe since no label is called "labels"."""
    fields = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
    if "labels" in fields:
        return Verdict(**fields) if "spans" in fields else Span(**fields)
    return Words(**fields) if fields.keys() == {"start", "end"} else Scores(**fields)
