"""What the results mean, for the doctor who asked for them."""

from __future__ import annotations

from collections.abc import Iterator

from embryogui.analysis.registry import Registry
from embryogui.case.embryos import Cycle, named
from embryogui.laboratory.reports.decisions import comments
from embryogui.laboratory.verdict.overview import Overview
from embryogui.report.blocks import Block, Facts, Heading, Paragraph

# By the ``meaning`` of a cell. A result that speaks for itself has no note.
_NOTES = {
    "carrier": "Carrier: heterozygous, and not expected to be affected.",
    "x_linked_carrier": "Carrier of an X-linked condition: symptoms depend on X inactivation, which was not tested.",
    "carrier_status_unknown": "One parent's variant is excluded, and the other's is unresolved.",
    "raised_risk": "Variant present: it raises the risk, and is no diagnosis.",
    "low_risk": "Low risk: the variant could not be excluded outright. Offer prenatal diagnosis.",
    "probably_affected": "The variant is probably present (90% to 99.9%). That is too unsure to discard an embryo on.",
    "inconclusive": "Inconclusive: the data do not decide either way. This is not a normal result.",
    "no_result": "No result: no call can be relied on. This is not a normal result.",
    "in_doubt": "In doubt: the call may be wrong. Go by the embryo's suitability, which allows for that.",
    "mosaic": "Mosaic: an intermediate copy number in the biopsy, which the rest of the embryo may not share. "
    "Viotti et al. 2021 saw ongoing pregnancies in 19% to 43% of such transfers, by kind, against 52% for euploids; "
    "Capalbo et al. 2021 saw birth rates like those of euploids where under half of the cells had the change.",
    "lone_segment": "One segment gained or lost: a second biopsy often does not confirm this.",
}
_EXCLUSION = (
    "{gene} was tested by exclusion: the result says only whether an embryo has the haplotype of the grandparent who "
    "has the condition. Any prenatal test must be by exclusion too, since a direct test could disclose the status of "
    "the parent at risk."
)


def interpretation(overview: Overview, cycle: Cycle, registry: Registry) -> Iterator[Block]:
    settings = overview.verdicts.settings
    blocks = comments(overview, cycle)
    if notes := list(_notes(overview)):
        blocks.append(Facts(items=notes))
    if overview.embryos:
        blocks.append(Paragraph(text=_residual_risk(settings.residual_risk), tone="info"))
        for unread in overview.case.unread_genes:
            blocks.append(Paragraph(text=_EXCLUSION.format(gene=unread.gene), tone="caution"))
    if settings.wording:
        blocks.append(Paragraph(text=settings.wording))
    if overview.embryos:
        blocks.append(Paragraph(text=overview.policy(registry), tone="muted"))
    if blocks:
        yield Heading(text="Interpretation", level=1)
        yield from blocks


def _notes(overview: Overview) -> Iterator[tuple[str, str]]:
    columns = overview.clinical_columns()
    for meaning, note in _NOTES.items():
        places = []
        for column in columns:
            pairs = zip(overview.embryos, column.cells, strict=True)
            if names := named([embryo for embryo, cell in pairs if cell.meaning == meaning], "Embryo"):
                places.append(f"{column.title}: {names}" if len(columns) > 1 else names)
        if places:
            yield "\n".join(places), note


def _residual_risk(percent: float | None) -> str:
    stated = "This laboratory has not yet stated its residual risk of misdiagnosis."
    if percent:
        stated = f"This laboratory's residual risk of misdiagnosis is {percent:g}%."
    return (
        f"{stated} The probabilities in this report come from a model, and are not the test's whole error rate. "
        "Prenatal confirmation by chorionic villus sampling or amniocentesis is advised."
    )
