"""Coral, Discourse and Mastodon cannot be installed, so these send what their source code sends."""

import json
from urllib.parse import parse_qs

import httpx
import httpx2
import pytest

from biasly.review.outgoing import new_client
from biasly.review.platforms import PLATFORMS
from tests.review.helpers import CALM, HATEFUL, SECRET, receiving, signature


def hook(server, platform, payload, **headers):
    body = json.dumps(payload).encode()
    signed = f"Bearer {SECRET}" if platform == "matrix" else signature(body)
    headers = {PLATFORMS[platform].signature_header: signed, **headers}
    return httpx.post(f"{server.url}/hooks/{platform}", content=body, headers=headers, timeout=60)


def calls_to(receiver, path):
    return [call for call in receiver.calls if call.path == path]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_wrong_signature_gets_401_and_no_json(server, platform):
    name = PLATFORMS[platform].signature_header
    for headers in ({}, {name: signature(b"{}", "other")}, {name: "é".encode()}):
        response = server.post(f"/hooks/{platform}", content=b"{}", headers=headers)
        assert response.status_code == 401
        assert response.headers["Content-Type"].startswith("text/plain")


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_test_comment_is_flagged_and_leaves_nothing(
    platform, server, variables, biasly, monkeypatch
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    command = "review", "test", platform, "--url", server.url
    before = biasly("review", "status", "--db", server.database).stdout.splitlines()[0]
    assert biasly(*command).exit_code == 0
    assert "not flagged" in biasly(*command, "--text", CALM).stderr
    assert biasly("review", "status", "--db", server.database).stdout.startswith(before)
    assert server.get(f"/v1/items/{platform}:0").status_code == 404
    monkeypatch.setenv(f"BIASLY_{platform.upper()}_SECRET", "other")
    assert "has another BIASLY_" in biasly(*command).stderr


def test_coral_withholds_a_comment_even_inside_a_quotation(server):
    def phase(body):
        return {"action": "NEW", "comment": {"body": body, "parentID": None}, "author": {"id": "a"}}

    assert hook(server, "coral", phase(f"<div>{CALM}</div>")).status_code == 204
    quoted = phase(f"<blockquote>{HATEFUL}</blockquote>")
    body = json.dumps(quoted).encode()
    rotating = {"X-Coral-Signature": f"{signature(body, 'old')},{signature(body)}"}
    assert hook(server, "coral", quoted, **rotating).json() == {
        "status": "SYSTEM_WITHHELD",
        "actions": [{"actionType": "FLAG", "reason": "COMMENT_DETECTED_TOXIC"}],
    }


def test_discourse_gets_one_flag_for_a_public_post(server, receiver):
    def send(number, text=HATEFUL, event="post_created", **fields):
        post = {"id": number, "raw": text, "cooked": f"<p>{text}</p>", "user_id": 5, **fields}
        assert hook(server, "discourse", {"post": post}, **{"X-Discourse-Event": event}).is_success

    assert hook(server, "discourse", {"ping": "OK"}, **{"X-Discourse-Event": "ping"}).is_success
    send(1, CALM)
    send(2, topic_archetype="private_message")
    send(3, user_id=-1)
    send(4, event="post_destroyed")
    send(5)
    send(5, event="post_edited")
    send(6, CALM, post_number=1, topic_title=HATEFUL)
    server.wait_for(lambda: len(calls_to(receiver, "/forum/post_actions.json")) >= 2)
    calls = calls_to(receiver, "/forum/post_actions.json")
    first, second = (parse_qs(call.body.decode()) for call in calls)
    assert (first["id"], second["id"], first["queue_for_review"]) == (["5"], ["6"], ["false"])
    assert first["message"][0].startswith("Flagged by Biasly: ")
    assert calls[0].headers["Api-Key"] == "discourse-key"
    item = server.get("/v1/items/discourse:5").json()
    assert (item["waiting"], item["expires"]) == (False, None)


@pytest.mark.parametrize(
    ("flag", "look_up", "is_done"),
    [
        (403, (200, {"actions_summary": [{"id": 7, "acted": True}]}), True),
        (403, (200, {"actions_summary": [{"id": 7}]}), False),
        (403, (403, {}), False),
        (404, (200, {}), True),
        (404, (404, {}), False),
        (429, (200, {}), False),
    ],
    ids=["repeat", "may not flag", "wrong key", "deleted", "wrong address", "rate limit"],
)
def test_discourses_refusal_is_retried_unless_nothing_is_left_to_do(flag, look_up, is_done):
    with receiving() as forum, new_client() as client:
        forum.answer = lambda path: (flag, {}) if path == "/post_actions.json" else look_up
        settings = {"SECRET": "a", "URL": forum.url, "API_KEY": "b", "ACTION": "hide"}
        env = {f"BIASLY_DISCOURSE_{name}": value for name, value in settings.items()}
        try:
            PLATFORMS["discourse"](env).send(client, "key", {"post": 5, "reason": "Flagged."})
        except httpx2.HTTPError:
            assert not is_done
        else:
            assert is_done
        assert b"queue_for_review=true" in forum.calls[0].body


def test_mastodon_gets_one_report_for_a_public_post(server, receiver):
    def send(number, event="status.created", **fields):
        status = {"id": str(number), "account": {"id": "9"}, "content": f"<p>{HATEFUL}</p>"}
        status |= {"visibility": "public", "reblog": None, "poll": None, **fields}
        assert hook(server, "mastodon", {"event": event, "object": status}).is_success

    assert hook(server, "mastodon", {"event": "account.created", "object": {"id": "1"}}).is_success
    send(1, content=CALM)
    send(2, visibility="direct")
    send(3, reblog={"id": "1"})
    send(4)
    send(4, "status.updated")
    send(5, content="", media_attachments=[{"description": HATEFUL}])
    server.wait_for(lambda: len(calls_to(receiver, "/api/v1/reports")) >= 2)
    calls = calls_to(receiver, "/api/v1/reports")
    first, second = (json.loads(call.body) for call in calls)
    assert (first["status_ids"], second["status_ids"]) == (["4"], ["5"])
    assert (first["account_id"], first["forward"]) == ("9", False)
    assert calls[0].headers["Authorization"] == "Bearer mastodon-token"


@pytest.mark.parametrize(
    ("content", "status"),
    [
        ({"body": CALM}, 200),
        ({"body": 7, "m.new_content": []}, 200),
        ({"body": CALM, "formatted_body": f"<code>{HATEFUL}</code>"}, 403),
        ({"body": "*", "m.new_content": {"body": HATEFUL}}, 403),
        ({"body": HATEFUL, "padding": [0] * 5000}, 403),
    ],
)
def test_matrix_reads_every_field_that_a_client_may_show(server, content, status):
    event = {"type": "m.room.message", "room_id": "!a:b", "sender": "@c:d", "content": content}
    assert hook(server, "matrix", {"event": event}).status_code == status


def test_hooks_need_no_database_and_each_is_off_without_its_secret(running):
    variables = {"BIASLY_MATRIX_SECRET": SECRET, "BIASLY_MATRIX_ROOMS": "!watched:b"}
    with running("--max-body-bytes", 500, **variables) as server:

        def send(room, body):
            event = {"type": "m.room.message", "room_id": room, "content": {"body": body}}
            return hook(server, "matrix", {"event": event})

        assert send("!watched:b", HATEFUL).json()["errcode"] == "M_FORBIDDEN"
        assert send("!other:b", HATEFUL).json() == {}
        errors = {
            400: hook(server, "matrix", []),
            404: hook(server, "coral", {}),
            405: server.get("/hooks/matrix"),
            413: send("!watched:b", CALM * 30),
        }
        for status, response in errors.items():
            assert response.status_code == status
            with pytest.raises(json.JSONDecodeError):
                response.json()
        assert "--review-db" in server.post("/v1/moderate", json={}).json()["error"]["message"]
