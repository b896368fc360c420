"""An experiment: what to train, on what, and how to export it."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from itertools import chain
from operator import not_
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
from biasly.detect.labels import LABELS, Label, LabelTable, parse_labels
from biasly.lab.config.base import File, Fraction, Section, Vectors
from biasly.lab.config.models import (
    HEAD_SETTINGS,
    BagConfig,
    ModelConfig,
    PretrainedConfig,
    TransformerConfig,
    Tweet2VecConfig,
    WordConfig,
)
from biasly.lab.config.paths import cache_folder
from biasly.lab.data.corpora import LOADERS, NEVER_TRAINED_ON
from biasly.lab.data.corpora.project import data_digest

TaskName = Literal[
    "labels", "kinds", "binary", "four dropped", "four merged", "six", "mlm", "hashtags"
]
NESTED_SECTIONS = ("start", "teacher")
FILE_SETTINGS = ("file", "vectors", "synonyms")
PRETRAINING_TASKS = ("mlm", "hashtags")
_FOR_ANY_CORPUS = {"repeat", "repeat_harmless", "max_characters", "trust"}
_AFTER_TRAINING = {"export", "paper"}


def _as_cells(values: Any) -> list[str]:
    return list(map(str, values if isinstance(values, list) else [values]))


class LabelConfig(Section):
    """A label of the experiment's own, declared as in detect/labels.json."""

    meaning: str = ""
    parent: Label | None = None
    perspective: list[str] = []
    openai: list[str] = []


class CorpusConfig(Section, coerce_numbers_to_str=True):  # text_column may be a position
    repeat: PositiveFloat = 1  # times that each row is seen in an epoch, on average
    repeat_harmless: Fraction = 1  # multiplies that for rows that have no label
    max_characters: PositiveInt | None = None  # longer training rows are left out
    trust: dict[Label, Fraction] = {}  # the weight of this corpus's labels; 1 where not given
    # The rest is for a table of the user's own.
    file: File | None = None
    text_column: str | None = None
    columns: dict[Label, str] = {}
    positive: Annotated[list[str], BeforeValidator(_as_cells)] = []
    sheet: str | None = None
    encoding: str = "utf-8"
    # These two are left out of a dump while they are unset, so they rename no run's folder.
    header: Annotated[bool, Field(exclude_if=bool)] = True
    classes: Annotated[dict[str, Label], Field(exclude_if=not_)] = {}  # by the value in a cell


class SplitConfig(Section):
    """One fold is the test split, and a ninth of the rest is the development split."""

    folds: Annotated[int, Field(ge=2, le=100)] = 10
    fold: PositiveInt = 1
    seed: NonNegativeInt = 0
    copies: Literal["together", "anywhere"] = "together"

    @model_validator(mode="after")
    def _check_fold(self) -> Self:
        if self.fold > self.folds:
            raise ValueError("fold must be at most folds")
        return self


class VariantsConfig(Section):
    """The share of training rows that each transformation is tried on."""

    swap_group: Fraction = 0
    retarget: Fraction = 0
    name_group: Fraction = 0
    lone_name: Fraction = 0
    excerpt: Fraction = 0
    drop_words: Fraction = 0
    bury: Fraction = 0
    pack: Fraction = 0
    neighbours: Fraction = 0
    surround: Fraction = 0
    hashtag: Fraction = 0
    translate: dict[str, Fraction] = {}  # for each language
    anchor: Fraction = 0  # of changed or packed rows: trained to score as their plain copy does
    disguise: Fraction = 0
    eda: Fraction = 0
    eda_rate: Fraction = 0.1  # the share of a row's words
    synonyms: Vectors = "spacy_lg"
    label_noise: Fraction = 0
    token_noise: Fraction = 0  # a share of tokens, not of rows

    @model_validator(mode="after")
    def _check_translate(self) -> Self:
        if sum(self.translate.values()) > 1:
            raise ValueError("the shares in translate must add up to at most 1")
        return self


class TrainingConfig(Section):
    epochs: PositiveInt = 3
    learning_rate: PositiveFloat = 1e-4
    batch_size: PositiveInt = 32
    schedule: Literal["linear", "constant"] = "linear"
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0.05
    weight_decay: NonNegativeFloat = 0.01
    decay: Literal["decoupled", "l2"] = "decoupled"
    clip: PositiveFloat = 1.0
    select: Literal["auroc", "loss", "weighted_f1", "macro_f1"] = "auroc"
    validation_rows: PositiveInt | None = None  # of each corpus, at most
    patience: PositiveInt | None = None
    seed: NonNegativeInt = 0
    loss: Literal["soft", "hard"] = "soft"
    focal: NonNegativeFloat = 0
    class_weights: Fraction = 0  # the exponent of a class's inverse frequency; true is 1
    sampling: Literal["all", "up", "down"] = "all"
    drop_near_duplicates: Annotated[float, Field(gt=0, le=1)] | None = None  # a BLEU score
    tuned_layers: NonNegativeInt | None = None
    tuned: Literal["last", "random"] = "last"
    mlm: Literal["none", "alternating", "joint"] = "none"


