"""The blocks of the tab and of the report's section."""

from __future__ import annotations

from collections.abc import Callable

from embryogui.case import Build, Disclosure, Message, disclosed, having
from embryogui.genome import LENGTHS, MB
from embryogui.report.blocks import Block, Bullets, Cell, Facts, Figure, Heading, Paragraph, Table
from embryogui_plugins.rearrangement import messages, parameters
from embryogui_plugins.rearrangement.diagram import Diagram, chromosomes_of
from embryogui_plugins.rearrangement.findings import status_cell
from embryogui_plugins.rearrangement.inputs import Inputs
from embryogui_plugins.rearrangement.method.products import products_of
from embryogui_plugins.rearrangement.results import Call, Result, Study
from embryogui_plugins.rearrangement.wording import SEGREGATIONS, imbalance, title_of

_FIGURES = "embryogui_plugins.rearrangement.figures"
_LANES_IN_A_FIGURE = 12
_METHOD = (
    "Each biopsy's read depth is compared with every product of the rearrangement, at breakpoints that all embryos "
    f"share. It is balanced only if its depth is at least {parameters.EXCLUDING_ODDS:,} times likelier so than under "
    "each unbalanced product.",
    "A balanced embryo is normal or carries the same rearrangement as its parent. Only SNPs tell which, at a chance "
    f"of at least {parameters.SURE_STATUS:.1%} under the model; that is not the test's whole error rate.",
    "The result is of the biopsied cells, and of the rearranged chromosomes alone. It rests on the karyotype as it "
    "was given. Without genotypes, a swapped sample, or one that is mostly the mother's cells, can look balanced. "
    "Prenatal diagnosis should be offered.",
)


def _only(result: Result, wanted: Callable[[str], bool]) -> Result:
    """With the calls of these embryos alone."""
    studies = [
        each.replace(calls=[call for call in each.calls if wanted(call.embryo)]) for each in result.studies
    ]
    return result.replace(studies=studies)


def for_review(inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure) -> list[Block]:
    blocks: list[Block] = []
    for study in _only(result, lambda each: each == embryo).studies:
        if study.calls:
            blocks += [
                *_embryos(inputs, study, result.build, disclosure),
                *_depth(inputs, study, result.build, disclosure),
            ]
    return blocks


