"""The conditions that a case tests for, and what is already known of who carries them."""

from __future__ import annotations

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from embryogui.errors import InputError
from embryogui.values import Value, new_id

Inheritance = Literal["AD", "AR", "XLR", "XLD"]
Parent = Literal["father", "mother"]
Origin = Literal["unknown", "inherited", "de_novo", "mosaic"]
Effect = Literal["disease", "cancer_risk", "risk"]

PARENTS: tuple[Parent, ...] = ("father", "mother")
CHROMOSOMES = (*(str(number) for number in range(1, 23)), "X", "Y")
INHERITANCE_NAMES: dict[Inheritance, str] = {
    "AD": "Autosomal dominant",
    "AR": "Autosomal recessive",
    "XLR": "X-linked recessive",
    "XLD": "X-linked dominant",
}
ORIGIN_NAMES: dict[Origin, str] = {
    "unknown": "Origin not known",
    "inherited": "Inherited",
    "de_novo": "De novo",
    "mosaic": "Parent is mosaic",
}
MITOCHONDRIAL = (
    "Mitochondrial conditions cannot be tested here. An embryo's risk rests on its share of mitochondria with the "
    "variant, which linkage does not measure."
)
Y_LINKED = (
    "Y-linked conditions cannot be tested here. Every son has his father's Y, so linkage tells nothing."
)
# The refusal for each way of writing these two modes of inheritance.
UNTESTABLE = dict.fromkeys(("mitochondrial", "mito", "mt", "m"), MITOCHONDRIAL)
UNTESTABLE |= dict.fromkeys(("y-linked", "yl", "y"), Y_LINKED)
# Of one variant in both parents: a ``KnownStatus``'s two answers, and what they say together.
ZYGOSITIES: dict[tuple[bool | None, bool | None], str] = {
    (None, None): "Not known",
    (False, False): "Non-carrier",
    (True, False): "Heterozygous",
    (True, True): "Homozygous",
    (True, None): "Heterozygous or homozygous",
    (False, None): "Non-carrier or heterozygous",
}


def zygosity(paternal: bool | None, maternal: bool | None) -> tuple[bool | None, bool | None]:
    """These answers as a key of ``ZYGOSITIES``. Nobody can tell whose copy of one variant a relative has."""
    if paternal is None or (maternal and not paternal):
        return maternal, paternal
    return paternal, maternal


def chromosome_name(text: str) -> str:
    """``chr1``, ``Chr01``, RefSeq's ``NC_000001.11`` and ``1`` are all ``1``; ``23`` is ``X`` and ``24`` is ``Y``."""
    name = text.strip().upper().removeprefix("CHR")
    if name.startswith("NC_0000"):
        name = name.removeprefix("NC_").partition(".")[0]
    name = name.lstrip("0")
    return {"23": "X", "24": "Y"}.get(name, name)


class Variant(Value):
    """One parent's variant, at a 1-based position. With no alleles it is a bare position, or a deletion
    that reaches from there to its ``end``.

    ``inherited``: the parent has it from a parent of their own. ``de_novo``: it arose in this parent or in their
    affected child, so a relative may have the haplotype without the variant. ``mosaic``: only some of this
    parent's cells have it.
    """

    parent: Parent
    chrom: str
    position: int = Field(ge=1, le=250_000_000)
    ref: str = ""
    alt: str = ""
    end: int | None = Field(default=None, le=250_000_000)
    hgvs: str = ""
    origin: Origin = "unknown"

    @field_validator("chrom")
    @classmethod
    def _known_chromosome(cls, text: str) -> str:
        name = chromosome_name(text)
        if name in ("M", "MT", "NC_012920"):
            raise ValueError(MITOCHONDRIAL)
        if name == "Y":
            raise ValueError(Y_LINKED)
        if name not in CHROMOSOMES:
            raise ValueError(f"“{text}” is not a chromosome that can be tested. Use 1 to 22, or X.")
        return name

    @field_validator("ref", "alt")
    @classmethod
    def _bases(cls, text: str) -> str:
        if not re.fullmatch("[ACGT]*", bases := text.strip().upper()):
            raise ValueError(f"“{text}” is not an allele. Write it as the VCF does, in A, C, G and T.")
        return bases

    @model_validator(mode="after")
    def _two_alleles_or_none(self) -> Self:
        if bool(self.ref) != bool(self.alt) or (self.ref and self.ref == self.alt):
            raise ValueError("Give two different alleles, or none for a deletion or a repeat expansion.")
        if self.end is not None and (self.ref or self.end < self.position):
            raise ValueError("Give a deletion as its first and its last base, with no alleles.")
        return self

    @property
    def last(self) -> int:
        return self.end or self.position

    @property
    def in_every_cell(self) -> bool:
        """Whether the parent is taken to have it. A de novo one may have arisen in their child."""
        return self.origin in ("unknown", "inherited")

    def nearest_to(self, position: int) -> int:
        return min(max(position, self.position), self.last)

    @property
    def label(self) -> str:
        if self.end:
            return f"{self.chrom}:{self.position:,}-{self.end:,} del"
        return f"{self.chrom}:{self.position:,}" + (f" {self.ref}>{self.alt}" if self.ref else "")


