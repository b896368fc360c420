"""Finds the text column, or the column that a user names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from biasly.errors import BiaslyError
from biasly.tables.hints import column_advice, format_names
from biasly.tables.schema import ReadOptions, Row

_NOUNS = "comment|tweet|post|message|review|reply|sentence"
_USUAL_NAME = re.compile(rf"(?:{_NOUNS}|full|raw)?(?:text|body|content)|(?:{_NOUNS})s?|texts")
_LOOKS_LIKE_A_NAME = re.compile(r"\s*[\w.-]{0,40}\w\s*")


def header_matches(header: str, wanted: str | None) -> bool:
    """Whether `header` is the wanted name or, when none is wanted, a usual name for text."""
    if len(header) > 1000:
        return False
    if wanted is None:
        return bool(_USUAL_NAME.fullmatch(normalise_name(header)))
    return header == wanted or normalise_name(header) == normalise_name(wanted) != ""


def choose_text_field(
    file_name: str, headers: Mapping[str, str], options: ReadOptions, sample: Sequence[Row]
) -> tuple[str, ...]:
    """The text column's key, then any steps into its cells. `headers` maps keys to headers."""
    wanted = options.text_column or ""
    if "." in wanted and not any(header_matches(header, wanted) for header in headers.values()):
        first, *steps = wanted.split(".")
        if keys := [key for key, header in headers.items() if header_matches(header, first)]:
            return first if first in keys else keys[0], *steps
    return (_choose_column(file_name, headers, options, sample),)


def column_key(file_name: str, keys: Sequence[str], wanted: str, flag: str) -> str:
    """The column that a user means by `wanted`, whatever its letter case."""
    matches = [wanted] if wanted in keys else [key for key in keys if header_matches(key, wanted)]
    if len(matches) == 1:
        return matches[0]
    problem = "has several columns like" if matches else "has no column"
    raise BiaslyError(
        f'{file_name} {problem} "{wanted}". Its columns are: {format_names(keys)}.\n'
        f"Give {flag} one of those."
    )


def _choose_column(
    file_name: str, headers: Mapping[str, str], options: ReadOptions, sample: Sequence[Row]
) -> str:
    wanted = options.text_column
    if wanted is not None and wanted in headers:
        return wanted
    matches = [key for key, header in headers.items() if header_matches(header, wanted)]
    matches = [key for key in matches if normalise_name(headers[key]) == "text"] or matches
    if len(matches) == 1:
        return matches[0]

    keys = list(headers)
    if matches:
        problem = f"has several columns that could be the text ({format_names(matches)})"
    elif wanted is not None:
        if wanted in map(str, range(1, len(keys) + 1)):
            return keys[int(wanted) - 1]
        problem = f'has no column "{wanted}"'
    elif len(keys) == 1 and _LOOKS_LIKE_A_NAME.fullmatch(keys[0]):
        return keys[0]
    else:
        problem = "has no column that is plainly the text"
    raise BiaslyError(f"{file_name} {problem}. {column_advice(keys, matches or keys, sample)}")


def normalise_name(name: str) -> str:
    """`Comment Text`, `comment_text` and `commentText` are one name."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())
