"""Builds the FastAPI application."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from biasly.server import native, openai, operations, playground
from biasly.server.error_handler import EXPECTED_ERRORS, handle_error
from biasly.server.monitoring import MonitoringMiddleware
from biasly.server.openapi import with_model
from biasly.server.perspective import batch
from biasly.server.perspective import routes as perspective
from biasly.server.service import Service

Extension = Callable[[FastAPI, Service], None]  # adds routes. It must pickle, to reach workers.


def create_app(service: Service, extend: Extension | None = None) -> FastAPI:
    routers = [native.router, perspective.router, batch.router, perspective.discovery_router]
    routers += [openai.router, operations.router, playground.router]
    app: FastAPI = FastAPIOffline(
        title="Biasly",
        summary="Find racist, sexist and abusive language.",
        version=version("biasly"),
        # One flat list is quicker to match than included routers.
        routes=[route for router in routers for route in router.routes],
        exception_handlers=dict.fromkeys(EXPECTED_ERRORS, handle_error),
        redoc_url=None,  # it fetches a logo from another site
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        redirect_slashes=False,
        # OpenTelemetry, where an operator has it, could be given requests' texts and keys.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.service = service
    if extend:
        extend(app, service)
    openapi = app.openapi
    app.openapi = cache(  # type: ignore[method-assign]
        lambda: with_model(openapi(), service.labels, service.languages)
    )
    app.add_middleware(MonitoringMiddleware, quiet=service.settings.quiet)
    if origins := service.settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.lower().removesuffix("/") for origin in origins],
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    return app
