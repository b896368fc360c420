import os
from pathlib import Path

from tests.corpus.sites import sentence

SUGGEST = "/v1alpha1/comments:suggestscore"


def suggestion(text, **others):
    scores = {"TOXICITY": {"summaryScore": {"value": 1}}}
    return {"comment": {"text": text}, "attributeScores": scores, **others}


def test_the_service_stores_nothing_unless_it_is_told_to(running):
    with running(BIASLY_DB="corpus.db") as server:
        answer = server.post("/v1/feedback", json={"text": sentence(1), "labels": []})
        assert answer.json() == {"stored": False}
        assert server.post(SUGGEST, json=suggestion(sentence(2))).status_code == 200
    assert list(Path().iterdir()) == []


def test_feedback_and_suggested_scores_enter_the_queue(corpus, running, exported):
    with running("--feedback-db", os.environ["BIASLY_DB"], BIASLY_API_KEY="key") as server:
        body = {"text": sentence(1), "labels": ["sexism", "hate"]}
        assert server.post("/v1/feedback", json=body).status_code == 401
        server.headers["Authorization"] = "Bearer key"
        for _ in range(2):
            assert server.post("/v1/feedback", json=body).json() == {"stored": True}
        assert server.post("/v1/feedback", json=body | {"text": "a" * 30_000}).status_code == 400
        server.post(SUGGEST, json=suggestion(sentence(2)))
        server.post(SUGGEST, json=suggestion(sentence(3), doNotStore=True))
        server.post("/v1/check", json={"text": sentence(4)})
        assert "We hear" not in server.log()
    kept = [(row["text"], row["reported_as"]) for row in exported()]
    assert kept == [(sentence(1), "hate sexism"), (sentence(2), "TOXICITY=1")]
