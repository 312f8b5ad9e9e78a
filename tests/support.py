"""A stand-in plugin whose calls a test dictates, so that the core is tested apart from the science."""

import time
from types import SimpleNamespace

from embryogui.analysis.contract import Analysis
from embryogui.analysis.hooks import Tab, hookimpl
from embryogui.case.answers import Answer, Reasoned
from embryogui.case.case import Case
from embryogui.case.conditions import Condition, Variant
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding, PloidyFinding, ScoreFinding
from embryogui.case.messages import MessageKind
from embryogui.case.people import Person
from embryogui.case.samples import DataFile
from embryogui.case.typed_words import TypedWords
from embryogui.errors import NotReady
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.laboratory.reports.exports import current_pdfs
from embryogui.laboratory.signatures import issues, signing
from embryogui.laboratory.verdict.overruling import findings_by_call, overrule
from embryogui.progress import Progress
from embryogui.project.sharing.signers import add_signer
from embryogui.report.blocks import Paragraph
from embryogui.values import Value

MESSAGES = {
    kind.name: kind
    for kind in (
        MessageKind("stop", "Stopped", "A stop.", "stop"),
        MessageKind("noisy", "Too noisy", "Too noisy.", "stop", overrulable=True),
        MessageKind("swap", "Swapped", "Not this couple's embryo.", "stop", ("parentage",)),
        MessageKind("doubt", "Doubted", "A doubt of one embryo.", "doubt"),
        MessageKind("grave", "Gravely doubted", "A grave doubt.", "doubt", if_accepted="not_suitable"),
        MessageKind("secret", "Perhaps swapped", "Perhaps not this couple's.", "doubt", ("parentage",)),
        MessageKind("family", "Family doubted", "A doubt of the family.", "doubt", shared=True),
        MessageKind(
            "confirm", "Confirm", "The child is affected.", "confirmation", ("relatives",), shared=True
        ),
        MessageKind("remark", "Remarked", "A remark.", "remark"),
    )
}


def split(dictated):
    """A status, and the messages that follow it as in “euploid+doubt”."""
    status, *names = dictated.split("+")
    return status, tuple(MESSAGES[name]() for name in names)


class Dictated(Value):
    """Statuses by embryo id."""

    statuses: dict[str, str] = {}  # noqa: RUF012
    seconds: float = 0
    fault: str = ""


class Inputs(Value):
    dictated: Dictated
    condition: str
    files: tuple[DataFile, ...]
    ploidy: tuple[PloidyFinding, ...]


class Result(Value):
    statuses: dict[str, str]


class _Dictating(Analysis[Inputs, Result]):
    inputs_type, result_type = Inputs, Result

    def gather(self, view):
        case = view.case
        if self.name not in case.settings:
            raise NotReady("Nothing was dictated.", "files")
        return Inputs(
            dictated=case.settings_of(self.name, Dictated),
            condition=case.conditions[0].id if case.conditions else "",
            files=case.files,
            ploidy=view.found(PloidyFinding),
        )

    def run(self, inputs, progress):
        end = time.monotonic() + inputs.dictated.seconds
        while time.monotonic() < end:
            progress.step(0.5, "Waiting")
            time.sleep(0.01)
        if inputs.dictated.fault:
            raise KeyError(inputs.dictated.fault)
        return Result(statuses=inputs.dictated.statuses)

    def report(self, inputs, result, disclosure):
        return [Paragraph(text=f"Evidence of {self.name}")]


class Carriers(_Dictating):
    name, title, reads, publishes, order = "carriers", "Carriers", ("ploidy",), ("carrier",), 1

    def findings(self, inputs, result):
        withheld = {"swapped": "Not this couple's embryo"}
        return [
            CarrierFinding(
                subject=embryo,
                condition=inputs.condition,
                status="inconclusive" if status in withheld else status,
                withheld=withheld.get(status, ""),
                sample_failed=status in withheld,
                sex="female",
                messages=messages,
            )
            for embryo, dictated in result.statuses.items()
            for status, messages in [split(dictated)]
        ]


class Ploidy(_Dictating):
    name, title, publishes, order = "ploidy", "Ploidy", ("ploidy",), 2

    def findings(self, inputs, result):
        return [
            PloidyFinding(
                subject=embryo, status=status, description="+21" * (status == "aneuploid"), messages=messages
            )
            for embryo, dictated in result.statuses.items()
            for status, messages in [split(dictated)]
        ]


class Scores(_Dictating):
    name, title, publishes, research = "scores", "Scores", ("score",), True

    def findings(self, inputs, result):
        return [
            ScoreFinding(
                subject=embryo, score="S", trait="Test condition", z=2.3, percentile=float(percentile)
            )
            for embryo, percentile in result.statuses.items()
        ]


