"""Which column holds the text, and which one a user means by a name."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from biasly.errors import BiaslyError
from biasly.tables.model import Cell, ReadOptions, Row
from biasly.tables.nested import texts_within

_NOUNS = "comment|tweet|post|message|review|reply|sentence"
_USUAL_NAME = re.compile(rf"(?:{_NOUNS}|full|raw)?(?:text|body|content)|(?:{_NOUNS})s?|texts")
_LOOKS_LIKE_A_NAME = re.compile(r"\s*[\w.-]{0,40}\w\s*")
_MOST_COLUMNS_LISTED = 40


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


def not_a_text(name: str, cell: Cell) -> str:
    inner = _wordiest(texts_within(name, cell))
    other = f"--text-column {shlex.quote(inner)}" if inner else "--text-column"
    return (
        f'"{name}" holds a list or an object, not a text.\nChoose another field with {other}, '
        'or export one comment a row (in pandas, orient="records").'
    )


def no_such_field(file_name: str, field: Sequence[str], sample: Sequence[Row]) -> BiaslyError:
    names = [name for name, _ in _texts_in(sample)]
    return BiaslyError(
        f'No row of {file_name} has "{".".join(field)}". '
        f"Its texts are in: {listed(list(dict.fromkeys(names)))}.\n"
        "Give --text-column one of those."
    )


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
    raise BiaslyError(f"{file_name} {problem}. {_advice(keys, matches or keys, sample)}")


def _texts_in(sample: Sequence[Row], keys: Sequence[str] = ()) -> list[tuple[str, str]]:
    cells = (item for row in sample for item in row.cells.items() if not keys or item[0] in keys)
    return [found for key, cell in cells for found in texts_within(key, cell)]


def _wordiest(texts: Iterable[tuple[str, str]]) -> str | None:
    words: Counter[str] = Counter()
    for name, text in texts:
        words[name] += text.count(" ") + bool(text)
    return max(words, key=words.__getitem__, default=None)


def _advice(keys: list[str], candidates: list[str], sample: Sequence[Row]) -> str:
    wordiest = _wordiest(_texts_in(sample, candidates))
    likeliest = candidates[0] if wordiest is None else wordiest
    if likeliest in keys and _is_prose(likeliest):
        position = keys.index(likeliest) + 1
        return (
            "Its first row reads like a text, not like column names.\n"
            f"If it has no header, add: --no-header --text-column {position}\n"
            f"If that row is its header, add: --text-column {position}"
        )
    advice = (
        f"Its columns are: {listed(keys)}.\n"
        f"Choose the one to score, for example: --text-column {shlex.quote(likeliest)}"
    )
    if any(key.isdigit() for key in keys):
        advice += "\nIf those are values and not names, add --no-header and choose by position."
    return advice


def _is_prose(header: str) -> bool:
    return header.count(" ") >= 4 or (" " in header.strip() and header.endswith((".", "!")))


def listed(keys: Sequence[str]) -> str:
    shown = [
        f"(a sentence, column {position})" if _is_prose(key) else key[:60] or "(blank)"
        for position, key in enumerate(keys[:_MOST_COLUMNS_LISTED], start=1)
    ]
    more = len(keys) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def folded(name: str) -> str:
    """`Comment Text`, `comment_text` and `commentText` are one name."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())
