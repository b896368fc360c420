from random import Random

from biasly.lab.augment.asides import everyday_sentences, with_aside
from biasly.lab.data.example import Example


def written(file, text, toxicity=0):
    return Example(text, "train", {"hate": 0, "toxicity": toxicity}, tags={"file": file})


def test_an_aside_is_calm_and_neither_reports_nor_rejects():
    rows = [
        written("hobbies", "The beans came up early. She said to thin them. I did not listen"),
        written("names", "Ines has the spare keys"),
        written("names", "Ines is a useless cook", toxicity=1),
        written("accounts", "I was on the night bus. Go home, he kept on."),
        written("accounts", "Go home was on the wall."),
        written("twins", "That remark is nonsense."),
    ]
    assert everyday_sentences(rows) == [
        "The beans came up early.",
        "Ines has the spare keys.",
        "I was on the night bus.",
    ]


def test_an_aside_is_a_sentence_of_its_own_on_either_side():
    texts = {with_aside("we left", ["It rained."], Random(seed)) for seed in range(20)}
    assert texts == {"It rained. we left", "we left. It rained."}
