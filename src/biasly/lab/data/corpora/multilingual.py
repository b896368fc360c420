"""Labelled corpora in languages other than English."""

import csv
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.corpora.cleaning import clean_tweet
from biasly.lab.data.corpora.implied import NOT_HATE, Labels, kind_of_hate, toxicity_labels
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import (
    Example,
    Split,
    named_split,
    read_rows,
    split_by_hash,
    split_small,
)
from biasly.lab.data.groups import groups_named, kinds_of_hate

_TUPY_RACISM = ("racism", "xenophobia", "religious_intolerance")
_TUPY_HATE = (*_TUPY_RACISM, "misogyny", "lgbtphobia", "capacitism", "ageism")


def beep(folder: Path) -> Iterator[Example]:
    """BEEP! (Moon et al. 2020): Korean news comments. Its dev file stands in for the test set."""
    for name, part in (("train", "train"), ("dev", "test")):
        for row in read_rows(folder / f"{name}.tsv", sep="\t"):
            toxic, biased = row["hate"] != "none", row["bias"] != "none"
            labels = toxicity_labels(toxic)
            # Its "hate" includes harsh insults to a person, so a bias must be marked as well.
            if not biased:
                labels |= NOT_HATE
            elif row["hate"] == "hate":
                labels |= {"hate": 1.0, "sexism": float(row["contain_gender_bias"] == "True")}
            yield _example("ko", row["comments"], labels, _with_dev(row["comments"], part))


def cold(folder: Path) -> Iterator[Example]:
    """COLD (Deng et al. 2022): Chinese posts about race, region and gender."""
    for name in ("train", "test"):
        for row in read_rows(folder / f"{name}.csv"):
            offensive, on_gender = row["label"] == "1", row["topic"] == "gender"
            labels = toxicity_labels(offensive)
            if row.get("fine-grained-label") != "1":  # an attack on a person may not be hate
                labels["hate"] = float(offensive)
                labels["racism"] = float(offensive and not on_gender)
                labels["sexism"] = float(offensive and on_gender)
            yield _example("zh", row["TEXT"], labels, _with_dev(row["TEXT"], name))


def ftr(folder: Path) -> Iterator[Example]:
    """French tweets labelled for racism (Vanetik and Mimoun 2022)."""
    for row in read_rows(folder / "FTR_new_labels.csv", encoding_errors="replace"):
        text = clean_tweet(row["tweet"].replace("\ufffd", ""))
        yield _example("fr", text, kind_of_hate("racism", float(row["label"])))


def gahd(folder: Path) -> Iterator[Example]:
    """GAHD (Goldzycher et al. 2024): German hate written to fool models."""
    rows = read_rows(folder / "gahd.csv")
    # Round 2 translates DynaHate, perhaps its test rows too, and round 4 has twins of round 2.
    translated = {row["gahd_id"] for row in rows if row["round"] == "R2"}
    for row in rows:
        if row["split"] == "test" or not translated & {row["gahd_id"], row["contrastive_gahd_id"]}:
            labels = {"hate": float(row["label"])}
            yield _example("de", row["text"], labels, named_split(row["split"]))


def germeval2018(folder: Path) -> Iterator[Example]:
    """GermEval 2018 (Wiegand et al. 2018): German tweets, each with its gravest kind of offence."""
    kinds: dict[str, Labels] = {
        "ABUSE": {"toxicity": 1.0},  # often aimed at politicians, so it need not be hate
        "INSULT": {"toxicity": 1.0, "insult": 1.0},
        "PROFANITY": {"profanity": 1.0, "insult": 0.0, "hate": 0.0},
        "OTHER": toxicity_labels(False) | {"profanity": 0.0, "hate": 0.0},
    }
    for name, part in (("training", "train"), ("test", "test")):
        for row in _read_unquoted(folder / f"germeval2018.{name}.txt", "text", "coarse", "kind"):
            text = clean_tweet(re.sub(r" *\|LBR\| *", "\n", row["text"]))
            yield _example("de", text, kinds[row["kind"]], _with_dev(text, part))


def jigsaw_multi(folder: Path) -> Iterator[Example]:
    """Spanish, Italian and Turkish Wikipedia talk pages (Jigsaw 2020)."""
    for row in read_rows(folder / "validation.csv"):
        text = re.sub(" +", " ", row["comment_text"]).strip()
        yield _example(row["lang"], text, _toxic_or_harmless(row["toxic"] == "1"))


