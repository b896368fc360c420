"""Adds the served model's labels and languages to the OpenAPI document."""

import json
from collections.abc import Sequence
from typing import Any

from biasly.detect.labels import LabelTable
from biasly.server.openai import category_rules
from biasly.server.perspective.attributes import attribute_names, label_for

_TABLE_HEAD = "| Label | Meaning | Parent | Perspective | OpenAI |\n|---|---|---|---|---|"


def with_model(
    document: dict[str, Any], labels: LabelTable, languages: Sequence[str]
) -> dict[str, Any]:
    rows, rules = [_TABLE_HEAD], category_rules(labels)
    for label, spec in labels.items():
        attributes = ", ".join(attribute_names(label, spec))
        categories = ", ".join(name for name, rule in rules.items() if label in rule.labels)
        meaning = " ".join(spec.meaning.replace("|", "\\|").split())
        rows.append(f"| {label} | {meaning} | {spec.parent or ''} | {attributes} | {categories} |")
    if not label_for("TOXICITY", labels):  # the examples ask for it, so give them another
        substitute = attribute_names(*next(iter(labels.items())))[0]
        document = json.loads(json.dumps(document).replace("TOXICITY", substitute))
    introduction = (
        f"The model reads these languages: {', '.join(languages)}. It scores these labels."
    )
    document["info"]["description"] = "\n".join([introduction, "", *rows])
    schemas, names_schema = document["components"]["schemas"], {"enum": list(labels)}
    schemas["FeedbackRequest"]["properties"]["labels"]["items"] |= names_schema
    for name in ("CheckRequest", "RedactRequest"):
        schemas[name]["properties"]["thresholds"]["anyOf"][0]["propertyNames"] = names_schema
    return document
