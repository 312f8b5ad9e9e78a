"""New people's names, the lists of parents, and diagnoses and notes from the keyboard to the files."""

import json

import pytest

from embryogui.case.couple import with_couple
from embryogui.case.people import Diagnosis, Family, Person
from embryogui.errors import InputError
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.files.diagnoses import parse_diagnoses
from embryogui_plugins.pedigree.files.reading import read_pedigree
from embryogui_plugins.pedigree.files.writing import write_families
from embryogui_plugins.pedigree.merging import merged


def newest(case):
    return case.family.people[-1]


def test_new_people_are_named_for_what_they_are_to_the_embryos(case):
    case = edits.add_sibling(edits.add_sibling(case, case.mother, "female"), case.mother, "female")
    case = edits.add_child(case, newest(case).id, "male")
    case = edits.add_child(case, case.father, "female", case.mother)
    case = edits.add_child(case, case.father, "male")
    case = edits.add_sibling(case, case.family.person(case.mother).father, "male")
    assert [person.name for person in case.family.people[2:]] == [
        *("Maternal grandfather", "Maternal grandmother", "Maternal aunt", "Maternal aunt 2"),
        *("Partner of maternal aunt", "Maternal cousin", "Daughter", "Partner of the partner"),
        *("Paternal half-brother", "Maternal great-grandfather", "Maternal great-grandmother"),
        "Maternal great-uncle",
    ]


def test_with_a_donor_the_patients_parents_are_not_the_embryos_grandparents(case):
    case = with_couple(case, *case.couple, "donor", "partner")
    assert newest(edits.add_parents(case, case.patient)).name == "Mother of the patient"


def test_the_lists_of_parents_offer_only_who_could_be_one(workstation, case):
    case = edits.add_child(edits.add_sibling(case, case.mother, "male"), case.mother, "male", case.father)
    case = case.with_person(Person(name="Loss", pregnancy="miscarriage")).with_person(Person(name="Sam"))
    workstation.start(case, plugins=["pedigree"]).tab("Pedigree")
    workstation.click("Details…")
    offered = {
        title: [box.itemText(index) for index in range(box.count())]
        for title, box in workstation.dialog.links.items()
    }
    assert offered["Genetic father"] == ["Nobody", "Rui", "Maternal grandfather", "Maternal uncle", "Sam"]
    assert (
        offered["Genetic mother"]
        == offered["Gestational carrier"]
        == ["Nobody", "Maternal grandmother", "Sam"]
    )


def test_diagnoses_and_notes_are_typed_drawn_and_printed(workstation, case, tmp_path, pdf_text):
    panel = workstation.start(case, plugins=["pedigree"]).tab("Pedigree")
    workstation.click("Details…")
    dialog = workstation.dialog
    dialog.diagnoses.paste("Gout\told\nAsthma")
    workstation.qtbot.keyClicks(dialog.notes, "<b>Seen</b> #abroad")
    workstation.click("Save")
    assert "Gout: “old” is not a number" in dialog.problem.text()
    dialog.diagnoses.paste("Gout\t30,5")
    workstation.click("Save")
    assert workstation.case.couple[0].diagnoses == (
        Diagnosis(disease="Gout", age=30.5),
        Diagnosis(disease="Asthma"),
    )
    assert "Gout at 30.5; Asthma" in panel.editor.table.texts()[1]
    assert "Gout, dx 30" in [text.text for text in panel.editor.canvas.drawing.texts]
    workstation.choose(tmp_path / "out.pdf")
    workstation.click("PDF to print…")
    assert "Note 1 (Ana): <b>Seen</b> #abroad" in pdf_text(tmp_path / "out.pdf")


