"""What the analysis takes and gives, as stored values."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field, model_validator

from embryogui.analysis.contract import Document
from embryogui.arrays import Array
from embryogui.case.conditions import CHROMOSOMES, Parent
from embryogui.case.findings import CopyNumberEvent, PloidyStatus
from embryogui.case.people import Sex
from embryogui.case.samples import Build, DataFile
from embryogui.values import Value

NAME = "aneuploidy"
PANELS = "aneuploidy.panels"
MB = 1_000_000
X, Y = 23, 24


class Limits(Value):
    """The laboratory's decision limits."""

    mosaic_from: float = Field(
        20, ge=10, le=50, title="Mosaic from (% of cells)", description="A smaller shift is called euploid."
    )
    aneuploid_from: float = Field(
        80, ge=50, le=90, title="Aneuploid from (% of cells)", description="A smaller shift is called mosaic."
    )
    segment_mb: float = Field(10, ge=5, le=100, title="Smallest segment (Mb)")
    min_reads: int = Field(100_000, ge=10_000, title="Fewest usable reads")
    max_noise: float = Field(
        0.3,
        ge=0.05,
        le=0.6,
        title="Most noise (SD of a 1 Mb bin)",
        description="The standard deviation of corrected depth, as a share of its mean.",
    )
    mapping_quality: int = Field(20, ge=0, le=60, title="Lowest mapping quality")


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


class OutsideResult(Value):
    """Another laboratory's result for one biopsy."""

    embryo: str
    biopsy: str
    karyotype: Karyotype
    laboratory: str = ""


class Settings(Limits):
    """``panel`` names a panel of normals in the library, and ``fasta`` is a path."""

    genotypes_alone: bool = Field(
        False,
        title="The VCFs cover the genome",
        description="Look for triploidy, haploidy and lost chromosomes even where an embryo has only a VCF.",
    )
    panel: str = ""
    fasta: str = ""
    outside: tuple[OutsideResult, ...] = ()

    @model_validator(mode="after")
    def _one_result_for_a_biopsy(self) -> Self:
        if len({each.biopsy for each in self.outside}) < len(self.outside):
            raise ValueError("A biopsy has two outside results. Keep one.")
        return self

    @property
    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.model_fields})


class Source(Value):
    """One sample of the file with this id."""

    file: str
    sample: str


class Tube(Value):
    """One biopsy, with its sources of depth (counts, alignments) and of genotypes (VCF, array)."""

    id: str
    label: str
    depth: tuple[Source, ...] = ()
    genotypes: Source | None = None
    outside: OutsideResult | None = None


class Subject(Value):
    id: str
    name: str
    tubes: tuple[Tube, ...]
    accepted: str | None = None
    resolution: str = ""


class Inputs(Value):
    """``amplicons`` are the variants' chromosomes and positions, where depth is masked."""

    embryos: tuple[Subject, ...]
    files: tuple[DataFile, ...] = ()
    build: Build | None = None
    settings: Limits = Limits()
    fathers: tuple[Source, ...] = ()
    mothers: tuple[Source, ...] = ()
    amplicons: tuple[tuple[str, int], ...] = ()
    x_linked: bool = False
    panel: Document | None = None
    fasta: str = ""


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
