import random

import pytest

from embryogui.analysis.sample_sheet import case_from_sheet
from embryogui.case.conditions import parse_variant
from embryogui.case.couple import with_couple
from embryogui.case.embryos import Biopsy, Embryo
from embryogui.case.guessing import guess_role, proposed
from embryogui.case.people import Person
from embryogui.case.roles import Assignment, assign, reassign, role_of
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from support import make_case


def vcf(*samples, build=None):
    return DataFile(path="family.vcf", kind="vcf", samples=samples, build=build)


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("FAM7_Father", "father"),
        ("mum", "mother"),
        ("Proband-1", "child"),
        ("paternal_grandmother", "paternal_grandmother"),
        ("grandfather", None),
        ("E12", "embryo"),
        ("E3_PB2", "polar_body_2"),
        ("S4", "sperm"),
        ("NA12878", None),
        ("F", None),
    ],
)
def test_roles_are_guessed_only_where_the_name_tells(name, role):
    assert guess_role(name) == role


def test_a_sample_finds_its_embryo_by_tube_and_e1_is_not_e10():
    case = make_case(embryos=1).with_embryo(Embryo(name="B", biopsies=(Biopsy(tube="T-77"),)))
    assert proposed(case, vcf(), "run3_T77").of == "B"
    assert proposed(case, vcf(), "E1_PB1").of == "E1"
    assert proposed(case, vcf(), "E10") is None
    assert proposed(make_case(embryos=0), vcf(), "E10").role == "embryo"


@pytest.mark.parametrize("text", ["1:45974001:C:T", "chr1:45,974,001 c>t", "Chr01:g.45974001C>T"])
def test_a_variant_as_people_write_it(text):
    assert parse_variant("father", text).label == "1:45,974,001 C>T"


def test_a_sample_sheet_gives_the_same_family_in_any_row_order(tmp_path):
    lines = [
        *("dad,Father,,", "mum,MOTHER,,", "kid,child,Yes,", "gran,maternal grandmother,Not detected,"),
        *("E1,embryo,,", "E1b,embryo,,E1", "P,polar_body_1,,E1", "S,sperm,,"),
    ]
    file = vcf("S", "P", "E1b", "E1", "gran", "kid", "mum", "dad")
    for seed in range(10):
        random.Random(seed).shuffle(lines)
        (sheet := tmp_path / "sheet.csv").write_text(
            "\n".join(["sample,role,maternal_variant,of_embryo", *lines])
        )
        case = case_from_sheet([file], sheet, conditions=make_case().conditions)
        by_name = {sample.name: sample for sample in case.samples}
        assert {name: role_of(case, sample) for name, sample in by_name.items()} == {
            "dad": "father",
            "mum": "mother",
            "kid": "child",
            "gran": "maternal_grandmother",
            "E1": "embryo",
            "E1b": "embryo",
            "P": "polar_body_1",
            "S": "sperm",
        }
        (embryo,) = case.embryos
        assert [biopsy.id for biopsy in embryo.biopsies] == [by_name["E1"].biopsy, by_name["E1b"].biopsy]
        stated = [case.conditions[0].status_of(by_name[name].subject).maternal for name in ("kid", "gran")]
        assert stated == [True, False]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,father\nE9,embryo", "row 3.*“E9” is missing from family.vcf"),
        ("a,father\nb,father", "2 samples of one file"),
        ("a,father\na,mother", "listed twice"),
        ("a,uncle", "is not one of"),
        ("a,polar_body_1", "which embryo"),
    ],
)
def test_a_bad_sheet_says_what_is_wrong(tmp_path, rows, message):
    (sheet := tmp_path / "sheet.csv").write_text(f"sample,role\n{rows}\n")
    with pytest.raises(InputError, match=message):
        case_from_sheet([vcf("a", "b")], sheet)


def test_files_of_two_builds_do_not_mix():
    rows = [Assignment(vcf("a", build=build), "a", "father") for build in ("GRCh37", "GRCh38")]
    with pytest.raises(InputError, match="is on GRCh38, but this case is on GRCh37"):
        assign(make_case(), rows)


def test_confirming_roles_unchanged_changes_nothing():
    file = vcf("kid", "E1")
    rows = [Assignment(file, "kid", "child", maternal=True), Assignment(file, "E1", "embryo")]
    case = assign(make_case(), rows)
    assert reassign(case, [file], [proposed(case, file, name) for name in file.samples]) == case


def test_a_rebiopsy_of_the_same_name_is_kept_apart_where_it_is_recorded():
    def add(case, **options):
        return assign(case, [Assignment(vcf("E1"), "E1", "embryo", **options)])

    def tubes(case):
        return [[biopsy.id for biopsy in case.embryos[0].biopsies].index(s.biopsy) for s in case.samples]

    case = add(make_case(embryos=1))
    assert tubes(add(case)) == [0, 0]
    assert tubes(add(case, biopsy=2)) == [0, 1]
    embryo = case.embryos[0]
    assert tubes(add(case.with_embryo(embryo.replace(biopsies=[*embryo.biopsies, Biopsy()])))) == [0, 1]


def test_a_donor_provides_the_eggs_and_is_not_of_the_couple():
    case = with_couple(None, Person(name="P"), Person(name="Q"), "donor", "partner")
    assert case.donated == ["Eggs"]
    assert case.family.person(case.mother).donor
    assert with_couple(case, *case.couple, "donor", "partner") == case
