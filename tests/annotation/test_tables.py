import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation import tables
from annotation.errors import StudyError
from annotation.tables import read_table

CLEAN = {"context": ["Hi, you; there", "你好"], "Ours": ["NA", "null"], "Base": ["007", ""]}


def read(tmp_path, text, expected=("context",)):
    path = tmp_path / "table.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(path, expected)


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "table.XLSX")
    return tmp_path / "table.XLSX"


@pytest.mark.parametrize(
    "text",
    [
        'context,Ours,Base\n"Hi, you; there",NA,007\n你好,null,\n',
        '\ufeffCONTEXT ;Ours;Base\r\n"Hi, you; there";NA;007\r\n;;\r\n\r\n你好;null',
        "context\tOurs\tBase\t\nHi, you; there\tNA\t007\t\n你好\tnull\t\t\n",
        "sep=|\ncontext|Ours|Base\nHi, you; there|NA|007\n你好|null|\n",
        'Context\n# Run: 1, 2, 3, 4, 5\n\ncontext, Ours, Base\n"Hi, you; there", NA, "007"\n你好, null,\n',
        'context,Ours,Base\n"Hi, you; there",NA,007\n\ufeffContext,Ours,Base\n你好,null,\n',
        ',context,,Ours,Base\n0,"Hi, you; there",,NA,007\n1,你好,,null,\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text).to_dict("list") == CLEAN


def test_the_header_is_found_without_known_names(tmp_path):
    table = read(tmp_path, "Outputs;;\n问题;甲;乙\na, b, c, d, e;b;c\n", expected=())
    assert table.to_dict("list") == {"问题": ["a, b, c, d, e"], "甲": ["b"], "乙": ["c"]}


def test_rows_are_indexed_by_the_line_they_start_on(tmp_path):
    assert list(read(tmp_path, 'sep=,\ncontext,a\n"two\nlines",x\n\nlast,y\n').index) == [3, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n,,\n", "is empty"),
        ("context,a\nx,é\n".encode("cp1252"), "line 2: not UTF-8"),
        ('context,a\n"open,x\nnext,y\n', "line 2: a quotation mark"),
        ("context,a\nHi, you,x\n", "line 2: more cells"),
        ("context,a,Context\n1,2,3\n", "two columns are named 'context'"),
        ("context,,a\nx,reply,y\n", "column 2 has values but no name"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(StudyError, match=message):
        read(tmp_path, text)


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(StudyError, match="Cannot read"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(tables, "MAX_BYTES", 5)
    with pytest.raises(StudyError, match="the limit"):
        read(tmp_path, "context,a\n")


def test_a_workbook_gives_the_sheet_that_holds_the_table(tmp_path):
    rows = [["Title"], [], [None, "Context", "Ours"], [None, "Hi", 7]]
    table = read_table(workbook(tmp_path, Notes=[["a", "b", "c"]], Data=rows), ["context"])
    assert table.to_dict("index") == {4: {"context": "Hi", "Ours": "7"}}


def test_a_workbook_with_two_tables_or_none_is_refused(tmp_path):
    rows = [["context", "a"], ["x", "y"]]
    path = workbook(tmp_path, Seen=rows, Unseen=rows)
    with pytest.raises(StudyError, match="Seen and Unseen"):
        read_table(path, ["context"])
    path.write_text("context,a")
    with pytest.raises(StudyError, match="not a readable Excel workbook"):
        read_table(path)


CELL = st.text(st.sampled_from('ab ,;\t|"\n=é你'), min_size=1).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(CELL, min_size=2, max_size=2), max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives_any_separator(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["context", "reply"], *rows])
    assert read(tmp_path_factory.mktemp("table"), text.getvalue()).to_numpy().tolist() == rows
