"""WikiText-2 (Merity et al. 2016): unlabelled Wikipedia paragraphs. Never trained on."""

import re
from collections.abc import Iterator
from pathlib import Path

from biasly.lab.data.example import Example, named_split

_UNTOKENISE = [
    (re.compile(r" @([-,.])@ "), r"\1"),
    (re.compile(r'" (.*?) "'), r'"\1"'),
    (re.compile(r" ([.,;:!?%)\]]|'(?:s|t|re|ve|ll|d|m)?(?!\w))"), r"\1"),
    (re.compile(r"([(\[$£]) "), r"\1"),
]


def load(folder: Path) -> Iterator[Example]:
    for name, split in (("valid", "dev"), ("test", "test")):
        for line in (folder / f"{name}.txt").read_text("utf-8").split("\n"):
            text = line.strip()
            if text and not (text.startswith("= ") and text.endswith(" =")):
                for pattern, replacement in _UNTOKENISE:
                    text = pattern.sub(replacement, text)
                yield Example(text, named_split(split))
