"""Linkage's tables, for the panel and the report alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from embryogui.case import Condition, Parent, Tube, Variant, having
from embryogui.report.blocks import Cell, Table
from embryogui_plugins.linkage.method.status import Category
from embryogui_plugins.linkage.results import ConditionResult, EmbryoCall, Evidence, ParentCall
from embryogui_plugins.linkage.view import View

CATEGORY_WORDS: dict[Category, str] = {
    "normal": "Normal",
    "normal_risk": "Normal, at risk",
    "risk": "Risk",
    "disease_risk": "Disease, at risk",
    "disease_carrying": "Disease-carrying",
    "no_result": "No result",
}
# A power of ten. One less a chance near one has no more digits.
_LOWEST_COMPARED = -15
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def chance(p: float, lowest: int = -6) -> str:
    """Below one in a million, the model's figure says more about the model than about the embryo."""
    if p < 10.0**lowest:
        return f"<10{str(lowest).translate(_SUPERSCRIPTS)}"
    if p < 0.001:
        digits, exponent = f"{p:.1e}".split("e")
        return f"{digits}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
    return ">0.999" if p > 0.999 else f"{p:.3f}"


def _status(view: View, embryo: EmbryoCall) -> Cell:
    cell = view.status_cell(embryo)
    return cell.replace(detail=". ".join(filter(None, (view.sex_of(embryo), cell.detail))))


def _call(view: View, call: ParentCall) -> Cell:
    if call.p is None or call.error is None:
        return Cell(text="No result", tone="muted")
    if not view.disclosure.relatives:
        # The exact figure follows how well a relative's stated status fits.
        return Cell(text=CATEGORY_WORDS[call.category])
    return Cell(text=CATEGORY_WORDS[call.category], detail=f"P {chance(call.p)} · error {chance(call.error)}")


def _remarks(view: View, embryo: EmbryoCall) -> Cell:
    shown = view.messages_of(embryo)
    if embryo.status != "inconclusive":
        shown += having("doubt", view.family_messages)
    grave = "; ".join(dict.fromkeys(each.title for each in shown if each.consequence != "remark"))
    slight = "; ".join(dict.fromkeys(each.title for each in shown if each.consequence == "remark"))
    return Cell(text=grave, tone="caution", detail=slight) if grave else Cell(text=slight)


def _each_side(markers: tuple[int, int]) -> str:
    return f"{markers[0]} before, {markers[1]} after"


def embryo_table(view: View) -> Table:
    parents = [variant.parent for variant in view.condition.variants] if view.shows_evidence else []
    rows = []
    for embryo in view.result.embryos:
        cells: list[str | Cell] = [view.names[embryo.embryo], _status(view, embryo)]
        for parent in parents:
            call = ParentCall(p=None) if view.is_masked(embryo) else embryo.calls[parent]
            cells.append(_call(view, call))
            cells.append(_each_side(call.markers) if call.p is not None else "")
        rows.append([*cells, _remarks(view, embryo)])
    columns = [column for parent in parents for column in (f"{parent.capitalize()}'s variant", "Markers")]
    caption = "Markers are the informative ones within 1 Mb before and after the variant."
    if view.disclosure.relatives:
        caption = (
            "P is the chance of carrying that parent's variant, and error the chance that the likelier answer "
            f"is wrong. {caption}"
        )
    return Table(
        columns=["Embryo", "Status", *columns, "Remarks"],
        rows=rows,
        widths=[1.1, 1.8, *[2.3, 1.5] * len(parents), 2.2],
        caption=caption if parents else "",
    )


def phase_table(view: View) -> Table:
    """Which samples show the phase, and how surely, tells of their status."""
    detailed = view.shows_evidence and view.disclosure.relatives
    rows = []
    for phase in view.result.phases:
        settled = (
            Cell(text="Settled", tone="good") if phase.settled else Cell(text="Not settled", tone="caution")
        )
        row: list[str | Cell] = [phase.parent.capitalize(), settled]
        if detailed:
            row[1] = settled.replace(detail=f"error {chance(phase.doubt)}")
            sources = [tube.label for tube in view.tubes if tube.id in phase.sources]
            if phase.long_reads:
                sources.insert(0, f"The {phase.parent}'s long reads")
            row += [_each_side(phase.markers), ", ".join(sources) or "–"]
        rows.append(row)
    if not detailed:
        return Table(columns=["Parent", "Phase"], rows=rows, widths=[1, 7.2])
    return Table(
        columns=["Parent", "Phase", "Informative markers", "Shown by"], rows=rows, widths=[1, 1.6, 1.6, 4]
    )