class StartConfig(Section):
    experiment: "Experiment"  # its trained weights initialise this one


class TeacherConfig(Section):
    experiment: "Experiment"
    share: Fraction = 0.5  # its weight in a target that the corpus also labels
    english_only: bool = False  # it reads a translation's original, and no other language


class RereadingConfig(Section):
    """Overrides for detect/defaults.json."""

    doubtful: Fraction | None = None
    plain: Fraction | None = None
    long_text: NonNegativeInt | None = None


class ExportConfig(Section):
    name: Annotated[str, Field(pattern=r"^[\w.-]+$")] = "custom"
    window: Annotated[int, Field(ge=8)] = 128
    rows: PositiveInt | None = None  # of each development set, at most
    int8: bool = True
    max_gap: PositiveFloat = 0.02  # between the graph's scores and PyTorch's, on average
    rereading: RereadingConfig = RereadingConfig()
    explain: bool = False
    word_threshold: Fraction = 0.3  # these two had the best F1 on development rows
    group_threshold: Fraction = 0.5
    # The numbers of layers after which clearly harmless text may exit.
    exits: Annotated[list[NonNegativeInt], AfterValidator(lambda given: sorted(set(given)))] = []
    exits_lose: Fraction = 0.006  # the share of development flags that all exits may lose
    # The corpora whose development splits calibrate each label and set its threshold.
    judged_on: dict[Label, list[str]] = {}
    # The precision on those corpora that a label's threshold must reach, if any can.
    min_precision: dict[Label, Fraction] = {}
    # The largest share of a harmless corpus's development split that hate, or threat, may flag.
    max_flagged: dict[str, Fraction] = {}


class PaperConfig(Section):
    """What was published for this model, to show beside ours."""

    weighted_f1: Fraction | None = None
    auroc: Fraction | None = None
    perplexity: PositiveFloat | None = None
    note: str = ""


