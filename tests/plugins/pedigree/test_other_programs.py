"""Invented families, as other programs write them: nobody is lost, and nobody gets a wrong genetic parent."""

import re

import pytest
import xlsxwriter

from embryogui.errors import InputError
from embryogui_plugins.pedigree.files.reading import read_pedigree

HEADER = (
    "##FamID Name Target IndivID FathID MothID Sex MZtwin Dead Age Yob BC1 BC2 OC PRO PAN Ashkn "
    "BRCA1 BRCA2 PALB2 ATM CHEK2 BARD1 RAD51D RAD51C BRIP1 ER:PR:HER2:CK14:CK56"
).replace(" ", "\t")


@pytest.fixture
def read(tmp_path):
    def run(*lines, name="family.txt", **options):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        return read_pedigree(tmp_path / name, **options)

    return run


def trio(family, separator="\t"):
    people = ("pa 0 pa 0 0 M", "ma 0 ma 0 0 F", "kid 1 kid pa ma F")
    rest = "0 0 44 1980 0 0 0 0 0 0 0:0 T:P" + " 0:0" * 7 + " 0:0:0:0:0"
    return [f"{family} {each} {rest}".replace(" ", separator) for each in people]


def people(cohort):
    return {person.id: person for family in cohort.families.values() for person in family.people}


@pytest.mark.parametrize(
    "lines",
    [
        ["##CanRisk 2.0", *trio("X", "  "), "##CanRisk 2.0", HEADER, *trio("Y")],
        ["##CanRisk 2.0", HEADER, *trio("X", "   "), *trio("Y")],
        ["##CanRisk 2.0", HEADER, *trio("X"), *trio("Y")[:2], trio("Y", "  ")[2]],
        [HEADER.replace("##FamID", "Fam ID"), *trio("X"), *trio("Y")],
        ["##CanRisk 2.0", HEADER.replace("BARD1\t", ""), *trio("X"), *trio("Y")],
        ["##CanRisk 3.0", *trio("X"), *trio("Y")],
    ],
)
def test_canrisk_keeps_every_family_and_row(read, lines):
    cohort = read(*lines)
    assert {name: len(family.people) for name, family in cohort.families.items()} == {"X": 3, "Y": 3}
    assert cohort.gene == "BRCA2"


def test_a_canrisk_row_that_is_cut_short_is_refused_and_a_remark_is_told(read):
    with pytest.raises(InputError, match="row 6, has 4 cells where 27 belong"):
        read("##CanRisk 2.0", HEADER, *trio("X"), "X\tsis\t0\tsis")
    assert "Drawn in clinic" in " ".join(read("##CanRisk 2.0", HEADER, *trio("X"), "Drawn in clinic").notes)


def gedcom(of_child="", of_link="", more=""):
    text = (
        "0 HEAD|0 @H@ INDI|1 SEX M|0 @W@ INDI|1 SEX F|0 @O@ INDI|1 SEX F|"
        f"0 @C@ INDI|1 FAMC @F@|{of_child}|0 @F@ FAM|1 HUSB @H@|1 WIFE @W@|1 CHIL @C@|{of_link}|{more}|0 TRLR"
    )
    return text.split("|")


@pytest.mark.parametrize(
    ("lines", "parents"),
    [
        (gedcom(), ("H", "W")),
        (gedcom("2 PEDI BIRTH"), ("H", "W")),
        (gedcom("", "2 _FREL Step|2 _MREL Natural"), (None, "W")),
        (gedcom("", "2 _MREL Adopted"), ("H", None)),
        (gedcom("2 _FREL Guardian"), (None, "W")),
        (gedcom("1 ADOP|2 FAMC @F@|3 ADOP HUSB"), (None, "W")),
        (gedcom("2 PEDI adopted|1 ADOP|2 FAMC @F@|3 ADOP WIFE"), ("H", None)),
        (gedcom("1 ADOP|2 FAMC @F@|3 ADOP BOTH"), (None, None)),
        (gedcom("2 PEDI OTHER|3 PHRASE Guardians"), (None, None)),
        (gedcom("2 PEDI sealing"), (None, None)),
        (gedcom("2 STAT DISPROVEN"), (None, None)),
        (gedcom("1 ADOP|2 FAMC @F@|3 ADOP HUSB", "", "0 @G@ FAM|1 WIFE @O@|1 CHIL @C@"), (None, "O")),
        (gedcom("1 BIRT|2 FAMC @G@", "", "0 @G@ FAM|1 WIFE @O@|1 CHIL @C@"), (None, "O")),
    ],
)
def test_gedcom_gives_only_genetic_parents(read, lines, parents):
    cohort = read(*lines)
    child = people(cohort)["C"]
    assert (child.father, child.mother) == parents and not cohort.conflicts()


