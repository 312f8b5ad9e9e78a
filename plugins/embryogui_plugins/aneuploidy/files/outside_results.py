"""Reading another laboratory's PGT-A results, as people write them."""

from __future__ import annotations

import re
from collections.abc import Mapping

from embryogui.case import CHROMOSOMES, Build, Case, Parent, Sex, guess_embryo
from embryogui.case.embryos import Embryo
from embryogui.case.findings import PloidyStatus
from embryogui.errors import InputError
from embryogui.genome import LENGTHS, band_span
from embryogui.tables import Table
from embryogui_plugins.aneuploidy.inputs import OutsideResult
from embryogui_plugins.aneuploidy.iscn import notation
from embryogui_plugins.aneuploidy.results import NO_RESULT, Event, Karyotype

COLUMNS = {
    "embryo": ("embryo", "embryo id", "embryo name", "sample", "sample id", "tube", "tube id", "id", "name"),
    "result": ("result", "pgt-a result", "pgt-a", "status", "interpretation", "ploidy", "diagnosis", "call"),
    "details": (
        "details",
        "karyotype",
        "iscn",
        "findings",
        "abnormality",
        "chromosomes",
        "chromosomes impacted",
    ),
    "laboratory": ("laboratory", "lab", "source"),
}
_C = r"(?:chr(?:omosome)?\s*)?(2[0-2]|1\d|[1-9]|x|y)(?![\d%])"
_BAND = r"[pq](?:ter|\d+(?:\.\d+)?)?"
_TAIL = (
    r"(?:\s*[\[(]\s*(?:mos\w*\W*)?(\d*[.,]?\d+\s*%?|\?|mos\w*)\s*[\])]|\s+(\d+\s*%))?\s*(pat|mat)?(?:ernal)?"
)
_WORDS = {
    "trisomy": 1,
    "gain": 1,
    "dup": 1,
    "+": 1,
    "tetrasomy": 2,
    "monosomy": -1,
    "loss": -1,
    "del": -1,
    "-": -1,
}
_CHANGE = re.compile(
    rf"(trisomy|tetrasomy|monosomy|gain|loss|dup|del|upd|[+-])(?:\s+of)?\s*(?:\(\s*{_C}\s*\)|{_C})"
    rf"(?:\(?({_BAND})[-:]?({_BAND})?\)?)?{_TAIL}"
)
_COPIES = re.compile(rf"(?:\({_C}\)|{_C}(?:{_BAND})*\(([\d,]+)[_-]([\d,]+)\))x(\d){_TAIL}")
_FAILED = (
    r"no[ _-]?(?:result|call|dna|signal|amplification|diagnosis)|inconclusive|"
    r"(?:amplification )?fail\w*(?: amplification)?"
)
_FILLER = r"\b(?:seq|sseq|arr|grch3[78]|hg19|hg38|and|complex|segmental|partial|low|high|level|chaotic)\b"
_FOOTNOTE = re.compile("[*†‡§¹²³]")
_ORIGINS: dict[str | None, Parent] = {"pat": "father", "mat": "mother"}


