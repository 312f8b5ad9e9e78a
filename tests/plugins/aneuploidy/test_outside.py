import pytest
import xlsxwriter

from embryogui.case import Case
from embryogui.errors import InputError
from embryogui.tables import parse_table, read_table
from embryogui_plugins.aneuploidy.files.outside_results import (
    COLUMNS,
    guess_columns,
    import_results,
)
from embryogui_plugins.aneuploidy.files.typed_result import as_typed, parse_result
from embryogui_plugins.aneuploidy.wording import words

from . import cases


@pytest.mark.parametrize(
    ("text", "status", "expected"),
    [
        ("Euploid", "euploid", "No gain or loss found"),
        ("46,XY", "euploid", "No gain or loss found"),
        ("Normal female", "euploid", "No gain or loss found"),
        ("Abnormal", "aneuploid", "No details given"),
        ("47,XY,+21", "aneuploid", "Trisomy 21"),
        ("T21", "aneuploid", "Trisomy 21"),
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
        ("47,XX,+21[20]", "aneuploid", "Trisomy 21"),
        ("+7 [mos], +21", "aneuploid", "Mosaic gain of 7; trisomy 21"),
        ("+21, +7 mosaic", "aneuploid", "Mosaic gain of 7; trisomy 21"),
        ("Mosaic; +7, -9", "mosaic", "Mosaic gain of 7; mosaic loss of 9"),
        ("Aneuploid (+21)", "aneuploid", "Trisomy 21"),
        ("Abnormal - Trisomy 16 and monosomy 22", "aneuploid", "Trisomy 16; monosomy 22"),
        ("Aneuploid; mosaic +7", "aneuploid", "Mosaic gain of 7"),
        ("Mosaic aneuploid; +7", "mosaic", "Mosaic gain of 7"),
        ("+21, XY", "aneuploid", "Trisomy 21"),
        ("47XY+21", "aneuploid", "Trisomy 21"),
        ("seq(1-22,X)x2", "euploid", "No gain or loss found"),
        ("Euploid - XY", "euploid", "No gain or loss found"),
        ("Triploid XXY", "aneuploid", "Triploidy"),
        ("arr(X,1-22)x2", "euploid", "No gain or loss found"),
        ("(13,21)x3", "aneuploid", "Trisomy 13; trisomy 21"),
        ("seq(21)x2~3", "mosaic", "Mosaic gain of 21"),
        ("46,XX/47,XX,+21", "mosaic", "Mosaic gain of 21"),
        ("Mosaic; 47,XX,+21[6]/46,XX[14]", "mosaic", "Mosaic gain of 21 (30%)"),
        ("45,X/47,XXX", "aneuploid", "Mosaic loss of X; mosaic gain of X"),
        ("No abnormality detected", "euploid", "No gain or loss found"),
        ("47,XN,+21", "aneuploid", "Trisomy 21"),
        ("Segmental gain of 5p15.3", "aneuploid", "Gain of 5p15.33p15.31 (10 Mb)"),
        ("mosaic 45,X", "mosaic", "Mosaic loss of X"),
        ("gain of chr 5p15.3", "aneuploid", "Gain of 5p15.33p15.31 (10 Mb)"),
    ],
)
def test_results_as_people_write_them(text, status, expected):
    karyotype = parse_result(text, "GRCh37")
    assert (karyotype.status, words(karyotype, "GRCh37")) == (status, expected)
    assert parse_result(as_typed(karyotype, "GRCh37", sex=True), "GRCh37") == karyotype


@pytest.mark.parametrize(
    "text",
    [
        "+21 [40]",
        "mosaic 46,XX",
        "46,XX,t(1;2)(p31;q21)",
        "male 46,XX",
        "46,XX; no result",
        "(21)x2",
        "not euploid",
        "euploid +21",
        "47,XY",
        "XY",
        "+25",
        "del(5)(p99)",
        "euploid?",
        "46,XX chaotic",
        "46,XY segmental",
        "Euploid (low)",
        "Partial trisomy 7",
        "46,XN,-X",
    ],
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


def test_the_aneuploid_limit_holds_for_outside_levels():
    case = cases.new_case(E1=1, E2=1, E3=1)
    for biopsy, text in {"E1.1": "+21 (90%)", "E2.1": "+21 (70%)", "E3.1": "+21 (10%)"}.items():
        case = cases.with_outside(case, biopsy, text)
    assert [each.description for each in cases.findings(case).values()] == [
        "Trisomy 21",
        "Mosaic gain of 21 (70%)",
        "Mosaic gain of 21 (10%)",
    ]


def test_positions_keep_their_build():
    written = "[GRCh37] 9q34.11q34.3(131000000_141000000)x1"
    assert as_typed(parse_result(f"arr{written}", "GRCh38"), "GRCh38", sex=True) == f"aneuploid {written}"
    case = cases.with_outside(cases.new_case(E1=1), "E1.1", f"arr{written}").replace(build="GRCh38")
    (event,) = cases.findings(case)["E1"].events
    # 9:131 Mb of GRCh37 is 9:128.2 Mb of GRCh38, whose chromosome ends at 138.4 Mb.
    assert 127e6 < event.start < 128.2e6 and event.end == 138_394_717


def test_a_triploid_has_three_sex_chromosomes():
    assert as_typed(parse_result("69,XXX", None), None, sex=True) == "aneuploid (X,1-22)x3"


def test_a_withheld_sex_stays_unknown():
    assert parse_result("46,XN", None).sex == "unknown"
