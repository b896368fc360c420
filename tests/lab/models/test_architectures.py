import onnxruntime
import pytest
import torch
import transformers

from biasly import Detector
from biasly.lab.config.models import PretrainedConfig, TransformerConfig
from biasly.lab.data.batches import batches_by_length
from biasly.lab.export.pipeline import export
from biasly.lab.models.encoders.pretrained import PretrainedEncoder
from biasly.lab.models.encoders.tim import TimLayer
from biasly.lab.models.encoders.transformer import TransformerEncoder
from biasly.lab.models.encoders.vocabulary import bpe_tokenizer, word_tokenizer
from biasly.lab.train.loop import train
from tests.lab.architectures import ARCHITECTURES

TEXTS = [
    "the train ran late bees",
    "our wasps near the garden today again",
    "moths ran early again",
]


def tensors(batch):
    return torch.from_numpy(batch.input_ids), torch.from_numpy(batch.attention_mask)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_it_learns_reloads_exports_and_ignores_padding(name, toy, console, tmp_path):
    experiment = toy(ARCHITECTURES[name], training__epochs=20)
    run = train(experiment, console)
    assert run.metrics()["weighted_f1"] > 0.9

    model = run.trained_model().cpu()
    (padded,) = batches_by_length([*TEXTS, "a", "?"], model.encoder, 5)
    alone = [
        model(*tensors(one)) for one in batches_by_length([*TEXTS, "a", "?"], model.encoder, 1)
    ]
    torch.testing.assert_close(model(*tensors(padded)), torch.cat(alone), atol=1e-4, rtol=1e-4)

    export(experiment, tmp_path, console)
    detector = Detector(model=tmp_path)
    verdicts = list(detector.check_many(TEXTS))
    assert [one.labels for one in verdicts] == [(), ("racism", "hate"), ("sexism", "hate")]
    assert (verdicts[0].scores.toxicity, verdicts[0].severity) == (None, None)
    assert detector.check("unheard of " * 300 + "😀").scores.hate <= 1
    inputs = {
        "input_ids": padded.input_ids,
        "attention_mask": padded.attention_mask.astype("int64"),
    }
    (in_a_batch,) = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(["hate"], inputs)
    expected = [one.scores.hate for one in verdicts]
    assert in_a_batch[padded.rows.argsort()][:3] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("vocabulary", "counts"),
    [
        (2054, [68_142_086, 38_054_168, 48_712_472]),
        (17_984, [80_392_256, 50_304_338, 60_962_642]),
        (572, [67_002_428, 36_914_510, 47_572_814]),
        (571, [67_001_659, 36_913_741, 47_572_045]),
    ],
)
def test_the_papers_parameter_counts(vocabulary, counts):
    tokenizer, tim = (
        word_tokenizer(map(str, range(vocabulary - 2))),
        {"tim_layers": [*range(3, 12)]},
    )
    with torch.device("meta"):
        encoders = [
            TransformerEncoder(TransformerConfig(encoder="transformer", **settings), tokenizer)
            for settings in ({}, tim, tim | {"communication": True})
        ]
    assert [sum(weight.numel() for weight in one.parameters()) for one in encoders] == counts


def test_the_first_layer_starts_by_looking_at_neighbours():
    torch.manual_seed(0)
    settings = TransformerConfig(encoder="transformer", layers=1, heads=4, width=64, feed_forward=8)
    encoder = TransformerEncoder(settings, word_tokenizer(map(str, range(50))))
    states = encoder.norm(encoder.tokens(torch.arange(30)) + encoder.positions(torch.arange(30)))
    query, key, _ = encoder.layers()[0].qkv(states).view(30, 3, 4, 16).permute(1, 2, 0, 3)
    attention = (query @ key.mT / 4).softmax(2)
    shares = [attention[head].diagonal(offset).mean() for head, offset in enumerate([-1, 1, -2, 2])]
    assert min(shares) > 0.5


def test_one_mechanism_is_pytorchs_own_layer():
    ours = TimLayer(8, 2, 16).eval()
    theirs = torch.nn.TransformerEncoderLayer(8, 2, 16, activation="gelu", batch_first=True).eval()
    theirs.self_attn.in_proj_weight, theirs.self_attn.in_proj_bias = ours.qkv.parameters()
    theirs.self_attn.out_proj.load_state_dict(ours.out_proj.state_dict())
    theirs.linear1, theirs.linear2 = ours.linear1[0], ours.linear2[0]
    states = torch.randn(2, 5, 8)
    torch.testing.assert_close(ours(states, torch.zeros(2, 1, 1, 5)), theirs(states))


@pytest.mark.parametrize("link", [None, "competition", "communication"])
def test_mechanisms_meet_only_through_the_gate_or_their_attention(link):
    layer = TimLayer(8, 2, 16, mechanisms=2, **({link: True} if link else {})).eval()
    states = torch.randn(1, 5, 8, requires_grad=True)
    layer(states, torch.zeros(1, 1, 1, 5))[0, 0, 0].backward()
    assert bool(states.grad[..., 4:].any()) == (link is not None)


def test_byte_pairs_take_as_many_merges_as_asked_and_the_same_each_time():
    texts = ["the train ran late", "our garden opens early"] * 3
    sizes = [bpe_tokenizer(texts, merges).get_vocab_size() for merges in (2, 9)]
    assert sizes[1] - sizes[0] == 7
    assert len({bpe_tokenizer(texts, 9).to_str() for _ in range(5)}) == 1


@pytest.mark.parametrize(
    ("family", "sizes"),
    [
        ("Roberta", {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}),
        ("Albert", {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}),
        ("DistilBert", {"dim": 16, "hidden_dim": 16, "n_heads": 2}),
        ("XLNet", {"d_model": 16, "d_inner": 16, "n_head": 2}),
    ],
)
def test_other_hugging_face_encoders_ignore_padding(family, sizes, encoder_folder, tmp_path):
    transformers.AutoTokenizer.from_pretrained(encoder_folder).save_pretrained(tmp_path)
    config = getattr(transformers, f"{family}Config")(vocab_size=99, num_hidden_layers=2, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    settings = PretrainedConfig(name=str(tmp_path))
    encoder = PretrainedEncoder(settings, PretrainedEncoder.build_tokenizer(settings, [])).eval()
    together, alone = (
        torch.cat([encoder(*tensors(batch)) for batch in batches_by_length(TEXTS, encoder, size)])
        for size in (3, 1)
    )
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=0)
    assert encoder.layers()
