"""What people have decided and written about a case's results, for the report's first page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from embryogui.analysis.registry import Registry
from embryogui.case.answers import Reasoned
from embryogui.case.case import Case
from embryogui.case.embryos import Cycle
from embryogui.case.tubes import names_in
from embryogui.case.typed_words import TypedWords
from embryogui.laboratory.verdict.doubts import Question
from embryogui.laboratory.verdict.overruling import call_words
from embryogui.laboratory.verdict.overview import Overview
from embryogui.laboratory.verdict.policy import departure_words
from embryogui.report.blocks import Block, Cell, Facts, Table

Row = list[str | Cell]
_REASON_LEFT_OUT = "The reason is in the laboratory's record."


def decisions(overview: Overview, registry: Registry) -> list[Block]:
    """What consent hides is left out with its reason, which would tell it."""
    rows = [
        *_departures(overview, registry),
        *_overrulings(overview),
        *_doubts(overview),
        *_biopsies(overview),
    ]
    return (
        [Table(columns=["Embryos", "Point for review", "Decision"], rows=rows, widths=[2, 6, 5])]
        if rows
        else []
    )


def comments(overview: Overview, cycle: Cycle) -> list[Block]:
    written = [("Comment", cycle.comment), *((f"Comment on {e.name}", e.comment) for e in overview.embryos)]
    items = [(title, words.text) for title, words in written if words.text and overview.may_print(words)]
    return [Facts(items=items)] if items else []


def _reason(overview: Overview, words: TypedWords) -> str:
    return words.text if overview.may_print(words) else _REASON_LEFT_OUT


def _decided(overview: Overview, what: str, why: Reasoned) -> Cell:
    return Cell(text=f"{what} by {why.by}, {why.on}", detail=_reason(overview, why.typed))


def _departures(overview: Overview, registry: Registry) -> Iterator[Row]:
    """A limit is no result, so it is printed whatever the consent."""
    verdicts = overview.verdicts
    for name, departure in overview.case.departures.items():
        title = verdicts.standings[name].title if name in verdicts.standings else name
        limits = departure_words(name, departure, verdicts.settings, registry)
        point = Cell(text=f"{title} departs from the laboratory's limits", tone="caution", detail=limits)
        yield ["All", point, _decided(overview, "Set", departure)]


def _overrulings(overview: Overview) -> Iterator[Row]:
    case, disclosure = overview.case, overview.disclosure
    for embryo in overview.embryos:
        for ruling in overview.verdicts.rulings_on(embryo.id):
            if not ruling.findings or not ruling.shows_in(case, disclosure):
                continue
            point = f"The program's call: {call_words(case, ruling.findings, disclosure)}."
            if ruling.lapsed:
                yield [embryo.name, point, Cell(text="Overruled on earlier data; to review", tone="caution")]
            else:
                call = call_words(case, list(map(ruling.applied_to, ruling.findings)), disclosure)
                yield [embryo.name, point, _decided(overview, f"Overruled as “{call}”", ruling.overruling)]


def _doubts(overview: Overview) -> Iterator[Row]:
    case, disclosure = overview.case, overview.disclosure
    names, blocking = names_in(case), overview.open_doubts
    for doubt in overview.doubts:
        if (doubt.answer or doubt in blocking) and disclosure.allows(*doubt.message.consent):
            decision = Cell(text="Not answered yet", tone="caution")
            if doubt.answer:
                decision = _decided(overview, _answer_words(doubt), doubt.answer)
            about = embryos_of(doubt, case, [embryo.id for embryo in overview.embryos])
            yield [about, doubt.message.text(disclosure, names), decision]


def _biopsies(overview: Overview) -> Iterator[Row]:
    for embryo in overview.embryos:
        for number, biopsy in enumerate(embryo.biopsies, 1):
            if biopsy.id == embryo.accepted_biopsy:
                reason = _reason(overview, TypedWords(text=embryo.resolution))
                chosen = Cell(text=f"The laboratory stands by biopsy {number}", detail=reason)
                yield [embryo.name, "It was biopsied more than once.", chosen]


def embryos_of(doubt: Question, case: Case, among: Sequence[str] = ()) -> str:
    """``among`` are the ids of the embryos that are shown: by default, all."""
    among = among or [embryo.id for embryo in case.embryos]
    touched = [each for each in among if each in doubt.embryos]
    return "All" if len(touched) == len(among) > 1 else ", ".join(map(case.name_of, touched))


def outcome_words(doubt: Question) -> str:
    """For the laboratory's own screen."""
    if (answer := doubt.answer) is None:
        return "Not answered yet."
    return f"{_answer_words(doubt)} by {answer.by}, {answer.on}: {answer.reason}"


def _answer_words(doubt: Question) -> str:
    return "Doubt accepted" if doubt.accepted else "Doubt overruled"
