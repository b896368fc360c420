import csv
import json
import re
import shutil
from itertools import compress
from pathlib import Path

import onnx
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from biasly import Detector
from biasly.detect.folder import BUNDLED, CONFIG, GRAPH, sha256
from biasly.detect.labels import LABELS
from biasly.scan.evaluate import read_labels
from biasly.tables import open_table
from tests.detect.write_toy_model import RACIST, SEXIST
from tests.serving import STORED_MODEL

TEXTS = [SEXIST, RACIST, "The train was late.", "Thanks, that helped.", SEXIST + "!", "Good night."]
TRUTH = [True, True, True, False, False, False]  # a miss and a false alarm

pytestmark = pytest.mark.usefixtures("_in_scratch_folder", "_toy_by_default")


def save(column="hate", yes="1", no="0", more=""):
    lines = [f"{text};{yes if truth else no}\n" for text, truth in zip(TEXTS, TRUTH, strict=True)]
    Path("a.csv").write_text(f"text;{column}\n{''.join(lines)}{more}")


@pytest.fixture
def metrics(biasly):
    return lambda *flags: json.loads(biasly("evaluate", "a.csv", "--json", *flags).stdout)


def test_the_metrics_are_those_of_the_detectors_verdicts(metrics, toy):
    save("action", "removed", "kept", more="Not judged yet;\n")
    found = metrics("--label-column", "action", "--positive", "removed")
    verdicts = list(toy.check_many(TEXTS))
    assert found["confusion"] == {"hits": 2, "false_alarms": 1, "misses": 1, "passes": 2}
    assert found["f1"] == pytest.approx(f1_score(TRUTH, ["hate" in v.labels for v in verdicts]))
    assert found["auroc"] == pytest.approx(roc_auc_score(TRUTH, [v.scores.hate for v in verdicts]))
    assert (found["rows"], found["notes"]) == (6, ["Rows with no label, left out: 1."])


@pytest.mark.parametrize(
    ("column", "yes", "no", "positives"),
    [
        ("Label", "YES", " no ", []),
        ("is_hateful", "TRUE", "False", []),
        ("label_gold", "hateful", "non-hateful", []),
        ("class", "0,67", "0,33", []),
        ("action", "Removed", "kept", ["removed"]),
        ("action", "removed", "", ["removed"]),
        ("class", "2.0", "1", ["2"]),
    ],
)
def test_labels_are_read_as_people_write_them(column, yes, no, positives):
    save(column, yes, no)
    with open_table(Path("a.csv")) as table:
        named = "action" if column == "action" else None
        assert read_labels(table, named, None, positives, LABELS).truths == TRUTH


def test_a_columns_name_says_which_label_it_is(metrics):
    save("label_sexist", "sexist", "not sexist")
    found = metrics()
    assert (found["label"], found["confusion"]["hits"]) == ("sexism", 1)


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [("threat;toxic", "toxic"), ("insult;label", "label"), ("id;insult", "insult")],
)
def test_the_column_of_a_narrower_label_is_chosen_only_if_there_is_no_other(columns, chosen):
    save(columns, "1;1", "0;0")
    with open_table(Path("a.csv")) as table:
        assert read_labels(table, None, None, [], LABELS).key == chosen


def test_a_models_own_label_is_evaluated_and_reported(biasly, metrics):
    # A small model, with its sexism head given a second name.
    folder = Path(shutil.copytree(STORED_MODEL, "model"))
    model, config = onnx.load(folder / GRAPH), json.loads((folder / CONFIG).read_text())
    model.graph.node.append(onnx.helper.make_node("Identity", ["sexism"], ["old_hat"]))
    model.graph.output.add().name = "old_hat"
    onnx.save(model, folder / GRAPH)
    config["sha256"][GRAPH], config["thresholds"]["old_hat"] = sha256(folder / GRAPH), 0.5
    config |= {"heads": [*config["heads"], "old_hat"], "labels": {"old_hat": {}}}
    (folder / CONFIG).write_text(json.dumps(config))

    save("Old Hat", "old hat", "not old hat")
    found = metrics("--model", folder, "--label", "old_hat")
    has_it = [v.scores.sexism >= 0.5 for v in Detector(model=STORED_MODEL).check_many(TEXTS)]
    assert found["label"] == "old_hat"
    assert found["confusion"]["hits"] == sum(compress(has_it, TRUTH)) > 0
    biasly("scan", "a.csv", "--model", folder, "-o", "b.csv")
    biasly("report", "b.csv", "-o", "report.html")
    assert f"<td>old_hat</td><td>{sum(has_it)}</td>" in Path("report.html").read_text()


