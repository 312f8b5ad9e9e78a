"""Tables of peaks, grids of typed alleles, the table of markers, and peaks as alleles."""

import runpy
from pathlib import Path

import pytest

from embryogui.analysis.input_files import identify
from embryogui.case import StrMarker
from embryogui.errors import InputError
from embryogui.formats.strs.alleles import repeat_of
from embryogui.formats.strs.markers import marker_key, read_markers
from embryogui.formats.strs.reading import Peak, Trace, open_strs
from embryogui.formats.strs.typed import typed_alleles


def marker(unit=2, name="D1"):
    return StrMarker(name=name, build="GRCh38", chrom="1", position=1000, unit=unit)


def traces_in(tmp_path, text):
    (path := tmp_path / "strs.csv").write_text(text)
    table = open_strs(path)
    return list(table.traces(table.samples, set(map(marker_key, table.markers))))


def alleles(repeat, row, which="clear"):
    return {name for name, there in zip(repeat.alleles, getattr(repeat, which)[row], strict=True) if there}


def trace(*peaks):
    return Trace("", "D1", tuple(Peak("", size, height) for size, height in peaks))


@pytest.mark.twin("test_stutter_of_a_two_base_repeat_is_no_allele_but_a_neighbour_is")
@pytest.mark.parametrize("amplified", [True, False])
def test_the_real_dilution_series_gives_true_alleles_or_dropout(shared, amplified):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/str_dilution.py"))
    counts = benchmark["count_peaks"](shared / "linkage" / "str", amplified)
    true, stutter, other = benchmark["KINDS"]
    assert counts[stutter, "Clear"] == counts[other, "Clear"] == counts[true, "No allele"] == 0
    assert counts[true, "Clear"] > 0.98 * (counts[true, "Clear"] + counts[true, "Faint or doubtful"]) > 750
    assert counts[stutter, "No allele"] > 400
    assert open_strs(shared / "linkage" / "str" / "strvalidator_set3.txt").blanks == ("02-Neg.ktr.__",)


@pytest.mark.twin("test_an_export_with_unnamed_peaks_and_overflow")
def test_a_native_export_with_unnamed_peaks_and_overflow(shared):
    table = open_strs(shared / "linkage" / "str" / "gmconvert_test.genemapper")
    assert table.samples == ("sample1", "sample2")
    first, again = table.traces(["sample1"], {marker_key("Smex13")})
    assert first.cut and first.peaks == (Peak("", 145.19, 2175), Peak("", 169.61, 25694))
    assert again.peaks == (Peak("169", 169.45, 32469), Peak("181", 181.49, 32475))


@pytest.mark.parametrize(
    "text",
    [
        "Marker,Father,E1\nD1,138/142,142\nD2,9.3/11,\n",
        "Our family\n\nSTR;Position;Father;E1\nD1;5;138, 142;142/ADO\nD2;6;9,3 / 11;FA\n",
        "Sample,D1,D2\nFather,138 142,9.3|11\nE1,142/142,-\n",
        "Locus,Father,,E1,\nD1,138,142,142,142\nD2,9.3,11,,\n",
        "Sample Name,Marker,Allele 1,Allele 2\nFather,D1,138,142\nFather,D2,9.3,11\nE1,D1,142,\nE1,D2,,\n",
        "Sample,Marker,Alleles\nFather,D1,138/142\nFather,D2,9.3/11\nE1,D1,142\nE1,D2,\n",
        "Sample File,Marker,Allele\nFather.fsa,D1,138\nFather.fsa,D1,142\nFather.fsa,D2,9.3\nFather.fsa,D2,11\n"
        "E1.fsa,D1,142\nE1.fsa,D2,\n",
    ],
)
def test_typed_alleles_in_any_layout(tmp_path, text):
    found = {
        (each.sample, each.marker): [peak.name for peak in each.peaks] for each in traces_in(tmp_path, text)
    }
    assert found == {
        ("Father", "D1"): ["138", "142"],
        ("Father", "D2"): ["9.3", "11"],
        ("E1", "D1"): ["142"],
        ("E1", "D2"): [],
    }


def test_a_grid_on_x_where_only_the_mother_has_two_alleles(tmp_path):
    text = (
        "Marker,Father,Mother,Son,E1,E2,E3\nD1,140,138/142,138,142,138,142\nD2,200,204/208,204,208,204,208\n"
    )
    found = {(each.sample, each.marker): len(each.peaks) for each in traces_in(tmp_path, text)}
    assert (found["Mother", "D2"], found["E3", "D1"], len(found)) == (2, 1, 12)


