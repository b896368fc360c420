import subprocess

import pytest

from tests.detect.write_toy_model import HARMLESS, SEXIST

pytestmark = pytest.mark.usefixtures("_toy_by_default")


def test_the_flagged_passage_is_replaced(biasly):
    assert biasly("redact", f"{HARMLESS} {SEXIST}").stdout == f"{HARMLESS} [removed]\n"
    assert biasly("redact", SEXIST, "--replacement", "***").stdout == "***\n"


def test_harmless_input_passes_through_byte_for_byte(biasly):
    text = f"Café \x1b[1mtime\x1b[0m.\r\n\r\n{HARMLESS}".encode()
    assert biasly("redact", stdin=text).stdout_bytes == text


def test_a_terminal_gets_no_controls_from_the_text(in_terminal):
    assert in_terminal("redact", "Hello\x1b[2J\x07").strip() == "Hello\\x1b[2J\\x07"


def test_a_closed_pipe_ends_quietly(start):
    process = start("redact", stdin=subprocess.PIPE)
    process.stdout.close()
    process.stdin.write(HARMLESS.encode())
    process.stdin.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)
