"""Tweet2Vec (Dhingra et al. 2016): a text's vector, from its characters."""

from collections.abc import Sequence

from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.lab.config.models import CharacterConfig, Tweet2VecConfig
from biasly.lab.models.encoders.base import MIN_BF16_WIDTH, Encoder
from biasly.lab.models.encoders.recurrent_layer import RecurrentLayer
from biasly.lab.models.encoders.vocabulary import CHARACTER_IDS, character_tokenizer


class CharacterEncoder(nn.Module):
    """A bidirectional RNN, whose two final states are joined by one linear layer."""

    def __init__(self, settings: CharacterConfig, cell: str) -> None:
        super().__init__()
        self.letters = nn.Embedding(CHARACTER_IDS, settings.letter_width)
        self.layer = RecurrentLayer(cell, settings.letter_width, settings.spelling_width, True)
        self.join = nn.Linear(self.layer.width, settings.spelling_width)

    def forward(self, letters: Tensor, mask: Tensor) -> Tensor:
        vectors: Tensor = self.join(self.layer(self.letters(letters), mask)[1])
        return vectors


class Tweet2VecEncoder(Encoder):
    def __init__(self, settings: Tweet2VecConfig, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.character_encoder = CharacterEncoder(settings, "gru")
        self.width = settings.spelling_width
        self.gains_from_bf16 = self.width >= MIN_BF16_WIDTH

    @staticmethod
    def build_tokenizer(settings: Tweet2VecConfig, texts: Sequence[str]) -> Tokenizer:
        return character_tokenizer()

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        vectors: Tensor = self.character_encoder(input_ids, attention_mask)
        return vectors
