"""ERASeD's cleaning, after the recipe that the GloVe Twitter vectors were made with."""

import html
import re

_EYES, _NOSE = r"(?<!\w)[8:=;]", r"['`-]?"
_PIECES = {
    "url": r"(?:https?://|www\.)\S+",
    "user": r"@\w+",
    "heart": r"<3+",
    "smile": rf"{_EYES}{_NOSE}(?:\)+|[dD]+\b)|\({_NOSE}[:=;]",
    "lolface": rf"{_EYES}{_NOSE}[pP]+\b",
    "sadface": rf"{_EYES}{_NOSE}\(+",
    "neutralface": rf"{_EYES}{_NOSE}[/|\\](?!\w)",
    "number": r"\d+(?:[.,:/-]\d+)*",
    "hashtag": r"#\w+",
    "word": r"[^\W\d_]+?(?=(?i:n't)\b)|(?i:n't|(?<=\w)'(?:s|m|d|re|ve|ll))\b|[^\W\d_]+",
    "mark": r"\S",
}
_PIECE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PIECES.items()))


def clean(text: str) -> str:
    return " ".join(map(_token, _PIECE.finditer(html.unescape(text).replace("’", "'"))))


def _token(piece: re.Match[str]) -> str:
    kind, text = piece.lastgroup, piece[0]
    if kind == "hashtag":
        return f"<hashtag> {text[1:].lower()}"
    if kind == "word" and text.isupper() and text.isalpha() and len(text) > 1:
        return f"<allcaps> {text.lower()}"
    return text.lower() if kind in ("word", "mark") else f"<{kind}>"