class Experiment(Section):
    task: TaskName = "labels"
    labels: dict[Label, LabelConfig] = {}
    corpora: Annotated[dict[str, CorpusConfig], Field(min_length=1)]
    split: SplitConfig | None = None
    variants: VariantsConfig = VariantsConfig()
    model: ModelConfig
    training: TrainingConfig = TrainingConfig()
    start: StartConfig | None = None
    teacher: TeacherConfig | None = None
    export: ExportConfig = ExportConfig()
    paper: PaperConfig = PaperConfig()

    @model_validator(mode="after")
    def _imply_sentences(self) -> Self:
        if self.export.explain or self.export.exits:
            self.__dict__["model"] = self.model.model_copy(update={"sentences": True})
        return self

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        table = self.label_table
        used = (chain(source.trust, source.columns) for source in self.corpora.values())
        named = set(self.export.judged_on).union(self.export.min_precision, *used)
        named |= {name for one in self.corpora.values() for name in one.classes.values()} - {"none"}
        if unknown := named - set(table):
            raise ValueError(
                f'no label is named "{min(unknown)}". There are: {", ".join(table)}. '
                f"To add one, declare it in [labels.{min(unknown)}]"
            )
        return self

    @model_validator(mode="after")
    def _check_corpora(self) -> Self:
        own = {name for name, source in self.corpora.items() if source.file}
        if taken := own.intersection(LOADERS):
            raise ValueError(f'"{min(taken)}" is a public corpus. Give your file another name')
        for name in (*self.corpora, *self.export_corpora):
            if name not in LOADERS and name not in own:
                raise ValueError(
                    f'no corpus is named "{name}". For a table of your own, give its file. '
                    f"The public ones are: {', '.join(LOADERS)}"
                )
        for name, source in self.corpora.items():
            if name not in own and (extra := source.model_fields_set - _FOR_ANY_CORPUS):
                raise ValueError(f"corpora.{name}.{min(extra)} is for a table of your own")
        if forbidden := NEVER_TRAINED_ON.intersection(self.corpora):
            raise ValueError(f"{', '.join(sorted(forbidden))}: for evaluation, never for training")
        return self

    @model_validator(mode="after")
    def _check_techniques(self) -> Self:
        model, training = self.model, self.training
        if self.uses_mlm and not isinstance(model, PretrainedConfig | TransformerConfig):
            raise ValueError('masked words need model.encoder = "pretrained" or "transformer"')
        if model.two_stage and self.task in ("labels", "binary", "mlm"):
            raise ValueError("model.two_stage needs a task with three classes or more")
        if isinstance(model, BagConfig):
            if self.task in ("labels", "hashtags"):
                raise ValueError('a bag of words learns classes: give a task, such as "kinds"')
            if self.start or self.teacher or training.focal or training.tuned_layers is not None:
                raise ValueError("start, teacher, focal and tuned_layers need a neural model")
        is_pretrained = isinstance(model, PretrainedConfig) and not self.uses_mlm
        if model.sentences and not (self.task == "labels" and is_pretrained):
            raise ValueError(
                "model.sentences, export.explain and export.exits need a pretrained encoder and "
                'task "labels", without masked words'
            )
        if (self.variants.pack or self.variants.anchor) and not model.sentences:
            raise ValueError("variants.pack and variants.anchor need model.sentences")
        if (
            isinstance(model, PretrainedConfig)
            and model.languages
            and (self.uses_mlm or not model.undisguise)
        ):
            raise ValueError("model.languages needs model.undisguise, without masked words")
        if (self.variants.excerpt or self.variants.drop_words) and not self.teacher:
            raise ValueError("variants.excerpt and drop_words remove labels, and need a teacher")
        if self.teacher and (self.task == "mlm" or self.teacher.experiment.task != self.task):
            raise ValueError("a teacher must have the same task, and one with labels")
        if self.start and (differing := _differences(self.model, self.start.experiment.model)):
            raise ValueError(f"model.{differing[0]} must be the same as in start.experiment")
        return self

    @property
    def label_table(self) -> LabelTable:
        return parse_labels(self.model_dump(include={"labels"})["labels"], LABELS)

    @property
    def label_parents(self) -> dict[Label, Label | None]:
        return {label: spec.parent for label, spec in self.label_table.items()}

    @property
    def uses_mlm(self) -> bool:
        return self.task == "mlm" or self.training.mlm != "none"

    @property
    def has_hard_labels(self) -> bool:
        return self.training.loss == "hard" or isinstance(self.model, BagConfig)

    @property
    def selection_metric(self) -> str:
        """The development metric that picks the best epoch."""
        return "loss" if self.task == "mlm" else self.training.select

    @property
    def export_corpora(self) -> list[str]:
        return list(chain(*self.export.judged_on.values(), self.export.max_flagged))

    @property
    def title(self) -> str:
        model = self.model
        return model.name if isinstance(model, PretrainedConfig) else model.encoder

    @property
    def recipe(self) -> dict[str, Any]:
        """The settings for a model folder, which may be shared, so files lose their paths."""
        nested = {name: {"experiment": _AFTER_TRAINING} for name in NESTED_SECTIONS}
        return dict(_with_files(self.model_dump(exclude=nested), lambda path: path.name))

    @property
    def run_folder(self) -> Path:
        """Named for everything that shapes the weights, defaults and file contents included."""
        settings = self.model_dump(exclude=_AFTER_TRAINING) | {"labels": self.label_parents}
        settings["data"] = data_digest(self.corpora, self.variants.translate)
        settings["exits"] = self.export.exits  # they are trained with the model
        for name in filter(settings.get, NESTED_SECTIONS):
            settings[name]["experiment"] = getattr(self, name).experiment.run_folder.name
        described = json.dumps(_with_files(settings, _cached_sha256))
        digest = hashlib.sha256(described.encode()).hexdigest()[:12]
        return cache_folder() / "runs" / f"{Path(self.title).name}-{digest}"


def _differences(model: ModelConfig, earlier: ModelConfig) -> list[str]:
    names = [name for name in type(model).model_fields if name not in HEAD_SETTINGS]
    if isinstance(model, WordConfig) and isinstance(earlier, Tweet2VecConfig):
        names = ["letter_width", "spelling_width"] if model.spelling == "tweet2vec" else ["encoder"]
    elif model.encoder != earlier.encoder:
        names = ["encoder"]
    return [name for name in names if getattr(model, name) != getattr(earlier, name)]


def _with_files(settings: Any, describe: Callable[[Path], str], key: str = "") -> Any:
    if isinstance(settings, dict):
        return {name: _with_files(value, describe, name) for name, value in settings.items()}
    is_file = key in FILE_SETTINGS and settings and Path(settings).is_absolute()
    return describe(Path(settings)) if is_file else settings


def _cached_sha256(path: Path) -> str:
    status = path.stat()
    return _checksum(path, status.st_size, status.st_mtime_ns)


@cache
def _checksum(path: Path, *_stamp: int) -> str:
    return sha256(path)
