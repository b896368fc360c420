"""What platforms and people put around a comment. None of it changes what the comment says."""

import re
from collections.abc import Callable
from random import Random

from biasly.lab.augment.word_lists import FIRST_NAMES

_SYLLABLES = """
    a ba bi bo chi da de do fa ga gu ha i ja ji ka ke ki ko ku la le li lo ma me mi mo mu na ne ni
    nko no nu o ola pa ra re ri ro sa se sha shi so ta te ti to tu u wa ya ye yo za zi
""".split()
_CODAS = [""] * 12 + ["n", "n", "n", "m", "r", "l", "k", "g", "s", "t"]
_LEAD_INS = """
    thanks for posting, with respect, good morning everyone, great article, hi all, honestly, sorry,
    just my opinion, love this, hope you are well, interesting point, please note, lol, imo, hey,
    thank you so much, to be fair, i appreciate the reply, well said, update
""".split(",")
_SIGN_OFFS = """
    have a nice day, thanks, cheers, lol, just saying, take care, kind regards, sent from my phone,
    see you tomorrow, haha, hope that helps, thanks for reading, tbh, anyway, (edited), peace
""".split(",")
_TOPICS = "news tbt monday opinion truth life 2024 weekend justsaying trending uk usa mood".split()


def any_name(random: Random) -> str:
    """A first name or a made-up one, so that a word that the model never saw means nothing."""
    if random.random() < 0.5:
        return random.choice(FIRST_NAMES)
    syllables = random.choices(_SYLLABLES, k=random.randint(2, 4))
    return "".join(part + random.choice(_CODAS) for part in syllables).capitalize()


def _handle(random: Random) -> str:
    return any_name(random).lower() + random.choice(["", "", "_uk", str(random.randint(1, 999))])


def _speaker(text: str, random: Random) -> str:
    name = random.choice(
        [any_name(random), _handle(random), f"{any_name(random)} {any_name(random)}"]
    )
    after = random.choice(
        [":", ":", ":", " -", " wrote:", f" {random.randint(2, 59)} min ago", " · 3h"]
    )
    return f"{name}{after} {text}"


def _mention(text: str, random: Random) -> str:
    words = text.split(" ")
    words.insert(random.randint(1, len(words)), f"@{_handle(random)}")
    return " ".join(words)


def as_hashtag(text: str) -> str:
    """A hashtag in capitalised words is split by the normaliser, but not one in lower case."""
    words = re.findall(r"\w+", re.sub("['’]", "", text))
    return f"#{''.join(words).lower()}" if 1 < len(words) <= 10 and text.isascii() else text


def _with_hashtags(text: str, random: Random) -> str:
    tags = " ".join(f"#{topic}" for topic in random.sample(_TOPICS, random.randint(1, 2)))
    return f"{text.rstrip('.!')} {tags}"


_SURROUNDINGS: list[Callable[[str, Random], str]] = [
    _speaker,
    _speaker,
    _mention,
    _with_hashtags,
    lambda text, random: f"{any_name(random)}, {text}",
    lambda text, random: f"{text.rstrip('.!')}, {any_name(random)}{random.choice(['', '.', '!'])}",
    lambda text, random: (
        f"{random.choice(_LEAD_INS).strip()}{random.choice([',', '', '.', '!'])} {text}"
    ),
    lambda text, random: f"{text}{random.choice(['', ','])} {random.choice(_SIGN_OFFS).strip()}",
    # Corpora differ in their punctuation, which must not give their labels away.
    lambda text, _: re.sub(r"[.,!?]+(?= |$)", "", text) or text,
    lambda text, _: text.rstrip(".!") if text.endswith((".", "!")) and text[1:] else f"{text}.",
    lambda text, _: text.rstrip(".!") if text.endswith((".", "!")) and text[1:] else f"{text}!",
]


def surround(text: str, random: Random) -> str:
    return random.choice(_SURROUNDINGS)(text, random)
