"""API keys. Only their digests are kept, which also protects the lookup from timing attacks."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from biasly.errors import BiaslyError
from biasly.server.errors import ApiError, ErrorCode

_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Client(NamedTuple):
    name: str  # for logs and metrics: its key's position in the operator's list
    texts_per_minute: int | None


ANONYMOUS = Client("-", None)


class ApiKeys:
    def __init__(self, keys: Sequence[str], file: Path | None, rate_limit: int | None) -> None:
        entries = [*((key, None) for key in keys), *(_read_key_file(file) if file else ())]
        if file and len(entries) == len(keys):
            raise BiaslyError(f"{file} holds no keys. Write one key on each line.")
        if rate_limit and not entries:
            raise BiaslyError(
                "--rate-limit counts each key's texts. Give a key too, with --api-key."
            )
        self.clients: dict[str, Client] = {}
        for number, (key, limit) in enumerate(entries, start=1):
            if not (key and key.isascii() and key.isprintable()) or " " in key or "," in key:
                raise BiaslyError(
                    f"Key {number} is empty, or has a space, a comma or a letter outside ASCII.\n"
                    "Make one with: openssl rand -hex 24. "
                    "In BIASLY_API_KEY, separate keys with spaces."
                )
            self.clients[_digest(key)] = Client(f"key{number}", limit or rate_limit)

    def accepts(self, key: str | None) -> bool:
        return not self.clients or _digest(key or "") in self.clients

    def authenticate(self, key: str | None) -> Client:
        if not self.clients:
            return ANONYMOUS
        if not key:
            message = "This server needs an API key. Send it as: Authorization: Bearer KEY"
            raise ApiError(message, ErrorCode.MISSING_API_KEY, _CHALLENGE)
        if client := self.clients.get(_digest(key)):
            return client
        message = "API key not valid. Ask this server's operator for one."
        raise ApiError(message, ErrorCode.INVALID_API_KEY, _CHALLENGE)


def find_key(headers: Mapping[str, str], query: Mapping[str, str]) -> str | None:
    """Every route accepts a key wherever any of the three protocols puts it."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else None
    return query.get("key") or headers.get("x-goog-api-key") or headers.get("x-api-key") or bearer


def _read_key_file(path: Path) -> Iterator[tuple[str, int | None]]:
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), start=1):
        match [] if line.lstrip().startswith("#") else line.split():
            case [key]:
                yield key, None
            case [key, limit] if limit.isdecimal() and int(limit):
                yield key, int(limit)
            case [_, *_]:
                raise BiaslyError(
                    f"{path}, line {number}: write a key, and then any limit in texts per minute."
                )


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode("utf-8", "replace")).hexdigest()