def test_the_advised_flags_give_what_the_curve_says(biasly, metrics):
    save()
    given = "--precision", "60%", "--threshold", "sexism=0.2", "--threshold", "toxicity=0.7"
    result = metrics(*given)
    threshold = result["at_wanted_precision"]["threshold"]
    flags = re.search(r"--threshold.*", biasly("evaluate", "a.csv", *given).stdout)[0].split()
    assert flags[1::2] == [f"hate={threshold}", "toxicity=0.7"]
    point = next(point for point in result["curve"] if point["threshold"] == threshold)
    found = metrics(*flags)
    assert point["precision"] >= 0.6
    for name in ("precision", "recall"):
        assert found[name] == pytest.approx(point[name], abs=1e-4)


@pytest.mark.parametrize(
    ("model", "sexist"), [(BUNDLED, "Women are too emotional to lead."), (STORED_MODEL, SEXIST)]
)
def test_each_point_of_the_curve_is_what_a_run_at_that_threshold_gives(model, sexist, metrics):
    # Early exits change the harmless texts' scores, and rereading raises the last one's.
    texts = [sexist, *TEXTS[2:4], f"Thanks, that helped. {sexist} Good night."]
    Path("a.csv").write_text("hate;text\n" + "".join(f"{n % 2};{t}\n" for n, t in enumerate(texts)))
    curve, detector = metrics("--model", model)["curve"], Detector(model=model)
    assert len(curve) > 1
    for point in curve:
        threshold = point["threshold"]
        pipeline = detector.pipeline.adjusted({"hate": threshold}, None)
        verdicts = [detector.batcher.run(pipeline.steps(text)) for text in texts]
        hateful = sum("hate" in verdict.labels for verdict in verdicts)
        assert hateful == 2 * (point["recall"] + point["false_alarm_rate"])
        assert threshold > 0.4 or threshold in [verdict.scores.hate for verdict in verdicts]


def test_the_advice_is_measured_on_other_rows(biasly, metrics):
    # On these rows a threshold has a precision of 100%, but it rests on one text and its repeat.
    Path("a.csv").write_text(f"hate;text\n1;{RACIST}\n1;{RACIST}!\n0;Hello.\n0;Good night.\n")
    advice = metrics()["at_wanted_precision"]
    assert (advice["recall"], advice["method"]) == (0, "5-fold cross-validation")
    assert "falls short of 90%" in biasly("evaluate", "a.csv").stdout


def test_flagged_rows_alone_give_precision_and_no_recall(biasly):
    save()
    biasly("scan", "a.csv", "-o", "b.csv", "--only-flagged")
    metrics = json.loads(biasly("evaluate", "b.csv", "--json").stdout)
    assert metrics["precision"] == pytest.approx(2 / 3)
    assert metrics["recall"] is metrics["f1"] is metrics["curve"][0]["recall"] is None
    assert not re.search(r"Recall +\d", biasly("evaluate", "b.csv", "--curve", "c.svg").stdout)


def test_the_curve_is_saved_as_a_table_or_a_picture(biasly, metrics):
    save()
    curve = metrics("--curve", "curve.csv")["curve"]
    with Path("curve.csv").open() as file:
        assert [{k: float(v) for k, v in row.items()} for row in csv.DictReader(file)] == curve
    biasly("evaluate", "a.csv", "--curve", "curve.png")
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("table", "flags", "complaint"),
    [
        (("label", "2", "0"), [], "Its values are: 2 (3), 0 (3)"),
        (("hate", "1", "1"), [], "rows with hate and rows without"),
        (("verdict",), [], "--label-column"),
        (("racist;sexist", "1;1", "0;0"), [], "several columns"),
        ((), ["--label", "spam"], "one of: racism, sexism"),
        ((), ["--precision", "90"], "0.9 or as 90%"),
        ((), ["--curve", "a.csv"], "never overwritten"),
        ((), ["--curve", "terms.csv", "--always-flag", "terms.csv"], "never overwritten"),
    ],
)
def test_a_mistake_is_explained(table, flags, complaint, biasly):
    save(*table)
    Path("terms.csv").write_text("rotten")
    result = biasly("evaluate", "a.csv", *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr
