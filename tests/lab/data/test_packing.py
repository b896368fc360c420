from random import Random

import numpy as np
import pytest
import torch

from biasly.lab.config.loading import load_experiment
from biasly.lab.data.packing import UNKNOWN, pack, packed_batches
from biasly.lab.train.loop import Trainer
from biasly.lab.train.runs import Run

PADDING, OPENING, CAPACITY = 0, 1, 40


@pytest.mark.parametrize("seed", range(20))
def test_packing_loses_no_row_and_mixes_none(seed):
    random = Random(seed)
    tokens = [
        [
            OPENING,
            *random.choices(range(2, 99), k=random.randrange(1, random.choice([8, CAPACITY]))),
        ]
        for _ in range(random.randint(1, 60))
    ]
    marked = [random.choice([None, random.choices([0, 1], k=len(own))]) for own in tokens]
    sequences = pack(list(map(len, tokens)), random.random(), CAPACITY, random)
    batches = packed_batches(tokens, marked, {}, sequences, random.randint(1, 8), PADDING)

    assert sorted(row for batch in batches for row in batch.rows) == list(range(len(tokens)))
    for batch in batches:
        assert batch.input_ids.shape[1] <= CAPACITY
        assert np.array_equal(batch.attention_mask, batch.input_ids != PADDING)
        assert np.array_equal(batch.attention_mask, batch.owners != UNKNOWN)
        assert (batch.input_ids[:, 0] == OPENING).all()
        for position, row in enumerate(batch.rows):
            own = batch.owners[:, 1:] == position
            sequence, columns = own.nonzero()
            assert (np.ptp(sequence), np.ptp(columns)) == (0, len(columns) - 1)
            assert batch.input_ids[:, 1:][own].tolist() == tokens[row][1:]
            marks = marked[row] or [UNKNOWN] * len(tokens[row])
            assert batch.marked[:, 1:][own].tolist() == marks[1:]


def test_an_anchor_follows_its_row_in_a_scope_of_its_own():
    tokens, anchors = (
        [[OPENING, 2, 3], [OPENING, 4], [OPENING, 5]],
        {0: [OPENING, 6], 1: [OPENING, 7]},
    )
    (batch,) = packed_batches(tokens, [None] * 3, anchors, [[0, 1], [2]], 1, PADDING)
    assert batch.input_ids.tolist() == [[OPENING, 5, 0, 0, 0, 0], [OPENING, 2, 3, 4, 6, 7]]
    assert batch.scopes[1].tolist() == [0, 0, 0, 0, 3, 4]
    assert (batch.rows.tolist(), batch.pairs.tolist()) == ([2, 0, 1, 0, 1], [[1, 3], [2, 4]])


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_about_that_share_of_rows_get_neighbours(share):
    sequences = pack([10] * 2000, share, CAPACITY, Random(0))
    packed = sum(len(rows) for rows in sequences if len(rows) > 1)
    assert packed / 2000 == pytest.approx(share, abs=0.03)


@pytest.fixture
def trainer(experiment_file):
    return lambda changes: Trainer(Run(load_experiment(experiment_file, changes)))


def test_a_packed_row_keeps_its_labels_and_its_marked_words(trainer):
    one = trainer({"variants.disguise": 0, "variants.anchor": 0})
    chunk, token_id = one.chunks[0], one.model.encoder.tokenizer.token_to_id
    for batch in chunk.batches:
        is_wasps = batch.input_ids == token_id("wasps")
        (racist,) = chunk.targets.labels[batch.rows, 0].nonzero(as_tuple=True)
        assert sorted(batch.owners[is_wasps]) == racist.tolist()
        assert np.array_equal(batch.marked == 1, is_wasps | (batch.input_ids == token_id("moths")))


def test_neighbours_reach_only_a_sentences_upper_layers_and_never_another_scope(trainer):
    model = trainer({}).model.eval()
    alone, among = (
        torch.tensor(model.encoder.encode([text]))
        for text in ("wasps ran late", "the train\nopens early today\nwasps ran late")
    )
    size, scopes = alone.shape[1] - 1, torch.zeros_like(among)
    scopes[:, -size:] = 1
    first, second, apart = (
        model.token_outputs(ids, torch.ones_like(ids), given)
        for ids, given in ((alone, None), (among, None), (among, scopes))
    )
    assert torch.allclose(first.states[1][:, 1:], second.states[1][:, -size:], atol=1e-6)
    assert torch.allclose(first.logits[0, -1], apart.logits[0, -1], atol=1e-6)
    assert not torch.allclose(first.logits[0, -1], second.logits[0, -1], atol=1e-6)


def test_token_noise_spares_the_ends_of_sentences(trainer):
    clean, noisy = trainer({}), trainer({"variants.token_noise": 0.5})
    separator = clean.model.encoder.separator
    for before, after in zip(clean.chunks[0].batches, noisy.chunks[0].batches, strict=True):
        assert not np.array_equal(before.input_ids, after.input_ids)
        assert np.array_equal(before.input_ids == separator, after.input_ids == separator)


def test_repeat_harmless_thins_only_the_rows_without_a_label(trainer):
    def counts(changes):
        chunks = trainer(changes).chunks
        rows = [chunks[number].targets.labels.any(1) for number in range(chunks.per_epoch)]
        return np.bincount(np.concatenate(rows)).tolist()

    harmless, labelled = counts({})
    assert counts({"corpora.ghc.repeat_harmless": 0.5}) == [(harmless + 1) // 2, labelled]


def test_each_sentence_ends_in_a_separator_even_where_the_text_is_cut(trainer):
    encoder = trainer({}).model.encoder
    short, empty, *cut = (
        " ".join(map(encoder.tokenizer.id_to_token, ids))
        for ids in encoder.encode(
            ["The train\n@sam\nran late", "", *("the " * n + "\nran late" for n in range(26, 40))]
        )
    )
    assert (short, empty) == ("[CLS] the train [SEP] ran late [SEP]", "[CLS] [SEP]")
    assert {len(text.split()) for text in cut} == {31, 32}
    assert all(text.endswith("[SEP]") and "[SEP] [SEP]" not in text for text in cut)
