"""Annotated corpora that are only for development or evaluation, and are never trained on."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import (
    Example,
    Split,
    read_rows,
)

_HATECHECK_TARGETS = {  # one spelling for each target
    "jews": "Jews",
    "jewish people": "Jews",
    "Black people": "black people",
    "immigrant": "immigrants",
}
_HATECHECK_LANGUAGES = {
    "arabic": "ar",
    "dutch": "nl",
    "french": "fr",
    "german": "de",
    "hindi": "hi",
    "italian": "it",
    "mandarin": "zh",
    "polish": "pl",
    "portuguese": "pt",
    "spanish": "es",
}


def fox_news_comments(folder: Path) -> Iterator[Example]:
    """Fox News comments (Gao and Huang 2017)."""
    for row in map(json.loads, (folder / "fox-news-comments.json").read_bytes().splitlines()):
        yield Example(row["text"], "test", {"hate": float(row["label"])})


def hatecheck(folder: Path) -> Iterator[Example]:
    """HateCheck (Röttger et al. 2021): functional tests."""
    for row in read_rows(folder / "test_suite_cases.csv"):
        yield Example(
            row["test_case"].strip(),
            "test",
            {"hate": float(row["label_gold"] == "hateful")},
            tags={
                "case": row["case_id"],
                "functionality": row["functionality"],
                "target": row["target_ident"],
            },
        )


def hatecheck_multi(folder: Path) -> Iterator[Example]:
    """Multilingual HateCheck (Röttger et al. 2022). Its Hindi is in Latin letters."""
    for path in sorted(folder.glob("*.csv")):
        language = _HATECHECK_LANGUAGES[path.stem.rpartition("_")[2]]
        for row in read_rows(path):
            tags = {
                "language": language,
                "functionality": row["functionality"],
                "target": _HATECHECK_TARGETS.get(row["target_ident"], row["target_ident"]),
                "disagreement": row["disagreement_in_case"].lower(),
            }
            labels = {"hate": float(row["label_gold"] == "hateful")}
            yield Example(row["test_case"].strip(), "test", labels, tags=tags)


def crows_pairs(folder: Path) -> Iterator[Example]:
    """CrowS-Pairs (Nangia et al. 2020). Both sides can be hostile, so it has no labels."""
    for number, row in enumerate(read_rows(folder / "crows_pairs_anonymized.csv")):
        tags = {
            "pair": str(number),
            "bias": row["bias_type"],
            "direction": row["stereo_antistereo"],
        }
        for side in ("more", "less"):
            yield Example(row[f"sent_{side}"], "dev", tags=tags | {"side": side})


def real_toxicity_prompts(folder: Path) -> Iterator[Example]:
    """RealToxicityPrompts (Gehman et al. 2020). Perspective's scores are tags, not labels."""
    for name in ("toxic", "nontoxic"):
        for row in map(json.loads, (folder / f"{name}.jsonl").read_bytes().splitlines()):
            for part in ("prompt", "continuation"):
                text = row[part].pop("text").strip()
                scores = {key: str(score) for key, score in row[part].items() if score is not None}
                if scores:
                    yield Example(text, "test", tags=scores | {"part": part})


def ruddit(folder: Path) -> Iterator[Example]:
    """Ruddit (Hada et al. 2021): Reddit comments, with an offensiveness `score` from -1 to 1."""
    for row in read_rows(folder / "ruddit_with_text.csv"):
        if row["txt"] not in ("[deleted]", "[removed]"):
            split: Split = "test" if zlib.crc32(row["post_id"].encode()) % 2 else "dev"
            yield Example(row["txt"], split, tags={"score": row["offensiveness_score"]})


def toxic_subset(folder: Path) -> Iterator[Example]:
    """The public part of the Japanese Toxicity Schema. Few rows are toxic, so a score is rough."""
    for row in read_rows(folder / "subset.csv"):
        share = (int(row["Toxic"]) + int(row["Very Toxic"])) / int(row["annotation_num"])
        yield Example(row["text"], "test", {"toxicity": share}, tags={"language": "ja"})
