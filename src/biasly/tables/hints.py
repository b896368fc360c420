"""Messages that help a user to choose the text column. None of them quotes a text."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from biasly.errors import BiaslyError
from biasly.tables.nested import (
    FieldPath,
    dotted,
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


def unread_note(
    count: int, paths: Sequence[FieldPath], sample: Sequence[Row], rows_path: Sequence[str]
) -> str:
    """`rows_path` leads to the rows, if those are the items of a list."""
    # The user's field may not even be the text, as with messages.0.role.
    words = _word_counts(sample)
    siblings = [path for path in words if path[:-1] == paths[0][:-1]]
    wordiest = dotted((*rows_path, *max([paths[0], *siblings], key=words.__getitem__)))
    names = format_names([dotted((*rows_path, *path)) for path in paths])
    return (
        f"Texts that were NOT read, in {names}: {count:,}. "
        f"To read them, give: --text-column {shlex.quote(wordiest)}"
    )


def export_notes(recognised: Iterable[str], left_out: Counter[str]) -> Iterator[str]:
    yield from (f"Recognised {name}." for name in dict.fromkeys(recognised) if name)
    yield from (f"Left out {kind}: {count:,}." for kind, count in left_out.items())


def _word_counts(sample: Sequence[Row], *keys: str) -> Counter[FieldPath]:
    """Roughly how many words each field holds, in these columns or in all."""
    words: Counter[FieldPath] = Counter()
    for path, text in (found for row in sample for found in walk_texts(row.cells)):
        if not keys or path[0] in keys:
            words[without_indices(path)] += text.count(" ") + bool(text)
    return words


def _suggest_field(sample: Sequence[Row], *keys: str) -> str | None:
    """Suggest the field with the most words."""
    wordiest = _word_counts(sample, *keys).most_common(1)
    return _suggest_column(dotted(wordiest[0][0])) if wordiest else None


def _suggest_column(name: str) -> str:
    return f"Choose the one to score, for example: --text-column {shlex.quote(name)}"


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
