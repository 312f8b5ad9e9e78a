"""The one account of whose tube is whose. Every analysis takes its samples from here."""

from __future__ import annotations

from typing import Annotated

from embryogui.case.case import Case
from embryogui.case.conditions import Condition, KnownStatus
from embryogui.case.messages import Named
from embryogui.case.people import Sex
from embryogui.case.roles import EMBRYO_ROLES, NAMED_ROLES, ROLE_NAMES, role_of
from embryogui.case.samples import Role, Sample
from embryogui.values import ONLY_SHOWN, Value


class Tube(Value):
    """One lot of DNA: a person's, a biopsy, a polar body or a sperm. ``samples`` are its data, one in each file.

    ``id`` is the person's, the biopsy's, or else that of its first sample. ``sex`` is as stated. A biopsy is
    ``set_aside`` where the laboratory stands by another of the same embryo.
    """

    id: str
    label: Annotated[str, ONLY_SHOWN]
    subject: str
    role: Role
    sex: Sex = "unknown"
    set_aside: bool = False
    samples: tuple[Sample, ...]

    @property
    def amplified(self) -> bool:
        return any(sample.amplified for sample in self.samples)

    @property
    def of_embryo(self) -> bool:
        return self.role in EMBRYO_ROLES

    @property
    def of_relative(self) -> bool:
        return self.role not in (*EMBRYO_ROLES, "father", "mother", "sperm")

    @property
    def named(self) -> Named:
        """The tube as an argument of a message."""
        return Named(id=self.id, name=self.label, relative=self.of_relative)

    def status_in(self, condition: Condition) -> KnownStatus:
        """What is stated of a relative, a sperm or a polar body."""
        subjects = {self.id, *(sample.id for sample in self.samples)}
        stated = (status for status in condition.statuses if status.subject in subjects)
        return next(stated, KnownStatus(subject=self.id))


def tubes_of(case: Case, *kinds: str, set_aside: bool = False) -> tuple[Tube, ...]:
    """The tubes that have data in files of these kinds, or of any kind, with those data alone.

    Biopsies that the laboratory has set aside are left out, unless asked for as evidence: they give no finding.
    """
    files = {file.id for file in case.files if not kinds or file.kind in kinds}
    grouped: dict[tuple[str, ...], list[Sample]] = {}
    for sample in case.samples:
        grouped.setdefault(_tube_key(case, sample), []).append(sample)
    tubes = []
    for samples in grouped.values():
        if wanted := tuple(sample for sample in samples if sample.file in files):
            tubes.append(_tube(case, samples[0], wanted))
    return tuple(tube for tube in tubes if set_aside or not tube.set_aside)


def names_in(case: Case) -> dict[str, str]:
    """Today's name of each person, embryo and tube, by id, for ``Message.text``."""
    names = {person.id: person.label for person in case.family.people}
    names |= {embryo.id: embryo.name for embryo in case.embryos}
    return names | {tube.id: tube.label for tube in tubes_of(case, set_aside=True)}


def biopsy_of(case: Case, sample: Sample) -> str:
    """The id of the biopsy that an embryo's sample is of. One that names none is of the first."""
    biopsies = [biopsy.id for biopsy in case.embryo(sample.subject).biopsies]
    if sample.biopsy in biopsies:
        return str(sample.biopsy)
    return biopsies[0] if biopsies else sample.subject


def _tube_key(case: Case, sample: Sample) -> tuple[str, ...]:
    if sample.material == "sperm":
        return sample.subject, sample.material, sample.biopsy or sample.name
    if role_of(case, sample) == "embryo":
        return sample.subject, biopsy_of(case, sample)
    return sample.subject, sample.material


def _tube(case: Case, first: Sample, samples: tuple[Sample, ...]) -> Tube:
    role, subject = role_of(case, first), first.subject
    tube = {"subject": subject, "role": role, "samples": samples}
    if role == "sperm":
        return Tube.model_validate(tube | {"id": first.id, "label": first.name})
    if role not in EMBRYO_ROLES:
        person = case.family.person(subject)
        if role in NAMED_ROLES:
            return Tube.model_validate(tube | {"id": subject, "label": person.label, "sex": person.sex})
        return Tube.model_validate(tube | {"id": subject, "label": ROLE_NAMES[role]})
    embryo = case.embryo(subject)
    if role != "embryo":
        return Tube.model_validate(tube | {"id": first.id, "label": f"{embryo.name} PB{role[-1]}"})
    biopsy, label = biopsy_of(case, first), embryo.name
    if len(embryo.biopsies) > 1:
        label = f"{label}, biopsy {[each.id for each in embryo.biopsies].index(biopsy) + 1}"
    set_aside = embryo.accepted_biopsy not in (None, biopsy)
    return Tube.model_validate(
        tube | {"id": biopsy, "label": label, "sex": embryo.sex, "set_aside": set_aside}
    )
