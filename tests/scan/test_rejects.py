import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly.tables import ReadOptions, open_table

pytestmark = pytest.mark.usefixtures("_in_scratch_folder", "_toy_by_default")

AROUND = {
    ".csv": ("id,text\n1,one\n", "3,three\n"),
    ".jsonl": ('{"text": "one"}\n\n', '{"text": "three"}\n'),
}
MALFORMED = [
    (".csv", "2,two,and more\n"),
    (".csv", "2\n"),
    (".csv", '2,"never closed\n'),
    (".csv", '2,"closed" early\n'),
    (".jsonl", '{"text": "cut sho\n'),
    (".jsonl", '{"text": "no brace"\n'),
    (".jsonl", "<html>Rate limit</html>\n"),
    (".jsonl", "17\n"),
    (".jsonl", '{"text": ["a", "list"]}\n'),
]


def json_lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.mark.parametrize(("extension", "line"), MALFORMED)
def test_a_malformed_row_is_set_aside_with_its_line(extension, line, biasly):
    name = f"a{extension}"
    Path(name).write_text(line.join(AROUND[extension]))
    result = biasly("scan", name, "-o", "out.jsonl")
    assert [row["text"] for row in json_lines("out.jsonl")] == ["one", "three"]
    (rejected,) = json_lines("out.jsonl.rejected.jsonl")
    assert (rejected["file"], rejected["line"]) == (name, 3)
    assert "".join(rejected["raw"].split()) == "".join(line.split())
    assert result.exit_code == 3
    assert "Set aside 1 malformed row" in result.stderr
    assert f"{name}, line 3" in result.stderr


def test_a_fixed_file_leaves_no_stale_rejects(biasly):
    for line in ("2,a,b\n", "2,a\n"):
        Path("a.csv").write_text(line.join(AROUND[".csv"]))
        result = biasly("scan", "a.csv", "-o", "out.csv")
    assert (result.exit_code, sorted(map(str, Path().iterdir()))) == (0, ["a.csv", "out.csv"])


def test_rejects_of_a_pipe_go_where_they_are_told(biasly):
    result = biasly("scan", "-", "--rejected", "bad.jsonl", stdin="2,a,b\n".join(AROUND[".csv"]))
    assert (result.exit_code, json_lines("bad.jsonl")[0]["raw"]) == (3, "2,a,b\n")


def test_rejects_with_no_file_of_their_own_are_named_and_not_saved(biasly, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = biasly("scan", "-", stdin="2,a,b\n".join(AROUND[".csv"]))
    assert (result.exit_code, list(tmp_path.iterdir())) == (3, [])
    assert "add: --rejected FILE\n  standard input, line 3" in result.stderr


def test_rejects_inside_the_scanned_folder_are_not_read_by_the_next_scan(biasly):
    Path("a.csv").write_text("2,a,b\n".join(AROUND[".csv"]))
    first, second = (biasly("scan", ".", "--rejected", "bad.jsonl") for _ in range(2))
    assert (second.exit_code, second.stdout) == (3, first.stdout)


def test_a_file_with_no_valid_row_is_an_error(biasly):
    Path("a.jsonl").write_text("id,text\n1,one\n")
    result = biasly("scan", "a.jsonl", "-o", "out.csv")
    assert (result.exit_code, Path("out.csv").exists()) == (2, False)


@pytest.mark.parametrize("extension", AROUND)
@given(choices=st.lists(st.none() | st.integers(0, 20), max_size=12))
def test_every_line_is_kept_or_set_aside(extension, choices, tmp_path_factory):
    # Two stray quotes can close each other, and then no reader can tell.
    bad = [line for kind, line in MALFORMED if kind == extension and "never" not in line]
    top, sound = AROUND[extension]
    lines = [sound if choice is None else bad[choice % len(bad)] for choice in choices]
    path = tmp_path_factory.mktemp("lines") / f"a{extension}"
    path.write_text(top + "".join(lines))
    with open_table(path, ReadOptions(skip_bad_rows=True)) as table:
        kept, aside = ([row.number for row in rows] for rows in (table.rows(), table.bad_rows()))
    numbered = list(enumerate(choices, start=3))
    assert kept[1:] == [number for number, choice in numbered if choice is None]
    assert aside == [number for number, choice in numbered if choice is not None]
