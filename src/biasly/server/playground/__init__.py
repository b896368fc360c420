"""The page at /."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse

from biasly.pages.serving import MEDIA_TYPES, PAGE_HEADERS

_FOLDER = Path(__file__).parent

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> FileResponse:
    return FileResponse(_FOLDER / "index.html", headers=PAGE_HEADERS)


@router.get("/snippets.js")
async def snippets() -> FileResponse:
    return FileResponse(_FOLDER / "snippets.js", headers=PAGE_HEADERS, media_type=MEDIA_TYPES["js"])


@router.get("/playground.{kind}")
async def asset(kind: Literal["js", "css"]) -> FileResponse:
    return FileResponse(
        _FOLDER / f"playground.{kind}", headers=PAGE_HEADERS, media_type=MEDIA_TYPES[kind]
    )
