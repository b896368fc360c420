"""Messages that help a user to choose the text column. None of them quotes a text."""

import json
import shlex
from collections import Counter
from collections.abc import Sequence

from biasly.errors import BiaslyError
from biasly.tables.nested import (
    FieldPath,
    dotted,
    leaf_name,
    unread_texts,
    walk_texts,
    without_indices,
)
from biasly.tables.schema import Row

_MAX_COLUMNS_LISTED = 40


def not_a_text(field: Sequence[str], row: Row) -> str:
    advice = _suggest_field([row], field[0]) or "Choose another field with --text-column."
    return (
        f'"{".".join(field)}" holds a list or an object, not a text.\n{advice}\n'
        'To export one comment a row from pandas, use orient="records".'
    )


def no_such_field(file_name: str, field: Sequence[str], sample: Sequence[Row]) -> BiaslyError:
    names = format_names(list(map(dotted, _word_counts(sample))))
    return BiaslyError(
        f'No row of {file_name} has "{".".join(field)}". Its texts are in: {names}.\n'
        f"{_suggest_field(sample) or 'Choose another field with --text-column.'}"
    )


def unread_note(count: int, paths: Sequence[FieldPath], sample: Sequence[Row]) -> str:
    # The user's field may not even be the text, as with messages.0.role.
    words = _word_counts(sample)
    siblings = [path for path in words if path[:-1] == paths[0][:-1]]
    advice = _flattening_advice(max([paths[0], *siblings], key=words.__getitem__))
    names = format_names(list(map(dotted, paths)))
    return f"Texts that were NOT read, in {names}: {count:,}. {advice}"


def _word_counts(sample: Sequence[Row], *keys: str) -> Counter[FieldPath]:
    """Roughly how many words each field holds, in these columns or in all."""
    words: Counter[FieldPath] = Counter()
    for path, text in (found for row in sample for found in walk_texts(row.cells)):
        if not keys or path[0] in keys:
            words[without_indices(path)] += text.count(" ") + bool(text)
    return words


def _suggest_field(sample: Sequence[Row], *keys: str) -> str | None:
    """Suggest the field with the most words, unless reading it would leave texts unread."""
    for path, _ in _word_counts(sample, *keys).most_common(1):
        field = list(map(str, path))
        if 0 in path or any(any(unread_texts(row.cells, field)) for row in sample):
            return f"A row can hold several texts, as in {dotted(path)}. {_flattening_advice(path)}"
        return _suggest_column(".".join(field))
    return None


def _suggest_column(name: str) -> str:
    return f"Choose the one to score, for example: --text-column {shlex.quote(name)}"


def _flattening_advice(path: FieldPath) -> str:
    if isinstance(path[-1], int):
        return "Give each text of that list its own row, or join them if they are one text."
    name = leaf_name(path)
    program = f".. | objects | select(has({json.dumps(name)}))"
    return (
        "Give each text its own row. For a JSON file: "
        f"jq -c {shlex.quote(program)} FILE > rows.jsonl, "
        f"then read rows.jsonl with --text-column {shlex.quote(name)}"
    )


def column_advice(keys: list[str], candidates: list[str], sample: Sequence[Row]) -> str:
    words = _word_counts(sample, *candidates)
    likeliest = dotted(words.most_common(1)[0][0]) if words else candidates[0]
    if likeliest in keys and _is_prose(likeliest):
        position = keys.index(likeliest) + 1
        return (
            "Its first row reads like a text, not like column names.\n"
            f"If it has no header, add: --no-header --text-column {position}\n"
            f"If that row is its header, add: --text-column {position}"
        )
    suggestion = _suggest_field(sample, *candidates) or _suggest_column(likeliest)
    advice = f"Its columns are: {format_names(keys)}.\n{suggestion}"
    if any(key.isdigit() for key in keys):
        advice += "\nIf those are values and not names, add --no-header and choose by position."
    return advice


def _is_prose(header: str) -> bool:
    return header.count(" ") >= 4 or (" " in header.strip() and header.endswith((".", "!")))


def format_names(keys: Sequence[str]) -> str:
    shown = [
        f"(a sentence, column {position})" if _is_prose(key) else key[:60] or "(blank)"
        for position, key in enumerate(keys[:_MAX_COLUMNS_LISTED], start=1)
    ]
    more = len(keys) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")
