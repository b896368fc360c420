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
