import csv
import io
from datetime import datetime

import pytest
from openpyxl import Workbook

from oz_jupyter import OzError
from oz_jupyter.files.table import read_rows, read_table

COLUMNS = {"id": ("id", "participants"), "note": ("note",)}
ROWS = [["ID", "Note"], ["007", 'Zoé said "hi", twice;\n    and left'], ["N/A", " =1+1"]]
READ = [{"id": a, "note": b} for a, b in ROWS[1:]]


def saved(rows=ROWS, encoding="utf-8", before="", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return (before + text.getvalue()).encode(encoding)


@pytest.mark.parametrize(
    "content",
    [
        *(saved(encoding=each) for each in ("utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be")),
        *(saved(delimiter=each) for each in ";\t|"),
        saved(delimiter=";", before="sep=;\n"),
        saved(before="Participants,\n\n", lineterminator="\r", quoting=csv.QUOTE_ALL),
        saved([ROWS[0], ['="007"', ROWS[1][1]], ["", ""], ROWS[0], ROWS[2]]),
        saved([["", *row[::-1], "x"] for row in ROWS]) + b"\x1a",
    ],
    ids=lambda content: str(content[:12]),
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    assert [row for _, row in read_rows(tmp_path / "t.csv", COLUMNS)] == READ


def test_a_workbook_reads_as_it_looks(tmp_path):
    book = Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Participants"], [], ["Note", "id"], [7.0, 7], [datetime.fromisoformat("2030-01-02 03:04:05"), "x"]):
        sheet.append(row)
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    expected = [
        ("4 on the sheet 'Sheet1'", {"id": "007", "note": "7"}),
        ("5 on the sheet 'Sheet1'", {"id": "x", "note": "2030-01-02 03:04:05"}),
    ]
    assert read_rows(tmp_path / "t.xlsx", COLUMNS) == expected


def test_a_long_cell_and_an_unquoted_tsv_are_kept_whole(tmp_path):
    (tmp_path / "t.tsv").write_text(f'id\tnote\n1\t"So" it is\n2\t{"x" * 300_000}\n')
    assert [row["note"][:12] for row in read_table(tmp_path / "t.tsv", COLUMNS)] == ['"So" it is', "x" * 12]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'id,note\n1,"two\nlines"\n2,"open\n3,x\n', "Line 4 .* opens a quote"),
        (b"id,note\n1,a,b\n", "Line 2 .* more cells"),
        (b"id,note,ID\n1,a,2\n", "two columns headed"),
        (b"001\n002\n", "no column headed id"),
        (b"\xd0\xcf\x11\xe0old", "as .xlsx or .csv"),
        (b"PK\x03\x04cut", "damaged"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(OzError, match=message):
        read_table(tmp_path / "t.csv", COLUMNS)


def sheets(tmp_path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


def test_sheets_continue_a_list_unless_they_repeat_or_explain_it(tmp_path):
    notes = [["Column", "Means"], ["id", "Who"], ["note", "What we saw"]]
    path = sheets(
        tmp_path, notes=notes, a=[ROWS[0], ["1", "x"]], b=[ROWS[0], ["2", "y"]], paid=[["id", "sum"], ["1", 5]]
    )
    assert read_table(path, COLUMNS) == [{"id": "1", "note": "x"}, {"id": "2", "note": "y"}]


@pytest.mark.parametrize("other", [[["id"], ["2"]], [ROWS[0], ["1", "changed"]]])
def test_a_sheet_that_may_or_may_not_continue_a_list_is_named(tmp_path, other):
    with pytest.raises(OzError, match=r"sheet 'b' .* sheet 'a'"):
        read_table(sheets(tmp_path, a=[ROWS[0], ["1", "x"]], b=other), COLUMNS)
