import time
from contextlib import closing, suppress
from hashlib import sha256
from random import Random

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, update

from biasly import Detector
from biasly.corpus.store.database import Corpus
from biasly.review.store import decisions, history, intake, moderators, outbox, queue, schema
from biasly.review.store.database import DAY, ConflictError, ReviewStore, UnknownItemError
from biasly.review.store.expiry import expire
from biasly.review.store.labelled import decided_texts, is_review_database
from biasly.review.store.records import Comment, Status
from biasly.review.store.score_counts import ScoreCounter
from biasly.review.store.summary import summarise
from tests.detect.write_toy_model import TOY_MODEL
from tests.review.helpers import verdict

HARMLESS = verdict(None)


def hold(store, item_id, text="text", **fields):
    return intake.submit(store, Comment(item_id, text), verdict(**fields))


def rows(store, table):
    with store.reading() as connection:
        return connection.execute(select(table).order_by(*table.primary_key)).all()


def change(store, table, **values):
    with store.writing() as connection:
        connection.execute(update(table), values)


def actions(store, item_id):
    return [event["action"] for event in history.describe_item(store, item_id)["history"]]


def open_id(store, moderator):
    item = queue.next_turn(store, moderator).item
    return item and item["id"]


def act(store, moderator, move):
    return queue.move(store, moderator, queue.next_turn(store, moderator).item["number"], move)


def test_the_migrations_build_todays_tables(store):
    with store.reading() as connection:
        opts = {"version_table": store.version_table}
        context = MigrationContext.configure(connection, opts=opts)
        assert compare_metadata(context, schema.metadata) == []


def test_an_edit_is_judged_anew_and_a_decision_stands_when_its_text_returns(store):
    assert intake.submit(store, Comment("calm", "text"), HARMLESS) is None
    assert [hold(store, "a", "first"), hold(store, "a", "first")] == ["held", "held"]
    assert actions(store, "a") == ["held"]
    decisions.decide(store, "a", Status.APPROVED, "one")
    assert hold(store, "a", "second") == "held"
    with pytest.raises(ConflictError, match="edited"):
        decisions.decide(store, "a", Status.REMOVED, "one", sha256(b"first").hexdigest())
    decisions.decide(store, "a", Status.REMOVED, "one")
    assert hold(store, "a", "third") == "held"
    assert intake.submit(store, Comment("a", "mended"), HARMLESS) == "approved"
    assert open_id(store, "one") is None
    assert hold(store, "a", "first") == "approved"
    assert intake.submit(store, Comment("a", "second"), HARMLESS) == "removed"
    assert (hold(store, "a", "third"), open_id(store, "one")) == ("held", "a")
    assert hold(store, "b", "first") == "held"
    assert [row.text for row in rows(store, schema.contents)] == [
        "first",
        "second",
        "third",
        "first",
    ]


def test_a_decision_is_made_once_and_another_moderator_must_mean_to_replace_it(store):
    hold(store, "a")
    for moderator in ("one", "one", "two"):
        decisions.decide(store, "a", Status.REMOVED, moderator)
    with pytest.raises(ConflictError, match="already removed"):
        decisions.decide(store, "a", Status.APPROVED, "two")
    decisions.decide(store, "a", Status.APPROVED, "two", overrule=True)
    assert actions(store, "a") == ["held", "removed", "approved"]
    assert len(rows(store, schema.outbox)) == 2


def test_the_gravest_comes_first_and_reports_move_an_item_up(store):
    for item_id, severity in (("mild", 1), ("grave", 4), ("middling", 1.5), ("later", 1.5)):
        hold(store, item_id, severity=severity)
    for reporter in ("reader", "reader", "other"):
        intake.report(store, Comment("mild", "text"), verdict(1), reporter, None)
    order = []
    while item_id := open_id(store, "one"):
        order.append(item_id)
        act(store, "one", "skip")
    assert order == ["grave", "mild", "middling", "later"]
    assert actions(store, "mild") == ["held", "reported", "reported"]
    assert queue.next_turn(store, "one", with_skipped=True).item["id"] == "grave"


