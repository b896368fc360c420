"""The routes under /hooks. They check a platform's signature, and leave the rest to its module.

Hooks are never refused for overload, since most platforms would then publish the comment unread.
"""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from biasly.review.platforms.base import FLAGGED_HEADER, HookCall, Platform
from biasly.review.service import ReviewService
from biasly.server.admission import BodyBudget
from biasly.server.auth import Client
from biasly.server.body import BodyReader
from biasly.server.errors import ApiError, ErrorCode
from biasly.server.service import Service


def hook_router(
    platforms: Sequence[Platform], service: Service, review: ReviewService | None
) -> APIRouter:
    router, settings = APIRouter(include_in_schema=False), service.settings
    # A signature is checked only once its body is read, so these take no place in the main queue.
    budget = BodyBudget(settings.queue_size, settings.max_body_bytes)

    def add(platform: Platform) -> None:
        async def hook(request: Request) -> Response:
            if platform.signature_header not in request.headers:
                raise _wrong_signature(platform)
            with budget.reserving() as reserve:
                reader = BodyReader(request, settings.max_body_bytes, lambda _: None)
                body = await reader.read(reserve)
            if not platform.is_authentic(request.headers[platform.signature_header], body):
                raise _wrong_signature(platform)
            request.state.client = Client(platform.name, None)
            call = HookCall(request, body, service, review)
            response = await platform.answer(call)
            if call.verdict:
                response.headers[FLAGGED_HEADER] = str(call.verdict.flagged).lower()
            return response

        for ending in ("", *platform.more_paths):
            router.add_api_route(f"/hooks/{platform.name}{ending}", hook, methods=["POST"])

    for platform in platforms:
        add(platform)
    return router


def _wrong_signature(platform: Platform) -> ApiError:
    return ApiError(
        f"{platform.signature_header} is missing or wrong. "
        f"Give {platform.title} and {platform.variable('SECRET')} the same secret.",
        ErrorCode.INVALID_SIGNATURE,
    )
