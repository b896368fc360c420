import json
from pathlib import Path
from random import Random

import pytest

from tests.corpus.sites import VOTE_COLUMNS, sentence


@pytest.fixture
def measure(run):
    def measure(rows):
        lines = (",".join([sentence(n), *map(str, row)]) for n, row in enumerate(rows))
        Path("a.csv").write_text("\n".join([f"content,{VOTE_COLUMNS}", *lines]))
        return json.loads(run("agreement", "a.csv", "--json"))

    return measure


def test_metrics_match_those_worked_out_by_hand(measure):
    found = measure(
        [(0, 0, "", 9, 9, ""), (5, 5, 5, 9, 4, 9), (0, 5, 0, 9, 9, 9), (1, 1, 1, 9, 9, 9)]
    )
    # Agreed on 3 of 4, by chance on 5 of 16. Squared gaps: 50 of 8 within, 654 of 56 across.
    by_hand = {"kappa": 7 / 11, "alpha": 1 - (50 / 8) / (654 / 56), "sentences": 4}
    assert found["A1"]["1-2"] == pytest.approx(by_hand)
    assert found["A1"]["1-3"] == {"kappa": 1, "alpha": 1, "sentences": 3}
    # The pairs give 5, 3, 1 and 5, 0, 1. The verdicts are 0, 1, 0, 0 and 0, 2, 1, 0.
    assert found["A2"]["1-2"]["kappa"] == pytest.approx(4 / 7)
    assert found["A3"]["1-2"] == pytest.approx({"kappa": 1 / 9, "alpha": 3 / 17, "sentences": 4})


def test_people_who_answer_at_random_show_why_a2_has_a_warning(measure):
    random = Random(0)
    found = measure(
        [*random.choices(range(6), k=3), *random.choices(range(11), k=3)] for _ in range(5000)
    )
    assert found["A1"]["2-3"]["alpha"] == pytest.approx(0, abs=0.04)
    assert found["A2"]["1-2"]["alpha"] == pytest.approx(0.44, abs=0.04)
    assert "0.44" in found["notes"][0]
    assert not any(one["stands_apart"] for one in found["annotators"])


def test_agreement_that_chance_explains_wholly_is_null(measure):
    found = measure([(0, 0, 0, 9, 9, 9)] * 2)
    assert found["A1"]["1-2"] == {"kappa": None, "alpha": None, "sentences": 2}


def test_who_disagrees_with_everyone_is_named_in_a_file_and_in_the_store(corpus, measure, run):
    found = measure((n % 6, 5, n % 6, 9, 9, 9) for n in range(60))
    worst = found["annotators"][0]
    assert (worst["name"], worst["outvoted"], worst["lean"]) == ("Worker2", 0.5, 2.5)
    assert [one["stands_apart"] for one in found["annotators"]] == [True, False, False]
    run("import", "a.csv")
    assert json.loads(run("agreement", "--json"))["A2"] == found["A2"]
    assert [line[:10] for line in run("agreement").splitlines() if "stands apart" in line] == [
        "a worker 2"
    ]


def test_a_table_without_scores_is_explained(biasly):
    Path("a.csv").write_text("text,label\nHello there,1")
    assert "answerForQ1.Worker1" in biasly("corpus", "agreement", "a.csv").stderr
