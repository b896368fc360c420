"""Which column holds the text."""

import re
import shlex
import unicodedata
from collections.abc import Mapping, Sequence

from biasly.errors import BiaslyError
from biasly.tables.model import ReadOptions, Row

_NOUNS = "comment|tweet|post|message|review|reply|sentence"
_USUAL_NAME = re.compile(rf"(?:{_NOUNS}|full|raw)?(?:text|body|content)|(?:{_NOUNS})s?|texts")
_LOOKS_LIKE_A_NAME = re.compile(r"\s*[\w.-]{0,40}\w\s*")
_MOST_COLUMNS_LISTED = 40


def names_text(header: str, wanted: str | None) -> bool:
    """Whether `header` is the wanted name or, when none is wanted, a usual name for text."""
    if len(header) > 1000:
        return False
    if wanted is None:
        return bool(_USUAL_NAME.fullmatch(_folded(header)))
    return header == wanted or _folded(header) == _folded(wanted) != ""


def choose_text_column(
    file_name: str, headers: Mapping[str, str], options: ReadOptions, sample: Sequence[Row]
) -> str:
    """The key of the text column. `headers` maps each key to its header."""
    wanted = options.text_column
    if wanted is not None and wanted in headers:
        return wanted
    matches = [key for key, header in headers.items() if names_text(header, wanted)]
    matches = [key for key in matches if _folded(headers[key]) == "text"] or matches
    if len(matches) == 1:
        return matches[0]

    keys = list(headers)
    if matches:
        problem = f"has several columns that could be the text ({_listed(matches)})"
    elif wanted is not None:
        if wanted in map(str, range(1, len(keys) + 1)):
            return keys[int(wanted) - 1]
        problem = f'has no column "{wanted}"'
    elif len(keys) == 1 and _LOOKS_LIKE_A_NAME.fullmatch(keys[0]):
        return keys[0]
    else:
        problem = "has no column that is plainly the text"
    raise BiaslyError(f"{file_name} {problem}. {_advice(keys, matches or keys, sample)}")


def _advice(keys: list[str], candidates: list[str], sample: Sequence[Row]) -> str:
    def word_count(key: str) -> int:
        cells = (row.cells.get(key) for row in sample)
        return sum(cell.count(" ") + 1 for cell in cells if isinstance(cell, str) and cell)

    likeliest = max(candidates, key=word_count)
    if _is_prose(likeliest):
        position = keys.index(likeliest) + 1
        return (
            "Its first row reads like a text, not like column names.\n"
            f"If it has no header, add: --no-header --text-column {position}\n"
            f"If that row is its header, add: --text-column {position}"
        )
    advice = (
        f"Its columns are: {_listed(keys)}.\n"
        f"Choose the one to score, for example: --text-column {shlex.quote(likeliest)}"
    )
    if any(key.isdigit() for key in keys):
        advice += "\nIf those are values and not names, add --no-header and choose by position."
    return advice


def _is_prose(header: str) -> bool:
    return header.count(" ") >= 4 or (" " in header.strip() and header.endswith((".", "!")))


def _listed(keys: list[str]) -> str:
    shown = [
        f"(a sentence, column {position})" if _is_prose(key) else key[:60] or "(blank)"
        for position, key in enumerate(keys[:_MOST_COLUMNS_LISTED], start=1)
    ]
    more = len(keys) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def _folded(name: str) -> str:
    """`Comment Text`, `comment_text` and `commentText` are one name."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())
