import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from itertools import repeat
from pathlib import Path
from random import Random

import httpx
import pytest
from sqlalchemy import select

from biasly.corpus.collect.feedback import Feedback
from biasly.corpus.store.annotators import get_or_create_ids
from biasly.corpus.store.context import load_context
from biasly.corpus.store.queue import AnnotatorQueue
from biasly.corpus.store.records import iter_records
from biasly.corpus.store.schema import holds, sentences
from biasly.measures.votes import Vote
from tests.corpus.sites import sentence

CALM = Vote(0, 9), ""


class Annotator:
    """Calls the queue in a transaction of its own each time, as the server does."""

    def __init__(self, corpus, *settings):
        self.corpus, self.settings = corpus, settings

    def __getattr__(self, method):
        def call(*arguments, **keywords):
            with self.corpus.writing() as connection:
                queue = AnnotatorQueue(connection, *self.settings)
                return getattr(queue, method)(*arguments, **keywords)

        return call


@pytest.fixture
def queues(corpus, run):
    def queues(texts, people, hold=60):
        Path("a.txt").write_text("\n".join(texts))
        run("import", "a.txt")
        with corpus.writing() as connection:
            ids = get_or_create_ids(connection, [str(n) for n in range(people)])
        return [Annotator(corpus, number, hold) for number in ids.values()]

    return queues


def test_three_people_get_a_sentence_and_an_abandoned_slot_returns(queues, monkeypatch):
    first, second, third, fourth = queues([sentence(1)], 4)
    assert [one.open().sentence for one in (first, first, second, third, fourth)] == [
        1,
        1,
        1,
        1,
        None,
    ]
    assert first.judge(1, *CALM).sentence is None
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert fourth.open().sentence == 1
    assert second.judge(1, *CALM).judged == 1  # late, but its slot was still free
    refused = third.judge(1, *CALM)
    assert (refused.judged, "was not kept" in refused.notice) == (0, True)


def test_stepping_back_and_forward_keeps_every_answer_and_its_position(queues):
    (mine,) = queues(map(sentence, range(4)), 1)
    one = mine.open().sentence
    two = mine.judge(one, Vote(3, 7), "sexism").sentence
    three = mine.skip(two).sentence
    latest = mine.judge(three, *CALM)
    steps = [mine.open(number) for number in (three, two, one)]
    assert [step.previous for step in (latest, *steps)] == [three, two, one, None]
    assert [(step.saved, step.judged) for step in steps] == [("0 9", 2), ("", 2), ("3 7 sexism", 2)]

    assert mine.judge(one, Vote(4, 9), "racism", replaces="3 7 sexism").sentence == two
    assert mine.judge(two, *CALM).sentence == three
    assert mine.skip(three).sentence == latest.sentence
    assert [mine.open(number).saved for number in (one, two, three)] == ["4 9 racism", "0 9", "0 9"]
    assert mine.open().previous == three


def test_only_sentences_from_ones_own_history_can_be_reopened(queues):
    (mine,) = queues(map(sentence, range(3)), 1)
    waiting = mine.open().sentence
    assert {mine.open(number).sentence for number in (1, 2, 3, 99)} == {waiting}


def test_feedback_never_moves_a_begun_sentence_back(corpus, queues):
    first, second = queues(map(sentence, range(2)), 2)
    feedback = Feedback(os.environ["BIASLY_DB"])
    first.skip(1)
    assert first.open().sentence == 2
    for number in (0, 1):
        assert feedback.keep(sentence(number), ["hate"])
    assert second.open().sentence == 2


def test_a_claim_about_a_comment_is_not_pinned_on_each_of_its_sentences(corpus, exported):
    feedback = Feedback(os.environ["BIASLY_DB"])
    feedback.keep("Thanks for the minutes. Men never listen.", ["sexism"])
    feedback.keep("Women cannot drive.", ["sexism"])
    claims = [(row["reported_as"], row["document_reported_as"]) for row in exported()]
    assert claims == [(None, "sexism"), (None, "sexism"), ("sexism", "sexism")]


