"""A text's counts of words, or their TF-IDF, as scikit-learn defines it."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import normalize

from biasly.detect.preparation.expansions import with_bigrams
from biasly.errors import BiaslyError
from biasly.lab.config.models import BagConfig
from biasly.lab.models.encoders.base import Encoder
from biasly.lab.models.encoders.vocabulary import word_tokenizer


class BagEncoder(Encoder):
    word_weights: Tensor

    def __init__(self, settings: BagConfig, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.width, self._is_tf_idf = tokenizer.get_vocab_size(), settings.weighting == "tf-idf"
        self.register_buffer("word_weights", torch.ones(self.width))
        self.word_weights[[self.padding_id, self.unknown_id]] = 0

    @staticmethod
    def build_tokenizer(settings: BagConfig, texts: Sequence[str]) -> Tokenizer:
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(
            analyzer=str.split,
            min_df=settings.min_df,
            max_df=float(settings.max_df),
            max_features=settings.most_words,
        )
        try:
            counter.fit(map(with_bigrams, texts) if settings.bigrams else texts)
        except ValueError:
            raise BiaslyError("No word is left. Lower model.min_df, or raise max_df.") from None
        return word_tokenizer(counter.get_feature_names_out())

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        empty = self.word_weights.new_zeros(input_ids.shape[0], self.width)
        weighted = empty.scatter_add(1, input_ids, self.word_weights[input_ids] * attention_mask)
        return normalize(weighted, dim=1) if self._is_tf_idf else weighted
