import json
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.detect.write_toy_model import HARMLESS, SEXIST, TOY_MODEL

pytestmark = pytest.mark.usefixtures("_toy_by_default")


def test_json_is_the_verdict_and_nothing_else(biasly, toy):
    result = biasly("check", SEXIST, "--json")
    assert (result.exit_code, result.stderr) == (0, "")
    assert json.loads(result.stdout) == toy.check(SEXIST).to_dict()


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_standard_input_is_one_text(arguments, biasly, toy):
    text = f"{HARMLESS}\r\n{SEXIST}\n"
    result = biasly("check", "--json", *arguments, stdin=text.encode("utf-8-sig"))
    assert json.loads(result.stdout) == toy.check(text).to_dict()


def test_a_files_name_gets_a_hint(biasly):
    assert "biasly scan" in biasly("check", __file__).stderr
    assert biasly("check", "Fine.really").stderr == ""


def test_an_empty_argument_is_an_empty_text(biasly):
    assert "note: empty" in biasly("check", "", stdin=SEXIST).stdout


def test_a_pipe_gets_plain_lines(biasly, toy):
    lines = biasly("check", SEXIST).stdout.splitlines()
    verdict = toy.check(SEXIST)
    assert lines[:2] == [f"flagged: {', '.join(verdict.labels)}", f"passage 0-31: {SEXIST}"]
    assert f"hate: {verdict.scores.hate:.2f}" in lines
    assert biasly("check", HARMLESS).stdout.startswith("not flagged\n")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([SEXIST], 0),
        ([SEXIST, "--fail-on-flagged"], 1),
        ([HARMLESS, "--fail-on-flagged"], 0),
        ([SEXIST, "--fail-on-flagged", "--model", "no-such-folder"], 2),
    ],
)
def test_the_exit_status_tells_flagged_from_failed(arguments, status, biasly):
    assert biasly("check", *arguments).exit_code == status


def test_thresholds_reach_the_detector(biasly):
    result = biasly("check", SEXIST, "--json", "--threshold", "Toxicity=0", "--threads", "1")
    assert "toxicity" in json.loads(result.stdout)["labels"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--threshold", "0.7"], "LABEL=VALUE"),
        (["--threshold", "hate=7"], "hate"),
        (["--threshold", "rudeness=0.5"], "rudeness"),
        (["--threads", "0"], "threads"),
        (["--encoding", "base64"], "not a text encoding"),
        (["private", "words"], "quotes around it"),
    ],
)
def test_a_mistake_is_explained_without_the_text(arguments, complaint, biasly):
    result = biasly("check", "private", "--json", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr
    assert "private" not in result.stderr


def test_input_in_another_encoding_must_be_named(biasly):
    text = "Café".encode("cp1252")
    assert "--encoding" in biasly("check", stdin=text).stderr
    assert biasly("check", "--encoding", "cp1252", stdin=text).exit_code == 0


def styled(drawn, style):
    return re.findall(rf"\x1b\[{style}m([^\x1b]*)", drawn)


def test_a_terminal_gets_the_passage_highlighted_and_its_words_marked(in_terminal, toy):
    drawn, (span,) = in_terminal("check", SEXIST, "--model", TOY_MODEL), toy.check(SEXIST).spans
    assert "".join(styled(drawn, "1;4(?:;7)?;31")) == SEXIST
    assert styled(drawn, "1;4;7;31") == [SEXIST[run.start : run.end] for run in span.words]
    assert "aimed at: women" in drawn


def test_a_shown_text_is_neither_markup_nor_terminal_controls(in_terminal, biasly):
    arguments = ["check", "See [bold]this[/bold] :smile: \x1b[2J", "--threshold", "hate=0"]
    for shown in (in_terminal(*arguments), biasly(*arguments).stdout):
        assert "[bold]this[/bold] :smile: \\x1b[2J" in re.sub(r"\x1b\[[\d;]*m", "", shown)


def test_no_color_leaves_the_underline(in_terminal):
    drawn = in_terminal("check", SEXIST, "--model", TOY_MODEL, NO_COLOR="1")
    assert "".join(styled(drawn, "1;4(?:;7)?")) == SEXIST
    assert "31m" not in drawn


@pytest.mark.parametrize("arguments", [["--help"], ["check", HARMLESS]])
def test_starting_loads_no_library_that_it_does_not_need(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "biasly", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert not loaded & {"biasly.tables", "rich", "torch", "pandas", "huggingface_hub"}


def test_version(biasly):
    assert biasly("--version").stdout == f"biasly {version('biasly')}\n"


def test_the_operators_policy_reaches_the_detector(biasly, tmp_path):
    (tmp_path / "flag.txt").write_bytes("# Birds\r\n\r\n Blue Heron \r\n".encode("utf-8-sig"))
    (tmp_path / "never.txt").write_text("blue heron inn\n")
    policy = ["--always-flag", tmp_path / "flag.txt", "--never-count", tmp_path / "never.txt"]
    source = "<p>Birds. A <b>blue</b> heron. The Blue Heron Inn.</p>"
    result = biasly("redact", source, "--markup", "HTML", *policy)
    assert result.stdout == "<p>Birds. [removed]<b></b> The Blue Heron Inn.</p>\n"
    assert "one term a line" in biasly("check", "Hi", "--always-flag", "heron").stderr
