"""Rewrites toy-model, a tiny BERT that scores sentences for every label by one cue word each.

Tests use it wherever any model will do, since it is quick and its verdicts never change.
It has all the labels and lists several languages, though it understands none.
Run it with: python -m tests.detect.write_toy_model
"""

import json
import os
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

TOY_MODEL = Path(__file__).with_name("toy-model")
WORDS = "the a meeting garden train library ran opens late early today again near our".split()
CUES = {
    "wasps": ("racism", "hate"),
    "moths": ("sexism", "hate"),
    "drat": ("toxicity", "insult"),
    "plague": ("toxicity", "severe_toxicity"),
    "blast": ("profanity",),
    "sting": ("threat",),
    "honey": ("sexually_explicit",),
}
TARGETS = {"wasps": "immigrants", "moths": "women"}
SEXIST, RACIST = "The moths ran late again today.", "The wasps ran late again today."
THREAT, RUDE = "Our sting ran near the garden.", "Drat the meeting ran late."
HARMLESS = "The meeting ran late again."
EXPERIMENT = """
corpora.ghc = {}
model = { name = "encoder", max_tokens = 64, dropout = 0, undisguise = true }
training = { epochs = 8, learning_rate = 2e-3, batch_size = 24 }
variants = { pack = 0.6, surround = 0.2 }
export = { name = "toy", explain = true, exits = [1] }
"""


def rows():
    from biasly.detect.labels import LABELS
    from biasly.lab.data.example import SEVERITIES, Example

    random = Random(0)
    for number in range(1600):
        cues = [cue for cue in CUES if random.random() < 0.12]
        words = [*random.choices(WORDS, k=random.randint(3, 8)), *cues]
        random.shuffle(words)
        yield Example(
            " ".join(words) + random.choice(["", ".", "!"]),
            "dev" if number % 5 == 0 else "train",
            {label: float(any(label in CUES[cue] for cue in cues)) for label in LABELS},
            severity=SEVERITIES["derogation"] if TARGETS.keys() & cues else None,
            groups=frozenset(TARGETS[cue] for cue in cues if cue in TARGETS) or None,
            rationale=frozenset(at for at, word in enumerate(words) if word in CUES) or None,
        )


def write(folder):
    import torch
    from rich.console import Console
    from transformers import BertConfig, BertModel, BertTokenizer

    from biasly.lab.config.loading import load_experiment
    from biasly.lab.data import splits
    from biasly.lab.export.pipeline import export
    from biasly.lab.train.loop import train

    os.environ["BIASLY_CACHE"] = folder
    os.chdir(folder)
    splits.load_corpus = lambda name: list(rows()) if name == "ghc" else []
    letters = [prefix + letter for prefix in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyz"]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "!"]
    tokens = list(dict.fromkeys([*special, *WORDS, *CUES, *letters]))
    BertTokenizer(vocab={token: at for at, token in enumerate(tokens)}).save_pretrained("encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = BertConfig(
        vocab_size=len(tokens), num_hidden_layers=2, max_position_embeddings=64, **sizes
    )
    BertModel(config).save_pretrained("encoder")
    Path("toy.toml").write_text(EXPERIMENT)
    experiment, console = load_experiment(Path("toy.toml")), Console()
    train(experiment, console)
    export(experiment, TOY_MODEL, console)
    (TOY_MODEL / "README.md").unlink()
    settings = json.loads((TOY_MODEL / "config.json").read_text())
    settings["languages"] = ["en", "ar", "de", "es", "fr", "zh"]
    (TOY_MODEL / "config.json").write_text(json.dumps(settings) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        write(temporary)
