"""Finds a model folder and checks that it is whole."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from biasly.detect.labels import LABELS, Label, LabelTable, parse_labels
from biasly.detect.preparation import STEPS
from biasly.detect.sentences import BOUNDARIES
from biasly.errors import ModelError

FORMAT = 2  # it adds the scoring of sentences in one pass, and the languages
BUNDLED = Path(__file__).parent.parent / "models" / "default"
HUB = "hf:"  # before the name of a model on Hugging Face
CONFIG, GRAPH, TOKENIZER = "config.json", "model.onnx", "tokenizer.json"
CARD = "README.md"
GRADES = ("severity", "confidence")  # the heads that are not labels
WORDS, GROUPS = "words", "groups"  # outputs of a graph that explains
BOUNDS = "plain_below"  # an optional input of a graph with exits
# In a graph that can be adapted: two constants, and an output that the second one widens.
CORRECTION, FEATURE_COUNT, FEATURES = "head_correction", "feature_count", "features"
# For the fields that a config.json may leave out. The extension reads this file too.
_DEFAULTS = json.loads(Path(__file__).with_name("defaults.json").read_bytes())


@dataclass(frozen=True, slots=True)
class WindowShape:
    tokens: int  # prefix and suffix included
    prefix: tuple[int, ...]
    suffix: tuple[int, ...]
    separator: int | None  # it ends each sentence, for a model that scores them in one pass

    @property
    def capacity(self) -> int:
        return self.tokens - len(self.prefix) - len(self.suffix)


@dataclass(frozen=True, slots=True)
class Explaining:
    groups: tuple[str, ...]
    word_threshold: float
    group_threshold: float


@dataclass(frozen=True, slots=True)
class Rereading:
    """When a window's sentences are also scored alone, in case their neighbours dilute one."""

    doubtful: float  # the lowest hate score of such a window
    plain: float  # out of context a sentence needs this score, or long texts would be flagged
    long_text: float  # characters. In a shorter text, a sentence's neighbours are its context.


@dataclass(frozen=True, slots=True)
class ModelFolder:
    path: Path
    id: str
    heads: tuple[str, ...]
    labels: LabelTable  # those that it scores
    thresholds: Mapping[Label, float]
    exit_thresholds: Mapping[Label, float]  # those that its early exits were fitted for
    languages: tuple[str, ...]  # ISO 639-1 codes, if it reads more than English
    sentence_rule: str
    window: WindowShape
    rereading: Rereading
    preparation: tuple[str, ...]
    explaining: Explaining | None
    batches: bool  # whether windows of one length score exactly alike, together or alone
    checksums: Mapping[str, str]  # by file name


def open_model(model: str | os.PathLike[str] | None) -> ModelFolder:
    return verified(read_config(model))


def verified(folder: ModelFolder) -> ModelFolder:
    """A few wrong bytes among the weights would load, and quietly change the scores."""
    for name, expected in folder.checksums.items():
        try:
            if sha256(folder.path / name) != expected:
                raise damaged(folder.path, f"{name} does not match its checksum")
        except OSError as error:
            raise damaged(folder.path, f"{name}: {error.strerror}") from error
    return folder


def read_config(model: str | os.PathLike[str] | None) -> ModelFolder:
    """The folder, before its other files are checked."""
    path = _locate(model)
    if not (path / CONFIG).is_file():
        raise ModelError(
            f"There is no model at {path}: a model is a folder with {CONFIG}, {GRAPH} and "
            f'{TOKENIZER}.\nGive such a folder or "hf:owner/name", or leave the model out to use '
            "the bundled one."
        )
    try:
        return _read(path)
    except KeyError as error:
        raise damaged(path, f"{CONFIG} has no {error}") from error
    except (ValueError, TypeError) as error:
        raise damaged(path, f"{CONFIG} is not valid ({error})") from error
    except OSError as error:
        raise damaged(path, f"{Path(error.filename).name}: {error.strerror}") from error


def damaged(path: Path, cause: str) -> ModelError:
    remedy = "Install Biasly again." if path == BUNDLED else "Copy, download or export it again."
    return ModelError(f"The model at {path} is damaged: {cause}.\n{remedy}")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(path: Path) -> ModelFolder:
    config = json.loads((path / CONFIG).read_bytes())
    if "format" not in config:
        raise ModelError(
            f"{path} is not a Biasly model: its {CONFIG} names no format.\n"
            "Use a folder written by: biasly lab export"
        )
    steps = tuple(config.get("preparation", ()))
    if (
        config["format"] > FORMAT
        or config["sentence_rule"] not in BOUNDARIES
        or set(steps) - set(STEPS)
    ):
        raise ModelError(f"The model at {path} is for a newer Biasly. Upgrade Biasly to use it.")
    table = parse_labels(config.get("labels", {}), LABELS)
    labels = {label: spec for label, spec in table.items() if label in config["heads"]}
    heads = (*labels, *(head for head in GRADES if head in config["heads"]))
    thresholds = {label: float(config["thresholds"][label]) for label in labels}
    window = config["window"]
    shape = WindowShape(
        int(window["tokens"]),
        tuple(window["prefix"]),
        tuple(window["suffix"]),
        window.get("separator"),
    )
    if not thresholds or not all(0 <= value <= 1 for value in thresholds.values()):
        raise ValueError("it needs a threshold from 0 to 1 for each label that it scores")
    if shape.capacity < 4:
        raise ValueError("its window is too small")
    explaining = None
    if given := config.get("explaining"):
        cutoffs = float(given["word_threshold"]), float(given["group_threshold"])
        explaining = Explaining(tuple(given["groups"]), *cutoffs)
    fitted_for = dict(config.get("exit_thresholds", thresholds))
    rereading = _DEFAULTS["rereading"] | config.get("rereading", {})
    return ModelFolder(
        path=path,
        id=str(config["id"]),
        heads=heads,
        labels=labels,
        thresholds=thresholds,
        exit_thresholds={label: float(value) for label, value in fitted_for.items()},
        languages=tuple(config.get("languages", ())),
        sentence_rule=config["sentence_rule"],
        window=shape,
        rereading=Rereading(**{name: float(value) for name, value in rereading.items()}),
        preparation=steps,
        explaining=explaining,
        batches=config.get("batches") is True,
        checksums={name: config["sha256"][name] for name in (GRAPH, TOKENIZER)},
    )


def _locate(model: str | os.PathLike[str] | None) -> Path:
    if model is None:
        return BUNDLED
    if isinstance(model, str) and model.startswith(HUB):
        return _download(model.removeprefix(HUB))
    return Path(model).expanduser().absolute()


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download  # slow to import, and rarely needed

    repository, _, revision = name.partition("@")
    try:
        return Path(
            snapshot_download(
                repository, revision=revision or None, allow_patterns=[CONFIG, GRAPH, TOKENIZER]
            )
        )
    except Exception as error:  # it also passes on the errors of its HTTP client
        raise ModelError(
            f'The model "hf:{name}" could not be fetched from Hugging Face: '
            f"{(str(error).strip() or repr(error)).splitlines()[0]}\n"
            "Check its name (hf:owner/name), the connection, any proxy and, if the model is "
            "private, HF_TOKEN."
        ) from error
