"""Who in a family has had a disease: from the pedigree, or typed."""

from __future__ import annotations

import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, ConfigDict

from embryogui.analysis.contract import Library
from embryogui.case import Case, Person
from embryogui.risk.diagnoses import is_diagnosis_of
from embryogui.risk.diseases import Affects, Disease, is_of, presets
from embryogui.tables import key
from embryogui.values import Value

# The settings in which a case keeps what is ``Stated``.
_SCREENING = "pes"
MAX_RELATIVES = 30
# Years. Without rates by age, someone younger who is unaffected is too young to tell.
OLD_ENOUGH = 60

SIDES = {"mother": "maternal", "father": "paternal"}
_SINGLE = ("mother", "father", *(f"{side}_grand{p}" for side in SIDES.values() for p in ("mother", "father")))
_GROUPS = ("sibling", *(f"{side}_aunt_or_uncle" for side in SIDES.values()))
RELATIVES = _SINGLE + _GROUPS
_SPELLINGS = {
    **{key(name): name for name in RELATIVES},
    **dict.fromkeys(("siblings", "sib", "sister", "brother"), "sibling"),
    **{
        side + word: f"{side}_aunt_or_uncle"
        for side in SIDES.values()
        for word in ("aunt", "aunts", "uncle", "uncles", "auntsoruncles")
    },
}


def parse_history(text: str) -> dict[str, str]:
    """``mother=A;sibling=AUU``: each letter is one relative of the embryo, affected or unaffected."""
    history = dict.fromkeys(RELATIVES, "")
    for part in filter(str.strip, re.split(r"[;,|\n]", text)):
        name, _, letters = part.replace(":", "=").partition("=")
        if (relative := _SPELLINGS.get(key(name))) is None:
            raise ValueError(f"“{name.strip()}” is not a relative. Use: {', '.join(RELATIVES)}.")
        letters = {"affected": "a", "unaffected": "u"}.get(key(letters), key(letters)).upper()
        if not letters or set(letters) - set("AU"):
            raise ValueError(f"Give {relative} as A for affected or U for unaffected, one letter a person.")
        history[relative] += letters
        if len(history[relative]) > (most := 1 if relative in _SINGLE else MAX_RELATIVES):
            raise ValueError(f"A history can have at most {most} as {relative}.")
    return {relative: letters for relative, letters in history.items() if letters}


def history_text(history: dict[str, str]) -> str:
    return ";".join(f"{relative}={history[relative]}" for relative in RELATIVES if history.get(relative))


History = Annotated[str, AfterValidator(lambda text: history_text(parse_history(text)))]


class Stated(Value):
    """The disease and the typed history that were saved with a case's screening. Every risk of it uses them."""

    model_config = ConfigDict(extra="ignore")

    disease: Disease
    family_history: History | None = None


def stated_for(case: Case, trait: str) -> Stated | None:
    if _SCREENING not in case.settings:
        return None
    stated = case.settings_of(_SCREENING, Stated)
    return stated if is_of(trait, stated.disease.name) else None


def disease_of(trait: str, case: Case, library: Library) -> Disease | None:
    """The one that is saved with the case, or else a preset."""
    if stated := stated_for(case, trait):
        return stated.disease
    return next((each for each in presets(library).values() if is_of(trait, each.name)), None)


def may_be_told(case: Case, person_id: str) -> bool:
    """Every figure would give away what it was computed from. A donor counts as a relative."""
    return case.consent.relatives or person_id in (case.patient, case.partner)


def within_consent(history: str, case: Case) -> str:
    if case.consent.relatives:
        return history
    parents = [parent for parent in SIDES if may_be_told(case, getattr(case, parent))]
    return history_text({who: letters for who, letters in parse_history(history).items() if who in parents})


class Health(NamedTuple):
    """``age`` is at diagnosis, where that is known, or else the age up to which someone stayed unaffected."""

    affected: bool
    age: float | None


def health_in(case: Case, disease: str, sex: Affects) -> dict[str, Health]:
    """By id, those whose health says something of this disease, as far as the couple may be told."""
    if case.conditions:
        # In a family with BRCA1, "affected" does not say with which cancer.
        followed = all(is_of(condition.name, disease) for condition in case.conditions)
    else:
        stated = stated_for(case, disease)
        followed = stated is not None and stated.family_history is None
    found = {}
    for person in _counted(case, sex):
        if health := _health(person, disease, sex, followed and not _has_another(person, case)):
            found[person.id] = health
    return found


def unclear_diagnoses(case: Case, disease: str, sex: Affects) -> list[str]:
    """Those that may or may not be this disease, of people who are not known to have had it."""
    affected = {who for who, health in health_in(case, disease, sex).items() if health.affected}
    texts = {
        d.disease for person in _counted(case, sex) if person.id not in affected for d in person.diagnoses
    }
    return sorted(text for text in texts if is_diagnosis_of(text, disease) is None)


def _counted(case: Case, sex: Affects) -> list[Person]:
    people = [each for each in case.family.people if each.pregnancy == "born" and may_be_told(case, each.id)]
    return [each for each in people if sex == "any" or each.sex in (sex, "unknown")]


def _has_another(person: Person, case: Case) -> bool:
    """Whether "affected" may stand for one of their diagnoses, as it does for any cancer in a CanRisk file."""
    if not person.affected or not person.diagnoses:
        return False
    return not case.conditions or any(
        d.age is not None and d.age == person.onset_age for d in person.diagnoses
    )


def _health(person: Person, disease: str, sex: Affects, followed: bool) -> Health | None:
    """``followed``: the pedigree's "affected" means this disease."""
    onsets = [each.age for each in person.diagnoses if is_diagnosis_of(each.disease, disease)]
    if followed and person.affected:
        onsets.append(person.onset_age)
    if onsets:
        return Health(True, min((age for age in onsets if age is not None), default=None))
    if followed and person.affected is False and person.age and sex in ("any", person.sex):
        return Health(False, person.age)
    return None
