import csv
import gzip
import io
import json
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from biasly.tables import open_table, write_table
from tests.detect.write_toy_model import SEXIST, TOY_MODEL

TABLE = f"id,text\n1,Hello\n2,{SEXIST}\n"

pytestmark = pytest.mark.usefixtures("_in_scratch_folder", "_toy_by_default")


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def zstd(text):
    return pa.compress(text.encode(), "zstd", asbytes=True)


@pytest.mark.parametrize("named", [["export"], ["export/**/part*"], ["export", "export/part2.csv"]])
def test_a_folder_or_pattern_is_read_once_in_counting_order(named, biasly):
    save("export/part10.jsonl.gz", gzip.compress(b'{"Text": "ten", "likes": 3}\n'))
    save("export/part2.csv", "id;text\n7;two\n")
    save("export/sub/part1.txt.zst", zstd("deep\n"))
    save("export/.hidden.csv", TABLE)
    rows = rows_of(biasly("scan", *named).stdout)
    assert [(row["id"], row["text"], row["likes"], row["biasly_file"]) for row in rows] == [
        ("7", "two", "", "export/part2.csv"),
        ("", "ten", "3", "export/part10.jsonl.gz"),
        ("", "deep", "", "export/sub/part1.txt.zst"),
    ]


def test_what_a_folder_holds_besides_tables_is_named(biasly):
    for name, content in (("a.csv", TABLE), ("logo.png", "x"), ("b.csv", ""), ("c.csv", "\n")):
        save(f"export/{name}", content)
    result = biasly("scan", "export", "-o", "out.csv")
    assert result.exit_code == 0
    assert all(name in result.stderr for name in ("logo.png", "b.csv", "c.csv", "in 2 rows"))


def test_texts_under_unlike_names_share_a_column_and_a_readme_is_no_table(biasly):
    save("export/a.csv", "text\none\n")
    save("export/b.csv", "comment\ntwo\n")
    save("export/README.txt", "About these files\n")
    rows = rows_of(biasly("scan", "export").stdout)
    assert [row["text"] for row in rows] == ["one", "two"]
    assert "comment" not in rows[0]


def test_an_error_in_one_of_many_files_names_it(biasly):
    save("export/2025/a.csv", TABLE)
    save("export/2026/a.csv", "id,likes\n1,2\n")
    assert "export/2026/a.csv" in biasly("scan", "export", "-o", "out.csv").stderr


def test_parquet_parts_with_unlike_columns_become_one_table(biasly):
    pq.write_table(pa.table({"text": ["a"], "n": [1]}), "1.parquet")
    pq.write_table(pa.table({"text": ["b"], "n": [0.5], "tag": ["x"]}), "2.parquet")
    biasly("scan", "?.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet", columns=["text", "n", "tag"]).to_pylist() == [
        {"text": "a", "n": 1.0, "tag": None},
        {"text": "b", "n": 0.5, "tag": "x"},
    ]


@pytest.mark.parametrize(
    "packed",
    [gzip.compress(TABLE.encode(), mtime=0), zstd(TABLE), TABLE.encode(), f"sep=,\n{TABLE}"],
)
def test_standard_input_gives_what_a_file_gives(packed, biasly):
    save("a.csv", TABLE)
    assert biasly("scan", "-", stdin=packed).stdout == biasly("scan", "a.csv").stdout != ""


@pytest.mark.parametrize("piped", [f"Hello\n{SEXIST}\n", f'{{"body":"Hi"}}\n{{"body":"{SEXIST}"}}'])
def test_piped_lines_come_out_as_json_lines(piped, biasly):
    lines = biasly("scan", "-", "-o", "-", stdin=piped).stdout.splitlines()
    assert [json.loads(line)["biasly"]["flagged"] for line in lines] == [False, True]


