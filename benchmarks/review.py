"""The review queue with many items stored, on SQLite and PostgreSQL.

It sets /v1/moderate beside /v1/check on Fox News comments of which a tenth are held, and times a
moderator's turn beside a call that only signs in. The clients share the cores with the server.
"""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import count, cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp
import click
from sqlalchemy import text

from benchmarks.command import run_command
from benchmarks.load import serving
from benchmarks.postgres import find_postgres, running_postgres
from biasly import BiaslyError, Detector
from biasly.lab.data.corpora import load_corpus
from biasly.review.store.database import DAY, ReviewStore
from biasly.review.store.moderators import invite

_CHECK, _MODERATE = "/v1/check", "/v1/moderate"
_CLIENTS = 6  # enough to keep the model busy, and too few to be refused
_COMMENTS = 500
_TURNS = 100
_STORED_TEXT = "The meeting ran late again. Women are too emotional to lead."
# The older half has been decided, and the newer half is waiting.
_FILL = [
    """WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :size)
    INSERT INTO review_items (id, digest, is_current, status, source, groups, is_waiting,
        sort_key, is_appealed, created, decided, moderator)
    SELECT 'stored-' || n, :digest, true, CASE WHEN n > :half THEN 'held' ELSE 'removed' END,
        'model', 'women', n > :half, -(n % 4999) / 1000.0, false, :start + n * :step,
        CASE WHEN n <= :half THEN :start + n * :step + 60 END, CASE WHEN n <= :half THEN 'other' END
    FROM numbers""",
    """INSERT INTO review_contents (item, text, markup, verdict, expires)
    SELECT number, :text, 'none', {verdict}, created + :kept FROM review_items""",
    """INSERT INTO review_events (item, action, time, moderator)
    SELECT number, status, created, moderator FROM review_items""",
]


@click.command(help=__doc__)
@click.option("--model", help="A model folder or hf:owner/name. The bundled model if left out.")
@click.option("--stored", default=1_000_000, help="How many items the queue starts with.")
@click.option("--seconds", default=4, help="The length of each of the four trials on a database.")
def main(model: str | None, stored: int, seconds: int) -> None:
    if not (programs := find_postgres()):
        raise BiaslyError("This benchmark needs PostgreSQL. Install it.")
    detector = Detector(model=model)
    texts, verdict = _tenth_held(detector), detector.check(_STORED_TEXT).to_dict()
    click.echo(f"{detector!r}, {stored:,} items stored, {_CLIENTS} clients\n")
    click.echo(
        f"| Database | `{_CHECK}` a second | `{_MODERATE}` a second | Ratio | Held | Errors "
        "| Signing in alone, ms | Next item, ms | History, ms | Summary, s |\n" + "|---" * 10 + "|"
    )
    with TemporaryDirectory() as folder, running_postgres(programs) as postgres:
        places = {"SQLite": str(Path(folder, "review.db")), "PostgreSQL": f"{postgres}postgres"}
        for name, place in places.items():
            token = _fill(place, stored, verdict)
            flags = ["--review-db", place, *(["--model", model] if model else [])]
            with serving(flags) as (url, _):
                cells = asyncio.run(_measure(url, token, texts, seconds))
            click.echo(f"| {name} | {' | '.join(cells)} |")


def _tenth_held(detector: Detector) -> list[str]:
    texts = [row.text for row in load_corpus("fox_news_comments")][:_COMMENTS]
    flags = [verdict.flagged for verdict in detector.check_many(texts)]
    held, published = (
        cycle([text for text, flag in zip(texts, flags, strict=True) if flag == wanted])
        for wanted in (True, False)
    )
    return [next(published if number % 10 else held) for number in range(_COMMENTS)]


def _fill(place: str, size: int, verdict: dict[str, Any]) -> str:
    """Store items from the last 80 days, and return a moderator's token."""
    values = {"size": size, "half": size // 2, "digest": "0" * 64, "kept": 90 * DAY}
    values |= {"start": time.time() - 80 * DAY, "step": 80 * DAY / size, "text": _STORED_TEXT}
    values |= {"verdict": json.dumps(verdict)}
    with closing(ReviewStore(place, create=True)) as store:
        with store.writing() as connection:
            if not store.is_sqlite:  # this skips the checks of foreign keys
                connection.exec_driver_sql("SET LOCAL session_replication_role = replica")
            as_json = ":verdict" if store.is_sqlite else "CAST(:verdict AS json)"
            for statement in _FILL:
                connection.execute(text(statement.format(verdict=as_json)), values)
        if not store.is_sqlite:
            with store.writing() as connection:
                connection.exec_driver_sql("ANALYZE")
        invite(store, "other")
        return invite(store, "moderator")


async def _measure(url: str, token: str, texts: Sequence[str], seconds: int) -> list[str]:
    async with aiohttp.ClientSession(url, headers={"Authorization": f"Bearer {token}"}) as session:
        ids, answers, spent = count(), Counter[str](), Counter[str]()
        await _load(session, _MODERATE, texts, ids, 1)
        # In this order, a steady drift in the machine's speed falls on both routes alike.
        for route in (_CHECK, _MODERATE, _MODERATE, _CHECK):
            start = time.perf_counter_ns()
            answers += await _load(session, route, texts, ids, seconds)
            spent[route] += time.perf_counter_ns() - start
        check, moderate = (1e9 * answers[route] / spent[route] for route in (_CHECK, _MODERATE))

        async def timed(method: str, path: str, times: list[float]) -> Any:
            start = time.perf_counter()
            async with session.request(method, f"/review/api/{path}") as response:
                response.raise_for_status()
                body = await response.json()
            times.append(1000 * (time.perf_counter() - start))
            return body

        sign_ins, turns, histories, summaries = (list[float]() for _ in range(4))
        turn = await timed("POST", "next", turns)
        for move, _ in zip(cycle(["remove", "approve", "skip"]), range(_TURNS)):
            await timed("GET", "me", sign_ins)
            turn = await timed("POST", f"items/{turn['item']['number']}/{move}", turns)
            await timed("GET", "history", histories)
        await timed("GET", "summary", summaries)
    return [
        *(f"{check:.0f}", f"{moderate:.0f}", f"{moderate / check:.0%}"),
        *(f"{answers['hold'] / answers[_MODERATE]:.0%}", str(answers["error"])),
        *(f"{median(times):.1f}, {max(times):.0f}" for times in (sign_ins, turns, histories)),
        f"{summaries[0] / 1000:.1f}",
    ]


async def _load(
    session: aiohttp.ClientSession,
    route: str,
    texts: Sequence[str],
    ids: Iterator[int],
    seconds: int,
) -> Counter[str]:
    """Each client sends its next comment as soon as the last is answered."""
    answers, remaining, end = Counter[str](), cycle(texts), time.perf_counter() + seconds

    async def client() -> None:
        while time.perf_counter() < end:
            body = {"text": next(remaining)} | (
                {"id": f"{next(ids)}"} if route == _MODERATE else {}
            )
            async with session.post(route, json=body) as response:
                action = (await response.json()).get("action", "")
            answers.update([route, action] if response.ok else ["error"])

    await asyncio.gather(*(client() for _ in range(_CLIENTS)))
    return answers


if __name__ == "__main__":
    run_command(main)
