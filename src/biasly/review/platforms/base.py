"""What every platform's module provides, and what it is given."""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import httpx2
from fastapi import Request, Response

from biasly.detect.markup.html import HtmlReader
from biasly.detect.markup.prose import Prose
from biasly.detect.verdict import Verdict
from biasly.errors import BiaslyError
from biasly.review.outgoing import checked_url
from biasly.review.service import ReviewService
from biasly.review.store import intake
from biasly.review.store.records import Comment
from biasly.server.body import Model, parse_body
from biasly.server.service import Service

TEST_HEADER = "X-Biasly-Test"  # the comment is scored and answered, but not stored or sent on
FLAGGED_HEADER = "X-Biasly-Flagged"


class HookCall:
    """One authentic request from a platform."""

    def __init__(
        self, request: Request, body: bytes, service: Service, review: ReviewService | None
    ) -> None:
        self.request, self._body, self._service = request, body, service
        self.review = None if TEST_HEADER in request.headers else review
        self.verdict: Verdict | None = None

    def parse(self, model: type[Model]) -> Model:
        return parse_body(self._body, model)

    async def score(self, text: str, is_new: bool = True) -> Verdict:
        steps = self._service.detector.pipeline.adjusted(None, "none").steps(text)
        (self.verdict,) = await self._service.score(self.request, [steps], may_refuse=False)
        if self.review and is_new:
            self.review.scores.add(self.verdict)
        return self.verdict

    async def queue_if_flagged(
        self, comment: Comment, message: Mapping[str, Any] | None, delay: float = 0
    ) -> None:
        """Have `Platform.send` called with the message and a `reason`, until it succeeds.

        With no message, the comment goes to Biasly's own queue.
        """
        verdict = await self.score(comment.text)
        if self.review and message is None:
            await self.review.prepare(comment)(verdict)
        elif self.review and message and verdict.flagged:
            payload = {**message, "reason": reason(verdict)}
            await self.review.write(intake.forward, comment, verdict, payload, delay)


class Platform(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    signature_header: ClassVar[str]
    more_paths: ClassVar[tuple[str, ...]] = ()  # after /hooks/NAME
    needs_database = False
    forwards = False  # whether it calls the platform's API, with `send`

    def __init__(self, env: Mapping[str, str]) -> None:
        self._secret = self.setting(env, "SECRET")

    @abstractmethod
    async def answer(self, call: HookCall) -> Response: ...

    @abstractmethod
    def test_payload(self, text: str) -> dict[str, Any]:
        """What the platform would send for a new comment."""

    def send(self, client: httpx2.Client, key: str, payload: Mapping[str, Any]) -> None:
        """Put a comment in the platform's own queue."""
        raise NotImplementedError

    def check_access(self, client: httpx2.Client) -> None:
        """Raise httpx2.HTTPError unless the platform accepts the credentials that `send` uses."""
        raise NotImplementedError

    def sign(self, body: bytes) -> str:
        key = self._secret.encode()
        return f"sha256={hmac.new(key, body, 'sha256').hexdigest()}"

    def is_authentic(self, header: str, body: bytes) -> bool:
        """While a secret is being replaced, Coral sends a signature for each."""
        expected = self.sign(body).encode()
        signatures = [header, *header.split(",")]
        return any(hmac.compare_digest(expected, one.strip().encode()) for one in signatures)

    @classmethod
    def variable(cls, setting: str) -> str:
        return f"BIASLY_{cls.name.upper()}_{setting}"

    def setting(self, env: Mapping[str, str], name: str, default: str | None = None) -> str:
        value = env.get(self.variable(name), "").strip() or default
        if value is None:
            raise BiaslyError(
                f"The {self.title} hook needs {self.variable(name)}. See docs/platforms.md."
            )
        if not (value.isascii() and value.isprintable()):
            raise BiaslyError(
                f"{self.variable(name)} has a character outside ASCII. Copy it again."
            )
        return value

    def choice(self, env: Mapping[str, str], name: str, *choices: str) -> str:
        """The first is the default."""
        if (value := self.setting(env, name, choices[0]).lower()) not in choices:
            raise BiaslyError(f"{self.variable(name)} must be {' or '.join(choices)}.")
        return value

    def address(self, env: Mapping[str, str]) -> str:
        return checked_url(self.setting(env, "URL"), self.variable("URL")).rstrip("/")


def html_text(html: str) -> str:
    """All the words, since abuse could be hidden in a quotation or in code."""
    prose = Prose()
    HtmlReader(html, prose, skips=False).read(0, len(html))
    return prose.text.strip()


def reason(verdict: Verdict) -> str:
    """A sentence for the platform's moderators."""
    labels = ", ".join(
        f"{label.replace('_', ' ')} {verdict.scores[label] or 0:.0%}" for label in verdict.labels
    )
    groups = ", ".join(dict.fromkeys(name for span in verdict.spans for name in span.groups or ()))
    return f"Flagged by Biasly: {labels}." + (f" Groups named: {groups}." if groups else "")
