import shutil

import pytest

from embryogui.analysis.input_files import record_files
from embryogui.case import Assignment, Case, Condition, Variant, assign
from embryogui.case.answers import Answer, Departure
from embryogui.case.embryos import Cycle
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.errors import InputError
from embryogui.genome import MB
from embryogui.laboratory.runs.doubts import answer_for_run, run_questions
from embryogui.laboratory.runs.page import run_page
from embryogui.laboratory.runs.upkeep import analyse_run, locate_files
from embryogui.progress import Progress
from embryogui.project.sharing.signers import add_signer, verified
from embryogui.project.signed_reports import issued_pdf
from embryogui.project.upkeep import erase_case
from embryogui_plugins.aneuploidy.inputs import PANELS, Limits, Settings
from embryogui_plugins.aneuploidy.method.normals import make_panel
from embryogui_plugins.rearrangement.inputs import Karyotype
from embryogui_plugins.rearrangement.method.loading import load_depth
from support import add_signers, alerts, pdf_of, recorded, sign, verdicts

SECOND = "sample,case,patient,embryo,cycle\nn1,A-100,Zoe Alder,E1,2\nn2,A-100,Zoe Alder,E2,2\n"


def doubts(lab, code):
    return run_questions(lab.project, lab.case(code))


def answer(doubt, accepted=False):
    return Answer(
        id=doubt.id, name=doubt.message.title, accepted=accepted, by="Reviewer A", reason="Index hopping"
    )


def test_the_run_is_called_once_for_all_its_cases(lab, times_called):
    lab.add()
    assert len(times_called) == 1
    assert lab.calls("A-100") == {"E1": "euploid", "E2": "aneuploid"}
    assert lab.calls("B-200") == {"E1": "mosaic", "E2": "euploid"}
    assert lab.calls("C-300") == {"E1": "euploid"}
    assert doubts(lab, "C-300") == []


def test_a_second_run_leaves_the_first_cycle_as_it_was(lab, times_called):
    lab.add()
    before = lab.stored("A-100")
    lab.add(SECOND, lab.table([Biopsy("n1", changes=[Change("5", 1)]), Biopsy("n2")], "second.tsv", 8), "R2")
    assert {name: lab.stored("A-100")[name] for name in before} == before
    assert lab.calls("A-100")["E1 (Cycle 2)"] == "aneuploid"
    assert times_called[1:] == [("n1", "n2")]


def test_files_added_to_a_case_are_called_by_cycle_and_its_answers_stand(lab):
    """The tables have no X or Y, which is a doubt for each cycle."""

    def with_cycle(case, cycle, seed):
        counts = simulate_run([Biopsy(f"S{seed}{n}") for n in range(3)], seed)
        kept = counts.chrom < 23
        bins = {name: getattr(counts, name)[kept] for name in ("chrom", "start", "end", "gc", "mappability")}
        counts.replace(reads=counts.reads[:, kept], **bins).write(path := lab.folder / f"{seed}.tsv")
        (file,), _ = record_files([path], lab.workspace.registry, (), Progress())
        return assign(case, [Assignment(file, name, "embryo", cycle=cycle.id) for name in file.samples])

    case = Case.for_couple("A-1")
    lab.project.save_case(with_cycle(case, case.cycles[0], 1), "Made")
    lab.rerun("A-1")
    before, (doubt,) = lab.stored("A-1"), lab.workspace.verdicts(lab.case("A-1")).open_doubts
    later = Cycle(name="Cycle 2")
    lab.edit("A-1", lambda case: with_cycle(case.with_answer(answer(doubt)).with_cycle(later), later, 2))
    lab.rerun("A-1")
    assert {name: lab.stored("A-1")[name] for name in before} == before
    case = lab.case("A-1")
    (still_open,) = lab.workspace.verdicts(case).open_doubts
    assert list(map(case.name_of, still_open.embryos)) == ["S20", "S21", "S22"]


