"""The first layer of ERASeD's networks: a vector for each word, or for each character."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.detect.preparation.expansions import spelled
from biasly.errors import BiaslyError
from biasly.lab.config.models import WordConfig
from biasly.lab.data.vectors import VectorFile
from biasly.lab.models.embedding_cache import EmbeddingCache
from biasly.lab.models.encoders.base import Encoder
from biasly.lab.models.encoders.trigrams import Trigrams
from biasly.lab.models.encoders.tweet2vec import CharacterEncoder
from biasly.lab.models.encoders.vocabulary import CHARACTER_IDS, character_tokenizer, word_tokenizer

_INIT_STD = 0.1
_NO_VECTORS = "model.vectors has none of the training rows' tokens. Give another file, or none."


class WordEncoder(Encoder):
    def __init__(self, settings: WordConfig, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self._settings, self._cache = settings, EmbeddingCache()
        self._file = VectorFile(settings.vectors) if settings.vectors else None
        width = self._file.width if self._file else settings.vector_width
        self.vector_width = 0
        if settings.combine != "spelling alone":
            self.embedding = nn.Embedding(tokenizer.get_vocab_size(), width)
            nn.init.normal_(self.embedding.weight, std=0 if self._file else _INIT_STD)
            self.embedding.requires_grad_(settings.train_vectors or not self._file)
            self.vector_width = width
        if settings.spelling == "trigrams":
            self.trigrams = Trigrams(width)
        elif settings.spelling != "none":
            is_lstm = settings.spelling == "lstm"
            self.character_encoder = CharacterEncoder(settings, "lstm" if is_lstm else "gru")
            self.character_encoder.requires_grad_(is_lstm or settings.train_vectors)
            if settings.combine == "sum":
                same = settings.spelling_width == width
                self.resize = nn.Identity() if same else nn.Linear(settings.spelling_width, width)
            else:
                self.vector_width += settings.spelling_width

    @staticmethod
    def build_tokenizer(settings: WordConfig, texts: Sequence[str]) -> Tokenizer:
        if settings.tokens == "characters":
            return character_tokenizer()
        counts = Counter(word for text in texts for word in text.split())
        # A vector learnt from one use is noise, and such words train the unknown word's vector.
        min_count = 1 if settings.vectors else 2
        words = [word for word, n in counts.most_common(settings.most_words) if n >= min_count]
        if settings.vectors:
            file = VectorFile(settings.vectors)
            commonest = file.read(settings.most_words)
            if counts.keys().isdisjoint(commonest) and not file.read(0, counts):
                raise BiaslyError(_NO_VECTORS)
            words += commonest
        return word_tokenizer(words, spelled=settings.spelling != "none")

    @torch.no_grad()
    def load_vectors(self) -> None:
        if not self._file or self._settings.combine == "spelling alone":
            return
        ids = self.tokenizer.get_vocab()
        found = {word: vector for word, vector in self._file.read(0, ids).items() if word in ids}
        if not found:
            raise BiaslyError(_NO_VECTORS)
        vectors = torch.from_numpy(np.stack(list(found.values())))
        self.embedding.weight[[ids[word] for word in found]] = vectors
        if self._settings.spelling == "trigrams":
            spellings = self.tokenizer.encode_batch_fast([spelled(word) for word in found])
            letters = torch.tensor([word.ids[1 : self.stride] for word in spellings])
            self.trigrams.fit(letters, vectors)

    def word_vectors(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        """[texts, words, vector_width], with zeros for padding, and its [texts, words] mask."""
        if self._settings.spelling == "none":
            vectors, mask = self.embedding(input_ids), attention_mask
        else:  # each word is followed by its letters
            words = input_ids.reshape(input_ids.shape[0], -1, self.stride)
            mask = attention_mask.reshape(input_ids.shape[0], -1, self.stride)[:, :, 0]
            vectors = self._with_spelling(words.flatten(0, 1))
            vectors = vectors.reshape(input_ids.shape[0], -1, self.vector_width)
        return vectors * mask[:, :, None], mask.long()

    def _with_spelling(self, words: Tensor) -> Tensor:
        letters, combine = words[:, 1:].clamp(max=CHARACTER_IDS - 1), self._settings.combine
        if self._settings.spelling == "trigrams":
            known: Tensor = self.embedding(words[:, 0])
            guessed: Tensor = self.trigrams(letters)
            return known + guessed * (known.abs().sum(1, keepdim=True) == 0)
        spelling = self._cache.embed(self.character_encoder, letters, letters > 0)
        if combine == "spelling alone":
            return spelling
        known = self.embedding(words[:, 0])
        if combine == "sum":
            return torch.add(known, self.resize(spelling))
        return torch.cat([known, spelling], 1)
