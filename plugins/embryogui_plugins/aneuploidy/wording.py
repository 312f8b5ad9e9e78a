"""A result in words, which never give away a sex that may not be shown."""

from __future__ import annotations

from embryogui.case import Build, Parent
from embryogui.genome import MB
from embryogui.iscn import band_names
from embryogui_plugins.aneuploidy.results import Event, Karyotype

_ADJECTIVES: dict[Parent | None, str] = {"father": "paternal", "mother": "maternal", None: ""}
_DIVISIONS = {"": "", "meiotic": "meiotic", "mitotic": "mitotic, or with no crossover"}
_SOMIES = {0: "Nullisomy", 1: "Monosomy", 3: "Trisomy", 4: "Tetrasomy"}


def event_words(event: Event, build: Build | None) -> str:
    origin = _ADJECTIVES[event.origin]
    if event.uniparental:
        return f"{origin} uniparental disomy {event.chrom}".strip()
    way = "gain" if event.gain else "loss"
    details = [origin, _DIVISIONS[event.division]]
    if not event.whole_chromosome:
        words = (
            f"{way} of {event.chrom}{band_names(event.chrom, (event.start, event.end), event.build or build)}"
        )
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
