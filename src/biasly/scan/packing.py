"""Verdicts as bytes, for checkpoints and for Ray. Stored checkpoints depend on this form."""

import json
import zlib
from collections.abc import Iterable

from biasly.detect.verdict import Scores, Span, Verdict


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
            spans=tuple(
                Span(span["start"], span["end"], tuple(span["labels"]), Scores(**span["scores"]))
                for span in fields["spans"]
            ),
            notes=tuple(fields["notes"]),
            model=fields["model"],
        )
        for fields in json.loads(zlib.decompress(packed))
    ]
