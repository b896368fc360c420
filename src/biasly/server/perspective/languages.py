"""Compares the languages that a request names with those that the model reads."""

import re
from collections.abc import Sequence

from biasly.detect.language import UNDETERMINED, detect_language

_UNSPECIFIED = ("", UNDETERMINED)


def refused_languages(named: Sequence[str], text: str, supported: Sequence[str]) -> list[str]:
    """The codes that make a request fail, which are none if it is to be scored."""
    refused = [code[:35] for code in named if _language(code) not in (*supported, *_UNSPECIFIED)]
    if 0 < len(refused) < len(named):
        # A bilingual site names both of its languages, and the text shows which one applies.
        detected = detect_language(text)
        # Of an undetermined language, all that is known is that its script is not English's.
        may_be_supported = detected == UNDETERMINED and set(supported) != {"en"}
        if detected in (None, *supported) or may_be_supported:
            return []
    return refused


def assumed_language(named: Sequence[str], supported: Sequence[str]) -> str:
    """For a text that is too short to tell. Perspective's clients expect a language every time."""
    return next((code for code in map(_language, named) if code in supported), supported[0])


def _language(code: str) -> str:
    """Without its region or script: pt for pt-BR."""
    language = re.split("[-_]", code, maxsplit=1)[0].lower()
    return "en" if language == "eng" else language
