"""Reads judgements from a file: a BiasCorp table, or the results of a batch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from biasly.corpus.biascorp import find_vote_columns, read_votes
from biasly.corpus.judgement import Judgement
from biasly.corpus.labelling import label_studio, turk
from biasly.corpus.labelling.external import BatchResult
from biasly.errors import BiaslyError
from biasly.tables import Table
from biasly.tables.hints import format_names


def read_batch_results(table: Table, project: str | None = None) -> list[BatchResult] | None:
    """Return None for a table of another kind."""
    if label_studio.has_tasks(table):
        return list(label_studio.read_results(table, project or "label-studio"))
    return list(turk.read_results(table)) if turk.has_results(table) else None


def read_judgements(table: Table) -> Iterator[Sequence[Judgement | None]]:
    """Yield each sentence's judgements, with None where an annotator's cells are blank."""
    if (results := read_batch_results(table)) is not None:
        by_sentence: dict[int, dict[str, Judgement]] = defaultdict(dict)
        for key, judgement, is_rejected in results:
            if not is_rejected:
                by_sentence[key].setdefault(judgement.annotator, judgement)
        yield from (list(by_annotator.values()) for by_annotator in by_sentence.values())
    elif columns := find_vote_columns(table):
        for row in table.rows():
            votes = enumerate(read_votes(table, row, columns), start=1)
            yield [Judgement(f"Worker{number}", vote) if vote else None for number, vote in votes]
    else:
        raise BiaslyError(
            f"{table.path.name} has no annotators' scores. Its columns are: "
            f"{format_names([c.key for c in table.layout.columns])}.\nEach annotator needs "
            "a score and a confidence, as in answerForQ1.Worker1 and answerForQ2.Worker1."
        )
