"""What the analysis gives, as stored values."""

from __future__ import annotations

from typing import Literal

from embryogui.arrays import Array
from embryogui.case import CHROMOSOMES, Build, Parent, Sex
from embryogui.case.findings import CopyNumberEvent, PloidyStatus
from embryogui.values import Value


class Event(CopyNumberEvent):
    """``normal`` is the number of copies expected there. ``origin`` is the parent whose copy was gained or
    lost, or who gave both. ``measured`` is the copy number by depth, before rounding."""

    normal: int = 2
    origin: Parent | None = None
    measured: float | None = None

    @property
    def gain(self) -> bool:
        return self.copy_number > self.normal

    @property
    def on_sex_chromosome(self) -> bool:
        return self.chrom in ("X", "Y")


class Karyotype(Value):
    """A result, wherever it came from. ``sets_origin`` gave the extra set, or the only one."""

    status: PloidyStatus
    events: tuple[Event, ...] = ()
    sex: Sex = "unknown"
    sets: int = 2
    sets_origin: Parent | None = None
    reason: str = ""

    @classmethod
    def of(cls, events: list[Event] | tuple[Event, ...], sex: Sex = "unknown") -> Karyotype:
        full = any(event.mosaic_level is None for event in events)
        ordered = sorted(events, key=lambda event: (CHROMOSOMES.index(event.chrom), event.start))
        return cls(
            status="aneuploid" if full else "mosaic" if events else "euploid", events=tuple(ordered), sex=sex
        )

    @property
    def sex_chromosomes_abnormal(self) -> bool:
        return any(event.on_sex_chromosome for event in self.events)


class Profile(Value):
    """For each bin: its chromosome's number, its middle in Mb, its copy number, and its segment's."""

    chrom: Array
    middle: Array
    copies: Array
    fitted: Array


class Quality(Value):
    """``noise`` is the SD of a 1 Mb bin and ``waviness`` that of a 10 Mb stretch, as shares of the mean."""

    reads: int | None = None
    noise: float | None = None
    waviness: float | None = None
    duplicates: float | None = None
    reference: str = ""
    gc: str = ""


class Reading(Value):
    """One sample's result. It is not ``assessed`` where its data was never meant to show copy number.

    ``genotypes`` says what they added. ``private`` is for the laboratory alone, as it may speak of parentage.
    """

    karyotype: Karyotype
    label: str = ""
    biopsy: str = ""
    method: Literal["seq", "arr", "outside"] = "seq"
    assessed: bool = True
    quality: Quality = Quality()
    profile: Profile | None = None
    notes: tuple[str, ...] = ()
    genotypes: str = ""
    triploidy_assessed: bool = False
    private: str = ""

    @classmethod
    def refused(cls, reason: str, *, assessed: bool = True, reads: int | None = None) -> Reading:
        karyotype = Karyotype(status="no_result", reason=reason)
        return cls(karyotype=karyotype, assessed=assessed, quality=Quality(reads=reads))


class EmbryoResult(Value):
    """``note`` says how several readings became one result."""

    id: str
    name: str
    karyotype: Karyotype
    readings: tuple[Reading, ...]
    note: str = ""

    @property
    def assessed(self) -> bool:
        return any(reading.assessed for reading in self.readings)


class Result(Value):
    build: Build | None
    embryos: tuple[EmbryoResult, ...]
