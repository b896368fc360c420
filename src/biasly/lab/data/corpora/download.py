"""Fetches corpus files from their pinned addresses."""

from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests

from biasly.errors import BiaslyError
from biasly.lab.data.corpora.manifest import PinnedFile


def download(files: Iterable[PinnedFile], folder: Path, advance: Callable[[int], None]) -> int:
    """Fetch the files that are missing or wrong, and count them. One failure stops no other."""
    pooch.get_logger().setLevel("WARNING")
    fetched, failures = 0, []
    for file in files:
        try:
            if not file.is_in(folder):
                path = pooch.retrieve(file.url, file.sha256, file.name, folder)
                Path(path).chmod(0o644)  # pooch keeps a temporary file's private mode
                fetched += 1
        except requests.ConnectionError as error:
            raise BiaslyError(
                f"Could not reach {urlsplit(file.url).hostname}: {error}\n"
                "Check the connection and any proxy, then run this again: finished files are kept."
            ) from error
        except (requests.RequestException, ValueError) as error:  # the second is a wrong hash
            failures.append(f"  {file.name}: {error}")
        advance(file.size)
    if failures:
        advice = "The others are kept. Run the command again to retry."
        raise BiaslyError("\n".join(["These files could not be fetched:", *failures, advice]))
    return fetched
