import datetime

import pytest

from embryogui.case import Case, Person
from embryogui.case.embryos import Biopsy as Recorded
from embryogui.case.embryos import Embryo
from embryogui.depth import Biopsy
from embryogui.errors import InputError
from embryogui.laboratory.runs.checking import Request
from embryogui.laboratory.runs.importing import Plan
from embryogui.laboratory.runs.sheet import Sheet
from embryogui.laboratory.runs.spellings import same_name
from embryogui.laboratory.runs.withdrawing import remove_run
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.project.signed_reports import save_issue
from embryogui.project.upkeep import erase_case
from embryogui.tables import UnclearColumns

HEAD = "sample,case,patient,embryo,cycle,tube,grade,biopsy_date\n"


def second(lab, *rows, **options):
    """The plan of a further run, with a sample for each row."""
    table = lab.table([Biopsy(row.split(",")[0]) for row in rows], "second.tsv", seed=9)
    return lab.plan(HEAD + "\n".join(rows), table, "R2", **options)


def test_a_full_sheet_leaves_nothing_to_type(lab):
    sheet = (
        "Sample ID;Case;Patient name;Embryo;Cycle;Tube;Grade;Day;Biopsy date;Operator;Witness;Requester;"
        "Sample type;Received;PN;Patient ID;DOB;Notes\n"
        "s1;A-1;Ann Ash;3;2;T9;4AB;D6;24.03.2026;Op;Wit;Dr R;TE;25.03.2026;2.1PN;P7;17.05.1990;fragile\n"
    )
    plan = lab.plan(sheet, lab.table([Biopsy("S1")]))
    assert lab.project.cases() == []
    assert "Notes" in plan.cautions[-1]
    plan.carry_out(Progress())
    case = lab.case("A-1")
    (cycle,), (embryo,), patient = case.cycles, case.embryos, case.couple[0]
    assert (cycle.name, case.requester, case.build, case.samples[0].name) == (
        "Cycle 2",
        "Dr R",
        "GRCh37",
        "S1",
    )
    assert (patient.identifier, patient.birth_date) == ("P7", datetime.date(1990, 5, 17))
    assert (embryo.name, embryo.grade, embryo.day, embryo.pronuclei) == ("3", "4AB", 6, "2.1PN")
    assert embryo.biopsies[0].replace(id="") == Recorded(
        id="",
        tube="T9",
        date="2026-03-24",
        operator="Op",
        witness="Wit",
        sample_type="trophectoderm",
        received="2026-03-25",
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("birch2,", "birch9,", "row 5: the run's files have no sample “birch9”"),
        ("birch2,", "birch1,", "row 5: the sample “birch1” is in row 4 too"),
        ("birch2,B-200,Bea Birch,E2,,,TB2\n", "", "no row for “birch2”"),
        (
            "cedar1,C-300",
            "cedar1,D-400",
            "row 6: the patient is “Cy Cedar”, but that of case D-400 is “Di Dale”",
        ),
        ("birch2,B-200", "birch2,A-100", "row 5: the patient is “Bea Birch”.*in an earlier row"),
        ("Birch,E2", "Birch,", "row 5: “birch2” has no embryo"),
        ("Birch,E2,,,TB2", "Birch,E1,,,", "row 5: E1 of case B-200 has a sample already"),
        ("Birch,E2", "Birch,e 01", "row 5: .* has an embryo “E1”"),
        ("TB2", "TB1", "row 5: the tube “TB1” is that of E1"),
        ("C-300", "1.23E+11", "row 6, column “case”.*exponent"),
        ("+21", "", "row 8: give the positive control's result"),
        ("+21", "fine I think", "row 8: the expected result"),
        ("negative_control", "control", "row 7, column “role”"),
    ],
)
def test_a_faulty_sheet_names_the_row_and_changes_nothing(lab, old, new, message):
    lab.project.save_case(Case.for_couple("D-400", Person(name="Di Dale", sex="female")), "Made")
    before = lab.everything()
    with pytest.raises(InputError, match=message):
        lab.add(lab.sheet.replace(old, new))
    assert lab.everything() == before


def test_a_sample_of_another_case_is_refused_with_that_case(lab):
    lab.add(analyse=False)
    with pytest.raises(InputError, match="row 4: “birch1” already belongs to case B-200"):
        lab.plan(lab.sheet.replace("B-200", "X-1"), code="R2")
    with pytest.raises(InputError, match="imported already, in the run R1"):
        lab.plan(code="R2")
    with pytest.raises(InputError, match="already has a run “r1”"):
        lab.plan(code="r1")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Zoë Alder", "ALDER, zoe", True),
        ("Mary-Ann O'Brien", "OBrien, Maryann", True),
        ("Jörg Müller", "Mueller Joerg", True),
        ("Łucja Søren", "Mrs. Lucja Soren", True),
        ("王芳", "王芳", True),
        ("王芳", "王丽", False),
        ("Anna Lee", "Anne Lee", False),
        ("Anna Lee", "Anna Maria Lee", False),
        ("Anna Lee", "A. Lee", False),
        ("Mrs", "Dr", False),
    ],
)
def test_respellings_are_one_person_and_other_names_are_not(one, other, same):
    assert same_name(one, other) is same


