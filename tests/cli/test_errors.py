"""What every command does alike: its help, repeated flags, and an output that cannot be written."""

import json
import os
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import click
import pytest

from biasly.cli import main
from tests.detect.write_toy_model import SEXIST

pytestmark = pytest.mark.usefixtures("_toy_by_default")


def commands(group=main, path=()):
    for name, command in group.commands.items():
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


EACH_COMMAND = pytest.mark.parametrize(
    ("path", "command"), list(commands()), ids=[" ".join(path) for path, _ in commands()]
)


@EACH_COMMAND
def test_no_flag_silently_keeps_its_last_value(path, command, biasly):
    for option in command.params:
        if isinstance(option, click.Option) and not option.multiple and not option.is_flag:
            result = biasly(*path, option.opts[0], "1", option.opts[-1], "2")
            assert result.exit_code == 2
            assert f"{max(option.opts, key=len)} is given 2 times" in result.stderr


@EACH_COMMAND
def test_no_description_is_cut_off_in_the_list_of_commands(path, command, biasly):
    listed = " ".join(biasly(*path[:-1], "--help").stdout.split())
    assert command.get_short_help_str(limit=1000) in listed


@pytest.mark.parametrize(
    "flags",
    [
        ["--threshold", "hate=0.9", "--threshold", "Hate=0.3"],
        ["--short-cut", "--no-short-cut"],
        ["--model=a", "--model", "b"],
    ],
)
def test_flags_that_contradict_each_other_are_refused(flags, biasly):
    result = biasly("check", SEXIST, *flags)
    assert (result.exit_code, "Give it once" in result.stderr) == (2, True)


def test_term_lists_combine(biasly, tmp_path):
    flags = []
    for bird in ("heron", "egret"):
        (tmp_path / bird).write_text(bird)
        flags += ["--always-flag", tmp_path / bird]
    result = biasly("check", "A heron. A gull. An egret.", "--json", "--json", *flags)
    assert [span["start"] for span in json.loads(result.stdout)["spans"]] == [0, 17]


@pytest.mark.parametrize("redirection", [">&-", "1< /dev/null", "1< /dev/null 2< /dev/null"])
def test_an_unwritable_output_is_an_error_and_not_a_flag(redirection):
    command = shlex.join([sys.executable, "-m", "biasly", "check", "--fail-on-flagged", "Hello"])
    result = subprocess.run(f"{command} {redirection}", shell=True, capture_output=True, text=True)
    assert result.returncode == 2
    assert "Traceback" not in result.stderr


def test_a_refusing_proxy_is_explained(start, tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        environment = {
            **{name: value for name, value in os.environ.items() if "PROXY" not in name.upper()},
            "HTTPS_PROXY": f"http://127.0.0.1:{proxy.server_port}",
            "HF_ENDPOINT": "https://hub.invalid",
            "HF_HOME": str(tmp_path),
        }
        process = start("check", "Hi", "--model", "hf:example/detector", env=environment)
        complaint = process.communicate(timeout=120)[1].decode()
        proxy.shutdown()
    assert process.returncode == 2
    assert complaint.startswith('Error: The model "hf:example/detector" could not be fetched')
    assert "proxy" in complaint
