"""Relatives' roles, read off the family graph and written into it."""

import pytest

from embryogui.analysis.sample_sheet import case_from_sheet
from embryogui.case import Assignment, Case, DataFile, Person, assign, role_of, role_of_person
from embryogui.case.assigning import reassign
from embryogui.case.guessing import proposed
from embryogui.errors import InputError

FILE = DataFile(path="family.vcf", kind="vcf", samples=("A", "B"))


def with_role(role, case=None, name="A"):
    return assign(case or Case.for_couple("C1"), [Assignment(FILE, "A", role, of=name)])


@pytest.mark.parametrize(
    ("words", "role"),
    [
        ("paternal_aunt_or_uncle", "paternal_aunt_or_uncle"),
        ("Maternal Aunt", "maternal_aunt_or_uncle"),
        ("Father’s brother", "paternal_aunt_or_uncle"),
        ("uncle (maternal)", "maternal_aunt_or_uncle"),
        ("paternal half-sister", "paternal_half_sibling"),
        ("maternal_half_sibling", "maternal_half_sibling"),
        ("mother's niece", "maternal_cousin"),
        ("paternal_niece_or_nephew", "paternal_cousin"),
        ("paternal_cousin", "paternal_cousin"),
        ("Earlier pregnancy", "child"),
    ],
)
def test_a_sheets_words_give_a_place_in_the_graph(tmp_path, words, role):
    (sheet := tmp_path / "sheet.csv").write_text(f"sample,role\nA,{words}\n", encoding="utf-8")
    case = case_from_sheet([FILE], sheet)
    assert role_of(case, case.samples[0]) == role


def test_a_relative_with_no_side_is_asked_about(tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("sample,role\nA,Uncle\n")
    with pytest.raises(InputError, match="on which side"):
        case_from_sheet([FILE], sheet)


def test_roles_follow_the_graph():
    case = with_role("paternal_aunt_or_uncle")
    father = case.family.person(case.father)
    people = {
        "paternal_relative": Person(father=father.father),
        "paternal_cousin": Person(father=case.samples[0].subject),
        "maternal_half_sibling": Person(mother=case.mother),
        "relative": Person(social_parents=(father.father, father.mother)),
    }
    for role, person in people.items():
        assert role_of_person(case.with_person(person), person.id) == role


@pytest.mark.parametrize("role", ["paternal_aunt_or_uncle", "relative"])
def test_someone_in_the_pedigree_is_not_entered_twice(role):
    drawn = with_role("paternal_aunt_or_uncle", name="Tom").replace(samples=())
    case = with_role(role, drawn, "tom")
    assert case.family == drawn.family
    assert role_of(case, case.samples[0]) == "paternal_aunt_or_uncle"
    guess = proposed(drawn, FILE, "Tom").assignment
    assert (guess.role, guess.of) == ("paternal_aunt_or_uncle", "Tom")


def test_a_role_that_the_pedigree_opposes_is_refused():
    drawn = with_role("paternal_aunt_or_uncle", name="Tom").replace(samples=())
    with pytest.raises(InputError, match="by the pedigree it is “Paternal aunt or uncle”"):
        with_role("maternal_aunt_or_uncle", drawn, "Tom")


@pytest.mark.parametrize("first", ["relative", "child", "maternal_aunt_or_uncle"])
def test_correcting_a_role_moves_the_person(first):
    before = with_role(first)
    case = reassign(before, [FILE], [Assignment(FILE, "A", "paternal_aunt_or_uncle")])
    assert case.samples[0].subject == before.samples[0].subject
    assert role_of(case, case.samples[0]) == "paternal_aunt_or_uncle"
