"""The part of a model card that an export can write: the facts in config.json, for people."""

from typing import Any

CARD = "README.md"


def describe(config: dict[str, Any]) -> str:
    recipe = config["recipe"]
    lines = [
        f"# {config['id']}",
        "",
        f"A Biasly model, trained from {recipe['model']['name']} on: "
        f"{', '.join(recipe['corpora'])}. Biasly's `docs/corpora.md` credits their authors and "
        "gives their licences. `config.json` holds the whole recipe.",
        "",
        "Figures are from the development splits that also chose the thresholds.",
        "",
        "| Label | Threshold | Precision | Recall | False alarms | Base rate | Rows |",
        "|---|---|---|---|---|---|---|",
    ]
    for label, rates in config["error_rates"].items():
        lines.append(
            f"| {label} | {config['thresholds'][label]} | {rates['precision']:.1%} "
            f"| {rates['recall']:.1%} | {rates['false_alarm_rate']:.1%} "
            f"| {config['calibration']['base_rates'][label]:.1%} | {rates['rows']:,} |"
        )
    return "\n".join([*lines, ""])
