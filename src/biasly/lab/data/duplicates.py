"""Recognises the same text in two corpora, however each one tokenised or masked it."""

import hashlib
import re
import unicodedata

_MASKED = re.compile(r"https?://\S+|@\w+|^rt\b")
# Emoji stay: two HatemojiBuild rows may differ in nothing else.
_NOT_CONTENT = re.compile(r"[^a-z\u0370-\u1fff\u2190-\ud7ff\U0001f000-\U0001faff]+")


def text_key(text: str) -> str:
    # Accents are dropped, but the Cyrillic short i is a letter of its own.
    plain = unicodedata.normalize("NFKD", text).lower().replace("\u0438\u0306", "\u0439")
    return _NOT_CONTENT.sub("", _MASKED.sub("", plain)) or plain


def row_id(text: str) -> str:
    """Names a corpus's row in the project's own data, which must not hold the row's text."""
    return hashlib.sha256(text_key(text).encode()).hexdigest()[:12]
