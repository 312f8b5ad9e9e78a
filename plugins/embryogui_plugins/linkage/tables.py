"""Linkage's tables, for the panel and the report alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from embryogui.case import ROLE_NAMES, Condition, Parent, Sample, Tube, having
from embryogui.report.blocks import Cell, Table
from embryogui_plugins.linkage import messages
from embryogui_plugins.linkage.method.status import Category
from embryogui_plugins.linkage.results import EmbryoCall, Evidence, ParentCall, SampleCheck
from embryogui_plugins.linkage.view import View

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


def embryo_table(view: View) -> Table:
    parents = [variant.parent for variant in view.condition.variants] if view.shows_evidence else []
    rows = []
    for embryo in view.result.embryos:
        cells: list[str | Cell] = [view.names[embryo.embryo], _status(view, embryo)]
        for parent in parents:
            call = ParentCall(p=None) if view.is_masked(embryo) else embryo.calls[parent]
            cells.append(_call(view, call))
            cells.append(f"{call.markers[0]} | {call.markers[1]}" if call.p is not None else "")
        rows.append([*cells, _remarks(view, embryo)])
    columns = [column for parent in parents for column in (f"{parent.capitalize()}'s variant", "SNPs")]
    caption = "SNPs are the informative sites within 1 Mb before | after the variant."
    if view.disclosure.relatives:
        caption = (
            "P is the chance of carrying that parent's variant, and error the chance that the likelier answer "
            f"is wrong. {caption}"
        )
    return Table(
        columns=["Embryo", "Status", *columns, "Remarks"],
        rows=rows,
        widths=[1.1, 1.8, *[2.5, 1.2] * len(parents), 2.2],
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
            row += [f"{phase.markers[0]} | {phase.markers[1]}", ", ".join(sources) or "–"]
        rows.append(row)
    if not detailed:
        return Table(columns=["Parent", "Phase"], rows=rows, widths=[1, 7.2])
    return Table(
        columns=["Parent", "Phase", "Informative SNPs", "Shown by"], rows=rows, widths=[1, 1.6, 1.6, 4]
    )


def listed_samples(view: View) -> list[tuple[Tube, Sample]]:
    """The rows of ``sample_table``."""
    return [(tube, sample) for tube in view.inputs.tubes if view.may_name(tube) for sample in tube.samples]


def _sample_name(view: View, tube: Tube, sample: Sample) -> Cell:
    """A sample's or a file's name may hold a donor's, and a file's may hold anyone's."""
    inside = view.disclosure.parentage
    details = []
    if sample.name.casefold() != tube.label.casefold() and (
        inside or not view.inputs.donors or tube.of_embryo
    ):
        details.append(sample.name)
    if len(tube.samples) > 1:
        details.append(view.names[sample.file] if inside else f"file {tube.samples.index(sample) + 1}")
    return Cell(text=tube.label, detail=", ".join(details))


def _checks(view: View, tube: Tube, sample: Sample, check: SampleCheck | None) -> Cell:
    for exclusion in view.inputs.settings.excluded_samples:
        if exclusion.what == sample.id:
            return Cell(text="Excluded", tone="muted", detail=exclusion.reason)
    unused = view.whole.unused.get(sample.id) or view.result.unused.get(tube.id)
    if tube.id in view.masked_tubes and check:
        unused = messages.UNUSED_WITHHELD()
    elif check and check.flag:
        return Cell(text=check.flag.title, tone="caution")
    if unused:
        return Cell(text=unused.title, tone="muted", detail=view.text(unused))
    if check is None:
        return Cell(text="Not used", tone="muted")
    return Cell(
        text="Passed", tone="good", detail="Files not compared" if tube.id in view.whole.uncompared else ""
    )


def sample_table(view: View) -> Table:
    """A tube's figures are of its files together, and stand beside the first that was used."""
    checks = {check.tube: check for check in view.result.samples}
    headings = ["Depth", "Call rate", "Dropout", "False alleles", "Mendelian errors"]
    widths = [0.9, 1, 1.1, 1, 1.3]
    if not view.shows_evidence:
        headings, widths = [], []
    rows: list[list[str | Cell]] = []
    for tube, sample in listed_samples(view):
        check = checks.get(tube.id)
        first = next((each for each in tube.samples if each.id not in view.whole.unused), None)
        figures = [""] * len(headings)
        if headings and check and sample == first and tube.id not in view.masked_tubes:
            rates = (check.call_rate, check.dropout, check.false_alleles, check.mendelian_errors)
            figures = ["–" if check.depth is None else f"{check.depth:.1f}×"]
            figures += ["–" if rate is None else f"{rate:.1%}" for rate in rates]
        name = _sample_name(view, tube, sample)
        rows.append([name, ROLE_NAMES[tube.role], *figures, _checks(view, tube, sample, check)])
    return Table(columns=["Sample", "Role", *headings, "Checks"], rows=rows, widths=[1.9, 1.4, *widths, 2.4])


def comparison_table(view: View) -> Table:
    def cell(embryo: EmbryoCall) -> Cell:
        if view.is_masked(embryo) or not view.shows_evidence:
            return _status(view, embryo)
        chances = (
            f"{parent} {'–' if call.p is None else chance(call.p)}" for parent, call in embryo.calls.items()
        )
        return view.status_cell(embryo).replace(detail=", ".join(chances))

    comparisons = view.result.comparisons
    versions = [view.result.embryos, *(each.embryos for each in comparisons)]
    return Table(
        columns=["Embryo", "All samples", *(f"Without {each.without}" for each in comparisons)],
        rows=[[view.names[calls[0].embryo], *map(cell, calls)] for calls in zip(*versions, strict=True)],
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
                return [name, f"{variant.ref}>{variant.alt}" if variant.ref else "", "The variant", *reads]
        parents: tuple[Parent, Parent] = ("father", "mother")
        whose = [
            parent.capitalize()
            for parent, flags in zip(parents, evidence.informative, strict=True)
            if flags[site]
        ]
        alleles = "/".join(map(chr, evidence.alleles[:, site]))
        return [name, alleles, "".join(whose), *(reads_text(evidence, row, site) for row in self._rows)]
