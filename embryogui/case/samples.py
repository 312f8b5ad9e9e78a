"""Input files, and whose DNA each sample in them is."""

from __future__ import annotations

from pathlib import PureWindowsPath
from typing import Annotated, Literal

from pydantic import Field

from embryogui.values import ONLY_SHOWN, Value, new_id

Build = Literal["GRCh37", "GRCh38"]
# A chromosome, and the first and last base of a stretch of it.
Span = tuple[str, int, int]
Material = Literal["tissue", "sperm", "polar_body_1", "polar_body_2"]
Role = Literal[
    "father",
    "mother",
    "child",
    "embryo",
    "sperm",
    "polar_body_1",
    "polar_body_2",
    "paternal_grandfather",
    "paternal_grandmother",
    "maternal_grandfather",
    "maternal_grandmother",
    "paternal_half_sibling",
    "maternal_half_sibling",
    "paternal_aunt_or_uncle",
    "maternal_aunt_or_uncle",
    "paternal_cousin",
    "maternal_cousin",
    "paternal_relative",
    "maternal_relative",
    "relative",
]

GENOTYPE_KINDS = ("vcf", "bcf", "alignments", "array")
# The kinds in which haplotypes can be followed around one place: those, and tables of STRs.
HAPLOTYPE_KINDS = (*GENOTYPE_KINDS, "str")
LONGEST_UNIT = 6
# The kind of a reference genome's file, which belongs to the laboratory and to no case.
REFERENCE_KIND = "fasta"
_KIND_NAMES = {"alignments": "Aligned reads", "array": "SNP array", "counts": "Bin counts", "str": "STRs"}


class StrMarker(Value):
    """Where a microsatellite lies, and the bases in its repeat."""

    name: str
    build: Build
    chrom: str
    position: int = Field(ge=1)
    unit: int = Field(ge=1, le=LONGEST_UNIT)


class DataFile(Value):
    """A file that stays outside the project. Its checksum identifies it; its path may change."""

    id: str = Field(default_factory=new_id)
    path: Annotated[str, ONLY_SHOWN]
    kind: str
    sha256: str = ""
    size: int = 0
    modified_ns: Annotated[int, ONLY_SHOWN] = 0
    samples: tuple[str, ...] = ()
    # How many more it holds. They are the other samples of its run, whose names a case does not keep.
    unnamed: int = 0
    build: Build | None = None
    # Each role and its heading, where the user matched a table's columns.
    columns: tuple[tuple[str, str], ...] = ()
    # Which of its rows no analysis can use, in words that follow its name.
    left_out: Annotated[str, ONLY_SHOWN] = ""
    # Where it must not be read. Only a file that an analysis is given has any: see ``Case.as_analysed``.
    unread: tuple[Span, ...] = ()
    # The names of its STRs and, in a file that an analysis is given, those of them that the project can place.
    str_names: tuple[str, ...] = ()
    markers: tuple[StrMarker, ...] = ()

    @property
    def name(self) -> str:
        # A project may be shared between systems, and this class knows both separators.
        return PureWindowsPath(self.path).name

    @property
    def kind_name(self) -> str:
        return _KIND_NAMES.get(self.kind, self.kind.upper())

    @property
    def is_cram(self) -> bool:
        return self.kind == "alignments" and not self.name.lower().endswith(".bam")


class Sample(Value):
    """The data called ``name`` in one file. One tube may be a sample in several files.

    ``subject`` is the id of a person or an embryo: the father for sperm, the embryo for a polar body. ``biopsy``
    is the id of an embryo's biopsy; it also tells apart two sperm of the same name.
    """

    id: str = Field(default_factory=new_id)
    file: str
    name: str
    subject: str
    material: Material = "tissue"
    biopsy: str | None = None
    amplified: bool = False
