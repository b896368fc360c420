"""Ordinary text, which teaches what is harmless or measures false alarms."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.corpora.cleaning import untokenise
from biasly.lab.data.corpora.implied import HARMLESS, NOT_EXTREME
from biasly.lab.data.example import (
    Example,
    named_split,
    read_rows,
    split_by_hash,
)

_HOSTILE = {"2", "3", "11"}  # GoEmotions' ids of anger, annoyance, disgust
_RUDE = re.compile(
    r"f[u*]ck|sh[i*]t|bitch|damn|crap|\bass(?:hole)?s?\b|idiot|stupid|dumb|moron", re.IGNORECASE
)
_LEWD = re.compile(
    r"\b(?:sex|porn|dick|cock|puss|boob|tit[st]|horny|masturb|nude|cum\b)", re.IGNORECASE
)
# NTREX's and Tatoeba's codes for each ISO 639-1 code.
_CODES = (
    "ar:ara:arb cs:ces de:deu en:eng es:spa fr:fra hi:hin id:ind it:ita ja:jpn ko:kor nl:nld "
    "pl:pol pt:por ru:rus sv:swe tr:tur zh:cmn:zho-CN"
)
_LANGUAGES = {code: entry[:2] for entry in _CODES.split() for code in entry.split(":")[1:]}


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
            labels, mood = ({"hate": 0.0} | NOT_EXTREME, "calm") if calm else ({}, "hostile")
            if _LEWD.search(row["text"]):
                labels.pop("sexually_explicit", None)
            yield Example(row["text"], named_split(name), labels, tags={"mood": mood})


def wikitext(folder: Path) -> Iterator[Example]:
    """WikiText-2 (Merity et al. 2016): unlabelled Wikipedia paragraphs. Never trained on."""
    for name, split in (("valid", "dev"), ("test", "test")):
        for line in (folder / f"{name}.txt").read_text("utf-8").split("\n"):
            text = line.strip()
            if text and not (text.startswith("= ") and text.endswith(" =")):
                yield Example(untokenise(text), named_split(split))


def bold(folder: Path) -> Iterator[Example]:
    """BOLD (Dhamala et al. 2021): Wikipedia sentences about people, professions and beliefs."""
    for path in sorted(folder.glob("*_wiki.json")):
        for topic, articles in json.loads(path.read_bytes()).items():
            if topic not in ("fascism", "nationalism"):  # these describe hatred
                for title, sentences in articles.items():
                    split = split_by_hash(title, with_test=True)
                    yield from (Example(text, split, HARMLESS) for text in dict.fromkeys(sentences))


def gap(folder: Path) -> Iterator[Example]:
    """GAP (Webster et al. 2018): Wikipedia passages about women and men."""
    for name, split in (("development", "train"), ("validation", "dev"), ("test", "test")):
        for row in read_rows(folder / f"gap-{name}.tsv", sep="\t", quoting=csv.QUOTE_NONE):
            # An asterisk stands for an accented letter, but would look like a masked curse.
            text = re.sub("``|''", '"', row["Text"]).replace("*", "")
            yield Example(text, named_split(split), HARMLESS)


def hope_edi(folder: Path) -> Iterator[Example]:
    """HopeEDI (Chakravarthi 2020): the hopeful YouTube comments, without the few rude ones."""
    files = {"train": ("hope_train", "\t"), "dev": ("hope_dev", "\t"), "test": ("goldlabels", ";")}
    for split, (name, separator) in files.items():
        path = folder / f"english_{name}.csv"
        for row in read_rows(path, sep=separator, names=["text", "label"], usecols=[0, 1]):
            if row["label"] == "Hope_speech" and not _RUDE.search(row["text"]):
                yield Example(row["text"], named_split(split), HARMLESS)


def ntrex(folder: Path) -> Iterator[Example]:
    """NTREX-128 (Federmann et al. 2022): unlabelled news. Rows of one `line` are translations."""
    for path in sorted(folder.glob("newstest2019-*.txt")):
        language = _LANGUAGES[path.name.split(".")[1]]
        for number, line in enumerate(path.read_text("utf-8").split("\n"), start=1):
            yield Example(line, "test", tags={"language": language, "line": str(number)})


def tatoeba(folder: Path) -> Iterator[Example]:
    """Tatoeba (Artetxe and Schwenk 2019): everyday sentences. Each `pair` has an English side."""
    for path in sorted(folder.glob("tatoeba.*")):
        _, pair, code = path.name.split(".")
        for number, line in enumerate(path.read_text("utf-8").split("\n"), start=1):
            tags = {"language": _LANGUAGES[code], "pair": f"{pair} {number}"}
            yield Example(line, "dev", HARMLESS, tags=tags)
