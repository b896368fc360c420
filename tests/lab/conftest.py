"""A toy world in which a tiny BERT learns in seconds: texts about wasps are "racist", and so on."""

import io
from random import Random

import pytest
import torch
from rich.console import Console
from transformers import BertConfig, BertModel, BertTokenizer

from biasly.lab import splits
from biasly.lab.corpora.example import THREAT, Example
from biasly.lab.experiment import read_experiment

WORDS = "the a meeting garden train library ran opens late early today again near our".split()

EXPERIMENT = """
[model]
name = "{encoder}"
max_tokens = 32
undisguise = true

[training]
epochs = 5
learning_rate = 4e-3
batch_size = 16

[variants]
bury = 0.1
disguise = 0.1

[corpora]
ghc = {{}}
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
            hate=max(racism, sexism),
            racism=racism,
            sexism=sexism,
            toxicity=toxicity,
            severity=THREAT if racism else None,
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
    return read_experiment(experiment_file)


@pytest.fixture
def console():
    return Console(file=io.StringIO(), width=200)
