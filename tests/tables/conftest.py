import pytest

from biasly.tables import ReadOptions, open_table, write_table


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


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
