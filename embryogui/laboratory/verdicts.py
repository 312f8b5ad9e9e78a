"""Whether an embryo is suitable for transfer. The worst ground wins, none cancels another, and research gives none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from embryogui.analysis.accounting import Account, takers
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.findings import PLOIDY_TEST, CarrierFinding, Finding, PloidyFinding, at_low_risk
from embryogui.case.grounds import UNTESTED, VERDICT_NAMES, Ground, PolicyLine, Verdict, severity
from embryogui.case.samples import Sample
from embryogui.errors import InputError
from embryogui.laboratory.doubts import Question, clinical_findings, questions
from embryogui.logs import log_failure
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Tone

TONES: dict[Verdict, Tone] = {
    "not_suitable": "bad",
    "pending": "muted",
    "review": "caution",
    "retest": "caution",
    "untested": "muted",
    "counselling": "info",
    "suitable": "good",
}
_TRANSFERABLE = ("suitable", "counselling")


@dataclass(frozen=True)
class Reason:
    """A ground once the policy has been applied. ``consent`` has the classes that printing it needs."""

    verdict: Verdict
    text: str
    consent: tuple[str, ...] = ()


@dataclass(frozen=True)
class Suitability:
    """``reasons`` are those that decided. ``doubts`` are the unanswered ones that could make the verdict worse."""

    verdict: Verdict
    reasons: tuple[Reason, ...]
    doubts: tuple[Question, ...]
    transferable: bool

    @property
    def words(self) -> str:
        return VERDICT_NAMES[self.verdict]

    def explained(self, disclosure: Disclosure) -> list[str]:
        return list(dict.fromkeys(each.text for each in self.reasons if disclosure.allows(*each.consent)))


class Verdicts:
    """Each embryo's verdict in one case, with the doubts and the account of inputs that go into it."""

    def __init__(
        self,
        case: Case,
        standings: Mapping[str, Standing],
        settings: LaboratorySettings,
        contested: Mapping[Sample, str],
    ) -> None:
        self.case = case
        self.standings = standings
        self.settings = settings
        self.account = Account(case, takers(standings))
        asked = questions(case, standings, contested)
        self.doubts = [each for each in asked if each.message.consequence == "doubt"]
        self.confirmations = [each for each in asked if each.message.consequence == "confirmation"]
        self._findings: defaultdict[str, list[Finding]] = defaultdict(list)
        for _, finding in clinical_findings(standings):
            self._findings[finding.subject].append(finding)
        self._unfinished = list(self._unfinished_work())
        self._of_everyone = list(self._not_of_an_embryo())
        self._verdicts = {embryo.id: self._judge(embryo) for embryo in case.embryos}

    def of(self, embryo: Embryo) -> Suitability:
        return self._verdicts[embryo.id]

    @property
    def open_doubts(self) -> list[Question]:
        """Those that block signing."""
        blocking = {doubt.id for each in self._verdicts.values() for doubt in each.doubts}
        return [doubt for doubt in self.doubts if doubt.id in blocking]

    def doubted_in(self, analysis: str, disclosure: Disclosure) -> list[Embryo]:
        """The embryos whose call is under a doubt that nobody has overruled, as far as the overview tells."""
        blocking, sources = self.open_doubts, self._calls_shown_by(analysis)
        doubted: set[str] = set()
        for doubt in self.doubts:
            shown = doubt.answer is None and disclosure.allows(*doubt.message.consent)
            if doubt.analysis in sources and (doubt.accepted or doubt in blocking or shown):
                doubted.update(doubt.embryos)
        embryos = (embryo for embryo in self.case.embryos if embryo.id in doubted)
        return [embryo for embryo in embryos if self.of(embryo).verdict in ("review", "retest")]

    def _calls_shown_by(self, analysis: str) -> set[str]:
        """An analysis that makes no calls of its own, such as the pedigree, repeats those that it reads."""
        own = self.standings.get(analysis)
        if own is None or own.gives_grounds:
            return {analysis}
        return {analysis, *(name for name, other in self.standings.items() if other.kinds & own.reads)}

    def caveat(self, analysis: str, disclosure: Disclosure) -> str:
        """For wherever an analysis shows its own calls, which know nothing of the answers to doubts."""
        names = ", ".join(embryo.name for embryo in self.doubted_in(analysis, disclosure))
        if not names:
            return ""
        if self._calls_shown_by(analysis) == {analysis}:
            return f"The calls here do not stand for {names}. The case's overview has the result."
        return f"The test results that this draws on do not stand for {names}. The case's overview says why."

    def reasons_of(self, finding: Finding) -> list[Reason]:
        """What one finding says for or against its embryo. A plugin's fault here must not read as no ground."""
        try:
            reasons = [self._applied(ground) for ground in self._grounds(finding)]
        except Exception as error:
            log_failure(error)
            return [Reason("pending", f"{self._name_of(finding)}: its plugin met a fault")]
        if finding.stopped and not any(severity(each.verdict) >= severity("retest") for each in reasons):
            reasons.append(self._no_result(finding))
        return reasons

    def findings_of(self, subject: str) -> Sequence[Finding]:
        """Those that count towards the verdict."""
        return self._findings.get(subject, ())

    def _grounds(self, finding: Finding) -> Sequence[Ground]:
        limit = self.settings.risks.limit
        together = [finding, *self.findings_of(finding.subject)]
        if isinstance(finding, CarrierFinding) and finding.unresolved and at_low_risk(together, limit):
            return finding.low_risk_grounds(self.case, limit)
        return finding.grounds(self.case)

    def _applied(self, ground: Ground) -> Reason:
        verdict = (
            self.settings.decision(ground.verdict)
            if isinstance(ground.verdict, PolicyLine)
            else ground.verdict
        )
        return Reason(min(verdict, ground.at_worst, key=severity), ground.reason, (ground.consent,))

    def _no_result(self, finding: Finding) -> Reason:
        """In the words of a finding that gave no call itself, so that they do not tell why it was withheld."""
        if finding.test == PLOIDY_TEST:
            return Reason("retest", "No chromosome result", (finding.consent,))
        words = "inconclusive" if isinstance(finding, CarrierFinding) else "no result"
        return Reason("retest", f"{self._name_of(finding)}: {words}", (finding.consent,))

    def _name_of(self, finding: Finding) -> str:
        return self._required_tests().get(finding.test, finding.heading)

    def _required_tests(self) -> dict[str, str]:
        """The names of the tests that every embryo needs, by their condition's or indication's id."""
        tests = {condition.id: condition.short_name for condition in self.case.conditions}
        return tests | {each.id: each.label for each in self.case.indications if each.required}

    def _unfinished_work(self) -> Iterator[Reason]:
        """An analysis cannot say which embryos it will speak of, so every embryo waits for it."""
        for standing in self.standings.values():
            if standing.awaited and standing.gives_grounds:
                state = "cannot run" if standing.broken else "out of date" if standing.record else "to be run"
                yield Reason("pending", f"{standing.title}: {state}")
        handled = {kind for each in self.standings.values() if not each.research for kind in each.indications}
        for indication in self.case.indications:
            if indication.required and indication.kind not in handled:
                yield Reason("pending", f"{indication.label}: its plugin is missing", (indication.consent,))

    def _not_of_an_embryo(self) -> Iterator[Reason]:
        """A person's stops and grounds bear on every embryo. A ground of nobody's might be any embryo's."""
        people = {person.id for person in self.case.family.people}
        for name, finding in clinical_findings(self.standings):
            if self.case.is_embryo(finding.subject):
                continue
            if finding.subject not in people:
                if self.reasons_of(finding):
                    yield Reason(
                        "pending", f"{self.standings[name].title}: a result is of nobody in this case"
                    )
            elif not isinstance(finding, CarrierFinding | PloidyFinding):
                yield from self.reasons_of(finding)
            elif finding.stopped:
                yield self._no_result(finding)

    def _judge(self, embryo: Embryo) -> Suitability:
        findings = self._findings[embryo.id]
        doubts = [doubt for doubt in self.doubts if embryo.id in doubt.embryos]
        reasons = [*self._unfinished, *self._of_everyone, *self._overlooked(embryo)]
        reasons += [reason for finding in findings for reason in self.reasons_of(finding)]
        reasons += [
            reason for doubt in doubts if doubt.accepted for reason in self._accepted(doubt, findings)
        ]
        reasons += self._missing_tests(embryo, {finding.test for finding in findings})
        undoubted = _worst(reasons)
        # Until the analyses are done, a doubt may yet fall away.
        unanswered = [doubt for doubt in doubts if doubt.answer is None and undoubted != "pending"]
        blocking = [
            doubt for doubt in unanswered if severity(doubt.message.if_accepted) > severity(undoubted)
        ]
        reasons += [Reason("review", doubt.message.title, doubt.message.consent) for doubt in blocking]
        verdict = _worst(reasons)
        untested_may_go = self.settings.decision(UNTESTED) in _TRANSFERABLE and not self._required_tests()
        # "Not tested" may be transferred, so it must not hide a reason for counselling.
        deciding = (verdict, "counselling") if verdict == "untested" else (verdict,)
        return Suitability(
            verdict,
            tuple(reason for reason in reasons if reason.verdict in deciding),
            tuple(blocking),
            transferable=verdict in _TRANSFERABLE or (verdict == "untested" and untested_may_go),
        )

    def _accepted(self, doubt: Question, findings: Sequence[Finding]) -> Iterator[Reason]:
        message = doubt.message
        doubted = [finding for finding in findings if finding.test in doubt.tests]
        if message.if_accepted == "retest" and doubted:
            yield from map(self._no_result, doubted)
        else:
            yield Reason(message.if_accepted, message.title, message.consent)

    def _overlooked(self, embryo: Embryo) -> Iterator[Reason]:
        if self._unfinished:
            return
        for use in self.account.samples:
            if use.overlooked and use.tube.subject == embryo.id:
                yield Reason(
                    "pending", f"No analysis has used its sample in {self.case.file(use.sample.file).name}"
                )

    def _missing_tests(self, embryo: Embryo, done: set[str]) -> Iterator[Reason]:
        required = self._required_tests()
        has_result = bool(done.intersection([PLOIDY_TEST, *required]))
        if not has_result and not self._was_biopsied(embryo):
            decision = self.settings.decision(UNTESTED)
            if required or decision == "retest":
                yield Reason("untested", "Never biopsied; to be tested before transfer")
            else:
                yield Reason("untested", f"Never biopsied; by policy, {VERDICT_NAMES[decision].lower()}")
            return
        hidden = {each.id: each.consent for each in self.case.indications}
        for test, name in required.items():
            if test not in done:
                yield Reason("retest", f"{name}: not tested", (hidden.get(test, ""),))
        if not has_result and not required:
            yield Reason("retest", "Biopsied, but with no test result")
        elif PLOIDY_TEST not in done:
            yield self._applied(Ground(UNTESTED, "Chromosomes not tested", "ploidy"))

    def _was_biopsied(self, embryo: Embryo) -> bool:
        """Every embryo starts with one blank biopsy, which is no record of any."""
        case = self.case
        recorded = len(embryo.biopsies) > 1 or any(biopsy.tube or biopsy.date for biopsy in embryo.biopsies)
        sampled = any(sample.subject == embryo.id for sample in case.samples)
        typed = any(test.embryo == embryo.id for each in case.conditions for test in each.direct_tests)
        return recorded or sampled or typed


