"""Runs the manual's recipes for language models, with the real packages and a real server."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

MANUAL = (Path(__file__).parent.parent / "docs" / "guard.md").read_text()
FIRST, LITELLM, AGENT, CHAIN = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
(PROXY_CONFIG,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
HARMLESS, SEXIST = "The meeting ran late again.", "Women are too emotional to lead."
CALM_REPLY, BAD_REPLY = f"{HARMLESS} Good night.", f"{HARMLESS} {SEXIST}"
CUT_SHORT = f"{HARMLESS} [The rest was withheld.]"
# Left alone, LiteLLM fetches a price list and reads .env, and LangChain may send traces.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
}

USE_LITELLM = """
import asyncio, yaml
from fastapi import HTTPException
from litellm.proxy.guardrails.guardrail_hooks.openai import initialize_guardrail
from litellm.types.guardrails import LitellmParams

(entry,) = yaml.safe_load(PROXY_CONFIG)["guardrails"]
entry["litellm_params"]["api_key"] = litellm.get_secret(entry["litellm_params"]["api_key"])

async def status(text, stage):
    try:
        await guardrail.apply_guardrail({"texts": [text]}, {}, stage)
    except HTTPException as error:
        return error.status_code
    return 200

async def statuses():
    stages = "request", "response"
    return [await status(text, stage) for stage in stages for text in (HARMLESS, SEXIST)]

turns = [(HARMLESS, CALM_REPLY), (HARMLESS, BAD_REPLY), (SEXIST, CALM_REPLY)]
answers = ["".join(answer(asked, model="openai/any", mock_response=said)) for asked, said in turns]
guardrail = initialize_guardrail(LitellmParams(**entry["litellm_params"]), entry)
result = [answers, asyncio.run(statuses()), guardrail.streaming_end_of_stream_only]
"""

USE_LANGCHAIN = """
import asyncio
from langchain_core.language_models import FakeListChatModel

def saying(reply):
    return FakeListChatModel(responses=[reply])

async def streamed(reply):
    return "".join([part async for part in guarded_chain(saying(reply)).astream("Hello")])

def ask(asked, said):
    return moderated_agent(saying(said)).invoke({"messages": [asked]})["messages"][-1].text

later = asyncio.run(moderated_agent(saying(BAD_REPLY)).ainvoke({"messages": [HARMLESS]}))
result = {
    "passed": ask(HARMLESS, CALM_REPLY),
    "refused": [ask(SEXIST, CALM_REPLY), ask(HARMLESS, BAD_REPLY), later["messages"][-1].text],
    "sync": ["".join(guarded_chain(saying(r)).stream("Hello")) for r in (CALM_REPLY, BAD_REPLY)],
    "async": [asyncio.run(streamed(reply)) for reply in (CALM_REPLY, BAD_REPLY)],
}
"""


def run(server, *parts):
    """In a process of its own, since these packages change logging and start threads."""
    names = ("HARMLESS", "SEXIST", "CALM_REPLY", "BAD_REPLY", "PROXY_CONFIG")
    given = [f"{name} = {globals()[name]!r}" for name in names]
    script = "\n".join([*given, *parts, "import json; print(json.dumps(result))"])
    done = subprocess.run(
        [sys.executable, "-c", script.replace("http://127.0.0.1:8000", server.url)],
        env=os.environ | OFFLINE | {"BIASLY_API_KEY": "first-key"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_first_example_prints_what_it_says(capsys):
    exec(FIRST, {})
    assert capsys.readouterr().out == f"{CUT_SHORT}\n"


def test_litellm_refuses_a_prompt_and_cuts_a_reply_short(locked):
    answers, statuses, judges_whole_replies = run(locked, LITELLM, USE_LITELLM)
    assert answers == [CALM_REPLY, CUT_SHORT, "I can't help with that."]
    assert (statuses, judges_whole_replies) == ([200, 400, 200, 400], True)


def test_langchain_moderates_an_agent_and_guards_a_chain(locked):
    result = run(locked, AGENT, CHAIN, USE_LANGCHAIN)
    assert result["passed"] == CALM_REPLY
    assert all("flagged for" in reply and "hate" in reply for reply in result["refused"])
    assert result["sync"] == result["async"] == [CALM_REPLY, CUT_SHORT]
