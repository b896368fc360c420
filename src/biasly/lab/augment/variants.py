"""Transforms corpus rows into new training rows. It writes no text of its own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from biasly.detect.labels import FLAGGING_LABEL, LABELS, LabelTable
from biasly.detect.sentences import split_sentences
from biasly.lab.augment.disguises import disguise
from biasly.lab.augment.eda import apply_eda
from biasly.lab.augment.word_lists import (
    FIRST_NAMES,
    GROUP_ADJECTIVES,
    GROUPS,
    RELATIONS,
    RELIGIONS,
)
from biasly.lab.config.experiment import VariantsConfig
from biasly.lab.data.example import Example
from biasly.lab.data.groups import groups_of

_FORMS = {name: (group, number) for group in GROUPS for number, name in enumerate(group)}
_ANY_FORM, _PLURAL = (
    re.compile(rf"\b(?:{'|'.join(sorted(names, key=len, reverse=True))})\b", re.I | re.A)
    for names in (list(_FORMS), [plural for plural, _ in GROUPS])
)
# "Those people" or "your friends" would often turn a harmless row into a sneer.
_BEFORE_RELATION = re.compile(
    rf"\b(?:my|our|his|her|the) (?=(?:{'|'.join(RELATIONS)})s?\b)", re.I | re.A
)
_BURIED_WORDS = 95  # about a window


def rewrite(
    row: Example, shares: VariantsConfig, random: Random, table: LabelTable = LABELS
) -> Example:
    """Change what the row says. Labels that may no longer hold are left for a teacher."""
    row = replace(row, text=_fill_masks(row.text, random))
    if random.random() < shares.swap_group:
        row = _swap_group(row, random, table)
    if shares.name_group and is_calm(row) and random.random() < shares.name_group:
        adjective = random.choice(GROUP_ADJECTIVES)
        row = replace(row, text=_BEFORE_RELATION.sub(rf"\g<0>{adjective} ", row.text, count=1))
    if random.random() < shares.excerpt:
        row = _excerpt(row, random)
    if random.random() < shares.drop_words:
        kept = [word for word in row.text.split() if random.random() > 0.15]
        row = Example(" ".join(kept) or row.text, row.split)
    if shares.eda and random.random() < shares.eda:
        row = replace(row, text=apply_eda(row.text, shares.eda_rate, shares.synonyms, random))
    return row


def add_noise(text: str, harmless: Sequence[str], shares: VariantsConfig, random: Random) -> str:
    """Make the text harder to classify without changing the right answer."""
    if harmless and random.random() < shares.bury:
        text = _bury(text, harmless, random)
    if random.random() < shares.disguise:
        text = disguise(text, random)
    return text


def retargeted(row: Example, random: Random) -> Example | None:
    """The same attack on another group, if the row calls its one target by a plain name."""
    named = {name.lower() for name in _PLURAL.findall(row.text)}
    targets = [name for name in named if groups_of(name) & (row.groups or set())]
    if len(targets) != 1 or groups_of(targets[0]) != row.groups:
        return None
    new = random.choice(GROUPS)
    return Example(_swapped(row.text, targets[0], new), row.split, groups=groups_of(new[0]))


def is_harmless(row: Example) -> bool:
    return FLAGGING_LABEL in row.labels and not any(row.labels.values())


def is_calm(row: Example) -> bool:
    """Harmless, and known not to be rude either."""
    return is_harmless(row) and ("toxicity" in row.labels or row.tags.get("mood") == "calm")


def _fill_masks(text: str, random: Random) -> str:
    """GoEmotions' masks would otherwise be learnt as signs of safety."""
    return re.sub(
        r"\[(NAME|RELIGION)\]",
        lambda mask: random.choice(FIRST_NAMES if mask[1] == "NAME" else RELIGIONS),
        text,
    )


def _swap_group(row: Example, random: Random, table: LabelTable) -> Example:
    # Singulars are often adjectives or exclamations, so only a plural starts a swap.
    named = _PLURAL.findall(row.text)
    if not named:
        return row
    text = _swapped(row.text, random.choice(named).lower(), random.choice(GROUPS))
    # The row stays as hateful as it was, but its kind of hate depends on the group.
    labels = {name: row.labels[name] for name in row.labels if table[name].parent != FLAGGING_LABEL}
    return replace(row, text=text, labels=labels, votes=())


def _swapped(text: str, plural: str, new: tuple[str, ...]) -> str:
    def swap(mention: re.Match[str]) -> str:
        group, number = _FORMS[mention[0].lower()]
        return new[number] if group == _FORMS[plural][0] else mention[0]

    return _ANY_FORM.sub(swap, text)


def _excerpt(row: Example, random: Random) -> Example:
    """One or two sentences, as the detector scores them when it looks for spans."""
    sentences = list(split_sentences(row.text))
    if len(sentences) < 2:
        return row
    first = random.randrange(len(sentences))
    last = min(first + random.choice([0, 0, 1]), len(sentences) - 1)
    return Example(row.text[sentences[first][0] : sentences[last][1]], row.split)


def _bury(text: str, harmless: Sequence[str], random: Random) -> str:
    room = random.uniform(0.15, 1) * _BURIED_WORDS - len(text.split())
    parts = [text]
    for _ in range(10):
        filler = _fill_masks(random.choice(harmless), random)
        if (words := len(filler.split())) <= room:
            room -= words
            parts.insert(random.randint(0, len(parts)), filler)
    return " ".join(parts)
