"""What the analysis takes from a case."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import Field, model_validator

from embryogui.analysis.contract import Document
from embryogui.analysis.runs import CaseRun
from embryogui.case import Build, DataFile, Parent, Sample, Tube
from embryogui.values import ONLY_SHOWN, Value
from embryogui_plugins.aneuploidy.parameters import MAX_WAVINESS, WAVINESS_POWER, WAVY_SEGMENT_MB
from embryogui_plugins.aneuploidy.results import Karyotype

NAME = "aneuploidy"
PANELS = "aneuploidy.panels"
DEPTH_KINDS = ("counts", "alignments")
VCF_KINDS = ("vcf", "bcf")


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

    @property
    def max_waviness(self) -> float:
        """It rises with the size of the smallest segment, whose waves average out."""
        return float(MAX_WAVINESS * max(1, self.segment_mb / WAVY_SEGMENT_MB) ** WAVINESS_POWER)


class DepthSettings(Value):
    """All that a call from read depth rests on, besides the files."""

    limits: Limits
    amplicons: tuple[tuple[str, int], ...] = ()
    panel: Document | None = None


class OutsideResult(Value):
    """Another laboratory's result for one biopsy."""

    embryo: str
    biopsy: str
    karyotype: Karyotype
    laboratory: Annotated[str, ONLY_SHOWN] = ""


class Settings(Value):
    """``panel`` names a panel of normals in the library."""

    genotypes_alone: bool = Field(
        False,
        title="The VCFs cover the genome",
        description="Look for triploidy, haploidy and lost chromosomes even where an embryo has only a VCF.",
    )
    panel: str = ""
    outside_results: tuple[OutsideResult, ...] = ()

    @model_validator(mode="after")
    def _one_result_for_a_biopsy(self) -> Self:
        if len({each.biopsy for each in self.outside_results}) < len(self.outside_results):
            raise ValueError("A biopsy has two outside results. Keep one.")
        return self


class PlacedResult(OutsideResult):
    """An outside result, with what has since become of its biopsy."""

    set_aside: bool = False
    biopsy_removed: bool = False


class Wording(Value):
    """What the report takes from the case, none of which can change a result.

    ``embryos`` and ``biopsies`` have the names by id, in the case's order. ``resolutions`` has, by embryo, the
    laboratory's reason for accepting a biopsy. ``removed`` counts the outside results whose embryo is gone.
    """

    embryos: dict[str, str]
    biopsies: dict[str, str] = Field(default_factory=dict)
    resolutions: dict[str, str] = Field(default_factory=dict)
    x_linked: bool = False
    removed: int = 0


class Inputs(Value):
    """``biopsies`` include those that were set aside. ``amplicons`` are the variants' chromosomes and positions,
    where depth is masked. Only ``wording`` follows the case's order, so that reordering changes no result.
    ``parents`` have the genotypes, and ``parents_depth`` any column of theirs in the embryos' tables of counts.
    The calls of the files in ``runs`` come from there, and ``batches`` has the ids of the others, in the groups that
    are called together."""

    wording: Annotated[Wording, ONLY_SHOWN]
    biopsies: tuple[Tube, ...] = ()
    parents: tuple[Tube, ...] = ()
    parents_depth: dict[Parent, Sample] = Field(default_factory=dict)
    outside_results: tuple[PlacedResult, ...] = ()
    files: tuple[DataFile, ...] = ()
    runs: tuple[CaseRun, ...] = ()
    batches: tuple[tuple[str, ...], ...] = ()
    build: Build | None = None
    settings: Limits = Limits()
    amplicons: tuple[tuple[str, int], ...] = ()
    panel: Document | None = None
    reference: Annotated[DataFile | None, ONLY_SHOWN] = None
