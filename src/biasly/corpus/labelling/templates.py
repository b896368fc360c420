"""Renders the labelling page and Label Studio's config, which ask the same questions."""

from biasly.corpus.judgement import FIRST_BIASED_SCORE, KINDS
from biasly.detect.labels import LABELS
from biasly.measures.votes import CONFIDENCES
from biasly.pages.template import render_template


def render_form(template: str) -> str:
    taken = set("fgku")  # the page's other shortcuts
    shortcuts = {}
    for kind in sorted(KINDS, key=lambda kind: kind in LABELS):  # "other" always gets its O
        shortcuts[kind] = next((letter for letter in kind if letter not in taken), "")
        taken.add(shortcuts[kind])
    return render_template(
        "biasly.corpus.labelling",
        {},
        template,
        scores=["Harmless", "Rude", "Stereotype", "Derogation", "Dehumanising", "Threat"],
        confidences=CONFIDENCES,
        kinds={kind: shortcuts[kind] for kind in KINDS},
        labels=LABELS,
        first_biased_score=FIRST_BIASED_SCORE,
    )
