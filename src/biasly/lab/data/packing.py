"""Batches for a model that scores sentences, in which one sequence may hold several rows.

Each row is still scored by its own sentences. Its neighbours cost no extra tokens, and teach the
model which sentence is to blame, and that unrelated sentences change nothing. A row may have an
anchor: its plain text, which shares the sequence but attends to nothing else in it.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNKNOWN = -1
_SHORTEST_PACK = 24  # tokens


class PackedBatch(NamedTuple):
    rows: NDArray[np.int64]  # the indices of its rows in their chunk, again for each anchor
    input_ids: NDArray[np.int64]
    attention_mask: NDArray[np.bool_]
    owners: NDArray[np.int64]  # for each token, its row's position in `rows`
    scopes: NDArray[np.int64]  # for each token: the same for those that may attend to each other
    marked: NDArray[np.int64]  # for each token: 1 if annotators marked it, 0 if not, or UNKNOWN
    pairs: NDArray[np.int64]  # [anchors, 2]: the positions in `rows` of a row and of its anchor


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
    anchors: Mapping[int, list[int]],
    sequences: list[list[int]],
    count: int,
    padding_id: int,
) -> list[PackedBatch]:
    """About `count` batches, each of sequences of similar length and of as many tokens in all."""
    # Every row starts with the opening token, which a sequence needs only once.
    own_lengths = [len(own) + len(anchors.get(row, [0])) - 2 for row, own in enumerate(tokens)]
    lengths = np.array([1 + sum(own_lengths[row] for row in rows) for rows in sequences])
    order = lengths.argsort(kind="stable")
    part_of = (lengths[order].cumsum() - 1) * count // lengths.sum()
    batches = []
    for part in np.unique(part_of):
        chosen = order[part_of == part]
        mask = np.arange(lengths[chosen].max()) < lengths[chosen, None]
        rows: list[int] = []
        cells, pairs = [], []
        for sequence in (sequences[at] for at in chosen):
            first = len(rows)
            cells.append((tokens[sequence[0]][0], first, 0, UNKNOWN))
            for row in sequence:
                marks = marked[row] or [UNKNOWN] * len(tokens[row])
                own = zip(tokens[row][1:], marks[1:], strict=True)
                cells += [(token, len(rows), 0, mark) for token, mark in own]
                rows.append(row)
            for position, row in enumerate(sequence, first):
                if row in anchors:
                    cells += [(token, len(rows), len(rows), UNKNOWN) for token in anchors[row][1:]]
                    pairs.append((position, len(rows)))
                    rows.append(row)
        input_ids, owners, scopes, is_marked = (
            np.full(mask.shape, empty) for empty in (padding_id, UNKNOWN, UNKNOWN, UNKNOWN)
        )
        input_ids[mask], owners[mask], scopes[mask], is_marked[mask] = np.transpose(cells)
        paired = np.array(pairs, np.int64).reshape(-1, 2)
        batches.append(
            PackedBatch(np.array(rows), input_ids, mask, owners, scopes, is_marked, paired)
        )
    return batches
