"""An experiment file: what to train, on what, and how to export it."""

import hashlib
import json
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from biasly.detect.verdict import Label
from biasly.errors import BiaslyError
from biasly.lab.corpora import LOADERS, NEVER_TRAINED_ON
from biasly.lab.places import cache_folder

Share = Annotated[float, Field(ge=0, le=1)]

_NAMING_ANOTHER = ("start", "teacher")
_OTHERS_EXPORTS: dict[str, Any] = {name: {"experiment": {"export"}} for name in _NAMING_ANOTHER}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(Section):
    repeat: PositiveFloat = 1  # times that each row is seen in an epoch, on average
    trust: dict[Label, Share] = {}  # the weight of this corpus's labels; 1 where not given


class Variants(Section):
    """The share of training rows that each transformation is tried on."""

    swap_group: Share = 0
    excerpt: Share = 0
    drop_words: Share = 0
    bury: Share = 0
    disguise: Share = 0


class Model(Section):
    encoder: Literal["pretrained"] = "pretrained"
    name: str  # a Hugging Face name or a folder
    max_tokens: Annotated[int, Field(ge=8)] = 192
    dropout: Share = 0.1
    undisguise: bool = False
    freeze_embeddings: bool = False


class Training(Section):
    epochs: PositiveInt
    learning_rate: PositiveFloat
    batch_size: PositiveInt = 32
    warmup: Share = 0.05
    weight_decay: NonNegativeFloat = 0.01
    loss: Literal["soft"] = "soft"
    seed: int = 0


class Start(Section):
    experiment: "Experiment"  # whose trained weights this one goes on from


class Teacher(Section):
    experiment: "Experiment"
    share: Share = 0.5  # of a target that the corpus also labels; elsewhere it gives all


class Export(Section):
    name: Annotated[str, Field(pattern=r"^[\w.-]+$")] = "custom"
    window: Annotated[int, Field(ge=8)] = 128
    # The corpora whose development splits calibrate each label and set its threshold.
    judged_on: dict[Label, list[str]] = {}
    # The most of a harmless corpus's development split that the hate threshold may flag.
    max_flagged: dict[str, Share] = {}


class Experiment(Section):
    corpora: Annotated[dict[str, Source], Field(min_length=1)]
    variants: Variants = Variants()
    model: Model
    training: Training
    start: Start | None = None
    teacher: Teacher | None = None
    export: Export = Export()

    @model_validator(mode="after")
    def _check_across_sections(self) -> Self:
        judges = [name for names in self.export.judged_on.values() for name in names]
        for name in (*self.corpora, *judges, *self.export.max_flagged):
            if name not in LOADERS:
                raise ValueError(f'no corpus is named "{name}". There are: {", ".join(LOADERS)}')
        if forbidden := NEVER_TRAINED_ON.intersection(self.corpora):
            raise ValueError(f"{', '.join(sorted(forbidden))}: for evaluation, never for training")
        if self.start and self.start.experiment.model != self.model:
            raise ValueError("[model] must be the same as in start.experiment")
        return self

    @property
    def recipe(self) -> dict[str, Any]:
        return self.model_dump(exclude=_OTHERS_EXPORTS)

    @property
    def run_folder(self) -> Path:
        """Named for every setting that shapes the weights, so that a change starts a new run."""
        settings = self.model_dump(
            exclude={"export": True, **_OTHERS_EXPORTS}, exclude_defaults=True
        )
        digest = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:12]
        return cache_folder() / "runs" / f"{Path(self.model.name).name}-{digest}"


def read_experiment(path: Path) -> Experiment:
    try:
        return Experiment.model_validate(_read_settings(path, waiting=()))
    except ValidationError as error:
        faults = [
            f"  {'.'.join(map(str, fault['loc'])) or 'experiment'}: "
            + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        ]
        raise BiaslyError(
            "\n".join([f"{path} has mistakes:", *faults, "docs/training.md lists the settings."])
        ) from None


def _read_settings(path: Path, waiting: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in waiting:
        raise BiaslyError(f"{path} is its own teacher or start. Name another file there.")
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise BiaslyError(f"{path} cannot be read as a TOML experiment: {error}") from None
    for section in map(settings.get, _NAMING_ANOTHER):
        if isinstance(section, dict) and isinstance(name := section.get("experiment"), str):
            section["experiment"] = _read_settings(path.parent / name, (*waiting, path.resolve()))
    return settings