def test_a_sentence_is_shown_with_a_bounded_part_of_its_document(queues):
    texts = [sentence(n, "🌿") for n in range(30)]
    (mine,) = queues([" ".join(texts)], 1)
    mine.skip(15)
    parent, before, shown, after = astuple(mine.open(15).context)
    assert (parent, shown, before[0], after[-1]) == ("", texts[14], "…", "…")
    assert before[1:] + shown + after[:-1] in " ".join(texts)
    assert 250 < len(before) <= 301


def test_a_document_without_spaces_gives_context_too(run, corpus):
    Path("a.txt").write_text("".join(f"第{n}班火车今天又晚点了。" for n in range(80)), "utf-8")
    run("import", "a.txt", "--keep-all")
    with corpus.reading() as connection:
        context = load_context(connection, 40)
    assert min(len(context.before), len(context.after)) > 250


def test_corrections_come_first_and_then_what_the_model_doubts(queues, run, detector, exported):
    texts = [*map(sentence, range(4)), "Women are too emotional to lead.", "Men never listen."]
    texts.append("I will find you and hurt you.")  # it flags, but only its hate score counts
    (mine,) = queues(texts, 1)
    Path("c.csv").write_text(
        "\ufefftext,correction,flagged_as,site,model,time\r\n"
        "'@home Fine,harmless,hate,a.example,m,t\r\n"
    )
    run("import", "c.csv")
    assert "Ranked 7 more" in run("rank")
    assert "Ranked 0 more" in run("rank")
    task, order = mine.open(), []
    while task.sentence:
        order.append(task.context.sentence)
        task = mine.skip(task.sentence)
    by_doubt = sorted(texts, key=lambda text: abs(detector.check(text).scores["hate"] - 0.5))
    assert order == ["@user Fine", *by_doubt]
    assert (exported()[-1]["reported_as"], exported()[-1]["score"]) == ("harmless", None)


def test_revoking_can_return_an_annotators_sentences_to_the_queue(queues, run):
    *three, fourth = queues([sentence(1)], 4)
    for one in three:
        one.judge(1, *CALM)
    run("revoke", "0")
    assert fourth.open().sentence is None
    assert "Deleted 1 judgement." in run("revoke", "0", "--drop-judgements")
    assert fourth.open().sentence == 1


def test_twenty_annotators_at_once_lose_and_double_nothing(corpus, queues, labelling):
    queues(map(sentence, range(60)), 0)
    names = [f"annotator {n}" for n in range(20)]
    # Two servers, so that the database must keep them apart, and not one process's lock.
    links = labelling(*names[:10]) + labelling(*names[10:])
    answers = {name: {} for name in names}

    def work(name, link, least_luck=0):
        url, _, token = link.partition("#")
        random, given = Random(name), answers[name]
        with httpx.Client(
            base_url=f"{url}api",
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
            verify=False,
        ) as api:

            def post(path, **query):
                task = api.post(path, params=query).raise_for_status().json()
                assert task["notice"] is None
                return task

            task = post("next")
            while at := task["sentence"]:
                if (luck := random.uniform(least_luck, 1)) < 0.05:
                    task = post(f"sentences/{at}/skip")
                elif luck < 0.15 and task["previous"] in given:
                    task = post(f"sentences/{task['previous']}/open")
                elif task["is_past"] and not task["saved"]:
                    task = post(f"sentences/{at}/skip")
                else:
                    vote = given[at] = Vote(random.randrange(6), random.randrange(11))
                    answer = {**vote._asdict(), "kinds": "other", "replaces": task["saved"]}
                    for _ in range(1 + (luck > 0.8)):  # as when an answer is lost on its way back
                        task = post(f"sentences/{at}/judge", **answer)

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(work, names, links))
        # The last at work may skip after the rest have left, so all look again, and only judge.
        list(pool.map(work, names, links, repeat(0.15)))
    sent = [(at, name, vote) for name in names for at, vote in answers[name].items()]
    with corpus.reading() as connection:
        kept = [
            (one.sentence_id, *answer[:2])
            for one in iter_records(connection)
            for answer in one.judgements
        ]
        assert connection.execute(select(holds)).all() == []
        assert set(connection.scalars(select(sentences.c.open_slots))) == {0}
    assert sorted(kept) == sorted(sent)
    assert Counter(at for at, _, _ in kept) == dict.fromkeys(range(1, 61), 3)
