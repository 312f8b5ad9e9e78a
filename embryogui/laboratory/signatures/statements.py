"""All that a report says or rests on, as statements that can be compared with those of another day."""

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
from embryogui.case.couple import named_couple
from embryogui.case.disclosure import CONSENT_CLASSES, Disclosure
from embryogui.case.embryos import SAMPLE_TYPES, Embryo, named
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
from embryogui.laboratory.verdict.verdicts import Verdicts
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
# No report may disclose this class, so what needs it stays in the laboratory.
_INTERNAL = ("parentage",)


class Statement(Value):
    """``about`` names it for people, and only ``words`` are compared. ``consent`` has what printing them needs."""

    about: str
    words: str
    consent: tuple[str, ...] = ()


Keyed = Iterator[tuple[str, Statement]]


def _said(key: str, about: str, words: str, consent: tuple[str, ...] = ()) -> tuple[str, Statement]:
    return key, Statement(about=about, words=words, consent=consent)


def calls_of(verdicts: Verdicts) -> dict[str, Statement]:
    """The verdicts and the program's calls, by “embryo test”. Stored findings count even while they are out of date:
    they are the latest word."""
    case, verdicts = verdicts.case, verdicts.once_signed()
    shown = [each for each in verdicts.standings.values() if each.record and each.record.is_shown_in(case)]
    clinical = [finding for each in shown if not each.research for finding in each.findings]
    ploidies = worst_by_subject(each for each in clinical if isinstance(each, PloidyFinding))
    carriers = [each for each in clinical if isinstance(each, CarrierFinding)]
    statuses = {
        c.id: worst_by_subject(each for each in carriers if each.condition == c.id) for c in case.conditions
    }
    calls: dict[str, Statement] = {}
    for embryo in case.embryos:
        said = []
        if (suitability := verdicts.of(embryo)).verdict != "pending":
            said.append(_said("verdict", "verdict", suitability.words.lower()))
        for condition in case.conditions:
            status = _status(statuses[condition.id].get(embryo.id))
            said.append(_said(condition.id, condition.label, status, ("carrier_status",)))
        ploidy = ploidies.get(embryo.id)
        said.append(_said(PLOIDY_TEST, "chromosomes", _status(ploidy), ("ploidy",)))
        if ploidy and ploidy.status in ("aneuploid", "mosaic"):
            said.append(_said("changes", "chromosome changes", ploidy.description, ("ploidy",)))
        for standing in shown:
            for finding in standing.findings:
                if finding.subject == embryo.id and (words := _words(finding, case)):
                    consent = _INTERNAL if standing.research else (finding.consent, *standing.consent_classes)
                    said.append(_said(f"{standing.title} {finding.test}", finding.heading, words, consent))
        for test, statement in said:
            calls[f"{embryo.id} {test}"] = statement.replace(
                about=f"{named([embryo], 'Embryo')}, {statement.about}"
            )
    return calls


def _status(finding: CarrierFinding | PloidyFinding | None) -> str:
    return finding.status.replace("_", " ") if finding else "not tested"


def _words(finding: Finding, case: Case) -> str:
    if not isinstance(finding, CarrierFinding | PloidyFinding | UnreadFinding):
        # The overview reports a plugin's fault.
        with suppress(Exception):
            return finding.cell(case, Disclosure()).text
    return ""


def facts_of(case: Case) -> dict[str, Statement]:
    """All that was typed and that a report prints or rests on."""
    names = {person.id: person.label for person in case.family.people}
    names |= {embryo.id: embryo.name for embryo in case.embryos}
    facts = [*_heading(case), *_people(case, names)]
    for embryo in case.embryos:
        facts += _embryo(case, embryo)
    facts += [*samples_of(case).items(), *_cycles_and_answers(case)]
    for condition in case.conditions:
        facts += _condition(condition, names)
    for indication in case.indications:
        details = ", ".join(str(value) for name, value in indication.details.items() if name != "id")
        facts.append(_said(indication.id, "An indication", f"{indication.label} ({details})", _INTERNAL))
    return dict(facts)


def _heading(case: Case) -> Keyed:
    told = [title for name, title in CONSENT_CLASSES.items() if case.consent.allows(name)]
    yield _said("code", "The case's ID", case.code)
    for title, person in zip(("patient", "partner"), named_couple(case), strict=False):
        known = {"name": person.name, "ID": person.identifier, "date of birth": person.birth_date}
        yield from _filled_in(title, f"The {title}", known)
    yield _said("donated", "Donated", case.donation or "nothing")
    yield _said("consent", "The consent", ", ".join([*told, *sorted(case.consent.others)]))
    yield _said("build", "The genome build", case.build or "")
    tests = len(case.conditions) + len(case.indications)
    yield _said("tests", "The number of conditions and indications", str(tests), _INTERNAL)


