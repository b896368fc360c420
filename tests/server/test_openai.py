import json

import openai
import pytest

SEXIST = "Women are too emotional to lead."
RUDE = "You are an idiot and your plan is stupid."
HARMLESS = "The meeting ran late again."


def moderations(server, key="any"):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0).moderations


def test_the_sdk_reads_a_whole_result(server, detector):
    response = moderations(server).create(input=SEXIST, model="omni-moderation-latest")
    (result,), verdict = response.results, detector.check(SEXIST)
    assert (response.id[:5], response.model) == ("modr-", f"biasly-{detector.model}")
    assert result.flagged
    assert result.categories.hate
    scores = result.category_scores.to_dict()
    assert len(scores) == len(result.categories.to_dict()) == 13
    scored = {"hate": verdict.scores.hate, "harassment": verdict.scores.toxicity}
    assert {name: score for name, score in scores.items() if score} == scored
    applied = result.category_applied_input_types.to_dict()
    assert {name for name in scores if applied[name] == ["text"]} == set(scored)
    assert set(result.biasly["unscored"]) == set(scores) - set(scored)
    assert result.biasly["spans"] == verdict.to_dict()["spans"]


def test_strings_get_a_result_each_and_parts_get_one(server):
    results = moderations(server).create(input=[HARMLESS, RUDE, "", SEXIST]).results
    assert [(result.flagged, result.categories.hate) for result in results] == [
        (False, False),
        (True, False),
        (False, False),
        (True, True),
    ]
    parts = [{"type": "text", "text": text} for text in (HARMLESS, SEXIST)]
    assert [result.flagged for result in moderations(server).create(input=parts).results] == [True]


@pytest.mark.parametrize("text", ["\ud83d", "\0", "😀"])
def test_odd_text_gets_a_result(text, server):
    answer = server.post("/v1/moderations", content=json.dumps({"input": [text]})).json()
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
    assert moderations(locked, "second-key").create(input=SEXIST).results[0].flagged
    with pytest.raises(openai.AuthenticationError) as caught:
        moderations(locked, "wrong").create(input=SEXIST)
    assert caught.value.code == "invalid_api_key"
