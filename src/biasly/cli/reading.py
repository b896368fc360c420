"""The flags that say how to read a table."""

from functools import wraps
from pathlib import Path
from typing import Any

import click

from biasly.cli.exits import ARGUMENTS
from biasly.cli.options import INPUT_FILES, Command, encoding_option
from biasly.detect.folder import CONFIG, GRAPH, TOKENIZER, ModelFolder

TEXT_FORMATS = ("csv", "tsv", "jsonl", "json")
_INPUT_FORMATS = (*TEXT_FORMATS, "parquet", "xlsx", "txt", "xml", "js", "vtt", "srt", "whatsapp")
ANY_PATH = click.Path(path_type=Path, readable=False)


def other_inputs(*models: ModelFolder) -> list[Path]:
    """The running command's term lists and these models' files, for `check_output` to protect."""
    term_lists = click.get_current_context().meta.get(INPUT_FILES, [])
    return [*term_lists, *(m.path / name for m in models for name in (CONFIG, GRAPH, TOKENIZER))]


_OPTIONS = [
    click.option(
        "--text-column",
        metavar="COLUMN",
        help="The column of texts, if it is not obvious: a name, a nested one such as "
        "snippet.text or 'threads.*.posts.*.body', or a position from 1.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet to read, if a workbook has several."),
    click.option("--no-header", is_flag=True, help="The first row is data, not column names."),
    click.option(
        "--format",
        type=click.Choice(_INPUT_FORMATS, case_sensitive=False),
        help="The input's format, if its name does not say.",
    ),
    encoding_option("the input"),
]


def _typed_without_column() -> list[str]:
    """The running command as the user typed it, but for --text-column and its value."""
    words = click.get_current_context().meta[ARGUMENTS]
    pairs = zip(["", *words], words, strict=False)
    flag = "--text-column"
    return ["biasly", *(w for before, w in pairs if flag not in (before, w.partition("=")[0]))]


def reading_options(command: Command) -> Command:
    """Add these flags, and pass their values to the command as `read`, a ReadOptions."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        from biasly.tables import Format, ReadOptions
        from biasly.tables.schema import ChoiceError

        named = given.pop("format")
        read = ReadOptions(
            text_column=given.pop("text_column"),
            sheet=given.pop("sheet"),
            has_header=not given.pop("no_header"),
            format=named and Format(named),
            encoding=given.pop("encoding"),
            detects_markup=given.get("markup") is None,
        )
        try:
            command(read=read, **given)
        except ChoiceError as error:
            error.args = ChoiceError(error.problem, error.paths, _typed_without_column()).args
            raise

    for option in reversed(_OPTIONS):
        with_options = option(with_options)  # type: ignore[assignment]
    return with_options
