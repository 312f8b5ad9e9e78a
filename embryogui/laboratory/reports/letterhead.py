"""The laboratory's paper."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case.case import Case
from embryogui.case.couple import named_couple
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Block, Paragraph
from embryogui.report.document import Report

SIMULATED = "Simulated data. This case describes no real people or embryos."


def letterhead(
    title: str, blocks: Sequence[Block], settings: LaboratorySettings, case: Case | None = None
) -> Report:
    """Any report, with the case's identifiers on every page."""
    identity = (
        "  ·  ".join([f"Case {case.code}", *(each.identified for each in named_couple(case))]) if case else ""
    )
    notice = [Paragraph(text=SIMULATED, tone="info")] if case and case.simulated else []
    return Report(
        title=title,
        blocks=[*notice, *blocks],
        identity=identity,
        laboratory=settings.name,
        laboratory_details="\n".join(
            filter(None, (settings.address, settings.contact, settings.accreditation))
        ),
        logo=settings.logo,
        paper=settings.paper,
    )
