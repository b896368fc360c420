"""The tokens in sign-in links. Only their digests are stored."""

import secrets
from hashlib import sha256


def new_token() -> str:
    return secrets.token_urlsafe(24)


def token_digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()
