import io
import json
import zipfile

import pytest

from biasly.tables import ReadOptions, open_table, write_table
from biasly.tables.cells import as_text


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content, indent=1) if isinstance(content, dict | list) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def save_zip(save):
    def save_zip(name, files):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for location, content in files.items():
                is_json = isinstance(content, dict | list)
                archive.writestr(location, json.dumps(content) if is_json else content)
        return save(name, buffer.getvalue())

    return save_zip


@pytest.fixture(scope="session")
def columns(read):
    """The named cells of each of a file's rows, as text."""

    def columns(path, *keys, **options):
        rows = [tuple(as_text(row.get(key)) for key in keys) for row in read(path, **options)]
        return rows if len(keys) > 1 else [cell for (cell,) in rows]

    return columns


@pytest.fixture(scope="session")
def read():
    """A file's rows, as dicts."""

    def read(path, **options):
        with open_table(path, ReadOptions(**options)) as table:
            return [row.cells for row in table.rows()]

    return read


@pytest.fixture(scope="session")
def notes():
    def notes(path, **options):
        with open_table(path, ReadOptions(**options)) as table:
            return " ".join(table.notes)

    return notes


@pytest.fixture(scope="session")
def convert():
    """Copy a table to a file beside it, and give that file's path."""

    def convert(path, extension, *, escape_formulas=True, **options):
        output = path.with_name(f"{path.stem}-out{extension}")
        with open_table(path, ReadOptions(**options)) as table:
            write_table(output, table.layout, table.rows(), escape_formulas=escape_formulas)
        return output

    return convert
