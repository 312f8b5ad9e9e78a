import csv
import datetime
import gzip
import io
import math

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from embryogui.errors import InputError
from embryogui.tables import locate_table, parse_number, parse_table, read_table, write_table

CLEAN = "sample,age,score\nZoë Müller,34,0.5\nE 2,41,1.25\n"
SAVED = {
    "semicolons and decimal commas": "sample;age;score\r\nZoë Müller;34;0,5\r\nE 2;41;1,25\r\n".encode(
        "cp1252"
    ),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "a title and empty rows": ("Run 7, March\n,,\n" + CLEAN.replace("0.5\n", "0.5\n\n,,\n")).encode(),
    "a separator hint": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "other headings": CLEAN.replace("sample,age,score", " SAMPLE ,Age (years),Score").encode(),
    "quotes": '"sample","age","score"\n"Zoë Müller","34","0,5"\n"E 2","41","1,25"\n'.encode(),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "empty outer columns": "".join(f",{line},\n" for line in CLEAN.splitlines()).encode(),
    "a footer": (CLEAN + "\nExported by the laboratory system\n").encode(),
    "a total": (CLEAN + "Total,75,1.75\n").encode(),
    "a repeated header": CLEAN.replace("E 2", "sample,age,score\nE 2").encode(),
    "a row of units": CLEAN.replace("score\n", "score\n,years,(%)\n").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
}


def contents(table):
    return (
        table.texts(table.require("sample")),
        table.numbers(table.require("age")).tolist(),
        table.numbers(table.require("score")).tolist(),
    )


@pytest.mark.parametrize("expect", [(), ("sample", "age")])
@pytest.mark.parametrize("saved", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, saved, expect):
    (path := tmp_path / "table.csv").write_bytes(SAVED[saved])
    assert contents(read_table(path, expect)) == (["Zoë Müller", "E 2"], [34, 41], [0.5, 1.25])


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "table.xlsx") as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Read", "me"])
        sheet = book.add_worksheet("Data")
        sheet.write(0, 0, "A title")
        for row, cells in enumerate([["Sample", "Age", "Score", "Note"], [4472424, 34, 1.234, "0,5"]], 2):
            sheet.write_row(row, 1, cells)
    table = read_table(path, ["sample"])
    assert contents(table) == (["4472424"], [34], [1.234])
    assert table.lines == [4]


def test_a_cell_merged_down_belongs_to_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "table.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 1, ["grade", "4AA", "3BB"])
        sheet.write(0, 0, "age")
        sheet.merge_range(1, 0, 2, 0, "38")
    assert read_table(path).numbers("age").tolist() == [38, 38]


@pytest.mark.parametrize(
    ("text", "options", "number"),
    [
        ("1.234,5", {}, 1234.5),
        ("1,234.5", {}, 1234.5),
        ("1 234,5", {}, 1234.5),
        ("45,974,001", {}, 45974001),
        ("1.234", {"whole": True}, 1234),
        ("1.234", {"mark": ","}, 1234),
        ("1,234", {"mark": ","}, 1.234),
        ("0,123", {}, 0.123),
        ("−2,5E-3", {}, -0.0025),
        ("12 %", {}, 0.12),
        ("12%", {"percent": True}, 12),
    ],
)
def test_numbers_as_typed(text, options, number):
    assert parse_number(text, **options) == pytest.approx(number)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [('"1,234"', "decimal comma or a thousands"), ("12 years", "not a number"), ("inf", "not a")],
)
def test_an_unclear_number_names_its_row_and_the_cause(cell, cause):
    with pytest.raises(InputError, match=f"row 4, column “x”.*{cause}"):
        parse_table(f"name,x\na,1\n\nb,{cell}\n").numbers("x")


def test_coded_choices_keep_their_sign():
    assert parse_table("a,x\nb,1.0\nc,-1\n").choices("x", {"1": "yes", "-1": "unknown"}) == ["yes", "unknown"]


def test_missing_cells_are_not_zero():
    assert all(map(math.isnan, parse_table("name,x\na,NA\nb,\nc,-\nd\n").numbers("x")))


def test_the_order_of_day_and_month_comes_from_the_column_or_is_refused():
    assert parse_table("a,d\nx,01/02/2026\ny,25/02/2026\n").dates("d")[0] == datetime.date(2026, 2, 1)
    assert parse_table("a,d\nx,01/02/2026\ny,02/25/2026\n").dates("d")[0] == datetime.date(2026, 1, 2)
    spelled = parse_table("a,d\nx,1.2.2026\ny,1 Feb 2026\nz,2026-02-01\nw,46054\n").dates("d")
    assert set(spelled) == {datetime.date(2026, 2, 1)}
    with pytest.raises(InputError, match="01 February or 02 January"):
        parse_table("a,d\nx,01/02/2026\n").dates("d")


def test_rows_that_spill_over_the_header_are_refused():
    with pytest.raises(InputError, match="row 3, has more cells"):
        parse_table("name,age,score\na,34,1\nb,35,0,5\nc,1,1\n")


def test_two_different_columns_of_one_name_are_refused():
    with pytest.raises(InputError, match="2 columns called"):
        parse_table("age,Age,x\n30,40,1\n").find("age ")


def test_a_cut_short_gzip_file_says_so(tmp_path):
    (path := tmp_path / "cut.tsv.gz").write_bytes(gzip.compress(CLEAN.encode() * 500)[:-20])
    with pytest.raises(InputError, match="cut short"):
        read_table(path)


def test_the_body_of_a_commented_file_is_located(tmp_path):
    (path := tmp_path / "score.txt").write_text("##format\n#name=a, b\n#CHROM\tPOS\n1\t5\n1\t6\n")
    layout = locate_table(path)
    assert (layout.separator, layout.skip, layout.columns) == ("\t", 3, ("#CHROM", "POS"))


words = st.text("abcé ,;\"|'", min_size=1, max_size=8).map(lambda text: f"x{text}y")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(words, words, words), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_reads_back(rows, separator):
    csv.writer(buffer := io.StringIO(), delimiter=separator).writerows([("one", "two", "three"), *rows])
    table = parse_table(buffer.getvalue(), ["one", "two", "three"])
    assert list(zip(*table.cells.values(), strict=True)) == rows


def test_exported_text_is_never_a_formula(tmp_path):
    rows = [["=1+1", -2.5], ["@SUM(A1)", None]]
    write_table(tmp_path / "out.xlsx", ["name", "x"], rows)
    assert read_table(tmp_path / "out.xlsx").cells == {"name": ["=1+1", "@SUM(A1)"], "x": ["-2.5", ""]}
    write_table(tmp_path / "out.csv", ["name", "x"], rows)
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines() == [
        "name,x",
        "'=1+1,-2.5",
        "'@SUM(A1),",
    ]


@pytest.mark.parametrize(
    ("page", "name"),
    [("cp1252", "Œuf1"), ("cp1252", "Inês"), ("cp1253", "Μαρία"), ("cp932", "佐藤"), ("cp936", "王芳")],
)
def test_one_name_is_read_in_the_computers_own_code_page(tmp_path, monkeypatch, page, name):
    monkeypatch.setattr("locale.getencoding", lambda: page)
    for encoding in (page, "utf-8", "utf-16"):
        (path := tmp_path / "sheet.csv").write_bytes(f"sample;case\r\n{name};26-1\r\n".encode(encoding))
        assert list(read_table(path).texts("sample")) == [name]