def parse_variant(parent: Parent, text: str) -> Variant:
    """Read ``1:45974001:C:T``, ``chr1:45,974,001 C>T``, ``chr1:g.45974001C>T``, a bare ``1:45974001``, or a
    deletion as ``16:215400-234700:del`` or ``chr16:g.215400_234700del``."""
    deletion = r"(\w+)[\s:]+(?:g\.)?(\d[\d,]*)\s*[-–_]\s*(\d[\d,]*)[\s:]*del(?:etion)?"
    if match := re.fullmatch(deletion, text.strip(), re.IGNORECASE):
        first, last = (int(number.replace(",", "")) for number in match.groups()[1:])
        return Variant(parent=parent, chrom=match[1], position=first, end=last)
    match = re.fullmatch(
        r"(\w+)[\s:_-]+(?:g\.)?(\d[\d,]*)(?:[\s:_-]*([a-z]+)[\s:_>/-]+([a-z]+))?", text.strip(), re.IGNORECASE
    )
    if not match:
        raise InputError(
            f"“{text}” is not a variant. Write it as 1:45974001:C:T, as 1:45974001 alone, "
            "or a deletion as 16:215400-234700:del."
        )
    chrom, position, ref, alt = match.groups("")
    return Variant(parent=parent, chrom=chrom, position=int(position.replace(",", "")), ref=ref, alt=alt)


class KnownStatus(Value):
    """Whether someone is stated to carry the father's and the mother's variant; None where unknown.

    ``subject`` is a relative's id, or a sample's for one sperm or polar body. Where the parents have the same
    variant, the two answers count together: see ``ZYGOSITIES``.
    """

    subject: str
    paternal: bool | None = None
    maternal: bool | None = None


class DirectTest(Value):
    """A typed-in result for one parent's variant in an embryo. It is evidence, and can drop out."""

    embryo: str
    parent: Parent
    present: bool
    method: str = "Sanger sequencing"


class Condition(Value):
    """``effect`` chooses the report's words for an embryo that has the variant.

    ``same_variant`` is the user's answer, for two variants whose alleles do not tell.
    """

    id: str = Field(default_factory=new_id)
    name: str = ""
    gene: str = ""
    transcript: str = ""
    inheritance: Inheritance
    effect: Effect = "disease"
    variants: tuple[Variant, ...]
    same_variant: bool | None = None
    statuses: tuple[KnownStatus, ...] = ()
    direct_tests: tuple[DirectTest, ...] = ()

    @model_validator(mode="after")
    def _variants_suit_the_inheritance(self) -> Self:
        if not self.variants:
            raise ValueError("Give the variant of at least one parent.")
        if len({variant.parent for variant in self.variants}) < len(self.variants):
            raise ValueError("Give one variant for each parent. Add a further variant as another condition.")
        if len({variant.chrom for variant in self.variants}) > 1:
            raise ValueError("The two variants lie on different chromosomes. Add them as two conditions.")
        if self.x_linked and self.chrom != "X":
            raise ValueError(f"An X-linked condition cannot have its variant on chromosome {self.chrom}.")
        if self.same_variant and len({(variant.position, variant.last) for variant in self.variants}) > 1:
            raise ValueError("The parents have the same variant, so give the same position for both.")
        return self

    @property
    def shares_variant(self) -> bool:
        """Whether both parents have one variant. Unless stated otherwise, two bare ones at one position are."""
        if len(self.variants) < 2:
            return False
        first, second = self.variants
        if first.ref or second.ref:
            return first.label == second.label
        return first.label == second.label if self.same_variant is None else self.same_variant

    @property
    def distinct_variants(self) -> list[tuple[Variant, ...]]:
        """Each variant once, as that of each parent who has it."""
        return [self.variants] if self.shares_variant else [(variant,) for variant in self.variants]

    @property
    def chrom(self) -> str:
        return self.variants[0].chrom

    @property
    def x_linked(self) -> bool:
        return self.inheritance in ("XLR", "XLD")

    @property
    def label(self) -> str:
        if self.name and self.gene:
            return f"{self.name} ({self.gene})"
        return self.name or self.gene or f"Variant at {self.variants[0].label}"

    @property
    def short_name(self) -> str:
        return self.gene or self.name or "PGT-M"

    def variant_of(self, parent: Parent) -> Variant | None:
        return next((variant for variant in self.variants if variant.parent == parent), None)

    def status_of(self, subject: str) -> KnownStatus:
        return next((s for s in self.statuses if s.subject == subject), KnownStatus(subject=subject))

    def with_status(self, status: KnownStatus) -> Condition:
        kept = tuple(s for s in self.statuses if s.subject != status.subject)
        stated = status.paternal is not None or status.maternal is not None
        return self.replace(statuses=(*kept, status) if stated else kept)
