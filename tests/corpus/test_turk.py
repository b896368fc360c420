"""Results of the batches that release 0.1.0 wrote for Mechanical Turk are still read."""

import csv
import json
from pathlib import Path

import pytest

from biasly.corpus.preprocess.similarity import sentence_key
from tests.corpus.sites import sentence


def write_results(rows):
    with Path("results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("is_packed", [False, True])
def test_results_come_back_as_judgements(is_packed, corpus, run, biasly, exported):
    texts = [sentence(1), sentence(2)]
    Path("a.txt").write_text("\n".join(texts))
    run("import", "a.txt")
    tasks = [
        {
            "key": f"s{sentence_key(text):016x}",
            "parent": "",
            "before": "",
            "sentence": text,
            "after": "",
        }
        for text in texts
    ]

    def assignment(task, worker):
        output = {"score": str(worker + 2), "confidence": "8", "kind": "racism sexism"}
        answer = {"taskAnswers": json.dumps([output])} if is_packed else output
        return {
            "WorkerId": f"A{worker}",
            "AssignmentStatus": "Submitted",
            **{f"Input.{name}": cell for name, cell in task.items()},
            **{f"Answer.{name}": cell for name, cell in answer.items()},
        }

    rows = [assignment(task, worker) for task in tasks for worker in range(3)]
    write_results(rows)
    assert json.loads(run("agreement", "results.csv", "--json"))["sentences"] == 2
    assert "Judgements added: 6" in run("import", "results.csv")
    rows[0]["AssignmentStatus"] = "Rejected"
    write_results(rows)
    assert "Judgements taken out as rejected: 1" in run("import", "results.csv")
    labelled = [(row["score"], row["sexism"]) for row in exported() if row["score"]]
    assert sorted(labelled) == [(3, 1), (3.5, 1)]
    run("revoke", "turk A1", "--drop-judgements")
    assert "annotator's were dropped: 2" in run("import", "results.csv")

    write_results(tasks)
    assert "Import its results" in biasly("corpus", "import", "results.csv").stderr
    write_results([{name: cell for name, cell in rows[0].items() if name != "WorkerId"}])
    assert "no column WorkerId" in biasly("corpus", "import", "results.csv").stderr
