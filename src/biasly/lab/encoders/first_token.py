"""BERT's forward pass when only the first token's state is wanted.

The last layer then needs one query and one feed-forward row, which saves nearly a whole layer.
"""

from typing import cast

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers.models.bert.modeling_bert import BertLayer, BertModel


def first_token_state(bert: BertModel, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
    """[texts, tokens] twice, to [texts, width]."""
    states: Tensor = bert.embeddings(input_ids, token_type_ids=torch.zeros_like(input_ids))
    padding = (attention_mask[:, None, None, :].to(states.dtype) - 1) * 1e4
    *layers, last = cast("list[BertLayer]", bert.encoder.layer)
    for layer in layers:
        states = _layer(layer, states, states, padding)
    return _layer(last, states[:, :1], states, padding)[:, 0]


def _layer(layer: BertLayer, askers: Tensor, states: Tensor, padding: Tensor) -> Tensor:
    """New states for `askers`, each of which attends to all of `states`."""
    attention = layer.attention.self
    heads = (attention.num_attention_heads, attention.attention_head_size)
    query, key, value = (
        projected.unflatten(2, heads).transpose(1, 2)  # [texts, heads, tokens, head width]
        for projected in (attention.query(askers), attention.key(states), attention.value(states))
    )
    context = scaled_dot_product_attention(
        query, key, value, padding, dropout_p=attention.dropout.p if layer.training else 0.0
    )
    attended = layer.attention.output(context.transpose(1, 2).flatten(2), askers)
    output: Tensor = layer.output(layer.intermediate(attended), attended)
    return output
