"""Whether an embryo is suitable for transfer. The worst ground wins, none cancels another, and research gives none."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from embryogui.analysis.accounting import Account, takers
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Embryo, named
from embryogui.case.findings import PLOIDY_TEST, CarrierFinding, Finding, PloidyFinding, at_low_risk
from embryogui.case.grounds import UNTESTED, VERDICT_NAMES, Ground, PolicyLine, Verdict, severity
from embryogui.case.tubes import tubes_of
from embryogui.laboratory.verdict import improvements
from embryogui.laboratory.verdict.doubts import Question, clinical_findings, questions
from embryogui.laboratory.verdict.improvements import Agreed, Improvement
from embryogui.laboratory.verdict.overruling import Ruling, call_words, rulings, with_rulings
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
    name: str = ""


@dataclass(frozen=True)
class Suitability:
    """``reasons`` are those that decided. ``doubts`` are the unanswered ones that could make the verdict worse.

    ``improvements`` are the people's decisions without which it would be worse.
    """

    verdict: Verdict
    reasons: tuple[Reason, ...]
    doubts: tuple[Question, ...]
    transferable: bool
    improvements: tuple[Improvement, ...] = ()

    @property
    def words(self) -> str:
        return VERDICT_NAMES[self.verdict]

    def explained(self, disclosure: Disclosure) -> list[str]:
        return list(dict.fromkeys(each.text for each in self.reasons if disclosure.allows(*each.consent)))


class Verdicts:
    """Each embryo's verdict in one case, with the doubts and the account of inputs that go into it.

    ``standings`` have the program's calls, and ``decided`` has people's in their place. ``agreed`` is None
    where nobody could sign, and each decision then counts at once.
    """

    def __init__(
        self,
        case: Case,
        standings: Mapping[str, Standing],
        settings: LaboratorySettings,
        further_questions: Iterable[Question],
        agreed: Agreed | None,
    ) -> None:
        self.case = case
        self.standings = standings
        self.settings = settings
        self.account = Account(case, takers(standings))
        self.rulings = list(rulings(case, standings))
        self.decided = with_rulings(standings, self.rulings)
        asked = questions(case, self.decided, further_questions)
        self.doubts = [each for each in asked if each.message.consequence == "doubt"]
        self.confirmations = [each for each in asked if each.message.consequence == "confirmation"]
        self._agreed = agreed
        self._findings: defaultdict[str, list[Finding]] = defaultdict(list)
        for _, finding in clinical_findings(self.decided):
            self._findings[finding.subject].append(finding)
        self._unfinished = list(self._unfinished_work())
        self._of_everyone = list(self._not_of_an_embryo())
        self._verdicts = {embryo.id: self._judge(embryo) for embryo in case.embryos}

    def of(self, embryo: Embryo) -> Suitability:
        found = self._verdicts[embryo.id]
        if self._agreed is None or self._agreed.covers(embryo, found.verdict, found.improvements):
            return found
        reason = Reason("review", f"{found.words}, once the authoriser agrees")
        return replace(found, verdict="review", reasons=(reason,), transferable=False)

    def awaits_agreement(self, embryo: Embryo) -> bool:
        return self.of(embryo).verdict != self._verdicts[embryo.id].verdict

    def once_signed(self) -> Verdicts:
        """As a report states them, since signing it is the agreement."""
        signed = copy.copy(self)
        signed._agreed = None
        return signed

    def rulings_on(self, embryo_id: str) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.overruling.embryo == embryo_id]

    @property
    def open_doubts(self) -> list[Question]:
        """Those that block signing."""
        blocking = {doubt.id for each in self._verdicts.values() for doubt in each.doubts}
        return [doubt for doubt in self.doubts if doubt.id in blocking]

    def doubted_in(self, analysis: str, disclosure: Disclosure) -> list[Embryo]:
        """The embryos whose call is overruled, or under a doubt that nobody has overruled, as far as the overview
        tells."""
        blocking, sources = self.open_doubts, self._calls_shown_by(analysis)
        doubted: set[str] = set()
        for doubt in self.doubts:
            shown = doubt.answer is None and disclosure.allows(*doubt.message.consent)
            if doubt.analysis in sources and (doubt.accepted or doubt in blocking or shown):
                doubted.update(doubt.embryos)
        doubted = {each for each in doubted if self._verdicts[each].verdict in ("review", "retest")}
        own = [
            finding for name in sources & self.standings.keys() for finding in self.standings[name].findings
        ]
        for ruling in self.rulings:
            if any(finding in own for finding in ruling.findings) and ruling.shows_in(self.case, disclosure):
                doubted.add(ruling.overruling.embryo)
        return [each for each in self.case.embryos if each.id in doubted and disclosure.covers(each.id)]

    def _calls_shown_by(self, analysis: str) -> set[str]:
        """An analysis that makes no calls of its own, such as the pedigree, repeats those that it reads."""
        own = self.standings.get(analysis)
        if own is None or own.gives_grounds:
            return {analysis}
        return {analysis, *(name for name, other in self.standings.items() if other.kinds & own.reads)}

    def caveat(self, analysis: str, disclosure: Disclosure) -> str:
        """For wherever an analysis shows its own calls, which know nothing of the answers to doubts."""
        names = named(self.doubted_in(analysis, disclosure))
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
        verdict, name = ground.verdict, ground.name
        if isinstance(verdict, PolicyLine):
            name = name or verdict.name
            verdict = self.settings.decision(verdict)
        return Reason(min(verdict, ground.at_worst, key=severity), ground.reason, (ground.consent,), name)

    def _no_result(self, finding: Finding) -> Reason:
        """In the words of a finding that gave no call itself, so that they do not tell why it was withheld."""
        if finding.test == PLOIDY_TEST:
            return Reason("retest", "No chromosome result", (finding.consent,))
        return Reason("retest", f"{self._name_of(finding)}: no result", (finding.consent,))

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
        for name, finding in clinical_findings(self.decided):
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
        reasons += self._of_findings(embryo)
        reasons += self._of_culture_medium(embryo)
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
            improvements=tuple(self._improvements(embryo, verdict, doubts)),
        )

    def _of_findings(self, embryo: Embryo) -> Iterator[Reason]:
        """After new data, a person must look again at what they overruled. Until then, neither that call of the
        program's nor theirs counts. A new call of the program's does."""
        lapsed = [ruling for ruling in self.rulings_on(embryo.id) if ruling.lapsed]
        if lapsed:
            yield Reason("review", "A call was overruled before its data or the program's call changed")
        disputed = {ruling.overruling.test for ruling in lapsed if ruling.same_call}
        for finding in self._findings[embryo.id]:
            if finding.test not in disputed:
                yield from self.reasons_of(finding)

    def _of_culture_medium(self, embryo: Embryo) -> Iterator[Reason]:
        medium = {biopsy.id for biopsy in embryo.biopsies if biopsy.sample_type == "culture_medium"}
        if not medium:
            return
        sampled = [
            tube.id for tube in tubes_of(self.case) if tube.subject == embryo.id and tube.role == "embryo"
        ]
        findings = self._findings[embryo.id]
        for finding in [each for each in findings if not self._is_optional(each)] or findings:
            tubes = set(finding.called_from or sampled or medium)
            # A finding that does not say which tubes gave it may rest on the medium alone.
            if tubes <= medium or (not finding.called_from and tubes & medium):
                yield Reason(
                    "counselling", "Tested on culture medium alone", (finding.consent,), "culture_medium"
                )

    def _is_optional(self, finding: Finding) -> bool:
        """As HLA matching is, which must change no verdict."""
        return any(each.id == finding.indication and not each.required for each in self.case.indications)

    def _improvements(
        self, embryo: Embryo, verdict: Verdict, doubts: Sequence[Question]
    ) -> Iterator[Improvement]:
        if verdict in ("pending", "review"):
            return
        for ruling in self.rulings_on(embryo.id):
            without = _worst([reason for finding in ruling.findings for reason in self.reasons_of(finding)])
            if not ruling.lapsed and severity(without) > severity(verdict):
                decided = call_words(self.case, list(map(ruling.applied_to, ruling.findings)), Disclosure())
                yield improvements.by_overruling(ruling.overruling, decided)
        for doubt in doubts:
            if (
                doubt.answer
                and not doubt.accepted
                and severity(doubt.message.if_accepted) > severity(verdict)
            ):
                yield improvements.by_dismissing(doubt.answer)
        # What the other biopsy or the laboratory's own limits would give is not known, so these always count.
        if verdict in _TRANSFERABLE:
            if embryo.accepted_biopsy:
                yield improvements.by_choosing_a_biopsy(embryo)
            for name, departure in self.case.departures.items():
                standing = self.standings.get(name)
                if standing and any(finding.subject == embryo.id for finding in standing.findings):
                    yield improvements.by_departing(departure, standing.title)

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
        answered = any(self._is_optional(each) and each.called_from for each in self._findings[embryo.id])
        has_result = answered or bool(done.intersection([PLOIDY_TEST, *required]))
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
