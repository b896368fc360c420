"""Which of Perspective's attributes we answer, and with which score."""

from collections.abc import Collection

from biasly.detect.labels import Label
from biasly.server.refusal import Refusal

_SCORED_AS: dict[str, Label] = {
    "TOXICITY": "toxicity",
    "TOXICITY_FAST": "toxicity",
    "IDENTITY_ATTACK": "hate",
    # Biasly's own.
    "HATE": "hate",
    "RACISM": "racism",
    "SEXISM": "sexism",
}
_NOT_SCORED = set(
    """SEVERE_TOXICITY INSULT PROFANITY THREAT SEXUALLY_EXPLICIT FLIRTATION
    ATTACK_ON_AUTHOR ATTACK_ON_COMMENTER INCOHERENT INFLAMMATORY LIKELY_TO_REJECT OBSCENE SPAM
    UNSUBSTANTIAL AFFINITY COMPASSION CURIOSITY NUANCE PERSONAL_STORY REASONING RESPECT""".split()
)


def label_of(attribute: str, labels: Collection[Label]) -> Label | None:
    """None for an attribute that Perspective has and this model does not score."""
    base = attribute.partition("@")[0].removesuffix("_EXPERIMENTAL")  # "@6" pins a version
    if base not in _SCORED_AS and base not in _NOT_SCORED:
        raise Refusal(f"Unknown requested attribute: {attribute[:80]}")
    label = _SCORED_AS.get(base)
    return label if label in labels else None


def scored_attributes(labels: Collection[Label]) -> list[str]:
    """The first name for each of a model's labels."""
    return [next(name for name in _SCORED_AS if _SCORED_AS[name] == label) for label in labels]
