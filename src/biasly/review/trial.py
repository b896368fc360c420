"""Sends a test comment to a running server, as a site or a platform would."""

import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import httpx2

from biasly.errors import BiaslyError
from biasly.review.outgoing import describe_failure, new_client
from biasly.review.platforms import PLATFORMS
from biasly.review.platforms.base import FLAGGED_HEADER, TEST_HEADER

_NOT_FLAGGED = (
    "The comment was not flagged, so it would be published.\n"
    "If it should have been, check the server's --threshold and --flag-on."
)


def try_queue(url: str, text: str, key: str | None) -> Iterator[str]:
    """Yields a sentence for each step that works, and raises BiaslyError at one that fails."""
    item_id = f"test-{uuid.uuid4().hex[:8]}"
    body = json.dumps({"id": item_id, "text": text, "author": "biasly review test"})
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    advice = {401: "Set BIASLY_API_KEY to its key.", 404: "Start it with --review-db."}
    with new_client() as client, _explaining("The server", advice):
        response = client.post(f"{url}/v1/moderate", content=body, headers=headers)
        is_held = response.raise_for_status().json()["action"] == "hold"
    if not is_held:
        raise BiaslyError(_NOT_FLAGGED)
    yield f"The comment was held as {item_id}. It is waiting at {url}/review."


def try_hook(url: str, text: str, name: str, env: Mapping[str, str]) -> Iterator[str]:
    platform = PLATFORMS[name](env)
    body = json.dumps(platform.test_payload(text)).encode()
    headers = {platform.signature_header: platform.sign(body), TEST_HEADER: "1"}
    secret = platform.variable("SECRET")
    advice = {401: f"It has another {secret}.", 404: f"Start it with {secret} set."}
    with new_client() as client:
        with _explaining("The server", advice):
            response = client.post(f"{url}/hooks/{name}", content=body, headers=headers)
            if FLAGGED_HEADER not in response.headers:
                response.raise_for_status()
        yield f"The server accepts {platform.title}'s secret."
        if response.headers.get(FLAGGED_HEADER) != "true":
            raise BiaslyError(_NOT_FLAGGED)
        if platform.needs_database:
            owner = platform.title if platform.forwards else "Biasly"
            yield f"The comment was flagged. A real one would go to {owner}'s queue."
        else:
            yield f"The comment was held. The answer: {response.status_code} {response.text}"
        if platform.forwards:
            with _explaining(platform.title, {}, f"Check the other {platform.variable('*')}."):
                platform.check_access(client)
            yield f"{platform.title} accepts Biasly's credentials."


@contextmanager
def _explaining(
    callee: str, advice: Mapping[int, str], otherwise: str = "Check --url, and that it is running."
) -> Iterator[None]:
    try:
        yield
    except httpx2.HTTPError as error:
        status = error.response.status_code if isinstance(error, httpx2.HTTPStatusError) else 0
        raise BiaslyError(
            f"{callee} failed the test: {describe_failure(error)}.\n{advice.get(status, otherwise)}"
        ) from None
