import pytest

from biasly import BiaslyError
from biasly.tables.schema import MAX_ROW_CHARACTERS

CLEAN = 'id,text\n007,"Hello, there"\n008,Café\n'
ROWS = [{"id": "007", "text": "Hello, there"}, {"id": "008", "text": "Café"}]
SAVED_ANOTHER_WAY = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1),
    "no final newline": CLEAN.rstrip(),
    "semicolons": "id;text\n007;Hello, there\n008;Café\n",
    "tabs": "id\ttext\n007\tHello, there\n008\tCafé\n",
    "pipes": "id|text\n007|Hello, there\n008|Café\n",
    "separator line": "sep=;\nid;text\n007;Hello, there\n008;Café\n",
    "all quoted": '"id","text"\n"007","Hello, there"\n"008","Café"\n',
    "spaced": 'id, text\n007, "Hello, there"\n008, Café\n',
    "blank rows": '\nid,text\n\n007,"Hello, there"\n  \n,\n008,Café\n,\n\n',
    "trailing separators": 'id,text,\n007,"Hello, there",\n008,Café,\n',
    "trailing separators below the header": 'id,text\n007,"Hello, there",\n008,Café,\n',
    "title": "Forum export\n" + CLEAN,
    "padded title": "Forum export,\n,\n" + CLEAN,
    "title that is a name for text": "Comments\n" + CLEAN,
    "title with a quote": '"Best" of May\n' + CLEAN,
    "title with a comma": "Comments, May\n\n" + CLEAN,
    "count above": "Comments,2\n\n" + CLEAN,
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "details": "Source,forum\nExported,2024-05-01\n\n" + CLEAN,
}


@pytest.mark.parametrize("content", SAVED_ANOTHER_WAY.values(), ids=SAVED_ANOTHER_WAY)
def test_a_file_saved_another_way_gives_the_same_rows(content, save, read):
    assert read(save("a.csv", content)) == ROWS


def test_the_user_is_told_of_a_skipped_title(save, notes):
    assert "header is line 3" in notes(save("a.csv", "Export\n\n" + CLEAN))


def test_a_data_row_is_not_taken_for_the_header(save, read):
    path = save("a.csv", ",remark,type\n0,Hello,comment\n1,Fine,post\n")
    with pytest.raises(BiaslyError, match=r"columns are: \(blank\), remark, type"):
        read(path)
    assert len(read(path, text_column="remark")) == 2


def test_cells_come_out_as_they_went_in(save, convert):
    content = (
        ",note,note,text\r\n"
        '007,NA,null,"Two\nlines and ""quotes""\r\n\r\nhere"\r\n'
        "#1234567890123456789,1.10, padded ,\r\n"
        "1e5,TRUE,'tis,\x00\r\n"
    )
    assert convert(save("a.csv", content), ".csv").read_bytes() == content.encode()


def test_a_carriage_return_that_pandas_left_unquoted_stays_in_its_text(save, read):
    rows = read(save("a.csv", "text,label\nOne\r\r two,1\nThree,0\n"))
    assert rows == [{"text": "One\r\r two", "label": "1"}, {"text": "Three", "label": "0"}]


def test_repeated_headers_get_keys_that_clash_with_none(save, read):
    rows = read(save("a.csv", "n,n,n_2,text\na,b,c,d\n"))
    assert rows == [{"n": "a", "n_3": "b", "n_2": "c", "text": "d"}]


def test_a_single_column_keeps_bare_commas_and_quoted_empty_texts(save, read):
    rows = read(save("a.csv", 'text\nNice, post\n""\n\n"Yes, quite"\nFine\n'))
    assert [row["text"] for row in rows] == ["Nice, post", "", "Yes, quite", "Fine"]


