"""No row is dropped in silence, the right sheet is read, and a file past its limit is refused unread."""

import gzip
import math
import tracemalloc
import zipfile

import pytest
import xlsxwriter

from embryogui.errors import InputError
from embryogui.tables import Limit, parse_table, read_table

EMBRYOS = "embryo,age,grade\nE1,34,4AA\nE2,41,3BB\n"


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
    return path


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Run of March\n" + EMBRYOS, 1, "Run of March"),
        (EMBRYOS.replace("grade\n", "grade\n,(years),\n"), 2, "(years)"),
        (EMBRYOS + "E3 was not biopsied\n", 4, "E3 was not biopsied"),
        (EMBRYOS + "Total,75,\n", 4, "Total 75"),
        (EMBRYOS.replace("E2", "#E7,38,4AB\nE2"), 3, "#E7 38 4AB"),
    ],
)
def test_each_row_that_is_left_out_is_told(cli, tmp_path, text, line, words):
    (path := tmp_path / "t.csv").write_text(text)
    found = cli("euploidy", "predict", path, "--json").json
    assert len(found["rows"]) == 2
    assert found["not_used"] == [f"t.csv, row {line}, was not read as data: “{words}”."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("E0,30,5AA\n" + EMBRYOS, "row 1, holds data above the header"),
        (EMBRYOS + "E3 38 4AB\n", "row 4, has spaces between its cells"),
        (EMBRYOS + '"E3,38,4AB\nE4,39,4BB\n', "quotation mark"),
        (EMBRYOS.replace("4AA", '"4AA') + 'E3,38,4AB"\nE4,39,4BB\n', "quotation mark"),
    ],
)
def test_rows_of_data_that_would_be_lost_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_table(text, ["age", "grade"])


def test_a_note_of_several_lines_is_one_cell():
    table = parse_table('embryo,age,note\nE1,34,"Thawed,\nthen biopsied, twice, by hand"\nE2,41,\n')
    assert table.texts("embryo") == ["E1", "E2"]


@pytest.mark.parametrize("missing", ["#NA", "-nan", "#N/A", "<NA>"])
def test_what_programs_write_for_missing_keeps_its_row(missing):
    table = parse_table(f"x\ty\n1\t2\n{missing}\t3\n4\t5\n")
    assert table.numbers("y").tolist() == [2, 3, 5] and math.isnan(table.numbers("x")[1])


def test_a_first_row_of_data_is_not_taken_for_a_header():
    table = parse_table("chr1\t0\t7\nchr1\t10\t9\n", ["chrom"])
    assert table.texts("3") == ["7", "9"]
    with pytest.raises(InputError, match="no header row"):
        table.require("chrom")


def test_the_sheet_with_all_that_is_needed_is_read_and_the_others_are_named(cli, tmp_path):
    path = workbook(
        tmp_path / "lab.xlsx",
        Patients=[["Maternal age", "BMI", "AMH"], [38, 22, 1.5]],
        Embryos=[["Age on the day", "Final grade"], [38, "4AA"], [38, "3BC"]],
    )
    found = cli("euploidy", "predict", path, "--json").json
    assert len(found["rows"]) == 2 and found["rows"][0]["p"] > found["rows"][1]["p"]
    assert found["not_used"] == ["lab.xlsx: the sheet “Embryos” was read, and not “Patients”."]


def test_the_option_is_named_and_then_gives_the_same_answer(cli, tmp_path):
    (plain := tmp_path / "plain.csv").write_text(EMBRYOS)
    (other := tmp_path / "other.csv").write_text(EMBRYOS.replace("age,grade", "Alter,Bewertung"))
    assert "--column female_age=HEADING" in cli("euploidy", "predict", other).err
    words = "--column", "female_age=alter", "--column", "grade=Bewertung", "--json"
    assert cli("euploidy", "predict", other, *words).json == cli("euploidy", "predict", plain, "--json").json
    assert "ROLE=HEADING" in cli("euploidy", "predict", other, "--column", "colour=Alter").err
    assert "“Jahre”" in cli("euploidy", "predict", other, "--column", "female_age=Jahre").err


@pytest.mark.parametrize("body", [b"34,4AA\n", b"\n", b"x", b"," * 999 + b"\n"])
@pytest.mark.parametrize("command", [("euploidy", "predict"), ("pedigree", "draw", "--out", "out.csv")])
def test_a_small_gzip_of_a_huge_table_is_refused_unread(cli, tmp_path, command, body):
    member = gzip.compress(body * (5_000_000 // len(body)))
    (path := tmp_path / "huge.csv.gz").write_bytes(gzip.compress(b"age,grade\n") + member * 300)
    cli(*command, "--nonsense")  # Imports are not to be measured.
    tracemalloc.start()
    ran = cli(*command, path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ran.code == 2 and "split it" in ran.err and peak < 100e6


@pytest.mark.parametrize("text", ["a,b\n" + "1,2\n" * 101, "a,b\n" + "," * 30_000 + "1\n"])
def test_too_many_rows_or_columns_are_refused(text):
    with pytest.raises(InputError, match="100 rows, 20,000 columns"):
        parse_table(text, ["a"], limit=Limit(1, 100))


def test_a_workbook_that_would_fill_the_memory_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["age", "grade"])
        sheet.write(900_000, 16_000, "stray")
    with pytest.raises(InputError, match="row 900,001 and column 16,001"):
        read_table(path)
    workbook(path, One=[["age"], [34]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", bytes(201_000_000))
    with pytest.raises(InputError, match="200 MB once unpacked"):
        read_table(path)


def test_several_sheets_that_would_do_are_refused_unless_they_agree(cli, tmp_path):
    first, second = [["age", "grade"], [38, "4AA"]], [["Maternal age", "Gardner"], [38, "3BC"]]
    refusal = cli("euploidy", "predict", workbook(tmp_path / "a.xlsx", Draft=first, Final=second)).err
    assert "“Draft”, “Final”. Hide the others" in refusal
    assert cli("euploidy", "predict", workbook(tmp_path / "b.xlsx", One=first, Copy=first)).code == 0


@pytest.mark.parametrize("header", [["embryo", "result"], ["Probe", "Befund"]])
def test_sheets_are_ambiguous_before_their_columns_are_matched_too(tmp_path, header):
    path = workbook(tmp_path / "a.xlsx", Draft=[header, ["E1", "euploid"]], Final=[header, ["E1", "+21"]])
    with pytest.raises(InputError, match="“Draft”, “Final”"):
        read_table(path, ["embryo", "result"])


def test_rows_that_r_named_keep_their_columns():
    table = parse_table('"age" "grade"\n"E1" 34 "4AA"\n"E2" 41 "3BB"\n', ["age"])
    assert table.texts("age") == ["34", "41"]
    with pytest.raises(InputError, match="more cells than the header"):
        parse_table("embryo,age\nE1,34,5\nE2,41,5\n", ["age"])
