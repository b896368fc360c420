"""A normaliser for an uncased WordPiece tokenizer, which undoes disguised spellings.

Every step lives in tokenizer.json, so Python and the browser share it. The patterns must mean
the same to Oniguruma and to JavaScript, which rules out \\b, \\s and \\w.
"""

import json
import unicodedata
from collections import defaultdict
from string import ascii_lowercase

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

from biasly.errors import BiaslyError

# Whole blocks, assigned or not, so that the vocabulary is the same on every Python.
_EMOJI_BLOCKS = [
    (0x2600, 0x27BF),
    (0x2B50, 0x2B55),
    (0x1F300, 0x1F64F),
    (0x1F680, 0x1F6FF),
    (0x1F7E0, 0x1F7EB),
    (0x1F900, 0x1F9FF),
    (0x1FA70, 0x1FAFF),
]
EMOJI = [chr(point) for first, last in _EMOJI_BLOCKS for point in range(first, last + 1)]

# Cyrillic, Greek, Armenian and stroked letters, which NFKD leaves alone.
_OTHER_SCRIPTS = {
    "a": "аАαΑɑ",
    "b": "ВЬьвΒβ",
    "c": "сСϲϹ¢",
    "d": "ԁđĐ",
    "e": "еЕΕεєЄ",
    "g": "ɡԌց",
    "h": "һҺНнΗհħ",
    "i": "іІιΙıɩӀ",
    "j": "јЈϳ",
    "k": "кКκΚ",
    "l": "ӏłŁ",
    "m": "мМΜ",
    "n": "Νηոп",
    "o": "оОοΟσօøØ",
    "p": "рРρΡ",
    "q": "ԛԚ",
    "r": "гя",
    "s": "ѕЅ",
    "t": "тТτΤ",
    "u": "υս",
    "v": "νѵѴ",
    "w": "ԝԜѡωш",
    "x": "хХχΧ",
    "y": "уУүҮΥγ",
    "z": "Ζ",
}
_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡхʏᴢ"
_BOXED_ALPHABETS = (0x1F150, 0x1F170, 0x1F1E6)  # the last also spells flags
_LEET = {"0": "o", "1": "i", "3": "e", "4": "a", "5": "s", "7": "t", "$": "s", "@": "a"}

_LETTER = "[a-z]"
_LEET_RUN = "[013457$@]{0,2}"
_GAP = "[ .*_-]"
_LONE_NEXT = "[a-z](?![a-z'])"
# A gap within three or more lone letters: "w o r d", "w.o.r.d".
_SPACING = (
    f"{_GAP}(?={_LONE_NEXT})(?<={_LETTER}{_GAP})(?<![a-z']..)"
    f"(?:(?=.{_GAP}{_LONE_NEXT})|(?<={_LETTER}{_GAP}..)(?<![a-z']....))"
)


def with_normaliser(original: Tokenizer) -> Tokenizer:
    """A copy that sees through disguises and has a token for each emoji."""
    spec = json.loads(original.to_str())
    if spec["model"]["type"] != "WordPiece" or original.normalizer.normalize_str("A") != "a":
        raise BiaslyError(
            "model.undisguise needs an uncased WordPiece tokenizer, such as BERT's or MiniLM's.\n"
            "Set it to false for this encoder."
        )
    spec["added_tokens"] = []  # or a "[SEP]" typed by a user would act as one
    vocabulary = spec["model"]["vocab"]
    for emoji in EMOJI:
        vocabulary.setdefault(emoji, len(vocabulary))
    tokenizer = Tokenizer.from_str(json.dumps(spec))
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.NFKD(),
            _replace("[\u115f\u1160\u2800]", ""),  # invisible, though not control characters
            *(_replace(f"[{glyphs}]", letter) for letter, glyphs in _homoglyphs().items()),
            _replace("Σ", "σ"),  # JavaScript would lower a word's last one to ς
            normalizers.BertNormalizer(strip_accents=True, lowercase=True),
            _replace("[‘’`]", "'"),
            _replace("[“”]", '"'),
            _replace("https?://[!-~]+", " url "),
            *(_replace(_leet(sign), letter) for sign, letter in _LEET.items()),
            _replace(_SPACING, ""),
            _replace(r"([^k0-9 ])(?=\1\1)", ""),  # "soooo" is "soo"; three k's are a name
        ]
    )
    emoji_class = "".join(f"{chr(first)}-{chr(last)}" for first, last in _EMOJI_BLOCKS)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.BertPreTokenizer(),
            # One unknown symbol would turn the whole word that it touches into [UNK].
            pre_tokenizers.Split(Regex(rf"[{emoji_class}\p{{So}}]"), "isolated"),
        ]
    )
    return tokenizer


def emoji_name(emoji: str) -> str:
    return unicodedata.name(emoji, "symbol").lower().removeprefix("emoji modifier ")


def _replace(pattern: str, content: str) -> normalizers.Replace:
    return normalizers.Replace(Regex(pattern), content)


def _homoglyphs() -> dict[str, str]:
    homoglyphs = defaultdict(str, _OTHER_SCRIPTS)
    for index, letter in enumerate(ascii_lowercase):
        homoglyphs[letter] += _SMALL_CAPITALS[index]
        homoglyphs[letter] += "".join(chr(first + index) for first in _BOXED_ALPHABETS)
    return homoglyphs


def _leet(sign: str) -> str:
    """The sign where it stands for a letter, and not in "1st", "covid19" or "@name"."""
    pattern = f"[{sign}]"
    inside = f"(?<={_LETTER}{_LEET_RUN}{pattern})(?={_LEET_RUN}{_LETTER})"
    if sign == "@":
        return pattern + inside
    first = f"(?<![0-9]{pattern})(?={_LEET_RUN}{_LETTER}{{3}})"
    last = f"(?<={_LETTER}{{2}}{pattern})(?![0-9])"
    return f"{pattern}(?:{inside}|{first}|{last})"
