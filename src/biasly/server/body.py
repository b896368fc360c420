"""Reads a request's body, and rejects one that passes a limit while it is still arriving."""

import asyncio
import json
import math
import re
from collections.abc import Callable
from typing import TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError

from biasly.server.admission import Reserve
from biasly.server.connection import CLIENT_TIMEOUT_SECONDS
from biasly.server.errors import ApiError, ErrorCode, validation_error

MAX_DEPTH = 32
_PUNCTUATION_PER_ITEM = 20  # quotes, brackets, commas and colons; one of OpenAI's parts has 14
_SPARE_PUNCTUATION = 2000
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b"[]{},:"))
_STRING_OR_BARE_KEY = re.compile(r'"(?:[^"\\]++|\\.)*+"?|\b([A-Za-z_]\w*+)(?=\s*+:)', re.DOTALL)

Model = TypeVar("Model", bound=BaseModel)


class BodyReader:
    """Reads a body within the limits on size and time. `on_chunk` checks other limits."""

    def __init__(self, request: Request, max_bytes: int, on_chunk: Callable[[bytes], None]) -> None:
        if request.headers.get("content-encoding", "identity").lower() != "identity":
            raise ApiError("The body is compressed. Send it as it is, with no Content-Encoding.")
        self._declared_bytes = int(request.headers.get("content-length", 0))
        self._state, self._chunks, self._body = request.state, request.stream(), bytearray()
        self._max_bytes, self._on_chunk = max_bytes, on_chunk
        self._deadline = asyncio.get_running_loop().time() + CLIENT_TIMEOUT_SECONDS

    async def read(self, reserve: Reserve | None = None, stop_at: float = math.inf) -> bytes:
        """Return the body so far, once it has ended or has reached `stop_at` bytes."""
        self._check_size(reserve, max(self._declared_bytes, len(self._body)))
        try:
            async with asyncio.timeout_at(self._deadline):
                async for chunk in self._chunks:
                    self._check_size(reserve, len(self._body) + len(chunk))
                    self._on_chunk(chunk)
                    self._body += chunk
                    if len(self._body) >= stop_at:
                        break
        except TimeoutError:
            message = f"The body did not arrive within {CLIENT_TIMEOUT_SECONDS} s. Send it again."
            raise ApiError(message, ErrorCode.REQUEST_TIMEOUT, {"Connection": "close"}) from None
        self._state.body_bytes = len(self._body)
        return bytes(self._body)

    def _check_size(self, reserve: Reserve | None, size: int) -> None:
        if size > self._max_bytes:
            message = f"The request is over the limit of {self._max_bytes:,} bytes."
            raise ApiError(f"{message} Send it in parts.", ErrorCode.REQUEST_TOO_LARGE)
        if reserve:
            reserve(size)


class JsonLimits:
    """Checks the nesting and the number of items of JSON, chunk by chunk, before it is parsed."""

    def __init__(self, max_items: int) -> None:
        self._max_items = max_items
        self._punctuation_left = _SPARE_PUNCTUATION + _PUNCTUATION_PER_ITEM * max_items
        self._counts: list[int | None] = []  # the items of each open list, or None for an object
        self._in_string = False
        self._open_escape = b""  # a backslash that ended the last chunk

    def feed(self, chunk: bytes) -> None:
        unescaped = (self._open_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._open_escape = b"\\" if unescaped.endswith(b"\\") else b""
        pieces = unescaped.split(b'"')
        punctuation = b"".join(pieces[self._in_string :: 2]).translate(None, _NOT_PUNCTUATION)
        self._in_string ^= len(pieces) % 2 == 0
        counts = self._counts
        for symbol in punctuation[: self._punctuation_left].decode():
            if symbol in "[{":
                counts.append(1 if symbol == "[" else None)
                if len(counts) > MAX_DEPTH:
                    raise ApiError(f"The JSON is nested more than {MAX_DEPTH} deep. Flatten it.")
            elif counts and symbol in "]}":
                counts.pop()
            elif counts and symbol == "," and (count := counts[-1]):
                counts[-1] = count + 1
                if count == self._max_items:
                    raise too_many_items(self._max_items)
        self._punctuation_left -= len(punctuation) + len(pieces) - 1
        if self._punctuation_left < 0:
            raise too_many_items(self._max_items)


def too_many_items(limit: int) -> ApiError:
    return ApiError(f"The request has more than the limit of {limit:,} items. Send it in parts.")


def parse_body(body: bytes, model: type[Model], unquoted_keys: bool = False) -> Model:
    """`unquoted_keys` allows keys that lack quotes, as they do in Perspective's own examples."""
    try:
        text = body.decode("utf-8-sig")
        if unquoted_keys:
            text = _STRING_OR_BARE_KEY.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], text)
        if not isinstance(fields := json.loads(text, strict=False), dict):
            raise ApiError("The body must be a JSON object. See /docs.")
        return model.model_validate(fields)
    except ValidationError as error:
        raise validation_error(error.errors()) from None
    except UnicodeError:
        raise ApiError("The body is not UTF-8 text. Encode it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise ApiError(f"The body is not valid JSON. {error.msg}: line {error.lineno}.") from None
    except ValueError:
        raise ApiError("The body holds a number with too many digits.") from None
