"""The mean of a text's word vectors. With `model.dense` above it, this is ERASeD's MLP."""

from tokenizers import Tokenizer
from torch import Tensor

from biasly.lab.config.models import MeanConfig
from biasly.lab.models.encoders.words import WordEncoder


class MeanEncoder(WordEncoder):
    def __init__(self, settings: MeanConfig, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.width = self.vector_width

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        vectors, mask = self.word_vectors(input_ids, attention_mask)
        return vectors.sum(1) / mask.sum(1, keepdim=True)
