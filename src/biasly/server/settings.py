"""The server's settings. Their defaults are in the `biasly serve` command."""

import re
import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any

from biasly.errors import BiaslyError
from biasly.server.auth import ApiKeys


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    host: str
    port: int
    workers: int
    keys: ApiKeys
    allow_no_key: bool
    queue_size: int
    max_body_bytes: int
    max_texts: int
    cors_origins: Sequence[str]
    public_url: str | None
    drop_unsupported: bool
    max_comment_bytes: int
    feedback_db: str | None = field(repr=False)
    quiet: bool
    detector: Mapping[str, Any] = field(repr=False)  # the keyword arguments of Detector

    def __post_init__(self) -> None:
        if not (_is_loopback(self.host) or self.keys.clients or self.allow_no_key):
            raise BiaslyError(
                f"On {self.host} other machines can call this server, so it needs a key.\n"
                "Set BIASLY_API_KEY or --api-key-file. If something else protects it, add "
                "--allow-no-key."
            )
        for origin in self.cors_origins:
            if not re.fullmatch(r"\*|[a-z-]+://[^/\s*,]+/?", origin, re.IGNORECASE):
                raise BiaslyError(
                    f'--cors-origin "{origin}" is not an origin.\n'
                    "Give one with no path, as in https://forum.example or chrome-extension://ID."
                )
        if self.public_url and not re.fullmatch(r"https?://[^\s?#]+", self.public_url):
            raise BiaslyError("--public-url is not an address. Give one like https://mod.example/")


def _is_loopback(host: str) -> bool:
    try:
        return all(ip_address(found[4][0]).is_loopback for found in socket.getaddrinfo(host, None))
    except (OSError, UnicodeError):
        raise BiaslyError(f'--host "{host}" is not an address. Try 127.0.0.1.') from None
