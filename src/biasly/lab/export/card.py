"""Writes the top of a model card from the facts in config.json."""

from pathlib import Path
from typing import Any

_MIN_RELIABLE_ROWS = 30
_MARK = "<!-- An export rewrites what is above this line, and keeps what is below. -->"


def updated_card(config: dict[str, Any], earlier: Path) -> str:
    kept = earlier.read_text("utf-8").partition(_MARK)[2] if earlier.exists() else "\n"
    return f"{_describe(config)}\n{_MARK}{kept}"


def _describe(config: dict[str, Any]) -> str:
    recipe = config["recipe"]
    corpora, earlier = dict(recipe["corpora"]), recipe
    while earlier := (earlier.get("start") or {}).get("experiment"):
        corpora |= earlier["corpora"]
    origin = recipe["model"].get("name") or f"a new {recipe['model']['encoder']} encoder"
    lines = [
        f"# {config['id']}",
        "",
        f"A Biasly model, trained from {origin} on: "
        f"{', '.join(corpora)}. Biasly's `docs/corpora.md` credits the public ones "
        "and gives their licences. `config.json` holds the whole recipe.",
        "",
        "These figures are from held-out rows, which chose neither the epoch nor the thresholds. "
        "Where a label is rarer than its base rate, precision is lower and scores run high.",
        "",
        *error_table(config),
    ]
    return "\n".join([*lines, ""])


def error_table(config: dict[str, Any]) -> list[str]:
    lines = [
        "| Label | Threshold | Precision | Recall | False alarms | Base rate | Rows |",
        "|---|---|---|---|---|---|---|",
    ]
    for label, rates in config["error_rates"].items():
        lines.append(
            f"| {label} | {config['thresholds'][label]} | {rates['precision']:.1%} "
            f"| {rates['recall']:.1%} | {rates['false_alarm_rate']:.1%} "
            f"| {config['calibration']['base_rates'][label]:.1%} | {rates['rows']:,} |"
        )
    if rough := [
        label
        for label, rates in config["error_rates"].items()
        if rates["rows"] * config["calibration"]["base_rates"][label] < _MIN_RELIABLE_ROWS
    ]:
        lines += [
            "",
            f"Under {_MIN_RELIABLE_ROWS} of those rows have {' or '.join(rough)}, so the threshold "
            "and the figures are rough. Label more rows before you rely on this model.",
        ]
    return lines
