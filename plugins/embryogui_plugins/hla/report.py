"""HLA matching's section of the report, which is also its tab."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from embryogui.case import PARENTS, Disclosure, having, risk_words
from embryogui.haplotyping.str_table import StrTable
from embryogui.haplotyping.tallies import tally_cell
from embryogui.report.blocks import Block, Bullets, Cell, Facts, Heading, Paragraph, Table
from embryogui_plugins.hla import parameters
from embryogui_plugins.hla.findings import match_cell, with_notes
from embryogui_plugins.hla.genes import GENES, among_the_genes, positions
from embryogui_plugins.hla.inputs import TAKEN, Inputs
from embryogui_plugins.hla.results import Comparison, Result

_METHOD = (
    "SNPs or STRs show which of each parent's two haplotypes the recipient and each embryo have at HLA-A, -C, -B, "
    "-DRB1 and -DQB1, and apart from these at -DPB1. No HLA type is read. Every sample is checked first.",
    "Reads often mis-map among these genes. So the samples are checked on the two flanks, and the SNPs between are "
    "not believed where they would mean two crossovers.",
    f"A gene is stated to match or to differ where the chance of error is under {parameters.SURE:.1%}. A matched "
    "embryo has less than that chance of any mismatch among the ten.",
    "A haplotype that differs may still carry some of the same HLA types. Confirm a match by HLA typing before any "
    "transplant.",
    "The match orders the embryos that may be transferred. It never makes one suitable or unsuitable.",
)
_GENE_CELLS = {
    True: Cell(text="Same", tone="normal"),
    False: Cell(text="Differs", tone="variant"),
    None: Cell(text="Unsure"),
}
_WHOSE = {"own": "", "recipient": ", in the recipient", "either": ", here or in the recipient"}
# Informative SNPs on each flank with which a work-up is called ready. Only some show in an amplified sample.
_ENOUGH_SNPS = 5
_ENOUGH_STRS = 2
_SAMPLES_A_PAGE = 6


def section(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    blocks = answer(inputs, result, disclosure)
    if evidence := _evidence(_shown(result, disclosure), inputs):
        blocks += [Heading(text="Gene by gene"), *evidence]
    blocks += _haplotypes(inputs, result, disclosure)
    return [*blocks, Heading(text="Method and limits", clinical=True), Bullets(items=_METHOD)]


def for_review(inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure) -> list[Block]:
    own = [each for each in result.embryos if each.subject == embryo]
    return [_matches(own, inputs, result, disclosure), *_evidence(own, inputs)] if own else []


def answer(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[Block]:
    embryos = [each for each in result.embryos if disclosure.covers(each.subject)]
    blocks: list[Block] = [_headline(embryos, inputs) if embryos else _work_up(result)]
    if shown := _shown(result, disclosure):
        blocks.append(_matches(shown, inputs, result, disclosure))
    blocks += [_facts(inputs, result, disclosure), Heading(text="Notes on this family", clinical=True)]
    return blocks + [Paragraph(text=text, tone="caution") for text in inputs.texts(result.notes, disclosure)]


def _shown(result: Result, disclosure: Disclosure) -> list[Comparison]:
    embryos = [each for each in result.embryos if disclosure.covers(each.subject)]
    return [*embryos, *(result.siblings if disclosure.relatives else ())]


def _name(comparison: Comparison, inputs: Inputs) -> str:
    name = inputs.names[comparison.subject]
    return name if comparison.subject in inputs.embryos else f"{name} (sibling)"


def _headline(embryos: Sequence[Comparison], inputs: Inputs) -> Paragraph:
    matched = [each for each in embryos if each.match == "matched" and not having("doubt", each.messages)]
    undecided = [each for each in embryos if False not in each.states and each not in matched]
    text = "No embryo is shown to be an HLA match for the recipient."
    if matched:
        text = f"HLA-matched to the recipient: {', '.join(_name(each, inputs) for each in matched)}."
    if undecided:
        text += f" A match is not ruled out for {', '.join(_name(each, inputs) for each in undecided)}."
    return Paragraph(text=text)


def _work_up(result: Result) -> Paragraph:
    if having("stop", result.notes):
        return Paragraph(text="Work-up: embryos cannot be matched with these samples.", tone="caution")
    enough = _ENOUGH_STRS if result.strs.rows else _ENOUGH_SNPS
    sparse = [parent for parent, (before, _, after) in result.markers.items() if min(before, after) < enough]
    if sparse:
        text = (
            f"Work-up: there are few informative markers beside the HLA genes for the {' and the '.join(sparse)}, so "
            "embryos may be inconclusive. More markers on both sides would help."
        )
        return Paragraph(text=text, tone="caution")
    text = "Work-up: both parents have informative markers on both sides of the genes, so embryos can be matched."
    return Paragraph(text=text, tone="good")


def _matches(shown: Sequence[Comparison], inputs: Inputs, result: Result, disclosure: Disclosure) -> Table:
    rows: list[list[str | Cell]] = []
    for each in shown:
        remarks = [
            "Crossover between {} and {} on the {}'s side{}.".format(
                *copy.separated, parent, _WHOSE[copy.crossover]
            )
            for parent, copy in each.copies.items()
            if copy.separated and copy.crossover
        ]
        remarks += inputs.texts(each.messages, disclosure)
        # The chance is of the recipient's very haplotypes, which is not the question where the other would do.
        known = each.risk is not None and not any(copy.alike for copy in each.copies.values())
        risk = risk_words(each.risk or 0) if known and False not in each.states else ""
        rows.append(
            [_name(each, inputs), match_cell(with_notes(each, result), disclosure), risk, " ".join(remarks)]
        )
    return Table(
        columns=["Embryo", "HLA match", "Chance of a mismatch", "Remarks"], rows=rows, widths=[2, 4, 3, 6]
    )


def _evidence(shown: Sequence[Comparison], inputs: Inputs) -> list[Block]:
    genes: list[list[str | Cell]] = []
    snps: list[list[str | Cell]] = []
    for each in shown:
        for parent, copy in each.copies.items():
            whose = [_name(each, inputs), parent.capitalize()]
            genes.append([*whose, *(_GENE_CELLS[state] for state in copy.genes)])
            if copy.key_snps:
                snps.append([*whose, *(tally_cell(tally, ("normal", "variant")) for tally in copy.key_snps)])
    if not genes:
        return []
    stretches = [f"Before {GENES[0]}", *map("–".join, pairwise(GENES)), f"After {GENES[-1]}"]
    counted = (
        "SNPs for the recipient's haplotype : SNPs for the other. Each is an allele that the embryo shows, and that "
        "only one of that parent's haplotypes could have given."
    )
    return [
        Table(
            columns=["Embryo", "From", *GENES],
            rows=genes,
            caption="Whether the copy from each parent is the same haplotype as the recipient's.",
        ),
        *([Table(columns=["Embryo", "From", *stretches], rows=snps, caption=counted)] if snps else []),
    ]


def _haplotypes(inputs: Inputs, result: Result, disclosure: Disclosure) -> Iterator[Table]:
    """Only of the tubes that passed their checks: another's alleles would tell what is wrong with it."""
    tubes = [tube for tube in inputs.tubes if tube.id in result.used and disclosure.covers(tube.subject)]
    tubes = [tube for tube in tubes if disclosure.relatives or not tube.of_relative]
    for parent in PARENTS:
        risks = [(each.tubes, each.copies[parent].risk) for each in result.embryos if each.copies]
        table = StrTable(
            result.strs,
            parent,
            "HLA-A",
            positions(result.build)[0],
            ("Recipient's", "Other"),
            f"that each embryo's copy from the {parent} differs from the recipient's at any of the five genes",
            {tube: risk_words(risk) for own, risk in risks for tube in own},
            tones=("normal", "variant"),
        )
        yield from table.tables(tubes, _SAMPLES_A_PAGE)


def _facts(inputs: Inputs, result: Result, disclosure: Disclosure) -> Facts:
    chrom, start, end = among_the_genes(result.build)
    return Facts(
        items=[
            (
                "Recipient",
                inputs.names[inputs.recipient] if disclosure.relatives else "A child of the couple",
            ),
            ("Their sample was taken", TAKEN[inputs.taken] if inputs.taken else "Not stated"),
            *(
                (
                    f"The {parent}'s informative markers",
                    "{} before, {} among and {} after the genes".format(*counts),
                )
                for parent, counts in result.markers.items()
            ),
            ("Between the flanks", f"{chrom}:{start:,}–{end:,} on {result.build}"),
        ]
    )
