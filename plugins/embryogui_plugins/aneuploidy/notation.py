"""A result to and from the core's ISCN."""

from __future__ import annotations

from embryogui.case import Build, Sex
from embryogui.genome import LENGTHS
from embryogui.iscn import Complement, Imbalance, write_complement
from embryogui_plugins.aneuploidy.parameters import UNKNOWN_MOSAIC_LEVEL
from embryogui_plugins.aneuploidy.results import Event, Karyotype

SEX_CHROMOSOMES: dict[Sex, str] = {"male": "XY", "female": "XX", "unknown": ""}


def notation(karyotype: Karyotype, build: Build | None, *, sex: bool, method: str = "seq") -> str:
    """Empty where there is no result, or no detail. ``sex`` says whether X and Y may be written."""
    bare = not karyotype.events and karyotype.sets == 2
    if karyotype.status == "no_result" or (bare and karyotype.status != "euploid"):
        return ""
    letters = SEX_CHROMOSOMES[karyotype.sex] if karyotype.sets == 2 else karyotype.sex_chromosomes
    complement = Complement(
        imbalances=tuple(_imbalance(e, build) for e in karyotype.events if sex or not e.on_sex_chromosome),
        sex_chromosomes=letters if sex else "",
        sets=karyotype.sets,
        sets_origin=karyotype.sets_origin,
    )
    return write_complement(complement, "" if method == "outside" else method)


def _imbalance(event: Event, build: Build | None) -> Imbalance:
    return Imbalance(
        chrom=event.chrom,
        copies=event.copies_in_abnormal_cells,
        normal=event.normal,
        span=None if event.whole_chromosome else (event.start, event.end),
        build=event.build or build,
        level=event.mosaic_level,
        uniparental=event.uniparental,
        origin=event.origin,
    )


def karyotype_of(complement: Complement, build: Build | None) -> Karyotype:
    letters = complement.sex_chromosomes
    sex: Sex = "male" if "Y" in letters else "female" if letters else "unknown"
    found = Karyotype.of([_event(each, build) for each in complement.imbalances], sex)
    if complement.sets != 2:
        return found.replace(
            status="aneuploid",
            sets=complement.sets,
            sets_origin=complement.sets_origin,
            sex_chromosomes=letters,
        )
    return found.replace(status="aneuploid") if complement.no_normal_cells else found


def _event(imbalance: Imbalance, build: Build | None) -> Event:
    start, end = imbalance.span or (1, LENGTHS[build or "GRCh38"][imbalance.chrom])
    share = 1 if imbalance.level is None else imbalance.level or UNKNOWN_MOSAIC_LEVEL
    return Event(
        chrom=imbalance.chrom,
        start=start,
        end=end,
        copy_number=round(imbalance.normal + share * (imbalance.copies - imbalance.normal), 4),
        whole_chromosome=imbalance.span is None,
        mosaic_level=imbalance.level,
        uniparental=imbalance.uniparental,
        normal=imbalance.normal,
        origin=imbalance.origin,
        build=imbalance.build,
    )
