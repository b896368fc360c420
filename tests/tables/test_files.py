"""What holds for every format."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasly import BiaslyError
from biasly.tables import check_output, open_table, output_format, write_table

EXTENSIONS = [".csv", ".tsv", ".txt", ".jsonl", ".json", ".parquet", ".xlsx"]
AWKWARD = ["\n", "\r", "\t", ",", ";", '"', " ", "\x00", "=", "_x0041_", "<r>", "</r>", "text"]
cells = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=6).map("".join)


@pytest.mark.parametrize("extension", EXTENSIONS)
@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(pairs=st.lists(st.tuples(cells, cells), min_size=1, max_size=5))
def test_any_text_survives_any_format(extension, pairs, tmp_path_factory, read, convert):
    rows = [{"note": note, "id": "007", "text": text} for note, text in pairs]
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps(rows))
    copied = read(convert(path, extension, escape_formulas=False))
    assert [{key: cell or "" for key, cell in row.items()} for row in copied] == rows


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_table_with_no_rows_stays_one(extension, save, convert, read):
    output = convert(save("a.csv", "id,text\n"), extension)
    assert output.read_bytes() == b"" if extension == ".jsonl" else read(output) == []


@pytest.mark.parametrize("extension", [".csv", ".parquet", ".xlsx"])
def test_half_an_emoji_is_spelled_out_where_it_cannot_be_stored(extension, save, convert, read):
    assert read(convert(save("a.jsonl", '{"text": "a\\ud83d"}'), extension)) == [
        {"text": "a\\ud83d"}
    ]


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("failure", [KeyboardInterrupt, BiaslyError])
def test_a_failure_leaves_the_old_output_and_nothing_else(extension, failure, save, tmp_path):
    source, output = save("a.txt", "Hello\n" * 600), save(f"out{extension}", "earlier")

    def failing(rows):
        yield from rows
        raise failure

    with open_table(source) as table, pytest.raises(failure):
        write_table(output, table.layout, failing(table.rows()))
    assert output.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {source, output}


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_input_is_never_the_output(link, save, tmp_path):
    source = save("a.csv", "text\nHi\n")
    link(source, tmp_path / "b.csv")
    for output in (source, tmp_path / "b.csv"):
        with pytest.raises(BiaslyError, match="never overwritten"):
            check_output(output, sources=[source])


def test_replacing_an_output_keeps_its_link_and_permissions(save, tmp_path, convert):
    private = save("private.csv", "earlier")
    private.chmod(0o600)
    (tmp_path / "a-out.csv").symlink_to(private)
    assert convert(save("a.txt", "Hi"), ".csv").is_symlink()
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("text\nHi\n", 0o600)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("nowhere/b.csv", "no folder"), ("", "not a regular file")],
)
def test_an_impossible_output_is_refused(name, complaint, tmp_path):
    with pytest.raises(BiaslyError, match=complaint):
        check_output(tmp_path / name, sources=[])


@pytest.mark.parametrize(
    ("name", "complaint"), [("b.xls", "which format"), ("b.parquet.gz", "compressed already")]
)
def test_an_output_must_name_its_format(name, complaint, tmp_path):
    with pytest.raises(BiaslyError, match=complaint):
        output_format(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.parquet", "", "is empty"),
        ("a.csv", "\n \n", "is empty"),
        ("a.json", "\n", "is empty"),
        ("a.json", "[{}]", "no fields"),
        ("a.csv.bz2", "x", "Unpack it"),
        ("a.xlsx.gz", "x", "Unpack it"),
        ("a.xls", "x", "Save it"),
    ],
)
def test_an_unusable_input_is_refused(name, content, complaint, save, read):
    with pytest.raises(BiaslyError, match=complaint):
        read(save(name, content))


def test_a_file_that_changes_between_passes_is_refused(save):
    with open_table(save("a.txt", "Hi\n")) as table:
        save("a.txt", "Hi\nthere\n")
        with pytest.raises(BiaslyError, match="changed while"):
            list(table.rows())
