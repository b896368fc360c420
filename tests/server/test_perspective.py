import json
from types import SimpleNamespace

import pytest

from biasly.server.perspective import comments
from biasly.server.perspective.schemas import AnalyzeRequest

ANALYZE = "/v1alpha1/comments:analyze"
RUDE = "You are an idiot and your plan is stupid."
TOY_INSULT = "The train ran drat late again near our garden."
TOY_SEXISM = "Our library opens moths early today near the garden."
FRENCH = "Merci beaucoup pour cet article, je le trouve très intéressant."
FINNISH = "Kiitos paljon tästä artikkelista, se oli todella kiinnostava."
MAIN_ATTRIBUTES = {
    "TOXICITY": "toxicity",
    "SEVERE_TOXICITY": "severe_toxicity",
    "IDENTITY_ATTACK": "hate",
    "INSULT": "insult",
    "PROFANITY": "profanity",
    "THREAT": "threat",
    "SEXUALLY_EXPLICIT": "sexually_explicit",
}
LANGUAGE_ERROR = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


def analyze_body(text=RUDE, attributes=("TOXICITY",), **fields):
    requested = {name: {} for name in attributes}
    return {"comment": {"text": text}, "requestedAttributes": requested, **fields}


@pytest.fixture
def analyze(server):
    return lambda body: server.post(ANALYZE, content=json.dumps(body)).json()


@pytest.fixture
def toy_analyze(toy_server):
    return lambda body: toy_server.post(ANALYZE, content=json.dumps(body)).json()


def test_corals_request(server, detector):
    body = analyze_body(languages=["en"], doNotStore=True)
    score = {"value": detector.check(RUDE).scores.toxicity, "type": "PROBABILITY"}
    span = {"begin": 0, "end": len(RUDE), "score": score}
    assert server.post(f"{ANALYZE}?key=any", json=body).json() == {
        "attributeScores": {"TOXICITY": {"spanScores": [span], "summaryScore": score}},
        "languages": ["en"],
        "detectedLanguages": ["en"],
    }


def test_corals_moderator_decision_is_taken(server):
    suggestion = {
        "comment": {"text": RUDE},
        "context": {"entries": [{"text": json.dumps({"storyURL": "https://news.example/a"})}]},
        "attributeScores": {"TOXICITY": {"summaryScore": {"value": 1}}},
        "languages": ["en"],
        "communityId": "Coral:news.example",
        "clientToken": "comment:1",
    }
    path = "/v1alpha1/comments:suggestscore?key=any"
    answer = server.post(path, json=suggestion).json()
    assert answer == {"clientToken": "comment:1", "requestedLanguages": ["en"]}
    assert server.post(path, json=suggestion | {"attributeScores": {}}).status_code == 400


def test_discourses_request_at_its_longest(toy_analyze, toy):
    markdown = (f"**{TOY_INSULT}**\n\n" + "> Caf\xe9 [menu](https://example.com)\n" * 600).encode()[
        :20_480
    ]
    body = {
        "comment": {"text": markdown.decode(errors="ignore")},
        "requestedAttributes": {"TOXICITY": {"scoreType": "PROBABILITY"}},
        "doNotStore": True,
        "sessionId": "https://forum.example_12",
    }
    scores = toy_analyze(body)["attributeScores"]
    assert list(scores) == ["TOXICITY"]
    expected = toy.check(body["comment"]["text"]).scores.toxicity
    assert scores["TOXICITY"]["summaryScore"]["value"] == expected


@pytest.mark.parametrize(
    "body",
    [
        '{comment: {text: "Note: \\"a: b\\""}, languages: [], requestedAttributes: {TOXICITY:{}} }',
        '{"comment": {"text": "Note: \\"a: b\\""}, "requested_attributes": {"TOXICITY": null}, '
        '"doNotStore": "true", "span_annotations": "false", "context": null}',
        '{"comment": {"text": "Note: \\"a: b\\""}, "languages": "en", "spanAnnotations": false, '
        '"requestedAttributes": {"TOXICITY": {}}}',
        '{"comment": {"text": "Note: \\"a: b\\"", "type": 1}, "requestedAttributes": '
        '{"TOXICITY": []}, "context": {"entries": {"text": "Hi", "type": "PLAIN_TEXT"}}}',
    ],
)
@pytest.mark.parametrize("content_type", ["", "application/x-www-form-urlencoded"])
def test_requests_are_read_as_leniently_as_google_reads_them(body, content_type, server, analyze):
    response = server.post(ANALYZE, content=body, headers={"Content-Type": content_type})
    assert response.json() == analyze(analyze_body('Note: "a: b"'))


