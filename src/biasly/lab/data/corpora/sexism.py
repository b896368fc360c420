"""Corpora that are labelled for sexism, and say nothing about other hate."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from biasly.lab.data.corpora.cleaning import clean_tweet
from biasly.lab.data.corpora.implied import kind_of_hate, mentions_violence
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import (
    SEVERITIES,
    Example,
    Severity,
    named_split,
    read_rows,
    split_by_hash,
)

# By the number of EDOS's subtype or, failing that, of its category.
_EDOS_SEVERITIES: dict[str, Severity] = {
    "1": SEVERITIES["threatening"],
    "2": SEVERITIES["derogation"],
    "2.3": SEVERITIES["dehumanization"],
    "3": SEVERITIES["animosity"],
    "3.1": (0, 0, 0.5, 0.5, 0, 0),  # casual slurs
    "4": (0, 0, 0.7, 0.3, 0, 0),  # support for mistreatment or discrimination
}


def edos(folder: Path) -> Iterator[Example]:
    """Explainable Detection of Online Sexism (Kirk et al. 2023)."""
    for row in read_rows(folder / "edos_labelled_aggregated.csv"):
        subtype, sexist = row["label_vector"], row["label_sexist"] == "sexist"
        labels = kind_of_hate("sexism", float(sexist))
        # Subtype 1.2, incitement, also covers harms that are not violent.
        if sexist and (not subtype.startswith("1.2") or mentions_violence(row["text"])):
            labels["threat"] = float(subtype.startswith("1"))
        yield Example(
            row["text"].replace("[USER]", "@user").replace("[URL]", "https://example.com"),
            named_split(row["split"]),
            labels,
            groups=frozenset({"women"}) if sexist else None,
            severity=_EDOS_SEVERITIES.get(subtype[:3], _EDOS_SEVERITIES.get(subtype[:1])),
        )


def guest_misogyny(folder: Path) -> Iterator[Example]:
    """Online Misogyny (Guest et al. 2021): Reddit posts labelled by trained annotators."""
    posts = defaultdict(list)
    for row in read_rows(folder / "final_labels.csv"):  # a row is a label, not a post
        posts[row["entry_id"]].append(row)
    for rows in posts.values():
        text = rows[0]["body"]
        yield Example(
            text,
            "test" if rows[0]["split"] == "test" else split_by_hash(text, with_test=False),
            kind_of_hate("sexism", fmean(row["level_1"] == "Misogynistic" for row in rows)),
        )


def uli(folder: Path) -> Iterator[Example]:
    """The Uli dataset (Arora et al. 2023): tweets in Indian English, most with one annotator."""
    for name in ("train", "test"):
        questions = [read_rows(folder / f"{name}_en_l{number}.csv") for number in (1, 2, 3)]
        for rows in zip(*questions, strict=True):
            gendered, gendered_if_aimed, aggressive = map(_uli_share, rows)
            labels = {} if aggressive is None else {"toxicity": aggressive}
            # A tweet that is abuse only when aimed at certain people cannot be judged alone.
            if gendered is not None and (gendered >= 0.5 or not gendered_if_aimed):
                labels |= kind_of_hate("sexism", gendered)
            text = clean_tweet(rows[0]["text"])
            split = "test" if name == "test" else split_by_hash(text_key(text), with_test=False)
            yield Example(text, split, labels)


def _uli_share(row: dict[str, str]) -> float | None:
    votes = [vote for column, vote in row.items() if column.startswith("en_a")]
    given = [float(vote) for vote in votes if vote not in ("", "NL")]
    return fmean(given) if given else None
