"""The table of labels. labels.json declares Biasly's, and a model's config.json may add more."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Label = str

FLAGGING_LABEL = "hate"
DEFAULT_FLAG_ON = (FLAGGING_LABEL, "threat")  # these set a verdict's `flagged`

# A label is an attribute of Scores and part of a column's name, so it cannot share these names.
_RESERVED = """confidence disagreement file flag_on flagged get groups items keys labels language
    markup model none notes rows_scanned sample score severity spans thresholds values
    words""".split()


@dataclass(frozen=True, slots=True)
class LabelSpec:
    meaning: str = ""
    parent: Label | None = None  # it never scores below this label, and is set whenever this is
    perspective: tuple[str, ...] = ()  # the attributes that it answers, the usual one first
    openai: tuple[str, ...] = ()  # the categories that it answers


LabelTable = Mapping[Label, LabelSpec]


def parse_labels(declared: Mapping[str, Mapping[str, Any]], known: LabelTable) -> LabelTable:
    """`known`, with the labels declared as in labels.json. A wrong entry raises ValueError."""
    table = dict(known)
    for label, entry in declared.items():
        if not re.fullmatch(r"[a-z][a-z0-9_]*", label) or label in _RESERVED:
            raise ValueError(f'"{label}" cannot name a label: use another word, in lower case')
        names = (tuple(entry.get(protocol, ())) for protocol in ("perspective", "openai"))
        table[label] = LabelSpec(entry.get("meaning", ""), entry.get("parent"), *names)
    for label, spec in table.items():
        if spec.parent and (spec.parent not in table or table[spec.parent].parent):
            raise ValueError(f'the parent of "{label}" must be a label that has no parent')
    return table


def family(label: Label, table: LabelTable) -> tuple[Label, ...]:
    """The label and its children, as far as the table has them, in its order."""
    return tuple(name for name, spec in table.items() if label in (name, spec.parent))


LABELS = parse_labels(json.loads(Path(__file__).with_name("labels.json").read_bytes()), {})
FLAGGING_LABELS = family(FLAGGING_LABEL, LABELS)
