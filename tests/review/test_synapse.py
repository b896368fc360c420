"""The Matrix hook behind a real Synapse, set up as the manual says."""

import hmac
import re
import subprocess
import sys
import uuid
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest
import yaml
from sqlalchemy import select

from biasly.pages.serving import free_port
from biasly.review.store.database import ReviewStore
from biasly.review.store.schema import contents, items
from tests.review.helpers import CALM, HATEFUL, SECRET
from tests.serving import wait_until

MANUAL = (Path(__file__).parents[2] / "docs" / "platforms.md").read_text()
CLIENT = "/_matrix/client/v3"


class Synapse(httpx.Client):
    def is_up(self):
        with suppress(httpx.ConnectError):
            return self.get("/health").is_success

    def sign_in_as_admin(self):
        path = "/_synapse/admin/v1/register"
        fields = {"nonce": self.get(path).json()["nonce"], "username": "lead", "password": "word"}
        mac = hmac.new(b"registration", "\0".join([*fields.values(), "admin"]).encode(), "sha1")
        account = self.post(path, json=fields | {"admin": True, "mac": mac.hexdigest()}).json()
        self.token = account["access_token"]
        self.headers["Authorization"] = f"Bearer {self.token}"
        self.room = self.post(f"{CLIENT}/createRoom", json={}).json()["room_id"]

    def say(self, text):
        path = f"{CLIENT}/rooms/{self.room}/send/m.room.message/{uuid.uuid4()}"
        return self.put(path, json={"msgtype": "m.text", "body": text})


@pytest.fixture(scope="module")
def synapse(require, server, tmp_path_factory):
    """It calls the shared server, with the right secret and a wrong one, and a spare port."""
    require(find_spec("synapse"), "Synapse is installed only on Linux.")
    folder, port, spare_port = tmp_path_factory.mktemp("synapse"), *_free_ports()
    (recipe,) = yaml.safe_load(re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1])["modules"]

    def module(url, secret):
        base_url = recipe["config"]["base_url"].replace("http://127.0.0.1:8000", url)
        changes = {"base_url": base_url, "authorization": secret}
        return recipe | {"config": recipe["config"] | changes}

    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http"}
    config = {
        "server_name": "localhost",
        "report_stats": False,
        "listeners": [listener | {"resources": [{"names": ["client"]}]}],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "signing_key": f"ed25519 a_test {'A' * 43}",
        "macaroon_secret_key": "macaroon",
        "registration_shared_secret": "registration",
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "bcrypt_rounds": 4,
        "rc_message": {"per_second": 100, "burst_count": 100},
        "modules": [
            module(server.url, "wrong"),
            module(f"http://127.0.0.1:{spare_port}", SECRET),
            module(server.url, SECRET),
        ],
    }
    (folder / "homeserver.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "synapse.app.homeserver", "-c", "homeserver.yaml"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
        Synapse(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as synapse,
    ):
        try:
            synapse.log, synapse.spare_port = (folder / "log").read_text, spare_port
            wait_until(lambda: process.poll() is not None or synapse.is_up(), synapse.log)
            assert process.poll() is None, synapse.log()
            synapse.sign_in_as_admin()
            yield synapse
        finally:
            process.kill()


def _free_ports():
    ports = set()
    while len(ports) < 2:
        ports.add(free_port("127.0.0.1", 0))
    return ports


def test_a_message_is_refused_until_a_moderator_approves_it(synapse, server):
    assert synapse.say(CALM).is_success  # neither a wrong secret nor a stopped server blocks it
    refused = synapse.say(HATEFUL)
    assert (refused.status_code, refused.json()["errcode"]) == (403, "M_FORBIDDEN")
    assert "held for a moderator" in refused.json()["error"]
    with closing(ReviewStore(str(server.database))) as store, store.reading() as connection:
        query = select(items.c.id).join(contents).where(contents.c.author == "@lead:localhost")
        (item_id,) = connection.scalars(query)
    server.post(f"/v1/items/{item_id}/decision", json={"decision": "approve", "moderator": "one"})
    assert synapse.say(HATEFUL).is_success
    wait_until(lambda: "Successfully pinged" in synapse.log(), synapse.log)


def test_a_flagged_message_can_be_reported_instead(synapse, running, tmp_path, biasly, monkeypatch):
    settings = {
        "SECRET": SECRET,
        "ACTION": "report",
        "URL": synapse.base_url,
        "TOKEN": synapse.token,
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"BIASLY_MATRIX_{name}", str(value))
    flags = "--port", synapse.spare_port, "--review-db", tmp_path / "review.db"
    with running(*flags, "--always-flag", _terms(tmp_path)) as server:
        assert "Matrix accepts" in biasly("review", "test", "matrix", "--url", server.url).stdout
        event = synapse.say("The meeting is about marmalade.").json()["event_id"]
        path = "/_synapse/admin/v1/event_reports"
        (report,) = server.wait_for(lambda: synapse.get(path).json()["event_reports"])
    assert report["event_id"] == event
    assert report["reason"].startswith("Flagged by Biasly: ")


def _terms(folder):
    """A word that only this server flags, so that the one that refuses lets it pass."""
    (folder / "terms.txt").write_text("marmalade")
    return folder / "terms.txt"
