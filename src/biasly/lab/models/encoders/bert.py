"""BERT's forward pass, in a form that exports to fused attention.

When only the first token's state is wanted, the last layer needs one query and one feed-forward
row, which saves nearly a whole layer.
"""

from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout as drop_out
from torch.nn.functional import scaled_dot_product_attention
from transformers.models.bert.modeling_bert import BertLayer, BertModel
from transformers.models.roberta.modeling_roberta import RobertaModel

from biasly.lab.models.sentence_layout import SentenceLayout

BERT_LIKE = BertModel, RobertaModel


def layer_states(
    bert: nn.Module, input_ids: Tensor, attention_mask: Tensor, first_only: bool
) -> list[Tensor]:
    """[texts, tokens, width] before each layer, and after the last."""
    assert isinstance(bert, BERT_LIKE)
    states = [bert.embeddings(input_ids, token_type_ids=torch.zeros_like(input_ids))]
    *layers, last = cast("list[BertLayer]", bert.encoder.layer)
    for layer in layers:
        states.append(_layer(layer, states[-1], states[-1], attention_mask))
    queries = states[-1][:, :1] if first_only else states[-1]
    return [*states, _layer(last, queries, states[-1], attention_mask)]


def sentence_states(
    bert: nn.Module, input_ids: Tensor, layout: SentenceLayout, isolated_layers: int
) -> list[Tensor]:
    """As `layer_states`, with the positions and the attention that the layout gives."""
    assert isinstance(bert, BERT_LIKE)
    first = bert.embeddings.padding_idx + 1 if isinstance(bert, RobertaModel) else 0
    states = [_embed(bert.embeddings, input_ids, layout.positions + first)]
    for depth, layer in enumerate(cast("list[BertLayer]", bert.encoder.layer)):
        bias = layout.own_bias if depth < isolated_layers else layout.context_bias
        states.append(_layer(layer, states[-1], states[-1], bias))
    return states


def _embed(tables: Any, input_ids: Tensor, positions: Tensor) -> Tensor:
    if not torch.onnx.is_in_onnx_export():
        types = torch.zeros_like(input_ids)
        return cast("Tensor", tables(input_ids, types, position_ids=positions))
    # Every token is of one type, so the runtime can add that to the positions once.
    places = tables.position_embeddings.weight + tables.token_type_embeddings.weight[:1]
    summed = tables.word_embeddings(input_ids) + torch.embedding(places, positions)
    return cast("Tensor", tables.LayerNorm(summed))


def _layer(layer: BertLayer, queries: Tensor, states: Tensor, mask: Tensor) -> Tensor:
    """New states for `queries`. `mask` marks the real `states`, or is a bias for each pair."""
    attention = layer.attention.self
    projected = attention.query(queries), attention.key(states), attention.value(states)
    dropout = attention.dropout.p if layer.training else 0.0
    context = _attend(projected, mask, attention.num_attention_heads, dropout)
    attended = layer.attention.output(context, queries)
    output: Tensor = layer.output(layer.intermediate(attended), attended)
    return output


def _attend(projected: Sequence[Tensor], mask: Tensor, heads: int, dropout: float) -> Tensor:
    is_bias = mask.dim() > 2
    if torch.onnx.is_in_onnx_export():  # one fused step, in place of twenty small ones
        return torch.onnx.ops.symbolic(
            "com.microsoft::MultiHeadAttention",
            (*projected, None, None, mask) if is_bias else (*projected, None, mask.int()),
            {"num_heads": heads},
            dtype=projected[0].dtype,
            shape=projected[0].shape,
            version=1,
        )
    query, key, value = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in projected)
    bias = mask.to(query.dtype) if is_bias else (mask[:, None, None, :].to(query.dtype) - 1) * 1e4
    if query.is_cuda:
        context = scaled_dot_product_attention(query, key, value, bias, dropout)
    else:  # on a processor, the fused form is slower than this for texts so short
        weights = (query @ key.mT * query.shape[-1] ** -0.5 + bias).softmax(dim=-1)
        context = drop_out(weights, dropout) @ value
    return context.transpose(1, 2).flatten(2)