@pytest.mark.parametrize(
    ("row", "cycles", "biopsies"),
    [
        ("n,A-100,Zoe Alder,E1,2,TA1,,", {"E1": 1, "E2": 1, "E1 (Cycle 2)": 2}, 1),
        ("n,A-100,Zoe Alder,E1,1,TA1,,", {"E1": 1, "E2": 1}, 1),
        ("n,A-100,Zoe Alder,E1,Cycle 1,TA9,,", {"E1": 1, "E2": 1}, 2),
        ("n,A-100,Zoe Alder,E1,1.0,TA1,,", {"E1": 1, "E2": 1}, 1),
        ("n,A-100,Zoe Alder,E3,,,,", {"E1": 1, "E2": 1, "E3": 1}, 1),
    ],
)
def test_cycle_and_tube_settle_whose_a_sample_is(lab, row, cycles, biopsies):
    lab.add(analyse=False)
    second(lab, row).carry_out(Progress())
    case = lab.case("A-100")
    assert {e.name: case.cycles.index(case.cycle_of(e.id)) + 1 for e in case.embryos} == cycles
    embryo = case.embryo(case.samples[-1].subject)
    assert embryo.name == (list(cycles)[-1] if len(cycles) == 3 else "E1")
    assert (len(embryo.biopsies), case.samples[-1].biopsy) == (biopsies, embryo.biopsies[-1].id)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("n,A-100,Zoe Alder,E1,,,,", "already has an embryo “E1”, in Cycle 1"),
        ("n,A-100,Zoe Alder,E1,,TA1,,", "already has an embryo “E1”"),
        ("n,A-100,Zoe Alder,1,,TA7,,", "already has an embryo “1”"),
        ("n,A-100,Zoe Alder,E1,1,,,", "Give the tube's ID"),
        ("n,A-100,Zoe Alder,E1,1,TA2,,", "is that of E2"),
        ("n,A-100,Zoe Alder,E7,,TA2,,", "is that of E2"),
        ("n,A-100,Zoe Alder,E1,1,TA-01,,", "has the tube “TA1”"),
        ("n,A 0100,Zoe Alder,E1,1,TA9,,", "has the case A-100"),
        ("n,C-300,Cy Cedar,E1,1,TC2,,", "whose tube has no ID"),
    ],
)
def test_a_name_that_exists_is_never_guessed(lab, row, message):
    lab.add(lab.sheet.replace("TC1", ""), analyse=False)
    with pytest.raises(InputError, match=f"row 2: .*{message}"):
        second(lab, row)


def test_a_sheet_fills_blanks_and_overwrites_nothing(lab):
    embryo = Embryo(name="E1", grade="4AA", biopsies=[Recorded(tube="T1")])
    lab.project.save_case(
        Case.for_couple("A-1", Person(name="Ann", sex="female")).with_embryo(embryo), "Made"
    )
    for row, message in (
        ("n,A-1,Ann,E1,,T1,3BB,", "Grade is “3BB”.*“4AA”"),
        ("n,A-1,Ann,E1,,T2,,", "Tube is “T2”"),
    ):
        with pytest.raises(InputError, match=message):
            second(lab, row)
    plan = second(lab, "n,a-1,Ann,E1,,T1,4aa,2026-03-06")
    assert plan.changes.rows[0][-1] == "Adds the sample; records biopsy date"
    plan.carry_out(Progress())
    assert lab.case("A-1").embryos == (
        embryo.replace(biopsies=[embryo.biopsies[0].replace(date="2026-03-06")]),
    )


def test_a_new_case_for_a_known_patient_is_pointed_out(lab):
    lab.add(analyse=False)
    assert "has the name of case A-100's" in " ".join(second(lab, "n,A-10,Alder Zoe,E1,,,,").cautions)


def test_a_preview_that_has_gone_stale_imports_nothing(lab):
    lab.project.save_case(Case.for_couple("C-300", Person(name="Cy Cedar", sex="female")), "Made")
    plan = lab.plan()
    lab.edit("C-300", lambda case: case.replace(notes="Typed meanwhile"))
    before = lab.everything()
    with pytest.raises(InputError, match="changed since this was checked"):
        plan.carry_out(Progress())
    plan = lab.plan()
    lab.table(seed=4)
    with pytest.raises(InputError, match="has changed since"):
        plan.carry_out(Progress())
    assert lab.everything() == before


