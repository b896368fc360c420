import csv
import gzip
import io
import json
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biasly import BiaslyError
from biasly.tables import ReadOptions, open_table
from biasly.tables.read import json_documents, json_stream
from biasly.tables.schema import ChoiceError

A, B, C = "The hall is booked.", "Bring a warm coat.", "See you all there."
FORUM = {
    "site": "Allotments",
    "threads": [
        {"id": "t1", "posts": [{"id": "1", "body": A}, {"id": "2", "body": B}], "title": "Fair"},
        {"id": "t2", "posts": [], "title": "Quiet"},
        {"id": "t3", "posts": [{"id": "3", "body": C}], "title": "Seeds"},
    ],
}


def lines(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


@pytest.mark.parametrize("wanted", [None, "threads.*.posts.*.body"])
def test_each_post_is_a_row_with_its_thread(wanted, save, columns, notes):
    path = save("a.json", FORUM)
    rows = columns(path, "id", "body", "thread", "threads.title", text_column=wanted)
    assert rows == [("1", A, "t1", "Fair"), ("2", B, "t1", "Fair"), ("3", C, "t3", "Seeds")]
    assert notes(path, text_column=wanted) == 'Recognised the texts in "threads.*.posts.*.body".'


@pytest.mark.parametrize("wanted", [None, "posts.*.body", "*.posts.*.body"])
def test_the_outermost_array_needs_no_star(wanted, save, columns):
    assert columns(save("a.json", FORUM["threads"]), "body", text_column=wanted) == [A, B, C]


SHAPES = {
    "pages": lines({"results": [{"text": A}, {"text": B}]}, {"results": [{"text": C}]}),
    "pages with a status": lines(
        *({"status": 200, "message": "ok", "data": [{"text": text}]} for text in (A, B, C))
    ),
    "a graph": {"data": {"edges": [{"node": {"record": {"text": text}}} for text in (A, B, C)]}},
    "bare texts": {"lang": "en", "comments": [A, B, C]},
    "an unusual name": {"log": [{"said": t, "at": "Fri Mar 1 10:00 2024"} for t in (A, B, C)]},
    "keyed by id": {"byId": {str(n): {"text": text} for n, text in enumerate((A, B, C))}},
    "side lists": {
        "items": [{"text": text, "tags": [{"text": "fair"}]} for text in (A, B, C)],
        "errors": [{"message": "One item could not be found."}],
    },
    "replies": [{"text": A, "replies": [{"text": B, "replies": [{"text": C, "replies": []}]}]}],
    "late replies": lines({"text": A}, {"text": B, "children": {"data": [{"body": C}]}}),
    "a post and its comments": {"post": {"text": A}, "comments": [{"text": B}, {"text": C}]},
    "users' posts": {"users": [{"name": "Ada", "posts": [{"text": t} for t in (A, B, C)]}]},
    "an opening post": {"threads": [{"text": A, "messages": [{"text": B}, {"text": C}]}]},
    "turns in parts": [
        {"mapping": {"1": {"message": {"content": {"content_type": "text", "parts": [text]}}}}}
        for text in (A, B, C)
    ],
    "ShareGPT": [{"conversations": [{"from": "human", "value": text} for text in (A, B, C)]}],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_an_unambiguous_list_is_found(shape, save, columns):
    assert columns(save("a.json", SHAPES[shape]), "text") == [A, B, C]


def test_a_reply_knows_its_thread_and_its_parent(save, read):
    tree = {"id": "a", "body": A, "replies": [{"id": "b", "text": B, "replies": [{"body": C}]}]}
    assert read(save("a.jsonl", lines(tree))) == [
        {"id": "a", "body": A, "thread": "a"},
        {"id": "b", "body": B, "thread": "a", "reply_to": "a"},
        {"body": C, "thread": "a", "reply_to": "b"},
    ]


def test_a_chat_has_a_row_for_each_turn_and_hands_down_its_fields(save, columns):
    parts = [{"type": "text", "text": A}, {"type": "image_url"}, {"type": "text", "text": B}]
    chats = lines(
        {"label": "no", "messages": [{"role": "user", "content": parts}, {"role": "tool"}]},
        {"label": "yes", "messages": [{"role": "assistant", "content": C}]},
    )
    assert columns(save("a.jsonl", chats), "thread", "role", "content", "label") == [
        ("1", "user", f"{A}\n{B}", "no"),
        ("1", "tool", "", "no"),
        ("2", "assistant", C, "yes"),
    ]


@pytest.mark.parametrize(
    "document",
    [
        {"questions": [{"text": A}], "answers": [{"text": B}]},
        {"rows": [{"prompt": A, "completion": B}]},
        {"rows": [{"post": A, "comment": B}]},
        {"text": A, "drafts": [{"text": B}]},
        {"v1.0": [{"text": A}], "v2.0": [{"text": B}]},
    ],
)
def test_each_choice_for_an_ambiguous_file_reads_its_texts(document, save):
    path, texts = save("a.json", document), []
    with pytest.raises(ChoiceError) as caught, open_table(path):
        pass
    for wanted in caught.value.paths:
        with open_table(path, ReadOptions(text_column=wanted)) as table:
            texts += map(table.text_of, table.rows())
    assert sorted(texts) == sorted([A, B])
    assert A not in str(caught.value)


def test_a_rows_own_words_are_not_passed_over_for_a_small_list(save, read):
    with pytest.raises(ChoiceError, match=r"any of: remarks \(1\), history"):
        read(save("a.jsonl", lines({"remarks": A, "history": [{"message": "Saved"}]})))


def test_a_star_takes_every_member_of_an_object_too(save, columns):
    pair = {"chosen": [{"content": A}], "rejected": [{"content": B}]}
    assert columns(save("a.jsonl", lines(pair)), "content", text_column="*.*.content") == [A, B]


@pytest.mark.parametrize(
    ("document", "wanted", "unread"),
    [
        ({"a": [{"text": A}], "b": [{"text": B}]}, "a.*.text", "b.*.text"),
        ({"a": [{"text": A, "replies": [{"text": B}]}]}, "a.*.text", "a.*.replies.*.text"),
        ({"text": A, "edits": [{"body": B}]}, None, "edits.*.body"),
    ],
)
def test_the_lists_that_go_unread_are_named(document, wanted, unread, save, notes):
    note = notes(save("a.jsonl", lines(document)), text_column=wanted)
    assert "NOT read" in note
    assert note.endswith(f"--text-column '{unread}'")


def test_a_plain_table_keeps_its_rows(save, read):
    rows = [{"text": A, "replies": ["c7"], "messages": [{"content": f"{B} {C}"}], "tags": [B]}]
    assert read(save("a.jsonl", lines(*rows))) == rows


def test_lists_in_parquet_and_in_the_cells_of_a_csv_file(save, tmp_path, columns):
    pq.write_table(pa.Table.from_pylist(FORUM["threads"]), tmp_path / "a.parquet")
    csv.writer(table := io.StringIO()).writerows(
        [
            ("id", "Posts"),
            *((thread["id"], json.dumps(thread["posts"])) for thread in FORUM["threads"]),
        ]
    )
    expected = [("t1", A), ("t1", B), ("t3", C)]
    assert columns(tmp_path / "a.parquet", "thread", "body") == expected
    path = save("a.csv", table.getvalue())
    assert columns(path, "thread", "body", text_column="posts.*.body") == expected


@pytest.fixture
def _tiny_windows(monkeypatch):
    """So that nearly every list and object counts as large."""
    monkeypatch.setattr(json_documents, "_MAX_DECODED_AT_ONCE", 8)
    monkeypatch.setattr(json_stream, "_CHUNK", 8)


TREES = st.recursive(
    st.fixed_dictionaries({"text": st.text(max_size=5)}),
    lambda posts: st.fixed_dictionaries(
        {"replies": st.lists(posts, max_size=3), "text": st.just(A), "tags": st.just([[1], {}])}
    ),
    max_leaves=8,
)


def texts_in(post):
    return [post["text"], *(text for reply in post.get("replies", ()) for text in texts_in(reply))]


@pytest.mark.usefixtures("_tiny_windows")
def test_every_text_of_a_tree_is_read_once_and_in_order(save, columns):
    @settings(max_examples=40)
    @given(st.lists(TREES, min_size=1, max_size=3), st.sampled_from([None, 1]))
    def check(posts, indent):
        packed = gzip.compress(json.dumps({"data": {"items": posts}}, indent=indent).encode())
        expected = [text for post in posts for text in texts_in(post)]
        assert columns(save("a.json.gz", packed), "text") == expected

    check()


@pytest.mark.usefixtures("_tiny_windows")
def test_a_large_line_that_is_cut_short_is_set_aside_whole(save):
    page = json.dumps({"data": [{"text": A}, {"text": B}]})
    path = save("a.jsonl", f"{page}\n{page[:-9]}\n{page}\n")
    with open_table(path, ReadOptions(skip_bad_rows=True)) as table:
        assert [(row.number, row.cells["text"]) for row in table.rows()] == [
            (line, text) for line in (1, 3) for text in (A, B)
        ]
        assert [(bad.number, bad.raw) for bad in table.bad_rows()] == [(2, page[:-9] + "\n")]


def test_memory_does_not_grow_with_a_list_inside_a_list(save):
    def peak(count):
        posts = [{"body": f"{A} " * 200}] * count
        path = save("a.json", {"threads": [{"posts": posts, "title": "Fair"}]})
        tracemalloc.start()
        with open_table(path) as table:
            assert sum(row.cells["threads.title"] == "Fair" for row in table.rows()) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(1500) < 1.5 * peak(150)


def test_a_large_file_nested_without_end_is_refused(save, read):
    padding = json.dumps("x" * 300_000)
    with pytest.raises(BiaslyError, match="nested too deeply"):
        read(save("a.json", '{"a": [' * 200 + padding + "]}" * 200))
