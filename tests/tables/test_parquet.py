"""pyarrow, which the product does not use, makes the files and reads them back."""

import json
from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from biasly import BiaslyError

TYPED = {
    "text": (pa.array(["Hello"]).dictionary_encode(), "Hello"),
    "id": (pa.array([2**64 - 1], pa.uint64()), 2**64 - 1),
    "small": (pa.array([-3], pa.int8()), -3),
    "ratio": (pa.array([0.1], pa.float32()), 0.1),
    "unknown": (pa.array([float("nan")]), "NaN"),
    "price": (pa.array([Decimal("1.10")], pa.decimal256(50, 2)), 1.1),
    "day": (pa.array([date(2024, 5, 1)]), "2024-05-01"),
    "at": (
        pa.array([1700000000123456789], pa.timestamp("ns", "+01:00")),
        "2023-11-14T23:13:20.123456789+01:00",
    ),
    "far": (pa.array([2**58], pa.timestamp("us")), "+11103-08-29T17:22:31.711744"),
    "never": (pa.array([2**63 - 1], pa.timestamp("us")), str(2**63 - 1)),
    "took": (pa.array([90_000], pa.duration("ms")), "0:01:30"),
    "blob": (pa.array([b"\xff"]), "/w=="),
    "uuid": (pa.array([UUID(int=1).bytes], pa.uuid()), str(UUID(int=1))),
    "by": (
        pa.array([{"tags": ["a"], "at": datetime(2024, 5, 1)}]),
        {"tags": ["a"], "at": "2024-05-01T00:00:00"},
    ),
    "counts": (pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())), [["a", 1]]),
    "nothing": (pa.nulls(1), None),
}


@pytest.fixture
def typed(tmp_path):
    path = tmp_path / "a.parquet"
    table = pa.table({name: array for name, (array, _) in TYPED.items()}, metadata={"by": "us"})
    pq.write_table(table, path)
    return path


def test_types_values_and_metadata_survive(typed, convert):
    before, after = pq.read_table(typed), pq.read_table(convert(typed, ".parquet"))
    assert after.schema.types == before.schema.types
    assert after.schema.metadata == {b"by": b"us"}
    assert after.drop_columns("unknown").equals(before.drop_columns("unknown"))  # NaN != NaN


def test_each_type_has_a_faithful_json_form(typed, convert):
    row = json.loads(convert(typed, ".jsonl").read_text())
    assert row == {name: expected for name, (_, expected) in TYPED.items()}


def test_rows_stay_in_order_across_batches(tmp_path, convert):
    table = pa.table(
        {"n": range(2000), "text": [f"row {n}" if n % 7 else None for n in range(2000)]}
    )
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=300, compression="zstd")
    assert pq.read_table(convert(tmp_path / "a.parquet", ".parquet")).equals(table)


def test_text_stored_as_bytes_is_text(tmp_path, read):
    pq.write_table(pa.table({"text": ["Café".encode()]}), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == [{"text": "Café"}]


def test_a_column_gets_a_type_only_if_every_cell_fits(save, convert):
    path = save(
        "a.jsonl",
        '{"text": "a", "int": 1234567890123456789, "float": 1, "mixed": 1, "wide": 0.5}\n'
        '{"int": null, "float": 2.5, "mixed": "x", "wide": 9007199254740993, "on": true, '
        '"huge": 99999999999999999999, "fine": 0.12345678901234567890}\n',
    )
    assert pq.read_table(convert(path, ".parquet")).to_pydict() == {
        "text": ["a", None],
        "int": [1234567890123456789, None],
        "float": [1.0, 2.5],
        "mixed": ["1", "x"],
        "wide": ["0.5", "9007199254740993"],
        "on": [None, True],
        "huge": [None, "99999999999999999999"],
        "fine": [None, "0.12345678901234567890"],
    }


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: bytes(99) + data[99:]])
def test_damage_gives_one_message_and_no_noise(damage, typed, read, capfd):
    typed.write_bytes(damage(typed.read_bytes()))
    with pytest.raises(BiaslyError, match="cannot be read as Parquet"):
        read(typed)
    assert capfd.readouterr().err == ""


def test_a_damaged_footer_does_not_abort_the_process(tmp_path, read):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": ["Hi"]}), path, store_schema=False, use_dictionary=False)
    # The footer's offsets of the first page are 4, and become -4.
    path.write_bytes(path.read_bytes().replace(b"\x26\x08", b"\x26\x07"))
    with pytest.raises(BiaslyError, match="cannot be read as Parquet"):
        read(path)
