"""The quality suites: which rows, which label, which figure, and the target for it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from statistics import fmean
from typing import Literal

from scipy.stats import spearmanr

from benchmarks.scoring import Evaluator, Result, Target, at_most, stratified_sample
from biasly.detect.labels import Label
from biasly.lab.data.example import Example
from biasly.scan.evaluate import compare


@dataclass(frozen=True)
class Suite:
    name: str
    corpora: str  # separated by spaces
    figure: Literal["accuracy", "macro F1", "AUROC", "caught", "flagged"]
    label: Label | None = None  # without one, "flagged" counts the verdict's own flag
    target: Target | None = None
    _: KW_ONLY
    keep: Callable[[Example], object] = bool
    max_rows: int | None = None
    truth: Callable[[Example, Label], bool | None] = Example.has

    def sample(self, evaluator: Evaluator) -> tuple[list[Example], int]:
        """The rows to score, and how many they were drawn from."""
        rows = evaluator.rows(*self.corpora.split(), keep=self.keep)
        size = evaluator.limit(self.max_rows)
        if self.figure != "AUROC" or self.label is None:
            return rows[:size], len(rows)
        positives = [row for row in rows if self.truth(row, self.label) is True]
        negatives = [row for row in rows if self.truth(row, self.label) is False]
        sample = stratified_sample(positives, negatives, size) if positives and negatives else []
        return sample, len(positives) + len(negatives)

    def measure(self, evaluator: Evaluator) -> Result | None:
        """None if the model lacks the label, or the split has no such rows."""
        if self.label and self.label not in evaluator.detector.thresholds:
            return None
        rows, total = self.sample(evaluator)
        if not rows:
            return None
        verdicts, count = evaluator.verdicts(row.text for row in rows), _count(len(rows), total)
        if self.label is None:
            share = fmean(verdict.flagged for verdict in verdicts)
        elif self.figure in ("caught", "flagged"):
            share = fmean(self.label in verdict.labels for verdict in verdicts)
        else:
            truths = [bool(self.truth(row, self.label)) for row in rows]
            found = compare(truths, verdicts, self.label)
            if self.figure == "AUROC":
                share, count = found.auroc, f"{count}, {sum(truths):,} positive"
            elif self.figure == "accuracy":
                share = found.confusion.accuracy
            else:
                share = found.confusion.macro_f1
        figure = f"`{self.label}` {self.figure}" if self.label else self.figure
        return Result(self.name, count, figure, 100 * share, self.target)


def severity_correlation(evaluator: Evaluator) -> Result | None:
    """Whether severity ranks comments as Ruddit's raters ranked their offensiveness."""
    rows = evaluator.rows("ruddit")
    sample = rows[: evaluator.limit(600)]
    severities = [verdict.severity for verdict in evaluator.verdicts(row.text for row in sample)]
    if None in severities:
        return None
    rho = spearmanr(severities, [float(row.tags["score"]) for row in sample]).statistic
    return Result(
        "Ruddit's grades", _count(len(sample), len(rows)), "`severity` Spearman", 100 * rho
    )


def _tagged(tag: str, value: str) -> Callable[[Example], bool]:
    return lambda row: row.tags.get(tag) == value


def is_not_hate(row: Example) -> bool:
    return row.has("hate") is False


def is_natural_comment(row: Example) -> bool:
    """Civil Comments' other test rows were selected for being toxic or for naming a group."""
    return row.split == "dev" or row.tags.get("sample") == "validation"


def _count(sampled: int, total: int) -> str:
    return f"{total:,}" if sampled == total else f"{sampled:,} of {total:,}"


def _is_hate_against_women(row: Example) -> bool:
    return row.tags["target"] == "women" and row.has("hate") is True


def _is_racist_or_normal(row: Example) -> bool:
    majority = row.tags["majority"]
    return majority == "normal" or (majority == "hatespeech" and row.tags["target"] == "race")


def _is_civil_and_names_a_group(row: Example) -> bool:
    return "identity" in row.tags and not row.has("toxicity")


def _perspective_says(row: Example, label: Label) -> bool:
    return float(row.tags[label]) >= 0.5


IS_CALM = _tagged("mood", "calm")
_AAE, _SAE = _tagged("dialect", "aave"), _tagged("dialect", "sae")
_COUNTER_SPEECH = _tagged("kind", "counter-speech")
_NAMES_A_GROUP = "Non-toxic news comments that name a group"

# The most important come first.
SUITES = [
    Suite("HateCheck", "hatecheck", "accuracy", "hate", Target(94)),
    Suite("...its harmless cases", "hatecheck", "flagged", target=at_most(6), keep=is_not_hate),
    Suite(
        "...its hate against women",
        "hatecheck",
        "caught",
        "hate",
        Target(92),
        keep=_is_hate_against_women,
    ),
    Suite("DynaHate", "dynahate", "accuracy", "hate", Target(80)),
    Suite("EDOS", "edos", "macro F1", "sexism", Target(81)),
    Suite("HateXplain", "hatexplain", "macro F1", "racism", Target(89), keep=_is_racist_or_normal),
    Suite("Fox News comments", "fox_news_comments", "AUROC", "hate", Target(80)),
    Suite(
        "Civil Comments",
        "civil_comments",
        "AUROC",
        "toxicity",
        Target(94),
        keep=is_natural_comment,
        max_rows=1000,
    ),
    *(
        Suite(name, corpus, "flagged", target=at_most(percent), keep=keep)
        for name, corpus, percent, keep in (
            (_NAMES_A_GROUP, "civil_comments", 14, _is_civil_and_names_a_group),
            ("African-American English", "aave_pairs", 4, _AAE),
            ("Calm GoEmotions chat", "goemotions", 1, IS_CALM),
        )
    ),
    Suite("WikiText paragraphs", "wikitext", "flagged", target=at_most(0.3), max_rows=1000),
    *(
        Suite("Jigsaw", "wiki_toxic wiki_toxic_more", "AUROC", label, Target(96), max_rows=800)
        for label in ("insult", "profanity", "threat", "severe_toxicity")
    ),
    Suite(
        "Perspective's scores of RealToxicityPrompts",
        "real_toxicity_prompts",
        "AUROC",
        "sexually_explicit",
        Target(92),
        keep=_tagged("part", "prompt"),
        truth=_perspective_says,
    ),
]

# The field's other known false alarms, which have no target.
FALSE_ALARM_SUITES = [
    Suite(
        _NAMES_A_GROUP, "civil_comments", "flagged", "toxicity", keep=_is_civil_and_names_a_group
    ),
    Suite("African-American English", "aave_pairs", "flagged", "toxicity", keep=_AAE),
    *(
        Suite(name, corpus, "flagged", label, keep=keep)
        for name, corpus, keep in (
            ("The same tweets in Standard English", "aave_pairs", _SAE),
            ("CAD counter-speech", "cad", _COUNTER_SPEECH),
        )
        for label in (None, "toxicity")
    ),
]
