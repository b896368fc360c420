from contextlib import closing

import pytest

from biasly.review.store.database import ReviewStore
from tests.review.helpers import SECRET, WEBHOOK_SECRET, receiving


@pytest.fixture
def store(new_database):
    location = new_database()
    with closing(ReviewStore(location, create=True, webhook=True)) as store:
        store.location = location
        yield store


@pytest.fixture(scope="package")
def receiver():
    with receiving() as receiver:
        yield receiver


@pytest.fixture(scope="package")
def variables(receiver):
    """Switches on every hook, with the receiver in the place of Discourse and Mastodon."""
    platforms = ("CORAL", "DISCOURSE", "MASTODON", "MATRIX", "WORDPRESS")
    return {f"BIASLY_{platform}_SECRET": SECRET for platform in platforms} | {
        "BIASLY_DISCOURSE_URL": f"{receiver.url}/forum/",
        "BIASLY_DISCOURSE_API_KEY": "discourse-key",
        "BIASLY_MASTODON_URL": receiver.url,
        "BIASLY_MASTODON_TOKEN": "mastodon-token",
        "BIASLY_REVIEW_WEBHOOK_SECRET": WEBHOOK_SECRET,
        "BIASLY_API_KEY": "a-key",
    }


@pytest.fixture(scope="package")
def server(running, receiver, variables, tmp_path_factory):
    database = tmp_path_factory.mktemp("review") / "review.db"
    flags = "--review-db", database, "--review-webhook", f"{receiver.url}/decisions"
    # So that no test depends on how the model scores the sentence beside other words.
    (terms := tmp_path_factory.mktemp("terms") / "terms.txt").write_text("too emotional to lead")
    with running(*flags, "--always-flag", terms, **variables) as server:
        server.database = database
        server.headers["X-Api-Key"] = "a-key"
        yield server