def test_controls_and_people_are_no_reference(lab):
    shared = [Change("9", 3, 0, 30 * MB)]
    biopsies = [Biopsy("e1"), Biopsy("e2"), *(Biopsy(name, changes=shared) for name in ("m", "p", "u"))]
    sheet = (
        "sample,case,patient,embryo,role,expected\ne1,A-1,Ann,E1,,\ne2,A-1,Ann,E2,,\nm,A-1,Ann,,mother,\n"
        "p,,,,positive control,dup(9)(p24.3p21.1)\nu,,,,unused,\n"
    )
    lab.add(sheet, lab.table(biopsies))
    _, result = lab.workspace.load(lab.case("A-1").id, "aneuploidy")
    assert [(e.karyotype.status, e.measurements[0].quality.references) for e in result.embryos] == [
        ("euploid", 1)
    ] * 2
    assert doubts(lab, "A-1") == []


def test_a_cases_own_settings_change_that_case_alone(lab, times_called):
    lab.add()
    others = lab.stored("C-300")
    departure = Departure(
        by="A", reason="Asked for", limits={"mosaic_from": 10, "aneuploid_from": 50, "min_reads": 900_000}
    )
    for code in ("A-100", "B-200"):
        lab.edit(code, lambda case: case.replace(departures={"aneuploidy": departure}))
        lab.rerun(code)
        assert set(lab.calls(code).values()) == {"no_result"}
    assert len(times_called) == 2

    variant = Variant(parent="mother", chrom="11", position=5_248_232)
    condition = Condition(name="Test", inheritance="AD", variants=(variant,))
    rows = len(lab.everything()["run_results"])
    lab.edit("B-200", lambda case: case.replace(departures={}).with_condition(condition))
    lab.rerun("B-200")
    _, result = lab.workspace.load(lab.case("B-200").id, "aneuploidy")
    measured = result.embryos[0].measurements[0]
    assert 5.5 not in measured.profile.middle[measured.profile.chrom == 11]
    assert measured.quality.references == 4
    assert len(lab.everything()["run_results"]) == rows + 2
    assert lab.stored("C-300") == others


def test_a_panel_of_normals_is_its_cases_reference(lab):
    lab.add()
    panel = simulate_run([Biopsy(f"N{n}") for n in range(6)], 11, kit=3)
    panel.write(lab.folder / "normals.tsv")
    made, _ = make_panel([lab.folder / "normals.tsv"], None, Limits(), lambda _: None, Progress())
    lab.project.put(PANELS, "Kit", made.model_dump_json().encode())
    lab.edit("A-100", lambda case: case.with_settings("aneuploidy", Settings(panel="Kit")))
    lab.rerun("A-100")
    assert lab.calls("A-100") == {"E1": "euploid", "E2": "aneuploid"}
    assert '"reference":"panel"' in lab.stored("A-100")["E1"][0]
    assert '"reference":"run"' in lab.stored("B-200")["E1"][0]


def test_a_changed_limit_or_method_puts_the_run_and_its_cases_out_of_date(lab, times_called, monkeypatch):
    run = lab.add()
    lab.project.save_settings(lab.project.settings.replace(limits={"aneuploidy": {"min_reads": 900_000}}))
    assert lab.calls("B-200") == {}
    assert "out of date" in run_page(lab.workspace, run.id, lab.project.settings.on_screen).notice
    analyse_run(lab.workspace, run.id, Progress())
    assert lab.calls("B-200") == {"E1": "no_result", "E2": "no_result"}
    assert [each.message.name for each in doubts(lab, "B-200")] == ["positive_control"]
    monkeypatch.setattr(type(lab.workspace.registry.analyses["aneuploidy"]), "revision", 99)
    analyse_run(lab.workspace, run.id, Progress())
    assert len(times_called) == 3


