"""Notices text that is not English. It is advice: the text is scored all the same."""

import re

import pycld2

_SAMPLE = 2000  # code points; a long text is judged by its start
_WORD = re.compile(r"[^\W\d_]+")
_LINK_OR_HANDLE = re.compile(r"https?://\S+|[@#]\w+")


def foreign_language(text: str) -> str | None:
    """The language's code, or "und" if only its script is known. None if it may be English."""
    # Words alone: CLD2 refuses control characters, and takes handles for foreign words.
    words = _WORD.findall(_LINK_OR_HANDLE.sub(" ", text[:_SAMPLE]))
    reliable, _, ((_, language, *_), *_) = pycld2.detect(" ".join(words), isPlainText=True)
    if reliable:
        # CLD2 takes casual English for Scots.
        return None if language in ("en", "sco") else str(language)
    # Too short to identify, but its script can still tell.
    return "und" if sum(map(_is_other_script, words)) > len(words) / 2 else None


def _is_other_script(word: str) -> bool:
    return "\u0370" <= min(word) <= "\u1bff" or "\u2e80" <= min(word) <= "\ud7ff"
