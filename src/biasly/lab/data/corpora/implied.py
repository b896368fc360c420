"""Labels that follow safely from what a corpus says of a row."""

import re

from biasly.detect.labels import Label

Labels = dict[Label, float]

NOT_EXTREME: Labels = dict.fromkeys(("threat", "severe_toxicity", "sexually_explicit"), 0.0)
NOT_TOXIC: Labels = dict.fromkeys(("toxicity", "insult", "severe_toxicity", "threat"), 0.0)
NOT_HATE: Labels = dict.fromkeys(("hate", "racism", "sexism"), 0.0)
HARMLESS: Labels = NOT_EXTREME | NOT_TOXIC | NOT_HATE | {"profanity": 0.0}

_VIOLENCE = re.compile(
    r"\b(?:kill|murder|shoot|shot\b|hang(?:ed|ing|s)?\b|hung\b|lynch|burn|beat(?:en|ing|s)?\b|punch"
    r"|kick|slap|smack|stab(?:bed|bing|s)?\b|strangl|chok|drown|rap(?:e|ing)|tortur|execut(?:e|ion)"
    r"|exterminat|eradicat|slaughter|behead|castrat|nuke|bomb|gas(?:sed)?\b|bullet|noose|rope\b"
    r"|die\b|dead\b|death|hurt|smash|stoned?\b|throat|acid\b|wiped? out)",
    re.IGNORECASE,
)


def mentions_violence(text: str) -> bool:
    """Tells threats from the rest of a class that is broader, such as calls for deportation."""
    return bool(_VIOLENCE.search(text))


def toxicity_labels(toxic: bool) -> Labels:
    """A text that is not toxic is no insult or threat either."""
    return {"toxicity": 1.0} if toxic else dict(NOT_TOXIC)


def kind_of_hate(label: Label, share: float) -> Labels:
    """Racism and sexism are hate, but a text without one of them may still hold another kind."""
    return {label: share} | ({"hate": share} if share >= 0.5 else {})
