from string import ascii_lowercase

import pytest
import torch
from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizer

from biasly import BiaslyError
from biasly.lab.config.models import PretrainedConfig
from biasly.lab.models import pruning
from biasly.lab.models.encoders.pretrained import PretrainedEncoder

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
SINGLE = ["▁", *ascii_lowercase, "ж"]
# Of the two forms of "the", the lower-case one is commoner. "Frauen" has no lower-case form.
WORDS = ["▁gracias", "▁The", "▁the", "▁kiitos", "▁Frauen", "▁zorblat"]
PIECES = [*SPECIAL, *WORDS, *SINGLE, "<mask>"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-xlm-r")
    vocabulary = [(piece, -9.0 if piece == "▁The" else -5.0) for piece in PIECES]
    XLMRobertaTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    config = XLMRobertaConfig(vocab_size=len(PIECES), num_hidden_layers=1, **sizes)
    XLMRobertaModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def encoder(folder, monkeypatch):
    monkeypatch.setattr(pruning, "_WORDS", 500)

    def encoder(**changes):
        given = {"name": str(folder), "undisguise": True, "languages": ["en", "de"]}
        settings = PretrainedConfig(**given | changes, sentences=True)
        return PretrainedEncoder(settings, PretrainedEncoder.build_tokenizer(settings, ["Zorblat"]))

    return encoder


def words(encoder):
    return set(encoder.tokenizer.get_vocab()) & {word.lower() for word in WORDS}


def test_it_keeps_what_the_languages_or_the_rows_use_with_each_pieces_embedding(encoder, folder):
    pruned = encoder()
    assert words(pruned) == {"▁the", "▁frauen", "▁zorblat"}
    before = XLMRobertaModel.from_pretrained(folder).get_input_embeddings().weight
    after = pruned.network.get_input_embeddings().weight
    assert len(after) == pruned.tokenizer.get_vocab_size()
    for piece in (*SPECIAL, *SINGLE, "▁the", "▁Frauen", "▁zorblat"):
        name = piece.upper() if piece in SPECIAL else piece.lower()
        assert after[pruned.tokenizer.token_to_id(name)].equal(before[PIECES.index(piece)])

    (ids,) = pruned.encode(["The FRAUEN\nzorblat"])
    tokens = ["<S>", "▁the", "▁frauen", "</S>", "▁zorblat", "</S>"]
    assert list(map(pruned.tokenizer.id_to_token, ids)) == tokens
    assert pruned.hidden_states(torch.tensor([ids]), torch.ones(1, 6))[-1].shape == (1, 6, 8)


def test_the_rarest_pieces_go_first_and_single_characters_never(encoder):
    smallest = encoder(vocabulary=1)
    assert words(smallest) == set()
    assert smallest.tokenizer.encode("the ж").tokens[1:-1] == [*"▁the▁ж"]
    size = smallest.tokenizer.get_vocab_size() + 2
    assert words(encoder(vocabulary=size)) == {"▁the", "▁zorblat"}


def test_a_language_with_no_word_list_is_named(encoder):
    with pytest.raises(BiaslyError, match='no word list for "xx"'):
        encoder(languages=["en", "xx"])


def test_a_word_piece_vocabulary_is_refused(encoder, encoder_folder):
    with pytest.raises(BiaslyError, match="needs a Unigram tokenizer"):
        encoder(name=str(encoder_folder))
