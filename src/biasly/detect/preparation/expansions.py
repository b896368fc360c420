"""More tokens for each word, so that a graph that takes only token ids can still see them."""

from itertools import pairwise

PADDING = "[PAD]"
LETTER_MARK = "§"
LETTERS_IN_WORD = 14


def with_bigrams(text: str) -> str:
    words = text.split()
    return " ".join([*words, *map("▁".join, pairwise(words))])


def spelled(text: str) -> str:
    """Each word, then its letters, cut or padded so that every word is as many tokens."""
    tokens = []
    for word in text.split():
        letters = [LETTER_MARK + letter for letter in word[:LETTERS_IN_WORD]]
        tokens += [word, *letters, *[PADDING] * (LETTERS_IN_WORD - len(letters))]
    return " ".join(tokens)
