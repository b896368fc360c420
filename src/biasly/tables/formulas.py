"""Prevents CSV injection, in which a spreadsheet runs a cell as a formula."""

import re

_FORMULA_START = re.compile(r"\s*[=+\-@]")
# Signed numbers, and dashes that stand for "no value", cannot call a function.
_HARMLESS = re.compile(r"\s*(?:[-+](?:[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?%?|inf|Infinity)|[-+]+)\s*")


def escape_formula(text: str) -> str:
    return f"'{text}" if _is_formula(text) else text


def before_defusing(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text


def _is_formula(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _HARMLESS.fullmatch(text)
