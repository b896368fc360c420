import json
import re

import pytest

from tests.detect.write_toy_model import SEXIST, TOY_MODEL

pytestmark = pytest.mark.usefixtures("_in_scratch_folder", "_toy_by_default")


@pytest.fixture
def comments(tmp_path):
    path = tmp_path / "comments.json"
    texts = [SEXIST, "The meeting ran late again.", "", "=1+1"]
    path.write_text("".join(json.dumps({"title": "May", "text": text}) + "\n" for text in texts))
    return path


def test_a_scan_writes_its_rows_and_a_plain_summary(biasly, comments, tmp_path):
    result = biasly("scan", comments, "-o", "out.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [row["biasly"]["flagged"] for row in rows] == [True, False, False, False]
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr.startswith('Scanned "text" in 4 rows')
    assert re.search(r"flagged +1 +25\.0%", result.stderr)
    assert "\x1b" not in result.stderr


def test_a_terminal_gets_a_progress_bar(in_terminal, comments):
    drawn = in_terminal("scan", comments, "-o", "out.csv", "--model", TOY_MODEL)
    assert "4 of 4, 1 flagged" in drawn
    assert "Wrote out.csv" in drawn


def test_reading_flags_reach_the_reader(biasly, tmp_path):
    (tmp_path / "a.csv").write_bytes(f"Café;{SEXIST}\nBar;Fine\n".encode("cp1252"))
    flags = ["--no-header", "--text-column", "2", "--encoding", "cp1252"]
    biasly("scan", "a.csv", "-o", "b.csv", *flags)
    assert f"\nCafé,{SEXIST},true," in (tmp_path / "b.csv").read_text()
    assert "no sheets" in biasly("scan", "a.csv", "-o", "b.csv", "--sheet", "May").stderr


@pytest.mark.parametrize(("flags", "cell"), [([], "'=1+1"), (["--keep-formulas"], "=1+1")])
def test_formulas_are_defused_unless_kept(flags, cell, biasly, comments, tmp_path):
    biasly("scan", comments, "-o", "out.csv", *flags)
    assert f"May,{cell}," in (tmp_path / "out.csv").read_text()


def test_a_table_with_no_rows_is_no_error(biasly, tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n")
    assert "in 0 rows" in biasly("scan", "a.csv", "-o", "b.csv").stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["missing.csv", "-o", "out.csv"], "There is no file missing.csv"),
        (["*.csv", "-o", "out.csv"], "There is no file *.csv"),
        (["comments.json", "-o", "out.csv", "--keep", "body"], "--keep"),
        (["comments.json", "-o", "out.csv", "--output-format", "json"], "for standard output"),
        (["comments.json", "-o", "out.csv", "--rejected", "out.csv"], "names the output"),
        (["comments.json", "-o", "out.csv", "--resume", "--restart"], "Give one"),
        (["comments.json", "--resume"], "cannot be resumed"),
        (["comments.json", "-o", "out.csv", "--ray", "comments.json"], "not the HOST:PORT"),
        (["comments.json", "-o", "./comments.json"], "never overwritten"),
        (["comments.json", "-o", "out.csv", "--text-column", "body"], "are: title, text."),
        (["comments.json", "--text-column", "title", "--text-column", "text"], "--text-column"),
        (["comments.json", "-o", "x" * 300 + ".csv"], "name too long"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(arguments, complaint, biasly, comments):
    before = comments.read_bytes()
    result = biasly("scan", *arguments)
    assert result.exit_code == 2
    assert complaint in result.stderr
    assert "Traceback" not in result.stderr
    assert (list(comments.parent.iterdir()), comments.read_bytes()) == ([comments], before)


def test_column_names_cannot_drive_the_terminal(biasly, tmp_path):
    (tmp_path / "a.csv").write_text("id,\x1b[2Jname\n1,2\n")
    assert "\\x1b[2Jname" in biasly("scan", "a.csv", "-o", "b.csv").stderr
