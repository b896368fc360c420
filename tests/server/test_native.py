import json

import pytest

from tests.detect.write_toy_model import HARMLESS, SEXIST, TOY_MODEL

ODD_TEXTS = ["\ud83d", f"{SEXIST} \udc00", "\0", "😀😀", " ", "", '"\\', "[" * 100]


def test_one_text_gets_the_librarys_verdict(server, detector):
    assert (
        server.post("/v1/check", json={"text": SEXIST}).json() == detector.check(SEXIST).to_dict()
    )


@pytest.mark.parametrize("texts", [[], ODD_TEXTS, [f"{n}. {SEXIST}" for n in range(100)]])
def test_many_texts_are_answered_in_order(texts, toy_server, toy):
    answer = toy_server.post("/v1/check", content=json.dumps({"texts": texts})).json()
    assert answer == {"results": [verdict.to_dict() for verdict in toy.check_many(texts)]}


def test_thresholds_hold_for_their_own_request_alone(server):
    strict = server.post("/v1/check", json={"text": HARMLESS, "thresholds": {"hate": 0}}).json()
    assert (strict["flagged"], len(strict["spans"])) == (True, 1)
    assert not server.post("/v1/check", json={"text": HARMLESS}).json()["flagged"]


def test_a_threat_flags_unless_the_operator_chooses_other_labels(toy_server, start):
    hate_only = start("--model", TOY_MODEL, "--flag-on", "hate")
    for one, flag_on in ((toy_server, ["hate", "threat"]), (hate_only, ["hate"])):
        assert one.get("/v1/settings").json()["flag_on"] == flag_on
        body = {"text": "The train ran sting late again near our garden."}
        verdict = one.post("/v1/check", json=body).json()
        assert "threat" in verdict["labels"]
        assert verdict["flagged"] == ("threat" in flag_on)


def test_the_settings_and_the_openapi_document_give_the_languages(server, english_only):
    languages = server.get("/v1/settings").json()["languages"]
    assert {"en", "es", "ar", "zh"} < set(languages)
    assert english_only.get("/v1/settings").json()["languages"] == ["en"]
    document = server.get("/openapi.json").json()
    assert ", ".join(languages) in document["info"]["description"]
    assert "language" in document["components"]["schemas"]["Verdict"]["properties"]


def test_redact_gives_the_text_and_its_verdict(toy_server, toy):
    text = f"Half an emoji \ud83d. {SEXIST}"
    answer = toy_server.post("/v1/redact", content=json.dumps({"text": text})).json()
    assert answer == {
        "text": "Half an emoji \ud83d. [removed]",
        "verdict": toy.check(text).to_dict(),
    }
    body = {"texts": [f"<p>{SEXIST}</p>", HARMLESS], "markup": "html", "replacement": "…"}
    results = toy_server.post("/v1/redact", json=body).json()["results"]
    assert [result["text"] for result in results] == ["<p>…</p>", HARMLESS]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "not valid JSON"),
        (b'{"text": "private', "not valid JSON"),
        (b'{"text": "private \xff"}', "not UTF-8"),
        (b'["private"]', "JSON object"),
        (b"{}", 'either "text" or "texts"'),
        (b'{"text": "private", "texts": []}', 'either "text" or "texts"'),
        (b'{"texts": "private"}', "texts: Input should be a valid list"),
        (b'{"texts": ["private", 7]}', "texts.1"),
        (b'{"text": "private", "threshold": 0.5}', "threshold: No such field"),
        (b'{"text": "private", "thresholds": {"hate": NaN}}', "thresholds.hate"),
        (b'{"text": "private", "thresholds": {"rude": 1}}', "sexism, hate, toxicity"),
        (b'{"text": "a", "thresholds": {"private": 1}}', "thresholds: The model has no such"),
        (b'{text: "private"}', "not valid JSON"),
        (b'{"text": "private", "thresholds": {"\\ud83d": 1}}', "thresholds"),
        (b'{"text": "private", "\\ud83d": 1}', "See /docs"),
        (b'{"text": ' + b"9" * 5000 + b"}", "too many digits"),
        (b'{"markup": "markdown", "text": "' + b"private " * 40_000 + b'"}', "limit of 250,000"),
    ],
    ids=range(17),
)
def test_a_bad_request_is_explained_without_its_text(body, message, server):
    response = server.post("/v1/check", content=body)
    assert (response.status_code, response.json()["error"]["code"]) == (400, "invalid_request")
    assert message in response.json()["error"]["message"]
    assert "private" not in response.text


def test_feedback_takes_only_the_models_labels(server):
    response = server.post("/v1/feedback", json={"text": SEXIST, "labels": ["hate", "private"]})
    assert response.status_code == 400
    assert "labels: The model has no such label" in response.text
    assert "private" not in response.text


def test_a_wrong_route_or_method_points_to_the_docs(server):
    missing, wrong = server.post("/check"), server.get("/v1/check")
    assert (missing.status_code, wrong.status_code, wrong.headers["allow"]) == (404, 405, "POST")
    assert "/docs" in missing.json()["error"]["message"]


def test_the_operators_policy_holds_in_all_three_protocols(start, tmp_path):
    (tmp_path / "terms.txt").write_text("heron\n")
    flags = "--model", TOY_MODEL, "--markup", "markdown"
    server = start(*flags, BIASLY_ALWAYS_FLAG=str(tmp_path / "terms.txt"))
    for text, is_flagged in (("A **heron** flew by.", True), (f"> {SEXIST}\n\n`heron`", False)):
        assert server.post("/v1/check", json={"text": text}).json()["flagged"] == is_flagged
        moderation = server.post("/v1/moderations", json={"input": text}).json()
        assert moderation["results"][0]["flagged"] == is_flagged
        body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
        scores = server.post("/v1alpha1/comments:analyze", json=body).json()["attributeScores"]
        assert scores["TOXICITY"]["summaryScore"]["value"] == is_flagged
    assert server.post("/v1/check", json={"text": "`heron`", "markup": "none"}).json()["flagged"]
