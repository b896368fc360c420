import json

import openai
import pytest

from biasly.detect.labels import LABELS
from biasly.detect.verdict import Scores, Verdict
from biasly.server.openai import _moderation, category_rules
from tests.detect.write_toy_model import HARMLESS, RUDE, SEXIST


def moderations(server, key="any"):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0).moderations


def test_the_sdk_reads_a_whole_result(toy_server, toy):
    response = moderations(toy_server).create(input=SEXIST, model="omni-moderation-latest")
    (result,), verdict = response.results, toy.check(SEXIST)
    assert (response.id[:5], response.model) == ("modr-", f"biasly-{toy.model}")
    assert result.flagged
    assert result.categories.hate
    scores = result.category_scores.to_dict()
    assert len(scores) == len(result.categories.to_dict()) == 13
    ours = verdict.scores
    scored = {
        "harassment": max(ours.insult, ours.threat),
        "harassment/threatening": ours.threat,
        "hate": ours.hate,
        "hate/threatening": min(ours.hate, ours.threat),
        "sexual": ours.sexually_explicit,
        "violence": ours.threat,
    }
    assert scores == dict.fromkeys(scores, 0) | scored
    applied = result.category_applied_input_types.to_dict()
    assert {name for name in scores if applied[name] == ["text"]} == set(scored)
    assert set(result.biasly["unscored"]) == set(scores) - set(scored)
    assert result.biasly["spans"] == verdict.to_dict()["spans"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("toxicity profanity", ""),
        ("toxicity insult", "harassment"),
        ("hate", "hate"),
        ("sexually_explicit", "sexual"),
        ("threat", "harassment harassment/threatening violence"),
        ("hate threat", "harassment harassment/threatening hate hate/threatening violence"),
    ],
)
def test_categories_follow_from_labels_as_openai_defines_them(labels, expected):
    labels = tuple(labels.split())
    scores = Scores(**{label: 0.9 if label in labels else 0.1 for label in LABELS})
    result = _moderation(Verdict(False, labels, scores, 0, 1, (), (), "m"), category_rules(LABELS))
    assert [name for name, is_set in result["categories"].items() if is_set] == expected.split()
    high = [name for name, score in result["category_scores"].items() if score == 0.9]
    assert (high, result["flagged"]) == (expected.split(), bool(expected))


def test_a_model_without_insult_answers_harassment_from_toxicity(english_only):
    (result,) = english_only.post("/v1/moderations", json={"input": RUDE}).json()["results"]
    ours, scores = result["biasly"]["scores"], result["category_scores"]
    assert set(scores) - set(result["biasly"]["unscored"]) == {"harassment", "hate"}
    assert (scores["harassment"], scores["hate"]) == (ours["toxicity"], ours["hate"])


def test_the_server_names_the_unscored_categories_as_it_starts(server, english_only):
    for one in (server, english_only):
        (result,) = moderations(one).create(input=HARMLESS).results
        assert f"never flags: {', '.join(result.biasly['unscored'])}." in one.log()


def test_strings_get_a_result_each_and_parts_get_one(toy_server):
    client = moderations(toy_server)
    results = client.create(input=[HARMLESS, RUDE, "", SEXIST]).results
    assert [(result.flagged, result.categories.hate) for result in results] == [
        (False, False),
        (True, False),
        (False, False),
        (True, True),
    ]
    parts = [{"type": "text", "text": text} for text in (HARMLESS, SEXIST)]
    assert [result.flagged for result in client.create(input=parts).results] == [True]


@pytest.mark.parametrize("text", ["\ud83d", "\0", "😀"])
def test_odd_text_gets_a_result(text, toy_server):
    answer = toy_server.post("/v1/moderations", content=json.dumps({"input": [text]})).json()
    assert answer["results"][0]["flagged"] is False


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "empty list"),
        ([{"type": "image_url", "image_url": {"url": "data:image/png;base64,"}}], "no images"),
        (["Hi", {"type": "text", "text": "Hi"}], "mixes"),
        (7, "input"),
        (["Hi"] * 1001, "1,000"),
    ],
)
def test_bad_input_raises_the_sdks_own_error(given, message, server):
    with pytest.raises(openai.BadRequestError, match=message) as caught:
        moderations(server).create(input=given)
    assert caught.value.type == "invalid_request_error"


def test_a_wrong_key_raises_the_sdks_own_error(locked):
    assert not moderations(locked, "second-key").create(input=HARMLESS).results[0].flagged
    with pytest.raises(openai.AuthenticationError) as caught:
        moderations(locked, "wrong").create(input=SEXIST)
    assert caught.value.code == "invalid_api_key"
