import pytest

from biasly.lab.data.corpora import LOADERS


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Save `files` as a corpus, and give the named fields of each row that is read back."""
    (tmp_path / "model_written").mkdir()
    monkeypatch.setenv("BIASLY_DATA", str(tmp_path))

    def load(corpus, files, fields):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode())
        rows = LOADERS[corpus](tmp_path)
        return [
            tuple(getattr(row, name, row.labels.get(name)) for name in fields.split())
            for row in rows
        ]

    return load
