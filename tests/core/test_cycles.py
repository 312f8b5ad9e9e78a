"""Each cycle has its own report, and a case's state follows them."""

import pytest

from embryogui.analysis.input_files import with_checksum
from embryogui.analysis.registry import Registry
from embryogui.case.assigning import Assignment, assign
from embryogui.case.disclosure import Consent
from embryogui.case.embryos import Cycle, Embryo
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.laboratory.demo import CODE, make_demo
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.reports.exports import export_reports
from embryogui.laboratory.signatures import signing
from embryogui.laboratory.stages import stage_of
from embryogui.progress import Progress
from support import (
    add_signers,
    alerts,
    analysed,
    both,
    dictate,
    make_case,
    obstacle,
    overruled,
    pdf_of,
    pgt_a,
    recorded,
    save,
    seen,
    sign,
    verdicts,
)


@pytest.fixture(autouse=True)
def people(workspace):
    add_signers(workspace.project)


def with_second_cycle(case):
    return case.with_cycle(Cycle(name="Cycle 2")).with_embryo(
        Embryo(name="Later", biopsies=[{"date": "2026-09-01"}])
    )


def state(workspace, case):
    return stage_of(workspace, case).state


def test_a_second_cycle_is_no_amendment_and_leaves_the_first_signed(workspace, pdf_text, tmp_path, cli):
    sign(workspace, case := analysed(workspace, pgt_a("euploid", "aneuploid")))
    first = pdf_of(workspace, case)
    case = analysed(workspace, dictate(with_second_cycle(case), "ploidy", "euploid", "aneuploid", "mosaic"))
    assert (alerts(workspace, case), state(workspace, case)) == ([], "to_review")
    sign(workspace, case)
    text = pdf_text(pdf_of(workspace, case))
    assert all(
        words in text for words in ("Cycle 2 · Signed, version 1", "1 embryo:", "Collected: 2026-09-01")
    )
    assert not any(words in text for words in ("E1", "E2", "Amended", "2026-03-06"))
    assert "leaves out the embryos of earlier cycles" in text
    assert "earlier cycles" not in pdf_text(first)
    assert pdf_of(workspace, case, case.cycles[0]) == first
    assert state(workspace, case) == "issued"
    paths = export_reports(workspace, [case.id], tmp_path / "out", Progress())
    assert [path.name for path in paths] == [f"A-1 Cycle {number} signed version 1.pdf" for number in (1, 2)]
    assert "has no cycle “3”" in cli("overview", workspace.project.path, "--case", "A-1", "--cycle", 3).err


def test_an_amendment_says_what_changed_and_clears_only_its_own_cycle(workspace, pdf_text):
    case = analysed(workspace, dictate(with_second_cycle(pgt_a("euploid")), "ploidy", "euploid", "euploid"))
    for cycle in case.cycles:
        sign(workspace, case, cycle=cycle)
    case = analysed(workspace, dictate(case, "ploidy", "aneuploid", "aneuploid"))
    assert "Draft" in pdf_text(pdf_of(workspace, case, case.cycles[0]))
    sign(workspace, case, "A fault was mended", case.cycles[0])
    text = pdf_text(pdf_of(workspace, case, case.cycles[0]))
    assert "Amended preimplantation genetic testing report" in text
    assert (
        "Replaces version 1. A fault was mended • E1, verdict: issued as suitable, now not suitable." in text
    )
    assert "Later" not in text
    assert {alert.partition(",")[0] for alert in alerts(workspace, case)} == {"Later"}


def test_what_changed_follows_consent(workspace, pdf_text):
    consent = Consent(carrier_status=False, ploidy=False)
    case = both(["carrier", "carrier", "unaffected"], ["euploid"] * 3).replace(consent=consent)
    sign(workspace, analysed(workspace, case))
    case = dictate(case, "carriers", "unaffected", "affected", "unaffected")
    case = analysed(workspace, dictate(case, "ploidy", "euploid", "euploid", "aneuploid"))
    sign(workspace, case, "E1 is no carrier")
    text = pdf_text(pdf_of(workspace, case))
    changes = text.partition("Replaces version 1.")[2].partition("Case A-1")[0]
    assert "E2, Test condition: issued as not affected, now affected." in changes
    assert "E3, verdict: issued as suitable, now not suitable." in changes
    assert not any(words in changes for words in ("E1", "carrier", "ploid"))


def test_a_work_up_is_not_the_first_version_of_a_cycles_report(workspace, pdf_text):
    case = analysed(workspace, dictate(make_case(embryos=0), "carriers"))
    assert state(workspace, case) == "to_review"
    sign(workspace, case)
    save(workspace.project, case := case.with_embryo(Embryo(name="E1")))
    assert state(workspace, case) == "waiting_for_data"
    sign(workspace, case := analysed(workspace, dictate(case, "carriers", "unaffected")))
    assert "Amended" not in pdf_text(pdf_of(workspace, case))


def test_the_state_follows_the_days_work(workspace):
    project = workspace.project
    save(project, case := make_case().replace(conditions=()))
    states = [state(workspace, case)]
    save(project, case := dictate(case, "ploidy", "euploid"))
    states.append(state(workspace, case))
    states.append(state(workspace, analysed(workspace, case)))
    signing.review(workspace, [seen(workspace, case)], "Signer A", "first password", Progress())
    states.append(state(workspace, case))
    states.append(state(workspace, case := overruled(workspace, case, 0, "ploidy", "low")))
    sign(workspace, case)
    states.append(state(workspace, case))
    states.append(state(workspace, case.replace(requester="Another clinic")))
    assert states == [
        "waiting_for_data",
        "to_analyse",
        "to_review",
        "to_authorise",
        "to_review",
        "issued",
        "alert",
    ]


def test_signing_asks_for_the_requester_and_each_tubes_record(workspace, tmp_path):
    (path := tmp_path / "run.tsv").write_text("Simulated")
    file = with_checksum(DataFile(path=str(path), kind="counts", samples=("E1",)))
    case = assign(pgt_a("euploid", "euploid").replace(requester=""), [Assignment(file, "E1", "embryo")])
    assert obstacle(workspace, analysed(workspace, case)) == (
        "The report must record the requester; the tube ID of E1; the witness of E1."
    )
    assert obstacle(workspace, analysed(workspace, recorded(case))) == ""


def test_one_password_signs_many_reports_or_none(workspace):
    cases = [analysed(workspace, pgt_a("euploid", "aneuploid").replace(code=code)) for code in "ABC"]
    read = [seen(workspace, case) for case in cases]
    save(workspace.project, cases[2].replace(requester="Another clinic"))
    with pytest.raises(InputError, match="case C has changed since it was opened"):
        signing.review(workspace, read, "Signer A", "first password", Progress())
    improved = overruled(workspace, cases[2], 1, "ploidy", "euploid")
    with pytest.raises(InputError, match="case C must be signed by itself"):
        signing.review(
            workspace, [*read[:2], seen(workspace, improved)], "Signer A", "first password", Progress()
        )
    assert [state(workspace, case) for case in cases[:2]] == ["to_review"] * 2
    signing.review(workspace, read[:2], "Signer A", "first password", Progress())
    workspace.project.attendance.sign_out()
    signing.authorise(workspace, read[:2], "Signer B", "second password", Progress())
    assert [state(workspace, case) for case in cases[:2]] == ["issued"] * 2
    assert workspace.project.history(cases[0].id)[0].who == "Signer B"


def test_an_edit_while_the_report_is_being_printed_stops_its_issue(workspace, monkeypatch):
    case = analysed(workspace, pgt_a("euploid"))
    read = [seen(workspace, case)]
    signing.review(workspace, read, "Signer A", "first password", Progress())

    def printing(reports, progress):
        save(workspace.project, dictate(case, "ploidy", "aneuploid"))
        return [b"A PDF"]

    monkeypatch.setattr(signing, "to_pdfs", printing)
    with pytest.raises(InputError, match="has changed since it was opened"):
        signing.authorise(workspace, read, "Signer B", "second password", Progress())


def test_culture_medium_alone_needs_counselling_and_odd_pronuclei_are_a_doubt(workspace):
    case = pgt_a(*["euploid"] * 4)
    medium, single, double, _ = case.embryos
    case = case.with_embryo(medium.replace(biopsies=[{"sample_type": "culture_medium"}]))
    case = case.with_embryo(single.replace(pronuclei="1PN")).with_embryo(double.replace(pronuclei="2PN"))
    case = case.with_embryo(Embryo(name="Never biopsied", pronuclei="3PN"))
    assert verdicts(workspace, analysed(workspace, case)) == [
        "counselling",
        "review",
        "suitable",
        "suitable",
        "review",
    ]


def test_no_section_of_the_demo_prints_another_cycles_embryo(tmp_path):
    workspace = make_demo(tmp_path / "demo.embryo", None, Registry(), Progress())
    with workspace.project as project:
        case = project.case(project.id_of(CODE))
        embryos = [embryo.replace(name=f"Embryo-{embryo.name}") for embryo in case.embryos]
        first = case.cycles[0].replace(embryos=embryos[:4])
        second = first.replace(id="second", name="Cycle 2", embryos=embryos[4:])
        case = analysed(workspace, case.replace(cycles=[first, second]))
        for cycle, other in ((first, second), (second, first)):
            report = CaseReport(workspace, case, Progress(), cycle.id)
            content = report.printed().model_dump_json()
            assert not report.failed
            assert all(embryo.name in content for embryo in cycle.embryos)
            assert [embryo.name for embryo in other.embryos if embryo.name in content] == []


def test_a_signed_report_is_handed_out_until_something_in_it_changes(workspace):
    sign(workspace, case := analysed(workspace, pgt_a("euploid", "euploid")))
    signed, project = pdf_of(workspace, case), workspace.project
    project.save_settings(project.settings.replace(address="A new address", policy={"low_mosaics": "retest"}))
    save(project, case := case.with_cycle(Cycle(name="Cycle 2", requester="Another doctor")))
    assert (pdf_of(workspace, case), alerts(workspace, case)) == (signed, [])
    case = case.with_embryo(case.embryos[1].replace(grade="4AA"))
    assert alerts(workspace, case) == ["The order of transfer: issued as E1, E2, now E2, E1."]
