"""Writes the corpus as a table, with merged labels for training or with BiasCorp's columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from biasly.corpus.biascorp import vote_column_names
from biasly.corpus.judgement import KIND_LABELS, Judgement
from biasly.corpus.preprocess.documents import MAX_LABELLED_LENGTH
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.records import count_records, iter_records
from biasly.corpus.store.schema import JUDGEMENTS_PER_SENTENCE
from biasly.detect.labels import FLAGGING_LABEL
from biasly.measures.votes import SCORES, merge
from biasly.tables import Column, ColumnType, Layout, Row, write_table

_SHARES = [f"share_{score}" for score in SCORES]
_COLUMNS = {
    **dict.fromkeys(("text", "split"), ColumnType.TEXT),
    **dict.fromkeys((FLAGGING_LABEL, *KIND_LABELS, "score"), ColumnType.FLOAT),
    **dict.fromkeys(("binary", "six_class"), ColumnType.INTEGER),
    **dict.fromkeys(("weight", *_SHARES, "sentiment"), ColumnType.FLOAT),
    **dict.fromkeys(("sentence_id", "document_id"), ColumnType.INTEGER),
    **dict.fromkeys(("source", "address", "reported_as", "document_reported_as"), ColumnType.TEXT),
}
_TYPICAL_ROW_LENGTH = 300  # characters


def export(corpus: Corpus, path: Path, min_judgements: int, *, as_biascorp: bool) -> Counter[str]:
    """Return the number of rows in each split. If there are none, no file is written."""
    splits: Counter[str] = Counter()
    with corpus.reading() as connection:
        count, max_judgements = count_records(connection, min_judgements)
        raters = max(max_judgements, JUDGEMENTS_PER_SENTENCE)
        vote_keys = vote_column_names(raters)
        types = {"content": ColumnType.TEXT} if as_biascorp else _COLUMNS
        types = types | dict.fromkeys(vote_keys, ColumnType.INTEGER)

        def rows() -> Iterator[Row]:
            for record in iter_records(connection, min_judgements):
                # The document's text alone decides, so later work never moves it to another split.
                split = {0: "test", 1: "dev"}.get(record.document_key % 10, "train")
                splits[split] += 1
                cells = record._asdict() | {"content": record.text, "split": split}
                for rater, judgement in enumerate(record.judgements):
                    cells[vote_keys[rater]], cells[vote_keys[raters + rater]] = judgement.vote
                if record.judgements and not as_biascorp:
                    cells |= merge_labels(record.judgements)
                yield Row(record.sentence_id, {key: cells.get(key) for key in types})

        columns = tuple(
            Column(key, key, type_, MAX_LABELLED_LENGTH if key in ("text", "content") else 8)
            for key, type_ in types.items()
        )
        if count:
            write_table(path, Layout(columns, count, count * _TYPICAL_ROW_LENGTH), rows())
    return splits


def merge_labels(judgements: Sequence[Judgement]) -> dict[str, Any]:
    merged = merge([judgement.vote for judgement in judgements])
    values = {"score": merged.score, "weight": merged.weight}
    values |= zip(_SHARES, merged.shares, strict=True)
    if asked := [(j.kinds.split(), j.vote.confidence) for j in judgements if j.kinds is not None]:
        if not any(weight for _, weight in asked):
            asked = [(kinds, 1) for kinds, _ in asked]
        total = sum(weight for _, weight in asked)
        values[FLAGGING_LABEL] = sum(weight for kinds, weight in asked if kinds) / total
        for label in KIND_LABELS:
            values[label] = sum(weight for kinds, weight in asked if label in kinds) / total
    else:  # BiasCorp's scores measure racism, and say nothing about other hate
        values |= {"racism": 1.0, FLAGGING_LABEL: 1.0} if merged.racist else {"racism": 0.0}
    rounded = {name: round(value, 4) for name, value in values.items()}
    return rounded | {"binary": int(merged.racist), "six_class": merged.rounded}
