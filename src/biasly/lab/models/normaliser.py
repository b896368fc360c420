"""Rewrites a tokenizer so that it drops handles and links, and reads disguised words plainly.

Every step lives in tokenizer.json, so Python and the browser share it. The patterns must mean
the same to Oniguruma and to JavaScript, which rules out \\b, \\s and \\w.
"""

import json
import unicodedata
from string import ascii_lowercase

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

from biasly.detect.sentences import BLANKS, SPACES
from biasly.errors import BiaslyError
from biasly.lab.models.pruning import WORD_START, lowered_pieces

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

# Cyrillic, Greek and Armenian letters. They are disguises only in a word that has Latin ones too.
_OTHER_SCRIPTS = {
    "a": "аАαΑɑ",
    "b": "ВЬьвΒβ",
    "c": "сСϲϹ",
    "d": "ԁ",
    "e": "еЕΕεєЄ",
    "g": "ɡԌց",
    "h": "һҺНнΗհ",
    "i": "іІιΙɩӀ",
    "j": "јЈϳ",
    "k": "кКκΚ",
    "l": "ӏ",
    "m": "мМΜ",
    "n": "Νηոп",
    "o": "оОοΟσօ",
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
_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡ×ʏᴢ"
_BOXED_ALPHABETS = (0x1F150, 0x1F170, 0x1F1E6)  # the last also spells flags
_LEET = {"0": "o", "1": "i", "3": "e", "4": "a", "5": "s", "7": "t", "$": "s", "@": "a"}

_LETTER = "[a-z]"
_LEET_RUN = "[013457$@]{0,2}"
_GAP = "[ .*_-]"
_IN_WORD = "[a-zß-ɏ']"
_LONE_NEXT = f"[a-z](?!{_IN_WORD})"
# A gap within three or more lone letters: "w o r d", "w.o.r.d".
_SPACING = (
    f"{_GAP}(?={_LONE_NEXT})(?<={_LETTER}{_GAP})(?<!{_IN_WORD}..)"
    f"(?:(?=.{_GAP}{_LONE_NEXT})|(?<={_LETTER}{_GAP}..)(?<!{_IN_WORD}....))"
)
_MIXED = "[A-Za-zͰ-֏]{0,12}"
_ONLY_CYRILLIC = "[бджзийлфцчщъыэюёБДЖЗИЙЛФЦЧЩЪЫЭЮЁ]"  # a word with one of these is Russian
_IN_LATIN_WORD = (
    f"(?:(?<=[A-Za-z]{_MIXED})|(?={_MIXED}[A-Za-z]))"
    f"(?<!{_ONLY_CYRILLIC}{_MIXED})(?!{_MIXED}{_ONLY_CYRILLIC})"
)
_INVISIBLE = r"[\p{Cc}\p{Cf}" "\u0300-\u036f\u0640\u064b-\u0652\ufe00-\ufe0f\ufffd]"
_LINK = r"(?:[Hh]ttps?://|www\.)[!-~]+"
_HANDLE = r"(?:@[A-Za-z0-9_][A-Za-z0-9_.@-]{0,60}|<@[!&]?[A-Z0-9]{1,24}>|/?u/[A-Za-z0-9_-]{1,30})"
# Handles go only where they open or close a sentence, or an "@" before each word would hide it all.
_HANDLES = (
    f"^ *(?:RT )?(?:{_HANDLE}[:,]? +){{1,50}}(?=[^@ ])"
    f"|^ *{_HANDLE} *$| {_HANDLE}(?<![.@-])(?=[.!?]* *$)"
)
_DATE = "[0-9]{1,4}[./-][0-9]{1,2}[./-][0-9]{1,4},? "
_TIME = (
    rf"^ *[(\[]?(?:{_DATE})?[0-9]{{1,2}}:[0-9]{{2}}(?::[0-9]{{2}})?(?: ?[AaPp][Mm])?[)\]]? (?:- )?"
)
_IN_HASHTAG = "(?<=#[A-Za-z0-9_]{1,100})"
_WORD_IN_HASHTAG = f"(?=[A-Z])(?:(?<=[a-z0-9])|(?<=[A-Z])(?=.[a-z])){_IN_HASHTAG}"
# Between capitalised words that are run together, but not within "aLtErNaTiNg" capitals.
_WORD_IN_CAMEL_CASE = "(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z][a-z])(?=[A-Z][a-z]{2})"
_EMOJI_SCORE = -12.0  # a log probability, as for a rare word


def with_normaliser(original: Tokenizer) -> Tokenizer:
    """A copy that sees through disguises and has a token for each emoji."""
    spec = json.loads(original.to_str())
    spec["added_tokens"] = []  # or a "[SEP]" typed by a user would act as one
    emoji_class = "".join(f"{chr(first)}-{chr(last)}" for first, last in _EMOJI_BLOCKS)
    # One unknown symbol would turn the whole word that it touches into the unknown token.
    symbols = pre_tokenizers.Split(Regex(rf"[{emoji_class}\p{{So}}]"), "isolated")
    model = spec["model"]
    if model["type"] == "Unigram":
        pieces = {piece: round(score, 3) for piece, (_, score) in lowered_pieces(spec).items()}
        model["vocab"] = list((pieces | {WORD_START + one: _EMOJI_SCORE for one in EMOJI}).items())
        lowering: normalizers.Normalizer = normalizers.Lowercase()
        splitting = [pre_tokenizers.WhitespaceSplit(), symbols, pre_tokenizers.Metaspace()]
    elif model["type"] == "WordPiece" and original.normalizer.normalize_str("A") == "a":
        for emoji in EMOJI:
            model["vocab"].setdefault(emoji, len(model["vocab"]))
        lowering = normalizers.BertNormalizer(strip_accents=True, lowercase=True)
        splitting = [pre_tokenizers.BertPreTokenizer(), symbols]
    else:
        raise BiaslyError(
            "model.undisguise needs a Unigram tokenizer, such as XLM-R's, or an uncased WordPiece "
            "one, such as BERT's.\nSet it to false for this encoder."
        )
    tokenizer = Tokenizer.from_str(json.dumps(spec))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splitting)
    tokenizer.normalizer = undisguising(lowering)
    return tokenizer


