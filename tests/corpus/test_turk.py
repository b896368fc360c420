import csv
import json
from pathlib import Path
from string import Template

import pytest

from tests.corpus.sites import sentence

TRICKY = "=1 <script>alert(1)</script> ${after} 🌿 “ok”."


def batch(run, texts, size):
    Path("a.txt").write_text("\n".join(texts))
    run("import", "a.txt", "--keep-all")
    run("turk", "-o", "batch.csv", "--size", size)
    return list(csv.DictReader(Path("batch.csv").read_text("ascii").splitlines()))


def write_results(rows):
    with Path("results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_the_task_shows_a_text_as_text_and_asks_what_the_import_reads(run, browser):
    tasks = batch(run, [f"Before it. {TRICKY}"], 2)
    (task,) = (task for task in tasks if "alert" in task["sentence"])
    page = browser.new_page(offline=True)
    page.route("**/*", lambda route: route.abort())
    page.set_content(Template(Path("batch-template.html").read_text()).substitute(task))
    assert page.inner_text("mark") == TRICKY
    assert page.inner_text("p:has(mark)").startswith("Before it. =1")
    names = page.eval_on_selector_all("select", "all => all.map(one => one.name)")
    assert names == ["score", "confidence", "kind"]


@pytest.mark.parametrize("is_packed", [False, True])
def test_results_come_back_as_judgements(is_packed, corpus, run, biasly, exported):
    tasks = batch(run, map(sentence, range(3)), 2)
    assert "Wrote 1 sentence " in run("turk", "-o", "next.csv")
    assert "Collect more" in biasly("corpus", "turk", "-o", "last.csv").stderr

    def assignment(task, worker):
        said = {"score": str(worker + 2), "confidence": "8", "kind": "racism sexism"}
        answer = {"taskAnswers": json.dumps([said])} if is_packed else said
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

    assert "Import its results" in biasly("corpus", "import", "batch.csv").stderr
    write_results([{name: cell for name, cell in rows[0].items() if name != "WorkerId"}])
    assert "no column WorkerId" in biasly("corpus", "import", "results.csv").stderr
