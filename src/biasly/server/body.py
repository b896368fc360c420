"""Reads a request's body, and refuses one past a limit while it is still arriving."""

import asyncio
import json
import math
import re
from collections.abc import Callable
from typing import Any

from fastapi import Request

from biasly.server.admission import Place
from biasly.server.connection import CLIENT_TIMEOUT_SECONDS
from biasly.server.refusal import Cause, Refusal

MAX_DEPTH = 32
_MARKS_FOR_A_TEXT = 20  # quotes, brackets, commas and colons; one of OpenAI's parts has 14
_SPARE_MARKS = 2000
_NOT_MARKS = bytes(set(range(256)) - set(b"[]{},:"))
_STRING_OR_BARE_KEY = re.compile(r'"(?:[^"\\]++|\\.)*+"?|\b([A-Za-z_]\w*+)(?=\s*+:)', re.DOTALL)


class BodyReader:
    """Reads a body within the limits on size and time. `inspect` sees each chunk, and may raise."""

    def __init__(self, request: Request, max_bytes: int, inspect: Callable[[bytes], None]) -> None:
        if request.headers.get("content-encoding", "identity").lower() != "identity":
            raise Refusal("The body is compressed. Send it as it is, with no Content-Encoding.")
        self._declared_bytes = int(request.headers.get("content-length", 0))
        self._chunks, self._body = request.stream(), bytearray()
        self._max_bytes, self._inspect = max_bytes, inspect
        self._deadline = asyncio.get_running_loop().time() + CLIENT_TIMEOUT_SECONDS

    async def read(self, place: Place | None = None, stop_at: float = math.inf) -> bytes:
        """The body so far, once it has ended or has reached `stop_at` bytes."""
        self._reserve(place, max(self._declared_bytes, len(self._body)))
        try:
            async with asyncio.timeout_at(self._deadline):
                async for chunk in self._chunks:
                    self._reserve(place, len(self._body) + len(chunk))
                    self._inspect(chunk)
                    self._body += chunk
                    if len(self._body) >= stop_at:
                        break
        except TimeoutError:
            message = f"The body did not arrive within {CLIENT_TIMEOUT_SECONDS} s. Send it again."
            raise Refusal(message, Cause.REQUEST_TIMEOUT, {"Connection": "close"}) from None
        return bytes(self._body)

    def _reserve(self, place: Place | None, size: int) -> None:
        if size > self._max_bytes:
            message = f"The request is over the limit of {self._max_bytes:,} bytes."
            raise Refusal(f"{message} Send it in parts.", Cause.REQUEST_TOO_LARGE)
        if place:
            place.grow(size)


class JsonShape:
    """Follows the brackets of JSON from chunk to chunk, before any of it is parsed."""

    def __init__(self, most_texts: int) -> None:
        self._most_texts = most_texts
        self._marks_left = _SPARE_MARKS + _MARKS_FOR_A_TEXT * most_texts
        self._items: list[int | None] = []  # in each open list; None for an object
        self._in_string = False
        self._cut_escape = b""

    def inspect(self, chunk: bytes) -> None:
        plain = (self._cut_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._cut_escape = b"\\" if plain.endswith(b"\\") else b""
        runs = plain.split(b'"')
        marks = b"".join(runs[self._in_string :: 2]).translate(None, _NOT_MARKS)
        self._in_string ^= len(runs) % 2 == 0
        for mark in marks[: self._marks_left].decode():
            self._follow(mark)
        self._marks_left -= len(marks) + len(runs) - 1
        if self._marks_left < 0:
            raise too_many_texts(self._most_texts)

    def _follow(self, mark: str) -> None:
        items = self._items
        if mark in "[{":
            items.append(1 if mark == "[" else None)
            if len(items) > MAX_DEPTH:
                raise Refusal(f"The JSON is nested more than {MAX_DEPTH} deep. Flatten it.")
        elif items and mark in "]}":
            items.pop()
        elif items and mark == "," and (count := items[-1]):
            items[-1] = count + 1
            if count == self._most_texts:
                raise too_many_texts(self._most_texts)


def too_many_texts(most: int) -> Refusal:
    return Refusal(f"The request has more than the limit of {most:,} items. Send it in parts.")


def parse_object(body: bytes, unquoted_keys: bool = False) -> dict[str, Any]:
    """`unquoted_keys` allows keys that lack quotes, as they do in Perspective's own examples."""
    try:
        text = body.decode("utf-8-sig")
        if unquoted_keys:
            text = _STRING_OR_BARE_KEY.sub(_quoted, text)
        parsed = json.loads(text, strict=False)
    except UnicodeError:
        raise Refusal("The body is not UTF-8 text. Encode it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise Refusal(f"The body is not valid JSON. {error.msg}: line {error.lineno}.") from None
    except ValueError:
        raise Refusal("The body holds a number with too many digits.") from None
    if not isinstance(parsed, dict):
        raise Refusal("The body must be a JSON object. See /docs.")
    return parsed


def _quoted(found: re.Match[str]) -> str:
    return f'"{found[1]}"' if found[1] else found[0]
