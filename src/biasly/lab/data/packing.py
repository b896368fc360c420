"""Batches for a model that scores sentences, in which one sequence may hold several rows.

Each row is still scored by its own sentences. Its neighbours cost no extra tokens, and teach the
model which sentence is to blame, and that unrelated sentences change nothing.
"""

from collections.abc import Sequence
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNKNOWN = -1
_SHORTEST_PACK = 24  # tokens


class PackedBatch(NamedTuple):
    rows: NDArray[np.int64]  # the indices of its rows in their chunk
    input_ids: NDArray[np.int64]
    attention_mask: NDArray[np.bool_]
    owners: NDArray[np.int64]  # for each token, its row's position in `rows`
    marked: NDArray[np.int64]  # for each token: 1 if annotators marked it, 0 if not, or UNKNOWN


def pack(lengths: Sequence[int], share: float, capacity: int, random: Random) -> list[list[int]]:
    """The rows of each sequence. About `share` of the rows get neighbours."""
    sequences: list[list[int]] = []
    open_pack: list[int] = []
    room = 0
    for row, length in enumerate(lengths):
        if random.random() >= share or length > capacity // 2:
            sequences.append([row])
            continue
        if length > room and len(open_pack) != 1:  # any two of these rows fit
            sequences.append(open_pack := [])
            room = random.randint(min(_SHORTEST_PACK, capacity), capacity)
        open_pack.append(row)
        room -= length
    return sequences


def packed_batches(
    tokens: Sequence[list[int]],
    marked: Sequence[list[int] | None],
    sequences: list[list[int]],
    count: int,
    padding_id: int,
) -> list[PackedBatch]:
    """About `count` batches, each of sequences of similar length and of as many tokens in all."""
    # Every row starts with the opening token, which a sequence needs only once.
    lengths = np.array([1 + sum(len(tokens[row]) - 1 for row in rows) for rows in sequences])
    order = lengths.argsort(kind="stable")
    part_of = (lengths[order].cumsum() - 1) * count // lengths.sum()
    batches = []
    for part in np.unique(part_of):
        chosen = order[part_of == part]
        mask = np.arange(lengths[chosen].max()) < lengths[chosen, None]
        rows = list(chain.from_iterable(sequences[at] for at in chosen))
        firsts = {sequences[at][0] for at in chosen}
        cells = []
        for position, row in enumerate(rows):
            marks = marked[row] or [UNKNOWN] * len(tokens[row])
            own = [(token, position, mark) for token, mark in zip(tokens[row], marks, strict=True)]
            cells += own if row in firsts else own[1:]
        input_ids, owners, is_marked = (
            np.full(mask.shape, empty) for empty in (padding_id, UNKNOWN, UNKNOWN)
        )
        input_ids[mask], owners[mask], is_marked[mask] = np.transpose(cells)
        batches.append(PackedBatch(np.array(rows), input_ids, mask, owners, is_marked))
    return batches
