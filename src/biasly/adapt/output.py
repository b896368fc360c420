"""Writes an adapted model's folder."""

import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from biasly.adapt.graph import Graph
from biasly.adapt.learning import Outcome
from biasly.adapt.rows import Rows
from biasly.detect.folder import BOUNDS, CARD, CONFIG, GRAPH, TOKENIZER, ModelFolder
from biasly.detect.labels import Label, family
from biasly.detect.thresholds import Thresholds
from biasly.errors import BiaslyError
from biasly.files import atomic_write

_SUFFIX = "-adapted-"


def adaptations(path: Path) -> dict[Label, Any]:
    """What has been done to each label of the model at this path, if it is an adapted one."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads((path / CONFIG).read_bytes())["adapted"])
    return {}


def check_folders(source: ModelFolder, label: Label, output: Path) -> None:
    """Refuse, before any work, a model that cannot be adapted or a folder that is not for it."""
    if earlier := adaptations(source.path).get(label):
        raise BiaslyError(
            f"{source.id} is already adapted for {label}, so it may have seen these rows.\n"
            f"Start again from {earlier['from']}, with your old labels and your new ones."
        )
    held = {file.name for file in output.iterdir()} if output.exists() else set()
    if held and not (adaptations(output) and held <= {CARD, CONFIG, GRAPH, TOKENIZER}):
        raise BiaslyError(f"{output} holds other files. Name a new folder, or an adapted model's.")
    if output.resolve() == Path.cwd() or os.path.ismount(output):
        raise BiaslyError(f"{output} is in use, and cannot be replaced. Name a folder inside it.")
    output.resolve().parent.mkdir(parents=True, exist_ok=True)


def write_folder(
    source: ModelFolder,
    thresholds: Thresholds,
    rows: Rows,
    outcome: Outcome,
    card: Sequence[str],
    output: Path,
) -> str:
    """Return the new model's id. A failure leaves `output` as it was."""
    graph, label, adjustment = Graph(source), rows.label, outcome.adjustment
    config, related = graph.config, family(label, source.labels)
    if correction := adjustment.correction:
        graph.correction[:, graph.column(label)] = correction.column
        # An exit knows nothing of the correction, and would clear texts that it raises.
        if correction.ceiling and (exits := config.get("exits")):
            bounds = graph.constant(BOUNDS, "<f4", (len(exits), len(next(iter(exits.values())))))
            bounds[:] = 0
            config["exits"] = dict(zip(exits, bounds.tolist(), strict=True))
    if outcome.chosen == "threshold":
        thresholds = thresholds.overridden({label: adjustment.threshold})
    config["thresholds"] = thresholds.by_label
    config["exit_thresholds"] = dict(source.exit_thresholds)
    rates = config.get("error_rates", {})
    config["error_rates"] = {name: rates[name] for name in rates if name not in related}
    record = {"from": source.id, "method": outcome.chosen, "rows": len(rows.truths)}
    config["adapted"] = {**config.get("adapted", {}), label: record}
    config["sha256"][GRAPH] = hashlib.sha256(graph.data).hexdigest()
    digest = hashlib.sha256(json.dumps([config["sha256"], config["thresholds"]]).encode())
    config["id"] = f"{source.id.partition(_SUFFIX)[0]}{_SUFFIX}{digest.hexdigest()[:8]}"

    with atomic_write(output.resolve()) as draft:
        draft.mkdir()
        (draft / GRAPH).write_bytes(graph.data)
        shutil.copyfile(source.path / TOKENIZER, draft / TOKENIZER)
        (draft / CONFIG).write_text(json.dumps(config, indent=2) + "\n", "utf-8")
        heading = [
            f"# {config['id']}",
            "",
            f"`biasly adapt` made this model from {source.id}, whose card gives its training "
            "data, licences and limits. It holds none of the texts that it was adapted to.",
        ]
        (draft / CARD).write_text("\n".join([*heading, "", "```text", *card, "```", ""]), "utf-8")
    return str(config["id"])
