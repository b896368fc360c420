"""Helpers that the service and the labelling server share."""

import socket
from pathlib import Path
from typing import NamedTuple

from biasly.errors import BiaslyError

# On Windows, mimetypes reads the registry, which often has wrong entries for these.
MEDIA_TYPES = {"js": "text/javascript", "css": "text/css"}
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}


class Asset(NamedTuple):
    path: Path
    media_type: str


def find_asset(folder: Path, name: str) -> Asset | None:
    """A script or style sheet of the page in `folder`, or one that pages share."""
    for extension, media_type in MEDIA_TYPES.items():
        for path in (*folder.glob(f"*.{extension}"), *Path(__file__).parent.glob(f"*.{extension}")):
            if path.name == name:
                return Asset(path, media_type)
    return None


def free_port(host: str, port: int) -> int:
    """Check that the port can be bound, and return it. For port 0, the system picks one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise BiaslyError(
            f"Cannot listen on {host}, port {port}: {cause}.\nChoose another --port or --host."
        ) from None
