"""What the training loop and the export ask of an encoder."""

from tokenizers import Tokenizer
from torch import Tensor, nn


class Encoder(nn.Module):
    """Turns each text's tokens into one vector."""

    tokenizer: Tokenizer
    width: int
    padding_id: int = 0

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """[texts, tokens] twice, to [texts, width]. Padding must not change a vector."""
        raise NotImplementedError
