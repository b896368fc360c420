from collections import Counter
from random import Random

from biasly.lab.augment.neighbours import Neighbours
from biasly.lab.data.example import Example


def written(file, text, toxicity=0):
    return Example(text, "train", {"hate": 0, "toxicity": toxicity}, tags={"file": file})


def test_a_neighbour_is_calm_and_neither_reports_nor_rejects():
    rows = [
        written("hobbies", "The beans came up early. She said to thin them. I did not listen"),
        written("names", "Ines has the spare keys"),
        written("names", "Ines is a useless cook", toxicity=1),
        written("accounts", "I was on the night bus. Go home, he kept on."),
        written("accounts", "Go home was on the wall."),
        written("twins", "That remark is nonsense."),
        written(None, "what a good goal"),
        written(None, "that was not a goal"),
    ]
    assert Neighbours(rows).pools == [
        ["The beans came up early.", "Ines has the spare keys", "I was on the night bus."],
        ["what a good goal"],
    ]


def test_neighbours_fall_on_either_side_and_are_mostly_sentences_of_their_own():
    neighbours = Neighbours([written(None, "it rained all day")])
    texts = Counter(neighbours.around("we left", Random(seed)) for seed in range(200))
    assert {"it rained all day. we left.", "we left. it rained all day."} <= set(texts)
    assert 0 < sum(count for text, count in texts.items() if "." not in text) < 40
    assert all(text.count("we left") == 1 for text in texts)