def parse_result(text: str, build: Build | None) -> Karyotype:
    """Read ``euploid``, ``47,XY,+21``, ``mosaic -7 (40%)``, ``del(5)(p15.3p14)`` or this program's notation.

    Anything not understood is a ValueError: a word passed over might be the one that mattered.
    """
    if mark := _FOOTNOTE.search(text):
        raise ValueError(f"has the footnote mark “{mark[0]}”. Write what the footnote says into the result")
    rest = (
        text.casefold()
        .translate(str.maketrans("−–—×", "---x"))
        .replace("low-", "low ")
        .replace("high-", "high ")
    )

    def take(pattern: str) -> list[re.Match[str]]:
        nonlocal rest
        found = list(re.finditer(pattern, rest))
        rest = re.sub(pattern, " ", rest)
        return found

    failed, normal = take(_FAILED), take(r"\b(?:euploid|normal)\b")
    abnormal = take(r"\b(?:aneuploid|abnormal)\b")
    sets = [int(match[1]) for match in take(r"\(1-22\)x([1-4])")]
    origin = take(r"^\W*(?:seq|arr)?\W*(pat|mat)\b") if sets else []
    sets += [{"ha": 1, "tri": 3, "tetra": 4}[match[1]] for match in take(r"\b(ha|tri|tetra)ploidy?\b")]
    male = bool(take(r"\bmale\b|\(x,y\)x1"))
    female = bool(take(r"\bfemale\b")) or bool(
        not male and not re.search(r"\(y\)", rest) and take(r"\(x\)x2(?!\s*\[)")
    )
    counts = take(r"(?<![\w(+-])(?:(\d\d)\s*,\s*(x+y*|y)[0o]?|(x{2,}y*|xy+)|(x)[0o])(?![\w)])")
    male |= any("y" in match[0] for match in counts) or bool(re.search(r"\(y\)x", rest))
    sex: Sex = "male" if male else "female" if female or counts or "(x)x" in rest else "unknown"
    sets += [round(int(match[1]) / 23) for match in counts if match[1] and not 36 < int(match[1]) < 58]
    number = next((each for each in sets if each != 2), 2)
    changes = [(match, _copies(match, male, build)) for match in _COPIES.finditer(rest)]
    blanked = _COPIES.sub(lambda match: " " * len(match[0]), rest)
    changes += [(match, _change(match, male, build)) for match in _CHANGE.finditer(blanked)]
    events = [_mosaic(event, rest[: match.start()], bool(abnormal)) for match, event in changes if event]
    rest = _CHANGE.sub(" ", blanked)
    mosaic = take(r"\bmos(?:aic(?:ism)?)?\b")
    take(_FILLER)
    if unknown := re.search(r"""\w+|[^\s,;:.()\[\]&|"'=-]""", rest):
        raise ValueError(
            f"is not understood at “{unknown[0]}”. Write it as euploid, +21, mosaic -7 (40%) or del(5)(p15)"
        )
    if number == 2 and counts:
        events += _sex_events(counts[0], male, events, bool(mosaic and not events), build)
    if mosaic and not abnormal and events and all(event.mosaic_level is None for event in events):
        events = [_at_level(event, 0) for event in events]
    found = Karyotype.of(events, sex)
    status: PloidyStatus = (
        "aneuploid" if number != 2 or (abnormal and not mosaic and not events) else found.status
    )
    if not events and number == 2 and mosaic:
        status = "aneuploid" if abnormal else "mosaic"
    elif abnormal and not mosaic:
        status = "aneuploid"
    if failed and not (normal or status != "euploid"):
        return NO_RESULT
    if failed or (normal and status != "euploid"):
        raise ValueError("contradicts itself")
    total = next((int(match[1]) for match in counts if match[1]), None)
    if status == "euploid" and (total not in (None, 46) or not (normal or total or sets)):
        raise ValueError("does not say what was found. Write euploid, or name the chromosome")
    return found.replace(
        status=status, sets=number, sets_origin=_ORIGINS.get(origin[0][1]) if origin else None
    )


def _event(chrom: str, male: bool, build: Build | None, span: tuple[int, int] | None) -> Event:
    normal = {"X": 2 - male, "Y": int(male)}.get(chrom, 2)
    start, end = span or (1, LENGTHS[build or "GRCh38"][chrom])
    return Event(
        chrom=chrom, start=start, end=end, copy_number=normal, normal=normal, whole_chromosome=not span
    )


def _with_tail(event: Event, copies: int, tail: tuple[str | None, ...]) -> Event:
    event = event.replace(copy_number=max(copies, 0), origin=_ORIGINS.get(tail[2]))
    if not (written := tail[0] or tail[1]):
        return event
    level = 0.0 if written[0] in "?m" else float(written.rstrip("% ").replace(",", "."))
    level /= 100 if level > 1 or "%" in written else 1
    if level > 1:
        raise ValueError("has a mosaic level above 100%")
    return event if level == 1 else _at_level(event, level)


def _at_level(event: Event, level: float) -> Event:
    """A level of 0 stands for one that was not given."""
    return event.replace(
        copy_number=event.normal + (level or 0.5) * (1 if event.gain else -1), mosaic_level=level
    )


def _mosaic(event: Event, before: str, abnormal: bool) -> Event:
    """“Mosaic” speaks of the change that follows it."""
    named = re.search(r"\bmos(?:aic)?\W*$", before) and event.mosaic_level is None and not event.uniparental
    return (
        _at_level(event, 0)
        if named and not (abnormal and re.fullmatch(r"\W*mos\w*\W*[;:]\W*", before))
        else event
    )


