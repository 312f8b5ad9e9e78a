"""A result in ISCN-style notation and in words. Neither gives away a sex that may not be shown."""

from __future__ import annotations

from embryogui.case import Build, Parent
from embryogui.genome import MB, band_at
from embryogui_plugins.aneuploidy.results import Event, Karyotype

_ADJECTIVES: dict[Parent | None, str] = {"father": "paternal", "mother": "maternal", None: ""}
_SUFFIXES: dict[Parent | None, str] = {"father": "pat", "mother": "mat", None: ""}
_SOMIES = {0: "Nullisomy", 1: "Monosomy", 3: "Trisomy", 4: "Tetrasomy"}


def _bands(event: Event, build: Build | None) -> str:
    if build is None:
        return ""
    return "".join(dict.fromkeys(band_at(event.chrom, at, build) for at in (event.start, event.end)))


def event_notation(event: Event, build: Build | None) -> str:
    """``(21)x3``, ``(14)x1[0.45]``, ``5p15.33p15.2(1_10000000)x3`` or ``upd(15)mat``."""
    origin = _SUFFIXES[event.origin]
    if event.uniparental:
        return f"upd({event.chrom}){origin}"
    place = f"{event.chrom}{_bands(event, build)}({event.start}_{event.end})"
    place = f"({event.chrom})" if event.whole_chromosome else place
    if event.mosaic_level is None:
        return f"{place}x{event.copy_number:.0f}{origin and ' '}{origin}"
    level = f"[{event.mosaic_level:g}]" if event.mosaic_level else "[?]"
    return f"{place}x{event.normal + (1 if event.gain else -1)}{level}{origin and ' '}{origin}"


def notation(karyotype: Karyotype, build: Build | None, *, sex: bool, method: str = "seq") -> str:
    if karyotype.status == "no_result" or (
        karyotype.status != "euploid" and not karyotype.events and karyotype.sets == 2
    ):
        return ""
    events = [event for event in karyotype.events if sex or not event.on_sex_chromosome]
    parts = [event_notation(event, build) for event in events]
    if karyotype.sets != 2 or not any(not event.on_sex_chromosome for event in karyotype.events):
        parts.insert(0, f"(1-22)x{karyotype.sets} {_SUFFIXES[karyotype.sets_origin]}".strip())
    if sex and karyotype.sex != "unknown":
        changed = {event.chrom for event in events if event.whole_chromosome}
        normal = {"X": 1, "Y": 1} if karyotype.sex == "male" else {"X": 2}
        if kept := [chrom for chrom in normal if chrom not in changed]:
            parts.append(f"({','.join(kept)})x{normal[kept[0]]}")
    placed = f"[{build}]" if build and any(not event.whole_chromosome for event in events) else ""
    return f"{'' if method == 'outside' else method}{placed} {','.join(parts)}".strip()


def event_words(event: Event, build: Build | None) -> str:
    origin = _ADJECTIVES[event.origin]
    if event.uniparental:
        return f"{origin} uniparental disomy {event.chrom}".strip()
    way = "gain" if event.gain else "loss"
    details = [origin]
    if not event.whole_chromosome:
        words = f"{way} of {event.chrom}{_bands(event, build)}"
        details.insert(0, f"{(event.end - event.start) / MB:.0f} Mb")
    elif event.normal != 2 or event.mosaic_level is not None:
        words = f"{way} of {event.chrom}"
    else:
        words = f"{_SOMIES.get(round(event.copy_number), 'Polysomy').lower()} {event.chrom}"
    if event.mosaic_level is not None:
        words = f"mosaic {words}"
        details.insert(0, f"{event.mosaic_level:.0%}" if event.mosaic_level else "")
    return f"{words} ({', '.join(filter(None, details))})" if any(details) else words


def _sets_words(karyotype: Karyotype) -> str:
    origin = _ADJECTIVES[karyotype.sets_origin]
    if karyotype.sets == 1:
        return f"haploidy ({origin} set only)" if origin else "haploidy"
    if karyotype.sets == 3:
        return f"triploidy (extra {origin} set)" if origin else "triploidy"
    return "tetraploidy"


def words(karyotype: Karyotype, build: Build | None, *, sex: bool = True) -> str:
    """``sex`` says whether an abnormality of X or Y may be spelled out. A normal sex is never given.

    It is empty where there is no result: the reason is a message, which has its own consent.
    """
    if karyotype.status == "no_result":
        return ""
    parts = [] if karyotype.sets == 2 else [_sets_words(karyotype)]
    parts += dict.fromkeys(
        event_words(event, build) if sex or not event.on_sex_chromosome else "a change of a sex chromosome"
        for event in karyotype.events
    )
    if not parts:
        return "No gain or loss found" if karyotype.status == "euploid" else "No details given"
    text = "; ".join(parts)
    return text[0].upper() + text[1:]
