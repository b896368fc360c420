import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx

from tests.detect.write_toy_model import TOY_MODEL
from tests.review.helpers import WEBHOOK_SECRET, receiving

CLIENTS = 6


def test_kill_9_under_load_loses_and_doubles_nothing(running, new_database, biasly):
    database, numbers = new_database(), count()
    sent, held, decided = [], [], []

    def post(server, path, **body):
        while (response := server.post(path, json=body)).status_code == 503:
            pass  # a busy machine: every call is safe to repeat
        return response.json()

    def hold_and_remove(server, item_id):
        assert post(server, "/v1/moderate", id=item_id, text="the moths")["action"] == "hold"
        held.append(item_id)
        path = f"/v1/items/{item_id}/decision"
        assert post(server, path, decision="remove", moderator="one")["status"] == "removed"
        decided.append(item_id)

    def keep_sending(server):
        with suppress(httpx.TransportError):
            for number in numbers:
                sent.append(str(number))
                hold_and_remove(server, str(number))

    with receiving() as site, ThreadPoolExecutor(CLIENTS) as pool:
        flags = "--model", TOY_MODEL, "--review-db", database, "--review-webhook", site.url
        site.answer = lambda _: (500 if len(site.calls) % 2 else 200, {})
        with running(*flags, BIASLY_REVIEW_WEBHOOK_SECRET=WEBHOOK_SECRET) as server:
            clients = [pool.submit(keep_sending, server) for _ in range(CLIENTS)]
            server.wait_for(lambda: len(decided) >= 25 and len(site.calls) >= 4)
            server.process.kill()
            for client in clients:
                client.result()
        site.answer = lambda _: (200, {})
        biasly("review", "retry", "--db", database)  # or the test would wait out a sender's lease

        with running(*flags, BIASLY_REVIEW_WEBHOOK_SECRET=WEBHOOK_SECRET) as server:
            statuses = {one: server.get(f"/v1/items/{one}").json().get("status") for one in sent}
            assert all(statuses[one] for one in held)
            assert {statuses[one] for one in decided} == {"removed"}
            list(pool.map(lambda one: hold_and_remove(server, one), sent))
            for one in sent:
                history = server.get(f"/v1/items/{one}").json()["history"]
                assert [event["action"] for event in history] == ["held", "removed"]
            server.wait_for(
                lambda: "Not yet" not in biasly("review", "status", "--db", database).stdout
            )

    message_ids = defaultdict(set)
    for call in site.calls:
        message_ids[json.loads(call.body)["data"]["id"]].add(call.headers["webhook-id"])
    arrived = {json.loads(call.body)["data"]["id"] for call in site.calls if call.status == 200}
    assert arrived == set(sent)
    assert {len(ids) for ids in message_ids.values()} == {1}
