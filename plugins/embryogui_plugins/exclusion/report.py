"""Exclusion testing's section of the report, which is also its tab."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from embryogui.case import Build, Disclosure, having, risk_words
from embryogui.haplotyping.str_table import StrTable
from embryogui.haplotyping.tallies import tally_cell
from embryogui.report.blocks import Block, Bullets, Cell, Facts, Heading, Paragraph, Table
from embryogui_plugins.exclusion import parameters
from embryogui_plugins.exclusion.findings import status_cell
from embryogui_plugins.exclusion.inputs import Exclusion, Inputs
from embryogui_plugins.exclusion.results import Call, Result, Study

_SAMPLES_A_PAGE = 6
_METHOD = (
    "SNPs or STRs on both sides of the gene show which of the parent's two haplotypes came from which grandparent, "
    "and which each embryo has. Every sample is checked first. The variant itself is never looked for.",
    f"An embryo is excluded where its chance of that grandparent's haplotype is under {parameters.EXCLUDED:.1%}, and "
    f"not excluded over {parameters.NOT_EXCLUDED:.0%}. The chance is the mean of those at the gene's two ends.",
    "The test relies on the stated diagnosis and family ties. It cannot see a variant from any other grandparent.",
)


def section(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    return [
        *answer(inputs, result, disclosure),
        Heading(text="Method and limits", clinical=True),
        Bullets(items=_METHOD),
    ]


def for_review(inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure) -> list[Block]:
    blocks: list[Block] = []
    for exclusion, study in zip(inputs.exclusions, result.studies, strict=True):
        if calls := [call for call in study.calls if call.embryo == embryo]:
            blocks += [
                _embryos(calls, study, inputs, disclosure),
                *_key_snps(calls, exclusion, inputs),
                _facts(exclusion, study, result.build),
            ]
    return blocks


def answer(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    blocks: list[Block] = []
    for exclusion, study in zip(inputs.exclusions, result.studies, strict=True):
        blocks.append(Heading(text=exclusion.label))
        if calls := [call for call in study.calls if disclosure.covers(call.embryo)]:
            blocks += [_embryos(calls, study, inputs, disclosure), Paragraph(text=_meaning(exclusion))]
            blocks += _key_snps(calls, exclusion, inputs)
        else:
            blocks.append(_work_up(exclusion, study))
        blocks += [Paragraph(text=text, tone="caution") for text in inputs.texts(study.notes, disclosure)]
        blocks.append(_facts(exclusion, study, result.build))
        blocks += _haplotypes(exclusion, study, result.build, inputs, disclosure)
    return blocks


def _haplotypes(
    exclusion: Exclusion, study: Study, build: Build, inputs: Inputs, disclosure: Disclosure
) -> Iterator[Table]:
    """Only of the tubes that passed their checks: another's alleles would tell what is wrong with it."""
    tubes = [tube for tube in inputs.tubes if tube.id in study.used and disclosure.covers(tube.subject)]
    known = study.doubt is not None and study.doubt < parameters.EXCLUDED
    table = StrTable(
        study.strs,
        exclusion.parent,
        exclusion.gene,
        exclusion.gene_on(build).start,
        ("At risk", "Other") if known else None,
        f"that each embryo has the haplotype from {exclusion.kinship}",
        {tube: risk_words(call.risk) for call in study.calls if call.risk is not None for tube in call.tubes},
    )
    return table.tables(
        [tube for tube in tubes if disclosure.relatives or not tube.of_relative], _SAMPLES_A_PAGE
    )


def _meaning(exclusion: Exclusion) -> str:
    parent = exclusion.parent
    return (
        f"An excluded embryo does not have the copy of {exclusion.gene} that came from {exclusion.kinship}. One that "
        f"is not excluded has it, and so has the same chance of the condition as the {parent}. Neither result says "
        f"whether the {parent} has the variant."
    )


def _work_up(exclusion: Exclusion, study: Study) -> Paragraph:
    parent = exclusion.parent
    if study.doubt is None or study.doubt >= parameters.EXCLUDED:
        text = (
            f"Work-up: which of the {parent}'s haplotypes came from {exclusion.kinship} is not yet known. A sound "
            f"sample of each of the {parent}'s parents would help, as would more markers on both sides of the gene."
        )
        return Paragraph(text=text, tone="caution")
    text = (
        f"Work-up: the haplotype from {exclusion.kinship} is known, so embryos can be tested. Expect half of them to "
        "be excluded."
    )
    return Paragraph(text=text, tone="good")


def _embryos(calls: Sequence[Call], study: Study, inputs: Inputs, disclosure: Disclosure) -> Table:
    rows: list[list[str | Cell]] = []
    for call in calls:
        cell = status_cell(call.risk)
        doubted = having("doubt", (*call.messages, *study.notes))
        if doubted and disclosure.unreviewed and call.status == "excluded":
            cell = Cell(text="Excluded, in doubt", tone="caution")
        markers = "" if call.risk is None else "{} before, {} after".format(*call.markers)
        rows.append(
            [inputs.names[call.embryo], cell, markers, " ".join(inputs.texts(call.messages, disclosure))]
        )
    caption = "Markers are the informative SNPs and STRs with data, within 1 Mb of the gene's start."
    return Table(
        columns=["Embryo", "Result", "Markers", "Remarks"], rows=rows, widths=[2, 5, 3, 4], caption=caption
    )


def _key_snps(calls: Sequence[Call], exclusion: Exclusion, inputs: Inputs) -> list[Table]:
    rows: list[list[str | Cell]] = [
        [inputs.names[call.embryo], *(tally_cell(each, ("variant", "normal")) for each in call.key_snps)]
        for call in calls
        if call.key_snps
    ]
    near = f"{parameters.NEAR // 1000} kb"
    caption = (
        f"SNPs for the haplotype from {exclusion.kinship} : SNPs for the other. Each is an allele that the embryo "
        f"shows, and that only one of the {exclusion.parent}'s haplotypes could have given."
    )
    columns = ["Embryo", "Further before", f"{near} before the gene", f"{near} after it", "Further after"]
    return [Table(columns=columns, rows=rows, caption=caption)] if rows else []


def _facts(exclusion: Exclusion, study: Study, build: Build) -> Facts:
    chrom, start, end = exclusion.unread_on(build)
    return Facts(
        items=[
            (f"The {exclusion.parent}'s informative markers", "{} before, {} after".format(*study.markers)),
            (
                "Chance of reversed haplotypes",
                "Not known" if study.doubt is None else risk_words(study.doubt),
            ),
            ("Not read", f"{chrom}:{start:,}–{end:,} on {build}, which holds {exclusion.gene}"),
        ]
    )
