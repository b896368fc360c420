"""What our page and Label Studio's config both ask."""

from typing import Any

from biasly.corpus.answers import FIRST_BIASED_SCORE, KINDS
from biasly.measures.votes import CONFIDENCES
from biasly.pages.template import render_template

_ASKED: dict[str, Any] = {
    "scores": ["Harmless", "Rude", "Stereotype", "Derogation", "Dehumanising", "Threat"],
    "confidences": CONFIDENCES,
    "kinds": KINDS,
    "first_biased_score": FIRST_BIASED_SCORE,
}


def filled(template: str) -> str:
    return render_template("biasly.corpus.labelling", {}, template, **_ASKED)
