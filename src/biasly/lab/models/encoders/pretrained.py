"""A Hugging Face encoder, pooled at its classification token or by sentence."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from tokenizers import Tokenizer
from tokenizers.models import Unigram
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging

from biasly.detect.sentences import Offsets, split_sentences
from biasly.errors import BiaslyError
from biasly.lab.config.models import PretrainedConfig
from biasly.lab.models.encoders.base import Encoder, preprocessor
from biasly.lab.models.encoders.bert import BERT_LIKE, layer_states, sentence_states
from biasly.lab.models.normaliser import EMOJI, emoji_name, with_normaliser
from biasly.lab.models.pruning import WORD_START, lowered_pieces, pruned
from biasly.lab.models.sentence_layout import SentenceLayout


@contextmanager
def _loading(name: str) -> Iterator[None]:
    logging.set_verbosity_error()  # it warns of the pre-training heads, which we drop
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub's HTTP errors share no narrower base
        cause = str(error).strip().partition("\n")[0]
        raise BiaslyError(
            f'The encoder "{name}" could not be loaded: {cause}\n'
            "Check model.name in the experiment, the connection to huggingface.co and any proxy."
        ) from error


class PretrainedEncoder(Encoder):
    is_transformer = gains_from_bf16 = True

    def __init__(
        self, settings: PretrainedConfig, tokenizer: Tokenizer, uses_mlm: bool = False
    ) -> None:
        super().__init__(settings, tokenizer)
        with _loading(settings.name):
            hf_tokenizer = AutoTokenizer.from_pretrained(settings.name)
            auto_class = AutoModelForMaskedLM if uses_mlm else AutoModel
            loaded = auto_class.from_pretrained(settings.name, dtype=torch.float32)
        self.network, self.predictor = loaded.base_model, loaded if uses_mlm else None
        self.network.pooler = None
        self.is_bert = isinstance(self.network, BERT_LIKE)
        self.width = self.network.config.hidden_size
        self.padding_id, self.mask_id = hf_tokenizer.pad_token_id or 0, hf_tokenizer.mask_token_id
        # XLNet puts that token last, and a decoder knows the whole text only there.
        self._reads_first = tokenizer.encode("a").ids[0] == hf_tokenizer.cls_token_id
        if settings.sentences:
            self._opening, self.separator = self._sentence_tokens(settings.name)
        self._max_tokens, self._isolated_layers = settings.max_tokens, settings.isolated_layers
        if settings.isolated_layers and not (settings.sentences and self.is_bert):
            raise BiaslyError(
                "model.isolated_layers needs model.sentences, and BERT or RoBERTa. Set it to 0."
            )
        if settings.undisguise:
            self._resize_embeddings(loaded, hf_tokenizer.backend_tokenizer)
        self.network.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)

    @staticmethod
    def build_tokenizer(settings: PretrainedConfig, texts: Sequence[str]) -> Tokenizer:
        with _loading(settings.name):
            hf_tokenizer = AutoTokenizer.from_pretrained(settings.name)
        tokenizer = Tokenizer.from_str(hf_tokenizer.backend_tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer = with_normaliser(tokenizer) if settings.undisguise else tokenizer
        if not settings.languages:
            return tokenizer
        if not isinstance(tokenizer.model, Unigram):
            raise BiaslyError("model.languages needs a Unigram tokenizer, such as XLM-R's.")
        return pruned(tokenizer, settings.languages, settings.vocabulary, texts)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if self.is_bert:
            return layer_states(self.network, input_ids, attention_mask, first_only=True)[-1][:, 0]
        states = self.hidden_states(input_ids, attention_mask)[-1]
        if self._reads_first:
            return states[:, 0]
        last = attention_mask.sum(1)[:, None, None] - 1
        return states.gather(1, last.expand(-1, -1, self.width))[:, 0]

    def hidden_states(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        if self.is_bert:
            return layer_states(self.network, input_ids, attention_mask, first_only=False)
        mask = attention_mask.long()
        output = self.network(input_ids, attention_mask=mask, output_hidden_states=True)
        return [*output.hidden_states[:-1], output[0]]

    def sentence_states(
        self, input_ids: Tensor, attention_mask: Tensor, layout: SentenceLayout
    ) -> list[Tensor]:
        if self.is_bert:
            return sentence_states(self.network, input_ids, layout, self._isolated_layers)
        return self.hidden_states(input_ids, attention_mask)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        if self.separator is None:
            return super().encode(texts)
        return [[token for token, _ in self.encode_sentences(text)] for text in texts]

    def encode_sentences(self, text: str) -> list[tuple[int, Offsets | None]]:
        """Each token and its offsets, with a separator after each sentence."""
        assert self.separator is not None
        tokens: list[tuple[int, Offsets | None]] = [(self._opening, None)]
        limit = self._max_tokens - 1  # before the last separator
        for start, end in split_sentences(text):
            sentence = preprocessor(self.steps)(text[start:end])
            encoding = self.tokenizer.encode(sentence, add_special_tokens=False)
            if encoding.ids:
                offsets = [(start + first, start + last) for first, last in encoding.offsets]
                tokens += zip(encoding.ids, offsets, strict=True)
                tokens[limit:] = []
                tokens.append((self.separator, None))
            if len(tokens) >= limit:
                break
        return tokens if tokens[1:] else [*tokens, (self.separator, None)]

    @property
    def special_ids(self) -> list[int]:
        # With the normaliser, those around a text are no longer listed as special.
        return [*super().special_ids, *self.tokenizer.encode("").ids]

    def token_logits(self, input_ids: Tensor, attention_mask: Tensor, chosen: Tensor) -> Tensor:
        assert self.predictor
        logits: Tensor = self.predictor(input_ids, attention_mask=attention_mask.long()).logits
        return logits[chosen]

    def layers(self) -> Sequence[nn.Module]:
        stacks = [part for part in self.network.modules() if isinstance(part, nn.ModuleList)]
        return list(stacks[0])

    def _sentence_tokens(self, name: str) -> list[int]:
        around = self.tokenizer.encode("").ids
        if len(set(around)) != 2 or len(around) != 2 or not self._reads_first:
            raise BiaslyError(
                f'"{name}" cannot score sentences, which needs one token before a text and another '
                "after it.\nUse an encoder of BERT's kind."
            )
        return list(around)

    @torch.no_grad()
    def _resize_embeddings(self, loaded: Any, original: Tokenizer) -> None:
        """Give each token its pretrained embedding, and each emoji the mean of its name's words."""
        pretrained = self.network.get_input_embeddings().weight.clone()
        source_ids = original.get_vocab()
        if isinstance(original.model, Unigram):
            pieces = lowered_pieces(json.loads(original.to_str()))
            source_ids = {piece: token_id for piece, (token_id, _) in pieces.items()}
        vocabulary = self.tokenizer.get_vocab()
        loaded.resize_token_embeddings(len(vocabulary), mean_resizing=False)
        table = self.network.get_input_embeddings().weight
        sources = [source_ids.get(token, 0) for token in vocabulary]
        table[list(vocabulary.values())] = pretrained[sources]
        usual_norm = pretrained.norm(dim=1).mean()
        for emoji in EMOJI:
            words = self.tokenizer.encode(emoji_name(emoji), add_special_tokens=False).ids
            mean = table[words].mean(dim=0)
            token = vocabulary.get(WORD_START + emoji) or vocabulary[emoji]
            table[token] = mean * usual_norm / mean.norm()
