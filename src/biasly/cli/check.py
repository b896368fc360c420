"""`biasly check`"""

import ctypes
import json
import sys

import click

from biasly.cli import exits, verdict_view
from biasly.cli.options import (
    DetectorLoader,
    detector_options,
    encoding_option,
    read_standard_input,
    text_argument,
)
from biasly.cli.terminal import write_exactly

# Python never frees this list. Freeing a large tokenizer would take a tenth of the command's time.
_left_at_exit: list[object] = []
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_left_at_exit))


@click.command()
@text_argument
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as one line of JSON.")
@click.option("--fail-on-flagged", is_flag=True, help="Exit with 1 if the text is flagged.")
@encoding_option("standard input")
@detector_options
def check(
    text: str | None,
    as_json: bool,
    fail_on_flagged: bool,
    encoding: str,
    load_detector: DetectorLoader,
) -> None:
    """Give the verdict on one text.

    Without TEXT, all of standard input is the text.
    """
    detector = load_detector()
    _left_at_exit[:] = [detector.pipeline.tokenizer]
    text = read_standard_input(encoding) if text is None else text
    verdict = detector.check(text)
    if as_json:
        write_exactly(json.dumps(verdict.to_dict()) + "\n")
    elif sys.stdout.isatty():
        verdict_view.draw(text, verdict)
    else:
        write_exactly(verdict_view.plain(text, verdict))
    if fail_on_flagged and verdict.flagged:
        click.get_current_context().exit(exits.FLAGGED)