def test_a_failure_halfway_leaves_nothing(lab, monkeypatch):
    plan, before = lab.plan(), lab.everything()

    def fail(*_):
        raise InputError("The disk is full.")

    monkeypatch.setattr(runs, "save", fail)
    with pytest.raises(InputError, match="full"):
        plan.carry_out(Progress())
    assert lab.everything() == before


def test_removing_a_run_takes_back_what_it_added_and_keeps_the_rest(lab):
    earlier = Case.for_couple("A-100", Person(name="Zoë Alder", sex="female")).replace(build="GRCh37")
    earlier = earlier.with_embryo(Embryo(name="E1", grade="4AA"))
    lab.project.save_case(earlier, "Made")
    run = lab.add()
    lab.edit("B-200", lambda case: case.with_embryo(case.embryos[1].replace(storage="Tank 2")))
    remove_run(lab.project, run.id)
    assert lab.case("A-100") == earlier
    assert [(e.name, e.storage, e.biopsies[0].tube) for e in lab.case("B-200").embryos] == [
        ("E2", "Tank 2", "")
    ]
    assert lab.project.id_of("C-300") is None
    left = lab.everything()
    assert not any(left[table] for table in ("runs", "run_files", "run_results", "results", "samples"))


def test_putting_a_run_right_moves_the_results_with_the_samples(lab):
    swapped = lab.sheet.replace("alder2,", "x,").replace("birch2,", "alder2,").replace("x,", "birch2,")
    run = lab.add(swapped)
    assert lab.calls("B-200") == {"E1": "mosaic", "E2": "aneuploid"}
    lab.edit("A-100", lambda case: case.replace(notes="Keep this"))
    lab.add(replacing=run.id)
    assert lab.calls("A-100") == {"E1": "euploid", "E2": "aneuploid"}
    assert lab.calls("B-200") == {"E1": "mosaic", "E2": "euploid"}
    assert lab.case("A-100").notes == "Keep this"
    assert [head.id for head in runs.listed(lab.project.database)] == [run.id]


def test_a_run_stays_once_a_case_is_signed_on_it(lab):
    first = lab.add(analyse=False)
    save_issue(lab.project, lab.case("A-100").id, None, '{"number": 1}', b"", "Signed", "")
    later = second(lab, "n,A-100,Zoe Alder,E1,2,,,").carry_out(Progress())
    with pytest.raises(InputError, match="Case A-100 has been signed"):
        remove_run(lab.project, first.id)
    remove_run(lab.project, later.id)
    assert [cycle.name for cycle in lab.case("A-100").cycles] == ["Cycle 1"]


def test_a_run_is_put_right_after_one_of_its_cases_is_erased(lab):
    run = lab.add()
    erase_case(lab.project, lab.case("B-200").id, Progress())
    run = runs.load(lab.project.database, run.id)
    request = Request(run.details.replace(kit_lot="L2"), run.files_at_hand, Sheet.of_run(run), run.id)
    corrected = Plan(lab.workspace, request).carry_out(Progress())
    assert [sample.name for sample in corrected.samples] == [
        "alder1",
        "alder2",
        "",
        "",
        "cedar1",
        "NTC",
        "POS",
    ]
    lab.rerun("A-100")
    assert lab.calls("A-100") == {"E1": "euploid", "E2": "aneuploid"}


def rows_of(lab, columns, *rows):
    """A plan for further samples of case A-100."""
    lines = [f"n{number},A-100,Zoe Alder,{row}" for number, row in enumerate(rows)]
    code = f"R9-{len(lab.project.cases())}"
    table = lab.table([Biopsy(line.split(",")[0]) for line in lines], f"{code}.tsv", 9)
    return lab.plan("\n".join([f"sample,case,patient,{columns}", *lines]), table, code)


@pytest.mark.parametrize(("heading", "cell"), [("PN status", "3PN"), ("Fertilisation", "3 pn")])
def test_pronuclei_are_read_under_their_usual_headings(lab, heading, cell):
    assert rows_of(lab, f"embryo,{heading}", f"E1,{cell}").cases[0].embryos[0].pronuclei == "3PN"


@pytest.mark.parametrize(
    ("cell", "asked"), [("1PN", "pronuclei"), ("from a 3 PN", "pronuclei"), ("Spent media", "sample_type")]
)
def test_what_bears_on_a_verdict_is_never_left_in_an_unread_column(lab, cell, asked):
    with pytest.raises(UnclearColumns, match=f"“Notes” has “{cell}”") as raised:
        rows_of(lab, "embryo,Notes", "E1,", f"E2,{cell}")
    assert raised.value.asked == asked
    assert len(Sheet.read(lab.folder / "sheet.csv", {asked: ""}).rows()) == 2
    assert rows_of(lab, "embryo,Notes", "E1,2PN", "E2,medium quality").cases


