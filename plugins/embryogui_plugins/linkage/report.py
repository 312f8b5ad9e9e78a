"""Linkage's section of the report: the embryos' calls or, before there are any, the family's work-up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from embryogui.case import INHERITANCE_NAMES, ORIGIN_NAMES, Build, Condition, Disclosure, disclosed, having
from embryogui.case.findings import CarrierStatus
from embryogui.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph
from embryogui_plugins.linkage import parameters, tables
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.marker_table import SAMPLES_A_PAGE, marker_tables
from embryogui_plugins.linkage.next_sample import most_helpful
from embryogui_plugins.linkage.plot_data import locus_plot
from embryogui_plugins.linkage.results import EmbryoCall, Result
from embryogui_plugins.linkage.sample_table import sample_table
from embryogui_plugins.linkage.view import View, views_of

_FIGURES = "embryogui_plugins.linkage.figures"
_LANES_A_PAGE, _BARS_A_PAGE = 10, 40
# Pixels: of a figure's key, title, genes and axis, of one bar, and of one track.
_FRAME, _BAR, _TRACK = 170, 18, 72
NO_EVIDENCE = "Each embryo's evidence is left out, as it would show carrier status or sex."
_METHOD = (
    "SNPs or STRs around the variant were followed through the family with one hidden Markov model of all its meioses, "
    "which allows for crossovers, allele dropout, false alleles and uncertain phase, with rates estimated for each "
    "sample. Direct tests of the variant count as evidence that can drop out. Before any call, each sample was "
    "weighed against being another family's, contaminated, failed, or trisomic, monosomic or uniparental at the "
    "locus. The categories follow Xiong et al., “Bayesian model for accurate MARSALA”."
)
_LIMITS = (
    "P below 10⁻⁴ is normal; to 0.1, normal at risk; to 0.6, risk; to 0.9, disease at risk; above, "
    "disease-carrying. Only normal clears a variant and only disease-carrying establishes it."
)
_OF_STRS = (
    "STRs were weighed with their stutter, drop-in, null alleles and mutations. With few of them, a third copy or "
    "contamination can hide behind shared alleles and dropout."
)
_LIMITATIONS = (
    "The probabilities are the model's. They are not the test's whole error rate, which includes errors of "
    "labelling and handling. Prenatal confirmation is advised.",
    "Two siblings' tubes that were exchanged with each other cannot be detected.",
    "Only the stated variants were tested. A biopsy may differ from the rest of its embryo.",
    "A relative's stated status is taken as true unless the reads or the direct tests oppose it.",
    "An extra copy of the same haplotype, and low contamination, can be missed in thin data or array calls.",
)


def report_title(inputs: Inputs) -> str:
    return "PGT-M by linkage" if inputs.embryos else "PGT-M work-up"


def headline(view: View) -> str:
    result = view.result
    if not result.embryos:
        if having("stop", result.notes):
            return "Work-up: no result."
        open_ = [f"the {phase.parent}" for phase in result.phases if not phase.settled]
        if open_:
            return f"Work-up: the haplotype with the variant is not yet known for {' or '.join(open_)}."
        return "Work-up: the haplotype with the variant is known, so embryos can be tested by linkage."
    statuses = sorted(result.embryos, key=lambda embryo: get_args(CarrierStatus).index(embryo.status))
    words_of_each = (view.status_cell(embryo).text for embryo in statuses)
    counts = Counter("Low risk" if words.startswith("Low risk") else words for words in words_of_each)
    listed = " · ".join(f"{count} {words[0].lower()}{words[1:]}" for words, count in counts.items())
    return f"{len(statuses)} {'embryo' if len(statuses) == 1 else 'embryos'} tested: {listed}"


def variant_facts(condition: Condition, build: Build) -> Facts:
    facts = [("Inheritance", INHERITANCE_NAMES[condition.inheritance])]
    if condition.gene or condition.transcript:
        facts.append(("Gene and transcript", ", ".join(filter(None, (condition.gene, condition.transcript)))))
    for variant in condition.variants:
        matters = condition.inheritance != "AR" or not variant.in_every_cell
        origin = ORIGIN_NAMES[variant.origin].lower() if matters else ""
        words = (variant.hgvs, f"{build} {variant.label}", origin)
        facts.append((f"{variant.parent.capitalize()}'s variant", ", ".join(filter(None, words))))
    return Facts(items=facts)


def embryo_remarks(view: View, embryo: EmbryoCall) -> str:
    """Less what is said of the whole family."""
    texts = [view.text(each) for each in view.messages_of(embryo) if each not in view.family_messages]
    tested = next(each for each in view.inputs.embryos if each.id == embryo.embryo)
    # The report's first page prints the reason, where consent allows typed words.
    if tested.accepted_biopsy and view.disclosure.parentage:
        texts.append(f"The reason for accepting one biopsy: {tested.resolution}")
    return " ".join(texts)


def family_remarks(view: View) -> list[Block]:
    notes = [view.text(message) for message in view.family_messages]
    if not view.is_void and not having("stop", view.result.notes):
        notes += [
            f"{each.parent.capitalize()}'s phase: {each.advice}" for each in view.result.phases if each.advice
        ]
        helpful = most_helpful(view.inputs, view.condition, view.result)
        notes += map(view.text, disclosed(helpful, view.disclosure))
    return [Paragraph(text=text, tone="caution") for text in notes]


def family_blocks(view: View) -> list[Block]:
    if view.is_void or having("stop", view.result.notes):
        return family_remarks(view)
    return [*family_remarks(view), tables.phase_table(view)]


def answer(view: View) -> list[Block]:
    blocks: list[Block] = [
        Heading(text=view.condition.label),
        Paragraph(text=headline(view)),
        variant_facts(view.condition, view.whole.build),
    ]
    if view.result.embryos:
        blocks.append(tables.embryo_table(view))
    remarks = []
    for embryo in view.result.embryos:
        if text := embryo_remarks(view, embryo):
            remarks.append(f"{view.names[embryo.embryo]}: {text}")
    if remarks:
        blocks.append(Bullets(items=remarks))
    blocks += family_blocks(view)
    if view.result.comparisons and view.shows_evidence and view.disclosure.relatives:
        blocks.append(tables.comparison_table(view))
    return blocks


def _bars(view: View) -> Iterator[Block]:
    condition, result, tubes = view.condition, view.result, view.tubes
    carriers = [variant.parent for variant in condition.variants]
    for parent in carriers:
        bars = locus_plot(condition, result, tubes, [parent], most=1)
        for start in range(0, len(bars.lanes), _BARS_A_PAGE):
            lanes = bars.lanes[start : start + _BARS_A_PAGE]
            yield Figure(
                draw=f"{_FIGURES}:haplotypes",
                data=bars.replace(lanes=lanes),
                height=_FRAME + _BAR * len(lanes),
                caption=f"Which of the {parent}'s two haplotypes each sample has along the chromosome.",
            )


def _tracks(view: View) -> Iterator[Block]:
    condition, result, tubes = view.condition, view.result, view.tubes
    carriers = [variant.parent for variant in condition.variants]
    plot = locus_plot(
        condition, result, [tube for tube in tubes if tube.role == "embryo"], carriers, most=350
    )
    every_label = list(dict.fromkeys(lane.label for lane in plot.lanes))
    for start in range(0, len(every_label), _LANES_A_PAGE):
        labels = every_label[start : start + _LANES_A_PAGE]
        lanes = tuple(lane for lane in plot.lanes if lane.label in labels)
        yield Figure(
            draw=f"{_FIGURES}:tracks",
            data=plot.replace(lanes=lanes),
            height=_FRAME + _TRACK * len(labels),
            caption="Each triangle is one marker (at most 350 a track are printed), placed by its own support for "
            "either haplotype. Faint ones are weak evidence, which dropout can give.",
        )


def for_review(inputs: Inputs, result: Result, embryo_id: str, disclosure: Disclosure) -> list[Block]:
    others = [embryo.id for embryo in inputs.embryos if embryo.id != embryo_id]
    blocks: list[Block] = []
    for view in views_of(inputs, result, disclosure.replace(other_embryos=others)):
        for embryo in view.result.embryos:
            blocks += [tables.embryo_table(view), *(_tracks(view) if view.shows_evidence else ())]
            if remarks := embryo_remarks(view, embryo):
                blocks.append(Paragraph(text=remarks))
    return blocks


def report(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    settings = inputs.settings
    views = views_of(inputs, result, disclosure)
    blocks = [block for view in views for block in answer(view)]
    for view in views:
        if view.is_void:
            continue
        blocks.append(Heading(text=f"Evidence: {view.condition.label}"))
        if view.shows_evidence:
            blocks += [*marker_tables(view, SAMPLES_A_PAGE), *_bars(view), *_tracks(view)]
        else:
            blocks.append(Paragraph(text=NO_EVIDENCE))
        blocks.append(sample_table(view))
    if settings.excluded_sites:
        excluded = [f"{site.what}: {site.reason}" for site in settings.excluded_sites]
        blocks += [Heading(text="Excluded sites"), Bullets(items=excluded)]
    identity = (
        f"Identity and contamination were also checked on {result.other_chromosomes} other chromosomes."
        if result.other_chromosomes
        else "The files cover only the locus, so identity and contamination were checked there alone."
    )
    if result.other_chromosomes < parameters.CHROMOSOMES_FOR_DUPLICATES:
        identity += " That is too little of the genome to detect two tubes from one embryo."
    # A wrong parent's sample can change which chromosomes have markers.
    limitations = [*_LIMITATIONS] if any(view.is_void for view in views) else [*_LIMITATIONS, identity]
    if any(file.kind == "str" for file in inputs.files):
        limitations.append(_OF_STRS)
    window = (
        f"{settings.window_mb:g} Mb on each side; {settings.min_markers} informative SNPs wanted on each flank, "
        "with an STR as three."
    )
    return [
        *blocks,
        Heading(text="Method and limitations", clinical=True),
        Paragraph(text=_METHOD),
        Paragraph(text=f"Window: {window} Decision limits: {_LIMITS}"),
        Bullets(items=limitations),
    ]
