"""A Hugging Face encoder, read at its first token."""

import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModel, AutoTokenizer, BertModel
from transformers.utils import logging

from biasly.errors import BiaslyError
from biasly.lab.encoders.base import Encoder
from biasly.lab.encoders.first_token import first_token_state
from biasly.lab.experiment import Model
from biasly.lab.undisguise import EMOJI, emoji_name, undisguising


class PretrainedEncoder(Encoder):
    def __init__(self, settings: Model) -> None:
        super().__init__()
        logging.set_verbosity_error()  # it warns of the pre-training heads, which we drop
        logging.disable_progress_bar()
        try:
            loaded = AutoTokenizer.from_pretrained(settings.name)
            self.network = AutoModel.from_pretrained(settings.name, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise BiaslyError(
                f'The encoder "{settings.name}" could not be loaded: {error}\n'
                "Check model.name in the experiment, and the connection to huggingface.co."
            ) from error
        self.network.pooler = None
        self.width = self.network.config.hidden_size
        self.padding_id = loaded.pad_token_id
        self.tokenizer = Tokenizer.from_str(loaded.backend_tokenizer.to_str())
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        if settings.undisguise:
            self.tokenizer = undisguising(self.tokenizer)
            self._embed_emoji()
        self.tokenizer.enable_truncation(settings.max_tokens)
        self.network.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if isinstance(self.network, BertModel):
            return first_token_state(self.network, input_ids, attention_mask)
        states: Tensor = self.network(input_ids, attention_mask=attention_mask).last_hidden_state
        return states[:, 0]

    @torch.no_grad()
    def _embed_emoji(self) -> None:
        """Start each new emoji token at the mean of the words in its Unicode name."""
        known = self.network.get_input_embeddings().num_embeddings
        size = self.tokenizer.get_vocab_size()
        table = self.network.resize_token_embeddings(size, mean_resizing=False).weight
        usual_norm = table[:known].norm(dim=1).mean()
        for emoji in EMOJI:
            if (token := self.tokenizer.token_to_id(emoji)) >= known:
                words = self.tokenizer.encode(emoji_name(emoji), add_special_tokens=False).ids
                mean = table[words].mean(dim=0)
                table[token] = mean * usual_norm / mean.norm()
