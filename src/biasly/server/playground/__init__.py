"""The page at /."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse

_FOLDER = Path(__file__).parent
_TYPES = {"js": "text/javascript", "css": "text/css"}  # Windows' registry may give others
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> FileResponse:
    return FileResponse(_FOLDER / "index.html", headers=_HEADERS)


@router.get("/playground.{kind}")
async def asset(kind: Literal["js", "css"]) -> FileResponse:
    return FileResponse(_FOLDER / f"playground.{kind}", headers=_HEADERS, media_type=_TYPES[kind])
