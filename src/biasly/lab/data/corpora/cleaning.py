"""Undoes the tokenisation and masks by which a model could recognise a corpus."""

import html
import re

_UNTOKENISE = [
    (re.compile(r" @([-,.])@ "), r"\1"),
    (re.compile(r'" (.*?) "'), r'"\1"'),
    (re.compile(r" ([.,;:!?%)\]]|'(?:s|t|re|ve|ll|d|m)?(?!\w))"), r"\1"),
    (re.compile(r"([(\[$£]) "), r"\1"),
]
_HANDLES = re.compile(r"(?:(?:<handle replaced>|@anonymized_account|@USER\b|@user\b) *)+")
_RETWEET = re.compile(r"^rt (?:@\w+:? )?", re.IGNORECASE)


def untokenise(text: str) -> str:
    for pattern, replacement in _UNTOKENISE:
        text = pattern.sub(replacement, text)
    return text


def clean_tweet(text: str) -> str:
    """The tweet without HTML entities or a retweet's prefix, and with one mask for handles."""
    return _RETWEET.sub("", _HANDLES.sub("@user ", html.unescape(text)).strip())
