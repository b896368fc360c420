"""GoEmotions (Demszky et al. 2020): everyday Reddit chat. Its masks, such as [NAME], are kept."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, named_split, read_rows

_HOSTILE = {"2", "3", "11"}  # anger, annoyance, disgust


def load(folder: Path) -> Iterator[Example]:
    for name in ("train", "dev", "test"):
        for row in read_rows(folder / f"{name}.tsv", sep="\t", names=["text", "emotions", "id"]):
            calm = not _HOSTILE & set(row["emotions"].split(","))
            # Even calm rows swear, so none is taken to be free of toxicity.
            yield Example(
                row["text"],
                named_split(name),
                hate=0.0 if calm else None,
                tags={"mood": "calm" if calm else "hostile"},
            )
