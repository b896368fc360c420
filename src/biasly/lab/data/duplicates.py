"""Recognises the same text in two corpora, however each one tokenised or masked it."""

import re
import unicodedata

_MASKED = re.compile(r"https?://\S+|@\w+|^rt\b")
# Emoji stay: two HatemojiBuild rows may differ in nothing else.
_NOT_CONTENT = re.compile(r"[^a-z\u0370-\u1fff\u2190-\ud7ff\U0001f000-\U0001faff]+")


def text_key(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).lower()
    return _NOT_CONTENT.sub("", _MASKED.sub("", plain)) or plain