@pytest.mark.parametrize(
    "text",
    [
        "marker,chrom,position,unit\nD1,20,1738422,2\nD2,20,1808706,2\n",
        "sample,role,sex\nfather,father,M\nE1,embryo,\n",
        "sample,day,grade,age,oocytes\nE1,5,4AA,38,12\nE2,6,3BB,38,12\n",
    ],
)
def test_other_tables_are_not_taken_for_strs(tmp_path, text):
    (path := tmp_path / "other.csv").write_text(text)
    assert open_strs(path) is None
    with pytest.raises(InputError):
        identify(path)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("138,142", ["138", "142"]),
        ("98,96", ["98", "96"]),
        ("140,25", ["140.25"]),
        ("9,3", ["9.3"]),
        ("xy", ["X", "Y"]),
    ],
)
def test_a_comma_parts_alleles_or_decimals(text, names):
    assert typed_alleles(text) == names


@pytest.mark.parametrize("text", ["2026-12-09", "9-Dec", "46365", "138/x42", ">40"])
def test_what_is_no_allele_is_refused(text):
    with pytest.raises(ValueError, match=r"Excel|cannot be read"):
        typed_alleles(text)


@pytest.mark.parametrize("first", ["e1,D1", "E1,d1", "E1,D 1"])
def test_a_peaks_row_in_another_spelling_stays_in_its_trace(tmp_path, first):
    text = f"Sample,Marker,Size,Height\n{first},138.2,900\nE1,D1,140.2,3000\nE1,D1,146.1,2800\n"
    (found,) = traces_in(tmp_path, text)
    assert (found.sample, found.marker) == ("E1", "D1")
    assert [peak.size for peak in found.peaks] == [138.2, 140.2, 146.1]


def test_stutter_of_a_two_base_repeat_is_no_allele_but_a_neighbour_is():
    usual = [[trace((136.1 + n, 500), (138.2 + n, 1400), (140.1 + n, 2000))] for n in (0, 8, 8, 16)]
    neighbours = trace((134.2, 500), (136.2, 1900), (138.1, 3400), (140.2, 2000))
    repeat = repeat_of(marker(), [*usual, [neighbours]], [False] * 5)
    assert [alleles(repeat, row) for row in (0, 1, 4)] == [{"140"}, {"148"}, {"138", "140"}]


def test_two_injections_of_a_sample_count_together_and_typed_sizes_join_them():
    typed = Trace("", "D1", (Peak("140"), Peak("148")))
    repeat = repeat_of(
        marker(), [[trace((140.3, 900)), trace((140.4, 700), (148.2, 800)), trace()], [typed]], [True] * 2
    )
    assert alleles(repeat, 0) == alleles(repeat, 1) == {"140", "148"}
    with pytest.raises(InputError, match="in the same way"):
        repeat_of(marker(), [[trace((140.3, 900))], [Trace("", "D1", (Peak("12"),))]], [True] * 2)


def test_the_table_of_markers(tmp_path):
    path = tmp_path / "markers.csv"
    path.write_text("STR;Chr;Position (hg19);Motif\nD1;chr4;3.076.604;(CA)n\nD2;X;500;tetra\n")
    markers, _ = read_markers(path, "GRCh38")
    assert [tuple(dict(each).values()) for each in markers] == [
        ("D1", "GRCh37", "4", 3_076_604, 2),
        ("D2", "GRCh37", "X", 500, 4),
    ]
    for rows, problem in (
        ("D1,4,5,2\nd1,4,6,2", "twice"),
        ("D1,21,99000000,2", "not a position"),
        ("D1,4,5,", "repeat"),
    ):
        path.write_text(f"marker,chrom,position,unit\n{rows}\n")
        with pytest.raises(InputError, match=problem):
            read_markers(path, "GRCh38")


def test_an_export_with_unnamed_peaks_and_overflow(tmp_path):
    head = "Sample Name,Marker,Allele 1,Allele 2,Size 1,Size 2,Height 1,Height 2,AE,ADO"
    rows = "S,D1,?,?,145.19,169.61,2175,25694,false,true", "S,D1,169,181,169.45,181.49,900,800,false,false"
    first, again = traces_in(tmp_path, "\n".join([head, *rows]))
    assert first.cut and first.peaks == (Peak("", 145.19, 2175), Peak("", 169.61, 25694))
    assert not again.cut and again.peaks == (Peak("169", 169.45, 900), Peak("181", 181.49, 800))
