"""What a signed report said, and how the case has come to differ from it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from embryogui.case.case import Case
from embryogui.case.conditions import (
    INHERITANCE_NAMES,
    ORIGIN_NAMES,
    PARENTS,
    ZYGOSITIES,
    Condition,
    zygosity,
)
from embryogui.case.disclosure import CONSENT_CLASSES, Disclosure
from embryogui.case.findings import (
    PLOIDY_TEST,
    CarrierFinding,
    Finding,
    PloidyFinding,
    UnreadFinding,
    worst_by_subject,
)
from embryogui.case.roles import ROLE_NAMES
from embryogui.case.tubes import tubes_of
from embryogui.laboratory.case_report import identify
from embryogui.laboratory.verdicts import Verdicts
from embryogui.values import Value

_STATED = {True: "yes", False: "no", None: "not known"}
# What a pedigree shows of a person, with its name in an alert.
_DRAWN = {
    "sex": "sex",
    "father": "father",
    "mother": "mother",
    "affected": "affected",
    "age": "age",
    "onset_age": "age at onset",
    "carrier": "carrier",
    "deceased": "deceased",
    "proband": "proband",
    "pregnancy": "birth",
    "adoption": "adoption",
}
_DETECTED = {True: "detected", False: "not detected"}


class Statement(Value):
    """One thing that a report says: ``about`` names it for people, and only ``words`` are compared."""

    about: str
    words: str


class Issued(Value):
    """``calls`` are its results and verdicts, and ``results`` the fingerprint of each section, if that is known."""

    case: Case
    calls: dict[str, Statement]
    results: dict[str, str]

    @classmethod
    def of(cls, verdicts: Verdicts) -> Issued:
        records = (standing.record for standing in verdicts.standings.values())
        results = {
            each.analysis: each.fingerprint for each in records if each and each.is_shown_in(verdicts.case)
        }
        return cls(case=verdicts.case, calls=_calls(verdicts), results=results)

    def changes(self, verdicts: Verdicts) -> list[str]:
        """Each issued statement that no longer holds. What has been added since, such as a new cycle, is none."""
        then = _facts(self.case) | self.calls
        now = _facts(verdicts.case) | _calls(verdicts)
        waiting = any(standing.awaited for standing in verdicts.standings.values())
        waiting = waiting or any(verdicts.of(embryo).verdict == "pending" for embryo in verdicts.case.embryos)
        found = []
        for key, issued in then.items():
            # A verdict or a plugin's result that is awaited has not changed yet.
            if key in self.calls and key not in now and waiting:
                continue
            words = now[key].words if key in now else "withdrawn"
            if words != issued.words:
                found.append(f"{issued.about}: issued as {issued.words or 'blank'}, now {words or 'blank'}.")
        called = {key.split(" ")[0] for key in self.calls}
        for embryo in verdicts.case.embryos:
            # Format 1 kept the calls of a signed report, but not its verdicts.
            unrecorded = f"{embryo.id} verdict" not in self.calls and embryo.id in called
            if unrecorded and verdicts.of(embryo).verdict == "review":
                found.append(f"{embryo.name}, verdict: issued without today's doubt, now to review.")
        return found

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


def _calls(verdicts: Verdicts) -> dict[str, Statement]:
    """By “embryo test”. Stored findings count even while they are out of date: they are the latest word."""
    case = verdicts.case
    shown = [each for each in verdicts.standings.values() if each.record and each.record.is_shown_in(case)]
    clinical = [finding for each in shown if not each.research for finding in each.findings]
    ploidies = worst_by_subject(each for each in clinical if isinstance(each, PloidyFinding))
    carriers = [each for each in clinical if isinstance(each, CarrierFinding)]
    statuses = {
        c.id: worst_by_subject(each for each in carriers if each.condition == c.id) for c in case.conditions
    }
    calls: dict[str, Statement] = {}
    for embryo in case.embryos:
        said: dict[str, tuple[str, str]] = {}
        if (suitability := verdicts.of(embryo)).verdict != "pending":
            said["verdict"] = "verdict", suitability.words.lower()
        for condition in case.conditions:
            said[condition.id] = condition.label, _status(statuses[condition.id].get(embryo.id))
        said[PLOIDY_TEST] = "chromosomes", _status(ploidy := ploidies.get(embryo.id))
        if ploidy and ploidy.status in ("aneuploid", "mosaic"):
            said["changes"] = "chromosome changes", ploidy.description
        for standing in shown:
            own = (finding for finding in standing.findings if finding.subject == embryo.id)
            said |= {
                f"{standing.title} {f.test}": (f.heading, words) for f in own if (words := _words(f, case))
            }
        for test, (about, words) in said.items():
            calls[f"{embryo.id} {test}"] = Statement(about=f"{embryo.name}, {about}", words=words)
    return calls


def _status(finding: CarrierFinding | PloidyFinding | None) -> str:
    return finding.status.replace("_", " ") if finding else "not tested"


def _words(finding: Finding, case: Case) -> str:
    if not isinstance(finding, CarrierFinding | PloidyFinding | UnreadFinding):
        # The overview reports a plugin's fault.
        with suppress(Exception):
            return finding.cell(case, Disclosure()).text
    return ""


def _facts(case: Case) -> dict[str, Statement]:
    return {key: Statement(about=about, words=words) for key, about, words in _stated(case)}


def _stated(case: Case) -> Iterator[tuple[str, str, str]]:
    """A key, a name and the words for all that was typed and that a report prints or rests on."""
    told = [title for name, title in CONSENT_CLASSES.items() if case.consent.allows(name)]
    yield "code", "The case's ID", case.code
    yield "requester", "The requester", case.requester
    yield "couple", "The couple", " and ".join(map(identify, case.couple))
    yield "donated", "Donated", " and ".join(case.donated) or "nothing"
    yield "consent", "The consent", ", ".join([*told, *sorted(case.consent.others)])
    yield "build", "The genome build", case.build or ""
    yield (
        "tests",
        "The number of conditions and indications",
        str(len(case.conditions) + len(case.indications)),
    )
    names = {person.id: person.label for person in case.family.people}
    for person in case.family.people:
        if person not in case.couple:
            yield person.id, "A relative's name", person.label
        for field, about in _DRAWN.items():
            value = getattr(person, field)
            words = names.get(str(value), str(value)) if isinstance(value, str | float) else _STATED[value]
            yield f"{person.id} {field}", f"{person.label}, {about}", words
        diagnoses = ", ".join(diagnosis.label for diagnosis in person.diagnoses)
        yield f"{person.id} diagnoses", f"{person.label}, diagnoses", diagnoses
        yield f"{person.id} notes", f"{person.label}, notes", person.notes
    for embryo in case.embryos:
        names[embryo.id] = embryo.name
        yield embryo.id, "An embryo's name", embryo.name
        if embryo.grade:
            yield f"{embryo.id} grade", f"{embryo.name}, grade", embryo.grade
        yield f"{embryo.id} cycle", f"{embryo.name}, cycle", case.cycle_of(embryo.id).name
        yield f"{embryo.id} resolution", f"{embryo.name}, choice of biopsy", embryo.resolution
        for biopsy in embryo.biopsies:
            record = filter(None, (biopsy.tube, str(biopsy.date or ""), biopsy.operator, biopsy.witness))
            yield biopsy.id, f"{embryo.name}, biopsy", ", ".join(record)
    for tube in tubes_of(case, set_aside=True):
        for sample in tube.samples:
            file, use = case.file(sample.file), " (set aside)" if tube.set_aside else ""
            whose = f"{names[tube.subject]}'s, {ROLE_NAMES[tube.role].lower()}{use}"
            yield f"{file.sha256} {sample.name}", f"The sample “{sample.name}” of {file.name}", whose
    for condition in case.conditions:
        yield from _condition(condition, names)
        for embryo in case.embryos:
            own = [test for test in condition.direct_tests if test.embryo == embryo.id]
            tests = sorted(f"the {test.parent}'s variant {_DETECTED[test.present]}" for test in own)
            about = f"{condition.short_name}, direct test of {embryo.name}"
            yield f"{condition.id} {embryo.id}", about, ", ".join(tests) or "none"
    for indication in case.indications:
        details = ", ".join(str(value) for name, value in indication.details.items() if name != "id")
        yield indication.id, "An indication", f"{indication.label} ({details})"
    for answer in case.answers:
        decision = "accepted" if answer.accepted else "overruled"
        yield answer.id, f"The doubt “{answer.name}”", f"{decision} by {answer.by} ({answer.reason})"


def _condition(condition: Condition, names: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    name, mode = condition.short_name, INHERITANCE_NAMES[condition.inheritance]
    described = filter(None, (condition.name, condition.gene, condition.transcript, mode, condition.effect))
    yield condition.id, "A condition", ", ".join(described).replace("_", " ")
    for parent in PARENTS:
        variant = condition.variant_of(parent)
        words = (
            ", ".join(filter(None, (variant.hgvs, variant.label, ORIGIN_NAMES[variant.origin].lower())))
            if variant
            else "none"
        )
        yield f"{condition.id} {parent}", f"{name}, the {parent}'s variant", words
    for status in condition.statuses:
        words = f"father's variant {_STATED[status.paternal]}, mother's {_STATED[status.maternal]}"
        if condition.shares_variant:
            words = ZYGOSITIES[zygosity(status.paternal, status.maternal)].lower()
        yield (
            f"{condition.id} {status.subject}",
            f"{name}, status of {names.get(status.subject, 'a cell')}",
            words,
        )
