"""The haplotype table of STRs, as laboratories draw it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil

from pydantic import Field

from embryogui.case import PARENTS, Parent, Tube
from embryogui.haplotyping import parameters
from embryogui.report.blocks import Cell, Table, Tone
from embryogui.values import Value

# For each of a parent's two haplotypes, its mark where a marker surely shows it and where dropout could mislead.
SURE, WEAK = "▲▼", "△▽"


class Typed(Value):
    """One tube at one marker. ``support`` is the chance of each parent's first haplotype, by that marker alone."""

    text: str
    support: dict[Parent, float] = Field(default_factory=dict)


class StrRow(Value):
    """``haplotypes`` are the alleles on each parent's two, and ``typed`` goes by the tube's id."""

    name: str
    position: int
    haplotypes: dict[Parent, tuple[str, str]]
    typed: dict[str, Typed]


class StrHaplotypes(Value):
    rows: tuple[StrRow, ...] = ()

    def at(self, position: int) -> StrRow | None:
        return next((row for row in self.rows if row.position == position), None)


@dataclass(frozen=True)
class StrTable:
    """Of one parent's haplotypes around the ``place`` that is tested.

    ``names`` are the two haplotypes', or None while it is not known which is which. ``chances`` are the tubes' cells in
    the place's own row, by id, and ``chance_of`` says of what they are.
    """

    found: StrHaplotypes
    parent: Parent
    place: str
    position: int
    names: tuple[str, str] | None
    chance_of: str
    chances: Mapping[str, str | Cell] = field(default_factory=dict)
    tones: tuple[Tone, Tone] = ("variant", "normal")

    def tables(self, tubes: Sequence[Tube], most_samples: int | None = None) -> Iterator[Table]:
        """In even parts of at most so many samples, beside the parents."""
        typed = [tube for tube in tubes if any(tube.id in row.typed for row in self.found.rows)]
        parents = [tube for parent in PARENTS for tube in typed if tube.role == parent]
        others = [tube for tube in typed if tube.role not in PARENTS]
        count = max(ceil(len(others) / most_samples), 1) if most_samples else 1
        size = ceil(len(others) / count)
        for number in range(count if typed else 0):
            yield self._table([*parents, *others[number * size : (number + 1) * size]], number == count - 1)

    def _table(self, tubes: Sequence[Tube], last: bool) -> Table:
        rows = [self._row(row, tubes) for row in self.found.rows]
        own: list[str | Cell] = [Cell(text=self.place, tone="caution"), "", ""]
        before = sum(row.position < self.position for row in self.found.rows)
        rows.insert(before, [*own, *(self.chances.get(tube.id, "") for tube in tubes)])
        names = self.names or ("First", "Second")
        return Table(
            columns=[
                f"{self.parent.capitalize()}'s STRs",
                *(f"{mark} {name}" for mark, name in zip(SURE, names, strict=True)),
                *(tube.label for tube in tubes),
            ],
            rows=rows,
            widths=[1.3, 1.1, 1.1, *(1.1 if tube.role in PARENTS else 1.45 for tube in tubes)],
            caption=self._caption() if last else "",
        )

    def _row(self, row: StrRow, tubes: Sequence[Tube]) -> list[str | Cell]:
        distance = f"{(row.position - self.position) / 1000:+,.0f} kb".replace("-", "−")
        haplotypes = [
            Cell(text=allele, tone=self._tone(n)) for n, allele in enumerate(row.haplotypes[self.parent])
        ]
        return [
            Cell(text=row.name, detail=distance),
            *haplotypes,
            *(self._cell(row.typed.get(tube.id)) for tube in tubes),
        ]

    def _tone(self, haplotype: int) -> Tone:
        tones: tuple[Tone, Tone] = self.tones if self.names else ("plain", "muted")
        return tones[haplotype]

    def _cell(self, typed: Typed | None) -> Cell:
        if typed is None:
            return Cell(text="")
        first = typed.support.get(self.parent, 0.5)
        haplotype, likelier = int(first < 0.5), max(first, 1 - first)
        for marks, odds in ((SURE, parameters.SURE_MARK), (WEAK, parameters.WEAK_MARK)):
            if likelier >= odds * (1 - likelier):
                return Cell(text=f"{marks[haplotype]} {typed.text}", tone=self._tone(haplotype))
        return Cell(text=typed.text)

    def _caption(self) -> str:
        unphased = "" if self.names else " It is not known which of the two is which."
        return (
            f"Alleles are paternal | maternal, or divided by / where that is not known. ADO is an allele that dropped "
            f"out, and brackets mark a faint or doubtful peak. ▲ and ▼ say which of the {self.parent}'s haplotypes "
            f"that marker shows by itself; a hollow mark is weak evidence.{unphased} The row “{self.place}” "
            f"has the chance {self.chance_of}, from all the evidence together."
        )
