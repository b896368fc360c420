"""The page at /."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse

from biasly.pages.serving import HEADERS, TYPES

_FOLDER = Path(__file__).parent

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> FileResponse:
    return FileResponse(_FOLDER / "index.html", headers=HEADERS)


@router.get("/playground.{kind}")
async def asset(kind: Literal["js", "css"]) -> FileResponse:
    return FileResponse(_FOLDER / f"playground.{kind}", headers=HEADERS, media_type=TYPES[kind])
