import asyncio
import re
from collections import Counter
from dataclasses import replace

import httpx
import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from biasly import BiaslyError, Detector
from biasly.cli import main
from biasly.server import rate_limit, run
from biasly.server.auth import ApiKeys, Client
from biasly.server.errors import ApiError
from biasly.server.monitoring import MonitoringMiddleware

HELLO = {"text": "Hello"}


@pytest.fixture
def settings_from(monkeypatch):
    """What `biasly serve` would start with, or its error message. Nothing listens."""

    def settings_from(*flags, **variables):
        started = []
        monkeypatch.setattr(run, "run", lambda settings, _: started.append(settings))
        result = CliRunner(env=variables).invoke(main, ["serve", *flags])
        return started[0] if started else result.stderr

    return settings_from


def test_other_machines_are_served_only_with_a_key_or_by_choice(settings_from):
    assert settings_from().host == "127.0.0.1"
    assert settings_from("--host", "localhost").host == "localhost"
    for host in ("0.0.0.0", "::"):
        assert "needs a key" in settings_from("--host", host, BIASLY_API_KEY="")
    assert settings_from("--host", "0.0.0.0", "--allow-no-key").allow_no_key
    assert settings_from(BIASLY_HOST="0.0.0.0", BIASLY_API_KEY="a b").host == "0.0.0.0"


def test_a_flag_wins_over_the_environment(settings_from):
    chosen = settings_from("--port", "1", BIASLY_PORT="2", BIASLY_THRESHOLD="hate=0.7 sexism=0.8")
    assert (chosen.port, chosen.detector["thresholds"]) == (1, {"hate": 0.7, "sexism": 0.8})


def test_the_labels_that_flag_can_come_from_the_environment(settings_from):
    assert settings_from().detector["flag_on"] is None
    assert settings_from(BIASLY_FLAG_ON="hate insult").detector["flag_on"] == ["hate", "insult"]


@pytest.mark.parametrize("protocol", ["tcp", "udp", "sctp"])
def test_the_variables_that_kubernetes_sets_for_a_service_change_nothing(protocol, settings_from):
    default = settings_from()
    url, port = f"{protocol}://10.0.0.11:80", f"PORT_80_{protocol.upper()}"
    suffixes = {"SERVICE_HOST": "10.0.0.11", "SERVICE_PORT": "80", "SERVICE_PORT_HTTP": "80"}
    suffixes |= {"PORT": url, port: url, f"{port}_PROTO": protocol, f"{port}_PORT": "80"}
    variables = {
        f"{service}_{suffix}": value
        for service in ("BIASLY", "BIASLY_API", "BIASLY_MODEL")
        for suffix, value in suffixes.items()
    }
    assert replace(settings_from(**variables), keys=default.keys) == default
    assert settings_from(BIASLY_PORT="81").port == 81
    assert "not a valid integer" in settings_from(BIASLY_PORT="eighty")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--api-key", ""], "Key 1 is empty"),
        (["--api-key", "private,keys"], "with spaces"),
        (["--rate-limit", "60"], "Give a key too"),
        (["--cors-origin", "forum.example"], "is not an origin"),
        (["--public-url", "forum.example"], "is not an address"),
        (["--api-key-file", "absent.txt"], "absent.txt: No such file"),
    ],
)
def test_a_wrong_setting_is_explained(flags, expected, settings_from):
    message = settings_from(*flags)
    assert expected in message
    assert "private" not in message


@pytest.mark.parametrize("content", ["# nobody yet\n", "a-key sixty\n"])
def test_a_key_file_that_gives_no_key_does_not_open_the_server(content, tmp_path):
    (tmp_path / "keys").write_text(content)
    with pytest.raises(BiaslyError, match="keys"):
        ApiKeys([], tmp_path / "keys", None)


def test_the_short_cut_can_be_switched_off_and_the_settings_say_so(server, running):
    calm = ["Thank you, that was a lovely evening.", "Thanks, that helped.", "Good night."]
    with running("--no-short-cut") as thorough:
        servers = server, thorough
        assert [one.get("/v1/settings").json()["short_cut"] for one in servers] == [True, False]
        quick, whole = (one.post("/v1/check", json={"texts": calm}).json() for one in servers)
    expected = [verdict.to_dict() for verdict in Detector(short_cut=False).check_many(calm)]
    assert quick != whole == {"results": expected}


def test_a_port_in_use_is_explained(server):
    result = CliRunner().invoke(main, ["serve", "--port", str(server.port)])
    assert (result.exit_code, "already in use" in result.stderr) == (2, True)


@pytest.mark.parametrize("path", ["/v1/check", "/v1/redact", "/v1/settings", "/metrics"])
def test_a_route_needs_its_key(path, locked):
    def status(**headers):
        method = "POST" if path in ("/v1/check", "/v1/redact") else "GET"
        return locked.request(method, path, json=HELLO, headers=headers).status_code

    assert status() == status(Authorization="Bearer wrong") == 401
    assert status(Authorization="bearer first-key") == status(**{"X-API-Key": "second-key"}) == 200


