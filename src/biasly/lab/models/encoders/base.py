"""The interface that training and export use, whatever the encoder."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.detect.preparation import preparation
from biasly.lab.config.models import EncoderConfig

_CACHED_TEXTS = 2**17  # cleaning costs more than a small model's epoch


@cache
def preprocessor(steps: tuple[str, ...]) -> Callable[[str], str]:
    return lru_cache(_CACHED_TEXTS)(preparation(steps)) if steps else str


MIN_BF16_WIDTH = 256  # in narrower layers, converting to bf16 costs more than it saves


class Encoder(nn.Module):
    """Turns each text's tokens into one vector."""

    width: int
    padding_id = 0
    unknown_id = 1
    separator: int | None = None  # the token after each sentence, if sentences are scored
    is_transformer = False  # only Transformers gain from int8
    gains_from_bf16 = False
    is_bert = False  # only BERT is known to score exactly alike in a batch and alone

    def __init__(self, settings: EncoderConfig, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.steps, self.stride = settings.steps, settings.stride
        self.tokenizer = tokenizer
        tokenizer.enable_truncation(settings.max_tokens * settings.tokens_per_word)

    @staticmethod
    def build_tokenizer(settings: Any, texts: Sequence[str]) -> Tokenizer:
        """A tokenizer for these training texts, which are already cleaned."""
        raise NotImplementedError

    def load_vectors(self) -> None:
        """Load pretrained word vectors into a new model. A saved one has them in its weights."""

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """[texts, tokens] twice, to [texts, width]. Padding must not change a vector."""
        raise NotImplementedError

    def hidden_states(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        """[texts, tokens, width]: the states that enter each layer, and those after the last."""
        raise NotImplementedError

    def token_logits(self, input_ids: Tensor, attention_mask: Tensor, chosen: Tensor) -> Tensor:
        """[chosen tokens, vocabulary]: the logits for the masked tokens."""
        raise NotImplementedError

    def layers(self) -> Sequence[nn.Module]:
        """From first to last, for partial fine-tuning."""
        return [self]

    def token_weights(self, input_ids: Tensor) -> dict[str, Tensor]:
        """For one text, named weights from 0 to 1 for each token, to draw as a heat map."""
        return {}

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        prepared = list(map(preprocessor(self.steps), texts))
        nothing = [self.unknown_id] * self.stride  # cleaning can leave no word
        return [encoding.ids or nothing for encoding in self.tokenizer.encode_batch_fast(prepared)]

    @property
    def special_ids(self) -> list[int]:
        added = self.tokenizer.get_added_tokens_decoder()
        return [token_id for token_id, token in added.items() if token.special]
