"""The Contextual Abuse Dataset (Vidgen et al. 2021): Reddit, with counter-speech."""

from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, named_split, read_rows


def load(folder: Path) -> Iterator[Example]:
    for name in ("train", "dev", "test"):
        for row in read_rows(folder / f"cad_v1_1_{name}.tsv", sep="\t"):
            labels = row["labels"]
            yield Example(
                row["text"].replace("[linebreak]", "\n"),
                named_split(name),
                hate=float("IdentityDirectedAbuse" in labels),
                toxicity=float("Abuse" in labels),
                tags={"kind": "counter-speech"} if labels == "CounterSpeech" else {},
            )
