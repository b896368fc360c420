"""The labelling page's server. No route reads a body or shows another annotator's answers."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Header, HTTPException, Query, Request, Response
from fastapi import Path as PathParameter
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from biasly.corpus.judgement import FIRST_BIASED_SCORE, KINDS, join_kinds
from biasly.corpus.labelling.templates import render_form
from biasly.corpus.store.annotators import authenticate
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.queue import AnnotatorQueue, Task
from biasly.database.engine import StoreError
from biasly.database.sql import AnyRow
from biasly.measures.votes import CONFIDENCES, SCORES, Vote
from biasly.pages.serving import PAGE_HEADERS, find_asset

_NOT_SIGNED_IN = "Open this page with your full sign-in link. If that fails, ask for a new link."

SentenceId = Annotated[int, PathParameter(ge=1, lt=2**31)]


def create_app(corpus: Corpus, hold_seconds: float) -> FastAPI:
    app, page = FastAPI(openapi_url=None), render_form("page.html")

    def current_annotator(authorization: Annotated[str, Header()] = "") -> AnyRow:
        if not (annotator := authenticate(corpus, authorization.removeprefix("Bearer "))):
            raise HTTPException(401, _NOT_SIGNED_IN)
        return annotator

    Annotator = Annotated[AnyRow, Depends(current_annotator)]

    @contextmanager
    def queue_of(annotator: AnyRow) -> Iterator[AnnotatorQueue]:
        with corpus.writing() as connection:
            yield AnnotatorQueue(connection, annotator.id, hold_seconds)

    @app.get("/")
    def index() -> Response:
        return HTMLResponse(page, headers=PAGE_HEADERS)

    @app.get("/{name}")
    def asset(name: str) -> Response:
        if not (found := find_asset(Path(__file__).parent, name)):
            raise HTTPException(404, "There is no such file.")
        return FileResponse(found.path, headers=PAGE_HEADERS, media_type=found.media_type)

    @app.get("/api/me")
    def me(annotator: Annotator) -> Response:
        return JSONResponse({"name": annotator.name}, headers=PAGE_HEADERS)

    @app.post("/api/next")
    def next_task(annotator: Annotator) -> Task:
        with queue_of(annotator) as queue:
            return queue.open()

    @app.post("/api/sentences/{sentence}/judge")
    def judge(
        annotator: Annotator,
        sentence: SentenceId,
        score: Annotated[int, Query(ge=0, le=SCORES[-1])],
        confidence: Annotated[int, Query(ge=0, le=CONFIDENCES[-1])],
        kinds: Annotated[list[str], Query(default_factory=list)],
        replaces: str = "",
    ) -> Task:
        if score >= FIRST_BIASED_SCORE and not (kinds and {*kinds} <= {*KINDS}):
            raise HTTPException(400, "Give the kind of bias too.")
        vote = Vote(score, confidence)
        with queue_of(annotator) as queue:
            return queue.judge(sentence, vote, join_kinds(score, kinds), replaces)

    @app.post("/api/sentences/{sentence}/{action}")
    def move(annotator: Annotator, sentence: SentenceId, action: Literal["open", "skip"]) -> Task:
        with queue_of(annotator) as queue:
            return queue.open(sentence) if action == "open" else queue.skip(sentence)

    for error_type in (HTTPException, RequestValidationError, StoreError):
        app.add_exception_handler(error_type, _error_response)
    return app


def _error_response(_: Request, error: Any) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"notice": error.detail}, error.status_code)
    if isinstance(error, StoreError):
        logging.getLogger("biasly").error(error)
        return JSONResponse({"notice": "The corpus cannot be reached. Try again shortly."}, 503)
    return JSONResponse({"notice": "That answer is not valid. Reload the page."}, 400)
