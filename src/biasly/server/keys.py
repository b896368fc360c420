"""API keys. Only their digests are kept, which also makes looking one up safe to time."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from biasly.errors import BiaslyError
from biasly.server.refusal import Cause, Refusal

_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Client(NamedTuple):
    name: str  # for logs: its key's place in the operator's list
    texts_a_minute: int | None


ANYONE = Client("-", None)


def read_keys(
    given: Iterable[str], file: Path | None, rate_limit: int | None
) -> dict[str, int | None]:
    entries = [(key, rate_limit) for key in given]
    entries += _read_file(file, rate_limit) if file else []
    for number, (key, _) in enumerate(entries, start=1):
        if not (key and key.isascii() and key.isprintable()) or " " in key or "," in key:
            raise BiaslyError(
                f"Key {number} is empty, or has a space, a comma or a letter outside ASCII.\n"
                "Make one with: openssl rand -hex 24. In BIASLY_API_KEY, part keys with spaces."
            )
    if rate_limit and not entries:
        raise BiaslyError("--rate-limit counts each key's texts. Give a key too, with --api-key.")
    return {_digest(key): limit for key, limit in entries}


def _read_file(path: Path, rate_limit: int | None) -> list[tuple[str, int | None]]:
    entries = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), start=1):
        match line.split():
            case []:
                pass
            case [first, *_] if first.startswith("#"):
                pass
            case [key]:
                entries.append((key, rate_limit))
            case [key, limit] if limit.isdecimal() and int(limit):
                entries.append((key, int(limit)))
            case _:
                raise BiaslyError(
                    f"{path}, line {number}: write a key, and then any limit in texts a minute."
                )
    if not entries:
        raise BiaslyError(f"{path} holds no keys. Write one a line.")
    return entries


def presented_key(headers: Mapping[str, str], query: Mapping[str, str]) -> str | None:
    """Every route takes a key in any of the places where the three protocols put it."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else None
    return query.get("key") or headers.get("x-goog-api-key") or headers.get("x-api-key") or bearer


class Keys:
    def __init__(self, limits: Mapping[str, int | None]) -> None:
        self._clients = {
            digest: Client(f"key{number}", limit)
            for number, (digest, limit) in enumerate(limits.items(), start=1)
        }

    def accepts(self, key: str | None) -> bool:
        return not self._clients or _digest(key or "") in self._clients

    def identify(self, key: str | None) -> Client:
        if not self._clients:
            return ANYONE
        if not key:
            message = "This server needs an API key. Send it as: Authorization: Bearer KEY"
            raise Refusal(message, Cause.MISSING_API_KEY, _CHALLENGE)
        if client := self._clients.get(_digest(key)):
            return client
        message = "API key not valid. Ask this server's operator for one."
        raise Refusal(message, Cause.INVALID_API_KEY, _CHALLENGE)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode("utf-8", "replace")).hexdigest()
