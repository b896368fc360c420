"""Maps Perspective's attributes to a model's labels."""

from biasly.detect.labels import LABELS, Label, LabelSpec, LabelTable
from biasly.server.errors import ApiError

# Perspective's other attributes. These are unsupported, where any other name is unknown.
_OTHER_ATTRIBUTES = """FLIRTATION ATTACK_ON_AUTHOR ATTACK_ON_COMMENTER INCOHERENT INFLAMMATORY
    LIKELY_TO_REJECT SPAM UNSUBSTANTIAL AFFINITY COMPASSION CURIOSITY NUANCE PERSONAL_STORY
    REASONING RESPECT""".split()


def attribute_names(label: Label, spec: LabelSpec) -> tuple[str, ...]:
    return spec.perspective or (label.upper(),)


def label_for(attribute: str, labels: LabelTable) -> Label | None:
    """Returns None for a known attribute that this model does not score."""
    base = attribute.partition("@")[0].removesuffix("_EXPERIMENTAL")  # "@6" pins a version
    for label, spec in (*reversed(list(labels.items())), *LABELS.items()):  # the model's own first
        if base in attribute_names(label, spec):
            return label if label in labels else None
    if base not in _OTHER_ATTRIBUTES:
        raise ApiError(f"Unknown requested attribute: {attribute[:80]}")
    return None
