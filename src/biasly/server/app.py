"""Puts the routes together."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from biasly.server import errors, native, openai, operations, playground
from biasly.server.monitoring import Monitor
from biasly.server.perspective import batch
from biasly.server.perspective import routes as perspective
from biasly.server.service import Service


def create_app(service: Service) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="Biasly",
        summary="Find racist and sexist language in English text.",
        version=version("biasly"),
        redoc_url=None,  # it fetches a logo from another site
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        redirect_slashes=False,
        # OpenTelemetry, where an operator has it, would be given requests' texts and keys.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.service = service
    for router in (
        native.router,
        perspective.router,
        batch.router,
        perspective.discovery_router,
        openai.router,
        operations.router,
        playground.router,
    ):
        app.include_router(router)
    for kind in errors.EXPECTED:
        app.add_exception_handler(kind, errors.error_response)
    app.add_middleware(Monitor, quiet=service.settings.quiet)
    if origins := service.settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.lower().removesuffix("/") for origin in origins],
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    return app