def test_a_suggestion_may_have_single_values_in_place_of_lists(server):
    scores = {"TOXICITY": {"spanScores": {"begin": 0, "end": 3, "score": {"value": 1}}}}
    body = {"comment": {"text": RUDE}, "attributeScores": scores, "languages": "en"}
    answer = server.post("/v1alpha1/comments:suggestscore", json=body).json()
    assert answer == {"requestedLanguages": ["en"]}


def test_every_language_of_the_model_is_accepted_in_any_form(toy_analyze, toy):
    expected = toy_analyze(analyze_body(FRENCH))
    assert expected["detectedLanguages"] == ["fr"]
    listed = list(toy.pipeline.folder.languages)
    forms = ["fr-CA", "de_AT", "zh-Hant-TW", "ar-Latn", "ES", "eng", "und"]
    for languages in (*([code] for code in listed + forms), listed):
        answer = toy_analyze(analyze_body(FRENCH, languages=languages))
        assert answer == expected | {"languages": languages}


@pytest.mark.parametrize("text", [RUDE, FRENCH, "kinda meh imo"])
def test_among_several_languages_the_text_decides(text, toy_analyze):
    assert toy_analyze(analyze_body(text, languages=["fi", "fr"]))["languages"] == ["fi", "fr"]
    error = toy_analyze(analyze_body(FINNISH, languages=["fi", "fr"]))["error"]
    assert error["message"].endswith("does not support request languages: fi")


def test_a_text_too_short_to_tell_is_taken_to_be_in_the_requests_language(toy_analyze):
    answer = toy_analyze(analyze_body("Vale", languages=["ca", "es-MX"]))
    assert answer["detectedLanguages"] == ["es"]


def test_an_english_only_model_refuses_what_it_cannot_score(english_only):
    def analyze(*arguments, **fields):
        return english_only.post(ANALYZE, json=analyze_body(*arguments, **fields)).json()

    assert analyze(FRENCH)["detectedLanguages"] == ["fr"]
    assert analyze(languages=["es", "en-GB"]) == analyze() | {"languages": ["es", "en-GB"]}
    for text, languages in ((RUDE, ["fr"]), (FRENCH, ["en", "fr"]), ("да", ["en", "fr"])):
        assert analyze(text, languages=languages)["error"]["message"].endswith("languages: fr")
    assert "does not score it" in analyze(RUDE, ["THREAT"])["error"]["message"]
    spans = analyze(f"Hello. {RUDE}", spanAnnotations=True)["attributeScores"]["TOXICITY"]
    alone = analyze(RUDE)["attributeScores"]["TOXICITY"]["summaryScore"]
    assert spans["spanScores"][1]["score"] == alone


def test_each_attribute_is_answered_under_its_own_name(toy_analyze, toy):
    labels = MAIN_ATTRIBUTES | {"TOXICITY_EXPERIMENTAL": "toxicity", "SEXISM": "sexism"}
    answer = toy_analyze(analyze_body(TOY_SEXISM, labels, clientToken="t\ud83d"))
    values = {name: got["summaryScore"]["value"] for name, got in answer["attributeScores"].items()}
    scores = toy.check(TOY_SEXISM).scores
    assert values == {name: scores[label] for name, label in labels.items()}
    assert answer["clientToken"] == "t\ud83d"


def test_spans_count_utf16_units_and_have_their_own_scores(toy_analyze, toy):
    sentences = ["Nice 😀😀 day \ud83d.", TOY_INSULT, "Bye 👋"]
    text = "  ".join(sentences)
    answer = toy_analyze(analyze_body(text, spanAnnotations=True))
    spans = answer["attributeScores"]["TOXICITY"]["spanScores"]
    units = text.encode("utf-16-le", "surrogatepass")
    found = [units[2 * span["begin"] : 2 * span["end"]] for span in spans]
    assert [part.decode("utf-16-le", "surrogatepass") for part in found] == sentences
    assert [span["score"]["value"] > 0.5 for span in spans] == [False, True, False]
    assert spans[1]["score"]["value"] == toy.check(text).scores.toxicity


@pytest.mark.parametrize("padding", [0, 40])
def test_a_sentence_models_summary_is_its_highest_span_from_the_same_pass(padding, toy):
    harmless = (f"Library {n} opens early today." for n in range(padding))
    text = " ".join([TOY_INSULT, *harmless, TOY_SEXISM, "Bye."])
    service = SimpleNamespace(
        detector=toy,
        labels=toy.pipeline.folder.labels,
        languages=["en"],
        settings=SimpleNamespace(max_comment_bytes=20_480, drop_unsupported=False),
    )

    def analyze(spans):
        body = AnalyzeRequest(**analyze_body(text, MAIN_ATTRIBUTES, spanAnnotations=spans))
        steps, scores, windows = comments.analyze(body, service), None, []
        try:
            while True:
                windows += (asked := steps.send(scores))
                scores = toy.batcher.run(scored(asked))
        except StopIteration as finished:
            return finished.value["attributeScores"], windows

    def scored(windows):
        return (yield windows)

    (plain, windows), (annotated, annotated_windows) = analyze(False), analyze(True)
    assert annotated_windows == windows
    for name in MAIN_ATTRIBUTES:
        spans = [span["score"]["value"] for span in annotated[name]["spanScores"]]
        assert len(spans) == padding + 3
        assert annotated[name]["summaryScore"] == plain[name]["summaryScore"]
        assert annotated[name]["summaryScore"]["value"] == max(spans)


