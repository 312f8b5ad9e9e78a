import pytest

from embryogui.analysis.registry import Registry
from embryogui.case.answers import Departure
from embryogui.errors import InputError
from embryogui.laboratory.concordance import rerun_known
from embryogui.laboratory.demo import CODE, analyse_demo, make_demo
from embryogui.laboratory.known_samples import as_called, known_samples, mark
from embryogui.progress import Progress
from embryogui.project.upkeep import erase_case


def mark_all(workspace, code):
    case = workspace.project.case(workspace.project.id_of(code))
    for embryo in case.embryos:
        known = as_called(case, embryo.id, workspace.view(case).findings)
        if known.chromosomes or known.statuses:
            mark(workspace.project, known)


def outcomes(workspace):
    return {each.sample: each.outcome for each in rerun_known(workspace, Progress()).comparisons}


def test_known_samples_are_rerun_from_their_files_and_nothing_stored_changes(lab, times_called):
    lab.add()
    for code in ("A-100", "B-200"):
        mark_all(lab.workspace, code)
    assert list(outcomes(lab.workspace).values()) == ["agrees"] * 5
    assert len(times_called) == 2

    # A case's departure must not hide what the laboratory's limit does.
    departure = Departure(by="A", reason="Asked for", limits={"mosaic_from": 20})
    lab.edit("B-200", lambda case: case.replace(departures={"aneuploidy": departure}))
    lab.project.save_settings(lab.project.settings.replace(limits={"aneuploidy": {"mosaic_from": 50}}))
    before = lab.everything()
    assert [name for name, outcome in outcomes(lab.workspace).items() if outcome != "agrees"] == [
        "Case B-200, E1"
    ]
    assert lab.everything() == before

    (lab.folder / "run.tsv").unlink()
    found = rerun_known(lab.workspace, Progress())
    assert [each.outcome for each in found.comparisons] == ["not_rerun"] * 5
    assert not found.passed and found.answer == "Nothing could be rerun. Not rerun: 5."


def test_erasing_a_case_erases_its_marks(lab):
    with pytest.raises(InputError, match="No sample is marked"):
        rerun_known(lab.workspace, Progress())
    lab.add()
    for code in ("A-100", "C-300"):
        mark_all(lab.workspace, code)
    assert erase_case(lab.project, lab.case("A-100").id, Progress()) == []
    assert [known.case for known in known_samples(lab.project)] == [lab.case("C-300").id]


def test_a_known_pgt_m_status_is_compared(tmp_path):
    workspace = make_demo(tmp_path / "demo.embryo", None, Registry(), Progress())
    with workspace.project as project:
        analyse_demo(workspace, Progress())
        mark_all(workspace, CODE)
        known = next(each for each in known_samples(project) if "affected" in each.statuses.values())
        mark(project, known.replace(statuses=dict.fromkeys(known.statuses, "unaffected")))
        compared = rerun_known(workspace, Progress()).comparisons
    assert sum(each.test != "Chromosomes" for each in compared) > 3
    assert [(each.expected, each.found) for each in compared if each.outcome != "agrees"] == [
        ("Unaffected", "Affected")
    ]
