from embryogui.case.answers import Answer
from embryogui.case.conditions import DirectTest, KnownStatus
from embryogui.case.indications import StoredIndication
from embryogui.case.people import Diagnosis, Person
from embryogui.project.history import changes, settings_changes
from embryogui.values import Value
from support import make_case


def test_every_changed_field_is_recorded_whole():
    case = after = make_case(embryos=40)
    for embryo in case.embryos:
        after = after.with_embryo(embryo.replace(grade="4AB"))
    lines = changes(case, after.replace(notes="word " * 100 + "\nlast")).split("\n")
    assert lines[0] == f"notes: (empty) → {'word ' * 100} ¶ last"
    assert lines[1:] == [f"cycles › Cycle 1 › embryos › E{n} › grade: (empty) → 4AB" for n in range(1, 41)]


def test_statuses_and_direct_tests_are_told_apart_by_whose_they_are():
    case = make_case().with_person(aunt := Person(name="Aunt")).with_person(uncle := Person(name="Uncle"))
    statuses = [KnownStatus(subject=aunt.id, maternal=False), KnownStatus(subject=uncle.id, maternal=False)]
    tests = [DirectTest(embryo=embryo.id, parent="mother", present=False) for embryo in case.embryos]
    before = case.conditions[0].replace(statuses=statuses, direct_tests=tests[:2])
    after = before.replace(statuses=[statuses[1].replace(maternal=True)], direct_tests=tests[1:])
    lines = changes(case.with_condition(before), case.with_condition(after)).split("\n")
    method = "parent: mother; present: no; method: Sanger sequencing"
    assert [line.removeprefix("conditions › Test condition › ") for line in lines] == [
        "statuses › Aunt: removed (subject: Aunt; maternal: no)",
        "statuses › Uncle › maternal: no → yes",
        f"direct tests › E1, mother: removed (embryo: E1; {method})",
        f"direct tests › E3, mother: added (embryo: E3; {method})",
    ]


def test_diagnoses_are_told_apart_by_their_disease():
    gout, asthma = Diagnosis(disease="Gout", age=40), Diagnosis(disease="Asthma")
    before = make_case().with_person(aunt := Person(name="Aunt", diagnoses=(asthma, gout)))
    after = before.with_person(aunt.replace(diagnoses=[gout.replace(age=41)], notes="Lives abroad"))
    assert [
        line.removeprefix("family › people › Aunt › ") for line in changes(before, after).split("\n")
    ] == [
        "diagnoses › Asthma: removed (disease: Asthma)",
        "diagnoses › Gout › age: 40.0 → 41.0",
        "notes: (empty) → Lives abroad",
    ]


def test_answers_indications_and_a_new_order_are_recorded():
    case = make_case()
    answer = Answer(id="d1", name="contamination", accepted=False, by="Signer A", reason="Seen on the plot")
    why = StoredIndication(id="i", kind="hla", label="HLA", consent="", required=True, details={"for": "Sam"})
    cycle = case.cycles[0].replace(embryos=case.embryos[::-1])
    detail = changes(case, case.with_answer(answer).with_cycle(cycle).replace(indications=[why]))
    for words in (
        "by: Signer A; reason: Seen on the plot",
        "name: contamination; accepted: no",
        "(for: Sam)",
        "E1; E2; E3 → E3; E2; E1",
    ):
        assert words in detail


def test_a_change_of_settings_records_both_values_but_not_the_logo(workspace):
    project = workspace.project
    project.save_settings(project.settings.replace(residual_risk=1.5, shows_sex=True, logo="<svg/>"))
    assert set(project.history(None)[0].detail.split("\n")) == {
        "Residual risk of misdiagnosis (%): 0.5 → 1.5",
        "Show embryos' sex in reports too: no → yes",
        "logo: changed",
    }


def test_each_line_of_a_policy_is_recorded_with_its_verdicts():
    class Settings(Value):
        policy: dict[str, str]

    after = Settings(policy={"mosaics": "not_suitable", "hla": "suitable"})
    assert settings_changes(Settings(policy={"mosaics": "retest"}), after).split("\n") == [
        "policy › mosaics: To retest → Not suitable",
        "policy › hla: (not set) → Suitable",
    ]
