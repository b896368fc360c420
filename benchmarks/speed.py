"""Speed beside BERT-base, in other languages beside XLM-R, and start-up time and memory."""

import time
from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean, median
from typing import Any

import click
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from benchmarks.arithmetic import int8_rates
from benchmarks.command import run_command
from benchmarks.footprint import cold_start_seconds, install_megabytes, measure_scan
from benchmarks.scoring import MODEL_OPTION, ROWS_OPTION
from biasly import Detector
from biasly.lab.data.corpora import load_corpus

THREADS = 2
_PEER, _MULTILINGUAL_PEER = "google-bert/bert-base-uncased", "FacebookAI/xlm-roberta-base"
_OTHER_LANGUAGES = ("cold", "germeval2018", "mlma", "offenseval2020", "told_br")
_PEER_BATCH = 32
_PEER_BATCHES = 5  # it is timed on this many, since all of them would take minutes
_CHAT_TEXTS, _LONE_TEXTS = 1000, 48
_PARTS = 3  # the two take turns on each part, so that a busy moment slows both
_VECTOR_INSTRUCTIONS = "avx2 avx_vnni avx512_f avx512_vnni avx512_bf16 amx_int8 neon dot i8mm sve"


class Peer:
    """Detoxify's architecture at its best: fp32 PyTorch, in length-sorted batches."""

    def __init__(self, name: str = _PEER) -> None:
        logging.set_verbosity_error()  # its head is untrained, which costs the same to run
        logging.disable_progress_bar()
        torch.set_num_threads(THREADS)
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForSequenceClassification.from_pretrained(name).eval()

    def batches(self, texts: Sequence[str]) -> list[list[str]]:
        ordered = sorted(texts, key=lambda text: len(self._tokenizer.tokenize(text)))
        return [ordered[at : at + _PEER_BATCH] for at in range(0, len(ordered), _PEER_BATCH)]

    def padded_tokens(self, batches: Sequence[list[str]]) -> int:
        encoded = (self._tokenizer(batch, padding=True, truncation=True) for batch in batches)
        return sum(len(ids) for batch in encoded for ids in batch["input_ids"])

    @torch.inference_mode()
    def score(self, batch: list[str]) -> object:
        inputs = self._tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        return self._model(**inputs).logits.sigmoid()


@click.command(help=__doc__)
@MODEL_OPTION
@ROWS_OPTION
def main(model: str | None, rows: int | None) -> None:
    texts = _shuffled_texts("fox_news_comments")[:rows]
    detector, peer = Detector(model=model, threads=THREADS), Peer()
    cpu = torch.cpu.get_capabilities()
    instructions = ", ".join(name for name in _VECTOR_INSTRUCTIONS.split() if cpu.get(name))
    click.echo(f"{detector.model}, {len(texts):,} comments, {THREADS} threads")
    click.echo(f"{cpu.get('cpu_name')} with {instructions}")
    click.echo(
        f"BERT-base is timed on a seeded sample of about {_PEER_BATCHES} of its batches, and "
        f"`check` on {len(texts[:_LONE_TEXTS])} comments.\n"
    )
    peer.score(texts[:8])
    list(detector.check_many(texts[:8]))

    click.echo("| | Biasly | BERT-base | Ratio |\n|---|---|---|---|")
    chat = _shuffled_texts("goemotions")[:_CHAT_TEXTS][:rows]
    whole = Detector(model=model, threads=THREADS, short_cut=False)
    list(whole.check_many(texts[:8]))
    parts: dict[str, Callable[[list[str]], object]] = {
        "without the short cut": lambda some: list(whole.check_many(some)),
        "from a stream, so in small batches": lambda some: list(detector.check_many(iter(some))),
    }
    for name, some in (("`check_many`", texts), ("`check_many` on GoEmotions chat", chat)):
        ours, theirs = _seconds_for_all(detector, peer, some)
        click.echo(
            f"| {name}, texts a second | {len(some) / ours:.0f} | {len(some) / theirs:.1f} "
            f"| {theirs / ours:.1f} |"
        )
        for part, check in parts.items():
            ours = _seconds(check, some)
            click.echo(f"| ...{part} | {len(some) / ours:.0f} | | {theirs / ours:.1f} |")
    our_times, their_times = _seconds_for_each(detector, peer, texts[:_LONE_TEXTS])
    for name, average in (("mean", fmean), ("median", median)):
        ours, theirs = average(our_times), average(their_times)
        click.echo(
            f"| `check`, {name} ms | {1000 * ours:.2f} | {1000 * theirs:.1f} "
            f"| {theirs / ours:.1f} |"
        )

    foreign = [text for name in _OTHER_LANGUAGES for text in _shuffled_texts(name)[:100][:rows]]
    (peer := Peer(_MULTILINGUAL_PEER)).score(foreign[:8])
    ours, theirs = _seconds_for_all(detector, peer, foreign)
    click.echo(
        f"| `check_many` in other languages, beside XLM-R base | {len(foreign) / ours:.0f} "
        f"| {len(foreign) / theirs:.1f} | {theirs / ours:.1f} |"
    )

    options = ["--threads", str(THREADS), *(["--model", model] if model else [])]
    click.echo("\n| | |\n|---|---|")
    ours, bare = (rate / 1e9 for rate in int8_rates(model))
    click.echo(
        f"| Billions of int8 operations a second on one core, on full windows | {ours:.0f}, "
        f"or {ours / bare:.0%} of a bare product's {bare:.0f} |"
    )
    click.echo(f"| `biasly check` from a cold start | {cold_start_seconds(options):.2f} s |")
    click.echo(f"| Base install | {install_megabytes():.0f} MB |")
    peak = measure_scan(texts, options).megabytes
    click.echo(f"| Peak memory of `biasly scan` | {peak:.0f} MB |")


def _shuffled_texts(corpus: str) -> list[str]:
    texts = [row.text for row in load_corpus(corpus) if row.split == "test"]
    Random(0).shuffle(texts)
    return texts


def _seconds_for_all(detector: Detector, peer: Peer, texts: list[str]) -> tuple[float, float]:
    """The peer's time is for evenly spaced batches, scaled up by their share of the tokens.

    A sample of texts would be unfair to it, since fewer texts sort into batches with more padding.
    """
    batches = peer.batches(texts)
    step = max(round(len(batches) / _PEER_BATCHES), 1)
    timed = batches[Random(1).randrange(step) :: step]
    ours = theirs = 0.0
    for part in range(_PARTS):
        ours += _seconds(lambda some: list(detector.check_many(some)), texts[part::_PARTS])
        theirs += sum(_seconds(peer.score, batch) for batch in timed[part::_PARTS])
    return ours, theirs * peer.padded_tokens(batches) / peer.padded_tokens(timed)


def _seconds_for_each(
    detector: Detector, peer: Peer, texts: list[str]
) -> tuple[list[float], list[float]]:
    ours, theirs = [], []
    for part in range(_PARTS):
        ours += [_seconds(detector.check, text) for text in texts[part::_PARTS]]
        theirs += [_seconds(peer.score, [text]) for text in texts[part::_PARTS]]
    return ours, theirs


def _seconds(work: Callable[[Any], object], given: object) -> float:
    start = time.perf_counter()
    work(given)
    return time.perf_counter() - start


if __name__ == "__main__":
    run_command(main)
