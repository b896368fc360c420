import gzip
import zipfile

import pytest

from biasly import BiaslyError
from biasly.tables import archive

BOMB = b"[" + b" " * 2_000_000


@pytest.fixture
def _small_allowance(monkeypatch):
    monkeypatch.setattr(archive, "ALWAYS_ALLOWED_BYTES", 100_000)


@pytest.mark.usefixtures("_small_allowance")
@pytest.mark.parametrize("name", ["a.zip", "a.json.gz", "nested.zip", "a.xlsx"])
def test_an_archive_bomb_is_refused(name, save, save_zip, read):
    packed = gzip.compress(BOMB)
    files = {"a.json.gz": packed} if name == "nested.zip" else {"a.json": BOMB}
    path = save(name, packed) if name.endswith(".gz") else save_zip(name, files)
    with pytest.raises(BiaslyError, match="archive bomb"):
        read(path)


def test_a_bomb_is_refused_before_its_first_row_is_parsed(save, read):
    packed = gzip.compress(b"not JSON\n") + gzip.compress(b"\n" * 1_000_000) * 1000
    with pytest.raises(BiaslyError, match="archive bomb"):
        read(save("a.jsonl.gz", packed))


def test_a_zip_of_one_table_is_that_table(save_zip, read):
    assert read(save_zip("a.zip", {"../b.csv": "text\nHello\n"})) == [{"text": "Hello"}]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-30], lambda data: data.replace(b"He", b"Ho")]
)
def test_a_damaged_zip_is_refused(damage, save, tmp_path, read):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as packed:
        packed.writestr("b.csv", "text\nHello\n")
    with pytest.raises(BiaslyError, match="cut short, damaged"):
        read(save("a.zip", damage(path.read_bytes())))


def test_a_kind_of_compression_with_no_bound_is_refused(tmp_path, read):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_BZIP2) as packed:
        packed.writestr("b.csv", "text\nHello\n")
    with pytest.raises(BiaslyError, match="Unpack it"):
        read(path)
