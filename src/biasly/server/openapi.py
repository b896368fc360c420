"""Adds the served model's labels to the OpenAPI document."""

import json
from typing import Any

from biasly.detect.labels import LabelTable
from biasly.server.perspective.attributes import attribute_names, label_for

_TABLE_HEAD = "| Label | Meaning | Parent | Perspective | OpenAI |\n|---|---|---|---|---|"


def with_labels(document: dict[str, Any], labels: LabelTable) -> dict[str, Any]:
    rows = [_TABLE_HEAD]
    for label, spec in labels.items():
        attributes, categories = ", ".join(attribute_names(label, spec)), ", ".join(spec.openai)
        meaning = " ".join(spec.meaning.replace("|", "\\|").split())
        rows.append(f"| {label} | {meaning} | {spec.parent or ''} | {attributes} | {categories} |")
    if not label_for("TOXICITY", labels):  # the examples ask for it, so give them another
        substitute = attribute_names(*next(iter(labels.items())))[0]
        document = json.loads(json.dumps(document).replace("TOXICITY", substitute))
    document["info"]["description"] = "\n".join(["The model scores these labels.\n", *rows])
    schemas, names_schema = document["components"]["schemas"], {"enum": list(labels)}
    schemas["FeedbackRequest"]["properties"]["labels"]["items"] |= names_schema
    for name in ("CheckRequest", "RedactRequest"):
        schemas[name]["properties"]["thresholds"]["anyOf"][0]["propertyNames"] = names_schema
    return document
