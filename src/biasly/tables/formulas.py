"""Keeping a spreadsheet from running a CSV cell as a formula."""

import re

_FORMULA_START = re.compile(r"\s*[=+\-@]")
# Signed numbers, and dashes that stand for "no value", can call nothing.
_HARMLESS = re.compile(r"\s*(?:[-+](?:[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?%?|inf|Infinity)|[-+]+)\s*")


def defuse(text: str) -> str:
    return f"'{text}" if _could_run(text) else text


def before_defusing(text: str) -> str:
    return text[1:] if text.startswith("'") and _could_run(text[1:]) else text


def _could_run(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _HARMLESS.fullmatch(text)
