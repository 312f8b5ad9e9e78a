"""The report's account of a case's samples and other inputs."""

from __future__ import annotations

from collections.abc import Iterator

from embryogui.analysis.accounting import SampleUse
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import SAMPLE_TYPES
from embryogui.case.messages import disclosed
from embryogui.case.roles import ROLE_NAMES
from embryogui.case.samples import DataFile
from embryogui.case.tubes import Tube, names_in
from embryogui.laboratory.verdict.overview import Overview
from embryogui.report.blocks import Block, Bullets, Cell, Heading, Table


def samples_section(overview: Overview) -> Iterator[Block]:
    case, disclosure, account = overview.case, overview.disclosure, overview.verdicts.account
    biopsies = {biopsy.id: biopsy for embryo in case.embryos for biopsy in embryo.biopsies}
    names = names_in(case)
    uses: dict[tuple[str, ...], list[Cell]] = {}
    for use in account.samples:
        if not disclosure.covers(use.tube.subject):
            continue
        biopsy = biopsies.get(use.tube.id)
        record = (
            (biopsy.tube, str(biopsy.date or ""), biopsy.operator, biopsy.witness) if biopsy else ("",) * 4
        )
        if unnamed := _unnamed(use.tube, case, disclosure):
            uses.setdefault(("Withheld", unnamed, "Withheld", *record), [])
        else:
            role = (
                SAMPLE_TYPES[biopsy.sample_type]
                if biopsy and biopsy.sample_type
                else ROLE_NAMES[use.tube.role]
            )
            row = (case.name_of(use.tube.subject), role, use.sample.name, *record)
            uses.setdefault(row, []).append(use_cell(use, names, disclosure))
    columns = ["Whose", "Role", "Sample", "Tube ID", "Biopsy date", "Operator", "Witness", "Use"]
    yield Table(columns=columns, rows=[[*row, _together(cells)] for row, cells in uses.items()])
    if others := disclosed(account.others, disclosure):
        yield Heading(text="Other inputs that were not used")
        yield Bullets(items=[message.text(disclosure, names) for message in others])


def use_cell(use: SampleUse, names: dict[str, str], disclosure: Disclosure) -> Cell:
    if use.reason:
        shown = disclosure.allows(*use.reason.consent)
        return Cell(
            text="Not used", tone="caution", detail=use.reason.text(disclosure, names) if shown else ""
        )
    if use.awaiting:
        return Cell(text="To be analysed", tone="muted", detail=", ".join(use.awaiting))
    return Cell(text="Used", detail=", ".join(use.used_by))


def _together(cells: list[Cell]) -> Cell:
    """One cell for a sample that is in several files."""
    unused = [cell for cell in cells if cell.tone == "caution"]
    if not unused:
        return Cell(text=" / ".join(dict.fromkeys(cell.text for cell in cells)))
    text = "Not used" if len(unused) == len(cells) else f"Not used in {len(unused)} of {len(cells)} files"
    return Cell(
        text=text, tone="caution", detail=" ".join(dict.fromkeys(cell.detail for cell in unused)).strip()
    )


def printed_name(file: DataFile, overview: Overview) -> str:
    """A file that holds only donors or withheld relatives is likely to be named after them."""
    tubes = [use.tube for use in overview.verdicts.account.samples if use.sample.file == file.id]
    unnamed = [_unnamed(tube, overview.case, overview.disclosure) for tube in tubes]
    return f"A {unnamed[0].lower()}'s file" if unnamed and all(unnamed) else file.name


def _unnamed(tube: Tube, case: Case, disclosure: Disclosure) -> str:
    """What stands for someone who may not be named."""
    if tube.subject in {case.mother, case.father} - {case.patient, case.partner}:
        return "Donor"
    return "Relative" if tube.of_relative and not disclosure.relatives else ""
