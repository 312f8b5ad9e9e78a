"""What may be shown, and to whom. Each kind of fact that can be withheld is a *consent class*."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.case.risks import RiskLines
from embryogui.values import Value

# The core's classes that a couple is asked about. A plugin may add its own.
CONSENT_CLASSES = {
    "carrier_status": "Carrier status",
    "ploidy": "Chromosomes",
    "relatives": "Relatives' results",
    "sex": "Sex",
}


class Consent(Value):
    """What the couple has agreed to be told. ``others`` names the plugins' classes that they agreed to."""

    sex: bool = False
    carrier_status: bool = True
    ploidy: bool = True
    relatives: bool = True
    others: tuple[str, ...] = ()

    def allows(self, consent_class: str) -> bool:
        if consent_class in CONSENT_CLASSES:
            return bool(getattr(self, consent_class))
        return consent_class in self.others

    def with_answers(self, answers: Mapping[str, bool]) -> Consent:
        """A class that is not among the answers, such as a missing plugin's, stays as it was."""
        others = dict.fromkeys(self.others, True) | dict(answers)
        core = {name: others.pop(name) for name in CONSENT_CLASSES if name in others}
        return self.replace(**core, others=[name for name, agreed in others.items() if agreed])


class Disclosure(Value):
    """What one output may reveal, in words, tables and plots alike.

    ``sex``: every embryo's sex. ``medical_sex``: an embryo's sex where the condition is X-linked or its sex
    chromosomes are abnormal. ``carrier_status``: which healthy embryos are carriers. ``relatives``: the names and
    results of anyone but the couple and their embryos. ``parentage``: that a sample is not the couple's, and so
    why any sample failed its checks, since one reason that is never given would be known by its absence.
    ``others``: the plugins' classes that may be shown, or None for all. ``unreviewed``: no verdict goes with this
    output and a doubt may be standing, so a good call under a withheld doubt must not look sound. ``risks`` says
    which risk is called low. ``other_embryos`` are the ids of those that this output leaves out, as a cycle's report
    does another cycle's. The defaults are those of the laboratory's own screen.
    """

    sex: bool = False
    medical_sex: bool = True
    carrier_status: bool = True
    ploidy: bool = True
    relatives: bool = True
    parentage: bool = True
    others: tuple[str, ...] | None = None
    unreviewed: bool = False
    risks: RiskLines = RiskLines()
    other_embryos: tuple[str, ...] = ()

    def covers(self, subject: str) -> bool:
        """Whether this output is about the embryo or the person with this id."""
        return subject not in self.other_embryos

    def allows(self, *consent_classes: str) -> bool:
        """Whether all of these may be shown. The empty name stands for what needs no consent."""
        return all(self._allows(name) for name in consent_classes if name)

    def _allows(self, name: str) -> bool:
        if name in (*CONSENT_CLASSES, "medical_sex", "parentage"):
            return bool(getattr(self, name))
        return self.others is None or name in self.others

    def shows_sex(self, *, medical: bool) -> bool:
        return self.sex or (medical and self.medical_sex)

    @classmethod
    def for_couple(cls, consent: Consent, laboratory_shows_sex: bool) -> Disclosure:
        """The rule for everything that leaves the laboratory."""
        return cls(
            sex=consent.sex and laboratory_shows_sex,
            carrier_status=consent.carrier_status,
            ploidy=consent.ploidy,
            relatives=consent.relatives,
            parentage=False,
            others=consent.others,
        )
