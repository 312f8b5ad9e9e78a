import pytest
import xlsxwriter

from embryogui.case import Case
from embryogui.errors import InputError
from embryogui.tables import parse_table, read_table
from embryogui_plugins.aneuploidy.files.outside_results import (
    COLUMNS,
    as_typed,
    guess_columns,
    import_results,
    parse_result,
)
from embryogui_plugins.aneuploidy.iscn import words


@pytest.mark.parametrize(
    ("text", "status", "expected"),
    [
        ("Euploid", "euploid", "No gain or loss found"),
        ("46,XY", "euploid", "No gain or loss found"),
        ("Normal female", "euploid", "No gain or loss found"),
        ("Abnormal", "aneuploid", "No details given"),
        ("47,XY,+21", "aneuploid", "Trisomy 21"),
        ("Aneuploid; +16, −22", "aneuploid", "Trisomy 16; monosomy 22"),
        ("45,X", "aneuploid", "Monosomy X"),
        ("47,XXY", "aneuploid", "Gain of X"),
        ("69,XXY", "aneuploid", "Triploidy"),
        ("mosaic +7 (40%)", "mosaic", "Mosaic gain of 7 (40%)"),
        ("Low-level mosaic; monosomy 3", "mosaic", "Mosaic loss of 3"),
        ("+21, mos -3", "aneuploid", "Mosaic loss of 3; trisomy 21"),
        ("mos -3, +21", "aneuploid", "Mosaic loss of 3; trisomy 21"),
        ("46,XX,del(5)(p15.3p14)", "aneuploid", "Loss of 5p15.33p14.1 (29 Mb)"),
        ("upd(15)mat", "aneuploid", "Maternal uniparental disomy 15"),
        ("No result", "no_result", ""),
    ],
)
def test_results_as_people_write_them(text, status, expected):
    karyotype = parse_result(text, "GRCh37")
    assert (karyotype.status, words(karyotype, "GRCh37")) == (status, expected)
    assert parse_result(as_typed(karyotype, "GRCh37", sex=True), "GRCh37") == karyotype


@pytest.mark.parametrize(
    "text", ["not euploid", "euploid +21", "47,XY", "XY", "+25", "del(5)(p99)", "euploid?"]
)
def test_what_is_unclear_is_refused(text):
    with pytest.raises(ValueError):
        parse_result(text, "GRCh37")


@pytest.mark.parametrize("text", ["euploid*", "46,XX †", "euploid¹", "Normal (#)", "euploid^", "+21*"])
def test_a_result_with_a_footnote_is_refused(text):
    with pytest.raises(ValueError, match=r"footnote|not understood"):
        parse_result(text, "GRCh37")


def test_a_footnote_on_the_embryo_is_refused():
    table = parse_table("Embryo,Result\nE1*,euploid\n")
    with pytest.raises(InputError, match="footnote"):
        import_results(table, guess_columns(table), Case.for_couple("A-1"))


def test_two_sheets_of_results_are_refused_whatever_their_headings(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "results.xlsx") as book:
        for title, rows in {
            "Preliminary": [["Embryo", "Result"], ["E1", "euploid"]],
            "Final": [["Sample", "Karyotype"], ["E1", "+21"]],
        }.items():
            sheet = book.add_worksheet(title)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
    with pytest.raises(InputError, match="“Preliminary”, “Final”"):
        read_table(path, [name for names in COLUMNS.values() for name in names])