def _worst(reasons: Sequence[Reason]) -> Verdict:
    return max((reason.verdict for reason in reasons), key=severity, default="suitable")


def policy_words(settings: LaboratorySettings, lines: Sequence[PolicyLine]) -> str:
    chosen = []
    for line in lines:
        title = line.title[0].lower() + line.title[1:]
        chosen.append(f"{title}, {VERDICT_NAMES[settings.decision(line)].lower()}")
    if settings.risk_limit:
        chosen.insert(0, f"a risk under {settings.risk_limit:g}%, suitable after counselling")
    return (
        "The laboratory's policy: affected or aneuploid, not suitable; probably affected, inconclusive or no "
        f"result, to retest; {'; '.join(chosen)}. Predictions and polygenic results play no part."
    )


def check_transfer(before: Embryo, after: Embryo, suitability: Suitability) -> None:
    """Recording the transfer of an affected or unresolved embryo needs a reason, which then stays."""
    had_no_need = before.fate == "transferred" and not before.transfer_reason
    needs_a_verdict = after.fate == "transferred" and not (had_no_need or after.transfer_reason.strip())
    if needs_a_verdict and before.accepted_biopsy != after.accepted_biopsy:
        raise InputError(
            "Save the choice of biopsy and run the analyses again, before you record the transfer."
        )
    if needs_a_verdict and not suitability.transferable:
        reasons = "; ".join(suitability.explained(Disclosure()))
        raise InputError(
            f"{after.name}: {suitability.words.lower()} ({reasons}). Give the reason for its transfer."
        )