def test_rearrangements_take_no_other_couple_as_a_reference(lab):
    lab.add(analyse=False)
    karyotype = Karyotype(iscn="46,XX,t(11;22)(q23.3;q11.2)")
    lab.edit("A-100", lambda case: case.with_indication(karyotype))

    def depth():
        inputs = lab.workspace.standings(lab.case("A-100"))["rearrangement"].inputs
        return [sample for _, sample in load_depth(inputs, "GRCh37", Progress())]

    before = depth()
    assert [sample.fit.references for sample in before] == [0, 0]
    lab.add(SECOND, lab.table([Biopsy("n1"), Biopsy("n2")], "second.tsv", 8), "R2", analyse=False)
    assert [sample.copies.tobytes() for sample in depth()[:2]] == [
        sample.copies.tobytes() for sample in before
    ]


@pytest.mark.parametrize(
    ("reads", "found"),
    [(0, []), (47_000, []), (53_000, ["negative_control"]), (500_000, ["negative_control"])],
)
def test_a_negative_control_may_have_a_tenth_of_the_median(lab, reads, found):
    lab.add(paths=lab.table(blank=reads))
    assert [each.message.name for each in doubts(lab, "A-100")] == found


@pytest.mark.parametrize(
    ("expected", "missed"),
    [
        ('"47,XY,+21"', False),
        ("Trisomy 21", False),
        ("aneuploid", False),
        ('"47,XX,+21"', True),
        ("+18", True),
        ("-21", True),
        ("euploid", True),
        ("mosaic +21", True),
        ('"+21, +13"', True),
    ],
)
def test_a_positive_control_must_give_just_its_result(lab, expected, missed):
    lab.add(lab.sheet.replace("+21", expected))
    assert [each.message.name for each in doubts(lab, "A-100")] == ["positive_control"] * missed


def test_a_runs_doubt_is_answered_once_and_only_for_its_own_embryos(lab):
    run = lab.add(paths=lab.table(blank=200_000), analyse=False)
    (waiting,) = doubts(lab, "A-100")
    assert verdicts(lab.workspace, lab.case("C-300")) == ["pending"]
    with pytest.raises(InputError, match="Analyse the run R1 first"):
        answer_for_run(lab.project, run.id, answer(waiting))
    lab.rerun("C-300")
    (doubt,) = doubts(lab, "A-100")
    assert verdicts(lab.workspace, lab.case("C-300")) == ["review"]
    answer_for_run(lab.project, run.id, answer(doubt))
    assert verdicts(lab.workspace, lab.case("C-300")) == ["suitable"]
    answer_for_run(lab.project, run.id, answer(doubt, accepted=True), answer(doubt))
    assert verdicts(lab.workspace, lab.case("C-300")) == ["retest"]
    lab.add(SECOND, lab.table([Biopsy("n1"), Biopsy("n2")], "second.tsv", 8), "R2")
    assert [doubts(lab, code)[0].accepted for code in ("A-100", "B-200", "C-300")] == [True] * 3
    assert list(map(lab.case("A-100").name_of, doubts(lab, "A-100")[0].embryos)) == ["E1", "E2"]
    assert any("accepted the doubt" in entry.action for entry in lab.project.history(lab.case("B-200").id))


def test_a_run_whose_file_has_moved_is_found_again(lab):
    run = lab.add(analyse=False)
    (moved := lab.folder / "archive").mkdir()
    shutil.move(lab.folder / "run.tsv", moved)
    with pytest.raises(InputError, match="Locate files"):
        analyse_run(lab.workspace, run.id, Progress())
    locate_files(lab.project, run.id, moved, Progress())
    assert analyse_run(lab.workspace, run.id, Progress()) == []
    assert lab.calls("C-300") == {"E1": "euploid"}


