"""A stand-in plugin whose calls a test dictates, so that the core is tested apart from the science."""

import time
from types import SimpleNamespace

from embryogui.analysis.contract import Analysis
from embryogui.analysis.hooks import Tab, hookimpl
from embryogui.case.case import Case
from embryogui.case.conditions import Condition, Variant
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding, PloidyFinding, ScoreFinding
from embryogui.case.people import Person
from embryogui.case.samples import DataFile
from embryogui.errors import NotReady
from embryogui.report.blocks import Paragraph
from embryogui.values import Value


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
            condition=case.conditions[0].id,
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
            )
            for embryo, status in result.statuses.items()
        ]


class Ploidy(_Dictating):
    name, title, publishes, order = "ploidy", "Ploidy", ("ploidy",), 2

    def findings(self, inputs, result):
        return [
            PloidyFinding(subject=embryo, status=status, description="+21" * (status == "aneuploid"))
            for embryo, status in result.statuses.items()
        ]


class Scores(_Dictating):
    name, title, publishes, research = "scores", "Scores", ("score",), True

    def findings(self, inputs, result):
        return [
            ScoreFinding(subject=embryo, score="S", trait="Trait", z=2.3, percentile=float(percentile))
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
    case = Case.for_couple(code, Person(name=patient, sex="female"))
    variant = Variant(parent="mother", chrom="X" if inheritance.startswith("X") else "1", position=1000)
    case = case.with_condition(Condition(name="Test condition", inheritance=inheritance, variants=(variant,)))
    for number in range(1, embryos + 1):
        case = case.with_embryo(Embryo(name=f"E{number}"))
    return case


def dictate(case, analysis, *statuses, **others):
    by_embryo = {embryo.id: status for embryo, status in zip(case.embryos, statuses, strict=False)}
    return case.with_settings(analysis, Dictated(statuses=by_embryo, **others))