def test_embryos_of_months_later_do_not_join_the_last_cycle_unasked(lab):
    rows_of(lab, "embryo,biopsy_date", "E1,2026-03-06").carry_out(Progress())
    with pytest.raises(InputError, match=r"row 2: .*2026-03-06.*Give its cycle"):
        rows_of(lab, "embryo,biopsy_date", "E2,2026-06-20", "E3,2026-06-20")
    for columns, row in (("biopsy_date", "2026-03-08"), ("biopsy_date,cycle", "2026-06-20,1")):
        assert len(rows_of(lab, f"embryo,{columns}", f"E2,{row}", f"E3,{row}").cases[0].cycles) == 1


def test_an_embryo_that_is_named_twice_by_mistake_is_no_rebiopsy(lab):
    columns, first = "embryo,tube,biopsy_date,sample_type", "E1,T1,2026-03-06,TE"
    for row in ("E1,T2,2026-03-06,TE", "E1,T2,,"):
        with pytest.raises(InputError, match=r"row 3: .*in an earlier row too"):
            rows_of(lab, columns, first, row)
    for row, biopsies in (("E1,T2,2026-03-20,TE", 2), ("E1,T2,2026-03-06,medium", 2), ("E1,T1,,", 1)):
        assert len(rows_of(lab, columns, first, row).cases[0].embryos[0].biopsies) == biopsies


def test_a_later_sheet_names_the_partner_whom_the_first_left_out(lab):
    lab.add(analyse=False)
    before = lab.case("A-100")
    run = rows_of(lab, "embryo,cycle,partner", "E1,2,Al Alder", "E2,2,ALDER Al").carry_out(Progress())
    assert lab.case("A-100").couple[1].name == "Al Alder"
    remove_run(lab.project, run.id)
    assert lab.case("A-100") == before
    with pytest.raises(InputError, match="row 3: “Bo Birch” is not recorded as the partner"):
        rows_of(lab, "embryo,cycle,partner", "E1,2,Al Alder", "E2,2,Bo Birch")


def with_first_embryo(lab, **changes):
    before = lab.case("A-100")
    biopsy = before.embryos[0].biopsies[0].replace(tube="T-old")
    embryo = before.embryos[0].replace(biopsies=[biopsy], **changes)
    lab.project.save_case(before.with_embryo(embryo), "Edited", before)


def test_an_embryo_is_not_biopsied_after_its_transfer(lab):
    lab.add(analyse=False)
    with_first_embryo(lab, fate="transferred", fate_date="2026-05-01")
    columns = "embryo,cycle,tube,biopsy_date"
    for date in ("2026-06-01", ""):
        with pytest.raises(InputError, match=r"row 2: embryo E1 .* has been transferred"):
            rows_of(lab, columns, f"E1,1,T-new,{date}")
    assert len(rows_of(lab, columns, "E1,1,T-new,2026-04-20").cases[0].embryos[0].biopsies) == 2
    assert len(rows_of(lab, columns, "E1,2,T-new,2026-06-01").cases[0].cycles) == 2


def test_the_check_names_a_rebiopsy_which_may_be_the_next_cycles_embryo(lab):
    lab.add(analyse=False)
    with_first_embryo(lab)
    assert "A-100 gets a rebiopsy of embryo E1" in " ".join(
        rows_of(lab, "embryo,cycle,tube", "E1,1,T-new").cautions
    )
    assert "rebiopsy" not in " ".join(rows_of(lab, "embryo,cycle,tube", "E1,2,T-new").cautions)


def test_the_check_names_a_grade_that_would_come_last_in_the_order(lab):
    plan = rows_of(lab, "embryo,grade", "E1,5AA hatching", "E2,3 cc", "E3,")
    (caution,) = [each for each in plan.cautions if "Gardner" in each]
    assert "A-100, “5AA hatching” will rank below" in caution


@pytest.mark.parametrize(
    ("row", "asked"),
    [
        ("E1,4AA (3PN),,,", "Pronuclei"),
        ("E1 1PN,4AA,,,", "Pronuclei"),
        ("E1,4AA,,,3PN at the check", "Pronuclei"),
        ("E1 SCM,4AA,2PN,,", "Sample type"),
    ],
)
def test_what_bears_on_the_verdict_is_not_lost_in_another_cell(lab, row, asked):
    columns = "embryo,grade,pronuclei,sample_type,notes"
    with pytest.raises(InputError, match=f"row 2: .*Fill in this row's “{asked}”"):
        rows_of(lab, columns, row)
    (embryo,) = rows_of(lab, columns, "E1,4AA (3PN),3PN,,3PN at the check").cases[0].embryos
    assert embryo.pronuclei == "3PN"