def comparison_table(view: View) -> Table:
    """Modes are compared with each other, so their errors are given however small they are."""
    comparisons = view.result.comparisons
    versions = [view.result.embryos, *(each.embryos for each in comparisons)]
    return Table(
        columns=["Embryo", "All samples", *(f"Without {each.without}" for each in comparisons)],
        rows=[
            [view.names[calls[0].embryo], *_compared(view, calls)] for calls in zip(*versions, strict=True)
        ],
        caption="The error is the model's chance that the likelier answer is wrong, for the less certain parent. "
        "Rank 1 is the embryo's surest mode. Errors below 10⁻⁶ serve only to rank the modes, "
        "as handling errs far more often.",
    )


def _compared(view: View, modes: Sequence[EmbryoCall]) -> Iterator[Cell]:
    errors = []
    for embryo in modes:
        known = [call.error for call in embryo.calls.values() if call.error is not None]
        shown = known and view.shows_evidence and not view.is_masked(embryo)
        errors.append(max(*known, 10.0**_LOWEST_COMPARED / 2) if shown else None)
    for embryo, error in zip(modes, errors, strict=True):
        if error is None:
            yield _status(view, embryo)
        else:
            rank = 1 + sum(other is not None and other < error for other in errors)
            detail = f"Error {chance(error, _LOWEST_COMPARED)} · rank {rank}"
            yield view.status_cell(embryo).replace(detail=detail)


def reads_text(evidence: Evidence, row: int, site: int) -> str:
    """One tube's reads of each allele at a site, or its call."""
    ref, alt = map(chr, evidence.alleles[:, site])
    calls = {0: ref + ref, 1: ref + alt, 2: alt + alt, 3: "not listed"}
    reads = evidence.ref_reads[row, site], evidence.alt_reads[row, site]
    return _reads((ref, alt), reads) or calls.get(int(evidence.calls[row, site]), "–")


def _reads(alleles: Sequence[str], counts: Sequence[int]) -> str:
    return " ".join(f"{allele}{count}" for allele, count in zip(alleles, counts, strict=True) if count)


class SiteRows(Sequence[list[str]]):
    """The site table. Its rows are made on demand, as there may be 50,000 of 30 cells."""

    def __init__(self, condition: Condition, result: ConditionResult, tubes: Sequence[Tube]) -> None:
        self._condition, self._evidence, self._strs, self._tubes = (
            condition,
            result.evidence,
            result.strs,
            tubes,
        )
        self._rows = [result.evidence.tubes.index(tube.id) for tube in tubes]
        self.columns = ["Site", "Alleles", "Informative for", *(tube.label for tube in tubes)]
        self._last: tuple[int, list[str]] = (-1, [])

    def __len__(self) -> int:
        return len(self._evidence.positions)

    def __iter__(self) -> Iterator[list[str]]:
        return map(self._row, range(len(self)))

    def __getitem__(self, site: Any) -> Any:
        if isinstance(site, slice):
            return [self._row(each) for each in range(len(self))[site]]
        if site != self._last[0]:
            self._last = site, self._row(site)
        return self._last[1]

    def of_variant(self, variant: Variant) -> list[str]:
        """Each tube's reads."""
        counts = self._evidence.variant_reads[self._rows, self._condition.variants.index(variant)].tolist()
        alleles = (variant.ref, variant.alt) if len(variant.ref + variant.alt) < 6 else ("ref", "alt")
        return [_reads(alleles, each) or "–" for each in counts]

    def _row(self, site: int) -> list[str]:
        evidence, position = self._evidence, int(self._evidence.positions[site])
        name = f"{self._condition.chrom}:{position}"
        for variant in self._condition.variants:
            if variant.position == position:
                alleles = f"{variant.ref}>{variant.alt}" if variant.ref else ""
                return [name, alleles, "The variant", *self.of_variant(variant)]
        parents: tuple[Parent, Parent] = ("father", "mother")
        whose = [
            parent.capitalize()
            for parent, flags in zip(parents, evidence.informative, strict=True)
            if flags[site]
        ]
        if row := self._strs.at(position):
            typed = (row.typed[tube.id].text if tube.id in row.typed else "–" for tube in self._tubes)
            return [name, row.name, ", ".join(whose), *typed]
        alleles = "/".join(map(chr, evidence.alleles[:, site]))
        return [name, alleles, "".join(whose), *(reads_text(evidence, row, site) for row in self._rows)]
