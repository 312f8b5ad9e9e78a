"""Linkage's tables, for the panel and the report alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from embryogui.case import ROLE_NAMES, Condition, Disclosure, Parent
from embryogui.case.findings import status_cell
from embryogui.report.blocks import Cell, Table
from embryogui_plugins.linkage.inputs import Inputs, Tube
from embryogui_plugins.linkage.method.status import Category
from embryogui_plugins.linkage.remarks import disclosed, title
from embryogui_plugins.linkage.results import ConditionResult, EmbryoCall, Evidence, ParentCall

CATEGORY_WORDS: dict[Category, str] = {
    "normal": "Normal",
    "normal_risk": "Normal, at risk",
    "risk": "Risk",
    "disease_risk": "Disease, at risk",
    "disease_carrying": "Disease-carrying",
    "no_result": "No result",
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def chance(p: float) -> str:
    """Below one in a million, the model's figure says more about the model than about the embryo."""
    if p < 1e-6:
        return "<10⁻⁶"
    if p < 0.001:
        digits, exponent = f"{p:.1e}".split("e")
        return f"{digits}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
    return ">0.999" if p > 0.999 else f"{p:.3f}"


def condition_of(inputs: Inputs, result: ConditionResult) -> Condition:
    return next(condition for condition in inputs.conditions if condition.id == result.condition)


def may_detail(embryo: EmbryoCall, condition: Condition, disclosure: Disclosure) -> bool:
    """A probability or a track would show a healthy embryo to be a carrier."""
    recessive = condition.inheritance in ("AR", "XLR")
    return disclosure.carrier_status or not recessive or embryo.status == "affected"


def visible_tubes(inputs: Inputs, result: ConditionResult, disclosure: Disclosure) -> list[Tube]:
    """The tubes whose genotypes may be shown."""
    condition, tubes = condition_of(inputs, result), {tube.id: tube for tube in inputs.tubes}
    hidden = {embryo.embryo for embryo in result.embryos if not may_detail(embryo, condition, disclosure)}
    secret = {c.tube for c in result.samples if c.flag and c.flag not in disclosed([c.flag], disclosure)}
    return [
        tube
        for tube in map(tubes.__getitem__, result.evidence.tubes)
        if tube.subject not in hidden
        and tube.id not in secret
        and (disclosure.relatives or not _is_relative(tube))
    ]


def _is_relative(tube: Tube) -> bool:
    return tube.role == "child" or "grand" in tube.role


def _status(embryo: EmbryoCall, condition: Condition, disclosure: Disclosure) -> Cell:
    sex = embryo.sex.capitalize() if embryo.sex != "unknown" and disclosure.shows_sex(medical=True) else ""
    return status_cell(embryo.status, condition, disclosure, sex)


def _call(call: ParentCall) -> Cell:
    if call.p is None or call.error is None:
        return Cell(text="No result", tone="muted")
    return Cell(text=CATEGORY_WORDS[call.category], detail=f"P {chance(call.p)} · error {chance(call.error)}")


def embryo_table(condition: Condition, embryos: Sequence[EmbryoCall], disclosure: Disclosure) -> Table:
    parents = [variant.parent for variant in condition.variants]
    rows = []
    for embryo in embryos:
        cells: list[str | Cell] = [embryo.name, _status(embryo, condition, disclosure)]
        for call in map(embryo.calls.__getitem__, parents):
            shown = may_detail(embryo, condition, disclosure)
            cells.append(_call(call) if shown else Cell(text="Not disclosed", tone="muted"))
            cells.append(f"{call.markers[0]} | {call.markers[1]}" if call.p is not None else "")
        flags, notes = (
            list(dict.fromkeys(map(title, disclosed(each, disclosure))))
            for each in (embryo.flags, embryo.notes)
        )
        cells.append(
            Cell(text="; ".join(flags), tone="caution", detail="; ".join(notes))
            if flags
            else "; ".join(notes)
        )
        rows.append(cells)
    columns = [column for parent in parents for column in (f"{parent.capitalize()}'s variant", "SNPs")]
    return Table(
        columns=["Embryo", "Status", *columns, "Remarks"],
        rows=rows,
        widths=[1.1, 1.8, *[2.5, 1.2] * len(parents), 2.2],
        caption="P is the chance of carrying that parent's variant, and error the chance that the likelier answer "
        "is wrong. SNPs are the informative sites within 1 Mb before | after the variant.",
    )


