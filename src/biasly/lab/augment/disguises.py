"""The ways in which people respell words to get past a filter."""

import re
from collections.abc import Callable
from random import Random

_WORD = re.compile(r"[A-Za-z]{4,}")
_LEET = {"a": "4@", "e": "3", "i": "1!", "l": "1|", "o": "0", "s": "5$", "t": "7", "g": "9"}
_LOOK_ALIKES = dict(zip("aceiopsxy", "асеіорѕху", strict=True))
_ACCENTS = {"a": "áàä", "e": "éè", "i": "íï", "o": "óö", "u": "úü"}
_NEUTRAL_EMOJI = "😂😊🙂👍🔥✨😅🤷👀💯😎🎉"


def _substitute(word: str, choices: dict[str, str], random: Random) -> str:
    return "".join(
        random.choice(choices[letter]) if letter in choices and random.random() < 0.6 else letter
        for letter in word
    )


def _misspell(word: str, random: Random) -> str:
    at = random.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    return head + random.choice(
        [tail, "*" + tail, letter * 3 + tail, tail[0] + letter + tail[1:], " " + letter + tail]
    )


RESPELLINGS: dict[str, Callable[[str, Random], str]] = {
    "leetspeak": lambda word, random: _substitute(word, _LEET, random),
    "look-alikes": lambda word, random: _substitute(word, _LOOK_ALIKES, random),
    "spacing": lambda word, random: random.choice("  .-").join(word),
    "zero-width": lambda word, random: "\u200b".join(word),
    "misspelling": _misspell,
    "accents": lambda word, random: _substitute(word, _ACCENTS, random),
    "emoji": lambda word, random: f"{word} {random.choice(_NEUTRAL_EMOJI)}",
}


def respell(text: str, kind: str, share: float, random: Random) -> str:
    """Respell about `share` of the words of four letters or more."""
    return _WORD.sub(
        lambda word: RESPELLINGS[kind](word[0], random) if random.random() < share else word[0],
        text,
    )


def disguise(text: str, random: Random) -> str:
    """One disguise at random, among those that the tokenizer cannot wholly undo."""
    kind = random.choice(
        ["leetspeak", "misspelling"] * 2 + ["spacing", "emoji", "joining", "accents"]
    )
    if kind == "joining":
        return re.sub(" ", lambda _: "" if random.random() < 0.2 else " ", text)
    most = 1.0 if kind in ("leetspeak", "spacing") else 0.7
    return respell(text, kind, random.uniform(0.1, most), random)
