"""`biasly corpus` at the Biasly paper's size and at ten times that, on SQLite and PostgreSQL."""

import csv
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import click
import httpx
import pandas as pd
import psycopg
from sqlalchemy import delete, select, update

from benchmarks.command import run_command
from benchmarks.footprint import BIASLY, Cost, measure
from benchmarks.postgres import find_postgres, running_postgres
from biasly import BiaslyError
from biasly.corpus.biascorp import vote_column_names
from biasly.corpus.store.annotators import get_or_create_ids, invite
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.priorities import STARTED
from biasly.corpus.store.schema import JUDGEMENTS_PER_SENTENCE, judgements, sentences
from biasly.corpus.store.slots import recount_slots
from biasly.lab.data.corpora import load_corpus

_MAX_AHEAD, _LEADER = 20_000, "votes worker 1"
_TURNS = 200


@click.command(help=__doc__)
@click.option(
    "--sentences",
    "size",
    type=click.IntRange(min=5 * _TURNS),
    default=82_000,
    help="In the smaller corpus. The default takes half an hour, and 1000 under two minutes.",
)
def main(size: int) -> None:
    if not (programs := find_postgres()):
        raise BiaslyError("This needs PostgreSQL. Install it.")
    costs: dict[str, list[Cost]] = {}
    waits, ahead = [], min(_MAX_AHEAD, size // 4)
    with TemporaryDirectory() as folder, running_postgres(programs) as server:
        for count, kind in product((size, 10 * size), ("SQLite", "PostgreSQL")):
            click.echo(f"{count:,} sentences in {kind}", err=True)
            place = f"{folder}/{count}.db"
            if kind == "SQLite":
                _write_tables(Path(folder), count)
            else:
                place = _new_database(server, f"corpus{count}")
            for step, arguments in {
                "`import`, texts": ["import", f"{folder}/texts.csv"],
                "`import`, votes": ["import", f"{folder}/votes.csv"],
                "`agreement`": ["agreement"],
                "`export`": ["export", "-o", f"{folder}/export.csv"],
            }.items():
                cost = measure(["corpus", *arguments, "--db", place], count)
                costs.setdefault(f"{kind} | {step}", []).append(cost)
            copying = _copy_with_pandas(Path(folder), place, count)
            costs.setdefault(f"{kind} | pandas, the export in and out", []).append(copying)
            waits.append(f"| {kind} | {count:,} | {' | '.join(_waits(place, count, ahead))} |")

    click.echo(f"| Database | Step | {size:,}, s | {10 * size:,}, s | Ratio | Peak MB |")
    click.echo("|---" * 6 + "|")
    for name, (small, large) in sorted(costs.items(), key=lambda pair: "Postgre" in pair[0]):
        memory = f"{small.megabytes:.0f}, {large.megabytes:.0f}" if small.megabytes else ""
        times = f"{small.seconds:.1f} | {large.seconds:.1f} | {large.seconds / small.seconds:.1f}"
        click.echo(f"| {name} | {times} | {memory} |")
    click.echo("\nMedian and slowest ms, from an answer to the next sentence\n")
    click.echo(f"| Database | Sentences | Signing in alone | A newcomer | {ahead:,} ahead |")
    click.echo("\n".join(["|---" * 5 + "|", *waits]))


def _write_tables(folder: Path, count: int) -> None:
    """No corpus has that many sentences, so these are WikiText's words, drawn at random."""
    words = [word for row in load_corpus("wikitext") for word in re.findall(r" ([a-z]+)", row.text)]
    random = Random(0)
    texts = [
        f"{' '.join(random.choices(words, k=random.randint(10, 30))).capitalize()}."
        for _ in range(count)
    ]
    voted = ([text, *random.choices(range(6), k=2 * JUDGEMENTS_PER_SENTENCE)] for text in texts)
    for name, header, rows in (
        ("texts.csv", ["text"], ([text] for text in texts)),
        ("votes.csv", ["content", *vote_column_names(JUDGEMENTS_PER_SENTENCE)], voted),
    ):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])


def _new_database(server: str, name: str) -> str:
    with psycopg.connect(f"{server}postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return server + name


def _copy_with_pandas(folder: Path, place: str, count: int) -> Cost:
    """The peer: the same rows into one bare table of the same database, and out again."""
    url = place.replace("://", "+psycopg://") if "://" in place else f"sqlite:///{place}"
    start = time.perf_counter()
    table = pd.read_csv(folder / "export.csv")
    table.to_sql("peer", url, chunksize=10_000)
    pd.read_sql_table("peer", url).to_csv(folder / "peer.csv")
    if len(table) != count:
        raise BiaslyError(f"Only {len(table):,} of {count:,} sentences were exported.")
    return Cost(count, time.perf_counter() - start, 0)


def _waits(place: str, count: int, ahead: int) -> Iterator[str]:
    with closing(Corpus(place)) as corpus:
        _reopen_half(corpus, count, ahead)
        tokens = [invite(corpus, name) for name in ("newcomer", _LEADER)]
    with _labelling(place) as api:
        for token, answers in ((tokens[0], False), (tokens[0], True), (tokens[1], True)):
            api.headers["Authorization"] = f"Bearer {token}"
            turn, times = api.post("next").json(), []
            for _ in range(_TURNS):
                path = f"sentences/{turn['sentence']}/judge?score=0&confidence=9"
                reply = (api.post(path) if answers else api.get("me")).raise_for_status()
                turn |= reply.json()
                times.append(1000 * reply.elapsed.total_seconds())
            yield f"{median(times):.1f}, {max(times):.0f}"


def _reopen_half(corpus: Corpus, count: int, ahead: int) -> None:
    """Half is left to label, and one annotator is far ahead of the rest: the queue's worst case."""
    half = count // 2
    with corpus.writing() as connection:
        leader = get_or_create_ids(connection, [_LEADER])[_LEADER]
        sentence = judgements.c.sentence_id
        not_begun = (judgements.c.annotator_id != leader) | (sentence > half + ahead)
        connection.execute(delete(judgements).where(sentence > half, not_begun))
        begun = sentences.c.id.between(half + 1, half + ahead)
        connection.execute(update(sentences).where(begun).values(priority=STARTED))
        reopened = select(sentences.c.id).where(sentences.c.id > half)
        recount_slots(connection, connection.scalars(reopened))
    corpus.analyze()


@contextmanager
def _labelling(place: str) -> Iterator[httpx.Client]:
    command = [*BIASLY, "corpus", "label", "--port", "0", "--db", place]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        url = re.findall(r"http\S+", server.stderr.readline())[0]
        try:
            waiting = httpx.HTTPTransport(retries=8)  # until it listens
            with httpx.Client(base_url=f"{url}api", transport=waiting, timeout=60) as api:
                yield api
        finally:
            server.terminate()


if __name__ == "__main__":
    run_command(main)