def test_a_step_father_still_raises_the_child(read):
    child = people(read(*gedcom("", "2 _FREL Step")))["C"]
    assert (child.social_parents, child.adoption) == (("H", "W"), "no")


def test_both_kinds_of_twins_are_read(read):
    rows = ["a,p,m,x,", "b,p,m,x,", "c,p,m,,y", "d,p,m,,y", "e,p,m,,"]
    found = people(read("id,father,mother,DZTwin,MZTwin", *rows))
    assert found["a"].twins == found["b"].twins != found["c"].twins == found["d"].twins
    assert [found[each].identical for each in "ac"] == [False, True] and not found["e"].twins
    assert people(read("id,father,mother,twin", "a,p,m,MZ", "b,p,m,MZ"))["a"].identical


@pytest.mark.parametrize(
    ("lines", "affected"),
    [
        (["k pa ma 2 2", "pa 0 0 1 1", "ma 0 0 2 1"], True),
        (["k pa ma 2 2", "j pa ma 1 1"], True),
        (["k pa ma 2 2 A C", "pa 0 0 1 1 A A", "ma 0 0 2 1 C C"], True),
        (["F k pa ma 2", "F pa 0 0 1", "F ma 0 0 2"], None),
    ],
)
def test_five_columns_lack_either_the_family_or_the_status(read, lines, affected):
    child = people(read(*lines, name="f.ped"))["k"]
    assert (child.father, child.mother, child.sex, child.affected) == ("pa", "ma", "female", affected)


def test_columns_are_stated_by_heading_or_by_number(read):
    stated = {"id": "Wer", "father": "Vater", "mother": "Mutter"}
    assert people(read("Wer,Mutter,Vater", "k,ma,pa", columns=stated))["k"].father == "pa"
    stated = {"id": "1", "father": "3", "mother": "2", "sex": "4"}
    assert people(read("k,ma,pa,1", "ma,0,0,2", "pa,0,0,1", columns=stated))["k"].father == "pa"


def test_a_canrisk_family_may_start_with_a_hash(read):
    cohort = read("##CanRisk 2.0", HEADER, *trio("#12"), "# checked", *trio("Y"))
    assert list(cohort.families) == ["#12", "Y"] and cohort.size == 6


def test_canrisk_saved_as_a_workbook_gives_the_same_families(read, tmp_path):
    lines = ["##CanRisk 2.0", "##menarche=13", HEADER, *trio("X")]
    with xlsxwriter.Workbook(path := tmp_path / "family.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(lines):
            sheet.write_row(number, 0, line.split("\t"))
    assert read_pedigree(path) == read(*lines)


def child(read, heading, parents, own):
    rows = f"1\t\t\tM\t{parents}", f"2\t\t\tF\t{parents}", f"3\t1\t2\tF\t{own}"
    return people(read(f"ID\tFather\tMother\tSex (M/F)\t{heading}", *rows))["3"]


def test_adopters_in_a_table_are_not_genetic_parents(read):
    adopted = child(read, "Adopted", "no", "yes")
    assert (adopted.father, adopted.mother, adopted.social_parents) == (None, None, ("1", "2"))
    assert child(read, "Adopted", "no", "out").father == "1" and not adopted.covariates


def test_units_and_legends_in_headings_are_read_as_meant_or_refused(read):
    assert child(read, "Age (months)", 480, 18).age == 1.5
    assert child(read, "Status (0=affected, 1=healthy)", 1, 0).affected is True
    for heading in (
        "Status (0=affected)",
        "Status (alive/dead)",
        "Status (0=alive, 1=dead)",
        "Age (decades)",
    ):
        with pytest.raises(InputError, match=re.escape(heading)):
            child(read, heading, 1, 0)


def test_the_window_shows_a_doubt_and_leaves_its_role_open(workstation, tmp_path):
    workstation.start(plugins=["pedigree"]).tab("Pedigree")
    (path := tmp_path / "a.csv").write_text("ID,Father,Mother,Age (at marriage)\na,,,20\nb,a,,30\n")
    workstation.choose(path)
    workstation.click("Import a file…")
    assert "Age (at marriage)" in workstation.dialog.problem.text()
    assert workstation.dialog.chosen().keys() == {"id", "father", "mother"}
