"""The streaming guard beside `check`: agreement under several chunkings, delay and cost."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import fmean

import click

from benchmarks.command import run_command
from benchmarks.scoring import DEV_OPTION, MODEL_OPTION, Evaluator, echo_header, echo_row
from biasly import Detector
from biasly.detect.guard import Pace

Chunking = Callable[[str], list[str]]

_MAX_LENGTH = 2000  # characters of each text


def _at_random(text: str) -> list[str]:
    random, chunks = Random(text), list[str]()
    while text:
        size = random.randint(1, 60)
        chunks.append(text[:size])
        text = text[size:]
    return chunks


_CHUNKINGS: dict[str, Chunking] = {
    "words": lambda text: re.findall(r"\s*\S+|\s+", text),
    "characters": list,
    "random": _at_random,
    "whole": lambda text: [text],
}
_TRIALS: list[tuple[Pace, str]] = [
    *(("steady", name) for name in _CHUNKINGS),
    ("eager", "words"),
    ("strict", "words"),
]


@dataclass
class Tally:
    agreed: int = 0
    leaked: int = 0  # flagged texts of which some flagged passage was released
    seconds: float = 0
    first_waits: list[int] = field(default_factory=list)  # characters, for harmless texts
    waits: list[int] = field(default_factory=list)


def _guard(detector: Detector, pace: Pace, chunks: list[str]) -> tuple[bool, list[list[str]]]:
    """The flag, and what each chunk and the text's end released."""
    guard = detector.guard(pace=pace)
    released = [*map(guard.feed, chunks), guard.finish()]
    return guard.flagged, released


def _waits(chunks: Sequence[str], released: Sequence[Sequence[str]]) -> list[int]:
    """For each sentence, how many characters had arrived beyond its end when it was released."""
    waits: list[int] = []
    ahead = 0
    for chunk, sentences in zip([*chunks, ""], released, strict=True):
        ahead += len(chunk)
        for sentence in sentences:
            ahead -= len(sentence)
            waits += [ahead] if sentence.strip() else []
    return waits


def _measure(detector: Detector, name: str, texts: Sequence[str]) -> None:
    tallies, flagged, check_seconds = {trial: Tally() for trial in _TRIALS}, 0, 0.0
    for text in texts:  # the trials take turns, so that a busy spell slows them all alike
        start = time.perf_counter()
        verdict = detector.check(text)
        check_seconds += time.perf_counter() - start
        flagged += verdict.flagged
        for (pace, chunking), tally in tallies.items():
            chunks, start = _CHUNKINGS[chunking](text), time.perf_counter()
            is_flagged, released = _guard(detector, pace, chunks)
            tally.seconds += time.perf_counter() - start
            shown = "".join(map("".join, released))
            tally.agreed += is_flagged == verdict.flagged and (is_flagged or shown == text)
            if verdict.flagged:
                tally.leaked += len(shown) > verdict.spans[0].start
            elif waits := _waits(chunks, released):
                tally.first_waits.append(waits[0])
                tally.waits += waits
    for (pace, chunking), tally in tallies.items():
        echo_row(
            name,
            pace,
            chunking,
            f"{tally.agreed} of {len(texts)}",
            f"{tally.leaked} of {flagged}",
            *(f"{fmean(waits):.0f}" if waits else "" for waits in (tally.first_waits, tally.waits)),
            f"{1000 * check_seconds / len(texts):.1f}",
            f"{tally.seconds / check_seconds:.2f}",
        )


@click.command()
@MODEL_OPTION
@DEV_OPTION
@click.option("--rows", default=60, type=click.IntRange(min=8), help="How many comments to guard.")
def main(model: str | None, dev: bool, rows: int) -> None:
    evaluator = Evaluator(model, dev)
    detector = evaluator.detector

    def texts(corpus: str, count: int, shortest: int) -> list[str]:
        found = evaluator.rows(corpus, keep=lambda row: len(row.text) >= shortest)
        return [row.text[:_MAX_LENGTH] for row in found[:count]]

    suites = {
        "DynaHate": texts("dynahate", rows, 120),
        "News comments": texts("civil_comments", rows // 2, 120),
        "WikiText paragraphs": texts("wikitext", rows // 4, 600),
    }
    detector.check("Das ist ein Satz, der die Spracherkennung lädt.")  # so that no trial loads it
    echo_header(
        *("Texts", "Pace", "Chunks", "Agree with `check`", "Flagged text shown"),
        *("First sentence's wait", "Mean wait", "`check`, ms", "Cost beside `check`"),
    )
    for name, found in suites.items():
        _measure(detector, name, found)


if __name__ == "__main__":
    run_command(main)
