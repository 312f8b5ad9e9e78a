"""What the drawing says of an embryo, as far as a given reader may know it."""

from __future__ import annotations

from embryogui.case import Condition, Disclosure, Sex, having
from embryogui.case.findings import CarrierFinding, Finding, PloidyFinding
from embryogui.values import Value

SEE_OVERVIEW = "(see overview)"


def _gave_no_result(finding: CarrierFinding) -> bool:
    return finding.status == "inconclusive" and (finding.stopped or bool(finding.withheld))


def _has_a_doubt(finding: Finding, disclosure: Disclosure) -> bool:
    """The mark is the same for every doubt, so it tells nothing of parentage."""
    told = disclosure.replace(parentage=True)
    doubts = having("doubt", finding.messages)
    return any(disclosure.unreviewed or told.allows(*doubt.consent) for doubt in doubts)


class Call(Value):
    """``finding`` is the embryo's PGT-M result for the condition that the drawing follows.

    ``all_conditions`` has its results for every condition, whose risks count together.
    """

    id: str
    name: str
    sex: Sex
    finding: CarrierFinding | None
    all_conditions: tuple[CarrierFinding, ...] = ()
    ploidy: PloidyFinding | None = None

    def shown_sex(self, condition: Condition | None, disclosure: Disclosure) -> Sex:
        known: set[Sex] = {self.sex}
        # A sample that gave no result may not be this embryo's.
        if self.finding and not _gave_no_result(self.finding):
            known.add(self.finding.sex)
        if self.ploidy and self.ploidy.status != "no_result" and disclosure.ploidy:
            known.add(self.ploidy.sex)
        known.discard("unknown")
        shown = disclosure.shows_sex(medical=bool(condition and condition.x_linked))
        return known.pop() if shown and len(known) == 1 else "unknown"

    def variant_lines(self, condition: Condition, disclosure: Disclosure) -> list[str]:
        if self.finding is None:
            return ["Not tested"]
        if _gave_no_result(self.finding):
            return ["No result"]
        if self.finding.status == "affected":
            return ["Affected" if condition.effect == "disease" else "Variant present"]
        words = self.finding.cell_among([self.finding, *self.all_conditions], condition, disclosure).text
        return [words, SEE_OVERVIEW] if _has_a_doubt(self.finding, disclosure) else [words]

    def chromosome_lines(self, disclosure: Disclosure) -> list[str]:
        ploidy = self.ploidy
        if ploidy is None:
            return ["No PGT-A"]
        if ploidy.status == "no_result":
            return ["No PGT-A result"]
        lines = [ploidy.status.capitalize()]
        tells_sex = (
            any(event.chrom in ("X", "Y") for event in ploidy.events) or ploidy.sex_chromosomes_abnormal
        )
        if ploidy.status != "euploid" and (disclosure.shows_sex(medical=True) or not tells_sex):
            repeats = ploidy.description.startswith(lines[0])
            lines = [ploidy.description] if repeats else [*lines, ploidy.description]
        # A tube that failed linkage's checks may not be this embryo's, whatever its read depth shows.
        failed = self.finding is not None and (self.finding.sample_failed or bool(self.finding.failed_tubes))
        if ploidy.status != "aneuploid" and (failed or _has_a_doubt(ploidy, disclosure)):
            lines.append(SEE_OVERVIEW)
        return lines