def test_a_report_neither_hides_a_comment_nor_reopens_a_decision(store):
    comment = Comment("a", "text")
    intake.report(store, comment, HARMLESS, "reader", "unkind")
    assert (intake.submit(store, comment, HARMLESS), open_id(store, "one")) == ("approved", "a")
    with pytest.raises(ConflictError, match="not the latest"):
        intake.report(store, Comment("a", "other"), HARMLESS, None, None)
    act(store, "one", "approve")
    intake.report(store, comment, HARMLESS, "other", None)
    assert open_id(store, "one") is None


def test_an_appeal_goes_to_another_moderator_where_there_is_one(store):
    moderators.invite(store, "one")
    hold(store, "a")
    with pytest.raises(ConflictError, match="Only a removed"):
        intake.appeal(store, "a", None)
    act(store, "one", "remove")
    for _ in range(2):
        intake.appeal(store, "a", "I was quoting.")
    assert (hold(store, "a"), open_id(store, "one")) == ("removed", "a")
    queue.release(store, "one")
    moderators.invite(store, "two")
    assert open_id(store, "one") is None
    with pytest.raises(ConflictError, match="another must"):
        decisions.decide(store, "a", Status.REMOVED, "one")
    number = queue.next_turn(store, "two").item["number"]
    queue.move(store, "two", number, "approve")
    assert queue.move(store, "two", number, "undo").item["status"] == "removed"
    queue.move(store, "two", number, "remove")
    with pytest.raises(ConflictError, match="no second"):
        intake.appeal(store, "a", None)


def test_a_moderator_whose_claim_has_lapsed_is_told_and_changes_nothing(store):
    hold(store, "a")
    number = queue.next_turn(store, "one").item["number"]
    assert open_id(store, "two") is None
    change(store, schema.claims, until=0)
    assert open_id(store, "two") == "a"
    assert "two has that comment open" in queue.move(store, "one", number, "approve").conflict
    assert [queue.move(store, "two", number, "remove").conflict for _ in range(2)] == [None, None]
    assert "two has already removed" in queue.move(store, "one", number, "approve").conflict
    assert "cannot be undone" in queue.move(store, "one", number, "undo").conflict
    assert actions(store, "a") == ["held", "removed"]


def test_expiry_erases_what_people_wrote_and_keeps_the_decision(store):
    for item_id in "ab":
        comment = Comment(item_id, "secret text", "secret author", "secret url", "secret thread")
        intake.submit(store, comment, verdict())
        intake.report(store, comment, verdict(), "secret reader", "secret reason")
    decisions.decide(store, "a", Status.APPROVED, "one")
    assert expire(store) == 0
    assert rows(store, schema.contents)[0].expires == pytest.approx(time.time() + 90 * DAY, abs=600)
    change(store, schema.contents, expires=0)
    assert expire(store) == 2
    assert "secret" not in str([rows(store, table) for table in schema.metadata.sorted_tables])
    for path in store.file.parent.iterdir() if store.file else ():
        assert b"secret" not in path.read_bytes()
    assert open_id(store, "one") is None
    assert rows(store, schema.outbox)[-1].payload["type"] == "item.expired"
    assert [hold(store, item_id, "secret text") for item_id in "ab"] == ["approved", "held"]
    assert open_id(store, "one") == "b"


def test_an_items_messages_go_out_in_order_and_a_failure_delays_no_other_item(store):
    for item_id in "ab":
        hold(store, item_id)
    decisions.decide(store, "a", Status.REMOVED, "one")
    decisions.decide(store, "a", Status.APPROVED, "one")
    decisions.decide(store, "b", Status.REMOVED, "one")
    change(store, schema.outbox, attempts=20)  # so that the next retry is an hour away
    first = outbox.lease_next(store, "webhook")
    assert outbox.settle(store, first, "HTTP 500")
    other = outbox.lease_next(store, "webhook")
    assert (first.subject, other.subject, outbox.lease_next(store, "webhook")) == ("a", "b", None)
    outbox.settle(store, other, None)
    assert outbox.backlogs(store) == [("webhook", 2, "HTTP 500")]
    outbox.retry_now(store)
    sent = []
    while message := outbox.lease_next(store, "webhook"):
        sent.append((message.payload["type"], message.key == first.key))
        outbox.settle(store, message, None)
    assert sent == [("item.removed", True), ("item.approved", False)]


