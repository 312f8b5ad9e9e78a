"""A person's call in place of the program's. It holds only for the data that the person saw."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from embryogui.analysis.standing import Standing
from embryogui.case.answers import Overruling, Reasoned
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings import CarrierFinding, Finding, PloidyFinding
from embryogui.case.messages import having
from embryogui.errors import InputError
from embryogui.laboratory.verdict.doubts import clinical_findings

_NORMAL_SEX = re.compile(r"(?<![a-z])(XX|XY|male|female|boy|girl)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Ruling:
    """An overruling with the program's ``findings`` for that embryo and test, as they are now.

    It has ``lapsed`` once the data or the program's call have changed, which ``same_call`` tells apart.
    """

    overruling: Overruling
    findings: tuple[Finding, ...]
    same_call: bool
    lapsed: bool

    def applied_to(self, finding: Finding) -> Finding:
        """The stops go. The doubts stay, and must still be answered."""
        kept = [message for message in finding.messages if message.consequence != "stop"]
        return finding.overruled(self.overruling.call, self.overruling.description).replace(messages=kept)

    def shows_in(self, case: Case, disclosure: Disclosure) -> bool:
        """Not where consent hides the test, or all that differs between the two calls."""
        if not all(disclosure.allows(finding.consent) for finding in self.findings):
            return False
        if self.lapsed:
            return True
        decided = [self.applied_to(finding) for finding in self.findings]
        same_words = call_words(case, self.findings, disclosure) == call_words(case, decided, disclosure)
        return not same_words or isinstance(self.findings[0], PloidyFinding)


def findings_by_call(standings: Mapping[str, Standing]) -> dict[tuple[str, str], list[Finding]]:
    """By embryo and test. Two plugins may have given a result for one test."""
    found: dict[tuple[str, str], list[Finding]] = {}
    for _, finding in clinical_findings(standings):
        found.setdefault((finding.subject, finding.test), []).append(finding)
    return found


def call_words(case: Case, findings: Sequence[Finding], disclosure: Disclosure) -> str:
    return "; ".join(dict.fromkeys(_words(case, finding, disclosure) for finding in findings))


def _words(case: Case, finding: Finding, disclosure: Disclosure) -> str:
    """Without a risk's figure, which every new sibling moves a little."""
    if isinstance(finding, CarrierFinding) and finding.unresolved and not finding.probably_affected:
        return "No result" if finding.stopped or finding.withheld else "Inconclusive"
    cell = finding.cell(case, disclosure)
    if finding.stopped and cell.tone != "bad":
        return "No result"
    if isinstance(finding, PloidyFinding) and cell.detail:
        return f"{cell.text}: {cell.detail}"
    return cell.text


def why_not_overruled(case: Case, findings: Sequence[Finding]) -> str:
    """Empty where a person may overrule the program's call."""
    if not findings or not all(finding.other_calls(case) for finding in findings):
        return "There is no call here to overrule."
    for finding in findings:
        stops = having("stop", finding.messages)
        unexplained = isinstance(finding, CarrierFinding) and finding.sample_failed and not stops
        if unexplained or not all(stop.overrulable for stop in stops):
            return (
                "The call was stopped by a check of whose DNA this is, or of what was tested. "
                "That cannot be overruled: correct the samples, or test again."
            )
    return ""


def overrule(case: Case, findings: Sequence[Finding], call: str, description: str, why: Reasoned) -> Case:
    """``findings`` are the program's own, for one embryo and test."""
    if problem := why_not_overruled(case, findings):
        raise InputError(problem)
    if not all(call in finding.other_calls(case) for finding in findings):
        raise InputError("Choose the call.")
    if _NORMAL_SEX.search(description):
        raise InputError("Leave the embryo's sex out of the description: the report may not disclose it.")
    first = findings[0]
    return case.with_overruling(
        Overruling(
            embryo=first.subject,
            test=first.test,
            call=call,
            description=description.strip(),
            original=call_words(case, findings, Disclosure()),
            basis=_basis(case, first.subject, first.test, findings),
            **dict(why),
        )
    )


def _basis(case: Case, embryo: str, test: str, findings: Sequence[Finding]) -> str:
    """All the data of this embryo and of its family, and what was tested for. Its siblings' are left out."""
    lines = [biopsy.id for biopsy in case.embryo(embryo).biopsies]
    lines.append(str(case.embryo(embryo).accepted_biopsy))
    for sample in case.samples:
        if sample.subject == embryo or not case.is_embryo(sample.subject):
            lines.append(f"{case.file(sample.file).sha256} {sample.name} {sample.subject} {sample.biopsy}")
    for condition in case.conditions:
        lines += [
            repr((each.parent, each.present)) for each in condition.direct_tests if each.embryo == embryo
        ]
        if condition.id == test:
            lines += [condition.inheritance, *(f"{each.parent} {each.label}" for each in condition.variants)]
            lines += [status.model_dump_json() for status in condition.statuses]
    lines += [indication.label for indication in case.indications if indication.id == test]
    lines += [stop.name for finding in findings for stop in having("stop", finding.messages)]
    lines += [tube for finding in findings if isinstance(finding, PloidyFinding) for tube in finding.tubes]
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:24]


def rulings(case: Case, standings: Mapping[str, Standing]) -> Iterator[Ruling]:
    by_call = findings_by_call(standings) if case.overrulings else {}
    for overruling in case.overrulings:
        if not case.is_embryo(overruling.embryo):
            continue
        findings = by_call.get((overruling.embryo, overruling.test), [])
        same_call = bool(findings) and call_words(case, findings, Disclosure()) == overruling.original
        holds = (
            same_call
            and _basis(case, overruling.embryo, overruling.test, findings) == overruling.basis
            and not why_not_overruled(case, findings)
        )
        yield Ruling(overruling, tuple(findings), same_call, lapsed=not holds)


def with_rulings(standings: Mapping[str, Standing], made: Sequence[Ruling]) -> dict[str, Standing]:
    """The standings with people's calls in the place of the program's."""
    holding = {(each.overruling.embryo, each.overruling.test): each for each in made if not each.lapsed}

    def decided(finding: Finding) -> Finding:
        ruling = holding.get((finding.subject, finding.test))
        return ruling.applied_to(finding) if ruling and finding in ruling.findings else finding

    if not holding:
        return dict(standings)
    return {
        name: replace(each, findings=tuple(map(decided, each.findings))) for name, each in standings.items()
    }
