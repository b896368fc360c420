"""An encoder with the product's heads.

The last layer gives eight raw logits:

    0, 1   the target is a race, is a sex, given that the text is hateful
    2      hate
    3      toxicity
    4-7    severity 2, 3, 4 or 5, given that the text is hateful

Racism and sexism are hate times their target, so they never exceed it, and a corpus that
labels only hate still helps both. Severity 0 and 1 share what hate leaves, split by toxicity.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from biasly.lab.encoders import ENCODERS
from biasly.lab.experiment import Model

RAW_LOGITS = 8
SEVERITIES = 6


class Classifier(nn.Module):
    def __init__(self, settings: Model) -> None:
        super().__init__()
        self.encoder = ENCODERS[settings.encoder](settings)
        self.dropout = nn.Dropout()
        self.head = nn.Linear(self.encoder.width, RAW_LOGITS)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings.dropout

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        raw: Tensor = self.head(self.dropout(self.encoder(input_ids, attention_mask)))
        return raw.float()


def label_logits(raw: Tensor) -> Tensor:
    """[texts, 4]: racism, sexism, hate and toxicity."""
    target, hate = raw[:, :2], raw[:, 2:3]
    both = _log_sigmoid(hate) + _log_sigmoid(target)
    not_both = torch.logaddexp(_log_sigmoid(-hate), _log_sigmoid(hate) + _log_sigmoid(-target))
    return torch.cat([both - not_both, raw[:, 2:4]], dim=1)


def log_severities(raw: Tensor) -> Tensor:
    """[texts, 6]: the log probability of each severity."""
    # Some corpora grade their hateful rows alone, which must not count as more votes for hate.
    hate, toxicity = raw[:, 2:3].detach(), raw[:, 3:4].detach()
    harmless = _log_sigmoid(-hate) + _log_sigmoid(torch.cat([-toxicity, toxicity], dim=1))
    return torch.cat([harmless, _log_sigmoid(hate) + raw[:, 4:].log_softmax(dim=1)], dim=1)


def _log_sigmoid(logits: Tensor) -> Tensor:
    """PyTorch's own exports as log(sigmoid), and ONNX Runtime rounds a small sigmoid to 0."""
    return -softplus(-logits)
