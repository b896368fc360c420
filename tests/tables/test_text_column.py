import json
import re
import shlex

import pytest

from biasly import BiaslyError
from biasly.tables import ReadOptions, open_table


@pytest.fixture
def chosen(save):
    def chosen(header, wanted=None):
        row = ",".join("a few words" if "rem" in name else "1" for name in header.split(","))
        with open_table(save("a.csv", f"{header}\n{row}\n"), ReadOptions(text_column=wanted)) as t:
            return t.text_name

    return chosen


@pytest.mark.parametrize(
    ("header", "wanted", "expected"),
    [
        ("title,text,meta", None, "text"),
        ("body,TEXT ", None, "TEXT "),
        ("comment_id,Comment Text", None, "Comment Text"),
        ("id,author,body", None, "body"),
        ("remarks", None, "remarks"),
        ("text,Remarks", "remarks", "Remarks"),
        ("text,Text", "Text", "Text"),
        ("a,b,c", "2", "b"),
        ("2,b,c", "2", "2"),
    ],
)
def test_the_text_column_is_found(header, wanted, expected, chosen):
    assert chosen(header, wanted) == expected


def test_an_unclear_choice_lists_the_columns_and_suggests_the_wordiest(chosen):
    with pytest.raises(BiaslyError, match=r"are: id, my remarks.\n.*--text-column 'my remarks'"):
        chosen("id,my remarks")


@pytest.mark.parametrize("header", ["post,comment", "text,text"])
def test_two_likely_columns_are_not_chosen_between(header, chosen):
    with pytest.raises(BiaslyError, match="several columns"):
        chosen(header)


@pytest.mark.parametrize("wanted", ["body", "0", "3"])
def test_a_wrong_choice_lists_the_columns(wanted, chosen):
    with pytest.raises(BiaslyError, match=f'no column "{wanted}". Its columns are: id, text'):
        chosen("id,text", wanted)


def comment(text):
    return {"snippet": {"textOriginal": text, "author": "sam"}}


# One row of each kind of export, a path that reads only its first text, and what that leaves.
EXPORTS = {
    "pages": (
        {
            "data": [{"id": "1", "text": "First of all"}, {"id": "2", "text": "And a second"}],
            "n": 2,
        },
        "data.0.text",
        "data.*.text",
    ),
    "chat": (
        {"messages": [{"role": "a", "content": t} for t in ("First of all", "And a second")]},
        "messages.0.content",
        "messages.*.content",
    ),
    "threads": (
        {"top": comment("First of all, hello"), "replies": [comment("And a second")]},
        "top.snippet.textOriginal",
        "replies.*.snippet.textOriginal",
    ),
}


@pytest.mark.parametrize("export", ["pages", "chat"])
@pytest.mark.parametrize("ending", ["wrong", "*.wrong"])
def test_the_advice_for_several_texts_a_row_reads_them_all(export, ending, save, read):
    row = EXPORTS[export][0]
    path = save("a.jsonl", json.dumps(row))
    with pytest.raises(BiaslyError) as caught:
        read(path, text_column=f"{next(iter(row))}.{ending}")
    (wanted,) = shlex.split(re.search(r"--text-column (.*)", str(caught.value))[1])
    rows = read(path, text_column=wanted)
    assert [row[wanted.split(".")[-1]][:5] for row in rows] == ["First", "And a"]


@pytest.mark.parametrize("extension", [".jsonl", ".csv"])
@pytest.mark.parametrize("export", ["pages", "chat"])
def test_a_path_to_one_item_of_a_list_is_reported(export, extension, save, notes):
    row, wanted, unread = EXPORTS[export]
    path = save("a.jsonl", json.dumps(row))
    if extension == ".csv":
        quoted = (json.dumps(cell).replace('"', '""') for cell in row.values())
        path = save("a.csv", ",".join(row) + '\n"' + '","'.join(quoted) + '"\n')
    assert f"NOT read, in {unread}: 1." in notes(path, text_column=wanted)


def test_replies_and_attachments_that_go_unread_are_reported(save, notes):
    row, wanted, unread = EXPORTS["threads"]
    assert f"in {unread}: 1." in notes(save("a.jsonl", json.dumps(row)), text_column=wanted)
    late = '{"text": "Hi"}\n' * 30 + '{"text": "", "attachments": [{"text": "Hello"}]}'
    assert "in attachments.*.text: 1." in notes(save("b.jsonl", late))


def test_a_repeated_part_of_the_text_is_not_reported(save, notes):
    assert notes(save("a.jsonl", '{"text": "Hi #all", "tags": [{"text": "all"}]}')) == ""


def test_the_note_on_a_path_to_the_roles_points_to_the_contents(save, notes):
    path = save("a.jsonl", json.dumps({"m": [{"role": r, "content": "Hi there"} for r in "ab"]}))
    assert notes(path, text_column="m.0.role").endswith("--text-column 'm.*.content'")
