"""The base class of the exports that are spread over many files."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import ClassVar

from biasly.errors import Advice, BiaslyError
from biasly.tables.bundle import Bundle, Files
from biasly.tables.exports.export import Entry, Export
from biasly.tables.schema import BadRow, ReadOptions
from biasly.tables.spool import InputFile


class BundledExport(Export):
    # These match locations inside the export's folder.
    messages: ClassVar[re.Pattern[str]]
    references: ClassVar[re.Pattern[str]]  # such as the list of users
    others: ClassVar[re.Pattern[str]]  # the rest of the export, which may look like tables

    def __init__(self, bundle: Bundle, options: ReadOptions) -> None:
        super().__init__(bundle, options)
        self._bundle = bundle

    @classmethod
    def reads(cls, location: PurePath) -> bool:
        return any(p.fullmatch(location.as_posix()) for p in (cls.messages, cls.references))

    @staticmethod
    @abstractmethod
    def find_roots(files: Files, encoding: str) -> Iterator[PurePath]:
        """The folders among `files` that each hold such an export."""

    @abstractmethod
    def read(self, location: PurePath, file: InputFile) -> Iterator[Entry]:
        """The entries of one file of messages."""

    def entries(self) -> Iterator[Entry]:
        for location, file in self._bundle.matching(self.messages):
            try:
                for entry in self.read(location, file):
                    if isinstance(entry, BadRow):
                        yield replace(entry, problem=f"in {location}, {entry.problem}")
                    else:
                        yield entry
            except BiaslyError as error:
                error.add_note(Advice(f"That is {location} in {self.path.name}."))
                raise
