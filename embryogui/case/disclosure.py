"""What may be shown, and to whom."""

from __future__ import annotations

from embryogui.values import Value


class Consent(Value):
    """What the couple has agreed to be told."""

    sex: bool = False
    carrier_status: bool = True
    ploidy: bool = True
    relatives: bool = True


class Disclosure(Value):
    """What one output may reveal, in words, tables and plots alike.

    ``sex``: every embryo's sex. ``medical_sex``: an embryo's sex where the condition is X-linked or its sex
    chromosomes are abnormal. ``carrier_status``: which healthy embryos are carriers. ``relatives``: the
    results of anyone but the couple and their embryos. ``parentage``: that a sample is not the couple's.
    The defaults are those of the laboratory's own screen.
    """

    sex: bool = False
    medical_sex: bool = True
    carrier_status: bool = True
    ploidy: bool = True
    relatives: bool = True
    parentage: bool = True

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
        )
