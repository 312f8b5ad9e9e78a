"""One page in plain words for the couple."""

from __future__ import annotations

from embryogui.case.grounds import Verdict
from embryogui.laboratory.verdict.overview import Overview
from embryogui.laboratory.verdict.verdicts import TONES
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Block, Bullets, Cell, Heading, Paragraph, Table

_MEANINGS: dict[Verdict, str] = {
    "suitable": "The tests found no reason against transfer.",
    "counselling": "Transfer is possible. Talk it through with your genetic counsellor first.",
    "untested": "No cells were taken from these embryos, so nothing is known of their genes or chromosomes.",
    "retest": "The tests gave no clear answer. Another biopsy or a further test may give one.",
    "not_suitable": "The tests found a reason against transfer.",
    "review": "The laboratory has still to review a result.",
    "pending": "The laboratory has not finished its analysis.",
}


def couple_summary(overview: Overview, settings: LaboratorySettings) -> list[Block]:
    case = overview.case
    verdicts = [(embryo.name, overview.verdicts.of(embryo)) for embryo in overview.embryos]
    rows: list[list[str | Cell]] = []
    for verdict, meaning in _MEANINGS.items():
        if group := [(name, found) for name, found in verdicts if found.verdict == verdict]:
            heading = Cell(text=group[0][1].words, tone=TONES[verdict])
            rows.append([heading, ", ".join(name for name, _ in group), meaning])
    looked_for = " and ".join(condition.label for condition in case.conditions)
    risk = settings.residual_risk
    return [
        Paragraph(
            text=f"This page explains the results for your {len(verdicts)} embryo{'s' * (len(verdicts) != 1)}. "
            + (
                f"The laboratory looked for the gene change in your family: {looked_for}. "
                if looked_for
                else ""
            )
            + "The tables in the full report show which tests each embryo had."
        ),
        Table(columns=["Result", "Embryos", "What it means"], rows=rows, widths=[3, 3, 5]),
        *(
            Paragraph(
                text=f"For {each.gene}, the laboratory did not look for the gene change. It only found which "
                f"grandparent's copy each embryo has. No result here says whether the {each.parent} has the change, "
                "or that an embryo has it. Ask for any test in pregnancy to be done in the same way."
            )
            for each in case.unread_genes
        ),
        Heading(text="What to keep in mind"),
        Bullets(
            items=[
                "No test is perfect. It reads a few cells, or traces of DNA, which may differ from the rest "
                "of the embryo."
                + (f" In this laboratory, about 1 result in {round(100 / risk):,} is wrong." if risk else ""),
                "If you become pregnant, we advise confirming the result with a test in pregnancy "
                "(chorionic villus sampling or amniocentesis).",
                "The tests look only for what this report names. They cannot rule out other conditions, and "
                "do not promise a pregnancy or a healthy child.",
                "The decision is yours. Your doctor or genetic counsellor will go through these results with you.",
            ]
        ),
    ]
