from embryogui.case.answers import Answer
from embryogui.laboratory.indicators.report import Indicators
from embryogui.laboratory.runs.doubts import answer_for_run
from embryogui.laboratory.worklist import Worklist
from embryogui.progress import Progress
from embryogui.project import runs


def checked(lab):
    worklist = Worklist(lab.workspace)
    while worklist.check_some(Progress()):
        pass
    return worklist.stored


def test_an_answer_for_a_run_reaches_the_states_of_its_cases(lab):
    run = lab.add(paths=lab.table(blank=200_000))
    assert all("to decide on" in case.detail for case in checked(lab).newest())
    (doubt,) = lab.workspace.verdicts(lab.case("C-300")).open_doubts
    answer = Answer(
        id=doubt.id, name=doubt.message.title, accepted=False, by="Reviewer A", reason="Index hopping"
    )
    answer_for_run(lab.project, run.id, answer)
    assert Worklist(lab.workspace).stored.counts() == {"unchecked": 3}
    assert checked(lab).newest("C-300")[0].detail == ""


def test_indicators_go_by_run_and_follow_its_new_name(lab):
    run = lab.add()
    measured = Indicators(checked(lab), "run", 0).measured
    assert (measured.no_result["R1"][:2], measured.mosaic["R1"][:2]) == ((5, 0), (5, 1))
    with lab.project.writing("Renamed") as database:
        runs.save(database, run.replace(details=run.details.replace(code="R9")))
    assert Indicators(checked(lab), "run", 0).measured.groups == ["R9"]
