import json

import pytest

from biasly import BiaslyError
from biasly.tables.schema import MAX_COLUMNS, MAX_ROW_CHARACTERS

ROWS = [{"id": "a", "text": "Hello"}, {"id": "b", "text": "Café"}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
LAYOUTS = {
    "lines": LINES,
    "bom and blank lines": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "array": json.dumps(ROWS),
    "indented array": json.dumps(ROWS, indent=2),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "pages": "\n".join(json.dumps([row]) for row in ROWS),
    "wrapped": json.dumps({"count": 2, "users": [{"id": "u"}], "data": ROWS, "next": None}),
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_rows(content, save, read):
    assert read(save("a.json", content)) == ROWS


def test_one_row_with_a_list_in_it_is_still_one_row(save, read):
    row = {"text": "Hello", "users": [{"id": "u"}], "tags": ["a"]}
    assert read(save("a.json", json.dumps(row))) == [row]


def test_two_lists_of_texts_are_not_chosen_between(save, read):
    with pytest.raises(BiaslyError, match=r"any of: posts\.\*\.text \(2\), replies"):
        read(save("a.json", json.dumps({"posts": ROWS, "replies": ROWS})))


def test_an_array_of_strings_is_a_column_of_texts(save, read):
    assert read(save("a.json", '["Hello", ""]')) == [{"text": "Hello"}, {"text": ""}]


def test_values_and_key_order_come_out_as_they_went_in(save, convert):
    content = (
        '{"z": 1.10, "text": "a\\ud83d\\u2028\\u0000é", "id": 123456789012345678901234}\n'
        '{"text": null, "a": {"y": [1E5, -0, 1e999, NaN], "x": {}}, "late": true}\n'
    )
    assert convert(convert(save("a.jsonl", content), ".json"), ".jsonl").read_text() == content


def test_keys_that_appear_late_become_columns(save, read, convert, notes):
    path = save("a.jsonl", '{"id": 1}\n' * 5000 + '{"text": "Hi", "by": {"age": 1.50}}\n')
    rows = read(convert(path, ".csv"))
    assert rows[0] == {"id": "1", "text": "", "by": ""}
    assert rows[-1] == {"id": "", "text": "Hi", "by": '{"age": 1.50}'}
    assert 'no "text", kept as empty: 5,000' in notes(path)


def test_rows_are_read_whole_wherever_the_window_ends(save, convert):
    row = '{"text": "é\\"\\\\\\ud83d", "n": [-1.5e+10, true, null, -Infinity]}\n'
    for padding in range(len(row)):
        path = save("a.jsonl", " " * (65_536 - padding) + row * 2)
        assert convert(path, ".jsonl").read_text() == row * 2


@pytest.mark.parametrize(
    ("bad_row", "complaint"),
    [
        ('{"text": "private', "not valid JSON"),
        ("{'text': 'private'}", "not valid JSON"),
        ('{"text": "private", "text": "b"}', "same key twice"),
        ('{"text": {"en": "private"}}', "holds a list or an object"),
        ("12", "must be an object or a text"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
        ('{"text": "' + "x" * (MAX_ROW_CHARACTERS + 100), "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_row_is_named_by_line_and_not_echoed(bad_row, complaint, save, read):
    with pytest.raises(BiaslyError, match=f"a.jsonl, line 4: .*{complaint}") as caught:
        read(save("a.jsonl", f"{LINES}\n{bad_row}\n{LINES}"))
    assert "private" not in str(caught.value)


def test_an_array_cut_short_is_refused(save, read):
    with pytest.raises(BiaslyError, match="cut short"):
        read(save("a.json", json.dumps(ROWS)[:-1]))


def test_keys_without_end_are_refused(save, read):
    content = "".join(f'{{"key{n}": 1}}\n' for n in range(MAX_COLUMNS + 1))
    with pytest.raises(BiaslyError, match="16,384 columns"):
        read(save("a.jsonl", content))
