"""What the analysis takes from a case."""

from __future__ import annotations

from typing import Self

from pydantic import Field, model_validator

from embryogui.analysis.contract import Document
from embryogui.case import Build, DataFile
from embryogui.values import Value
from embryogui_plugins.aneuploidy.results import Karyotype

NAME = "aneuploidy"
PANELS = "aneuploidy.panels"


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
