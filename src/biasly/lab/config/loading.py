"""Loads an experiment file, with the files that it names and any overrides from the command."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from biasly.errors import BiaslyError
from biasly.lab.config.base import NAMED_VECTORS, Section
from biasly.lab.config.experiment import (
    FILE_SETTINGS,
    NESTED_SECTIONS,
    PRETRAINING_TASKS,
    Experiment,
)
from biasly.lab.config.models import HEAD_SETTINGS, ModelConfig
from biasly.lab.data.user_table import numbered_classes

Settings = dict[str, Any]
Changes = Mapping[str, Any]  # by dotted name

_ENCODERS = {
    get_args(kind.model_fields["encoder"].annotation)[0]
    for kind in get_args(get_args(ModelConfig)[0])
}


def load_experiment(
    path: Path, changes: Changes | None = None, data: Path | None = None
) -> Experiment:
    """`data` is a labelled table to take the place of the file's corpora."""
    try:
        experiment = Experiment.model_validate(_settings(path, changes or {}, data, ancestors=()))
    except ValidationError as error:
        errors = map(_describe, error.errors())
        what = f"{path}, as changed by this command," if changes else path
        raise BiaslyError(
            "\n".join([f"{what} has mistakes:", *errors, "docs/experiments.md lists the settings."])
        ) from None
    if not data or experiment.task in PRETRAINING_TASKS:
        return experiment
    if classes := numbered_classes("own", experiment.corpora["own"], experiment.label_table):
        declared: Settings = {f"labels.{name}": {} for name in classes.values() if name != "none"}
        named = {**(changes or {}), **declared, "corpora.own.classes": classes}
        return load_experiment(path, named, data)
    return experiment


def parse_values(changes: Mapping[str, str]) -> Changes:
    return {name: parse_value(text) for name, text in changes.items()}


def parse_value(text: str) -> Any:
    """Parse a TOML value, but let a plain word go without quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _settings(
    path: Path, changes: Changes, data: Path | None, ancestors: tuple[Path, ...]
) -> Settings:
    written = _read_with_bases(path, ancestors)
    settings = written
    if data:
        own = {"corpora": {"own": {"file": str(data.absolute())}}}
        export: Settings = _section(written, "export") | {"judged_on": {}, "max_flagged": {}}
        settings = written | own | {"export": export, "paper": {}}
        if split := _section(written, "split"):  # a paper's leaky split is not for a user's data
            settings["split"] = split | {"copies": "together"}
    for name, value in changes.items():
        for step in reversed(name.split(".")):
            value = {step: value}
        settings = _merged(settings, _absolute_paths(value, Path.cwd()))
    ancestors = (*ancestors, path.resolve())
    for name in NESTED_SECTIONS:
        if isinstance(named := _section(settings, name).get("experiment"), str):
            other = _read_with_bases(Path(named), ancestors)
            same_rows = other.get("corpora") == written.get("corpora")
            same_encoder = name == "start" and _encoder(other) == _encoder(written)
            shared = {
                key: value
                for key, value in changes.items()
                if (key.startswith("corpora.") and same_rows)
                or (key.startswith("model.") and same_encoder and key[6:] not in HEAD_SETTINGS)
            }
            # With another split, it would train on the rows that this one is tested on.
            inherited = ("split", "labels") if same_rows else ("split",)
            shared |= {key: settings[key] for key in inherited if key in settings}
            read = _settings(Path(named), shared, data if same_rows else None, ancestors)
            read["split"] = settings.get("split", read.get("split"))
            settings = settings | {name: settings[name] | {"experiment": read}}
    return settings


def _read_with_bases(path: Path, ancestors: tuple[Path, ...]) -> Settings:
    if path.resolve() in ancestors:
        raise BiaslyError(f"{path} is its own teacher, start or base. Name another file there.")
    try:
        settings = dict(_absolute_paths(tomllib.loads(path.read_text("utf-8-sig")), path.parent))
    except (OSError, ValueError) as error:
        named = f", which {ancestors[-1].name} names," if ancestors else ""
        raise BiaslyError(f"{path}{named} cannot be read as a TOML experiment: {error}") from None
    if "extends" not in settings:
        return settings
    if not isinstance(settings["extends"], str):
        raise BiaslyError(f'In {path}, extends takes one file, as in: extends = "base.toml"')
    base = _read_with_bases(Path(settings.pop("extends")), (*ancestors, path.resolve()))
    base.pop("paper", None)
    before = _section(base, "model").get(
        "encoder", "name" in _section(base, "model") and "pretrained"
    )
    if before and _section(settings, "model").get("encoder", before) != before:
        base.pop("model", None)
    return dict(_merged(base, settings))


def _absolute_paths(settings: Any, folder: Path, key: str = "") -> Any:
    """The settings, with each file's name made absolute."""
    if isinstance(settings, dict):
        return {name: _absolute_paths(value, folder, name) for name, value in settings.items()}
    names_a_file = key in (*FILE_SETTINGS, "experiment", "extends") and isinstance(settings, str)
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


def _describe(detail: ErrorDetails) -> str:
    steps = [str(step) for step in detail["loc"]]
    place = ".".join(
        step
        for before, step in zip(["", *steps], steps, strict=False)
        if not (before == "model" and step in _ENCODERS)
    )
    problem = detail["msg"].removeprefix("Value error, ")
    if detail["type"] == "union_tag_invalid":
        place, problem = f"{place}.encoder", f"give one of {', '.join(sorted(_ENCODERS))}"
    if detail["type"] == "missing" and place == "corpora":
        problem = "name some, or give a labelled table with --data"
    if detail["type"] == "missing" and place == "model.name":
        problem = "name a Hugging Face encoder, or give model.encoder for another kind"
    if detail["type"] in ("model_type", "model_attributes_type", "dict_type"):
        problem = f"this is a section, so give its settings, as in {place}.SETTING"
    if detail["type"] == "list_type":
        problem = "give a list, in square brackets"
    if detail["type"] == "extra_forbidden":
        near = get_close_matches(steps[-1].lower(), _names(Section) - {steps[-1]}, n=1, cutoff=0.75)
        problem = "no such setting here" + "".join(f'. Is it "{name}"?' for name in near)
    return f"  {place}: {problem}" if place else f"  {problem}"


def _names(section: type[Section]) -> set[str]:
    return set(section.model_fields).union(*map(_names, section.__subclasses__()))
