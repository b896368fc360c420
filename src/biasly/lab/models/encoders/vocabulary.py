"""Tokenizers for the models that are trained from scratch."""

import string
from collections.abc import Iterable, Sequence

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from biasly.detect.preparation.expansions import LETTER_MARK, PADDING

UNKNOWN = "[UNK]"
# Fixed, so that a letter has the same id in Tweet2Vec and in a word model that spells with it.
_ALPHABET = f" {string.ascii_letters}{string.digits}{string.punctuation}"
CHARACTER_IDS = len(_ALPHABET) + 2
MASK_ID = 3


def word_tokenizer(words: Iterable[str], *, spelled: bool = False) -> Tokenizer:
    letters = [LETTER_MARK + letter for letter in _ALPHABET] if spelled else []
    tokenizer = _word_level([*letters, *words])
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer


def character_tokenizer() -> Tokenizer:
    tokenizer = _word_level(_ALPHABET)
    tokenizer.normalizer = normalizers.Prepend(" ")  # so that joined sentences stay apart
    tokenizer.pre_tokenizer = pre_tokenizers.FixedLength(1)
    return tokenizer


def bpe_tokenizer(texts: Sequence[str], merges: int) -> Tokenizer:
    special = [PADDING, UNKNOWN, "[CLS]", "[MASK]"]
    tokenizer = Tokenizer(models.BPE(unk_token=UNKNOWN))
    # A mark before each word, as a suffix would make the trainer's result vary from run to run.
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    alphabet = {"▁"}.union(*("".join(text.split()) for text in texts))
    size = len(special) + len(alphabet) + merges
    tokenizer.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=size, special_tokens=special, show_progress=False)
    )
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A", special_tokens=[("[CLS]", special.index("[CLS]"))]
    )
    return tokenizer


def _word_level(tokens: Iterable[str]) -> Tokenizer:
    unique = dict.fromkeys([PADDING, UNKNOWN, *tokens])
    return Tokenizer(models.WordLevel({token: at for at, token in enumerate(unique)}, UNKNOWN))
