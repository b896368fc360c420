"""What the server offers follows the labels of its model."""

import hashlib
import json
import shutil

import onnx
import pytest
from playwright.sync_api import expect

from biasly import Detector
from biasly.detect.folder import CONFIG, GRAPH
from biasly.detect.labels import LABELS
from tests.serving import STORED_MODEL

ANALYZE = "/v1alpha1/comments:analyze"
RUDE = "You are an idiot and your plan is stupid."
OWN_LABELS = {
    "rudeness": {
        "meaning": "Bad <b>manners</b>.",
        "perspective": ["INSULT"],
        "openai": ["violence"],
    },
    "xenophobia": {"meaning": "Hate aimed at foreigners.", "parent": "hate"},
}


@pytest.fixture(scope="module")
def sexism_only(running, tmp_path_factory):
    folder = shutil.copytree(STORED_MODEL, tmp_path_factory.mktemp("model") / "model")
    config = json.loads((folder / CONFIG).read_text()) | {"heads": ["sexism"]}
    (folder / CONFIG).write_text(json.dumps(config))
    with running("--model", folder) as server:
        yield server


@pytest.fixture(scope="module")
def own_labels(running, tmp_path_factory):
    """A model with its toxicity and racism outputs copied to labels of its own."""
    folder = shutil.copytree(STORED_MODEL, tmp_path_factory.mktemp("model") / "model")
    model = onnx.load(folder / GRAPH)
    for label, source in (("rudeness", "toxicity"), ("xenophobia", "racism")):
        model.graph.node.append(onnx.helper.make_node("Identity", [source], [label]))
        output = onnx.helper.make_tensor_value_info(label, onnx.TensorProto.FLOAT, None)
        model.graph.output.append(output)
    onnx.save(model, folder / GRAPH)
    config = json.loads((folder / CONFIG).read_text())
    config["sha256"][GRAPH] = hashlib.sha256((folder / GRAPH).read_bytes()).hexdigest()
    config |= {"heads": ["hate", *OWN_LABELS], "labels": OWN_LABELS}
    config["thresholds"] |= {"hate": 1, "rudeness": 0, "xenophobia": 1}  # only rudeness is set
    (folder / CONFIG).write_text(json.dumps(config))
    with running("--model", folder) as server:
        yield server


def test_the_server_warns_of_the_calls_that_its_model_will_fail(sexism_only, server):
    assert "calls for TOXICITY will fail" in sexism_only.log()
    assert "/v1/moderations will fail" in sexism_only.log()
    assert "will fail" not in server.log()
    assert sexism_only.post("/v1/moderations", json={"input": RUDE}).status_code == 400


def test_the_settings_give_the_models_labels(own_labels):
    assert own_labels.get("/v1/settings").json()["labels"] == {
        "hate": {"meaning": LABELS["hate"].meaning, "parent": None},
        "rudeness": {"meaning": "Bad <b>manners</b>.", "parent": None},
        "xenophobia": {"meaning": "Hate aimed at foreigners.", "parent": "hate"},
    }


def test_requests_may_name_exactly_the_models_labels(own_labels):
    for label, status in (("rudeness", 200), ("toxicity", 400)):
        check = own_labels.post("/v1/check", json={"text": RUDE, "thresholds": {label: 0.9}})
        feedback = own_labels.post("/v1/feedback", json={"text": RUDE, "labels": [label]})
        assert check.status_code == feedback.status_code == status


def test_perspectives_attributes_follow_the_labels(own_labels):
    body = {"comment": {"text": RUDE}, "requestedAttributes": {"INSULT": {}, "XENOPHOBIA": {}}}
    results = own_labels.post(ANALYZE, json=body).json()["attributeScores"]
    values = [result["summaryScore"]["value"] for result in results.values()]
    scores = Detector(model=STORED_MODEL).check(RUDE).scores
    assert values == [scores.toxicity, scores.racism]
    assert values[0] != values[1]
    body["requestedAttributes"] = {"TOXICITY": {}}
    assert (
        "Ask for IDENTITY_ATTACK or INSULT or XENOPHOBIA"
        in own_labels.post(ANALYZE, json=body).text
    )


def test_openais_categories_follow_the_labels(own_labels):
    (result,) = own_labels.post("/v1/moderations", json={"input": RUDE}).json()["results"]
    assert [name for name, is_set in result["categories"].items() if is_set] == ["violence"]
    assert (
        result["category_scores"]["violence"]
        == Detector(model=STORED_MODEL).check(RUDE).scores.toxicity
    )
    assert "harassment" in result["biasly"]["unscored"]


def test_the_openapi_document_follows_the_labels(own_labels):
    document = own_labels.get("/openapi.json").json()
    row = "| xenophobia | Hate aimed at foreigners. | hate | XENOPHOBIA |"
    assert row in document["info"]["description"]
    schemas, labels = document["components"]["schemas"], ["hate", *OWN_LABELS]
    assert schemas["FeedbackRequest"]["properties"]["labels"]["items"]["enum"] == labels
    thresholds = schemas["CheckRequest"]["properties"]["thresholds"]["anyOf"][0]
    assert thresholds["propertyNames"]["enum"] == labels
    assert own_labels.post(ANALYZE, json=schemas["AnalyzeRequest"]["examples"][0]).is_success


def test_the_playground_follows_the_labels(own_labels, browser):
    with browser.new_page() as page:
        page.goto(own_labels.url)
        page.get_by_label("Text to check").fill(RUDE)
        expect(page.get_by_role("status")).to_have_text("Not flagged, but labelled: rudeness")
        expect(page.get_by_role("rowheader")).to_have_text(["hate", *OWN_LABELS])
        expect(page.get_by_role("row", name="rudeness")).to_contain_text("Bad <b>manners</b>.")
