"""Converts cells to text, JSON and numbers without losing a digit."""

import base64
import math
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal, InvalidOperation

import simplejson

from biasly.errors import BiaslyError
from biasly.tables.schema import Cell


class JsonNumber(simplejson.RawJSON):
    """A number as its JSON file spells it: 1.10 stays 1.10, however many digits it has."""


_ENCODER = simplejson.JSONEncoder(
    ensure_ascii=False,
    allow_nan=False,
    encoding=None,  # type: ignore[arg-type]  # so that bytes reach `default`
    default=lambda cell: as_text(cell),
)


def as_text(cell: Cell) -> str:
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return "true" if cell else "false"
        case JsonNumber():
            return cell.encoded_json
        case float() if not math.isfinite(cell):
            return str(Decimal(cell))  # NaN, Infinity, -Infinity
        case Decimal():
            return format(cell, "f")
        case date() | time():
            return cell.isoformat()
        case timedelta() if cell < timedelta(0):
            return f"-{-cell}"
        case bytes():
            return base64.b64encode(cell).decode("ascii")
        case dict() | list() | tuple():
            return as_json(cell)
    return str(cell)


def as_json(cell: Cell) -> str:
    try:
        try:
            return _ENCODER.encode(cell)
        except ValueError:
            return _ENCODER.encode(_stringify_non_finite(cell))
    except RecursionError:
        raise BiaslyError("A row is nested too deeply to write. Flatten it first.") from None


def _stringify_non_finite(cell: Cell) -> Cell:
    """JSON has no NaN or Infinity, and null would lose them."""
    if isinstance(cell, dict):
        return {key: _stringify_non_finite(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return [_stringify_non_finite(value) for value in cell]
    return as_text(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell


def as_number(cell: int | float | Decimal | JsonNumber) -> int | float | None:
    """The cell as a 64-bit integer or float, or None when neither holds its value."""
    if isinstance(cell, float):
        return cell
    literal = as_text(cell)
    if literal.lstrip("-").isdigit():
        fits = len(literal) <= 20 and -(2**63) <= int(literal) < 2**63
        return int(literal) if fits else None
    number = float(literal)
    with suppress(InvalidOperation):  # an exponent beyond even Decimal's range
        if math.isnan(number) or Decimal(repr(number)) == Decimal(literal):
            return number
    return None


def as_unicode(text: str) -> str:
    """Escape a lone surrogate, which JSON can hold and UTF-8 cannot, as `\\ud83d`."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode("utf-8")


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
