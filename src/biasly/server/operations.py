"""Routes for health checks, settings and metrics."""

from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from biasly.detect.labels import Label
from biasly.detect.markup import Markup
from biasly.server.monitoring import render_metrics
from biasly.server.native import ErrorResponse
from biasly.server.routing import KEY_SCHEME
from biasly.server.service import get_service

router = APIRouter(tags=["Operations"], responses={"default": {"model": ErrorResponse}})


class Health(BaseModel):
    status: str = "ok"
    model: str


class LabelInfo(BaseModel):
    meaning: str
    parent: Label | None


class SettingsResponse(BaseModel):
    model: str
    labels: dict[Label, LabelInfo]
    languages: list[str] = Field(description="The ISO 639-1 codes of those that the model reads.")
    thresholds: dict[Label, float]
    flag_on: list[Label] = Field(description="The labels that set a verdict's `flagged`.")
    markup: Markup
    short_cut: bool
    max_body_bytes: int
    max_texts: int


@router.get("/healthz")
async def health(request: Request) -> Health:
    """Succeeds while the server is up. It answers only after the model has loaded."""
    return Health(model=get_service(request).detector.model)


@router.get("/readyz")
async def readiness(request: Request) -> Health:
    """Succeeds if a request would be admitted now, and otherwise returns 503."""
    get_service(request).admission.check()
    return await health(request)


@router.get("/v1/settings", dependencies=[KEY_SCHEME])
async def settings(request: Request) -> SettingsResponse:
    """Return the model, its labels and languages, and the detector's settings and the limits."""
    service = get_service(request)
    service.authenticate(request)
    return SettingsResponse(
        model=service.detector.model,
        labels={label: LabelInfo(**asdict(spec)) for label, spec in service.labels.items()},
        languages=list(service.languages),
        thresholds=dict(service.detector.thresholds),
        flag_on=list(service.detector.flag_on),
        markup=service.detector.pipeline.policy.markup,
        short_cut=service.detector.pipeline.short_cut,
        max_body_bytes=service.settings.max_body_bytes,
        max_texts=service.settings.max_texts,
    )


@router.get("/metrics", dependencies=[KEY_SCHEME], response_class=Response)
async def metrics(request: Request) -> Response:
    """Return metrics for Prometheus, summed over the workers."""
    get_service(request).authenticate(request)
    return Response(render_metrics(), media_type=CONTENT_TYPE_LATEST)
