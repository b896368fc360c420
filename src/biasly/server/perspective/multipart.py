"""Google's batch format, which has whole HTTP messages as the parts of a multipart/mixed body."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from email.message import Message
from email.parser import HeaderParser
from http import HTTPStatus
from urllib.parse import unquote

from fastapi import Response
from starlette.datastructures import QueryParams

from biasly.server.auth import find_key
from biasly.server.body import too_many_items
from biasly.server.errors import ApiError

_PARTS_SEARCHED_FOR_KEY = 10
_BLANK_LINE = re.compile(r"\r?\n\r?\n")


@dataclass(frozen=True, slots=True)
class Part:
    content_id: str  # it can be a whole comment, so it is never logged
    method: str
    path: str
    key: str | None
    body: bytes


class BatchParser:
    def __init__(self, content_type: str, max_parts: int) -> None:
        header = Message()
        header["content-type"] = content_type
        boundary = header.get_boundary()
        if header.get_content_type() != "multipart/mixed" or not boundary:
            raise ApiError("A batch must have the Content-Type multipart/mixed, with a boundary.")
        self._delimiter = f"\n--{boundary}".encode("latin-1", "replace")
        self._max_parts = max_parts
        self._delimiter_count, self._tail = 0, b"\n"

    def feed(self, chunk: bytes) -> None:
        seen = self._tail + chunk
        self._delimiter_count += seen.count(self._delimiter)
        self._tail = seen[1 - len(self._delimiter) :]
        if self._delimiter_count > self._max_parts + 1:
            raise too_many_items(self._max_parts)

    def first_keys(self, start_of_body: bytes) -> list[str | None]:
        sections = (b"\n" + start_of_body).split(self._delimiter)[1 : 1 + _PARTS_SEARCHED_FOR_KEY]
        return [_parse_part(section.decode("latin-1")).key for section in sections]

    def parse(self, body: bytes) -> list[Part]:
        # The email library would also parse any multipart inside a part, to any depth.
        _, *sections = (b"\n" + body).split(self._delimiter)
        if len(sections) < 2 or not sections[-1].startswith(b"--"):
            raise ApiError("The batch has no parts, or lacks its closing boundary.")
        return [_parse_part(section.decode("latin-1")) for section in sections[:-1]]


def _parse_part(section: str) -> Part:
    blocks: list[str] = _BLANK_LINE.split(section, maxsplit=2)
    outer, inner, body, *_ = [*blocks, "", ""]
    request_line, _, header_lines = inner.partition("\n")
    method, target, *_ = [*request_line.split(maxsplit=2), "", ""]
    content_id = _parse_headers(outer.lstrip()).get("content-id", "")
    path, _, query = target.partition("?")
    key = find_key(_parse_headers(header_lines), QueryParams(query))
    return Part(content_id, method, unquote(path), key, body.encode("latin-1"))


def _parse_headers(lines: str) -> dict[str, str]:
    """Parse and unfold headers, which also keeps line breaks out of the response's headers."""
    parsed = HeaderParser().parsestr(lines)
    return {
        name.lower(): re.sub("[\r\n]", "", str(value)).strip() for name, value in parsed.items()
    }


def batch_response(responses: Iterable[tuple[Part, Response]]) -> Response:
    boundary = f"batch_{secrets.token_hex(16)}"
    lines = []
    for part, response in responses:
        lines += [f"--{boundary}", "Content-Type: application/http"]
        if part.content_id:
            lines.append(
                f"Content-ID: <response-{part.content_id.removeprefix('<').removesuffix('>')}>"
            )
        status = HTTPStatus(response.status_code)
        lines += ["", f"HTTP/1.1 {status.value} {status.phrase}"]
        lines += [f"{name}: {value}" for name, value in response.headers.items()]
        lines += ["", bytes(response.body).decode()]
    body = "\r\n".join([*lines, f"--{boundary}--", ""]).encode("latin-1")
    return Response(body, media_type=f"multipart/mixed; boundary={boundary}")
