"""What the webhook and the platforms' senders share."""

import httpx2

from biasly.errors import BiaslyError

_TIMEOUT_SECONDS = 10


def new_client() -> httpx2.Client:
    """It follows no redirects, so a secret goes only to the address in the settings."""
    return httpx2.Client(timeout=_TIMEOUT_SECONDS, headers={"User-Agent": "Biasly"})


def checked_url(url: str, setting: str) -> str:
    try:
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and " " not in url:
            return url
    except httpx2.InvalidURL:
        pass
    raise BiaslyError(f"{setting} is not an address. Give one like https://forum.example")


def describe_failure(error: httpx2.HTTPError) -> str:
    """The library's own message has the address, which may hold a secret."""
    if isinstance(error, httpx2.HTTPStatusError):
        return f"HTTP {error.response.status_code} {error.response.reason_phrase}".strip()
    return "no answer in time" if isinstance(error, httpx2.TimeoutException) else "no connection"