def test_an_allowance_refills_and_can_be_overdrawn_by_a_large_request(tmp_path, monkeypatch):
    limiter, client = rate_limit.RateLimiter(tmp_path / "rates"), Client("key1", 7)

    def wait_at(now):
        monkeypatch.setattr(rate_limit.time, "monotonic_ns", lambda: int(now * 1e9))
        try:
            limiter.consume(client)
        except ApiError as error:
            return int(error.headers["Retry-After"])
        return 0

    assert [wait_at(1000.1) for _ in range(8)] == [0] * 7 + [9]
    assert wait_at(1009) == 0
    limiter.consume(client, 14, overdraw=True)
    assert (wait_at(1009), wait_at(1138)) == (129, 0)


def test_workers_share_each_keys_limit_and_the_metrics(start, tmp_path):
    (tmp_path / "keys").write_text("\ufeff# The forum\r\nsmall 3\r\n\r\nlarge\r\n")
    server = start("--workers", 2, "--api-key-file", tmp_path / "keys", "--rate-limit", 20)
    server.wait_for(lambda: server.log().count("Started server process") == 2)

    def call(key, **body):
        # A new connection each time, so that either worker may take it.
        return server.post(f"/v1/check?key={key}", json=body, headers={"Connection": "close"})

    assert [call("small", **HELLO).status_code for _ in range(12)] == [200] * 3 + [429] * 9
    assert call("large", texts=["Hello"] * 25).status_code == 200
    assert 10 < int(call("large", **HELLO).headers["Retry-After"]) <= 18
    refused = 'biasly_requests_total{key="key1",route="/v1/check",status="429"} 9.0'
    metrics = server.get("/metrics?key=small").text
    assert refused in metrics
    assert 'biasly_texts_total{key="key2",route="/v1/check"} 25.0' in metrics
    assert sum(map(float, re.findall(r"\nbiasly_verdicts_total.* (.+)", metrics))) == 28


def test_every_routes_verdicts_are_counted_by_label_and_language(server):
    def counts():
        families = text_string_to_metric_families(server.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        wanted = (one for one in samples if re.fullmatch("biasly_verdict.*_total", one.name))
        return Counter({tuple(one.labels.values()): one.value for one in wanted})

    sexist, before = "Women are too emotional to lead.", counts()
    french = "Merci beaucoup pour cet article très intéressant."
    verdict, *_ = server.post("/v1/check", json={"texts": [sexist, french, ""]}).json()["results"]
    server.post("/v1/redact", json={"text": sexist, "thresholds": {}})
    server.post("/v1/moderations", json={"input": sexist})
    analysis = {"comment": {"text": sexist}, "requestedAttributes": {"TOXICITY": {}}}
    server.post("/v1alpha1/comments:analyze", json=analysis | {"spanAnnotations": True})
    expected = {(name, verdict["language"]): 4 for name in ("true", *verdict["labels"])}
    assert counts() - before == expected | {("false", "fr"): 1, ("false", "unknown"): 1}


def test_logs_and_metrics_hold_no_text_and_no_key(locked):
    locked.post("/v1/check?key=first-key", json={"text": "private"})
    locked.post("/v1/check?key=first-key&text=private", content="private")
    locked.post("/v1/check?key=private", json=HELLO)
    locked.request("PRIVATE", "/private")
    locked.wait_for(lambda: "OTHER other 404" in locked.log())
    written = locked.log() + locked.get("/metrics?key=first-key").text
    assert re.search(r"POST /v1/check 200 \d+ms texts=1 key1", written)
    assert not re.search("private|first-key", written, re.IGNORECASE)


def test_a_crash_is_logged_with_its_frames_and_not_its_message(caplog):
    async def crash(scope, receive, send):
        raise ValueError((await receive())["body"])

    async def call():
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(MonitoringMiddleware(crash, True))
        ) as client:
            return await client.post("http://server/v1/moderations", content="private")

    response = asyncio.run(call())
    assert (response.status_code, response.json()["error"]["type"]) == (500, "server_error")
    assert "in crash" in caplog.text
    assert "private" not in caplog.text + response.text


def test_browsers_are_let_in_only_from_the_origins_named(server, start):
    def allowed(server, origin):
        headers = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization",
        }
        responses = (
            server.options("/v1/check", headers=headers),
            server.post("/v1/check", json=HELLO, headers=headers),
        )
        return {response.headers.get("Access-Control-Allow-Origin") for response in responses}

    extension = "chrome-extension://abcdefghijklmnopabcdefghijklmnop"
    opened = start("--cors-origin", f"{extension}/")
    assert allowed(opened, extension) == {extension}
    assert allowed(opened, "https://other.example") == allowed(server, extension) == {None}