def section(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    result = _only(result, disclosure.covers)
    blocks = answer(inputs, result, disclosure, figures=True)
    if not result.studies:
        return blocks
    for study in result.studies:
        if study.calls:
            blocks += [Heading(text=f"{title_of(study)} and its products"), *_drawings(study, result.build)]
    return [*blocks, Heading(text="Method and limits", clinical=True), Bullets(items=_METHOD)]


def answer(inputs: Inputs, result: Result, disclosure: Disclosure, figures: bool = False) -> list[Block]:
    """The embryos' results or, before the cycle, the outlook."""
    if not result.studies:
        return [Paragraph(text=messages.KARYOTYPE_MISSING().text(), tone="caution")]
    blocks: list[Block] = []
    for study in result.studies:
        if not study.calls:
            blocks += outlook(inputs, study, result.build, figures)
            continue
        blocks.append(Heading(text=title_of(study)))
        blocks += _embryos(inputs, study, result.build, disclosure)
        blocks += _notes(inputs, study, disclosure)
        blocks.append(Facts(items=_facts(inputs, study, result.build, disclosure)))
        if figures:
            blocks += _depth(inputs, study, result.build, disclosure)
    return blocks


def _hides_a_doubt(study: Study, disclosure: Disclosure) -> bool:
    hidden = [each for each in having("doubt", study.messages) if not disclosure.allows(*each.consent)]
    return disclosure.unreviewed and bool(hidden)


def _embryos(inputs: Inputs, study: Study, build: Build, disclosure: Disclosure) -> list[Block]:
    """The table, and under it the remarks, which are too long for a row on screen."""
    products = {product.chromosomes: product for product in products_of(study.rearrangement)}
    rows: list[list[str | Cell]] = []
    remarks = []
    for call in study.calls:
        cell = status_cell(call.status, disclosure)
        if call.balanced and _hides_a_doubt(study, disclosure):
            cell = Cell(text="To review", tone="caution")
        found = Cell(text="")
        if call.product is not None:
            product = products[call.product]
            found = Cell(
                text=imbalance(study, product, build), detail=f"From the {study.carrier}: {product.name}"
            )
        name = inputs.names[call.embryo]
        rows.append([name, cell, SEGREGATIONS[call.segregation], found])
        if words := _remarks(inputs, call, disclosure):
            remarks.append((name, words))
    table = Table(columns=["Embryo", "Result", "Segregation", "Imbalance"], rows=rows, widths=[2, 3, 2.5, 8])
    return [table, Facts(items=remarks)] if remarks else [table]


def _remarks(inputs: Inputs, call: Call, disclosure: Disclosure) -> str:
    notes = [message.text(disclosure, inputs.names) for message in disclosed(call.messages, disclosure)]
    if call.balanced and call.disomy_untested:
        notes.append(f"Not tested for uniparental disomy of {' and '.join(call.disomy_untested)}.")
    return " ".join(notes)


def _notes(inputs: Inputs, study: Study, disclosure: Disclosure) -> list[Block]:
    def paragraph(message: Message) -> Paragraph:
        text = message.text(disclosure, inputs.names)
        return Paragraph(text=text, tone="caution" if message.consequence == "doubt" else "plain")

    blocks: list[Block] = [paragraph(message) for message in disclosed(study.messages, disclosure)]
    if study.rearrangement.kind == "reciprocal" and "X" in study.chromosomes:
        words = (
            "A balanced X-autosome translocation can cause infertility, or disease through uneven X inactivation, "
            "even where the parent is healthy. Counselling is needed before the transfer of a possible carrier."
        )
        blocks.append(Paragraph(text=words, tone="caution"))
    return blocks


def _facts(inputs: Inputs, study: Study, build: Build, disclosure: Disclosure) -> list[tuple[str, str]]:
    facts = []
    for point, located in zip(study.rearrangement.breakpoints, study.breakpoints, strict=True):
        low, high = (each / MB for each in located.interval)
        words = f"{located.position / MB:.1f} Mb on {build} (95% interval {low:.1f} to {high:.1f})"
        if study.rearrangement.kind == "robertsonian":
            words = "At the centromere"
        facts.append((f"Breakpoint {point.chrom}{point.band}", words))
    # A sample that is missing from this list would be known to have failed its checks.
    if study.witnesses and disclosure.allows(messages.CARRIER_STATUS, "relatives", "parentage"):
        facts.append(("Phase from", ", ".join(inputs.names[tube] for tube in study.witnesses)))
    return facts


def _has_a_lane(call: Call, disclosure: Disclosure) -> bool:
    """Every sample that failed for a hidden reason lacks one, so that a swap looks like any other failure."""
    return bool(call.profiles) and all(disclosure.allows(*s.consent) for s in having("stop", call.messages))


def _depth(inputs: Inputs, study: Study, build: Build, disclosure: Disclosure) -> list[Figure]:
    intervals: dict[str, list[list[float]]] = {}
    for point, located in zip(study.rearrangement.breakpoints, study.breakpoints, strict=True):
        if point.chrom != "X" or disclosure.sex:
            intervals.setdefault(point.chrom, []).append([each / MB for each in located.interval])
    lanes = [
        {
            "name": inputs.names[call.tube],
            "profiles": {p.chrom: p for p in call.profiles if p.chrom in intervals},
        }
        for call in study.calls
        if intervals and _has_a_lane(call, disclosure)
    ]
    lengths = {chrom: LENGTHS[build][chrom] / MB for chrom in intervals}
    caption = "Copies along each chromosome, with lines at one, two and three. The breakpoints' intervals are shaded."
    figures = []
    for first in range(0, len(lanes), _LANES_IN_A_FIGURE):
        shown = lanes[first : first + _LANES_IN_A_FIGURE]
        data = {"lanes": shown, "intervals": intervals, "lengths": lengths}
        figures.append(
            Figure(draw=f"{_FIGURES}:depth", data=data, height=60 + 55 * len(shown), caption=caption)
        )
    return figures


def _drawings(study: Study, build: Build) -> list[Block]:
    gametes = [
        (f"{SEGREGATIONS[p.segregation]}: {p.name}", p.chromosomes) for p in products_of(study.rearrangement)
    ]
    diagram = Diagram(chromosomes=chromosomes_of(study, build), gametes=tuple(gametes))
    return [
        Figure(
            draw=f"{_FIGURES}:chromosomes",
            data=diagram,
            height=20 + 42 * len(diagram.chromosomes),
            caption="Each segment with its chromosome and its size. A ring marks the centromere.",
        ),
        Figure(
            draw=f"{_FIGURES}:gametes",
            data=diagram,
            height=30 + 18 * len(gametes),
            caption="What the carrier's egg or sperm can hold.",
        ),
    ]


def outlook(inputs: Inputs, study: Study, build: Build, figures: bool = True) -> list[Block]:
    """Whether the laboratory's usual biopsy shows every unbalanced product."""
    usual = f"With {inputs.settings.reads:,} reads and a noise of {inputs.settings.noise:g}"
    if min(study.shares_found) >= parameters.VISIBLE_SHARE:
        verdict = Paragraph(text=f"{usual}, every unbalanced product can be seen.", tone="good")
    else:
        words = f"{usual}, not every unbalanced product can be seen. Expect embryos with no result."
        verdict = Paragraph(text=words, tone="caution")
    products = products_of(study.rearrangement)
    unbalanced = [product for product in products if not product.balanced]
    rows: list[list[str | Cell]] = []
    for product, share in zip(unbalanced, study.shares_found, strict=True):
        visible = share >= parameters.VISIBLE_SHARE
        found = Cell(
            text="Over 99%" if share > 0.99 else f"{share:.0%}", tone="good" if visible else "caution"
        )
        rows.append(
            [SEGREGATIONS[product.segregation], product.name, imbalance(study, product, build), found]
        )
    blocks: list[Block] = [Heading(text=title_of(study)), verdict]
    if unbalanced == products:
        blocks.append(Paragraph(text="This translocation has no balanced product.", tone="bad"))
    if figures:
        blocks += _drawings(study, build)
    columns = ["Segregation", "From the carrier", "Imbalance", "Found"]
    caption = "The share of such embryos that would be found, wherever in or beside their bands the breakpoints lie."
    return [*blocks, Table(columns=columns, rows=rows, widths=[2, 3.5, 7, 2], caption=caption)]
