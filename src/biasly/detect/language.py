"""Tells a text's language. It is advice: every text is scored, whatever this says."""

import re
from functools import cache

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

_SAMPLE = 500  # code points; a long text is judged by its start
_MIN_WORDS, _MIN_PROBABILITY = 3, 0.95
# Links, handles, words with digits and s p a c e d letters, which would pass for foreign words.
_NOT_WORDS = re.compile(r"https?://\S+|[@#&]\w+|\b\w*\d\w*|\b(?:[a-z]\W){3,}")
_LOOK_ALIKES = re.compile("[a-z][\\u0370-\\u058f]|[\\u0370-\\u058f][a-z]")  # a disguised word
_OTHER_SCRIPT = re.compile("[\u0370-\u1bff\u2e80-\ud7ff]")
_WORD = re.compile(r"[^\s\x00-@\[-`{-\xbf\u2000-\u2bff\U0001f000-\U0001faff]+")  # with its marks
# Common in English and rare in other languages. They settle most texts with no model to load.
_ENGLISH = set(
    """about all and are been but can did don from get good got had have him his how it just know
    like love more much not now one our out people really she should some thank thanks that the
    their them there they think this too very were what when who why with would you your""".split()
)
_ENGLISH_SHARE = 0.12
# Most comments are in one of these, so a short one is not taken for a rarer neighbour's.
_COMMON = "ar cs de en es fr hi id it ja ko nl pl pt ru sv tr zh".split()
_COMMON_LOG_ODDS = 20
UNDETERMINED = "und"


def detect_language(text: str) -> str | None:
    """An ISO 639-1 code, UNDETERMINED if only the script is known, or None if nothing is."""
    sample = _NOT_WORDS.sub(" ", text[:_SAMPLE].lower())
    words, is_other_script = _WORD.findall(sample), False
    if _OTHER_SCRIPT.search(sample):
        words = [word for word in words if not _LOOK_ALIKES.search(word)]
        is_other_script = sum(map(_is_other_script, words)) > len(words) / 2
    if len(words) < _MIN_WORDS and not is_other_script:
        return None
    english = sum(map(_ENGLISH.__contains__, words))
    if not is_other_script and english >= _ENGLISH_SHARE * len(words):
        return "en"
    language, probability = _identifier().classify(" ".join(words))
    if probability >= _MIN_PROBABILITY:
        return str(language)
    return UNDETERMINED if is_other_script else None


class _Identifier(LanguageIdentifier):  # type: ignore[misc]
    def nb_classprobs(self, counts: np.ndarray) -> np.ndarray:
        """Over the text's own n-grams. The whole product would wake BLAS's threads."""
        (present,) = counts.nonzero()
        return np.asarray(counts[present] @ self.nb_ptc[present] + self.nb_pc)


@cache
def _identifier() -> LanguageIdentifier:
    identifier = _Identifier.from_pickled_model(MODEL_FILE, norm_probs=True)
    identifier.nb_pc += _COMMON_LOG_ODDS * np.isin(identifier.nb_classes, _COMMON)
    return identifier


def _is_other_script(word: str) -> bool:
    return bool(_OTHER_SCRIPT.match(min(word)))
