"""What a signed report said, and how the case has come to differ from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Cycle, Embryo
from embryogui.case.findings import not_affected
from embryogui.laboratory.signatures.statements import Statement, calls_of, facts_of, samples_of
from embryogui.laboratory.verdict.overview import Overview
from embryogui.laboratory.verdict.transfers import transfer_order
from embryogui.laboratory.verdict.verdicts import Verdicts
from embryogui.values import Value

_OTHER_RECORDS = "Other records of the case have changed."


@dataclass(frozen=True)
class Change:
    """``consent`` has the classes that printing it needs."""

    about: str
    was: str
    now: str
    consent: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return f"{self.about}: issued as {self.was or 'blank'}, now {self.now or 'blank'}."


def printed_changes(changes: Iterable[Change], disclosure: Disclosure) -> list[str]:
    """For an amendment. One sentence stands for all that may not be printed."""
    lines, withheld = [], False
    for change in changes:
        if change.consent == ("carrier_status",) and not disclosure.carrier_status:
            change = replace(
                change, was=_healthy_alike(change.was), now=_healthy_alike(change.now), consent=()
            )
        if disclosure.allows(*change.consent) and change.was != change.now:
            lines.append(change.text)
        else:
            withheld = True
    return [*lines, _OTHER_RECORDS] if withheld else lines


def _names(embryos: Iterable[Embryo]) -> str:
    return ", ".join(embryo.name for embryo in embryos)


def _healthy_alike(status: str) -> str:
    return "not affected" if not_affected(status.replace(" ", "_")) else status


class Issued(Value):
    """``calls`` are its results and verdicts, and ``results`` the fingerprint of each section, if that is known.

    ``order`` has the ids of the embryos in the order of transfer that it gave.
    """

    case: Case
    calls: dict[str, Statement]
    results: dict[str, str]
    order: tuple[str, ...] = ()

    @classmethod
    def of(cls, overview: Overview) -> Issued:
        """Of the answers to doubts, it keeps those that bear on the overview's embryos."""
        verdicts = overview.verdicts
        records = (standing.record for standing in verdicts.standings.values())
        results = {
            each.analysis: each.fingerprint for each in records if each and each.is_shown_in(verdicts.case)
        }
        answers = [doubt.answer for doubt in overview.doubts if doubt.answer and not doubt.run]
        return cls(
            case=verdicts.case.replace(answers=answers),
            calls=calls_of(verdicts),
            results=results,
            order=[embryo.id for embryo in overview.order],
        )

    def of_cycle(self, cycle_id: str) -> Issued:
        """Without what it holds of the other cycles."""
        case = self.case
        for embryo in case.embryos:
            if self.case.cycle_of(embryo.id).id != cycle_id:
                case = case.without_embryo(embryo.id)
        case = case.replace(cycles=[cycle for cycle in case.cycles if cycle.id == cycle_id] or case.cycles)
        calls = {key: call for key, call in self.calls.items() if case.is_embryo(key.split(" ")[0])}
        return self.replace(case=case, calls=calls)

    def changes(self, verdicts: Verdicts) -> list[Change]:
        """Each issued statement that no longer holds. What has been added since, such as an embryo, is none."""
        then = facts_of(self.case) | self.calls
        now = facts_of(verdicts.case) | calls_of(verdicts)
        waiting = any(standing.awaited for standing in verdicts.standings.values())
        waiting = waiting or any(verdicts.of(embryo).verdict == "pending" for embryo in verdicts.case.embryos)
        found = []
        for key, issued in then.items():
            # A verdict or a plugin's result that is awaited has not changed yet.
            if key in self.calls and key not in now and waiting:
                continue
            if key not in now and issued.words == "none":
                continue
            words = now[key].words if key in now else "withdrawn"
            if words != issued.words:
                found.append(Change(issued.about, issued.words, words, issued.consent))
        called = {key.split(" ")[0] for key in self.calls}
        for embryo in verdicts.case.embryos:
            # Format 1 kept the calls of a signed report, but not its verdicts.
            unrecorded = f"{embryo.id} verdict" not in self.calls and embryo.id in called
            if unrecorded and verdicts.once_signed().of(embryo).verdict == "review":
                found.append(Change(f"{embryo.name}, verdict", "free of doubt", "to review"))
        return [*found, *self._another_order(verdicts.once_signed())]

    def _another_order(self, verdicts: Verdicts) -> Iterator[Change]:
        """Of the same embryos, as after a grade is filled in. One that has left the order has its own alert."""
        case = verdicts.case
        now = transfer_order(verdicts, [embryo for embryo in case.embryos if embryo.id in self.order])
        then = [case.embryo(each) for each in self.order if case.is_embryo(each) and case.embryo(each) in now]
        if now != then:
            yield Change("The order of transfer", _names(then), _names(now))

    def added_embryos(self, cycle: Cycle | None) -> list[str]:
        """The names of the cycle's embryos that it does not know."""
        return [
            embryo.name for embryo in (cycle.embryos if cycle else ()) if not self.case.is_embryo(embryo.id)
        ]

    def lacks_data_of(self, case: Case, cycle: Cycle | None) -> bool:
        """Whether the cycle has gained an embryo since, or one of its embryos a sample."""
        own = {embryo.id for embryo in cycle.embryos} if cycle else set()
        samples = samples_of(case.replace(samples=[each for each in case.samples if each.subject in own]))
        return bool(self.added_embryos(cycle) or samples.keys() - samples_of(self.case).keys())

    def other_evidence(self, verdicts: Verdicts) -> str:
        """Says so where the results behind the report are no longer the ones that were signed for."""
        stale, rerun = [], []
        for name, fingerprint in self.results.items():
            standing = verdicts.standings.get(name)
            if standing and standing.state == "out_of_date":
                stale.append(standing.title)
            elif not (standing and standing.record) or fingerprint not in ("", standing.record.fingerprint):
                rerun.append(standing.title if standing else name)
        if stale:
            return f"Out of date since the report was signed: {', '.join(stale)}. Run again to see if its calls hold."
        if rerun:
            return f"The signed report's calls hold, but their evidence has changed: {', '.join(rerun)}."
        return ""
