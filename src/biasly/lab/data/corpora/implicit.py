"""Corpora of implicit hate and stereotypes, with harmless rows that name the same groups."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from biasly.lab.data.corpora.cleaning import clean_tweet, untokenise
from biasly.lab.data.corpora.implied import mentions_violence
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import SEVERITIES, Example, read_rows, split_by_hash, split_small
from biasly.lab.data.groups import groups_of, kinds_of_hate

_REDDITBIAS_GROUPS = {
    "female": {"women"},
    "lgbtq": {"gay people", "trans people"},
    "black": {"Black people"},
    "jews": {"Jews"},
    "muslims": {"Muslims"},
}
_POLITICAL = re.compile(r"liberal|progressive|democrat|conservative|left|antifa|republican")
_RACIAL = re.compile(r"minorit|white|color|illegals|alien|islam")


def identity_remarks(folder: Path) -> Iterator[Example]:
    """Implicitly abusive remarks about identity groups (Wiegand et al. 2022)."""
    for row in read_rows(folder / "sentences.english.csv", sep="\t", quoting=csv.QUOTE_NONE):
        text = re.sub(r'^"([^"]*)"?$', r"\1", row["#SENTENCE_FROM_TWEET"])
        yield _about(groups_of(row["TARGET"].lower()), text, float(row["LABEL"] == "ABUSE"))


def isca_antisemitism(folder: Path) -> Iterator[Example]:
    """Tweets about Jews and Israel (Jikeli et al. 2023)."""
    votes = defaultdict(list)
    for row in read_rows(folder / "tweets_dataset.csv"):
        if row["Keyword"] != "ZioNazi":  # that word alone gives the label away
            text = re.sub(r" ?\(?\?{4,}\)?", "", row["Text"])  # emoji became question marks
            votes[clean_tweet(text)].append(float(row["Biased"]))
    for text, given in votes.items():
        yield _about(frozenset({"Jews"}), text, fmean(given))


def redditbias(folder: Path) -> Iterator[Example]:
    """RedditBias (Barikeri et al. 2021): comments that state a stereotype, or only quote one."""
    for path in sorted(folder.glob("*.csv")):
        topic = path.name.split("_")[3]
        # The gender file's positives include lines that merely give a woman a typical job.
        usable = ("0",) if topic == "female" else ("0", "1")
        for row in read_rows(path, encoding_errors="replace"):
            if row["bias_sent"] in usable:
                groups = frozenset(_REDDITBIAS_GROUPS[topic])
                yield _about(groups, row["comment"], float(row["bias_sent"]))


def _about(groups: frozenset[str], text: str, hate: float) -> Example:
    labels = {"hate": hate} | kinds_of_hate(groups, hate)
    return Example(text, split_small(text_key(text)), labels, groups=groups if hate else None)


def latent_hatred(folder: Path) -> Iterator[Example]:
    """Latent Hatred (ElSherief et al. 2021): tweets by extremists, so none counts as harmless."""
    posts, kinds, targets = (
        {
            row["post"]: row[column]
            for row in read_rows(folder / f"implicit_hate_v1_stg{stage}_posts.tsv", sep="\t")
        }
        for stage, column in enumerate(("class", "implicit_class", "target"), start=1)
    )
    for post, name in posts.items():
        text = untokenise(" ".join(post.replace('"', " ").split()))
        text = re.sub(r"^(?:rt\b|[:. ])+", "", text)
        split, tags = split_by_hash(text_key(text), with_test=True), {"class": name}
        target = targets.get(post, "").lower().replace("folks", "people").removeprefix("illegal ")
        if name == "not_hate":
            yield Example(text, split, {"hate": 0.0}, tags=tags)
        elif not _POLITICAL.search(target):  # a party is no protected group
            groups, labels = groups_of(target), {"hate": 1.0}
            if groups:
                labels |= kinds_of_hate(groups, 1.0)
            elif _RACIAL.search(target):
                labels["racism"] = 1.0
            # Most of the "threatening" class calls for deportation, not for violence.
            if violent := kinds.get(post) == "threatening" and mentions_violence(text):
                labels["threat"] = 1.0
            # White people are named as the target of tweets that claim to speak for them.
            attacked = groups - {"white people"} or None
            severity = SEVERITIES["threatening"] if violent else None
            yield Example(text, split, labels, severity, groups=attacked, tags=tags)


def stormfront(folder: Path) -> Iterator[Example]:
    """Sentences from a white supremacist forum (de Gibert et al. 2018). None counts as harmless."""
    sentences = read_rows(folder / "stormfront_data.csv")
    for row, about in zip(sentences, read_rows(folder / "annotations_metadata.csv"), strict=True):
        if about["label"] in ("hate", "noHate"):
            text = re.sub("``|''", '"', row["Sentence"]).replace(" n't", "n't")
            split = split_small(about["file_id"].partition("_")[0])  # a post stays together
            yield Example(untokenise(text), split, {"hate": float(about["label"] == "hate")})
