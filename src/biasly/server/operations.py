"""Routes for those who run the server."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from biasly.detect.labels import Label
from biasly.detect.markup import Markup
from biasly.server import monitoring
from biasly.server.admission import overloaded
from biasly.server.native import Error
from biasly.server.routing import KEY_SCHEME
from biasly.server.service import service_of

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    status: str = "ok"
    model: str


class Description(BaseModel):
    model: str
    thresholds: dict[Label, float]
    markup: Markup
    short_cut: bool
    max_body_bytes: int
    max_texts: int


@router.get("/healthz")
async def health(request: Request) -> Health:
    """The server is up. It listens only once the model is loaded."""
    return Health(model=service_of(request).detector.pipeline.folder.id)


@router.get("/readyz", responses={503: {"model": Error}})
async def readiness(request: Request) -> Health:
    """The queue has room."""
    if service_of(request).room.is_full:
        raise overloaded()
    return await health(request)


@router.get("/v1/settings", dependencies=[KEY_SCHEME], responses={401: {"model": Error}})
async def settings(request: Request) -> Description:
    """The model, thresholds, markup, short cut and limits in force."""
    service = service_of(request)
    service.identify(request)
    return Description(
        model=service.detector.pipeline.folder.id,
        thresholds=dict(service.detector.pipeline.thresholds.by_label),
        markup=service.detector.pipeline.policy.markup,
        short_cut=service.settings.short_cut,
        max_body_bytes=service.settings.max_body_bytes,
        max_texts=service.settings.max_texts,
    )


@router.get(
    "/metrics",
    dependencies=[KEY_SCHEME],
    response_class=Response,
    responses={401: {"model": Error}},
)
async def metrics(request: Request) -> Response:
    """For Prometheus, summed over the workers."""
    service_of(request).identify(request)
    return Response(monitoring.metrics(), media_type=CONTENT_TYPE_LATEST)
