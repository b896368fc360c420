"""What the service and the labelling page share as servers."""

import socket

from biasly.errors import BiaslyError

TYPES = {"js": "text/javascript", "css": "text/css"}  # Windows' registry may give others
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}


def free_port(host: str, port: int) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise BiaslyError(
            f"Cannot listen on {host}, port {port}: {cause}.\nChoose another --port or --host."
        ) from None