def _filled_in(key: str, whose: str, values: Mapping[str, object]) -> Keyed:
    """To fill in a blank later is no change."""
    for about, value in values.items():
        if value:
            yield _said(f"{key} {about}", f"{whose}, {about}", str(value))


def _people(case: Case, names: Mapping[str, str]) -> Keyed:
    for person in case.family.people:
        if person not in case.couple:
            yield _said(person.id, "A relative's name", person.label, _INTERNAL)
        said = {}
        for field, about in _DRAWN.items():
            value = getattr(person, field)
            said[about] = (
                names.get(str(value), str(value)) if isinstance(value, str | float) else _STATED[value]
            )
        said["diagnoses"] = ", ".join(diagnosis.label for diagnosis in person.diagnoses)
        said["notes"] = person.notes
        for about, words in said.items():
            yield _said(f"{person.id} {about}", f"{person.label}, {about}", words, _INTERNAL)


def _embryo(case: Case, embryo: Embryo) -> Keyed:
    yield _said(embryo.id, "An embryo's name", embryo.name)
    name = named([embryo], "Embryo")
    record = {"grade": embryo.grade, "day": embryo.day, "pronuclei": embryo.pronuclei}
    yield from _filled_in(embryo.id, name, record | {"cycle": case.cycle_of(embryo.id).name})
    for biopsy in embryo.biopsies:
        taken = {
            "tube ID": biopsy.tube,
            "biopsy date": biopsy.date,
            "operator": biopsy.operator,
            "witness": biopsy.witness,
            "sample type": biopsy.sample_type and SAMPLE_TYPES[biopsy.sample_type].lower(),
            "date received": biopsy.received,
        }
        yield from _filled_in(biopsy.id, name, taken)
    overruled = [each for each in case.overrulings if each.embryo == embryo.id]
    typed = {
        "choice of biopsy": embryo.resolution,
        "comment": embryo.comment.text,
        "overruled calls": "; ".join(
            f"{e.call} {e.description}".strip() + f" ({e.reason})" for e in overruled
        ),
    }
    for condition in case.conditions:
        own = [test for test in condition.direct_tests if test.embryo == embryo.id]
        tests = sorted(f"the {test.parent}'s variant {_DETECTED[test.present]}" for test in own)
        about = f"{condition.short_name}, direct test of {named([embryo])}"
        yield _said(f"{embryo.id} {condition.id} direct", about, ", ".join(tests) or "none", _INTERNAL)
    for about, words in typed.items():
        yield _said(f"{embryo.id} {about}", f"{name}, {about}", words, _INTERNAL)


def samples_of(case: Case) -> dict[str, Statement]:
    """Whose each sample is."""
    said = []
    for tube in tubes_of(case, set_aside=True):
        for sample in tube.samples:
            file, use = case.file(sample.file), " (set aside)" if tube.set_aside else ""
            whose = f"{case.name_of(tube.subject)}'s, {ROLE_NAMES[tube.role].lower()}{use}"
            about = f"The sample “{sample.name}” of {file.name}"
            said.append(_said(f"{file.sha256} {sample.name}", about, whose, _INTERNAL))
    return dict(said)


def _cycles_and_answers(case: Case) -> Keyed:
    for cycle in case.cycles:
        yield _said(f"{cycle.id} requester", "The requester", case.requester_of(cycle))
        yield _said(f"{cycle.id} comment", f"{cycle.name}, comment", cycle.comment.text, _INTERNAL)
    for answer in case.answers:
        words = f"{'accepted' if answer.accepted else 'overruled'} by {answer.by} ({answer.reason})"
        yield _said(answer.id, f"The doubt “{answer.name}”", words, _INTERNAL)


def _condition(condition: Condition, names: Mapping[str, str]) -> Keyed:
    name, mode = condition.short_name, INHERITANCE_NAMES[condition.inheritance]
    described = filter(None, (condition.name, condition.gene, condition.transcript, mode, condition.effect))
    yield _said(condition.id, "A condition", ", ".join(described).replace("_", " "))
    for parent in PARENTS:
        words = "none"
        if variant := condition.variant_of(parent):
            words = ", ".join(
                filter(None, (variant.hgvs, variant.label, ORIGIN_NAMES[variant.origin].lower()))
            )
        yield _said(f"{condition.id} {parent}", f"{name}, the {parent}'s variant", words)
    for status in condition.statuses:
        words = f"father's variant {_STATED[status.paternal]}, mother's {_STATED[status.maternal]}"
        if condition.shares_variant:
            words = ZYGOSITIES[zygosity(status.paternal, status.maternal)].lower()
        about = f"{name}, status of {names.get(status.subject, 'a cell')}"
        yield _said(f"{condition.id} {status.subject}", about, words, _INTERNAL)
