"""Options and arguments that several commands share."""

import os
import sys
from collections.abc import Callable
from functools import partial, wraps
from inspect import signature
from pathlib import Path
from typing import Any

import click

from biasly.detect.detector import Detector
from biasly.detect.markup import MARKUPS
from biasly.errors import BiaslyError

Command = Callable[..., None]
DetectorLoader = Callable[[], Detector]

INPUT_FILES = "biasly.input_files"  # in click's `meta`: files that no output may overwrite


def _parse_thresholds(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> Any:
    thresholds = {}
    for pair in pairs:
        label, _sign, value = pair.lower().replace(" ", "").partition("=")
        if label in thresholds:
            raise click.BadParameter(f"{label} is given twice. Give it once.")
        try:
            thresholds[label] = float(value)
        except ValueError:
            raise click.BadParameter(f'"{pair}" is not LABEL=VALUE, as in hate=0.7') from None
    return thresholds


def _parse_encoding(_: click.Context, __: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise click.BadParameter(
            f'"{name}" is not a text encoding. Common ones are utf-8, utf-16 and cp1252.'
        ) from None
    return name


def _read_term_files(ctx: click.Context, _: click.Parameter, paths: tuple[Path, ...]) -> list[str]:
    ctx.meta.setdefault(INPUT_FILES, []).extend(paths)
    return [term for path in paths for term in _read_terms(path)]


def _read_terms(path: Path) -> list[str]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise click.BadParameter(f"{error.strerror}. Name a file with one term a line.") from None
    except UnicodeError:
        raise click.BadParameter(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    # "#tag" is a term, and "# note" is not.
    return [line.strip() for line in lines if line.split()[:1] not in ([], ["#"])]


def _terms_option(name: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(
        name,
        metavar="FILE",
        type=click.Path(path_type=Path),
        multiple=True,
        callback=_read_term_files,
        help=f"Your own words and phrases, one a line, {meaning}. Repeatable.",
    )


# Each is named for the keyword of Detector that it sets.
_DETECTOR_OPTIONS = [
    click.option("--model", metavar="FOLDER", help="Another model: a folder, or hf:OWNER/NAME."),
    click.option(
        "--threshold",
        "thresholds",
        metavar="LABEL=VALUE",
        multiple=True,
        callback=_parse_thresholds,
        help="The score, 0 to 1, at which a label such as hate or toxicity is set. Repeatable.",
    ),
    click.option(
        "--flag-on",
        metavar="LABEL",
        multiple=True,
        callback=lambda _, __, labels: [label.strip().lower() for label in labels] or None,
        help="A label that flags a text, in place of hate and threat. Repeatable.",
    ),
    click.option("--threads", type=int, metavar="N", help="How many processor threads to use."),
    _terms_option("--always-flag", "that flag any sentence they are in"),
    _terms_option("--never-count", "that the model does not read"),
    click.option(
        "--markup",
        type=click.Choice(MARKUPS, case_sensitive=False),
        help="Read texts as HTML or Markdown, skipping tags, code and quoted replies. The default "
        "is none, except for an export that is known to hold one of them.",
    ),
    click.option(
        "--short-cut/--no-short-cut",
        default=True,
        help="Whether plainly harmless text may skip most of a model that has early exits.",
    ),
]


def detector_settings(command: Command) -> Command:
    for option in reversed(_DETECTOR_OPTIONS):
        command = option(command)
    return command


def detector_options(command: Command) -> Command:
    """Add the flags that set up a detector, and hand the command `load_detector`."""

    @wraps(command)
    def with_detector(**given: Any) -> None:
        settings = {name: given.pop(name) for name in signature(Detector).parameters}
        command(load_detector=partial(Detector, **settings), **given)

    return detector_settings(with_detector)


def encoding_option(of: str) -> Callable[[Command], Command]:
    return click.option(
        "--encoding",
        default="utf-8",
        metavar="NAME",
        callback=_parse_encoding,
        help=f"The encoding of {of}, if it is not UTF-8.",
    )


def _parse_text(_: click.Context, __: click.Parameter, words: tuple[str, ...]) -> str | None:
    if len(words) > 1:  # click's own complaint would repeat the text
        raise click.UsageError("Give one text, with quotes around it.")
    if words and Path(words[0]).suffix and os.path.isfile(words[0]):  # noqa: PTH113 (never raises)
        click.echo("Note: that is read as a text. For a file's rows, use: biasly scan", err=True)
    return words[0] if words and words[0] != "-" else None


text_argument = click.argument("text", nargs=-1, metavar="[TEXT]", callback=_parse_text)


def read_standard_input(encoding: str) -> str:
    if sys.stdin is None:
        raise click.UsageError("Give a text, or send one to standard input.")
    if sys.stdin.isatty():
        end_key = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        click.echo(f"Type the text, then {end_key} on a line of its own.", err=True)
    try:
        return sys.stdin.buffer.read().decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise BiaslyError(
            f"Standard input is not {encoding.upper()} text.\n"
            "Name its encoding, for example: --encoding cp1252"
        ) from None
