import pytest

from embryogui_plugins.aneuploidy.files.outside_results import as_typed, parse_result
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
