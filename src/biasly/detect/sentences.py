"""The rule that cuts text into sentences. It is small so that JavaScript can match it."""

import re
from collections.abc import Iterator

RULE = "punctuation-2"  # a model's config.json names the one that it was trained with
MAX_SENTENCE = 400  # code points; a longer sentence counts as unpunctuated
PIECE = 160  # code points in each piece of unpunctuated text

# Spelt out because Python and JavaScript disagree on what \s matches.
SPACES = (
    " \t\n\v\f\r\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
# They look like spaces, though Unicode files them as controls, letters or symbols.
BLANKS = "\x1c\x1d\x1e\x1f\u115f\u1160\u180e\u2800\u3164\uffa0"
UNSPACED = (
    "\u3005\u3040-\u30ff\u3400-\u9fff"  # ranges: Chinese and Japanese, written without spaces
)
BOUNDARIES = {
    "punctuation-1": re.compile(rf"[.!?…][\"'”’)\]]{{0,3}}(?=[{SPACES}])|[。！？\n\r\u2028\u2029]"),
    # It adds the blanks, Arabic's and Hindi's marks, and the closing marks of other languages.
    "punctuation-2": re.compile(
        rf"[.!?…؟۔।॥][\"'”’“»«)\]]{{0,3}}(?=[{SPACES}{BLANKS}])"
        r"|[。！？｡][。！？｡」』）】》”’]{0,5}|[\n\r\u2028\u2029]"
    ),
}
_SHORT_FORM = r"(?:[A-Za-z]|[MmDd]r|[Mm]r?s|[Ss]t|[JjSs]r|[Vv]s|Prof|Gov|Sen|Rep|Gen)\.\Z"
_ABBREVIATIONS = {
    "punctuation-1": re.compile(f"(?<![A-Za-z0-9'’]){_SHORT_FORM}"),
    "punctuation-2": re.compile(f"(?<![A-Za-zÀ-ɏ0-9'’]){_SHORT_FORM}"),  # "nación." has no initial
}
_LONGEST_ABBREVIATION = len("Prof.")
_UP_TO_LAST_SPACE = re.compile(rf".+[{SPACES}]", re.DOTALL)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

Offsets = tuple[int, int]


def without_lone_surrogates(text: str) -> str:
    """JSON can hold half an emoji, and libraries that work in UTF-8 refuse it."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def split_sentences(text: str, rule: str = RULE) -> Iterator[Offsets]:
    """Start and end of each sentence. Only white space falls between them."""
    start = 0
    for boundary in BOUNDARIES[rule].finditer(text):
        end = boundary.end()
        if not _ABBREVIATIONS[rule].search(text, max(0, end - _LONGEST_ABBREVIATION), end):
            yield from _pieces(text, start, end)
            start = end
    yield from _pieces(text, start, len(text))


def _pieces(text: str, start: int, end: int) -> Iterator[Offsets]:
    start, end = _trim(text, start, end)
    if end - start > MAX_SENTENCE:
        while end - start > PIECE:
            words = _UP_TO_LAST_SPACE.match(text, start, start + PIECE)
            cut = words.end() if words else start + PIECE
            piece = _trim(text, start, cut)
            if piece[0] < piece[1]:
                yield piece
            start = cut
        start, end = _trim(text, start, end)
    if start < end:
        yield start, end


def _trim(text: str, start: int, end: int) -> Offsets:
    kept = text[start:end].lstrip(SPACES)
    start = end - len(kept)
    return start, start + len(kept.rstrip(SPACES))
