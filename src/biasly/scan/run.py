"""Read, score, write: one stream, with a bounded number of rows in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from biasly.detect.detector import Detector
from biasly.detect.verdict import Verdict
from biasly.errors import BiaslyError
from biasly.scan.fields import VerdictFields
from biasly.scan.summary import Summary
from biasly.tables import ReadOptions, Row, check_output, open_table, output_format, write_table
from biasly.tables.formulas import before_defusing


class Progress:
    """Hears how a scan is going. This one ignores it."""

    def reading(self, rows_read: int) -> None:
        """The file is being checked, before any scoring."""

    def scoring(self, summary: Summary) -> None:
        """Called before the first row and after each one."""


def scan_file(
    detector: Detector,
    source: Path,
    output: Path,
    options: ReadOptions | None = None,
    *,
    defuse_formulas: bool = True,
    progress: Progress | None = None,
) -> Summary:
    """Write every row of `source`, in order and with its verdict, to `output`."""
    progress = progress or Progress()
    check_output(output, source=source)
    with open_table(source, options, progress.reading) as table:
        fields = VerdictFields(table.layout, nested=output_format(output).is_nested)
        summary = Summary(table.text_key, table.layout.row_count, table.notes)
        if table.text_key in fields.replaced_keys:
            raise BiaslyError(
                f'"{table.text_key}" is a name that the scan uses for its verdicts.\n'
                "Choose another column with --text-column, or rename this one."
            )
        if fields.replaced_keys:
            summary.file_notes.append("The verdicts of an earlier scan were replaced.")

        def text_of(row: Row) -> str:
            # The apostrophe that an earlier scan put before a formula is no part of the text.
            was_defused = table.is_delimited and fields.replaced_keys
            return before_defusing(table.text_of(row)) if was_defused else table.text_of(row)

        def scanned_rows() -> Iterator[Row]:
            progress.scoring(summary)
            for row, verdict in score_rows(detector, table.rows(), text_of):
                fields.add(row, verdict)
                summary.add(verdict)
                progress.scoring(summary)
                yield row

        write_table(output, fields.layout, scanned_rows(), defuse_formulas=defuse_formulas)
    return summary


def score_rows(
    detector: Detector, rows: Iterable[Row], text_of: Callable[[Row], str]
) -> Iterator[tuple[Row, Verdict]]:
    waiting: deque[Row] = deque()  # only as many as the detector reads ahead

    def texts() -> Iterator[str]:
        for row in rows:
            waiting.append(row)
            yield text_of(row)

    for verdict in detector.check_many(texts()):
        yield waiting.popleft(), verdict
