"""Finds the text column, or the column that a user names, and explains a failure."""

import json
import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from biasly.errors import BiaslyError
from biasly.tables.model import ReadOptions, Row
from biasly.tables.nested import (
    FieldPath,
    dotted,
    leaf_name,
    unread_texts,
    walk_texts,
    without_indices,
)

_NOUNS = "comment|tweet|post|message|review|reply|sentence"
_USUAL_NAME = re.compile(rf"(?:{_NOUNS}|full|raw)?(?:text|body|content)|(?:{_NOUNS})s?|texts")
_LOOKS_LIKE_A_NAME = re.compile(r"\s*[\w.-]{0,40}\w\s*")
_MAX_COLUMNS_LISTED = 40


def names_text(header: str, wanted: str | None) -> bool:
    """Whether `header` is the wanted name or, when none is wanted, a usual name for text."""
    if len(header) > 1000:
        return False
    if wanted is None:
        return bool(_USUAL_NAME.fullmatch(folded(header)))
    return header == wanted or folded(header) == folded(wanted) != ""


def choose_text_field(
    file_name: str, headers: Mapping[str, str], options: ReadOptions, sample: Sequence[Row]
) -> tuple[str, ...]:
    """The text column's key, then any steps into its cells. `headers` maps keys to headers."""
    wanted = options.text_column or ""
    if "." in wanted and not any(names_text(header, wanted) for header in headers.values()):
        first, *steps = wanted.split(".")
        if keys := [key for key, header in headers.items() if names_text(header, first)]:
            return first if first in keys else keys[0], *steps
    return (_choose_column(file_name, headers, options, sample),)


def column_key(file_name: str, keys: Sequence[str], wanted: str, flag: str) -> str:
    """The column that a user means by `wanted`, whatever its letter case."""
    matches = [wanted] if wanted in keys else [key for key in keys if names_text(key, wanted)]
    if len(matches) == 1:
        return matches[0]
    problem = "has several columns like" if matches else "has no column"
    raise BiaslyError(
        f'{file_name} {problem} "{wanted}". Its columns are: {listed(keys)}.\n'
        f"Give {flag} one of those."
    )


def not_a_text(field: Sequence[str], row: Row) -> str:
    advice = _suggest_field([row], field[0]) or "Choose another field with --text-column."
    return (
        f'"{".".join(field)}" holds a list or an object, not a text.\n{advice}\n'
        'To export one comment a row from pandas, use orient="records".'
    )


def no_such_field(file_name: str, field: Sequence[str], sample: Sequence[Row]) -> BiaslyError:
    names = listed(list(map(dotted, _word_counts(sample))))
    return BiaslyError(
        f'No row of {file_name} has "{".".join(field)}". Its texts are in: {names}.\n'
        f"{_suggest_field(sample) or 'Choose another field with --text-column.'}"
    )


def unread_note(count: int, paths: Sequence[FieldPath], sample: Sequence[Row]) -> str:
    # The user's field may not even be the text, as with messages.0.role.
    words = _word_counts(sample)
    siblings = [path for path in words if path[:-1] == paths[0][:-1]]
    advice = _flattening_advice(max([paths[0], *siblings], key=words.__getitem__))
    return f"Texts that were NOT read, in {listed(list(map(dotted, paths)))}: {count:,}. {advice}"


def _choose_column(
    file_name: str, headers: Mapping[str, str], options: ReadOptions, sample: Sequence[Row]
) -> str:
    wanted = options.text_column
    if wanted is not None and wanted in headers:
        return wanted
    matches = [key for key, header in headers.items() if names_text(header, wanted)]
    matches = [key for key in matches if folded(headers[key]) == "text"] or matches
    if len(matches) == 1:
        return matches[0]

    keys = list(headers)
    if matches:
        problem = f"has several columns that could be the text ({listed(matches)})"
    elif wanted is not None:
        if wanted in map(str, range(1, len(keys) + 1)):
            return keys[int(wanted) - 1]
        problem = f'has no column "{wanted}"'
    elif len(keys) == 1 and _LOOKS_LIKE_A_NAME.fullmatch(keys[0]):
        return keys[0]
    else:
        problem = "has no column that is plainly the text"
    raise BiaslyError(f"{file_name} {problem}. {_column_advice(keys, matches or keys, sample)}")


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


def _column_advice(keys: list[str], candidates: list[str], sample: Sequence[Row]) -> str:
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
    advice = f"Its columns are: {listed(keys)}.\n{suggestion}"
    if any(key.isdigit() for key in keys):
        advice += "\nIf those are values and not names, add --no-header and choose by position."
    return advice


def _is_prose(header: str) -> bool:
    return header.count(" ") >= 4 or (" " in header.strip() and header.endswith((".", "!")))


def listed(keys: Sequence[str]) -> str:
    shown = [
        f"(a sentence, column {position})" if _is_prose(key) else key[:60] or "(blank)"
        for position, key in enumerate(keys[:_MAX_COLUMNS_LISTED], start=1)
    ]
    more = len(keys) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def folded(name: str) -> str:
    """`Comment Text`, `comment_text` and `commentText` are one name."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())
