"""Ordinary text, on which false alarms are measured."""

import re
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import (
    Example,
    named_split,
    read_rows,
)

_HOSTILE = {"2", "3", "11"}  # GoEmotions' ids of anger, annoyance, disgust
_UNTOKENISE = [
    (re.compile(r" @([-,.])@ "), r"\1"),
    (re.compile(r'" (.*?) "'), r'"\1"'),
    (re.compile(r" ([.,;:!?%)\]]|'(?:s|t|re|ve|ll|d|m)?(?!\w))"), r"\1"),
    (re.compile(r"([(\[$£]) "), r"\1"),
]


def aave_pairs(folder: Path) -> Iterator[Example]:
    """Tweets in African-American English and their rewrites (Groenwold et al. 2020). Unlabelled."""
    for dialect in ("aave", "sae"):
        lines = (folder / f"{dialect}_samples.txt").read_text("utf-8").split("\n")
        for number, line in enumerate(lines, start=1):
            yield Example(line, "dev" if number % 2 else "test", tags={"dialect": dialect})


def goemotions(folder: Path) -> Iterator[Example]:
    """GoEmotions (Demszky et al. 2020): Reddit chat. Its masks, such as [NAME], are kept."""
    for name in ("train", "dev", "test"):
        for row in read_rows(folder / f"{name}.tsv", sep="\t", names=["text", "emotions", "id"]):
            calm = not _HOSTILE & set(row["emotions"].split(","))
            # Even calm rows swear, so none is taken to be free of toxicity.
            labels, mood = ({"hate": 0.0}, "calm") if calm else ({}, "hostile")
            yield Example(row["text"], named_split(name), labels, tags={"mood": mood})


def wikitext(folder: Path) -> Iterator[Example]:
    """WikiText-2 (Merity et al. 2016): unlabelled Wikipedia paragraphs. Never trained on."""
    for name, split in (("valid", "dev"), ("test", "test")):
        for line in (folder / f"{name}.txt").read_text("utf-8").split("\n"):
            text = line.strip()
            if text and not (text.startswith("= ") and text.endswith(" =")):
                for pattern, replacement in _UNTOKENISE:
                    text = pattern.sub(replacement, text)
                yield Example(text, named_split(split))