def undisguising(lowering: normalizers.Normalizer) -> normalizers.Normalizer:
    return normalizers.Sequence(
        [
            _replace(_one_of(SPACES[1:] + BLANKS + WORD_START), " "),
            normalizers.NFKC(),
            _replace(_INVISIBLE, ""),  # with stray accents, and Arabic's optional marks
            _replace(_LINK, " "),
            _replace(_TIME, ""),
            _replace(_HANDLES, ""),
            _replace(_WORD_IN_HASHTAG, "_"),
            _replace(rf"_{_IN_HASHTAG}|#(?=\p{{L}})", " "),
            _replace(_WORD_IN_CAMEL_CASE, " "),
            *(_replace(_look_alikes(letter), letter) for letter in ascii_lowercase),
            _replace("Σ", "σ"),  # JavaScript would lower a word's last one to ς
            _replace("İ", "i"),
            lowering,
            _replace(_one_of("‘’`"), "'"),
            _replace(_one_of("“”„"), '"'),
            *(_replace(_leet(sign), letter) for sign, letter in _LEET.items()),
            _replace(_SPACING, ""),
            _replace(r"([^k0-9 ])(?=\1\1)", ""),  # "soooo" is "soo"; three k's are a name
        ]
    )


def emoji_name(emoji: str) -> str:
    return unicodedata.name(emoji, "symbol").lower().removeprefix("emoji modifier ")


def _replace(pattern: str, content: str) -> normalizers.Replace:
    return normalizers.Replace(Regex(pattern), content)


def _one_of(characters: str) -> str:
    """Oniguruma skips ahead to one of these, but tries a non-ASCII class at every position."""
    return f"(?:{'|'.join(characters)})"


def _look_alikes(letter: str) -> str:
    index = ascii_lowercase.index(letter)
    always = _SMALL_CAPITALS[index].strip("×") + "".join(chr(at + index) for at in _BOXED_ALPHABETS)
    others = _OTHER_SCRIPTS.get(letter)
    return _one_of(always) + (f"|{_one_of(others)}{_IN_LATIN_WORD}" if others else "")


def _leet(sign: str) -> str:
    """The sign where it stands for a letter, and not in "1st", "covid19" or "@name"."""
    pattern = f"[{sign}]"
    inside = f"(?<={_LETTER}{_LEET_RUN}{pattern})(?={_LEET_RUN}{_LETTER})"
    if sign == "@":
        return pattern + inside
    first = f"(?<![0-9]{pattern})(?={_LEET_RUN}{_LETTER}{{3}})"
    last = f"(?<={_LETTER}{{2}}{pattern})(?![0-9])"
    return f"{pattern}(?:{inside}|{first}|{last})"