def phase_table(inputs: Inputs, result: ConditionResult, disclosure: Disclosure) -> Table:
    labels = {tube.id: tube.label for tube in visible_tubes(inputs, result, disclosure)}
    rows = []
    for phase in result.phases:
        sources = list(dict.fromkeys(labels.get(source, "other samples") for source in phase.sources))
        settled = (
            Cell(text="Settled", tone="good") if phase.settled else Cell(text="Not settled", tone="caution")
        )
        rows.append(
            [
                phase.parent.capitalize(),
                settled.replace(detail=f"error {chance(phase.doubt)}"),
                f"{phase.markers[0]} | {phase.markers[1]}",
                ", ".join(sources) or "–",
            ]
        )
    return Table(
        columns=["Parent", "Phase", "Informative SNPs", "Shown by"], rows=rows, widths=[1, 1.6, 1.6, 4]
    )


def sample_table(inputs: Inputs, result: ConditionResult, disclosure: Disclosure) -> Table:
    """A row for each of the inputs' tubes, in their order."""
    checks = {check.tube: check for check in result.samples}
    reasons = {each.what: each.reason for each in inputs.settings.excluded_samples}
    rows: list[list[str | Cell]] = []
    for tube in inputs.tubes:
        figures, check = [""] * 5, checks.get(tube.id)
        assessment = Cell(
            text="Excluded" if tube.id in reasons else "Not used",
            tone="muted",
            detail=reasons.get(tube.id, ""),
        )
        if check:
            flags = disclosed([check.flag] if check.flag else [], disclosure)
            assessment = (
                Cell(text=title(flags[0]), tone="caution") if flags else Cell(text="Passed", tone="good")
            )
            rates = (check.call_rate, check.dropout, check.false_alleles, check.mendelian_errors)
            if not check.flag or check.flag in flags:
                figures = ["–" if check.depth is None else f"{check.depth:.1f}×"]
                figures += ["–" if rate is None else f"{rate:.1%}" for rate in rates]
        name = Cell(text=tube.label, detail=tube.name * (tube.name.casefold() != tube.label.casefold()))
        named = disclosure.relatives or not _is_relative(tube)
        rows.append([name if named else "Withheld", ROLE_NAMES[tube.role], *figures, assessment])
    return Table(
        columns=[
            "Sample",
            "Role",
            "Depth",
            "Call rate",
            "Dropout",
            "False alleles",
            "Mendelian errors",
            "Checks",
        ],
        rows=rows,
        widths=[1.9, 1.4, 0.9, 1, 1.1, 1, 1.3, 2.4],
    )


def comparison_table(condition: Condition, result: ConditionResult, disclosure: Disclosure) -> Table:
    def cell(embryo: EmbryoCall) -> Cell:
        chances = (
            f"{parent} {'–' if call.p is None else chance(call.p)}" for parent, call in embryo.calls.items()
        )
        detail = ", ".join(chances) if may_detail(embryo, condition, disclosure) else ""
        return _status(embryo, condition, disclosure).replace(detail=detail)

    versions = [result.embryos, *(each.embryos for each in result.comparisons)]
    return Table(
        columns=["Embryo", "All samples", *(f"Without {each.without}" for each in result.comparisons)],
        rows=[[calls[0].name, *map(cell, calls)] for calls in zip(*versions, strict=True)],
    )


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

    def __init__(self, condition: Condition, evidence: Evidence, tubes: Sequence[Tube]) -> None:
        self._condition, self._evidence = condition, evidence
        self._rows = [evidence.tubes.index(tube.id) for tube in tubes]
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

    def _row(self, site: int) -> list[str]:
        evidence, position = self._evidence, int(self._evidence.positions[site])
        name = f"{self._condition.chrom}:{position}"
        for number, variant in enumerate(self._condition.variants):
            if variant.position == position:
                counts = evidence.variant_reads[self._rows, number].tolist()
                reads = [
                    _reads(
                        (variant.ref, variant.alt) if len(variant.ref + variant.alt) < 6 else ("ref", "alt"),
                        each,
                    )
                    or "–"
                    for each in counts
                ]
                return [name, f"{variant.ref}>{variant.alt}" * bool(variant.ref), "The variant", *reads]
        parents: tuple[Parent, Parent] = ("father", "mother")
        whose = [
            parent.capitalize()
            for parent, flags in zip(parents, evidence.informative, strict=True)
            if flags[site]
        ]
        alleles = "/".join(map(chr, evidence.alleles[:, site]))
        return [name, alleles, "".join(whose), *(reads_text(evidence, row, site) for row in self._rows)]
