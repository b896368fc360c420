"""Against a local server that pages and fails as the Data API's documentation says."""

import json
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from sqlalchemy import update

from biasly.corpus.collect.youtube import first_page_url
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import documents
from tests.corpus.sites import sentence

VIDEO, CLOSED, BROKEN = "abcdefghijk", "closed_-123", "broken_-123"


def comment(name):
    return {
        "id": name,
        "snippet": {"textDisplay": sentence(name), "authorDisplayName": "secret_name"},
    }


def thread(number):
    total = {0: 130, 1: 2}.get(number, 0)
    about = {"videoId": VIDEO, "topLevelComment": comment(f"t{number}"), "totalReplyCount": total}
    replies = [comment(f"t{number}.{n}") for n in range(min(total, 5))]
    return {"id": f"t{number}", "snippet": about} | (
        {"replies": {"comments": replies}} if total else {}
    )


def failure(status, reason):
    return status, {}, json.dumps({"error": {"code": status, "errors": [{"reason": reason}]}})


@pytest.fixture
def api(site):
    site.faults = {}  # by the number of the call
    site.edits = {}  # by a comment's id: its new text, None if removed, or a failure

    def answer(request):
        asked = dict(parse_qsl(urlsplit(request.path).query))
        if request.headers["X-Goog-Api-Key"] != "right-key":
            error = {
                "errors": [{"reason": "badRequest"}],
                "details": [{"reason": "API_KEY_INVALID"}],
            }
            return 400, {}, json.dumps({"error": error})
        if len(site.asked) in site.faults:
            return site.faults[len(site.asked)]
        if asked.get("videoId") == CLOSED:
            return failure(403, "commentsDisabled")
        if asked.get("videoId") == BROKEN:
            return failure(400, "processingFailure")
        if "id" in asked:
            if len(ids := asked["id"].split(",")) > 50 or "maxResults" in asked:
                return failure(400, "invalidFilters")
            texts = {name: site.edits.get(name, sentence(name)) for name in ids}
            items = [
                {"id": n, "snippet": {"textDisplay": text}} for n, text in texts.items() if text
            ]
            faults = (text for text in texts.values() if isinstance(text, tuple))
            return next(faults, json.dumps({"items": items}))
        items = [thread(n) for n in range(250)]
        if "parentId" in asked:
            items = [comment(f"{asked['parentId']}.{n}") for n in range(130)]
        first = int(asked.get("pageToken", 0))
        end = first + int(asked.get("maxResults", 20))
        return json.dumps(
            {"items": items[first:end]} | ({"nextPageToken": str(end)} if items[end:] else {})
        )

    site.pages = {"/commentThreads": answer, "/comments": answer}
    return site


def test_every_comment_and_reply_arrives_through_quota_and_faults(api, run_process, exported, run):
    api.faults = {
        2: failure(403, "rateLimitExceeded"),
        3: (503, {}, "down"),
        11: failure(403, "quotaExceeded"),
        12: failure(400, "invalidPageToken"),
    }
    command = ["youtube", CLOSED, f"https://youtu.be/{VIDEO}?t=3", BROKEN, "--api", api.url]
    command += ["--delay", 0, "--key", "right-key", "--keep-all"]
    status, output = run_process(*command)
    assert (status, "switched off" in output, "midnight Pacific" in output) == (2, True, True), (
        output
    )
    assert 0 < len(exported()) < 382
    assert run_process(*command)[0] == 0
    assert len(exported()) == 250 + 130 + 2
    status, output = run_process(*command)  # a lasting failure is tried again, and blocks nothing
    assert (status, f"{BROKEN} (processingFailure)" in output, "key" in output) == (0, True, False)
    stored = Path("corpus.db").read_bytes()
    assert (b"secret_name" in stored, b"right-key" in stored) == (False, False)
    output = run("delete", f"https://www.youtube.com/watch?v={VIDEO}&lc=t0", "--yes")
    assert "Deleted 131 documents" in output


def test_comments_expire_after_30_days_unless_they_are_refreshed(
    api, run_process, run, biasly, exported
):
    settings = ["--api", api.url, "--delay", 0, "--key", "right-key"]
    assert "30 days" in run_process("youtube", VIDEO, *settings, "--keep-all")[1]
    Path("a.txt").write_text(sentence("not from YouTube"))
    run("import", "a.txt")

    def age(days):
        older = {name: documents.c[name] - days * 86_400 for name in ("added", "refreshed")}
        with closing(Corpus("corpus.db")) as corpus, corpus.writing() as connection:
            connection.execute(update(documents).values(older))

    age(29)
    assert (run("expire"), biasly("corpus", "stats").stderr) == ("No comment has expired.\n", "")
    age(2)
    assert "limit has passed for 382 comments" in biasly("corpus", "stats").stderr
    assert "add --yes" in biasly("corpus", "expire").stderr

    api.edits = {"t3": None, "t4": "It was edited.", "t5": failure(404, "commentNotFound")}
    api.edits["t200"] = failure(400, "processingFailure")
    status, output = run_process("refresh", *settings)
    assert (status, "refreshed: 378" in output, "to delete: 3" in output) == (0, True, True), output
    assert "Deleted 4 documents" in run("expire", "--yes")
    assert not {row["text"] for row in exported()} & set(map(sentence, api.edits))

    age(31)
    run("expire", "--yes")
    assert [row["source"] for row in exported()] == ["a"]
    assert "Documents added: 382" in run_process("youtube", VIDEO, *settings, "--keep-all")[1]


def test_a_wrong_key_is_named(api, run_process):
    status, output = run_process("youtube", VIDEO, "--api", api.url, "--key", "wrong-key")
    assert (status, "API_KEY_INVALID" in output, "wrong-key" in output) == (2, True, False)


@pytest.mark.parametrize(
    ("named", "asked"),
    [
        (f"https://www.youtube.com/watch?list=x&v={VIDEO}&t=1", f"videoId={VIDEO}"),
        (f"youtube.com/shorts/{VIDEO}", f"videoId={VIDEO}"),
        (f"https://youtube.com/channel/UC{'a' * 22}/videos", f"ChannelId=UC{'a' * 22}"),
    ],
)
def test_addresses_are_read_as_people_paste_them(named, asked):
    assert f"{asked}&" in first_page_url("api", named)