def test_only_a_diagnosis_of_the_followed_condition_makes_someone_affected(case):
    def after(disease):
        person = edits.changed(case, case.father, diagnoses=[Diagnosis(disease=disease, age=40)]).couple[1]
        return person.affected, person.onset_age

    assert (after("attrv"), after("Gout")) == ((True, 40), (None, None))
    with pytest.raises(InputError, match="Gout at 40 and be only 30"):
        edits.changed(case, case.father, age=30, diagnoses=[Diagnosis(disease="Gout", age=40)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Breast cancer at 45; Gout", [("Breast cancer", 45), ("Gout", None)]),
        ("Breast cancer (45), ovarian cancer dx 52 y", [("Breast cancer", 45), ("ovarian cancer", 52)]),
        ("Diabetes type 2, aged 40,5\nTrisomy 21", [("Diabetes type 2", 40.5), ("Trisomy 21", None)]),
        ("Epilepsy, focal", [("Epilepsy, focal", None)]),
        ("Translocation t(11;22); 46,XY DSD", [("Translocation t(11;22)", None), ("46,XY DSD", None)]),
        ("none", []),
        ("0", []),
    ],
)
def test_diagnoses_are_read_as_people_write_them(text, expected):
    assert [(each.disease, each.age) for each in parse_diagnoses(text)] == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_diagnoses_and_notes_survive_a_table(tmp_path, suffix):
    diagnoses = Diagnosis(disease="Trisomy 21", age=0), Diagnosis(disease="Gout")
    family = Family(
        people=[Person(name="A", diagnoses=diagnoses, notes='Said "no"; moved'), Person(name="B")]
    )
    write_families(path := tmp_path / f"out{suffix}", {"1": family})
    cohort = read_pedigree(path)
    assert [(p.diagnoses, p.notes) for p in cohort.families["1"].people] == [
        (diagnoses, 'Said "no"; moved'),
        ((), ""),
    ]
    assert "diagnoses and notes" in write_families(tmp_path / "out.ped", {"1": family})


def test_each_format_gives_what_it_has(tmp_path):
    def first(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        (family,) = read_pedigree(tmp_path / name).families.values()
        return family.people[0]

    row = "F A 1 1 0 0 F 0 0 60 1960 45 50 AU 0 0 0" + " 0:0" * 8 + " 0:0:0:0:0"
    assert [each.label for each in first("a.canrisk", f"##CanRisk 1.0\n{row}\n").diagnoses] == [
        *("Breast cancer at 45", "Breast cancer at 50", "Ovarian cancer")
    ]
    lines = "0 HEAD|0 @I1@ INDI|1 NOTE Twin of a lo|2 CONC st child|1 NOTE @N1@|1 DEAT|2 CAUS Stroke"
    lines += "|0 @N1@ NOTE Shared|1 CONT note|0 TRLR"
    notes = first("a.ged", lines.replace("|", "\n")).notes
    assert notes == "Twin of a lost child\nShared\nnote\nCause of death: Stroke"
    diseases = [
        {"term": {"label": "Gout"}, "onset": {"age": {"iso8601duration": "P3Y6M"}}},
        {"term": {"label": "Asthma"}, "excluded": True},
    ]
    packet = {"relatives": [{"subject": {"id": "a"}, "diseases": diseases}]}
    packet["pedigree"] = {"persons": [{"individualId": "a"}]}
    assert first("a.json", json.dumps(packet)).diagnoses == (Diagnosis(disease="Gout", age=3.5),)


def test_an_import_adds_to_the_diagnoses_and_notes_that_stand(case):
    case = edits.changed(case, case.father, diagnoses=[{"disease": "Gout", "age": 30}], notes="Ours")
    read = Person(id="1", diagnoses=[{"disease": "gout", "age": 31}, {"disease": "Asthma"}], notes="Theirs")
    for _ in range(2):
        case, _ = merged(case, Family(people=[read]), {"1": case.father})
    father = case.family.person(case.father)
    assert ([each.label for each in father.diagnoses], father.notes) == (
        ["Gout at 30", "Asthma"],
        "Ours\nTheirs",
    )
