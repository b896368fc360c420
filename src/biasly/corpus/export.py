"""Writes the corpus as a table: merged labels for training, or BiasCorp's own columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from biasly.corpus.answers import Answer
from biasly.corpus.biascorp import vote_column_names
from biasly.corpus.preprocess.documents import LONGEST_UNSPLIT
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.judged import Judged, extent, judged_sentences
from biasly.corpus.store.schema import JUDGES
from biasly.measures.votes import SCORES, merge
from biasly.tables import Column, ColumnType, Layout, Row, write_table

_SHARES = [f"share_{score}" for score in SCORES]
_COLUMNS = {
    **dict.fromkeys(("text", "split"), ColumnType.TEXT),
    **dict.fromkeys(("hate", "racism", "sexism", "score"), ColumnType.FLOAT),
    **dict.fromkeys(("binary", "six_class"), ColumnType.INTEGER),
    **dict.fromkeys(("weight", *_SHARES, "sentiment"), ColumnType.FLOAT),
    **dict.fromkeys(("sentence_id", "document_id"), ColumnType.INTEGER),
    **dict.fromkeys(("source", "address", "reported_as", "document_reported_as"), ColumnType.TEXT),
}
_USUAL_ROW = 300  # characters


def split_of(document_key: int) -> str:
    """By the document's text alone, so that no later collecting or labelling moves it."""
    return {0: "test", 1: "dev"}.get(document_key % 10, "train")


def export(corpus: Corpus, path: Path, fewest_answers: int, *, as_biascorp: bool) -> Counter[str]:
    """Gives the rows in each split. With no rows, nothing is written."""
    splits: Counter[str] = Counter()
    with corpus.reading() as connection:
        count, most = extent(connection, fewest_answers)
        places = max(most, JUDGES)
        voters = vote_column_names(places)

        def rows() -> Iterator[Row]:
            for one in judged_sentences(connection, fewest_answers):
                splits[split_of(one.document_key)] += 1
                blanks = [None] * (places - len(one.answers))
                scores, confidences = ([a.vote[part] for a in one.answers] for part in (0, 1))
                votes = dict(zip(voters, scores + blanks + confidences + blanks, strict=True))
                yield Row(one.id, ({"content": one.text} if as_biascorp else _cells(one)) | votes)

        kinds = {"content": ColumnType.TEXT} if as_biascorp else _COLUMNS
        columns = tuple(
            Column(key, key, kind, LONGEST_UNSPLIT if key in ("text", "content") else 8)
            for key, kind in (kinds | dict.fromkeys(voters, ColumnType.INTEGER)).items()
        )
        if count:
            write_table(path, Layout(columns, count, count * _USUAL_ROW), rows())
    return splits


def _cells(one: Judged) -> dict[str, Any]:
    return dict.fromkeys(_COLUMNS) | {
        "text": one.text,
        "split": split_of(one.document_key),
        **(_labels(one.answers) if one.answers else {}),
        "sentiment": one.sentiment,
        "sentence_id": one.id,
        "document_id": one.document,
        "source": one.source,
        "address": one.address,
        "reported_as": one.reported_as,
        "document_reported_as": one.document_reported_as,
    }


def _labels(answers: Sequence[Answer]) -> dict[str, Any]:
    merged = merge([answer.vote for answer in answers])
    shares = {"score": merged.score, "weight": merged.weight}
    shares |= zip(_SHARES, merged.shares, strict=True)
    if asked := [answer for answer in answers if answer.kinds is not None]:
        weights = [answer.vote.confidence for answer in asked]
        weights = weights if any(weights) else [1] * len(asked)
        for label, kind in (("hate", ""), ("racism", "racism"), ("sexism", "sexism")):
            said = (bool(answer.kinds and kind in answer.kinds) for answer in asked)
            shares[label] = sum(w for w, yes in zip(weights, said, strict=True) if yes) / sum(
                weights
            )
    else:  # BiasCorp's scores are for racism, and say nothing of other hate
        shares |= {"racism": 1.0, "hate": 1.0} if merged.racist else {"racism": 0.0}
    rounded = {name: round(value, 4) for name, value in shares.items()}
    return rounded | {"binary": int(merged.racist), "six_class": merged.rounded}
