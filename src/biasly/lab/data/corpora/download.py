"""Fetches corpus files from their pinned addresses."""

from collections.abc import Callable, Iterable
from pathlib import Path

import httpx

from biasly.errors import BiaslyError
from biasly.lab.data.corpora.manifest import PinnedFile


def download(files: Iterable[PinnedFile], folder: Path, advance: Callable[[int], None]) -> int:
    """Fetch whichever files are missing or wrong, and say how many that was.

    One address that fails does not keep the others from being fetched.
    """
    fetched, failures = 0, []
    with httpx.Client(follow_redirects=True, timeout=60) as client:
        for file in files:
            if not file.is_in(folder):
                try:
                    _fetch(client, file, folder / file.name)
                    fetched += 1
                except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                    raise BiaslyError(
                        f"Could not reach {httpx.URL(file.url).host} ({error}).\n"
                        "Check the connection and run the command again: finished files are kept."
                    ) from error
                except (httpx.HTTPError, BiaslyError) as error:
                    failures.append(f"  {file.name}: {str(error).splitlines()[0]}")
            advance(file.size)
    if failures:
        raise BiaslyError(
            "\n".join(["These files could not be fetched:", *failures])
            + "\nThe others are kept. Run the command again to retry."
        )
    return fetched


def _fetch(client: httpx.Client, file: PinnedFile, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".part")
    try:
        with client.stream("GET", file.url) as response, partial.open("wb") as out:
            for block in response.raise_for_status().iter_bytes():
                out.write(block)
                if out.tell() > file.size:
                    break
        if not file.matches(partial):
            raise BiaslyError(f"{file.url} does not have the expected SHA-256")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
