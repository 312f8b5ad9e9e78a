"""What one case adds to the indicators. It is kept with the case's state, and names no patient."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from embryogui.case.case import Case
from embryogui.case.embryos import Biopsy, Cycle, Embryo
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.case.tubes import Tube, tubes_of
from embryogui.laboratory.signatures import issues
from embryogui.project.runs import holding
from embryogui.project.store import Project
from embryogui.values import Value

_DAYS_IN_A_YEAR = 365.25


class Place(NamedTuple):
    """Where a biopsy is counted. What is not recorded is empty."""

    month: str
    run: str
    operator: str


class Tally(NamedTuple):
    """Counts of biopsies, each before those among them that had the event.

    ``tested`` were analysed, ``checked`` had genotypes in which contamination would show, and ``called`` gave
    their embryo's chromosome call. ``aged`` are those of the called that can be set against the egg provider's age.
    """

    tested: int
    no_result: int
    checked: int
    contaminated: int
    called: int
    mosaic: int
    aged: int
    euploid: int


class CaseFigures(Value):
    """``tallies`` go with the egg provider's age in whole years, or 0. ``turnarounds`` are days, one for each cycle."""

    simulated: bool
    tallies: tuple[tuple[Place, int, Tally], ...] = ()
    turnarounds: tuple[tuple[Place, int], ...] = ()


def figures_of(project: Project, case: Case) -> CaseFigures:
    """From the program's own calls as they are stored: an upgrade or a changed limit rewrites no past month."""
    counting = _Counting(project, case)
    grouped: dict[tuple[Place, int], list[Tally]] = {}
    for cycle in case.cycles:
        for embryo in cycle.embryos:
            age = counting.age(cycle, embryo)
            for biopsy, tally in counting.tallies(embryo, age):
                grouped.setdefault((counting.place(cycle, biopsy), age), []).append(tally)
    return CaseFigures(
        simulated=case.simulated,
        tallies=tuple(
            (*where, Tally(*map(sum, zip(*tallies, strict=True)))) for where, tallies in grouped.items()
        ),
        turnarounds=tuple(counting.turnarounds(issues.issues(project, case.id))),
    )


class _Counting:
    def __init__(self, project: Project, case: Case) -> None:
        self._case = case
        records = [record for record in project.records(case.id).values() if not record.research]
        findings = [finding for record in records for finding in record.findings]
        self._ploidy = {each.subject: each for each in findings if isinstance(each, PloidyFinding)}
        self._carriers = [each for each in findings if isinstance(each, CarrierFinding)]
        self._contaminated = {
            each.subject for each in findings if any(message.contamination for message in each.messages)
        }
        self._tubes: dict[str, Tube] = {tube.id: tube for tube in tubes_of(case, set_aside=True)}
        self._runs = {
            file.id: run.code for run, files in holding(project.database, case.files) for file in files
        }

    def place(self, cycle: Cycle, biopsy: Biopsy) -> Place:
        day = biopsy.date or biopsy.received or cycle.retrieval_date or self._case.opened
        samples = self._tubes[biopsy.id].samples if biopsy.id in self._tubes else ()
        run = next((self._runs[sample.file] for sample in samples if sample.file in self._runs), "")
        return Place(f"{day:%Y-%m}", run, " ".join(biopsy.operator.split()))

    def age(self, cycle: Cycle, embryo: Embryo) -> int:
        """0 where it is not known, or where a plugin's indication, such as a translocation, changes what to expect."""
        born = self._case.family.person(self._case.mother).birth_date
        day = cycle.retrieval_date or next((biopsy.date for biopsy in embryo.biopsies), None)
        if not born or not day or self._case.indications:
            return 0
        return max(int((day - born).days / _DAYS_IN_A_YEAR), 0)

    def tallies(self, embryo: Embryo, age: int) -> Iterator[tuple[Biopsy, Tally]]:
        ploidy = self._ploidy.get(embryo.id)
        carriers = [each for each in self._carriers if each.subject == embryo.id]
        genotyped = {tube for each in carriers for tube in (*each.sound_tubes, *each.failed_tubes)}
        tested = self._tested(embryo, ploidy, genotyped) if ploidy or carriers else []
        failed = [biopsy for biopsy in tested if _failed(biopsy, ploidy, carriers)]
        # A finding is the embryo's, so of several biopsies the first that failed takes the blame.
        dirty = (failed or tested)[:1] if embryo.id in self._contaminated else []
        caller = _caller(tested, ploidy)
        status = ploidy.status if ploidy else None
        for biopsy in tested:
            called = biopsy == caller and biopsy.sample_type in (None, "trophectoderm")
            checked = biopsy.id in genotyped or biopsy in dirty or bool(ploidy and ploidy.sets_tested)
            aged = called and age > 0
            tally = Tally(
                tested=1,
                no_result=biopsy in failed,
                checked=checked,
                contaminated=biopsy in dirty,
                called=called,
                mosaic=called and status == "mosaic",
                aged=aged,
                euploid=aged and status == "euploid",
            )
            yield biopsy, tally

    def _tested(self, embryo: Embryo, ploidy: PloidyFinding | None, genotyped: set[str]) -> list[Biopsy]:
        """Of an embryo that has a finding. One that was set aside gives none, so nothing is known of it."""
        named = genotyped | set(ploidy.tubes if ploidy else ())
        in_use = {tube.id for tube in self._tubes.values() if not tube.set_aside}
        return [biopsy for biopsy in embryo.biopsies if biopsy.id in named | in_use] or list(
            embryo.biopsies[:1]
        )

    def turnarounds(self, signed: Sequence[issues.Issue]) -> Iterator[tuple[Place, int]]:
        """From a cycle's first sample to its first signed report."""
        for cycle in self._case.cycles:
            first = next((issue for issue in signed if issue.is_of(cycle)), None)
            starts: dict[datetime.date, Biopsy] = {}
            for biopsy in (biopsy for embryo in cycle.embryos for biopsy in embryo.biopsies):
                if day := biopsy.received or biopsy.date:
                    starts.setdefault(day, biopsy)
            if first and starts and (days := (first.authoriser.at.date() - min(starts)).days) >= 0:
                yield self.place(cycle, starts[min(starts)]), days


def _failed(biopsy: Biopsy, ploidy: PloidyFinding | None, carriers: Sequence[CarrierFinding]) -> bool:
    """Whether a test of it gave no call, even if another biopsy then did. An inconclusive PGT-M is no failure."""
    for each in carriers:
        names_tubes = each.failed_tubes or each.sound_tubes
        if biopsy.id in each.failed_tubes or (each.sample_failed and not names_tubes):
            return True
    if ploidy is None:
        return False
    if ploidy.status == "no_result" or ploidy.stopped:
        return True
    sound = {*ploidy.tubes, *(tube for each in carriers for tube in each.sound_tubes)}
    return bool(ploidy.tubes) and biopsy.id not in sound


def _caller(tested: Sequence[Biopsy], ploidy: PloidyFinding | None) -> Biopsy | None:
    """The first that gave the chromosome call, so that an embryo counts once."""
    if ploidy is None or ploidy.status == "no_result" or ploidy.stopped:
        return None
    return next((biopsy for biopsy in tested if biopsy.id in ploidy.tubes or not ploidy.tubes), None)