def test_scores_under_the_requests_threshold_are_left_out(toy_analyze):
    attributes = {name: {"scoreThreshold": 0.5} for name in ("TOXICITY", "RACISM")}
    body = analyze_body(
        f"Good morning. {TOY_INSULT}", spanAnnotations=True, requestedAttributes=attributes
    )
    scores = toy_analyze(body)["attributeScores"]
    assert list(scores) == ["TOXICITY"]
    assert [span["begin"] for span in scores["TOXICITY"]["spanScores"]] == [14]


@pytest.mark.parametrize(
    ("text", "detected"),
    [(FRENCH, "fr"), (FINNISH, "fi")]
    + [(text, "en") for text in ("kinda meh imo", "😀", "\0", "\udc00", " ")],
)
def test_any_text_is_scored_unless_the_request_names_another_language(text, detected, analyze):
    answer = analyze(analyze_body(text, spanAnnotations=True))
    assert 0 <= answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"] <= 1
    assert answer["languages"] == answer["detectedLanguages"] == [detected]
    assert analyze(analyze_body(text, languages=["en-GB"]))["languages"] == ["en-GB"]


@pytest.mark.parametrize(
    ("body", "error_type", "message"),
    [
        (analyze_body(""), "COMMENT_EMPTY", "Comment must be non-empty."),
        ({}, "COMMENT_EMPTY", "Comment must be non-empty."),
        (analyze_body("é" * 10_241), "COMMENT_TOO_LONG", "Value (20482) exceeded limit (20480)."),
        (analyze_body(attributes=()), "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (
            analyze_body(attributes=["TOXIC"]),
            "INVALID_REQUEST",
            "Unknown requested attribute: TOXIC",
        ),
        (
            analyze_body(languages=["fi"]),
            LANGUAGE_ERROR,
            "TOXICITY does not support request languages: fi",
        ),
        (
            analyze_body(attributes=["TOXICITY", "FLIRTATION"]),
            LANGUAGE_ERROR,
            "does not score it",
        ),
        (analyze_body(RUDE, ["SPAM"], dropUnsupportedAttributes=True), LANGUAGE_ERROR, "SPAM"),
        (analyze_body(comment={"text": "Hi", "type": "HTML"}), "INVALID_REQUEST", "PLAIN_TEXT"),
        (analyze_body(comment="Hi"), "INVALID_REQUEST", "comment"),
        (
            analyze_body(requestedAttributes={"TOXICITY": {"scoreType": "RAW"}}),
            "INVALID_REQUEST",
            "PROBABILITY",
        ),
        (
            analyze_body(
                context={"entries": [{"text": "A"}], "articleAndParentComment": {"article": {}}}
            ),
            "INVALID_REQUEST",
            "not both",
        ),
    ],
)
def test_errors_have_googles_shape(body, error_type, message, server):
    response = server.post(ANALYZE, json=body)
    error = response.json()["error"]
    assert (response.status_code, error["code"], error["status"]) == (400, 400, "INVALID_ARGUMENT")
    assert error["details"][0]["errorType"] == error_type
    assert message in error["message"]


def test_what_is_not_scored_can_be_dropped_and_is_never_invented(analyze, start):
    body = analyze_body(attributes=["SPAM", "TOXICITY", "FLIRTATION"])
    dropped = analyze(body | {"dropUnsupportedAttributes": True})
    assert list(dropped["attributeScores"]) == ["TOXICITY"]
    assert start("--drop-unsupported").post(ANALYZE, json=body).json() == dropped


def test_key_errors_have_googles_shape(locked):
    missing, wrong = (
        locked.post(ANALYZE + query, json=analyze_body()) for query in ("", "?key=wrong")
    )
    assert (missing.status_code, missing.json()["error"]["status"]) == (403, "PERMISSION_DENIED")
    assert wrong.status_code == 400
    assert wrong.json()["error"]["details"][0]["reason"] == "API_KEY_INVALID"
    assert locked.post(
        ANALYZE, json=analyze_body(), headers={"X-Goog-Api-Key": "first-key"}
    ).is_success
