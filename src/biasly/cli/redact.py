"""`biasly redact`"""

import sys

import click

from biasly.cli.options import (
    DetectorLoader,
    detector_options,
    encoding_option,
    read_standard_input,
    text_argument,
)
from biasly.cli.terminal import printable, write_exactly


@click.command()
@text_argument
@click.option(
    "--replacement",
    default="[removed]",
    show_default=True,
    help="What stands in for each flagged passage.",
)
@encoding_option("standard input")
@detector_options
def redact(
    text: str | None, replacement: str, encoding: str, load_detector: DetectorLoader
) -> None:
    """Print a text with its flagged passages replaced.

    Without TEXT, all of standard input is the text.
    """
    detector = load_detector()
    original = read_standard_input(encoding) if text is None else text
    redacted = detector.redact(original, replacement=replacement)
    if sys.stdout.isatty():
        write_exactly(printable(redacted).removesuffix("\n") + "\n")
    else:
        write_exactly(redacted if text is None else f"{redacted}\n")
