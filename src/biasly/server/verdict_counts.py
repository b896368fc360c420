"""Counts verdicts by label and language, for /metrics."""

from dataclasses import fields
from typing import Self

from prometheus_client import Counter

from biasly.detect.batcher import Steps
from biasly.detect.pipeline import Pipeline
from biasly.detect.verdict import Verdict

_VERDICTS = Counter("biasly_verdicts", "Verdicts reached.", ["flagged", "language"])
_LABELS = Counter("biasly_verdict_labels", "Verdicts that have a label.", ["label", "language"])


class CountingPipeline(Pipeline):
    """It counts each verdict, whichever route asked for it."""

    @classmethod
    def of(cls, pipeline: Pipeline) -> Self:
        return cls(*(getattr(pipeline, field.name) for field in fields(pipeline)))

    def steps(self, text: str) -> Steps[Verdict]:
        verdict = yield from super().steps(text)
        language = verdict.language or "unknown"
        _VERDICTS.labels(str(verdict.flagged).lower(), language).inc()
        for label in verdict.labels:
            _LABELS.labels(label, language).inc()
        return verdict
