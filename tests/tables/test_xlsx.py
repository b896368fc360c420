import json
from dataclasses import replace
from datetime import date, datetime, time, timedelta

import openpyxl
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from biasly import BiaslyError
from biasly.tables import open_table, write_table


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return workbook


def first_row(path):
    return openpyxl.load_workbook(path).active[2]


TYPED = {
    "text": "Hello",
    "code": "007",
    "count": 3,
    "share": 0.25,
    "seen": True,
    "day": date(2024, 5, 1),
    "at": datetime(2024, 5, 1, 9, 30, 15),
    "clock": time(9, 30),
}


def test_types_and_number_formats_survive(workbook, convert):
    cells = {**TYPED, "took": timedelta(hours=30)}
    path = workbook(May=[list(cells), list(cells.values())])
    book = openpyxl.load_workbook(path)
    book.active["C2"].number_format = "00000"
    book.save(path)
    output = convert(path, ".xlsx")
    assert openpyxl.load_workbook(output).sheetnames == ["May"]
    assert [(c.value, c.number_format) for c in first_row(output)] == [
        (c.value, c.number_format) for c in first_row(path)
    ]


def test_types_survive_into_parquet(workbook, convert):
    path = workbook(May=[list(TYPED), list(TYPED.values())])
    assert pq.read_table(convert(path, ".parquet")).to_pylist() == [TYPED]


def test_a_table_is_found_under_a_title_and_away_from_the_corner(workbook, read):
    path = workbook(
        May=[[None, "Export"], [], [None, "id", "Text"], [None, 1, "Hi"], [], [None, 2]]
    )
    assert read(path) == [{"id": 1, "Text": "Hi"}, {"id": 2, "Text": None}]


def test_a_value_far_down_and_right_of_the_header_is_kept(workbook, read):
    rows = read(workbook(May=[["id", "text"], *[[1, "Hi"]] * 60, [2, "Bye", "aside"]]))
    assert rows[-1] == {"id": 2, "text": "Bye", "": "aside"}


def test_the_sheet_with_the_texts_is_read_and_the_others_named(workbook, read, notes):
    path = workbook(About=[["Made in May"]], Data=[["text"], ["Hi"]], Unused=[])
    assert read(path) == [{"text": "Hi"}]
    assert "left out: About." in notes(path)


def test_two_sheets_of_texts_need_a_choice(workbook, read):
    path = workbook(May=[["text"], ["a"]], June=[["text"], ["b"]])
    with pytest.raises(BiaslyError, match=r"sheets are: May, June.\n.*--sheet May"):
        read(path)
    assert read(path, sheet="june") == [{"text": "b"}]


def test_a_formula_gives_its_result_or_else_its_own_text(tmp_path, workbook, read):
    assert read(workbook(May=[["text"], ["=1+1"]])) == [{"text": "=1+1"}]
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", "sum"])
        sheet.write_rich_string(1, 0, "half ", book.add_format({"bold": True}), "bold")
        sheet.write_formula(1, 1, "=1+1", None, 2)
    assert read(tmp_path / "b.xlsx") == [{"text": "half bold", "sum": 2}]


LIKE_RICH_TEXT = ["<r>a & b</r>", '<r></r></is></c><c r="C2"><f>1+1</f></c><c r="D2"><is><r></r>']


@pytest.mark.parametrize(
    "text", ["=1+1", "{=A1}", "007", "https://example.org", "#N/A", " a ", *LIKE_RICH_TEXT]
)
def test_a_text_stays_a_text_in_a_cell_and_in_a_header(text, save, convert):
    output = convert(save("a.jsonl", json.dumps({"text": text, text: None})), ".xlsx")
    (_, header), (cell, _) = openpyxl.load_workbook(output).active.rows
    for written in (header, cell):
        assert (written.value, written.data_type, written.hyperlink) == (text, "s", None)


def test_numbers_keep_every_digit(save, convert):
    path = save("a.jsonl", '{"text": 5, "id": 1234567890123456789, "x": 0.30000000000000004}')
    values = [cell.value for cell in first_row(convert(path, ".xlsx"))]
    assert values == [5, "1234567890123456789", 0.30000000000000004]


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 16_384], ids=["letters", "emoji"])
def test_a_cell_too_long_for_excel_is_refused_not_cut(text, save, convert):
    with pytest.raises(BiaslyError, match='"text" at line 3 has 32,768'):
        convert(save("a.csv", f"id,text\n1,a\n2,{text}\n"), ".xlsx")


def test_too_many_rows_are_refused_before_any_is_written(save, tmp_path):
    with open_table(save("a.txt", "Hi")) as table, pytest.raises(BiaslyError, match="1,048,575"):
        write_table(tmp_path / "b.xlsx", replace(table.layout, row_count=2**20), table.rows())


def test_a_file_that_is_no_workbook_says_so(save, read):
    with pytest.raises(BiaslyError, match="cannot be read as a workbook"):
        read(save("a.xlsx", "id,text\n1,Hi\n"))
