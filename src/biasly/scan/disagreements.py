"""Writes the rows on which the model and a user's labels disagree."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from biasly.scan.evaluate import Evaluation, LabelledTable
from biasly.scan.fields import restore_text
from biasly.tables import Column, ColumnType, Row, write_table

_KIND_KEY, _SCORE_KEY = "biasly_disagreement", "biasly_score"


def write_disagreements(labelled: LabelledTable, evaluation: Evaluation, path: Path) -> None:
    """In the table's order, with all its columns."""

    def rows() -> Iterator[Row]:
        judged = zip(evaluation.truths, evaluation.predicted, evaluation.scores, strict=True)
        for row, (truth, predicted, score) in zip(labelled.rows(), judged, strict=True):
            if truth != predicted:
                restore_text(labelled.table, row)
                row.cells |= {_KIND_KEY: "miss" if truth else "false_alarm", _SCORE_KEY: score}
                yield row

    kinds, layout = (
        {_KIND_KEY: ColumnType.TEXT, _SCORE_KEY: ColumnType.FLOAT},
        labelled.table.layout,
    )
    own = (column for column in layout.columns if column.key not in kinds)
    added = (Column(key, key, kind, is_added=True) for key, kind in kinds.items())
    write_table(path, replace(layout, columns=(*own, *added), is_filtered=True), rows())
