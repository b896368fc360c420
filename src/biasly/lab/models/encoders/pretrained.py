"""A Hugging Face encoder, pooled at its classification token."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging

from biasly.errors import BiaslyError
from biasly.lab.config.models import PretrainedConfig
from biasly.lab.models.encoders.base import Encoder, WithStates
from biasly.lab.models.encoders.bert import BERT_LIKE, layer_states
from biasly.lab.models.normaliser import EMOJI, emoji_name, with_normaliser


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
        if settings.undisguise:
            known = self.network.get_input_embeddings().num_embeddings
            loaded.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
            self._embed_emoji(known)
        self.network.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)

    @staticmethod
    def build_tokenizer(settings: PretrainedConfig, texts: Sequence[str]) -> Tokenizer:
        with _loading(settings.name):
            hf_tokenizer = AutoTokenizer.from_pretrained(settings.name)
        tokenizer = Tokenizer.from_str(hf_tokenizer.backend_tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return with_normaliser(tokenizer) if settings.undisguise else tokenizer

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.hidden_states(input_ids, attention_mask)[0]

    def hidden_states(self, input_ids: Tensor, attention_mask: Tensor) -> WithStates:
        if self.is_bert:
            *before, after = layer_states(self.network, input_ids, attention_mask)
        else:
            output = self.network(
                input_ids, attention_mask=attention_mask.long(), output_hidden_states=True
            )
            before, after = list(output.hidden_states[:-1]), output[0]
        if self._reads_first or self.is_bert:
            return after[:, 0], before
        last = attention_mask.sum(1)[:, None, None] - 1
        return after.gather(1, last.expand(-1, -1, self.width))[:, 0], before

    def token_logits(self, input_ids: Tensor, attention_mask: Tensor, chosen: Tensor) -> Tensor:
        assert self.predictor
        logits: Tensor = self.predictor(input_ids, attention_mask=attention_mask.long()).logits
        return logits[chosen]

    def layers(self) -> Sequence[nn.Module]:
        stacks = [part for part in self.network.modules() if isinstance(part, nn.ModuleList)]
        return list(stacks[0])

    @torch.no_grad()
    def _embed_emoji(self, known: int) -> None:
        """Start each new emoji token at the mean of the words in its Unicode name."""
        table = self.network.get_input_embeddings().weight
        usual_norm = table[:known].norm(dim=1).mean()
        for emoji in EMOJI:
            if (token := self.tokenizer.token_to_id(emoji) or 0) >= known:
                words = self.tokenizer.encode(emoji_name(emoji), add_special_tokens=False).ids
                mean = table[words].mean(dim=0)
                table[token] = mean * usual_norm / mean.norm()