@hookimpl
def analyses():
    return [Carriers(), Ploidy(), Scores()]


@hookimpl
def tabs():
    return [Tab("Carriers", analyses=("carriers",)), Tab("Ploidy", analyses=("ploidy",))]


PLUGINS = {"dictated": SimpleNamespace(analyses=analyses, tabs=tabs)}


def make_case(code="A-1", embryos=3, patient="Simulated mother", inheritance="AR"):
    case = Case.for_couple(code, Person(name=patient, sex="female")).replace(requester="Simulated clinic")
    variant = Variant(parent="mother", chrom="X" if inheritance.startswith("X") else "1", position=1000)
    case = case.with_condition(Condition(name="Test condition", inheritance=inheritance, variants=(variant,)))
    for number in range(1, embryos + 1):
        case = case.with_embryo(Embryo(name=f"E{number}", biopsies=[{"date": "2026-03-06"}]))
    return case


def dictate(case, analysis, *statuses, **others):
    by_embryo = {embryo.id: status for embryo, status in zip(case.embryos, statuses, strict=False)}
    return case.with_settings(analysis, Dictated(statuses=by_embryo, **others))


def both(carriers, ploidies):
    return dictate(dictate(make_case(embryos=len(carriers)), "carriers", *carriers), "ploidy", *ploidies)


def pgt_a(*statuses):
    return dictate(make_case(embryos=len(statuses)).replace(conditions=()), "ploidy", *statuses)


def plugin(*analyses):
    return SimpleNamespace(analyses=hookimpl(lambda: list(analyses)))


def save(project, case):
    """As an edit of whichever version is stored."""
    project.save_case(case, "Saved", project.case(case.id) if project.has_case(case.id) else None)


def analysed(workspace, case):
    save(workspace.project, case)
    workspace.run_all(case.id, Progress())
    return case


def verdicts(workspace, case):
    found = workspace.verdicts(case)
    return [found.of(embryo).verdict for embryo in case.embryos]


def answered(case, doubt, accepted, reason="Looked at the profile"):
    return case.with_answer(
        Answer(id=doubt.id, name=doubt.message.title, accepted=accepted, by="Signer A", reason=reason)
    )


def overruled(workspace, case, number, test, call, description="", **why):
    """Embryos count from 0. The test is "ploidy", or else the case's condition."""
    test = test if test == "ploidy" else case.conditions[0].id
    findings = findings_by_call(workspace.standings(case))[case.embryos[number].id, test]
    reasoned = Reasoned(**{"by": "Signer A", "reason": "Seen on the plot"} | why)
    save(workspace.project, case := overrule(case, findings, call, description, reasoned))
    return case


def add_signers(project):
    add_signer(project, "Signer A", "Scientist", "first password")
    add_signer(project, "Signer B", "Director", "second password")


def seen(workspace, case, amendment="", cycle=None, ticking=True):
    """The report as a signer reads it now, with all that there is to tick."""
    report = CaseReport(workspace, case, Progress(), cycle and cycle.id)
    ticked = list(signing.to_tick(report, authorising=False)) if ticking else []
    return signing.Seen(case.id, report.cycle_id, report.checksum, ticked, TypedWords(text=amendment))


def sign(workspace, case, amendment="", cycle=None):
    read = [seen(workspace, case, amendment, cycle)]
    signing.review(workspace, read, "Signer A", "first password", Progress())
    signing.authorise(workspace, read, "Signer B", "second password", Progress())


def recorded(case):
    """With all that signing asks of a case that has samples."""
    for embryo in case.embryos:
        record = {"tube": f"T-{embryo.name}", "date": "2026-03-06", "witness": "Witness B"}
        case = case.with_embryo(embryo.replace(biopsies=[each.replace(**record) for each in embryo.biopsies]))
    return case.replace(requester="Simulated clinic")


def obstacle(workspace, case):
    return signing.obstacle(CaseReport(workspace, case, Progress()))


def pdf_of(workspace, case, cycle=None):
    ((_, pdf),) = current_pdfs(workspace, [(case.id, cycle and cycle.id)], Progress())
    return pdf


def alerts(workspace, case):
    signed = issues.issues(workspace.project, case.id)
    return [change.text for change in issues.alerts(workspace.verdicts(case), signed)]


def tick_all(workstation):
    """All that the signing dialog on top asks for."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtWidgets import QCheckBox

    for box in workstation.dialog.findChildren(QCheckBox):
        if box.text().startswith("I have checked") and box.isVisible():
            workstation.qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))
