"""The options of a scan, and the paths of the files that it writes."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.tables import Format, ReadOptions, output_format

_REJECTED, _CHECKPOINT = ".rejected.jsonl", ".checkpoint"
_REJECTED_ROW = re.compile(rb'\{"file": ".*", "line": \d+, "problem": ')


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    sources: Sequence[str]  # files, folders, patterns, or "-" for standard input
    output: Path | None  # None for standard output
    output_format: Format | None = None  # of standard output
    read: ReadOptions = field(default_factory=ReadOptions)
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    only_flagged: bool = False
    keep_formulas: bool = False
    resume: bool = False
    restart: bool = False
    rejected: Path | None = None
    other_inputs: Sequence[Path] = ()  # such as term lists, which no output may replace

    def __post_init__(self) -> None:
        named = output_format(self.output) if self.output else None
        if named and self.output_format not in (None, named):
            raise BiaslyError(
                "A file's extension chooses its format, and --output-format is for standard "
                f"output.\nDrop it, or end the name in .{self.output_format}."
            )
        if self.resume and self.restart:
            raise BiaslyError("--resume keeps a checkpoint, and --restart discards it. Give one.")
        if self.resume and not self.output:
            raise BiaslyError("Standard output cannot be resumed. Name a file with -o.")
        if self.rejected and self.output and self.rejected.resolve() == self.output.resolve():
            raise BiaslyError("--rejected names the output. Choose another name.")

    @property
    def rejected_file(self) -> Path | None:
        return self.rejected or (self.output and Path(f"{self.output}{_REJECTED}"))

    @property
    def checkpoint_folder(self) -> Path | None:
        """Beside the real output, so that a draft in it can be renamed into place."""
        return self.output and Path(os.path.realpath(self.output) + _CHECKPOINT)

    def format_for(self, first_input: Format) -> Format:
        if self.output:
            return output_format(self.output)
        is_like_input = first_input.is_nested or first_input in (Format.CSV, Format.TSV)
        return self.output_format or (first_input if is_like_input else Format.JSON_LINES)

    def is_scan_artefact(self, path: Path) -> bool:
        """Whether an earlier scan left this file, so that a search of a folder should skip it."""
        if self.rejected and path.resolve() == self.rejected.resolve():
            with path.open("rb") as file:  # anything else is a user's table, and so an input
                return bool(_REJECTED_ROW.match(file.read(4096)))
        in_checkpoint = any(folder.endswith(_CHECKPOINT) for folder in path.parts[:-1])
        return in_checkpoint or path.name.endswith(_REJECTED)