def test_the_summary_shows_a_group_whose_holds_are_overturned(store):
    for number in range(20):
        hold(store, str(number), groups=("muslims",) if number < 10 else ("women", "men"))
        status = Status.APPROVED if number < 11 else Status.REMOVED
        decisions.decide(store, str(number), status, "one")
    noon = (time.time() // DAY - 2) * DAY + DAY / 2
    change(store, schema.items, created=noon, decided=noon + 120)
    hold(store, "new", groups=None)
    intake.report(store, Comment("missed", "text"), HARMLESS, None, None)
    decisions.decide(store, "missed", Status.REMOVED, "one")
    intake.appeal(store, "19", None)
    summary = summarise(store, 30)
    figures = ("held", "upheld", "overturned", "waiting", "median_seconds")
    assert [summary["total"][name] for name in figures] == [21, 9, 11, 1, 120]
    assert [day["held"] for day in summary["days"]] == [1, 20]
    groups = {row["group"]: (row["overturned"], row["stands_out"]) for row in summary["groups"]}
    assert groups == {
        "muslims": (10, True),
        "women": (1, False),
        "men": (1, False),
        None: (0, False),
    }
    assert [summary[name] for name in ("reported", "missed", "appealed", "granted")] == [1, 1, 1, 0]
    assert summarise(store, 2)["total"]["held"] == 1


def test_a_suggested_threshold_holds_the_wanted_number(store):
    counter = ScoreCounter(store, Detector(model=TOY_MODEL, threads=1))
    assert counter.suggest(5) is None
    for _ in range(2):  # the second round adds to the rows of the first
        for number in range(50):
            counter.add(verdict(score=number / 50 + 0.0005))
        counter.flush()
    suggestion = counter.suggest(10)
    assert (suggestion.threshold, suggestion.held_per_day, suggestion.comments) == (0.9, 10, 100)
    labels = ("racism", "sexism", "hate", "threat")
    assert suggestion.flags == " ".join(f"--threshold {label}=0.9" for label in labels)


def test_decided_texts_are_given_to_learn_from(store, new_database):
    intake.submit(store, Comment("a", "<b>kept</b>", markup="html"), verdict())
    for item_id in "bcd":
        hold(store, item_id, f"odd \0\ud800 {item_id}")
    for item_id, status in (("a", Status.APPROVED), ("b", Status.REMOVED), ("c", Status.REMOVED)):
        decisions.decide(store, item_id, status, "one")
    intake.appeal(store, "c", None)
    assert list(decided_texts(store.location)) == [("kept", False), ("odd \ufffd\ufffd b", True)]
    Corpus(corpus := new_database(), create=True).close()
    assert (is_review_database(store.location), is_review_database(corpus)) == (True, False)


def test_whatever_happens_the_queue_is_consistent_and_the_site_is_told(tmp_path):
    random, names, told = Random(0), ("one", "two"), {}
    with closing(ReviewStore(str(tmp_path / "r.db"), create=True, webhook=True)) as store:
        for name in names:
            moderators.invite(store, name)
        for step in range(300):
            item_id, text, name = f"{step // 30}", random.choice("xxy!"), random.choice(names)
            comment, judged = Comment(item_id, text), HARMLESS if text == "!" else verdict()
            numbers = [item.number for item in rows(store, schema.items)][-3:] or [1]
            move = random.choice(["approve", "remove", "remove", "skip", "undo"])
            call, *arguments = random.choice(
                [
                    (intake.submit, comment, judged),
                    (intake.report, comment, judged, name, None),
                    (intake.appeal, item_id, None),
                    (queue.move, name, random.choice(numbers), move),
                    (queue.release, name),
                ]
            )
            with suppress(ConflictError, UnknownItemError):
                call(store, *arguments)
            items = rows(store, schema.items)
            current = [item.id for item in items if item.is_current]
            assert sorted(current) == sorted({item.id for item in items})
            waiting = {item.number for item in items if item.is_waiting and item.is_current}
            assert {claim.item for claim in rows(store, schema.claims)} <= waiting
            for item in items:
                assert item.is_waiting == (item.number in waiting)
                assert item.is_waiting or not (item.is_current and item.status == "held")
        for message in rows(store, schema.outbox):
            data = message.payload["data"]
            told[data["id"], data["text_sha256"]] = data["status"]
        decided = {(item.id, item.digest): item.status for item in items if item.moderator}
        assert len(decided) >= 5
        assert decided.items() <= told.items()
