"""Writes tasks and a labelling config for Label Studio, and reads its JSON export."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from biasly.corpus.judgement import Judgement, join_kinds
from biasly.corpus.labelling.external import BatchResult, parse_key, parse_vote, reserve_batch
from biasly.corpus.labelling.templates import render_form
from biasly.corpus.store.context import load_context
from biasly.corpus.store.database import Corpus
from biasly.errors import BiaslyError
from biasly.files import atomic_write
from biasly.tables import Table
from biasly.tables.cells import as_text

_KEY_FIELD = "biasly_key"


def write_batch(corpus: Corpus, path: Path, config_path: Path, size: int, days: float) -> int:
    """Return the number of tasks. If a file cannot be written, no sentence is reserved."""
    with corpus.writing() as connection:
        tasks = [
            {"data": {_KEY_FIELD: key, **vars(load_context(connection, sentence))}}
            for sentence, key in reserve_batch(connection, size, days).items()
        ]
        with atomic_write(config_path) as config_draft, atomic_write(path) as draft:
            config_draft.write_text(render_form("label-studio.xml"), "utf-8")
            draft.write_text(json.dumps(tasks, indent=1), "utf-8")
    return len(tasks)


def has_tasks(table: Table) -> bool:
    """Whether the table came from one of our batches, in any of Label Studio's formats."""
    if not {"data", _KEY_FIELD} & {column.key for column in table.layout.columns}:
        return False
    cells = next((row.cells for row in table.rows()), {})
    return _KEY_FIELD in (cells["data"] if isinstance(cells.get("data"), dict) else cells)


def read_results(table: Table, project: str) -> Iterator[BatchResult]:
    """Label Studio numbers its users, so `project` tells one installation's from another's."""
    if "annotations" not in (column.key for column in table.layout.columns):
        raise BiaslyError(
            f"{table.path.name} has Label Studio's tasks, but is not its full export.\n"
            "In the project, choose Export and then JSON, and give that file."
        )
    for row in table.rows():
        try:
            key, annotations = parse_key(row.cells["data"][_KEY_FIELD]), row.cells["annotations"]
            judgements = [_parse(a, project) for a in annotations if not a.get("was_cancelled")]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise table.error_at(
                row,
                f"task {as_text(row.cells.get('id'))} lacks its {_KEY_FIELD}, a score, or a whole "
                "confidence from 0 to 10.\nCorrect it in Label Studio, and export again.",
            ) from None
        latest = {j.annotator: j for j in sorted(judgements, key=lambda j: j.made or 0)}
        yield from (BatchResult(key, judgement) for judgement in latest.values())


def _parse(annotation: dict[str, Any], project: str) -> Judgement:
    values = {part.get("from_name"): part.get("value") for part in annotation["result"]}
    vote = parse_vote(values["score"]["choices"][0], values["confidence"]["number"])
    user = annotation["completed_by"]
    return Judgement(
        f"{project} {int(as_text(user['id'] if isinstance(user, dict) else user))}",
        vote,
        join_kinds(vote.score, values.get("kinds", {}).get("choices", ())),
        datetime.fromisoformat(annotation["updated_at"]).timestamp(),
    )
