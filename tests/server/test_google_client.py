import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError

from tests.detect.write_toy_model import RUDE

SUGGESTION = {
    "comment": {"text": RUDE},
    "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}},
    "clientToken": "t",
}


def connect(server, key):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
    )


def analyze(client, text):
    body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
    return client.comments().analyze(body=body)


def toxicity(answer):
    return answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"]


def run_batch(client, calls):
    outcomes = {}
    batch = client.new_batch_http_request(
        lambda name, answer, error: outcomes.update({name: error or answer})
    )
    for name, call in calls.items():
        batch.add(call, request_id=name)
    batch.execute()
    return outcomes


def test_single_calls(locked, detector):
    client = connect(locked, "first-key")
    assert toxicity(analyze(client, RUDE).execute()) == detector.check(RUDE).scores.toxicity
    assert client.comments().suggestscore(body=SUGGESTION).execute() == {"clientToken": "t"}
    with pytest.raises(HttpError, match="API key not valid"):
        analyze(connect(locked, "wrong"), RUDE).execute()


def test_a_full_batch_whose_ids_are_its_texts(toy_server, toy):
    texts = ["é" * 10_240, f"{RUDE} " * 300, "Café 😀\n\n" + RUDE] + [
        f"Note {n}" for n in range(997)
    ]
    client = connect(toy_server, "any")
    outcomes = run_batch(client, {text: analyze(client, text) for text in texts})
    assert [toxicity(outcomes[text]) for text in texts] == [
        verdict.scores.toxicity for verdict in toy.check_many(texts)
    ]
    assert "meeting" not in toy_server.log()


def test_each_part_of_a_batch_has_its_own_key_and_status(locked, detector):
    client = connect(locked, "first-key")
    calls = {
        "wrong key": analyze(connect(locked, "wrong"), RUDE),
        "good": analyze(client, RUDE),
        "empty": analyze(client, ""),
        "not text": analyze(client, 7),
        "suggestion": client.comments().suggestscore(body=SUGGESTION),
    }
    outcomes = run_batch(client, calls)
    assert toxicity(outcomes["good"]) == detector.check(RUDE).scores.toxicity
    assert outcomes["empty"].error_details[0]["errorType"] == "COMMENT_EMPTY"
    assert outcomes["not text"].error_details[0]["errorType"] == "INVALID_REQUEST"
    assert outcomes["wrong key"].error_details[0]["reason"] == "API_KEY_INVALID"
    assert outcomes["suggestion"] == {"clientToken": "t"}
    with pytest.raises(HttpError, match="API key not valid"):
        run_batch(client, {"wrong key": calls["wrong key"]})


@pytest.mark.parametrize(
    ("content_type", "body", "message"),
    [
        ("application/json", "{}", "multipart/mixed"),
        ("multipart/mixed; boundary=b", "--b\n\nPOST /\n\n{}", "closing boundary"),
        ("multipart/mixed; boundary=b", "--b\n\n" * 1001 + "--b--", "1,000"),
    ],
    ids=["not multipart", "cut short", "too many"],
)
def test_a_broken_batch_is_refused_whole(content_type, body, message, server):
    response = server.post("/batch", content=body, headers={"Content-Type": content_type})
    assert response.status_code == 400
    assert message in response.json()["error"]["message"]


def test_a_part_reaches_no_other_route(server):
    body = "--b\r\nContent-ID: <a>\r\n\r\nGET /metrics HTTP/1.1\r\n\r\n\r\n--b--\r\n"
    headers = {"Content-Type": 'multipart/mixed; boundary="b"'}
    answer = server.post("/batch", content=body, headers=headers).text
    assert "Content-ID: <response-a>\r\n\r\nHTTP/1.1 404 Not Found\r\n" in answer


def test_behind_a_proxy_discovery_gives_the_public_address(start):
    server = start("--public-url", "https://forum.example/biasly")
    assert server.get("/$discovery/rest").json()["rootUrl"] == "https://forum.example/biasly/"
