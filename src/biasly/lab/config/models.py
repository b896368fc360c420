"""The `[model]` section: one set of settings for each architecture."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from biasly.detect.preparation.expansions import LETTERS_IN_WORD
from biasly.lab.config.base import Fraction, Section, Vectors

# These may differ between a run and the one that it starts from.
HEAD_SETTINGS = frozenset({"dropout", "dense", "bottleneck", "two_stage", "sentences"})


class EncoderConfig(Section):
    cleaning: Literal["none", "biasly", "erased"] = "none"
    max_tokens: Annotated[int, Field(ge=8)] = 192
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    dense: list[PositiveInt] = []  # ReLU layers before the last
    bottleneck: bool = False
    two_stage: bool = False
    sentences: bool = False  # score each sentence in its context, and a text as its worst one

    @property
    def cleaning_steps(self) -> tuple[str, ...]:
        return () if self.cleaning == "none" else (self.cleaning,)

    @property
    def steps(self) -> tuple[str, ...]:
        """The preprocessing steps that a text goes through before the tokenizer."""
        return self.cleaning_steps

    @property
    def stride(self) -> int:
        """How many tokens must stay together, such as a word and its characters."""
        return 1

    @property
    def tokens_per_word(self) -> int:
        return self.stride


class PretrainedConfig(EncoderConfig):
    encoder: Literal["pretrained"] = "pretrained"
    name: str  # a Hugging Face name or a folder
    undisguise: bool = False
    freeze_embeddings: bool = False
    languages: list[str] = []  # prune a multilingual vocabulary to these, the main one first
    vocabulary: PositiveInt = 80_000  # tokens left by that pruning
    isolated_layers: NonNegativeInt = 0  # the lower layers, in which a sentence sees only itself


class TransformerConfig(EncoderConfig):
    encoder: Literal["transformer"]
    merges: PositiveInt = 2000
    layers: PositiveInt = 12
    heads: PositiveInt = 12
    width: PositiveInt = 768
    feed_forward: PositiveInt = 2048
    positions: PositiveInt = 512
    tim_layers: list[PositiveInt] = []  # counted from 1
    mechanisms: PositiveInt = 2
    competition: bool = True
    communication: bool = False

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        mechanisms = self.mechanisms if self.tim_layers else 1
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        if self.heads % mechanisms or self.feed_forward % mechanisms:
            raise ValueError("heads and feed_forward must be multiples of mechanisms")
        if max(self.tim_layers, default=0) > self.layers:
            raise ValueError(f"tim_layers must be among the {self.layers} layers")
        if self.max_tokens > self.positions:
            raise ValueError("max_tokens must be at most positions")
        return self


class CharacterConfig(EncoderConfig):
    letter_width: PositiveInt = 150
    spelling_width: PositiveInt = 500


class Tweet2VecConfig(CharacterConfig):
    encoder: Literal["tweet2vec"]


class WordConfig(CharacterConfig):
    tokens: Literal["words", "characters"] = "words"
    vectors: Vectors | None = None
    vector_width: PositiveInt = 300  # used when there is no file, and the vectors are learnt
    train_vectors: bool = False
    most_words: PositiveInt = 50_000
    spelling: Literal["none", "trigrams", "lstm", "tweet2vec"] = "none"
    combine: Literal["concatenate", "sum", "spelling alone"] = "concatenate"

    @model_validator(mode="after")
    def _check_spelling(self) -> Self:
        if self.spelling != "none" and self.tokens != "words":
            raise ValueError('spelling needs tokens = "words"')
        if self.spelling == "trigrams" and not self.vectors:
            raise ValueError('spelling = "trigrams" needs vectors')
        if self.combine != "concatenate" and self.spelling not in ("lstm", "tweet2vec"):
            raise ValueError('combine needs spelling = "lstm" or "tweet2vec"')
        return self

    @property
    def steps(self) -> tuple[str, ...]:
        return self.cleaning_steps + ("spelled",) * (self.spelling != "none")

    @property
    def stride(self) -> int:
        return 1 if self.spelling == "none" else 1 + LETTERS_IN_WORD


class MeanConfig(WordConfig):
    encoder: Literal["mean"]


class RecurrentConfig(WordConfig):
    encoder: Literal["recurrent"]
    cell: Literal["lstm", "gru", "rnn"] = "lstm"
    hidden: PositiveInt = 128  # in each direction
    layers: PositiveInt = 1
    bidirectional: bool = False
    attention: bool = False


class CnnConfig(WordConfig):
    encoder: Literal["cnn"]
    kernels: Annotated[list[PositiveInt], Field(min_length=1)] = [2, 3, 4, 5]
    filters: PositiveInt = 100


class BagConfig(EncoderConfig):
    encoder: Literal["bag"]
    classifier: Literal["logistic", "svm", "naive bayes", "forest"] = "svm"
    weighting: Literal["tf-idf", "counts"] = "tf-idf"
    bigrams: bool = False
    most_words: PositiveInt = 50_000
    min_df: PositiveInt = 1
    max_df: Fraction = 1.0
    c: PositiveFloat = 1.0
    trees: PositiveInt = 100

    @model_validator(mode="after")
    def _check_head(self) -> Self:
        if self.dense or self.bottleneck:
            raise ValueError("a bag of words has no layers: leave out dense and bottleneck")
        return self

    @property
    def steps(self) -> tuple[str, ...]:
        return self.cleaning_steps + ("bigrams",) * self.bigrams

    @property
    def tokens_per_word(self) -> int:
        return 1 + self.bigrams


def _pretrained_unless_named(section: Any) -> Any:
    return {"encoder": "pretrained", **section} if isinstance(section, dict) else section


ModelConfig = Annotated[
    PretrainedConfig
    | TransformerConfig
    | Tweet2VecConfig
    | MeanConfig
    | RecurrentConfig
    | CnnConfig
    | BagConfig,
    Field(discriminator="encoder"),
    BeforeValidator(_pretrained_unless_named),
]
