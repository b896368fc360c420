"""The labelling page's server. No route reads a body, and none gives another's answers."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Header, HTTPException, Query, Request, Response
from fastapi import Path as InPath
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from biasly.corpus.answers import FIRST_BIASED_SCORE, Kind, spelled_kinds
from biasly.corpus.labelling.wording import filled
from biasly.corpus.store.annotators import signed_in
from biasly.corpus.store.database import Corpus, StoreError
from biasly.corpus.store.queue import ConflictError, Queue, TooLateError, Turn
from biasly.measures.votes import CONFIDENCES, SCORES, Vote
from biasly.pages.serving import MEDIA_TYPES, PAGE_HEADERS

_NOT_SIGNED_IN = "This page needs your own sign-in link, whole. If yours fails, ask for a new one."

Sentence = Annotated[int, InPath(ge=1, lt=2**31)]


def create_app(corpus: Corpus, hold_seconds: float) -> FastAPI:
    app, page = FastAPI(openapi_url=None), filled("page.html")

    def identify(authorization: Annotated[str, Header()] = "") -> tuple[Queue, str]:
        if not (found := signed_in(corpus, authorization.removeprefix("Bearer "))):
            raise HTTPException(401, _NOT_SIGNED_IN)
        return Queue(corpus, found[0], hold_seconds), found[1]

    Me = Annotated[tuple[Queue, str], Depends(identify)]

    def take(
        me: tuple[Queue, str], step: Callable[[Queue], Turn], notice: str | None = None
    ) -> Response:
        queue, name = me
        try:
            turn = step(queue)
        except TooLateError as error:
            turn, notice = queue.turn(), str(error)
        passage = turn.passage and turn.passage._asdict()
        return JSONResponse(vars(turn) | {"passage": passage, "name": name, "notice": notice})

    @app.get("/")
    def index() -> Response:
        return HTMLResponse(page, headers=PAGE_HEADERS)

    @app.get("/label.{kind}")
    def asset(kind: Literal["js", "css"]) -> Response:
        path = Path(__file__).with_name(f"label.{kind}")
        return FileResponse(path, headers=PAGE_HEADERS, media_type=MEDIA_TYPES[kind])

    @app.get("/api/me")
    def who(me: Me) -> Response:
        return JSONResponse({"name": me[1]}, headers=PAGE_HEADERS)

    @app.post("/api/turn")
    def turn(me: Me) -> Response:
        return take(me, Queue.turn)

    @app.post("/api/sentences/{sentence}/judge")
    def judge(
        me: Me,
        sentence: Sentence,
        score: Annotated[int, Query(ge=0, le=SCORES[-1])],
        confidence: Annotated[int, Query(ge=0, le=CONFIDENCES[-1])],
        kinds: Annotated[list[Kind], Query(default_factory=list)],
        replaces: str = "",
    ) -> Response:
        if score >= FIRST_BIASED_SCORE and not kinds:
            raise HTTPException(400, "Give the kind of bias too.")
        vote, named = Vote(score, confidence), spelled_kinds(score, kinds)
        try:
            return take(me, lambda queue: queue.judge(sentence, vote, named, replaces))
        except ConflictError as error:
            return take(me, partial(Queue.turn, sentence=sentence), str(error))

    @app.post("/api/sentences/{sentence}/skip")
    def skip(me: Me, sentence: Sentence) -> Response:
        return take(me, partial(Queue.skip, sentence=sentence))

    @app.post("/api/sentences/{sentence}/open")
    def reopen(me: Me, sentence: Sentence) -> Response:
        return take(me, partial(Queue.turn, sentence=sentence))

    for kind in (HTTPException, RequestValidationError, StoreError):
        app.add_exception_handler(kind, _refusal)
    return app


def _refusal(_: Request, error: Any) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"notice": error.detail}, error.status_code)
    if isinstance(error, StoreError):
        logging.getLogger("biasly").error(error)
        return JSONResponse({"notice": "The corpus cannot be reached. Try again shortly."}, 503)
    return JSONResponse({"notice": "That answer is not valid. Reload the page."}, 400)
