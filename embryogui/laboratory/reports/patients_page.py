"""One page in plain words for the patients. It is made from the overview's cells, and so tells no more than they do."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from embryogui.case.findings import PLOIDY_TEST
from embryogui.case.phrases import Phrase
from embryogui.laboratory.verdict.overview import Column, Overview, as_table
from embryogui.laboratory.verdict.verdicts import TONES
from embryogui.report.blocks import Block, Bullets, Cell, Facts, Heading, PageBreak, Paragraph

Wording = Mapping[str, Phrase]


def patients_page(overview: Overview, wording: Wording, notices: Sequence[str] = ()) -> Iterator[Block]:
    """``notices`` name the phrases that go first, since the page may be handed on alone."""
    opening = wording["opening"]
    yield PageBreak(part=opening.words, right_to_left=_reads_leftwards(opening.explanation))
    yield Heading(text=opening.words, level=1)
    yield from (Paragraph(text=wording[name].explanation, tone="caution") for name in notices)
    yield Paragraph(text=opening.explanation)
    results = [_in_plain_words(column, wording) for column in _results(overview, wording)]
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
    yield Column(wording["verdict_column"].words, cells)
    for column in overview.clinical_columns():
        title = wording["chromosomes_column"].words if column.test == PLOIDY_TEST else column.title
        yield Column(title, column.cells)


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
    embryos: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for embryo in overview.embryos:
        for reason in overview.verdicts.of(embryo).reasons:
            if reason.verdict == "counselling" and overview.disclosure.allows(*reason.consent):
                phrase = wording.get(f"counselling_{reason.name}", wording["counselling_other"])
                embryos[phrase.explanation][embryo.name] = None
    return [(", ".join(names), why) for why, names in embryos.items()]


def _to_keep_in_mind(overview: Overview, wording: Wording) -> list[str]:
    points = [wording["unread_gene"].filled({"gene": each.gene}) for each in overview.case.unread_genes]
    points += [wording[f"unreported_{name}"].explanation for name in overview.unreported]
    first, *others = [line for line in wording["keep_in_mind"].explanation.splitlines() if line.strip()]
    if risk := overview.verdicts.settings.residual_risk:
        first = f"{first} {wording['error_rate'].filled({'number': str(round(100 / risk))})}"
    return [*points, first, *others]
