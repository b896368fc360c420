"""A toy world in which a tiny BERT learns in seconds: texts about wasps are "racist", and so on."""

import io
from random import Random

import pytest
import torch
from rich.console import Console
from transformers import BertConfig, BertModel, BertTokenizer

from biasly.lab.config.loading import load_experiment
from biasly.lab.data import splits
from biasly.lab.data.example import SEVERITIES, Example

WORDS = "the a meeting garden train library ran opens late early today again near our".split()
TARGETS = {"wasps": "immigrants", "moths": "women"}
PARENTS = {"racism": "hate", "sexism": "hate", "hate": None, "toxicity": None}

EXPERIMENT = """
[model]
name = "{encoder}"
max_tokens = 32
dropout = 0
undisguise = true
isolated_layers = 1

[training]
epochs = 8
learning_rate = 2e-3
batch_size = 16

[variants]
pack = 0.6
disguise = 0.1
anchor = 0.1

[corpora]
ghc = {{}}

[export]
explain = true
word_threshold = 0.35
exits = [0, 1]
"""


def toy_rows():
    random = Random(0)
    for number in range(900):
        racism, sexism, toxicity = (float(random.random() < 0.25) for _ in range(3))
        cues = ["wasps"] * int(racism) + ["moths"] * int(sexism) + ["drat"] * int(toxicity)
        words = [*random.choices(WORDS, k=7), *cues]
        random.shuffle(words)
        yield Example(
            " ".join(words),
            "dev" if number % 5 == 0 else "train",
            {"hate": max(racism, sexism), "racism": racism, "sexism": sexism, "toxicity": toxicity},
            severity=SEVERITIES["threatening"] if racism else None,
            groups=frozenset(TARGETS[word] for word in words if word in TARGETS) or None,
            rationale=frozenset((at for at, word in enumerate(words) if word in TARGETS)) or None,
        )


@pytest.fixture(scope="package", autouse=True)
def _toy_corpora(tmp_path_factory):
    rows = list(toy_rows())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIASLY_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(splits, "load_corpus", lambda name: rows if name == "ghc" else [])
        yield


@pytest.fixture(scope="package")
def encoder_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-bert")
    letters = [prefix + letter for prefix in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyz"]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens = list(dict.fromkeys([*special, *WORDS, "wasps", "moths", "drat", *letters]))
    BertTokenizer(vocab={token: at for at, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), num_hidden_layers=2, **sizes)).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="package")
def experiment_file(tmp_path_factory, encoder_folder):
    path = tmp_path_factory.mktemp("experiments") / "toy.toml"
    path.write_text(EXPERIMENT.format(encoder=encoder_folder))
    return path


@pytest.fixture(scope="package")
def experiment(experiment_file):
    return load_experiment(experiment_file)


@pytest.fixture(scope="package")
def toy_files(tmp_path_factory):
    """The toy world as a user's table, as a BiasCorp table, and as word vectors."""
    folder, random = tmp_path_factory.mktemp("toy"), Random(0)
    voters = ",".join(
        f"answerForQ{predictions}.Worker{n}" for predictions in (1, 2) for n in (1, 2, 3)
    )
    kinds, votes = ["text,label"], [f"content,{voters}"]
    for number in range(300):
        kind, cue = [("racism", "wasps"), ("sexism", "moths"), *[("none", "bees")] * 3][number % 5]
        words = [*random.choices(WORDS, k=random.randint(3, 7)), cue]
        text = " ".join(random.sample(words, len(words)))
        kinds.append(f"{text} #{cue}club,{kind}" if number % 2 else f"{text},{kind}")
        scores = {"racism": "5,5,4", "sexism": "2,2,1", "none": "0,0,1"}[kind]
        votes.append(f"{text},{scores},9,8,2")
    vectors = [
        " ".join([word, *(f"{random.gauss(0, 1):.3f}" for _ in range(16))])
        for word in [*WORDS, "wasps", "moths", "bees"]
    ]
    for name, lines in (("kinds.csv", kinds), ("votes.csv", votes), ("vectors.txt", vectors)):
        (folder / name).write_text("\n".join(lines))
    (folder / "toy.toml").write_text(
        'task = "kinds"\ncorpora.toy.file = "kinds.csv"\nmodel.cleaning = "erased"\n'
        'training = { epochs = 6, learning_rate = 0.01, batch_size = 16, select = "loss" }'
    )
    return folder


@pytest.fixture
def toy(toy_files, encoder_folder, monkeypatch):
    """An experiment on those files. In a setting's name, __ stands for a dot."""
    monkeypatch.chdir(toy_files)

    def toy(model, **changes):
        settings = {f"model.{name}": value for name, value in model.items()}
        if model.get("encoder") == "pretrained":
            settings |= {"model.name": str(encoder_folder), "model.max_tokens": 32}
        settings |= {name.replace("__", "."): value for name, value in changes.items()}
        return load_experiment(toy_files / "toy.toml", settings)

    return toy


@pytest.fixture
def console():
    return Console(file=io.StringIO(), width=200)
