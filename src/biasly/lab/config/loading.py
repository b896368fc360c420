"""Reads an experiment file, with the files that it names and any changes given beside it."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from biasly.errors import BiaslyError
from biasly.lab.config.base import NAMED_VECTORS, Section
from biasly.lab.config.experiment import NAMING_A_FILE, NAMING_ANOTHER, Experiment
from biasly.lab.config.models import ABOVE_THE_ENCODER, Model

Settings = dict[str, Any]
Changes = Mapping[str, Any]  # by dotted name

_ENCODERS = {
    get_args(kind.model_fields["encoder"].annotation)[0] for kind in get_args(get_args(Model)[0])
}


def read_experiment(
    path: Path, changes: Changes | None = None, data: Path | None = None
) -> Experiment:
    """`data` is a labelled table to take the place of the file's corpora."""
    try:
        return Experiment.model_validate(_settings(path, changes or {}, data, waiting=()))
    except ValidationError as error:
        faults = map(_describe, error.errors())
        what = f"{path}, as changed by this command," if changes else path
        raise BiaslyError(
            "\n".join([f"{what} has mistakes:", *faults, "docs/experiments.md lists the settings."])
        ) from None


def parse_values(changes: Mapping[str, str]) -> Changes:
    return {name: parse_value(text) for name, text in changes.items()}


def parse_value(text: str) -> Any:
    """As TOML would read it, but a word needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _settings(
    path: Path, changes: Changes, data: Path | None, waiting: tuple[Path, ...]
) -> Settings:
    written = _extended(path, waiting)
    settings = written
    if data:
        own = {"corpora": {"own": {"file": str(data.absolute())}}}
        export: Settings = _section(written, "export") | {"judged_on": {}, "max_flagged": {}}
        settings = written | own | {"export": export, "paper": {}}
        if split := _section(written, "split"):  # a paper's leak is no part of a user's run
            settings["split"] = split | {"copies": "together"}
    for name, value in changes.items():
        for step in reversed(name.split(".")):
            value = {step: value}
        settings = _merged(settings, _anchored(value, Path.cwd()))
    waiting = (*waiting, path.resolve())
    for name in NAMING_ANOTHER:
        if isinstance(named := _section(settings, name).get("experiment"), str):
            other = _extended(Path(named), waiting)
            same_rows = other.get("corpora") == written.get("corpora")
            same_encoder = name == "start" and _encoder(other) == _encoder(written)
            shared = {
                key: value
                for key, value in changes.items()
                if (key.startswith("corpora.") and same_rows)
                or (key.startswith("model.") and same_encoder and key[6:] not in ABOVE_THE_ENCODER)
            }
            # On another split, it would train on the rows that this one is judged by.
            shared |= {"split": settings["split"]} if "split" in settings else {}
            read = _settings(Path(named), shared, data if same_rows else None, waiting)
            read["split"] = settings.get("split", read.get("split"))
            settings = settings | {name: settings[name] | {"experiment": read}}
    return settings


def _extended(path: Path, waiting: tuple[Path, ...]) -> Settings:
    if path.resolve() in waiting:
        raise BiaslyError(f"{path} is its own teacher, start or base. Name another file there.")
    try:
        settings: Settings = _anchored(tomllib.loads(path.read_text("utf-8-sig")), path.parent)
    except (OSError, ValueError) as error:
        named = f", which {waiting[-1].name} names," if waiting else ""
        raise BiaslyError(f"{path}{named} cannot be read as a TOML experiment: {error}") from None
    if "extends" not in settings:
        return settings
    if not isinstance(settings["extends"], str):
        raise BiaslyError(f'In {path}, extends takes one file, as in: extends = "base.toml"')
    base = _extended(Path(settings.pop("extends")), (*waiting, path.resolve()))
    base.pop("paper", None)
    before = _section(base, "model").get(
        "encoder", "name" in _section(base, "model") and "pretrained"
    )
    if before and _section(settings, "model").get("encoder", before) != before:
        base.pop("model", None)
    whole: Settings = _merged(base, settings)
    return whole


def _anchored(settings: Any, folder: Path, key: str = "") -> Any:
    """With each file's name made absolute."""
    if isinstance(settings, dict):
        return {name: _anchored(value, folder, name) for name, value in settings.items()}
    names_a_file = key in (*NAMING_A_FILE, "experiment", "extends") and isinstance(settings, str)
    if names_a_file and settings not in NAMED_VECTORS:
        return str((folder / Path(settings).expanduser()).absolute())
    return settings


def _merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {name: _merged(base.get(name), value) for name, value in over.items()}


def _section(settings: Settings, name: str) -> Settings:
    section = settings.get(name)
    return section if isinstance(section, dict) else {}


def _encoder(settings: Settings) -> Any:
    return _section(settings, "model").get("encoder", "pretrained")


def _describe(fault: ErrorDetails) -> str:
    steps = [str(step) for step in fault["loc"]]
    place = ".".join(
        step
        for before, step in zip(["", *steps], steps, strict=False)
        if not (before == "model" and step in _ENCODERS)
    )
    problem = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "union_tag_invalid":
        place, problem = f"{place}.encoder", f"give one of {', '.join(sorted(_ENCODERS))}"
    if fault["type"] == "missing" and place == "corpora":
        problem = "name some, or give a labelled table with --data"
    if fault["type"] == "missing" and place == "model.name":
        problem = "name a Hugging Face encoder, or give model.encoder for another kind"
    if fault["type"] in ("model_type", "model_attributes_type", "dict_type"):
        problem = f"this is a section, so give its settings, as in {place}.SETTING"
    if fault["type"] == "list_type":
        problem = "give a list, in square brackets"
    if fault["type"] == "extra_forbidden":
        near = get_close_matches(steps[-1].lower(), _names(Section) - {steps[-1]}, n=1, cutoff=0.75)
        problem = "no such setting here" + "".join(f'. Is it "{name}"?' for name in near)
    return f"  {place}: {problem}" if place else f"  {problem}"


def _names(section: type[Section]) -> set[str]:
    return set(section.model_fields).union(*map(_names, section.__subclasses__()))
