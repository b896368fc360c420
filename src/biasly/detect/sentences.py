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
_LOOK_BACK = 8  # code points: more than the longest boundary or abbreviation
_UP_TO_LAST_SPACE = re.compile(rf".+[{SPACES}]", re.DOTALL)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

Offsets = tuple[int, int]


def without_lone_surrogates(text: str) -> str:
    """JSON can hold half an emoji, and libraries that work in UTF-8 refuse it."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def split_sentences(text: str, rule: str = RULE) -> Iterator[Offsets]:
    """Start and end of each sentence. Only white space falls between them."""
    return Splitter(rule).add(text, is_last=True)


class Splitter:
    """Finds the same sentences in a text however it is cut into chunks."""

    def __init__(self, rule: str = RULE) -> None:
        self._boundary, self._abbreviation = BOUNDARIES[rule], _ABBREVIATIONS[rule]
        self._text, self._dropped = "", 0  # the text's end, and how many code points precede it
        self._start = 0  # of the open sentence, or of what is left of it
        self._searched = 0  # no boundary that is still to be found starts before this
        self._is_unpunctuated = False

    def add(self, chunk: str, is_last: bool = False) -> Iterator[Offsets]:
        """The sentences that no later chunk can change."""
        text = self._text = self._text + chunk
        for boundary in self._boundary.finditer(text, self._searched):
            end = boundary.end()
            if end == len(text) and not is_last:  # more closing marks may follow
                break
            self._searched = end
            if not self._abbreviation.search(text, max(0, end - _LONGEST_ABBREVIATION), end):
                yield from self._close(end)
        if is_last:
            yield from self._close(len(text))
        elif len(text) - self._start > (PIECE if self._is_unpunctuated else MAX_SENTENCE):
            yield from self._cut(len(text))
        if self._searched < len(text) - _LOOK_BACK:
            self._searched = len(text) - _LOOK_BACK
        if self._start > MAX_SENTENCE:  # so that a chunk costs no more late in a long text
            done = min(self._start, self._searched) - _LOOK_BACK
            self._text, self._dropped = text[done:], self._dropped + done
            self._start, self._searched = self._start - done, self._searched - done

    def _close(self, end: int) -> Iterator[Offsets]:
        yield from self._cut(end)
        yield from self._take(end)
        self._is_unpunctuated = False

    def _cut(self, end: int) -> Iterator[Offsets]:
        """If the open sentence is too long, all its pieces but the last."""
        start, end = _trim(self._text, self._start, end)
        if not self._is_unpunctuated:
            self._start, self._is_unpunctuated = start, end - start > MAX_SENTENCE
        while self._is_unpunctuated and start < end and end - self._start > PIECE:
            words = _UP_TO_LAST_SPACE.match(self._text, self._start, self._start + PIECE)
            yield from self._take(words.end() if words else self._start + PIECE)

    def _take(self, end: int) -> Iterator[Offsets]:
        first, last = _trim(self._text, self._start, end)
        self._start = end
        if first < last:
            yield self._dropped + first, self._dropped + last


def _trim(text: str, start: int, end: int) -> Offsets:
    kept = text[start:end].lstrip(SPACES)
    start = end - len(kept)
    return start, start + len(kept.rstrip(SPACES))
