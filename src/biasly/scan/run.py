"""Read, score, write: one stream, with a bounded number of rows in memory."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from biasly.errors import Advice, BiaslyError
from biasly.scan.checkpoint import open_checkpoint
from biasly.scan.fields import FILE_KEY, OutputFields, restore_text
from biasly.scan.identity import identity_of
from biasly.scan.job import Job
from biasly.scan.rejects import rejected_examples, write_rejected
from biasly.scan.scorer import Scored, Scorer, text_hash
from biasly.scan.summary import Progress, Summary
from biasly.tables import ReadOptions, Row, Table, check_output, open_table, write_table
from biasly.tables.inputs import Inputs, gather
from biasly.tables.joined import Joined
from biasly.tables.model import EmptyFileError, file_changed
from biasly.tables.output import print_table
from biasly.tables.spool import Spool


def scan(job: Job, scorer: Scorer, progress: Progress | None = None) -> Summary:
    """Write every row of the job's sources, in order and with its verdict."""
    progress = progress or Progress()
    with ExitStack() as stack:
        any_extension = job.read.format is not None
        inputs = stack.enter_context(
            gather(job.sources, any_extension=any_extension, is_ours=job.is_by_product)
        )
        # /dev/stdin is the file behind `scan - < FILE`.
        files = [Path("/dev/stdin") if isinstance(f, Spool) else f for f in inputs.names]
        for path in filter(None, (job.output, job.rejected_file)):
            check_output(path, sources=[*files, *job.other_inputs])
        options = replace(job.read, sets_aside=True, longest_text=scorer.longest_text)
        joined = Joined(_open_all(inputs, options, progress, stack))
        chosen = job.format_for(joined.tables[0].format)
        fields = OutputFields(
            joined.layout,
            job,
            nested=chosen.is_nested,
            names_files=inputs.is_many,
            changed_thresholds=scorer.changed_thresholds,
        )
        for table in joined.tables:
            fields.check_text_column(table)
        summary = _first_summary(joined, inputs, fields)
        verdicts = _verdicts(job, joined, inputs, scorer, summary, stack)
        summary.bad_rows = sum(table.bad_row_count for table in joined.tables)
        summary.bad_row_examples = rejected_examples(joined.tables)
        summary.rejected_file = job.rejected_file
        if summary.bad_rows and job.rejected_file:
            write_rejected(job.rejected_file, joined.tables, inputs.names)

        def scanned_rows() -> Iterator[Row]:
            progress.scoring(summary)
            for (table, row, text), (scored_text, verdict) in zip(
                joined.rows(restore_text), verdicts, strict=True
            ):
                if scored_text != text_hash(text):
                    raise file_changed(table.path)
                summary.add(verdict)
                progress.scoring(summary)
                if verdict.flagged or not job.only_flagged:
                    fields.add(row, verdict, inputs.names[table.path])
                    yield row

        layout, rows, defuse = fields.layout, scanned_rows(), job.defuse_formulas
        if job.output:
            scratch = job.checkpoint_folder
            write_table(job.output, layout, rows, defuse_formulas=defuse, scratch=scratch)
        else:
            print_table(chosen, layout, rows, defuse_formulas=defuse)
    if job.rejected_file and not (job.rejected or summary.bad_rows):
        job.rejected_file.unlink(missing_ok=True)  # of the output that was just replaced
    return summary


def _open_all(
    inputs: Inputs, options: ReadOptions, progress: Progress, stack: ExitStack
) -> list[Table]:
    tables: list[Table] = []
    rows_before = 0

    def on_progress(rows_read: int) -> None:
        progress.reading(rows_before + rows_read)

    for path, name in inputs.names.items():
        try:
            tables.append(stack.enter_context(open_table(path, options, on_progress)))
            rows_before += tables[-1].layout.row_count
        except EmptyFileError:
            if len(inputs.names) == 1:
                raise
            inputs.notes.append(f"{name} is empty, and was left out.")
        except BiaslyError as error:
            if inputs.is_many:
                remedy = "If it holds no comments, name only the files or folders that do."
                error.add_note(Advice(f"That is the file {name}. {remedy}"))
            raise
    if not tables:
        raise BiaslyError("Every file is empty. Export them again, or name others.")
    return tables


def _first_summary(joined: Joined, inputs: Inputs, fields: OutputFields) -> Summary:
    tables, notes = joined.tables, list(inputs.notes)
    for table in tables:
        notes += [f"{inputs.names[table.path]}: " * inputs.is_many + note for note in table.notes]
    if set(fields.replaced_keys) - {FILE_KEY}:
        notes.append("The verdicts of an earlier scan were replaced.")
    text_columns = list(dict.fromkeys(table.text_name for table in tables))
    return Summary(text_columns, len(tables), joined.layout.row_count, notes)


def _verdicts(
    job: Job, joined: Joined, inputs: Inputs, scorer: Scorer, summary: Summary, stack: ExitStack
) -> Iterator[Scored]:
    # The texts have a reader of their own, so the scorer may run far ahead without holding rows.
    def texts() -> Iterator[str]:
        return (text for _, _, text in joined.rows(restore_text))

    if not job.checkpoint_folder:
        return stack.enter_context(closing(scorer.score_with_hashes(texts())))
    checkpoint = stack.enter_context(open_checkpoint(job.checkpoint_folder))
    identity = identity_of(joined, inputs.names, scorer)
    if job.resume and checkpoint.saved_rows:
        checkpoint.resume(identity, texts(), scorer.detector)
    else:
        checkpoint.start(identity, discard=job.restart)
    return stack.enter_context(closing(checkpoint.score(texts(), scorer, summary)))
