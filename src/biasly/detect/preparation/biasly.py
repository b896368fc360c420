"""The Biasly paper's cleaning, up to its Moses tokenisation."""

import html
import logging
import re
import unicodedata

from sacremoses import MosesTokenizer

logging.disable(logging.WARNING)  # it asks for a transliterator, which we do not use
import cleantext  # noqa: E402

logging.disable(logging.NOTSET)

_TAG_OR_ESCAPE = re.compile(r"</?[A-Za-z][^<>]*>")
_DIGITS_IN_A_WORD = re.compile(r"(?<=[a-z])\d+|(?<!\d)\d+(?=[a-z])")
_KEPT = re.compile(r"<(?:url|email|phone|cur|number|digit)>|[a-z]+")
_MOSES = MosesTokenizer("en")


def clean(text: str) -> str:
    text = unicodedata.normalize("NFKD", html.unescape(_TAG_OR_ESCAPE.sub(" ", text))).lower()
    text = "".join(
        character
        for character in text
        if character.isspace() or (character.isprintable() and not unicodedata.combining(character))
    )
    text = cleantext.replace_emails(cleantext.replace_urls(text, "<url>"), "<email>")
    text = cleantext.replace_phone_numbers(text, "<phone>")
    text = _DIGITS_IN_A_WORD.sub("<digit>", cleantext.replace_currency_symbols(text, "<cur>"))
    words = _KEPT.findall(cleantext.replace_numbers(text, "<number>"))
    tokens = _MOSES.tokenize(" ".join(words), escape=False)
    # Moses parts a placeholder's brackets, and its own protection stops at 1,000 of them.
    return " ".join(tokens).replace("< ", "<").replace(" >", ">")
