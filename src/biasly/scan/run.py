"""Reads, scores and writes as one stream, with a bounded number of rows in memory."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

from biasly.detect.markup import markup_of
from biasly.scan.checkpoint import open_checkpoint
from biasly.scan.fields import OutputFields, restore_text
from biasly.scan.fingerprint import scan_fingerprint
from biasly.scan.job import Job
from biasly.scan.rejects import rejected_examples, write_rejected
from biasly.scan.scorer import Scored, Scorer, text_hash
from biasly.scan.summary import Progress, Summary
from biasly.tables import Row, check_output, write_table
from biasly.tables.concat import ConcatTable, open_tables
from biasly.tables.inputs import resolve_inputs
from biasly.tables.output import print_table
from biasly.tables.schema import file_changed


def scan(job: Job, scorer: Scorer, progress: Progress | None = None) -> Summary:
    """Write every row of the job's sources, in order and with its verdict."""
    progress = progress or Progress()
    options = replace(job.read, skip_bad_rows=True, max_text_length=scorer.max_text_length)
    with ExitStack() as stack:
        inputs = stack.enter_context(resolve_inputs(job.sources, options, job.is_scan_artefact))
        for path in filter(None, (job.output, job.rejected_file)):
            check_output(path, sources=[*inputs.on_disk, *job.other_inputs])
        source = open_tables(inputs, options, progress.reading, stack)
        output_format = job.format_for(source.tables[0].format)
        fields = OutputFields(source, job, scorer, nested=output_format.is_nested)
        summary = Summary(source, source.notes + fields.notes, rejected_examples(source))
        verdicts = stack.enter_context(closing(_score(source, job, scorer, summary, stack)))
        if source.bad_row_count and job.rejected_file:
            write_rejected(job.rejected_file, source)

        def scanned_rows() -> Iterator[Row]:
            progress.scoring(summary)
            pairs = zip(source.rows(restore_text), verdicts, strict=True)
            for (table, row, text), (scored_hash, verdict) in pairs:
                if scored_hash != text_hash(text):
                    raise file_changed(table.path)
                summary.add(verdict)
                progress.scoring(summary)
                if verdict.flagged or not job.only_flagged:
                    fields.add(row, verdict, source.names[table], markup_of(text))
                    yield row

        layout, rows, escape = fields.layout, scanned_rows(), not job.keep_formulas
        if job.output:
            scratch = job.checkpoint_folder
            write_table(job.output, layout, rows, escape_formulas=escape, scratch=scratch)
        else:
            print_table(output_format, layout, rows, escape_formulas=escape)
    if job.rejected_file and not (job.rejected or source.bad_row_count):
        job.rejected_file.unlink(missing_ok=True)  # it belonged to the output that was replaced
    return summary


def _score(
    source: ConcatTable, job: Job, scorer: Scorer, summary: Summary, stack: ExitStack
) -> Generator[Scored, None, None]:
    # The texts have a reader of their own, so the scorer may run far ahead without holding rows.
    def texts() -> Iterator[str]:
        return (text for _, _, text in source.rows(restore_text))

    if not job.checkpoint_folder:
        return scorer.score_with_hashes(texts())
    checkpoint = stack.enter_context(open_checkpoint(job.checkpoint_folder))
    fingerprint = scan_fingerprint(source, scorer)
    if job.resume and checkpoint.saved_rows:
        checkpoint.resume(fingerprint, texts(), scorer.detector)
    else:
        checkpoint.start(fingerprint, discard=job.restart)
    return checkpoint.score(texts(), scorer, summary)
