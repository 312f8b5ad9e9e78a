import random
from contextlib import suppress
from functools import partial

import pytest

from embryogui.case.case import Case
from embryogui.case.people import Partnership, Person
from embryogui.errors import InputError
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.drawing.family import draw
from embryogui_plugins.pedigree.drawing.pages import drawing_blocks
from embryogui_plugins.pedigree.files.reading import read_pedigree

from .geometry import assert_true_drawing


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("families/minnbreast.csv", 426),
        ("families/layout_bug_cases.csv", 6),
        ("families/quickped_habsburg.ped", 1),
        ("families/quickped_jicaque.ped", 1),
        ("formats/ptolemaic.ged", 1),
    ],
)
@pytest.mark.twin("test_random_edits_are_drawn_truly_whatever_the_row_order")
def test_real_families_are_drawn_truly(data, name, count):
    families = read_pedigree(data / name).families
    assert len(families) == count
    for family in families.values():
        assert_true_drawing(family, draw(family))


def random_edit(case, dice):
    one, other, third = (dice.choice(case.family.people).id for _ in range(3))
    sex, partners = dice.choice(["male", "female"]), edits.partners_of(case.family, one)
    return dice.choice(
        [
            lambda: edits.add_partner(case, one),
            lambda: edits.add_parents(case, one),
            lambda: edits.add_sibling(case, one, sex),
            lambda: edits.add_child(case, one, sex, dice.choice(partners).id if partners else None),
            lambda: edits.add_child(case, one, sex, other),
            lambda: edits.with_partnership(case, Partnership(first=one, second=other)),
            lambda: edits.with_twin(
                grown := edits.add_sibling(case, one), grown.family.people[-1].id, one, True
            ),
            lambda: edits.changed(case, one, **{dice.choice(["father", "mother", "carried_by"]): other}),
            lambda: edits.changed(case, one, social_parents=tuple(dict.fromkeys((other, third)))),
            lambda: edits.changed(case, one, donor=True),
            lambda: edits.dragged(case, {one: dice.uniform(-4, 4)}),
            lambda: edits.remove(case, one),
        ]
    )()


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_are_drawn_truly_whatever_the_row_order(seed, monkeypatch):
    dice = random.Random(seed)
    monkeypatch.setattr(edits, "new_id", lambda: "")
    case = Case.for_couple("C", Person(id="a", sex="female"), Person(id="b", sex="male"))
    for _ in range(40):
        with suppress(InputError):
            case = random_edit(case, dice)
        assert_true_drawing(case.family, draw(case.family))
    family = case.family
    assert_true_drawing(family, draw(family, narrow=True))
    shuffled = family.replace(
        people=dice.sample(family.people, len(family.people)), partnerships=family.partnerships[::-1]
    )
    assert draw(shuffled) == draw(family)


def test_the_check_notices_a_false_line(case):
    family = edits.add_parents(case, case.father).family
    drawing = draw(family)
    with pytest.raises(AssertionError):
        assert_true_drawing(
            family.with_person(family.person(case.father).replace(mother=case.mother)), drawing
        )


@pytest.mark.twin("test_adding_a_relative_keeps_three_generations_in_order")
def test_adding_a_relative_keeps_a_real_family_in_order(data, case):
    (family,) = read_pedigree(data / "families/quickped_haemophilia.ped").families.values()
    additions_keep_the_order(family, case)


def test_adding_a_relative_keeps_three_generations_in_order(case):
    for parent in (case.father, case.mother):
        case = edits.add_sibling(edits.add_parents(case, parent), parent, "female")
    additions_keep_the_order(case.family, Case.for_couple("D"))


def additions_keep_the_order(family, case):
    people = [
        p.replace(**{k: v and f"a{v}" for k in ("id", "father", "mother") for v in [getattr(p, k)]})
        for p in family.people
    ]
    case = case.replace(family=case.family.replace(people=(*case.family.people, *people)))
    before = [spot.person for spot in draw(case.family).spots]
    for person in people:
        for add in (edits.add_child, edits.add_sibling)[: 1 + bool(person.father)]:
            partners = edits.partners_of(case.family, person.id)
            more = {"partner_id": partners[0].id} if partners and add is edits.add_child else {}
            after = draw(add(case, person.id, **more).family).spots
            assert [spot.person for spot in after if spot.person in before] == before


def test_the_key_explains_every_symbol_used(case):
    facts = [
        {"affected": True, "onset_age": 40, "proband": True},
        {"carrier": True, "deceased": True},
        {"pregnancy": "ongoing"},
        {"pregnancy": "miscarriage"},
        {"adoption": "in", "father": None, "mother": None, "social_parents": (case.father, case.mother)},
        {"twins": 1},
        {"twins": 1},
    ]
    case = edits.with_people(
        case, [Person(**{"father": case.father, "mother": case.mother} | each) for each in facts]
    )
    pair = Partnership(first=case.father, second=case.mother, consanguineous=True, separated=True)
    key = " ".join(draw(edits.with_partnership(case, pair).family).key)
    words = "affected proband positive deceased pregnancy loss adopted twins related separated genetic"
    assert [word for word in words.split() if word not in key] == []


def test_the_command_draws_one_family_with_its_names_as_text(cli, tmp_path, pdf_text):
    path = tmp_path / "two.csv"
    path.write_text(
        "family,id,father,mother,sex\nA,<b>&Zoë,0,0,F\nA,#kid,0,<b>&Zoë,M\nB,Other,0,0,M\n", "utf-8"
    )
    assert cli("pedigree", "draw", path, "--family", "A", "--out", tmp_path / "a.pdf").code == 0
    text = pdf_text(tmp_path / "a.pdf")
    assert "<b>&Zoë" in text and "#kid" in text and "Other" not in text
    assert (
        "The families are A, B"
        in cli("pedigree", "draw", path, "--family", "C", "--out", tmp_path / "a.pdf").err
    )
    assert cli("pedigree", "draw", path, "--out", tmp_path / "a.svg").code == 2
    assert cli("pedigree", "draw", path, "--out", path).code == 2


@pytest.mark.twin("test_random_edits_are_drawn_truly_whatever_the_row_order")
def test_narrow_drawings_are_true_too(data):
    for name in ("layout_bug_cases.csv", "quickped_habsburg.ped"):
        for family in read_pedigree(data / "families" / name).families.values():
            assert_true_drawing(family, draw(family, narrow=True))


@pytest.mark.parametrize(("children", "figures"), [(8, 1), (24, 1), (60, 3)])
def test_a_wide_family_fits_the_page_and_can_be_read(case, children, figures):
    people = [
        Person(name=f"Child {n}", father=case.father, mother=case.mother, age=n) for n in range(children)
    ]
    blocks = drawing_blocks(partial(draw, edits.with_people(case, people).family, None))
    strips = [block for block in blocks if block.kind == "figure"]
    assert len(strips) == figures
    printed = set()
    for strip in strips:
        drawing, left, width = strip.data.values()
        scale = min(720 / width, strip.height / drawing["height"])
        assert min(text.size for text in drawing["texts"]) * scale > 8
        printed |= {text.text for text in drawing["texts"] if left < text.x < left + width}
    numbers = {name: number for block in blocks if block.kind == "table" for number, name, _ in block.rows}
    assert {numbers.get(person.name, person.name) for person in people} <= printed
    assert not numbers or numbers[f"Child {children - 1}"] == "II-1"
