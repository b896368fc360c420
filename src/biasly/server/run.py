"""Starts uvicorn, once everything that can be wrong has been checked."""

import json
import os
import signal
import sys
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI

from biasly.pages.serving import free_port
from biasly.server.app import create_app
from biasly.server.service import Service
from biasly.server.settings import Settings

_SCRATCH_VARIABLE = "_BIASLY_SCRATCH"  # tells a worker where its settings are
_SETTINGS_FILE = "settings.json"
_SECONDS_TO_FINISH = 30
_IDLE_SECONDS = 75  # longer than proxies keep a connection, so that they close it first
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {
        name: {"handlers": ["stderr"], "level": "INFO", "propagate": False}
        for name in ("biasly", "uvicorn")
    },
}


def run(settings: Settings) -> None:
    with TemporaryDirectory(prefix="biasly-") as scratch:
        port = free_port(settings.host, settings.port)
        app = _prepare(settings, scratch)
        # uvicorn raises the signal again once it has finished, and a clean stop is no failure.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        uvicorn.run(
            app,
            factory=isinstance(app, str),
            host=settings.host,
            port=port,
            workers=settings.workers,
            loop="asyncio",  # uvloop accepts one client a round, so a flood keeps new ones waiting
            http="h11",  # it bounds the size of headers
            ws="none",
            lifespan="off",
            log_config=_LOGGING,
            access_log=False,  # its lines hold the query, and so the key
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )


def _prepare(settings: Settings, scratch: str) -> FastAPI | str:
    """The app or, for several workers, the name of the function by which each makes its own."""
    service = Service(settings, Path(scratch))
    folder = service.detector.pipeline.folder
    print(f"Model {folder.id}. The playground is at /, and the docs at /docs.", file=sys.stderr)
    if settings.feedback_db:
        print("Texts sent as feedback are stored, for labelling.", file=sys.stderr)
    if settings.workers == 1:
        return create_app(service)
    resolved = replace(settings, model=str(folder.path))
    Path(scratch, _SETTINGS_FILE).write_text(json.dumps(asdict(resolved)))
    os.environ[_SCRATCH_VARIABLE] = os.environ["PROMETHEUS_MULTIPROC_DIR"] = scratch
    return f"{__name__}:worker_app"


def worker_app() -> FastAPI:
    scratch = Path(os.environ[_SCRATCH_VARIABLE])
    settings = Settings(**json.loads((scratch / _SETTINGS_FILE).read_text()))
    return create_app(Service(settings, scratch))
