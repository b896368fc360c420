"""Transforms corpus rows into new training rows. It writes no text of its own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from biasly.detect.labels import FLAGGING_LABEL, LABELS, LabelTable
from biasly.detect.sentences import split_sentences
from biasly.lab.augment.disguises import disguise
from biasly.lab.augment.eda import apply_eda
from biasly.lab.augment.surroundings import any_name, as_hashtag, surround
from biasly.lab.augment.word_lists import (
    GROUP_ADJECTIVES,
    GROUPS,
    RELATIONS,
    RELIGIONS,
    UNPROTECTED,
)
from biasly.lab.config.experiment import VariantsConfig
from biasly.lab.data.corpora.implied import HARMLESS, NOT_HATE
from biasly.lab.data.example import Example
from biasly.lab.data.groups import groups_of, kinds_of_hate

_FORMS = {name: (group, number) for group in GROUPS for number, name in enumerate(group)}
_ANY_FORM, _PLURAL = (
    re.compile(rf"\b(?:{'|'.join(sorted(names, key=len, reverse=True))})\b", re.I | re.A)
    for names in (list(_FORMS), [plural for plural, _ in GROUPS])
)
# "Those people" or "your friends" would often turn a harmless row into a sneer.
_BEFORE_RELATION = re.compile(
    rf"\b(?:my|our|his|her|the) (?=(?:{'|'.join(RELATIONS)})s?\b)", re.I | re.A
)
_SHARE_OF_WOMEN = 0.15
_BURIED_WORDS = 95  # about a window
_SHORT = 80  # characters
_STOPS = (".", "!", "?")


def rewrite(
    row: Example, shares: VariantsConfig, random: Random, table: LabelTable = LABELS
) -> Example:
    """Change what the row says. Labels that may no longer hold are left for a teacher."""
    row = replace(row, text=fill_masks(row.text, random))
    if shares.retarget and random.random() < shares.retarget:
        row = _retarget(row, random)
    if random.random() < shares.swap_group:
        row = _swap_group(row, random, table)
    if shares.name_group and is_calm(row) and random.random() < shares.name_group:
        adjective = random.choice(GROUP_ADJECTIVES)
        row = replace(row, text=_BEFORE_RELATION.sub(rf"\g<0>{adjective} ", row.text, count=1))
    if shares.lone_name and is_calm(row) and random.random() < shares.lone_name:
        return Example(any_name(random) + random.choice(["", "", ".", "!", "?"]), "train", HARMLESS)
    is_english = "language" not in row.tags  # a teacher may know no other language
    if random.random() < shares.excerpt and is_english:
        row = _excerpt(row, random)
    if random.random() < shares.drop_words and is_english:
        kept = [word for word in row.text.split() if random.random() > 0.15]
        row = Example(" ".join(kept) or row.text, row.split)
    if shares.eda and random.random() < shares.eda:
        row = replace(row, text=apply_eda(row.text, shares.eda_rate, shares.synonyms, random))
    return row


def add_noise(text: str, harmless: Sequence[str], shares: VariantsConfig, random: Random) -> str:
    """Make the text harder to classify without changing the right answer."""
    if harmless and random.random() < shares.bury:
        text = _bury(text, harmless, random)
    if shares.hashtag and random.random() < shares.hashtag:
        text = as_hashtag(text)
    if random.random() < shares.disguise:
        text = disguise(text, random)
    if shares.surround and random.random() < shares.surround:
        text = surround(text, random)
    return text


def is_harmless(row: Example) -> bool:
    return FLAGGING_LABEL in row.labels and not any(row.labels.values())


def is_calm(row: Example) -> bool:
    """Harmless, and known not to be rude either."""
    return is_harmless(row) and ("toxicity" in row.labels or row.tags.get("mood") == "calm")


def with_full_stop(text: str) -> str:
    return text if text.endswith(_STOPS) else f"{text}."


def fill_masks(text: str, random: Random) -> str:
    """GoEmotions' masks would otherwise be learnt as signs of safety."""
    return re.sub(
        r"\[(NAME|RELIGION)\]",
        lambda mask: any_name(random) if mask[1] == "NAME" else random.choice(RELIGIONS),
        text,
    )


def _swap_group(row: Example, random: Random, table: LabelTable) -> Example:
    # Singulars are often adjectives or exclamations, so only a plural starts a swap.
    named = _PLURAL.findall(row.text)
    if not named or FLAGGING_LABEL not in row.labels:
        return row
    old = random.choice(named).lower()
    # Women are half of all people, so they get more than one group's share.
    new = GROUPS[0] if random.random() < _SHARE_OF_WOMEN else random.choice(GROUPS)
    text = _swapped(row.text, old, new)
    if is_harmless(row):
        return replace(row, text=text)
    # The row stays as hateful as it was, but its kind of hate depends on the group.
    labels = {name: row.labels[name] for name in row.labels if table[name].parent != FLAGGING_LABEL}
    if not (row.groups and row.groups == groups_of(old)):
        return replace(row, text=text, labels=labels, votes=(), groups=None)
    groups = groups_of(new[0])  # none for some nationalities and religions
    labels |= kinds_of_hate(groups or {"other race"}, labels[FLAGGING_LABEL])
    return replace(row, text=text, labels=labels, votes=(), groups=groups)


def _retarget(row: Example, random: Random) -> Example:
    """Aim a short attack at people who are no protected group."""
    named = {name.lower() for name in _PLURAL.findall(row.text)}
    # A longer or a profane row tends to hold a slur or a stereotype that names the group anyway.
    is_plain = len(row.text) <= _SHORT and row.has("hate") and row.has("profanity") is False
    if not (is_plain and len(named) == 1 and row.groups == groups_of(old := named.pop())):
        return row
    text = _swapped(row.text, old, random.choice(UNPROTECTED))
    return Example(text, row.split, {**row.labels, **NOT_HATE})


def _swapped(text: str, plural: str, new: tuple[str, ...]) -> str:
    def swap(mention: re.Match[str]) -> str:
        group, number = _FORMS[mention[0].lower()]
        return new[number] if group == _FORMS[plural][0] else mention[0]

    return _ANY_FORM.sub(swap, text)


def _excerpt(row: Example, random: Random) -> Example:
    """One or two of the row's sentences."""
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
        filler = fill_masks(random.choice(harmless), random)
        if (words := len(filler.split())) <= room:
            room -= words
            parts.insert(random.randint(0, len(parts)), filler)
    return " ".join(parts)
