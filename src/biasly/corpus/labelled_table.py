"""The answers in a table that is not in the store."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from biasly.corpus.answers import Answer
from biasly.corpus.biascorp import find_vote_columns, read_votes
from biasly.corpus.labelling import label_studio, turk
from biasly.corpus.labelling.external import Result
from biasly.errors import BiaslyError
from biasly.tables import Table
from biasly.tables.hints import format_names


def batch_results(table: Table, project: str | None = None) -> list[Result] | None:
    """None for a table of another kind."""
    if label_studio.holds_tasks(table):
        return list(label_studio.read_results(table, project or "label-studio"))
    return list(turk.read_results(table)) if turk.holds_results(table) else None


def answers_in(table: Table) -> Iterator[Sequence[Answer | None]]:
    """For each sentence. None is an annotator's column, left blank."""
    if (results := batch_results(table)) is not None:
        by_sentence: dict[int, dict[str, Answer]] = defaultdict(dict)
        for key, answer, is_rejected in results:
            if not is_rejected:
                by_sentence[key].setdefault(answer.annotator, answer)
        yield from (list(answers.values()) for answers in by_sentence.values())
    elif voters := find_vote_columns(table):
        for row in table.rows():
            ballots = enumerate(read_votes(table, row, voters), start=1)
            yield [Answer(f"Worker{number}", vote) if vote else None for number, vote in ballots]
    else:
        raise BiaslyError(
            f"{table.path.name} has no annotators' scores. Its columns are: "
            f"{format_names([c.key for c in table.layout.columns])}.\nEach annotator needs "
            "a score and a confidence, as in answerForQ1.Worker1 and answerForQ2.Worker1."
        )