def _copies(match: re.Match[str], male: bool, build: Build | None) -> Event | None:
    span = (int(match[3].replace(",", "")), int(match[4].replace(",", ""))) if match[3] else None
    event = _event((match[1] or match[2]).upper(), male, build, span)
    return None if int(match[5]) == event.normal else _with_tail(event, int(match[5]), match.groups()[5:])


def _change(match: re.Match[str], male: bool, build: Build | None) -> Event:
    chrom = (match[2] or match[3]).upper()
    ends = [at for band in match.group(4, 5) if band for at in band_span(chrom, band, build or "GRCh38")]
    if match[1] in ("del", "dup") and not ends:
        ends = [1, LENGTHS[build or "GRCh38"][chrom]]
    event = _event(chrom, male or chrom == "Y", build, (min(ends), max(ends)) if ends else None)
    if match[1] == "upd":
        return event.replace(uniparental=True, origin=_ORIGINS.get(match[8]))
    return _with_tail(event, event.normal + _WORDS[match[1]], match.groups()[5:])


def _sex_events(
    count: re.Match[str], male: bool, listed: list[Event], mosaic: bool, build: Build | None
) -> list[Event]:
    letters = (count[2] or count[3] or count[4]).upper()
    if any(event.chrom in CHROMOSOMES[-2:] and event.whole_chromosome for event in listed):
        return []
    normal = [_event(chrom, male, build, None) for chrom in "XY"]
    events = [
        e.replace(copy_number=letters.count(e.chrom)) for e in normal if letters.count(e.chrom) != e.normal
    ]
    return [_at_level(event, 0) if mosaic else event for event in events]


def as_typed(karyotype: Karyotype, build: Build | None, *, sex: bool) -> str:
    """Text that ``parse_result`` reads back."""
    if karyotype.status == "euploid":
        return f"euploid {karyotype.sex if sex and karyotype.sex != 'unknown' else ''}".strip()
    shown = sex or karyotype.sex_chromosomes_abnormal
    return f"{karyotype.status.replace('_', ' ')} {notation(karyotype, build, sex=shown, method='outside')}".strip()


def guess_columns(table: Table) -> dict[str, str | None]:
    return {role: table.find(*names) for role, names in COLUMNS.items()}


def import_results(table: Table, columns: Mapping[str, str | None], case: Case) -> list[OutsideResult]:
    """A row goes to the biopsy whose tube it names. Rows that name an embryo go to its biopsies in turn, and so
    must be as many: one row alone does not say which biopsy it is of."""
    names, first = columns.get("embryo"), columns.get("result") or columns.get("details")
    if not names or not first:
        raise InputError("Choose the columns that hold the embryo and its result.")
    results: dict[str, OutsideResult] = {}
    in_turn: dict[int, Embryo] = {}
    cells = [table.texts(columns.get(role)) for role in COLUMNS]
    for row, (name, result, details, laboratory) in enumerate(zip(*cells, strict=True)):
        if not (
            text := "; ".join(
                cell for cell in (result, details) if cell.casefold() not in ("", "-", "n/a", "na", "none")
            )
        ):
            continue
        if _FOOTNOTE.search(name) and not any(name == each.name for each in case.embryos):
            raise table.error(row, names, "has a footnote mark. Write what the footnote says into the result")
        if (embryo := guess_embryo(case, name)) is None:
            raise table.error(
                row, names, "is no embryo or tube of this case. Add the embryo, or remove the row"
            )
        named = [biopsy for biopsy in embryo.biopsies if biopsy.tube.casefold() == name.casefold()]
        free = [biopsy for biopsy in named or embryo.biopsies if biopsy.id not in results]
        if not free:
            raise table.error(row, names, "has more results than biopsies. Add its second biopsy first")
        if not named:
            in_turn[row] = embryo
        try:
            karyotype = parse_result(text, case.build)
        except ValueError as problem:
            raise InputError(f"{table.name}, row {table.lines[row]}: “{text}” {problem}.") from None
        results[free[0].id] = OutsideResult(
            embryo=embryo.id, biopsy=free[0].id, karyotype=karyotype, laboratory=laboratory
        )
    for row, embryo in in_turn.items():
        if any(biopsy.id not in results for biopsy in embryo.biopsies):
            raise table.error(row, names, "has several biopsies. Name the tube that this result is of")
    if not results:
        raise InputError(f"{table.name} holds no results.")
    return list(results.values())
