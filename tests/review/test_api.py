import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from standardwebhooks import Webhook

from tests.review.helpers import CALM, HATEFUL, SECRET, WEBHOOK_SECRET, signature


def moderate(server, item_id, text, **fields):
    return server.post("/v1/moderate", content=json.dumps({"id": item_id, "text": text, **fields}))


def decide(server, item_id, decision, moderator="one"):
    body = {"decision": decision, "moderator": moderator}
    return server.post(f"/v1/items/{item_id}/decision", json=body)


def test_from_a_hold_to_a_signed_webhook(server, receiver):
    held = moderate(server, "thread/7", HATEFUL, author=12, url="https://forum.example/7").json()
    assert (held["action"], held["status"]) == ("hold", "held")
    assert held["verdict"] == server.post("/v1/check", json={"text": HATEFUL}).json()
    assert server.get("/v1/items/thread/7").json()["status"] == "held"
    item = decide(server, "thread%2F7", "approve").json()
    assert (item["status"], item["waiting"]) == ("approved", False)
    assert [(event["action"], event["moderator"]) for event in item["history"]] == [
        ("held", None),
        ("approved", "one"),
    ]
    assert moderate(server, "thread/7", HATEFUL).json()["action"] == "publish"
    assert decide(server, "thread/7", "remove", "two").json()["error"]["code"] == "conflict"

    (call,) = server.wait_for(lambda: [one for one in receiver.calls if b"thread/7" in one.body])
    message = Webhook(WEBHOOK_SECRET).verify(call.body, call.headers)
    assert (message["type"], message["data"]["status"]) == ("item.approved", "approved")
    assert message["data"]["text_sha256"] == item["text_sha256"]
    assert "emotional" not in call.body.decode() + server.log()


def test_a_published_text_is_not_stored_until_it_is_reported(server):
    text = "The library opens at nine on Thursdays."
    assert moderate(server, 41, text).json()["action"] == "publish"
    assert server.get("/v1/items/41").status_code == 404
    assert not any(b"Thursdays" in path.read_bytes() for path in server.database.parent.iterdir())
    reported = server.post("/v1/items/41/report", json={"text": text, "reason": "A code."}).json()
    assert (reported["status"], reported["waiting"]) == ("approved", True)
    decide(server, 41, "remove")
    again = moderate(server, 41, text).json()
    assert (again["action"], again["status"]) == ("hold", "removed")
    appealed = server.post("/v1/items/41/appeal", json={"reason": "It is true."}).json()
    assert (appealed["status"], appealed["waiting"]) == ("removed", True)


def test_one_comment_sent_many_times_at_once_is_held_once(server):
    with ThreadPoolExecutor(4) as pool:
        answers = list(
            pool.map(lambda _: moderate(server, "race", HATEFUL + " \0\ud800"), range(4))
        )
    assert "hold" in [answer.json().get("action") for answer in answers]
    assert len(server.get("/v1/items/race").json()["history"]) == 1


@pytest.mark.parametrize(
    ("path", "body", "status", "complaint"),
    [
        ("moderate", {"text": "a"}, 400, "id: Field required"),
        ("moderate", {"id": " ", "text": "a"}, 400, "printable"),
        ("moderate", {"id": "\ud800", "text": "a"}, 400, "id:"),
        ("moderate", {"id": "a" * 256, "text": "a"}, 400, "255"),
        ("moderate", {"id": True, "text": "a"}, 400, "id:"),
        ("items/a/decision", {"decision": "ban", "moderator": "one"}, 400, "approve"),
        ("items/absent/decision", {"decision": "remove", "moderator": "one"}, 404, "No item"),
        ("items/%00/appeal", {}, 400, "printable"),
        ("items/a/report", {}, 400, "text: Field required"),
    ],
)
def test_a_wrong_request_is_explained(server, path, body, status, complaint):
    response = server.post(f"/v1/{path}", content=json.dumps(body))
    assert response.status_code == status
    assert complaint in response.json()["error"]["message"]


