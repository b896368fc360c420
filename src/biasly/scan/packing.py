"""Verdicts as bytes, for checkpoints and for Ray. Stored checkpoints depend on this form."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

from biasly.detect.verdict import Scores, Span, Verdict, Words


def pack(verdicts: Iterable[Verdict]) -> bytes:
    return zlib.compress(json.dumps([verdict.to_dict() for verdict in verdicts]).encode())


def unpack(packed: bytes) -> list[Verdict]:
    return [
        Verdict(
            flagged=fields["flagged"],
            labels=tuple(fields["labels"]),
            scores=Scores(**fields["scores"]),
            severity=fields["severity"],
            confidence=fields["confidence"],
            spans=tuple(map(_span, fields["spans"])),
            notes=tuple(fields["notes"]),
            model=fields["model"],
        )
        for fields in json.loads(zlib.decompress(packed))
    ]


def _span(fields: dict[str, Any]) -> Span:
    words, groups = fields.get("words"), fields.get("groups")
    return Span(
        fields["start"],
        fields["end"],
        tuple(fields["labels"]),
        Scores(**fields["scores"]),
        None if words is None else tuple(Words(**run) for run in words),
        None if groups is None else tuple(groups),
    )
