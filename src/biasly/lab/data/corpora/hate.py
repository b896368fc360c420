"""Corpora of social media posts that are labelled for hate."""

import html
import json
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.corpora.implied import mentions_violence
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import (
    SEVERITIES,
    Example,
    Split,
    named_split,
    read_rows,
    split_by_hash,
)

_SBIC_RACE = {"race", "culture"}
_SBIC_PROTECTED = _SBIC_RACE | {"gender", "disabled"}
_SBIC_SEX = {"women", "men", "girls", "feminists"}  # "gender" also covers sexuality


def cad(folder: Path) -> Iterator[Example]:
    """The Contextual Abuse Dataset (Vidgen et al. 2021): Reddit, with counter-speech."""
    for name in ("train", "dev", "test"):
        for row in read_rows(folder / f"cad_v1_1_{name}.tsv", sep="\t"):
            text, given = row["text"].replace("[linebreak]", "\n"), row["labels"]
            hate, toxicity = float("IdentityDirectedAbuse" in given), float("Abuse" in given)
            tags = {"kind": "counter-speech"} if given == "CounterSpeech" else {}
            labels = {"hate": hate, "toxicity": toxicity}
            if not toxicity:
                labels |= {"threat": 0.0, "severe_toxicity": 0.0}
            yield Example(text, named_split(name), labels, tags=tags)


def davidson(folder: Path) -> Iterator[Example]:
    """Davidson et al. 2017: tweets, most of them offensive without being hateful."""
    for row in read_rows(folder / "labeled_data.csv"):
        # Its "offensive" label is biased against African-American English, so it is left unused.
        labels = {"hate": int(row["hate_speech"]) / int(row["count"])}
        split = split_by_hash(row["tweet"], with_test=True)
        yield Example(html.unescape(row["tweet"]), split, labels)


def mhs(folder: Path) -> Iterator[Example]:
    """Measuring Hate Speech (Kennedy et al. 2020), in the binary split of Röttger et al. 2022."""
    for name, size in (("train", 20692), ("dev", 500), ("test", 2000)):
        for row in read_rows(folder / f"{name}_{size}.csv"):
            yield Example(row["text"], named_split(name), {"hate": float(row["label"])})


def waseem_hovy(folder: Path) -> Iterator[Example]:
    """Waseem and Hovy 2016. It has no licence, so it serves only to reproduce ERASeD."""
    for row in read_rows(folder / "twitter_parsed_dataset.csv"):
        label = row["Annotation"]
        if label in ("none", "racism", "sexism"):  # three rows are broken
            labels = {name: float(label == name) for name in ("racism", "sexism")}
            labels["hate"] = float(label != "none")
            yield Example(row["Text"], split_by_hash(row["Text"], with_test=True), labels)


def ghc(folder: Path) -> Iterator[Example]:
    """The Gab Hate Corpus (Kennedy et al. 2022)."""
    # These files split the corpus differently, so only their targets are used.
    files = [folder / "with_targets" / f"{name}.jsonl" for name in ("dev", "test")]
    posts = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    targets = {text_key(post["Text"]): post for post in posts}
    for name in ("train", "test"):
        for row in read_rows(folder / f"ghc_{name}.tsv", sep="\t"):
            split = "test" if name == "test" else split_by_hash(row["text"], with_test=False)
            yield _ghc_example(row, split, targets.get(text_key(row["text"])))


def _ghc_example(row: dict[str, str], split: Split, targets: dict[str, int] | None) -> Example:
    violent, degrading, vulgar = (row[column] == "1" for column in ("cv", "hd", "vo"))
    hate = float(violent or degrading)
    labels = {"hate": hate, "toxicity": float(hate or vulgar)}
    # A call for violence may be one for deportation, and a threat to a person is merely "vulgar".
    if not labels["toxicity"]:
        labels |= {"threat": 0.0, "severe_toxicity": 0.0}
    elif violent == mentions_violence(row["text"]):
        labels["threat"] = float(violent)
    if targets:
        labels["racism"] = hate * any(targets[code] for code in ("rae", "rel", "nat"))
        labels["sexism"] = hate * bool(targets["gen"])
    if degrading and not violent:
        return Example(row["text"], split, labels, (0, 0, 0.3, 0.5, 0.2, 0), severity_weight=0.3)
    return Example(row["text"], split, labels, SEVERITIES["threatening"] if violent else None)


def sbic(folder: Path) -> Iterator[Example]:
    """Social Bias Frames (Sap et al. 2020). Its dev and test files are used for training."""
    for name in ("dev", "tst"):
        for row in read_rows(folder / f"SBIC.v2.agg.{name}.csv"):
            # Waseem and Hovy's tweets have no licence.
            if row["dataSource"] != "t/waseem":
                yield _sbic_example(row)


def _sbic_example(row: dict[str, str]) -> Example:
    text = html.unescape(row["post"])
    split = split_by_hash(text, with_test=False)
    labels = {"sexually_explicit": float(row["sexYN"])}
    categories = set(json.loads(row["targetCategory"]))
    if categories and not categories & _SBIC_PROTECTED:
        # Jokes about victims or bodies: some are hate and some are not.
        return Example(text, split, labels)
    groups = {
        group.strip().lower()
        for answer in json.loads(row["targetMinority"])
        for group in answer.split(",")
    }
    hate = float(row["offensiveYN"]) if categories else 0.0
    racism, sexism = hate * bool(categories & _SBIC_RACE), hate * bool(groups & _SBIC_SEX)
    return Example(text, split, labels | {"hate": hate, "racism": racism, "sexism": sexism})
