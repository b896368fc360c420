"""Removes markup from a text, and replaces links, addresses and handles with placeholders."""

import html
import re
import unicodedata

from biasly.detect.sentences import without_lone_surrogates

_BREAK = re.compile(r"</?(?:br|p|div|li|blockquote)(?:[\s/][^<>]{0,500})?>", re.IGNORECASE)
# Only known tags are removed, since "<sarcasm>" and "<3" are text.
_TAG = re.compile(r"</?(?:a|b|i|u|s|em|strong|span|ul|ol|img)(?: \w+=[^<>]{0,2000})?>", re.I)
_ENTITY = re.compile(r"&(?:amp;)*+(?:#\d{1,7};|#x[\da-f]{1,6};|[a-z]{2,8};)?", re.IGNORECASE)
_R_ESCAPE = re.compile(r"<u\+(?:00)?((?:0[\da-f]|10)?[\da-f]{4})>", re.IGNORECASE)  # <U+00A0>
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]"
)
_PERSONAL = [
    (re.compile(r"\b(?:https?://|www\.)\S*[^\s.,!?)\"']", re.IGNORECASE), "[link]"),
    (re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[a-z]{2,}"), "[email]"),
    (re.compile(r"(?<![\w@])@+\w(?:[\w.-]{0,60}\w)?"), "@user"),
    (re.compile(r"(?<!\w)u/[\w-]{3,20}"), "u/user"),
]


def clean(text: str) -> str:
    text = _TAG.sub("", _BREAK.sub("\n", text))
    text = _R_ESCAPE.sub(lambda match: chr(int(match[1], 16)), _ENTITY.sub(_unescape, text))
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", without_lone_surrogates(text)))
    for pattern, placeholder in _PERSONAL:
        text = pattern.sub(placeholder, text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _unescape(entity: re.Match[str]) -> str:
    """Exports often escape an entity twice, as in &amp;amp;."""
    return html.unescape(entity[0].replace("amp;", ""))
