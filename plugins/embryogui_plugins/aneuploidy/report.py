"""The analysis's section of a report."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.analysis.runs import RunEvidence
from embryogui.case import Build, Disclosure
from embryogui.report.blocks import Block, Bullets, Heading, Paragraph, Table
from embryogui_plugins.aneuploidy import evidence, messages
from embryogui_plugins.aneuploidy.inputs import Inputs, Limits, Wording
from embryogui_plugins.aneuploidy.presenter import Presenter
from embryogui_plugins.aneuploidy.results import DepthCall, EmbryoResult, Result


def section(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    shown = Presenter(inputs, result, disclosure)
    if not shown.embryos:
        return []
    blocks: list[Block] = [shown.results()]
    if not any(embryo.assessed for embryo in shown.embryos):
        return blocks
    blocks += shown.remarks()
    if len(shown.plotted) > 1:
        blocks.append(Heading(text="All embryos"))
        blocks += evidence.heat_maps(shown, shown.plotted)
    if shown.plotted:
        blocks += [Heading(text="Each embryo"), Paragraph(text=evidence.PROFILE_KEY, tone="muted")]
    for pair in shown.plotted:
        blocks += [evidence.profile(shown, *pair), *evidence.haplotypes(shown, *pair)]
    if shown.measured:
        method = (
            "Depth in bins of about 1 Mb is corrected for GC content, mappability and the bias that the reference "
            "samples share, then segmented. Each segment is tested against the sample's own noise. X and Y are "
            "called on their own, without their pseudoautosomal regions."
        )
        blocks += [
            Heading(text="Quality"),
            evidence.quality_table(shown),
            Heading(text="Method and decision limits", clinical=True),
        ]
        blocks += [Paragraph(text=method), Paragraph(text=shown.limits())]
    blocks += [*_set_aside(shown), *_advice(shown)]
    return [*blocks, Heading(text="Not assessed", clinical=True), Bullets(items=list(shown.not_assessed()))]


def _set_aside(shown: Presenter) -> list[Block]:
    """The doctor must know what another biopsy showed, with or without the annex."""
    items = [
        f"{shown.name(embryo, each)}: {each.karyotype.status}. {shown.words(each)}."
        for embryo in shown.embryos
        for each in shown.measurements(embryo)
        if each.set_aside and each.called
    ]
    return (
        [Heading(text="Biopsies that were set aside", clinical=True), Bullets(items=items)] if items else []
    )


def _advice(shown: Presenter) -> list[Block]:
    """What the doctor must act on, and so must not lose with the annex."""
    said = [
        each
        for embryo in shown.embryos
        for each in embryo.messages
        if each.name == messages.RECURRING_ENDS.name
    ]
    advice = [Paragraph(text=text, tone="caution") for text in dict.fromkeys(shown.texts(said))]
    return [Heading(text="Advice for the parents", clinical=True), *advice] if advice else []


def for_review(inputs: Inputs, result: Result, embryo_id: str, disclosure: Disclosure) -> list[Block]:
    shown = Presenter(inputs, result, disclosure)
    blocks: list[Block] = []
    for embryo, measured in shown.measured:
        if embryo.id == embryo_id and measured.profile:
            blocks.append(evidence.profile(shown, embryo, measured))
            blocks.append(Paragraph(text=evidence.quality_line(shown, measured.quality), tone="muted"))
    return blocks


def for_run(
    calls: Mapping[str, DepthCall], limits: Limits, build: Build, disclosure: Disclosure
) -> RunEvidence:
    """Each sample is shown as an embryo is, by its read depth alone."""
    measured = {name: call.measured for name, call in calls.items()}
    samples = [
        EmbryoResult(id=name, karyotype=each.karyotype, measurements=(each,), messages=each.messages)
        for name, each in measured.items()
    ]
    inputs = Inputs(wording=Wording(embryos={name: name for name in calls}), settings=limits)
    shown = Presenter(inputs, Result(build=build, embryos=samples), disclosure)
    limited = [f"{name} ({limit})" for name, limit in evidence.limit_words(limits).items()]
    rows = [
        [shown.status(each), *evidence.limited_figures(shown, measured[each.id].quality), shown.finding(each)]
        for each in samples
    ]
    figures = evidence.heat_maps(shown, [pair for pair in shown.measured if pair[1].profile])
    return RunEvidence(Table(columns=["Result", *limited, "Finding"], rows=rows), figures)
