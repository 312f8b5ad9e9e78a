"""A gene of which a parent at risk wishes to know nothing, and what a case must then not hold."""

from __future__ import annotations

import re
from collections.abc import Sequence

from embryogui.case.conditions import Condition, Parent
from embryogui.case.people import Family
from embryogui.case.samples import Build, Span
from embryogui.values import Value


class UnreadGene(Value):
    """No analysis is given data from inside its ``spans``."""

    gene: str
    parent: Parent
    spans: dict[Build, Span]

    def spans_on(self, build: Build | None) -> list[Span]:
        """Where the build is not known, those of both."""
        return [self.spans[build]] if build else list(self.spans.values())

    def refuse_conditions(self, conditions: Sequence[Condition], build: Build | None) -> None:
        """Direct tests and relatives' statuses belong to a condition, so none can be entered for this gene."""
        for condition in conditions:
            named = self.gene.upper() in re.findall(r"[\w-]+", condition.gene.upper())
            inside = any(
                variant.chrom == chrom and variant.position <= end and start <= variant.last
                for variant in condition.variants
                for chrom, start, end in self.spans_on(build)
            )
            if named or inside:
                raise ValueError(
                    f"{self.gene} cannot be both tested by exclusion and entered as a condition. Its variant, a direct "
                    f"test or a relative's status would tell whether the {self.parent} has it. Keep one of the two."
                )

    def refuse_statuses(self, family: Family, at_risk: str) -> None:
        """Those of the parent at risk, of their siblings, and of the descendants of either."""
        parent = family.person(at_risk)
        elders = {parent.father, parent.mother} - {None}
        line = {at_risk}
        while born := {p.id for p in family.people if {p.father, p.mother} & (line | elders)} - line:
            line |= born
        for person in family.people:
            if person.id in line and (person.affected or person.carrier is not None):
                raise ValueError(
                    f"In exclusion testing of {self.gene}, the pedigree cannot state the status of {person.label}: "
                    f"it could tell whether the {self.parent} has the variant. Leave it as not known."
                )
