"""How a cycle's report begins: whose it is, the answer, and what people decided."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from embryogui.analysis.registry import Registry
from embryogui.case.case import Case
from embryogui.case.conditions import INHERITANCE_NAMES, Condition
from embryogui.case.couple import named_couple
from embryogui.case.embryos import SAMPLE_TYPES, Biopsy, Cycle, named
from embryogui.laboratory.reports.decisions import decisions
from embryogui.laboratory.reports.outlook import outlook
from embryogui.laboratory.verdict.overview import Overview, as_table
from embryogui.laboratory.verdict.transfers import order_words
from embryogui.report.blocks import Block, Facts, Heading, Paragraph

_EARLIER_CYCLES = (
    "This report leaves out the embryos of earlier cycles. One that is still stored may come first."
)
_UNREPORTED = {
    "carrier_status": "Carrier status in PGT-M, as the patients wish. It plays no part in suitability.",
    "ploidy": "Screening of the chromosomes (PGT-A), as the patients wish. Suitability still follows it.",
}


def result(
    overview: Overview, cycle: Cycle | None, out_of_date: Sequence[str], registry: Registry
) -> Iterator[Block]:
    """``out_of_date`` has the titles of such results."""
    yield Facts(items=list(_facts(overview, cycle)))
    yield Heading(text="Result", level=1)
    if out_of_date:
        stale = ", ".join(out_of_date)
        yield Paragraph(text=f"Out of date, as an input or the method has changed: {stale}.", tone="caution")
    if not overview.embryos:
        yield from decisions(overview, registry)
        yield Paragraph(text="There are no embryos yet. The sections that follow have the family's results.")
        yield from outlook(overview.case, overview.verdicts.settings, registry, overview.disclosure)
        return
    yield Paragraph(text=overview.answer())
    # Above the embryos, which may fill the page.
    yield from decisions(overview, registry)
    yield as_table(overview.columns())
    if cycle and any(each.embryos for each in takewhile(lambda each: each != cycle, overview.case.cycles)):
        yield Paragraph(text=_EARLIER_CYCLES, tone="info")
    if len(overview.order) > 1:
        yield Heading(text="Order of transfer")
        first, *others = overview.order
        order = [named([first], "Embryo"), *(named([embryo]) for embryo in others)]
        yield Paragraph(text=", then ".join(order) + ".")
        yield Paragraph(text=order_words(overview.verdicts), tone="muted")


def collected(cycle: Cycle | None) -> str:
    return _span(biopsy.date for biopsy in _biopsies(cycle)) or "not recorded"


def _biopsies(cycle: Cycle | None) -> list[Biopsy]:
    return [biopsy for embryo in (cycle.embryos if cycle else ()) for biopsy in embryo.biopsies]


def _span(days: Iterable[datetime.date | None]) -> str:
    known = sorted(filter(None, days))
    return " to ".join(dict.fromkeys(map(datetime.date.isoformat, known[:1] + known[-1:])))


def _facts(overview: Overview, cycle: Cycle | None) -> Iterator[tuple[str, str]]:
    case = overview.case
    yield "Case", f"{case.code}, {cycle.name}" if cycle else case.code
    yield from zip(("Patient", "Partner"), (person.identified for person in named_couple(case)), strict=False)
    if case.donated:
        yield "From a donor", case.donation
    yield "Requested by", case.requester_of(cycle) or "Not recorded"
    if cycle:
        yield "Samples", _samples(cycle)
    for condition in case.conditions:
        yield "Tested for", _describe(condition, case)
    for indication in case.indications:
        if overview.disclosure.allows(indication.consent):
            yield "Tested for", indication.label
    if overview.embryos and overview.unreported:
        yield "Not reported", "\n".join(_UNREPORTED[name] for name in overview.unreported)


def _samples(cycle: Cycle) -> str:
    biopsies = _biopsies(cycle)
    types = dict.fromkeys(SAMPLE_TYPES[each.sample_type].lower() for each in biopsies if each.sample_type)
    taken, received = _span(each.date for each in biopsies), _span(each.received for each in biopsies)
    parts = (" and ".join(types), taken and f"collected {taken}", received and f"received {received}")
    return ", ".join(filter(None, parts)).capitalize() or "Not recorded"


def _provider(parent: str, case: Case) -> str:
    """With a donor, “Mother” or “Father” alone could be taken for the wrong person."""
    who = case.mother if parent == "mother" else case.father
    if who not in (case.patient, case.partner):
        return "Egg donor" if parent == "mother" else "Sperm donor"
    if case.donated and case.partner:
        return f"{parent.capitalize()} ({case.name_of(who)})"
    return parent.capitalize()


def _describe(condition: Condition, case: Case) -> str:
    variants = (
        f"{_provider(variant.parent, case)}: " + ", ".join(filter(None, (variant.hgvs, variant.label)))
        for variant in condition.variants
    )
    mode = INHERITANCE_NAMES[condition.inheritance]
    head = ", ".join(filter(None, (condition.label, condition.transcript, mode[0].lower() + mode[1:])))
    build = f" ({case.build})" if case.build else ""
    return "\n".join([head.replace("x-linked", "X-linked"), "; ".join(variants) + build])