def test_the_api_needs_a_key_and_the_page_a_link(server):
    assert httpx.get(f"{server.url}/v1/items/a").status_code == 401
    for path in ("moderate", "items/a/decision", "items/a/report", "items/a/appeal"):
        assert httpx.post(f"{server.url}/v1/{path}", json={}).status_code == 401
    key = {"Authorization": "Bearer a-key"}
    for path in ("me", "history", "summary", "threshold?per_day=1"):
        assert server.get(f"/review/api/{path}", headers=key).status_code == 401
    for path in ("next", "release", "items/1/remove"):
        assert server.post(f"/review/api/{path}", headers=key).status_code == 401
    assert server.get("/review/routes.py").status_code == 404
    assert "/v1/items/{id}/decision" in server.get("/openapi.json").json()["paths"]


def test_with_the_database_locked_the_caller_is_told_and_scoring_goes_on(server):
    event = {"event": {"type": "m.room.message", "content": {"body": HATEFUL + " Locked."}}}
    bearer, coral = (
        {"Authorization": f"Bearer {SECRET}"},
        json.dumps({"comment": {"body": HATEFUL}}),
    )
    with closing(sqlite3.connect(server.database, 60)) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN EXCLUSIVE")
        held = pool.submit(moderate, server, "locked", HATEFUL)
        matrix = pool.submit(server.post, "/hooks/matrix", json=event, headers=bearer)
        assert server.post("/v1/check", json={"text": HATEFUL}).json()["flagged"]
        assert moderate(server, "calm", CALM).json()["action"] == "publish"
        headers = {"X-Coral-Signature": signature(coral.encode())}
        assert server.post("/hooks/coral", content=coral, headers=headers).status_code == 200
        assert held.result().status_code == 503
        assert held.result().json()["error"]["code"] == "database_unavailable"
        assert matrix.result().json()["error"].startswith("This message was not sent")
    assert moderate(server, "locked", HATEFUL).json()["action"] == "hold"
    assert len(server.get("/v1/items/locked").json()["history"]) == 1


def test_the_commands_invite_revoke_and_test(server, biasly, monkeypatch):
    monkeypatch.setenv("BIASLY_REVIEW_DB", str(server.database))
    assert "BIASLY_API_KEY" in biasly("review", "test", "--url", server.url).stderr
    monkeypatch.setenv("BIASLY_API_KEY", "a-key")
    assert "was held as test-" in biasly("review", "test", "--url", server.url).stdout
    assert "not flagged" in biasly("review", "test", "--url", server.url, "--text", CALM).stderr

    def signs_in(link):
        headers = {"Authorization": f"Bearer {link.strip().partition('#')[2]}"}
        return server.get("/review/api/me", headers=headers).is_success

    old, new = (biasly("review", "invite", "lead", "--url", server.url).stdout for _ in range(2))
    assert new.startswith(f"lead\t{server.url}/review#")
    assert (signs_in(old), signs_in(new)) == (False, True)
    assert "lead" in biasly("review", "status").stdout
    biasly("review", "revoke", "lead")
    assert not signs_in(new)
    assert "No moderator" in biasly("review", "revoke", "lead").stderr
    assert "no review queue" in biasly("review", "status", "--db", "absent.db").stderr


@pytest.mark.parametrize(
    ("flags", "variables", "complaint"),
    [
        (["--review-webhook", "https://site.example"], {}, "needs a database"),
        (["--review-db", "r.db", "--review-webhook", "site"], {}, "not an address"),
        (["--review-db", "r.db", "--review-webhook", "https://site.example"], {}, "Base64"),
        (["--review-db", "mysql://a/b"], {}, "--review-db takes"),
        ([], {"MASTODON_SECRET": "a"}, "needs a database"),
        ([], {"DISCOURSE_SECRET": "a", "DISCOURSE_API_KEY": "b"}, "BIASLY_DISCOURSE_URL"),
        ([], {"MATRIX_SECRET": "a", "MATRIX_ACTION": "ban"}, "refuse or report"),
    ],
)
@pytest.mark.usefixtures("_in_scratch_folder")
def test_settings_that_cannot_work_are_refused(flags, variables, complaint, biasly, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(f"BIASLY_{name}", value)
    result = biasly("serve", *flags)
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_comments_scored_together_each_meet_their_own_decision(server):
    removed = [f"together-{number}" for number in range(0, 12, 3)]
    for item_id in removed:
        server.post(f"/v1/items/{item_id}/report", json={"text": CALM})
        decide(server, item_id, "remove")
    ids = [f"together-{number}" for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        actions = pool.map(lambda one: moderate(server, one, CALM).json()["action"], ids)
    assert [one for one, action in zip(ids, actions, strict=True) if action == "hold"] == removed
