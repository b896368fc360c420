import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from biasly.lab.data.example import Example
from biasly.lab.tasks.base import expected_severity
from biasly.lab.tasks.losses import weighted_cross_entropy
from biasly.lab.tasks.multilabel import Multilabel
from tests.lab.conftest import PARENTS

TASK = Multilabel.from_rows("labels", [], PARENTS)
PAPER_Q = torch.tensor([[0.1, 0.1, 0.2, 0.3, 0.2, 0.1]])


def test_the_papers_expected_score_and_confidence():
    severity, confidence = expected_severity(PAPER_Q).values()
    assert (severity.item(), confidence.item()) == pytest.approx((2.7, 0.0536), abs=1e-4)


def test_the_papers_loss():
    # Scores of 3, 4 and 4, given with confidences of 9, 6 and 8 out of 10.
    p, mean_confidence = torch.tensor([[0, 0, 0, 9, 14, 0]]) / 23, torch.tensor([23 / 30])
    loss = weighted_cross_entropy(PAPER_Q.log(), p, mean_confidence)
    assert loss.item() == pytest.approx(1.1123, abs=1e-4)


@given(st.lists(st.floats(-30, 30), min_size=8, max_size=8))
def test_hate_bounds_its_kinds_and_severities_sum_to_one(logits):
    logits = torch.tensor([logits])
    racism, sexism, hate, _ = TASK.label_logits(logits).sigmoid()[0].tolist()
    assert max(racism, sexism) <= hate + 1e-6
    assert TASK.class_log_probs(logits).exp().sum().item() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("labels", "moved"), [({"toxicity": 1}, [3]), ({"hate": 0}, [2]), ({"sexism": 0}, [1, 2])]
)
def test_a_row_trains_only_the_heads_that_its_corpus_speaks_about(labels, moved):
    logits = torch.zeros(1, 8, requires_grad=True)
    TASK.loss(logits, TASK.targets([Example("", "train", labels)], [{}], False)).backward()
    assert logits.grad[0].nonzero().flatten().tolist() == moved


@pytest.mark.parametrize("seed", range(5))
def test_a_text_has_its_worst_sentences_logits_and_all_its_sentences_can_learn(seed):
    torch.manual_seed(seed)
    owners = torch.cat([torch.arange(4), torch.randint(4, (8,))])[torch.randperm(12)]
    logits = torch.randn(12, 8, requires_grad=True)
    pooled, blame = TASK.pool(logits, owners)
    highest = torch.stack([logits[owners == text].amax(0) for text in range(4)])
    torch.testing.assert_close(pooled[:, 2:4], highest[:, 2:4])  # hate and toxicity
    torch.testing.assert_close(blame.sum(1), torch.ones(4))
    pooled[0, 2].backward()
    assert (logits.grad[:, 2] > 0).tolist() == (blame[0] > 0).tolist() == (owners == 0).tolist()


def test_the_kind_and_severity_of_hate_come_from_the_hateful_sentence():
    hateful, harmless = [-3.0, 2, 9, 0, 1, 2, 3, 4], [8.0, -8, -9, 5, 9, 9, 9, -9]
    pooled, _ = TASK.pool(torch.tensor([harmless, hateful]), torch.tensor([0, 0]))
    assert pooled[0].tolist() == pytest.approx([-3, 2, 9, 5, 1, 2, 3, 4], abs=1e-4)


def test_a_teacher_shares_a_known_label_and_fills_a_blank_one():
    distilled = TASK.targets([Example("", "train", {"hate": 1})], [{}], False).distilled(
        torch.tensor([[0.25, 0.25, 0.5, 0.5]]), torch.zeros(1, 6), 0.6
    )
    assert distilled.labels[0].tolist() == pytest.approx([0.25, 0.25, 0.7, 0.5])


@given(st.lists(st.floats(-30, 30), min_size=8, max_size=8))
def test_the_scores_are_those_that_were_trained(logits):
    logits = torch.tensor([logits])
    trained = [
        *TASK.label_logits(logits).sigmoid()[0],
        *expected_severity(TASK.class_log_probs(logits).exp()).values(),
    ]
    assert [score.item() for score in TASK.scores(logits).values()] == pytest.approx(
        [score.item() for score in trained], abs=1e-4
    )


@given(st.permutations([*PARENTS.items(), ("spam", None), ("phishing", "spam")]), st.randoms())
def test_a_child_is_its_parent_times_its_own_wherever_the_table_has_them(table, random):
    task = Multilabel.from_rows("labels", [], dict(table))
    own = {label: random.uniform(0.05, 0.95) for label, _ in table}
    logits = torch.tensor([[*own.values(), 0.5, 0.5, 0.5, 0.5]]).logit()
    expected = {label: own[label] * own.get(parent, 1) for label, parent in table}
    trained = dict(zip(own, task.label_logits(logits).sigmoid()[0].tolist(), strict=True))
    scores = {name: score.item() for name, score in task.scores(logits).items()}
    assert trained == pytest.approx(expected, abs=1e-5)
    assert {label: scores[label] for label in own} == pytest.approx(expected, abs=1e-5)
    severity = (1 - own["hate"]) * own["toxicity"] + own["hate"] * 3.5
    assert scores["severity"] == pytest.approx(severity, abs=1e-5)