def test_a_signed_report_outlasts_the_next_run_and_another_couples_erasure(lab):
    lab.add()
    lab.project.save_settings(lab.project.settings.replace(name="Test laboratory", residual_risk=1))
    lab.edit("A-100", recorded)
    add_signers(lab.project)
    lab.project.attendance.sign_in(verified(lab.project, "Signer B", "second password"))
    sign(lab.workspace, lab.case("A-100"))
    first = lab.case("A-100").cycles[0]
    signed = pdf_of(lab.workspace, lab.case("A-100"), first)
    erase_case(lab.project, lab.case("B-200").id, Progress())
    lab.add(SECOND, lab.table([Biopsy("n1"), Biopsy("n2")], "second.tsv", 8), "R2")
    assert alerts(lab.workspace, lab.case("A-100")) == []
    assert (
        pdf_of(lab.workspace, lab.case("A-100"), first)
        == signed
        == issued_pdf(lab.project, lab.case("A-100").id, 1)
    )


def test_an_answer_for_a_run_never_replaces_one_that_its_giver_has_not_seen(lab):
    run = lab.add(paths=lab.table(blank=200_000))
    (doubt,) = doubts(lab, "A-100")
    answer_for_run(lab.project, run.id, answer(doubt, accepted=True))
    with pytest.raises(InputError, match="Reviewer A has answered this doubt meanwhile"):
        answer_for_run(lab.project, run.id, answer(doubt))
    assert verdicts(lab.workspace, lab.case("C-300")) == ["retest"]


def test_a_reason_that_every_couple_reads_names_none_of_them(lab):
    run = lab.add(paths=lab.table(blank=200_000))
    (doubt,) = doubts(lab, "A-100")
    for reason in ("Spilt from birch1", "Next to b-200.", "Mrs Alder's tube", "As for ZOE", "TB2 leaked"):
        with pytest.raises(InputError, match="Every report of the run prints"):
            answer_for_run(lab.project, run.id, answer(doubt).replace(reason=reason))
    answer_for_run(lab.project, run.id, answer(doubt).replace(reason="NTC had 200 hopped reads, by a cycle"))
    assert doubts(lab, "B-200")[0].answer


def test_an_operator_cannot_choose_a_biopsy_by_taking_the_others_sample_away(lab):
    lab.add(analyse=False)
    sheet = "sample,case,patient,embryo,cycle,tube\nn1,A-100,Zoe Alder,E2,1,TA9\n"
    lab.add(sheet, lab.table([Biopsy("n1")], "second.tsv", 8), "R2", analyse=False)
    add_signers(lab.project)
    add_signer(lab.project, "Operator C", "", "third password", "operator")
    lab.project.attendance.sign_in(verified(lab.project, "Operator C", "third password"))

    def without(name):
        return lambda case: case.replace(samples=[each for each in case.samples if each.name != name])

    with pytest.raises(InputError, match="takes a reviewer"):
        lab.edit("A-100", without("alder2"))
    lab.edit("A-100", without("alder1"))


def test_a_failed_control_cannot_be_put_out_of_sight(lab):
    table = lab.table(blank=200_000)
    run = lab.add(paths=table)
    with pytest.raises(InputError, match=r"row 7: .*Answer the run's doubt"):
        lab.plan(lab.sheet.replace("negative_control", "unused"), table, replacing=run.id)
    lab.plan(lab.sheet.replace("E1,,,TC1", "E1,unused,,TC1"), table, replacing=run.id)


def test_an_earlier_runs_table_that_was_saved_anew_is_a_doubt(lab):
    lab.add()
    (again := lab.folder / "again.tsv").write_bytes(
        (lab.folder / "run.tsv").read_bytes().replace(b"\n", b"\r\n")
    )
    lab.add(lab.sheet.replace("00,", "01,"), again, "R2")
    doubts = {code: lab.workspace.verdicts(lab.case(code)).doubts for code in ("A-100", "A-101")}
    assert {code: [each.message.name for each in found] for code, found in doubts.items()} == {
        "A-100": [],
        "A-101": ["same_reads"],
    }
