"""Checks the settings and the model, and then starts uvicorn."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from prometheus_client.multiprocess import mark_process_dead
from uvicorn.supervisors import Multiprocess

from biasly.detect.folder import ModelFolder
from biasly.pages.serving import free_port
from biasly.server.app import Extension, create_app
from biasly.server.connection import TimeoutProtocol
from biasly.server.openai import category_rules, unscored_categories
from biasly.server.perspective.attributes import label_for
from biasly.server.service import Service
from biasly.server.settings import Settings

_SHUTDOWN_SECONDS = 30
_KEEP_ALIVE_SECONDS = 75  # longer than proxies keep a connection, so that they close it first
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


def run(settings: Settings, extend: Extension | None = None) -> None:
    # The folder holds only counters, since it outlives a server that is killed.
    with TemporaryDirectory(prefix="biasly-") as scratch, suppress(KeyboardInterrupt):
        port = free_port(settings.host, settings.port)
        service = Service(settings, Path(scratch))
        folder = service.detector.pipeline.folder
        # Workers open the same folder, and so download nothing.
        settings = replace(
            settings, port=port, detector={**settings.detector, "model": folder.path}
        )
        print(*_startup_messages(folder, settings), sep="\n", file=sys.stderr)
        # uvicorn raises the signal again once it has finished, and a clean stop is no failure.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        if settings.workers == 1:
            app = create_app(service, extend)
            gc.freeze()  # or each full collection would stall requests to walk the libraries
            uvicorn.Server(_uvicorn_config(app, settings)).run()
        else:
            del service  # it has shown that the settings work, and each worker builds its own
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = scratch
            config = _uvicorn_config(
                partial(_worker_app, settings, Path(scratch), extend), settings
            )
            _Supervisor(config, sockets=[config.bind_socket()]).run()


def _startup_messages(folder: ModelFolder, settings: Settings) -> Iterator[str]:
    yield f"Model {folder.id}. The playground is at /, and the docs at /docs."
    if not label_for("TOXICITY", folder.labels):
        yield (
            "Warning: this model does not score toxicity, so Perspective calls for TOXICITY will "
            "fail. Coral asks for it by default, and publishes a comment unchecked when the "
            "call fails. Ask for another attribute, or use another --model."
        )
    if not (rules := category_rules(folder.labels)):
        yield "Warning: this model scores no OpenAI category, so /v1/moderations will fail."
    elif unscored := unscored_categories(rules):
        yield f"/v1/moderations does not score, and so never flags: {', '.join(unscored)}."
    if settings.feedback_db:
        yield "Texts sent as feedback are stored, for labelling."


def _uvicorn_config(app: FastAPI | partial[FastAPI], settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=isinstance(app, partial),
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        loop="asyncio",  # uvloop accepts one client per iteration, so a flood delays new ones
        http=TimeoutProtocol,
        ws="none",
        lifespan="off",
        log_config=_LOGGING,
        access_log=False,  # its lines hold the query, and so the key
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        """Replace dead workers, and drop their requests from the in-flight gauge."""
        before = {process.pid for process in self.processes}
        super().keep_subprocess_alive()
        for pid in before - {process.pid for process in self.processes}:
            mark_process_dead(pid)  # type: ignore[no-untyped-call]


def _worker_app(settings: Settings, scratch: Path, extend: Extension | None) -> FastAPI:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    return create_app(Service(settings, scratch), extend)


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)
