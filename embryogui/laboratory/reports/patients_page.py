"""One page in plain words for the patients. It is made from the overview's cells, and so tells no more than they do."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from embryogui.case.embryos import Embryo, named
from embryogui.case.findings import PLOIDY_TEST, PloidyFinding
from embryogui.case.phrases import Phrase
from embryogui.laboratory.verdict.overview import Column, Overview, as_table
from embryogui.laboratory.verdict.verdicts import TONES
from embryogui.report.blocks import Block, Bullets, Cell, Facts, Heading, PageBreak, Paragraph

Wording = Mapping[str, Phrase]
_CHANGES = ("aneuploid", "lone_segment", "mosaic")


def patients_page(overview: Overview, wording: Wording, notices: Sequence[str] = ()) -> Iterator[Block]:
    """``notices`` name the phrases that go first, since the page may be handed on alone."""
    opening = wording["opening"]
    yield PageBreak(part=opening.words, right_to_left=_reads_leftwards(opening.explanation))
    yield Heading(text=opening.words, level=1)
    yield from (Paragraph(text=wording[name].explanation, tone="caution") for name in notices)
    yield Paragraph(text=opening.explanation)
    results = list(_results(overview, wording))
    names = Column(wording["embryo_column"].words, [Cell(text=embryo.name) for embryo in overview.embryos])
    ranks = Column(wording["order_column"].words, overview.ranks())
    tells_something = len(overview.order) > 1 or any(cell.meaning for cell in ranks.cells)
    yield as_table([names, *results, *([_in_plain_words(ranks, wording)] if tells_something else [])])
    yield Heading(text=wording["meanings_heading"].words)
    yield Facts(items=_meanings(results, wording))
    if reasons := _reasons_for_counselling(overview, wording):
        yield Heading(text=wording["counselling_heading"].words)
        yield Facts(items=reasons)
    yield Heading(text=wording["keep_in_mind"].words)
    yield Bullets(items=_to_keep_in_mind(overview, wording))


def _reads_leftwards(text: str) -> bool:
    directions = (unicodedata.bidirectional(sign) for sign in text)
    return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"


def _results(overview: Overview, wording: Wording) -> Iterator[Column]:
    """The verdict and the clinical tests. Research has no place here."""
    verdicts = [overview.verdicts.of(embryo).verdict for embryo in overview.embryos]
    cells = [Cell(text=verdict, tone=TONES[verdict], meaning=f"verdict_{verdict}") for verdict in verdicts]
    yield _in_plain_words(Column(wording["verdict_column"].words, cells), wording)
    for column in overview.clinical_columns():
        plain = _in_plain_words(column, wording)
        if column.test == PLOIDY_TEST:
            pairs = zip(overview.embryos, plain.cells, strict=True)
            cells = [cell.replace(detail=_chromosomes(overview, e, cell, wording)) for e, cell in pairs]
            plain = Column(wording["chromosomes_column"].words, cells)
        yield plain


def _chromosomes(overview: Overview, embryo: Embryo, cell: Cell, wording: Wording) -> str:
    """Those behind the result in this cell. Naming X or Y could tell the sex."""
    changed = []
    for finding in overview.verdicts.findings_of(embryo.id):
        if not isinstance(finding, PloidyFinding) or finding.sets != 2:
            continue
        if finding.cell(overview.case, overview.disclosure).meaning == cell.meaning:
            is_mosaic = finding.status == "mosaic"
            changed += [each.chrom for each in finding.events if is_mosaic or each.mosaic_level is None]
    words = (
        wording["which_chromosome"].filled({"number": chrom})
        if chrom.isdigit()
        else wording["sex_chromosome"].explanation
        for chrom in changed
    )
    return "; ".join(dict.fromkeys(words)) if cell.meaning in _CHANGES else ""


def _in_plain_words(column: Column, wording: Wording) -> Column:
    """A plugin's result that has no phrase stays as the overview has it."""
    cells = [
        cell.replace(text=wording[cell.meaning].words, detail="") if cell.meaning in wording else cell
        for cell in column.cells
    ]
    return Column(column.title, cells)


def _meanings(results: list[Column], wording: Wording) -> list[tuple[str, str]]:
    explained = []
    for column in results:
        used = {cell.meaning for cell in column.cells}
        explained += [(phrase.words, phrase.explanation) for name, phrase in wording.items() if name in used]
    return list(dict.fromkeys(explained))


def _reasons_for_counselling(overview: Overview, wording: Wording) -> list[tuple[str, str]]:
    """Each with its embryos. One that consent withholds is left out, as it is from the overview."""
    embryos: defaultdict[str, dict[str, Embryo]] = defaultdict(dict)
    for embryo in overview.embryos:
        for reason in overview.verdicts.of(embryo).reasons:
            if reason.verdict == "counselling" and overview.disclosure.allows(*reason.consent):
                phrase = wording.get(f"counselling_{reason.name}", wording["counselling_other"])
                embryos[phrase.explanation][embryo.id] = embryo
    noun = wording["embryo_column"].words
    return [(named(list(by_id.values()), noun), why) for why, by_id in embryos.items()]


def _to_keep_in_mind(overview: Overview, wording: Wording) -> list[str]:
    points = [wording["unread_gene"].filled({"gene": each.gene}) for each in overview.case.unread_genes]
    points += [wording[f"unreported_{name}"].explanation for name in overview.unreported]
    first, *others = [line for line in wording["keep_in_mind"].explanation.splitlines() if line.strip()]
    if risk := overview.verdicts.settings.residual_risk:
        first = f"{first} {wording['error_rate'].filled({'number': str(round(100 / risk))})}"
    return [*points, first, *others]
