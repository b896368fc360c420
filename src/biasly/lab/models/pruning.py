"""Prunes a multilingual Unigram vocabulary to the pieces that some languages use.

The normaliser lowers every text, so a piece with capitals takes its lower-case form. It keeps its
embedding, and a word such as "Frauen" stays one token.
"""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

from tokenizers import Tokenizer
from wordfreq import available_languages, get_frequency_dict

from biasly.errors import BiaslyError

WORD_START = "\u2581"
_SPECIAL_TOKENS = 4  # <s>, <pad>, </s> and <unk>
_WORDS, _TEXTS = 40_000, 60_000  # of each language, and of the training rows
_FIRST_LANGUAGE_WEIGHT = 12
_UNSPACED = {"ja", "ko", "zh"}  # their lists' words are mostly found inside longer runs
_CORPUS_WEIGHT = 2


def lowered_pieces(spec: dict[str, Any]) -> dict[str, tuple[int, float]]:
    """For each lower-case piece, the id and the log probability of its commonest form."""
    pieces: dict[str, tuple[int, float]] = {}
    for token_id, (piece, score) in enumerate(spec["model"]["vocab"]):
        # In capitals, a special token cannot be typed.
        name = piece.upper() if token_id < _SPECIAL_TOKENS else piece.replace("İ", "i").lower()
        if name not in pieces or score > pieces[name][1]:
            pieces[name] = token_id, score
    return pieces


def pruned(
    tokenizer: Tokenizer, languages: Sequence[str], size: int, texts: Sequence[str]
) -> Tokenizer:
    """Keep the `size` pieces that are commonest in any of the languages, or in `texts`."""
    if unknown := set(languages) - set(available_languages()):
        raise BiaslyError(f'There is no word list for "{min(unknown)}". Check model.languages.')
    # The word lists are normalised already, and the normaliser takes most of the time.
    bare = Tokenizer.from_str(tokenizer.to_str())
    bare.normalizer = None
    shares: Counter[int] = Counter()  # of fractions: each piece's highest share of any source
    for language in languages:
        is_first = language == languages[0]
        weight, length = (_FIRST_LANGUAGE_WEIGHT, 2 * _WORDS) if is_first else (1, _WORDS)
        words = dict(islice(get_frequency_dict(language).items(), length))
        counts = _counts(bare, list(words), [weight * share for share in words.values()])
        if language in _UNSPACED:
            counts += _counts(bare, [f"0{word}" for word in words], list(words.values()))
        shares |= counts
    sample = texts[:: 1 + len(texts) // _TEXTS]
    seen = _counts(tokenizer, sample, [1] * len(sample))
    total = seen.total()
    in_texts: Any = {token_id: _CORPUS_WEIGHT * count / total for token_id, count in seen.items()}
    shares |= in_texts

    spec = json.loads(tokenizer.to_str())
    vocabulary = spec["model"]["vocab"]
    kept = {
        token_id
        for token_id, (piece, _) in enumerate(vocabulary)
        if token_id < _SPECIAL_TOKENS or _is_single(piece)
    }
    others = (token_id for token_id, _ in shares.most_common() if token_id not in kept)
    kept.update(list(islice(others, max(0, size - len(kept)))))
    spec["model"]["vocab"] = [vocabulary[token_id] for token_id in sorted(kept)]
    return Tokenizer.from_str(json.dumps(spec))


def _counts(tokenizer: Tokenizer, texts: Sequence[str], weights: Sequence[float]) -> Any:
    counts: Any = Counter()  # its annotations allow only whole numbers
    encodings = tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
    for encoding, weight in zip(encodings, weights, strict=True):
        for token_id in encoding.ids:
            counts[token_id] += weight
    return counts


def _is_single(piece: str) -> bool:
    """Single characters all stay, to spell whatever has no piece of its own."""
    return len(piece) == 1 or (
        len(piece) == 2 and piece[0] == WORD_START and not piece[1].isalpha()
    )
