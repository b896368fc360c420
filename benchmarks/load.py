"""`biasly serve` on loopback, beside the library, on the Fox News comments.

The clients share the machine's cores with the server.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from statistics import fmean
from tempfile import NamedTemporaryFile

import aiohttp
import click
import numpy as np
import psutil

from benchmarks.command import run_command
from biasly import BiaslyError, Detector
from biasly.lab.data.corpora import load_corpus

_CHECK, _ANALYZE = "/v1/check", "/v1alpha1/comments:analyze"
_CLIENTS = 64
_LONE_TEXTS = 500
_HUGE_TEXT_CHARACTERS = 3_000_000


@dataclass
class Trial:
    seconds: float
    milliseconds: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    megabytes: list[float] = field(default_factory=list)  # of the server, once a second

    @property
    def rate(self) -> float:
        return len(self.milliseconds[200]) / self.seconds


@click.command(help=__doc__)
@click.option("--model", help="A model folder or hf:owner/name. The bundled model if left out.")
@click.option("--seconds", default=20, help="The length of each trial.")
@click.option("--workers", default=1, help="The server's processes.")
def main(model: str | None, seconds: int, workers: int) -> None:
    texts = [row.text for row in load_corpus("fox_news_comments")]
    detector = Detector(model=model)
    list(detector.check_many(texts[:8]))
    flags = ["--workers", str(workers), *(["--model", model] if model else [])]
    with serving(flags) as (url, server):
        click.echo(f"{detector!r}, {workers} worker(s)\n")
        asyncio.run(_compare(detector, texts, url, server, seconds))


async def _compare(
    detector: Detector, texts: list[str], url: str, server: psutil.Process, seconds: int
) -> None:
    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:
        await _trial(session, server, texts, _CLIENTS, seconds=2)
        served, direct = await _lone_milliseconds(session, detector, texts[:_LONE_TEXTS])
        click.echo(f"A lone request: {served:.2f} ms. Detector.check: {direct:.2f} ms.")
        huge = json.dumps({"text": " ".join(texts * 20)[:_HUGE_TEXT_CHARACTERS]})
        trials, bulk = {}, [_bulk_rate(detector, texts)]
        for name, clients, waits, route in (
            (f"{_CLIENTS} clients, `{_CHECK}`", _CLIENTS, False, _CHECK),
            (f"{_CLIENTS} clients", _CLIENTS, False, _ANALYZE),
            (f"{10 * _CLIENTS} clients that obey Retry-After", 10 * _CLIENTS, True, _ANALYZE),
            (f"{10 * _CLIENTS} clients that retry at once", 10 * _CLIENTS, False, _ANALYZE),
        ):
            trial = await _trial(session, server, texts, clients, seconds, waits, route)
            # The machine's speed drifts, so each trial is set beside the runs on either side of it.
            bulk.append(_bulk_rate(detector, texts))
            trials[name] = trial, fmean(bulk[-2:])
        beside = asyncio.create_task(_post(session, _CHECK, huge))
        trial = await _trial(session, server, texts, _CLIENTS, seconds)
        trials[f"{_CLIENTS} clients and a 3 MB text"] = trial, bulk[-1]
        beside.cancel()
    click.echo(f"Detector.check_many: {min(bulk):.0f} to {max(bulk):.0f} texts a second.\n")
    click.echo(
        "| Load | Texts a second | Of `check_many` | Median, p99 ms | Refused "
        "| Their median, p99 ms | Other errors | Memory at 5 s, at the end |\n" + "|---" * 8 + "|"
    )
    for name, (trial, peer) in trials.items():
        times = trial.milliseconds
        errors = sum(len(times[status]) for status in times if status not in (200, 503))
        click.echo(
            f"| {name} | {trial.rate:.0f} | {trial.rate / peer:.0%} | {_spread(times[200])} "
            f"| {len(times[503]):,} | {_spread(times[503])} | {errors} "
            f"| {trial.megabytes[:5][-1]:.0f}, {trial.megabytes[-1]:.0f} MB |"
        )


async def _trial(
    session: aiohttp.ClientSession,
    server: psutil.Process,
    texts: Sequence[str],
    clients: int,
    seconds: int,
    waits: bool = False,
    route: str = _ANALYZE,
) -> Trial:
    """Each client sends its next comment as soon as the last is answered."""
    trial, bodies = Trial(seconds), cycle(_body(route, text) for text in texts)
    end = time.perf_counter() + seconds

    async def client(number: int) -> None:
        await asyncio.sleep(number / clients)  # they arrive over the first second
        while time.perf_counter() < end:
            status, milliseconds = await _post(session, route, next(bodies))
            trial.milliseconds[status].append(milliseconds)
            if waits and status == 503:
                await asyncio.sleep(min(1, end - time.perf_counter()))

    async def watch_memory() -> None:
        for _ in range(seconds):
            await asyncio.sleep(1)
            processes = [server, *server.children()]
            trial.megabytes.append(sum(process.memory_info().rss for process in processes) / 1e6)

    async def clients_together() -> None:
        await asyncio.gather(*map(client, range(clients)))
        trial.seconds += time.perf_counter() - end

    await asyncio.gather(clients_together(), watch_memory())
    return trial


async def _lone_milliseconds(
    session: aiohttp.ClientSession, detector: Detector, texts: Sequence[str]
) -> tuple[float, float]:
    served = [(await _post(session, _ANALYZE, _body(_ANALYZE, text)))[1] for text in texts]
    await asyncio.sleep(1)
    start = time.perf_counter()
    for text in texts:
        detector.check(text)
    return fmean(served), 1000 * (time.perf_counter() - start) / len(texts)


async def _post(session: aiohttp.ClientSession, route: str, body: str) -> tuple[int, float]:
    start = time.perf_counter()
    try:
        async with session.post(route, data=body) as response:
            await response.read()
            status = response.status
    except aiohttp.ClientError:
        status = 0
    return status, 1000 * (time.perf_counter() - start)


def _body(route: str, text: str) -> str:
    """On Perspective's route, as Coral sends it."""
    if route == _CHECK:
        return json.dumps({"text": text})
    fields = {"requestedAttributes": {"TOXICITY": {}}, "languages": ["en"], "doNotStore": True}
    return json.dumps({"comment": {"text": text}, **fields})


def _bulk_rate(detector: Detector, texts: Sequence[str]) -> float:
    start = time.perf_counter()
    return len(list(detector.check_many(texts))) / (time.perf_counter() - start)


def _spread(milliseconds: Sequence[float]) -> str:
    return "{:.0f}, {:.0f}".format(*np.percentile(milliseconds, [50, 99])) if milliseconds else ""


@contextmanager
def serving(flags: Sequence[str]) -> Iterator[tuple[str, psutil.Process]]:
    with NamedTemporaryFile() as log:
        command = [sys.executable, "-m", "biasly", "serve", "--port", "0", *flags]
        server = subprocess.Popen(command, stderr=log)
        try:
            while not (url := re.search(r"http://[\d.:]+", Path(log.name).read_text())):
                if server.poll() is not None:
                    raise BiaslyError(Path(log.name).read_text())
                time.sleep(0.1)
            time.sleep(3)  # for several workers to load their models
            yield url[0], psutil.Process(server.pid)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    run_command(main)