def mlma(folder: Path) -> Iterator[Example]:
    """MLMA (Ousidhoum et al. 2019): French and Arabic tweets."""
    for language in ("fr", "ar"):
        with (
            zipfile.ZipFile(folder / "hate_speech_mlma.zip") as archive,
            archive.open(f"hate_speech_mlma/{language}_dataset.csv") as file,
        ):
            rows = read_rows(file)
        for row in rows:
            given = set(row["sentiment"].split("_"))
            if given == {"fearful"} or given > {"normal"}:
                continue
            labels = _toxic_or_harmless(given != {"normal"})
            groups = groups_named([row["group"]]) if "hateful" in given else None
            if groups:  # "hateful" is also given to attacks on a person or a party
                labels |= {"hate": 1.0} | kinds_of_hate(groups, 1.0)
            text = clean_tweet(row["tweet"].replace("@url", ""))
            yield _example(language, text, labels, groups=groups or None)


def offenseval2020(folder: Path) -> Iterator[Example]:
    """Turkish tweets (Çöltekin 2020), among which plain swearing counts as offensive."""
    answers = read_rows(folder / "offenseval-tr-labela-v1.tsv", names=["id", "label"])
    test_labels = {row["id"]: row["label"] for row in answers}
    for name, part in (("training", "train"), ("testset", "test")):
        for row in _read_unquoted(folder / f"offenseval-tr-{name}-v1.tsv", "id", "text", "label"):
            offensive = (row["label"] or test_labels[row["id"]]) == "OFF"
            labels = _toxic_or_harmless(offensive) | ({} if offensive else {"profanity": 0.0})
            text = clean_tweet(row["text"])
            yield _example("tr", text, labels, _with_dev(text, part))


def pejorativity(folder: Path) -> Iterator[Example]:
    """PejorativITy (Muti et al. 2024): Italian tweets with words that can be misogynous."""
    for row in read_rows(folder / "pejorativity.csv"):
        text = clean_tweet(row["text"].replace("\\n", "\n"))
        groups = frozenset({"women"}) if row["misogyny"] == "1" else None
        yield _example("it", text, kind_of_hate("sexism", float(row["misogyny"])), groups=groups)


def poleval2019(folder: Path) -> Iterator[Example]:
    """Polish tweets (Ptaszynski et al. 2019). Its "hate" is mostly political, so it is not used."""
    for name in ("train", "test"):
        texts, tags = (
            (folder / f"{name}_{column}_1.txt").read_bytes().decode().rstrip().split("\n")
            for column in ("text", "tags")
        )
        for line, tag in zip(texts, tags, strict=True):
            text = clean_tweet(line.replace("\\n", "\n").replace('\\"', '"'))
            yield _example("pl", text, _toxic_or_harmless(int(tag) == 1), _with_dev(text, name))


def told_br(folder: Path) -> Iterator[Example]:
    """ToLD-Br (Leite et al. 2020): Brazilian tweets, with three raters' votes for each kind."""
    for row in read_rows(folder / "ToLD-BR.csv"):
        text = clean_tweet(row.pop("text"))
        shares = {kind: float(votes) / 3 for kind, votes in row.items()}
        racism, sexism = max(shares["racism"], shares["xenophobia"]), shares["misogyny"]
        labels = {"hate": max(racism, sexism, shares["homophobia"]), "insult": shares["insult"]}
        labels |= {"racism": racism, "sexism": sexism, "toxicity": max(shares.values())}
        if shares["obscene"] >= 0.5:  # raters passed over most casual swearing
            labels["profanity"] = 1.0
        yield _example("pt", text, labels, split_by_hash(text_key(text), with_test=True))


def tupy(folder: Path) -> Iterator[Example]:
    """TuPy (Oliveira 2023): Brazilian tweets. Its political hate does not count as hate."""
    for row in read_rows(folder / "tupy_dummy_vote.csv"):
        given = {kind for kind, flag in row.items() if flag == "1"}
        labels = {
            "toxicity": float("aggressive" in given),
            "hate": float(not given.isdisjoint(_TUPY_HATE)),
            "racism": float(not given.isdisjoint(_TUPY_RACISM)),
            "sexism": float("misogyny" in given),
        }
        yield _example("pt", clean_tweet(row["text"]), labels)


def _example(
    language: str,
    text: str,
    labels: Labels,
    split: Split | None = None,
    groups: frozenset[str] | None = None,
) -> Example:
    split = split or split_small(text_key(text))
    return Example(text, split, labels, groups=groups, tags={"language": language})


def _toxic_or_harmless(toxic: bool) -> Labels:
    return toxicity_labels(toxic) | ({} if toxic else NOT_HATE)


def _with_dev(text: str, part: str) -> Split:
    """Takes development rows from the training part of a corpus that has none of its own."""
    return "test" if part == "test" else split_by_hash(text_key(text), with_test=False)


def _read_unquoted(path: Path, *columns: str) -> list[dict[str, str]]:
    return read_rows(path, sep="\t", names=columns, quoting=csv.QUOTE_NONE)
