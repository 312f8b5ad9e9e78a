"""What people have decided about a case's results, or have yet to, for the report's first page."""

from __future__ import annotations

from collections.abc import Iterator

from embryogui.case.case import Case
from embryogui.case.tubes import names_in
from embryogui.laboratory.doubts import Question
from embryogui.laboratory.overview import Overview
from embryogui.report.blocks import Block, Cell, Table


def decisions(overview: Overview) -> Iterator[Block]:
    """A doubt that consent hides is left out with its answer, whose reason would tell it."""
    case, verdicts, disclosure = overview.case, overview.verdicts, overview.disclosure
    names = names_in(case)
    rows: list[list[str | Cell]] = []
    blocking = verdicts.open_doubts
    for doubt in verdicts.doubts:
        if (doubt.answer or doubt in blocking) and disclosure.allows(*doubt.message.consent):
            rows.append([embryos_of(doubt, case), doubt.message.text(disclosure, names), answer_cell(doubt)])
    for embryo in case.embryos:
        for number, biopsy in enumerate(embryo.biopsies, 1):
            if biopsy.id == embryo.accepted_biopsy:
                # Typed words may speak of either.
                reason = embryo.resolution if disclosure.allows("ploidy", "carrier_status") else ""
                chosen = Cell(text=f"The laboratory stands by biopsy {number}", detail=reason)
                rows.append([embryo.name, "It was biopsied more than once.", chosen])
    if rows:
        yield Table(columns=["Embryos", "Point for review", "Decision"], rows=rows, widths=[2, 6, 5])


def embryos_of(doubt: Question, case: Case) -> str:
    if len(doubt.embryos) == len(case.embryos) > 1:
        return "All"
    return ", ".join(map(case.name_of, doubt.embryos))


def answer_cell(doubt: Question) -> Cell:
    if (answer := doubt.answer) is None:
        return Cell(text="Not answered yet", tone="caution")
    decision = "Doubt accepted" if answer.accepted else "Doubt overruled"
    return Cell(text=f"{decision} by {answer.by}, {answer.on}", detail=answer.reason)
