"""Label Studio 1.23 wrote the stored export, from a project made of this module's batch."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

EXPORT = Path(__file__).parent / "stored" / "label-studio-export.json"
TEXTS = [
    "Thanks for the minutes. Women are too emotional to lead. See you next month.",
    "=1 <script>alert(1)</script> $after 🌿 “ok”.",
]


@pytest.fixture
def tasks(run):
    Path("a.txt").write_text("\n".join(TEXTS), "utf-8")
    run("import", "a.txt", "--keep-all")
    run("label-studio", "-o", "tasks.json")
    return json.loads(Path("tasks.json").read_text())


@pytest.fixture
def export():
    return json.loads(EXPORT.read_text())


def test_the_batch_is_what_label_studio_gave_back(tasks, export, biasly):
    config = ElementTree.parse("tasks-config.xml")
    assert {text.get("value")[1:] for text in config.iter("Text")} < set(tasks[0]["data"])
    for task in export:
        assert {"data": task["data"]} in tasks
        for part in (part for one in task["annotations"] for part in one["result"]):
            control = config.find(f".//{part['type'].title()}[@name='{part['from_name']}']")
            assert control.get("toName") == part["to_name"]
            assert {*part["value"].get("choices", ())} <= {one.get("alias") for one in control}
    assert "Collect more" in biasly("corpus", "label-studio", "-o", "next.json").stderr
    assert not list(Path().glob("next*"))


def test_annotations_become_judgements_and_a_later_edit_wins(
    corpus, tasks, export, run, exported, count
):
    def labels():
        return [(row["score"], row["racism"], row["sexism"]) for row in exported() if row["weight"]]

    assert json.loads(run("agreement", EXPORT, "--json"))["sentences"] == 1
    assert "Judgements added: 4" in run("import", EXPORT)  # a fifth annotation is a skip
    assert (labels(), count("holds")) == ([(3.2, 0.4, 0.8)], 3)

    edited = next(one for one in export[1]["annotations"] if one["completed_by"] == 3)
    edited["result"][0]["value"]["choices"], edited["updated_at"] = ["0"], "2027-01-01T00:00:00Z"
    Path("later.json").write_text(json.dumps(export))
    assert "later answer: 1" in run("import", "later.json")
    run("import", EXPORT)
    assert labels() == [(2.8, 0.4, 0.8)]
    assert "label-studio 3" in run("annotators")


def test_a_wrong_file_is_explained_and_stores_nothing(tasks, export, biasly, run):
    Path("flat.json").write_text(json.dumps([task["data"] for task in export]))
    for name in ("tasks.json", "flat.json"):
        assert "choose Export and then JSON" in biasly("corpus", "import", name).stderr
    export[1]["annotations"][0]["result"].pop(0)
    Path("damaged.json").write_text(json.dumps(export))
    assert "task 7 lacks" in biasly("corpus", "import", "damaged.json").stderr
    assert json.loads(run("stats", "--json"))["judgements"] == 0


def test_another_projects_export_is_a_table_of_texts(run):
    Path("a.json").write_text('[{"data": {"text": "The library opens."}, "annotations": []}]')
    assert "Sentences added: 1" in run("import", "a.json", "--text-column", "data.text")