def test_a_reader_that_goes_away_ends_the_scan_quietly(start):
    save("a.txt", "Hello\n" * 50_000)
    process = start("scan", "a.txt")
    assert json.loads(process.stdout.readline())["text"] == "Hello"
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(("extension", "codec"), [(".gz", "gzip"), (".zst", "zstd")])
def test_other_programs_can_unpack_the_output(extension, codec, biasly):
    save("a.csv", TABLE)
    biasly("scan", "a.csv", "-o", f"out.csv{extension}")
    unpacked = pa.input_stream(f"out.csv{extension}", compression=codec).read()
    assert unpacked == biasly("scan", "a.csv").stdout_bytes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(TABLE.encode(), mtime=0)[:-12]),
        ("a.csv.zst", zstd(TABLE)[:-6]),
        ("a.csv.gz", TABLE),
    ],
)
def test_a_broken_archive_is_refused(name, content, biasly):
    save(name, content)
    result = biasly("scan", name, "-o", "out.csv")
    assert (result.exit_code, Path("out.csv").exists()) == (2, False)
    assert "cut short, damaged" in result.stderr


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.csv"])
def test_a_nested_field_can_be_the_text(name, biasly):
    rows = [{"id": 1, "post": {"parts": [{"body": SEXIST}]}}, {"id": 2, "post": {"parts": []}}]
    save("a.jsonl", "\n".join(map(json.dumps, rows)))
    pq.write_table(pa.Table.from_pylist(rows), "a.parquet")
    with Path("a.csv").open("w") as file:
        csv.writer(file).writerows([("id", "post"), *((1, json.dumps(r["post"])) for r in rows)])
    result = biasly("scan", name, "--text-column", "post.parts.0.body", "--output-format", "csv")
    verdicts = [(row["biasly_flagged"], row["biasly_notes"]) for row in rows_of(result.stdout)]
    assert verdicts == [("true", ""), ("false", "empty")]
    assert 'Rows with no "post.parts.0.body", kept as empty: 1' in result.stderr


def test_a_wrong_nested_name_is_answered_with_the_right_one(biasly):
    save("a.jsonl", '{"id": 1, "snippet": {"textOriginal": "Hello there"}}\n')
    result = biasly("scan", "a.jsonl", "--text-column", "snippet.body")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "snippet.textOriginal" in result.stderr


@pytest.mark.parametrize("extension", [".parquet", ".xlsx"])
def test_a_binary_format_can_be_piped_in(extension, biasly):
    save("a.csv", TABLE)
    biasly("scan", "a.csv", "-o", f"b{extension}")
    piped = biasly("scan", "-", "--output-format", "csv", stdin=Path(f"b{extension}").read_bytes())
    assert piped.stdout == biasly("scan", "a.csv").stdout


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
def test_a_killed_scan_of_a_pipe_leaves_nothing_in_the_temporary_folder(extension, start, tmp_path):
    save("a.csv", TABLE + "2,Hello\n" * 2000)
    with open_table(Path("a.csv")) as table:
        write_table(Path(f"b{extension}"), table.layout, table.rows())
    (temporary := tmp_path / "temporary").mkdir()
    with Path(f"b{extension}").open("rb") as file:
        process = start("scan", "-", stdin=file, env={**os.environ, "TMPDIR": str(temporary)})
    assert process.stdout.readline()  # it now waits for the rest of its output to be read
    process.kill()
    assert (process.wait(), list(temporary.iterdir())) == (-9, [])


def test_a_file_on_standard_input_is_never_overwritten(start):
    save("a.csv", TABLE)
    with Path("a.csv").open("rb") as file:
        process = start("scan", "-", "-o", "a.csv", stdin=file)
    assert b"never overwritten" in process.stderr.read()
    assert Path("a.csv").read_text() == TABLE


@pytest.mark.parametrize("flag", ["-o", "--rejected"])
@pytest.mark.parametrize("name", ["always.txt", "never.txt", "model/config.json", "export/b.csv"])
def test_no_input_of_any_kind_is_overwritten(flag, name, biasly):
    shutil.copytree(TOY_MODEL, "model")
    for table in ("export/a.csv", "export/b.csv", "always.txt", "never.txt"):
        save(table, TABLE + "3,too,many\n")
    before = Path(name).read_bytes()
    others = ["--always-flag", "always.txt", "--never-count", "never.txt", "--model", "model"]
    result = biasly("scan", "export", *others, flag, name)
    assert (result.exit_code, Path(name).read_bytes()) == (2, before)
    assert "never overwritten" in result.stderr
