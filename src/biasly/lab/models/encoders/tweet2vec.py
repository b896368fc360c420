"""Tweet2Vec (Dhingra et al. 2016): a text's vector, from its characters."""

from collections.abc import Sequence

from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.lab.config.models import Speller, Tweet2Vec
from biasly.lab.models.encoders.base import HEAVY_WIDTH, Encoder
from biasly.lab.models.encoders.recurrent_layer import RecurrentLayer
from biasly.lab.models.encoders.vocabulary import LETTER_IDS, of_letters


class LetterReader(nn.Module):
    """Reads both ways, and joins the two last states through one linear map."""

    def __init__(self, settings: Speller, cell: str) -> None:
        super().__init__()
        self.letters = nn.Embedding(LETTER_IDS, settings.letter_width)
        self.layer = RecurrentLayer(cell, settings.letter_width, settings.spelling_width, True)
        self.join = nn.Linear(self.layer.width, settings.spelling_width)

    def forward(self, letters: Tensor, mask: Tensor) -> Tensor:
        vectors: Tensor = self.join(self.layer(self.letters(letters), mask)[1])
        return vectors


class Tweet2VecEncoder(Encoder):
    def __init__(self, settings: Tweet2Vec, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.speller, self.width = LetterReader(settings, "gru"), settings.spelling_width
        self.is_heavy = self.width >= HEAVY_WIDTH

    @staticmethod
    def vocabulary(settings: Tweet2Vec, texts: Sequence[str]) -> Tokenizer:
        return of_letters()

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        vectors: Tensor = self.speller(input_ids, attention_mask)
        return vectors
