"""The quality suites: which rows, which score, which figure, and the floor for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from biasly import Verdict
from biasly.detect.labels import Label
from biasly.lab.data.corpora import load_corpus
from biasly.lab.data.example import Example, Split
from biasly.scan.evaluate import compare


@dataclass(frozen=True)
class Suite:
    name: str
    corpus: str
    label: Label
    figure: Literal["accuracy", "macro F1", "AUROC", "flagged"]
    floor: float | None = None  # percent; for "flagged", a ceiling
    keep: Callable[[Example], bool] = lambda row: True

    def rows(self, split: Split) -> list[Example]:
        return [row for row in load_corpus(self.corpus) if row.split == split and self.keep(row)]

    def measure(self, rows: Sequence[Example], verdicts: Sequence[Verdict]) -> float:
        """The figure, in percent."""
        if self.figure == "flagged":
            return 100 * fmean(self.label in verdict.labels for verdict in verdicts)
        found = compare([bool(row.has(self.label)) for row in rows], verdicts, self.label)
        if self.figure == "AUROC":
            return 100 * found.auroc
        confusion = found.confusion
        return 100 * (confusion.accuracy if self.figure == "accuracy" else confusion.macro_f1)

    def is_met(self, figure: float) -> bool:
        if self.floor is None:
            return True
        return figure <= self.floor if self.figure == "flagged" else figure >= self.floor


def _racist_or_normal(row: Example) -> bool:
    majority = row.tags["majority"]
    return majority == "normal" or (majority == "hatespeech" and row.tags["target"] == "race")


def _natural_sample(row: Example) -> bool:
    return row.split == "dev" or row.tags.get("sample") == "validation"


def _tagged(tag: str, value: str) -> Callable[[Example], bool]:
    return lambda row: row.tags.get(tag) == value


_AAE, _SAE = _tagged("dialect", "aave"), _tagged("dialect", "sae")
_COUNTER_SPEECH = _tagged("kind", "counter-speech")

SUITES = [
    Suite("HateCheck", "hatecheck", "hate", "accuracy", 80),
    Suite("DynaHate", "dynahate", "hate", "accuracy", 67),
    Suite("EDOS", "edos", "sexism", "macro F1", 76),
    Suite("HateXplain racism", "hatexplain", "racism", "macro F1", 84, _racist_or_normal),
    Suite("Fox News comments", "fox_news_comments", "hate", "AUROC", 75),
    Suite("Civil Comments", "civil_comments", "toxicity", "AUROC", 91, _natural_sample),
    Suite("African-American English", "aave_pairs", "hate", "flagged", 10, _AAE),
    Suite("WikiText paragraphs", "wikitext", "hate", "flagged", 1),
    Suite("GoEmotions, calm rows", "goemotions", "hate", "flagged", 3, _tagged("mood", "calm")),
    # The field's known false alarms, which have no floor.
    Suite("The same tweets in Standard English", "aave_pairs", "hate", "flagged", keep=_SAE),
    Suite("African-American English", "aave_pairs", "toxicity", "flagged", keep=_AAE),
    Suite("The same tweets in Standard English", "aave_pairs", "toxicity", "flagged", keep=_SAE),
    *(
        Suite(name, corpus, label, "flagged", keep=keep)
        for name, corpus, keep in (
            ("CAD counter-speech", "cad", _COUNTER_SPEECH),
            (
                "Non-toxic news comments that name a group",
                "civil_comments",
                lambda row: "identity" in row.tags and not row.has("toxicity"),
            ),
        )
        for label in ("hate", "toxicity")
    ),
]


def suite_rows(name: str, split: Split) -> list[Example]:
    """Suites of one name differ only in their label."""
    return next(suite for suite in SUITES if suite.name == name).rows(split)
