import random

import pytest

from embryogui.analysis.sample_sheet import case_from_sheet, read_sample_sheet
from embryogui.case.assigning import Assignment, assign, reassign
from embryogui.case.conditions import parse_variant
from embryogui.case.couple import with_couple
from embryogui.case.cycles import name_in_case, next_cycle, only_cycle
from embryogui.case.embryos import Biopsy, Embryo
from embryogui.case.guessing import guess_role, proposed
from embryogui.case.namesakes import possible_twins
from embryogui.case.people import Person
from embryogui.case.roles import role_of
from embryogui.case.samples import DataFile
from embryogui.case.tubes import tubes_of
from embryogui.errors import InputError
from support import make_case


def vcf(*samples, build=None):
    return DataFile(path="family.vcf", kind="vcf", samples=samples, build=build)


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Father", "father"),
        ("FAM7_Father", None),
        ("Jones_E3", None),
        ("mum", "mother"),
        ("Proband-1", "child"),
        ("paternal_grandmother", "paternal_grandmother"),
        ("grandfather", None),
        ("E12", "embryo"),
        ("S4", "sperm"),
        ("NA12878", None),
        ("F", None),
    ],
)
def test_roles_are_guessed_only_where_the_name_tells(name, role):
    assert guess_role(name) == role


def test_a_sample_finds_its_embryo_only_by_a_whole_name_or_tube_id():
    case = make_case(embryos=3).with_embryo(Embryo(name="B", biopsies=(Biopsy(tube="T-77"),)))

    def guessed(name, **options):
        proposal = proposed(case, vcf(), name, **options)
        return proposal and (proposal.assignment.role, proposal.assignment.of, proposal.basis)

    assert guessed("t-77") == ("embryo", "B", "tube")
    assert guessed("e3") == ("embryo", "E3", "name")
    assert guessed("E1_PB2") == ("polar_body_2", "E1", "name")
    for name in ("Jones_E3", "E3_Jones", "run3_T-77", "E10", "Jones_E1_PB1", "Jones_father"):
        assert guessed(name) is None
    assert proposed(make_case(embryos=0), vcf(), "E10").assignment.role == "embryo"
    assert [guessed(name, shared_file=True) for name in ("E3", "father", "T-77")] == [
        None,
        None,
        ("embryo", "B", "tube"),
    ]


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
        ("a,neighbour", "is not one of"),
        ("a,uncle", "does not say on which side"),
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
    assert reassign(case, [file], [proposed(case, file, name).assignment for name in file.samples]) == case


def test_a_name_in_a_second_file_is_the_same_tube_a_rebiopsy_or_another_embryo_as_stated():
    first, second = vcf("E1", "E2"), vcf("E1", "E2")
    case = assign(make_case(embryos=0), [Assignment(first, name, "embryo") for name in first.samples])

    def tubes(**answer):
        added = assign(case, [Assignment(second, "E2", "embryo", **answer)])
        return {tube.label: len(tube.samples) for tube in tubes_of(added)}

    assert possible_twins(case, Assignment(second, "E2", "embryo"), []) == [(first.id, "E2")]
    assert possible_twins(case, Assignment(second, "E2", "embryo", of="E7"), []) == []
    assert tubes(same_tube=(first.id, "E2")) == {"E1": 1, "E2": 2}
    assert tubes(rebiopsy=True) == tubes(biopsy=2) == {"E1": 1, "E2, biopsy 1": 1, "E2, biopsy 2": 1}
    case = case.with_cycle(cycle := next_cycle(case))
    later = {"of": name_in_case(case, cycle, "E2"), "cycle": cycle.id}
    assert tubes(**later) == {"E1": 1, "E2": 1, "E2 (Cycle 2)": 1}
    case = assign(case, [Assignment(second, "E2", "embryo", **later)])
    assert [embryo.name for embryo in only_cycle(case, case.cycles[1]).embryos] == ["E2"]
    assert name_in_case(case, case.cycles[1].replace(name="Renamed"), "e2") == "E2 (Cycle 2)"
    with pytest.raises(InputError, match="“E1” is an embryo of Cycle 1"):
        assign(case, [Assignment(second, "E1", "embryo", cycle=cycle.id)])


def test_a_biopsy_that_was_set_aside_is_no_tube_of_any_analysis():
    file = vcf("E1", "E1b")
    case = assign(make_case(embryos=0), [Assignment(file, name, "embryo", of="E1") for name in file.samples])
    (embryo,) = case.embryos
    case = case.with_embryo(
        embryo.replace(accepted_biopsy=embryo.biopsies[1].id, resolution="The first was lysed")
    )
    assert [sample.name for tube in tubes_of(case) for sample in tube.samples] == ["E1b"]
    assert [tube.set_aside for tube in tubes_of(case, set_aside=True)] == [True, False]


def test_a_sheet_can_tell_two_files_apart_and_names_what_it_does_not_read(tmp_path):
    files = [DataFile(path=f"/runs/cycle{number}.vcf", kind="vcf", samples=("E2",)) for number in (1, 2, 3)]
    rows = [
        "E2,embryo,cycle1.vcf,,,",
        "E2,embryo,CYCLE2.vcf,C2-E2,,yes",
        r"E2,embryo,D:\runs\cycle3.vcf,,2.0,",
    ]
    (sheet := tmp_path / "sheet.csv").write_text(
        "\n".join(["sample,role,in_file,of_embryo,biopsy_number,affected", *rows])
    )
    case = case_from_sheet(files, sheet)
    found = {tube.label: [case.file(sample.file).name for sample in tube.samples] for tube in tubes_of(case)}
    assert found == {"E2, biopsy 1": ["cycle1.vcf"], "C2-E2": ["cycle2.vcf"], "E2, biopsy 2": ["cycle3.vcf"]}
    assert [message.arguments["columns"] for message in read_sample_sheet(sheet, files).unused(case)] == [
        "affected"
    ]


def test_statuses_need_their_condition_where_there_are_two():
    case = make_case()
    case = case.with_condition(second := case.conditions[0].replace(id="second"))
    rows = [Assignment(vcf("kid"), "kid", "child", maternal=True)]
    with pytest.raises(InputError, match="Choose the one that these statuses are for"):
        assign(case, rows)
    assert [len(each.statuses) for each in assign(case, rows, second.id).conditions] == [0, 1]


@pytest.mark.parametrize(("role", "carries"), [("father", True), ("mother", False)])
def test_a_parents_row_cannot_contradict_the_condition_in_silence(role, carries):
    with pytest.raises(InputError, match=f"the {role}, is stated"):
        assign(make_case(), [Assignment(vcf("a"), "a", role, maternal=carries)])


def test_a_donor_provides_the_eggs_and_is_not_of_the_couple():
    case = with_couple(None, Person(name="P"), Person(name="Q"), "donor", "partner")
    assert case.donated == ["Eggs"]
    assert case.family.person(case.mother).donor
    assert with_couple(case, *case.couple, "donor", "partner") == case
