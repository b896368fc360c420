"""Reads people's labels back from samples, and matches them to the rows of the scan."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

from biasly.corpus.gold_labels import UnknownLabelError, parse_label
from biasly.detect.labels import FLAGGING_LABEL
from biasly.errors import BiaslyError
from biasly.scan.sample import ID_KEY, LABEL_KEY
from biasly.scan.scanned import ScannedRow, ScannedTable
from biasly.scan.strata import Design
from biasly.tables import ReadOptions, open_table
from biasly.tables.cells import as_text
from biasly.tables.text_column import normalise_name

_ID = re.compile(r"r(\d{1,15})-[0-9a-f]{6}((?:/\d{1,6}(?:/[^/]+)+)?)", re.IGNORECASE)

SampledRow = tuple[int, str, str]  # its position, its id, and the end of that, which is its design


class LabelledSample:
    """The labels of one or more samples. Each file counts as a coder."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions, scanned: ScannedTable) -> None:
        paths = list({path.resolve(): path for path in paths}.values())
        names = Counter(path.name for path in paths)
        self.coders = [path.name if names[path.name] == 1 else str(path) for path in paths]
        self.name, self._scanned = " and ".join(self.coders), scanned
        self.answers: dict[int, dict[str, bool]] = {}  # by the row's position, and then by coder
        self._unmatched: defaultdict[int, dict[str, Design]] = defaultdict(dict)  # by id
        designs: dict[str, Design] = {}
        for coder, path in zip(self.coders, paths, strict=True):
            for (position, row_id, suffix), answer in _read_answers(path, options).items():
                if suffix not in designs:
                    designs[suffix] = self._design(suffix, coder)
                self._unmatched[position][row_id] = designs[suffix]
                answers = self.answers.setdefault(position, {})
                if answer is not None:
                    answers[coder] = answer
        self.designs = [designs[suffix] for suffix in sorted(designs)]
        self.labelled = sum(map(bool, self.answers.values()))
        self.unlabelled = len(self.answers) - self.labelled
        self.disagreements = sum(len({*given.values()}) > 1 for given in self.answers.values())

    @property
    def drawn_by(self) -> list[str]:
        return list(dict.fromkeys(field.name for one in self.designs for field in one.fields))

    def match(self, row: ScannedRow) -> float | None:
        """The share of the row's labels that say yes, if it has any."""
        ids = self._unmatched.get(row.position)
        if not ids or any(design.row_id(row) != row_id for row_id, design in ids.items()):
            return None
        del self._unmatched[row.position]
        # Dropping a row that labellers disagree on would leave out just the hard cases.
        answers = self.answers[row.position]
        return fmean(answers.values()) if answers else None

    def check_matched(self) -> None:
        if self._unmatched:
            raise BiaslyError(
                f"{len(self._unmatched):,} rows of {self.name} are not in {self._scanned.name} as "
                "they were drawn.\nUse the scan that the sample came from, with its rows and "
                "their order unchanged."
            )

    def _design(self, suffix: str, coder: str) -> Design:
        if not suffix:
            return Design(self._scanned)
        _, limit, *names = map(unquote, suffix.split("/"))
        for name in names:
            try:
                self._scanned.field(name, "--by")
            except BiaslyError:
                raise BiaslyError(
                    f'{coder} was drawn by "{name}", which {self._scanned.name} does not have.\n'
                    "Use the scan that the sample came from."
                ) from None
        return Design(self._scanned, names, int(limit))


def _read_answers(path: Path, options: ReadOptions) -> dict[SampledRow, bool | None]:
    answers: dict[SampledRow, bool | None] = {}
    with open_table(path, replace(options, needs_text=False)) as table:
        keys = {normalise_name(column.key): column.key for column in table.layout.columns}
        id_key, label_key = keys.get(normalise_name(ID_KEY)), keys.get(LABEL_KEY)
        if id_key is None or label_key is None:
            raise BiaslyError(
                f'{path.name} lacks the column "{ID_KEY}" or "{LABEL_KEY}".\n'
                "Give the table that `biasly sample` wrote, with your labels in it."
            )
        for row in table.rows():
            sampled = _parse_id(as_text(row.cells.get(id_key)).strip())
            if not sampled or sampled in answers:
                problem = f'its "{ID_KEY}" is blank, altered or repeated.\nRemove the row.'
                raise table.error_at(row, problem)
            try:
                answers[sampled] = parse_label(row.cells.get(label_key), FLAGGING_LABEL)
            except UnknownLabelError:
                problem = f'"{LABEL_KEY}" is not yes or no.\nWrite one of those, or leave it blank.'
                raise table.error_at(row, problem) from None
    if set(answers.values()) == {True, None}:
        raise BiaslyError(
            f'{path.name} has "yes" and blanks under "{LABEL_KEY}", but never "no". A blank means '
            "not read yet.\nWrite no beside each row that you read and found harmless."
        )
    return answers


def _parse_id(text: str) -> SampledRow | None:
    if found := _ID.fullmatch(text):
        return int(found[1]), text[: found.start(2)].lower() + found[2], found[2]
    return None
