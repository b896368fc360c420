"""An experiment: what to train, on what, and how to export it."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from biasly.detect.folder import sha256
from biasly.detect.labels import Label
from biasly.lab.config.base import File, Section, Share, Vectors
from biasly.lab.config.models import (
    ABOVE_THE_ENCODER,
    Bag,
    Model,
    OverVectors,
    Pretrained,
    Transformer,
    Tweet2Vec,
)
from biasly.lab.config.paths import cache_folder
from biasly.lab.data.corpora import LOADERS, NEVER_TRAINED_ON

TaskName = Literal[
    "labels", "kinds", "binary", "four dropped", "four merged", "six", "mlm", "hashtags"
]
NAMING_ANOTHER = ("start", "teacher")
NAMING_A_FILE = ("file", "vectors", "synonyms")
_AFTER_TRAINING = {"export": True, "paper": True}
_OF_OTHERS: dict[str, Any] = {name: {"experiment": _AFTER_TRAINING} for name in NAMING_ANOTHER}


def _as_cells(values: Any) -> list[str]:
    return list(map(str, values if isinstance(values, list) else [values]))


class Source(Section):
    repeat: PositiveFloat = 1  # times that each row is seen in an epoch, on average
    trust: dict[Label, Share] = {}  # the weight of this corpus's labels; 1 where not given
    # The rest is for a table of the user's own.
    file: File | None = None
    text_column: str | None = None
    columns: dict[Label, str] = {}
    positive: Annotated[list[str], BeforeValidator(_as_cells)] = []
    sheet: str | None = None
    encoding: str = "utf-8"


class Split(Section):
    """One fold is reported on, and a ninth of the rest is for development."""

    folds: Annotated[int, Field(ge=2, le=100)] = 10
    fold: PositiveInt = 1
    seed: NonNegativeInt = 0
    copies: Literal["together", "anywhere"] = "together"

    @model_validator(mode="after")
    def _check_fold(self) -> Self:
        if self.fold > self.folds:
            raise ValueError("fold must be at most folds")
        return self


class Variants(Section):
    """The share of training rows that each transformation is tried on."""

    swap_group: Share = 0
    name_group: Share = 0
    excerpt: Share = 0
    drop_words: Share = 0
    bury: Share = 0
    disguise: Share = 0
    eda: Share = 0
    eda_rate: Share = 0.1  # of a row's words
    synonyms: Vectors = "spacy_lg"
    label_noise: Share = 0
    token_noise: Share = 0  # of tokens


class Training(Section):
    epochs: PositiveInt = 3
    learning_rate: PositiveFloat = 1e-4
    batch_size: PositiveInt = 32
    schedule: Literal["linear", "constant"] = "linear"
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0.05
    weight_decay: NonNegativeFloat = 0.01
    decay: Literal["decoupled", "l2"] = "decoupled"
    clip: PositiveFloat = 1.0
    select: Literal["auroc", "loss", "weighted_f1", "macro_f1"] = "auroc"
    patience: PositiveInt | None = None
    seed: NonNegativeInt = 0
    loss: Literal["soft", "hard"] = "soft"
    focal: NonNegativeFloat = 0
    class_weights: Share = 0  # the power of a class's rarity; true is 1
    sampling: Literal["all", "up", "down"] = "all"
    drop_near_duplicates: Annotated[float, Field(gt=0, le=1)] | None = None  # from this BLEU
    tuned_layers: NonNegativeInt | None = None
    tuned: Literal["last", "random"] = "last"
    mlm: Literal["none", "alternating", "joint"] = "none"


class Start(Section):
    experiment: "Experiment"  # whose trained weights this one goes on from


class Teacher(Section):
    experiment: "Experiment"
    share: Share = 0.5  # of a target that the corpus also labels; elsewhere it gives all


class Export(Section):
    name: Annotated[str, Field(pattern=r"^[\w.-]+$")] = "custom"
    window: Annotated[int, Field(ge=8)] = 128
    int8: bool = True
    explain: bool = False
    # The numbers of layers after which plain text may leave.
    exits: Annotated[list[NonNegativeInt], AfterValidator(lambda given: sorted(set(given)))] = []
    exits_lose: Share = 0.006  # of the development splits' flags, all exits together
    # The corpora whose development splits calibrate each label and set its threshold.
    judged_on: dict[Label, list[str]] = {}
    # The most of a harmless corpus's development split that the hate threshold may flag.
    max_flagged: dict[str, Share] = {}


class Paper(Section):
    """What was published for this model, to show beside ours."""

    weighted_f1: Share | None = None
    auroc: Share | None = None
    perplexity: PositiveFloat | None = None
    note: str = ""


class Experiment(Section):
    task: TaskName = "labels"
    corpora: Annotated[dict[str, Source], Field(min_length=1)]
    split: Split | None = None
    variants: Variants = Variants()
    model: Model
    training: Training = Training()
    start: Start | None = None
    teacher: Teacher | None = None
    export: Export = Export()
    paper: Paper = Paper()

    @model_validator(mode="after")
    def _check_corpora(self) -> Self:
        own = {name for name, source in self.corpora.items() if source.file}
        if taken := own.intersection(LOADERS):
            raise ValueError(f'"{min(taken)}" is a public corpus. Give your file another name')
        for name in (*self.corpora, *self.judges):
            if name not in LOADERS and name not in own:
                raise ValueError(
                    f'no corpus is named "{name}". For a table of your own, give its file. '
                    f"The public ones are: {', '.join(LOADERS)}"
                )
        for name, source in self.corpora.items():
            if name not in own and (extra := source.model_fields_set - {"repeat", "trust"}):
                raise ValueError(f"corpora.{name}.{min(extra)} is for a table of your own")
        if forbidden := NEVER_TRAINED_ON.intersection(self.corpora):
            raise ValueError(f"{', '.join(sorted(forbidden))}: for evaluation, never for training")
        return self

    @model_validator(mode="after")
    def _check_techniques(self) -> Self:
        model, training = self.model, self.training
        if self.masks and not isinstance(model, Pretrained | Transformer):
            raise ValueError('masked words need model.encoder = "pretrained" or "transformer"')
        if model.two_stage and self.task in ("labels", "binary", "mlm"):
            raise ValueError("model.two_stage needs a task with three classes or more")
        if isinstance(model, Bag):
            if self.task in ("labels", "hashtags"):
                raise ValueError('a bag of words learns classes: give a task, such as "kinds"')
            if self.start or self.teacher or training.focal or training.tuned_layers is not None:
                raise ValueError("start, teacher, focal and tuned_layers need a neural model")
        if (self.export.explain or self.export.exits) and not (
            self.task == "labels" and isinstance(model, Pretrained)
        ):
            raise ValueError('export.explain and exits need a pretrained encoder and task "labels"')
        if self.teacher and (self.task == "mlm" or self.teacher.experiment.task != self.task):
            raise ValueError("a teacher must have the same task, and one with labels")
        if self.start and (differing := _differences(self.model, self.start.experiment.model)):
            raise ValueError(f"model.{differing[0]} must be the same as in start.experiment")
        return self

    @property
    def masks(self) -> bool:
        return self.task == "mlm" or self.training.mlm != "none"

    @property
    def has_hard_labels(self) -> bool:
        return self.training.loss == "hard" or isinstance(self.model, Bag)

    @property
    def chosen_by(self) -> str:
        """The development figure that picks the best epoch."""
        return "loss" if self.task == "mlm" else self.training.select

    @property
    def judges(self) -> list[str]:
        named = [name for names in self.export.judged_on.values() for name in names]
        return [*named, *self.export.max_flagged]

    @property
    def title(self) -> str:
        model = self.model
        return model.name if isinstance(model, Pretrained) else model.encoder

    @property
    def recipe(self) -> dict[str, Any]:
        """For a model folder, which others may be given: files go by their names alone."""
        recipe: dict[str, Any] = _with_files(self.model_dump(exclude=_OF_OTHERS), lambda p: p.name)
        return recipe

    @property
    def run_folder(self) -> Path:
        """Named for all that shapes the weights, so that a change starts a new run."""
        settings = self.model_dump(exclude=_AFTER_TRAINING | _OF_OTHERS, exclude_defaults=True)
        described = json.dumps(_with_files(settings, _fingerprint))
        digest = hashlib.sha256(described.encode()).hexdigest()[:12]
        return cache_folder() / "runs" / f"{Path(self.title).name}-{digest}"


def _differences(model: Model, earlier: Model) -> list[str]:
    names = [name for name in type(model).model_fields if name not in ABOVE_THE_ENCODER]
    if isinstance(model, OverVectors) and isinstance(earlier, Tweet2Vec):
        names = ["letter_width", "spelling_width"] if model.spelling == "tweet2vec" else ["encoder"]
    elif model.encoder != earlier.encoder:
        names = ["encoder"]
    return [name for name in names if getattr(model, name) != getattr(earlier, name)]


def _with_files(settings: Any, describe: Callable[[Path], str], key: str = "") -> Any:
    if isinstance(settings, dict):
        return {name: _with_files(value, describe, name) for name, value in settings.items()}
    is_file = key in NAMING_A_FILE and settings and Path(settings).is_absolute()
    return describe(Path(settings)) if is_file else settings


def _fingerprint(path: Path) -> str:
    status = path.stat()
    return _checksum(path, status.st_size, status.st_mtime_ns)


@cache
def _checksum(path: Path, *_stamp: int) -> str:
    return sha256(path)
