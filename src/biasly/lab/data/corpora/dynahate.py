"""DynaHate (Vidgen et al. 2021): hate written to fool models, in contrast pairs."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.corpora import dynabench
from biasly.lab.data.duplicates import text_key
from biasly.lab.data.example import Example, named_split, read_rows

_QUOTES = str.maketrans({"\x18": "'", "\x19": "'", "\x1c": '"', "\x1d": '"'})


def load(folder: Path) -> Iterator[Example]:
    details = {
        text_key(row["text"]): row
        for name in ("db_dev.csv", "db_test.csv")
        for row in read_rows(folder / "with_targets" / name)
    }
    # The files are overlapping samples, and hold bare carriage returns inside fields.
    rows = dict.fromkeys(
        (row["text"], row["label"], row["split"])
        for path in sorted((folder / "rottger").glob("*.csv"))
        for row in read_rows(path, lineterminator="\n")
    )
    for text, label, split in rows:
        key = text_key(text)
        detail = details.get(key, {"type": "", "target": ""})
        # The official train split names no targets, so half of dev is given to teach them.
        if split == "dev" and zlib.crc32(key.encode()) % 2:
            split = "train"
        yield dynabench.example(
            text.translate(_QUOTES),
            named_split(split),
            label == "1",
            detail["type"],
            detail["target"].split(","),
        )