@pytest.mark.parametrize(
    "texts", [['"Hi" she said', "Fine"], ['"Open', "Fine", 'closed"'], ['"Never closed', "Fine"]]
)
def test_tsv_without_quoting_keeps_its_quotation_marks(texts, save, read):
    path = save("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert [row["text"] for row in read(path)] == texts


def test_tsv_with_quoting_keeps_its_line_breaks(save, read):
    assert read(save("a.tsv", 'id\ttext\n1\t"a\nb"\n')) == [{"id": "1", "text": "a\nb"}]


@pytest.mark.parametrize(
    ("bad_row", "complaint"),
    [
        ("2,private, words", "has 3 cells, but the header has 2"),
        ("private", "has 1 cell, but the header has 2"),
        ('2,"private words', "never closed"),
        ('2,"private" words', "after its closing quote"),
    ],
)
def test_a_broken_row_is_named_by_line_and_not_echoed(bad_row, complaint, save, read):
    path = save("a.csv", f'id,text\n1,"two\nlines"\n{bad_row}\n3,fine\n')
    with pytest.raises(BiaslyError, match=f"a.csv, line 4: .*{complaint}") as caught:
        read(path)
    assert "private" not in str(caught.value)


def test_cells_missing_after_the_text_are_filled_and_reported(save, read, notes):
    path = save("a.csv", "text,likes\nHello\nFine,2\n")
    assert read(path) == [{"text": "Hello", "likes": ""}, {"text": "Fine", "likes": "2"}]
    assert "line 2" in notes(path)


def test_a_file_without_a_header_loses_no_row(save, read):
    path = save("a.tsv", "7\tThe meeting ran late again.\n8\0\tFine, thanks\n")
    with pytest.raises(BiaslyError, match="--no-header --text-column 2") as caught:
        read(path)
    assert "meeting" not in str(caught.value)
    rows = read(path, has_header=False, text_column="2")
    assert [row["column_2"] for row in rows] == ["The meeting ran late again.", "Fine, thanks"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(encoding, save, read):
    path = save("a.csv", CLEAN.encode(encoding))
    with pytest.raises(BiaslyError, match="--encoding"):
        read(path)
    assert read(path, encoding=encoding) == ROWS


def test_a_very_long_cell_is_read_and_an_endless_one_refused(save, read):
    text = "word " * 200_000
    assert read(save("a.csv", f"id,text\n1,{text}\n"))[0]["text"] == text
    endless = 'id,text\n1,"' + ("x" * 999 + "\n") * (MAX_ROW_CHARACTERS // 999)
    with pytest.raises(BiaslyError, match="line 2: a quoted cell is never closed"):
        read(save("b.csv", endless))
    with pytest.raises(BiaslyError, match="line 2: the row is longer than the limit"):
        read(save("c.csv", "id,text\n1," + "x" * (MAX_ROW_CHARACTERS + 1)))


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1+cmd|x"])
def test_a_formula_is_escaped_once(cell, save, read, convert):
    path = save("a.csv", f"id,text\n1,{cell}\n")
    once = convert(path, ".csv")
    assert read(once)[0]["text"] == f"'{cell}"
    assert read(convert(once, ".tsv"))[0]["text"] == f"'{cell}"
    assert read(convert(path, ".csv", escape_formulas=False))[0]["text"] == cell


@pytest.mark.parametrize("cell", ["-3", "-0.5", "+44", "-1,5", "-1e-5", "-5%", "-", "a=b"])
def test_numbers_and_dashes_are_not_escaped(cell, save, read, convert):
    assert read(convert(save("a.tsv", f"id\ttext\n1\t{cell}\n"), ".csv"))[0]["text"] == cell


def test_a_header_is_escaped_too(save, convert):
    assert convert(save("a.csv", "=A1,text\n1,b\n"), ".csv").read_text().startswith("'=A1,")


def test_plain_lines_are_taken_as_they_are(save, read):
    rows = read(save("a.txt", '\ufeff"Hi", you\r\n\n  \n a\u2028b \nlast'))
    assert [row["text"] for row in rows] == ['"Hi", you', " a\u2028b ", "last"]


def test_a_spreadsheets_tab_separated_txt_is_a_table(save, read):
    assert read(save("a.txt", SAVED_ANOTHER_WAY["tabs"])) == ROWS
