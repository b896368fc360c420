"""Google's batch envelope: whole HTTP messages as the parts of a multipart/mixed body."""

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

from biasly.server.body import too_many_texts
from biasly.server.keys import presented_key
from biasly.server.refusal import Refusal

_PARTS_SEARCHED_FOR_KEY = 10
_BLANK_LINE = re.compile(r"\r?\n\r?\n")


@dataclass(frozen=True, slots=True)
class Part:
    content_id: str  # it can be a whole comment, so it is never logged
    method: str
    path: str
    key: str | None
    body: bytes


class Envelope:
    def __init__(self, content_type: str, most_parts: int) -> None:
        header = Message()
        header["content-type"] = content_type
        boundary = header.get_boundary()
        if header.get_content_type() != "multipart/mixed" or not boundary:
            raise Refusal("A batch must have the Content-Type multipart/mixed, with a boundary.")
        self._delimiter = f"\n--{boundary}".encode("latin-1", "replace")
        self._most_parts = most_parts
        self._delimiters, self._tail = 0, b"\n"

    def inspect(self, chunk: bytes) -> None:
        seen = self._tail + chunk
        self._delimiters += seen.count(self._delimiter)
        self._tail = seen[1 - len(self._delimiter) :]
        if self._delimiters > self._most_parts + 1:
            raise too_many_texts(self._most_parts)

    def first_keys(self, start_of_body: bytes) -> list[str | None]:
        sections = (b"\n" + start_of_body).split(self._delimiter)[1 : 1 + _PARTS_SEARCHED_FOR_KEY]
        return [_part(section.decode("latin-1")).key for section in sections]

    def open(self, body: bytes) -> list[Part]:
        # The email library would also open any multipart inside a part, to any depth.
        _, *sections = (b"\n" + body).split(self._delimiter)
        if len(sections) < 2 or not sections[-1].startswith(b"--"):
            raise Refusal("The batch has no parts, or lacks its closing boundary.")
        return [_part(section.decode("latin-1")) for section in sections[:-1]]


def _part(section: str) -> Part:
    blocks: list[str] = _BLANK_LINE.split(section, maxsplit=2)
    outer, inner, body, *_ = [*blocks, "", ""]
    request_line, _, header_lines = inner.partition("\n")
    method, target, *_ = [*request_line.split(maxsplit=2), "", ""]
    content_id = _headers(outer.lstrip()).get("content-id", "")
    path, _, query = target.partition("?")
    key = presented_key(_headers(header_lines), QueryParams(query))
    return Part(content_id, method, unquote(path), key, body.encode("latin-1"))


def _headers(lines: str) -> dict[str, str]:
    """Unfolded, which also keeps a line break from getting into the answer's headers."""
    parsed = HeaderParser().parsestr(lines)
    return {
        name.lower(): re.sub("[\r\n]", "", str(value)).strip() for name, value in parsed.items()
    }


def batch_response(answers: Iterable[tuple[Part, Response]]) -> Response:
    boundary = f"batch_{secrets.token_hex(16)}"
    lines = []
    for part, response in answers:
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
