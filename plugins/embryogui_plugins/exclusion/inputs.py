"""What exclusion testing takes from a case."""

from __future__ import annotations

from functools import cache
from typing import Literal

from pydantic import Field, field_validator

from embryogui.analysis.contract import CaseView
from embryogui.case import (
    PARENTS,
    Build,
    Indication,
    Parent,
    UnreadGene,
    UsableShare,
)
from embryogui.case.findings import PloidyFinding
from embryogui.errors import InputError, NotReady
from embryogui.genome import BUILDS, Region, find_gene, refuse_untestable
from embryogui.haplotyping.inputs import FamilyInputs, genotyped_tubes
from embryogui_plugins.exclusion import parameters

NAME = "exclusion"
Grandparent = Literal[
    "paternal_grandfather", "paternal_grandmother", "maternal_grandfather", "maternal_grandmother"
]
_GRANDPARENTS: dict[Parent, tuple[Grandparent, Grandparent]] = {
    "father": ("paternal_grandfather", "paternal_grandmother"),
    "mother": ("maternal_grandfather", "maternal_grandmother"),
}
# “Paternal grandfather” could be read as the father's grandfather, and the wrong person reverses every call.
KINSHIPS = {
    "paternal_grandfather": "the father's father",
    "paternal_grandmother": "the father's mother",
    "maternal_grandfather": "the mother's father",
    "maternal_grandmother": "the mother's mother",
}


@cache
def _located(symbol: str) -> tuple[str, dict[Build, Region]]:
    """The gene's present symbol, and where it lies."""
    try:
        refuse_untestable(symbol)
    except InputError as refusal:
        raise ValueError(str(refusal)) from None
    genes = {build: gene for build in BUILDS if (gene := find_gene(symbol, build))}
    if len(genes) < len(BUILDS):
        raise ValueError(f"“{symbol}” is not in the table of genes. Give its symbol, such as HTT.")
    if genes["GRCh38"].chrom == "X":
        raise ValueError(f"{symbol} is on X. Exclusion testing here is for autosomal dominant conditions.")
    return genes["GRCh38"].name, {
        build: Region(gene.chrom, gene.start, gene.end) for build, gene in genes.items()
    }


class Exclusion(Indication):
    kind, title = "exclusion", "Exclusion testing"

    gene: str = Field(title="Gene", description="Such as HTT, for Huntington's disease")
    grandparent: Grandparent | None = Field(
        default=None,
        validate_default=True,
        title="Who has the condition",
        description="With or without a sample",
        json_schema_extra={"labels": {role: words.capitalize() for role, words in KINSHIPS.items()}},
    )

    @field_validator("gene")
    @classmethod
    def _known_gene(cls, text: str) -> str:
        return _located(text.strip())[0]

    @field_validator("grandparent")
    @classmethod
    def _is_stated(cls, role: Grandparent | None) -> Grandparent:
        if role is None:
            raise ValueError("Say which of the embryos' grandparents has the condition.")
        return role

    @property
    def parent(self) -> Parent:
        """The one at risk."""
        return "father" if self.grandparent in _GRANDPARENTS["father"] else "mother"

    @property
    def grandparents(self) -> tuple[Grandparent, Grandparent]:
        """Both parents of the one at risk."""
        return _GRANDPARENTS[self.parent]

    @property
    def kinship(self) -> str:
        return KINSHIPS[str(self.grandparent)]

    @property
    def label(self) -> str:
        return f"{self.gene} exclusion ({self.kinship})"

    @property
    def usable_share(self) -> UsableShare:
        return UsableShare(0.5, f"{self.gene}: excluded")

    def gene_on(self, build: Build) -> Region:
        return _located(self.gene)[1][build]

    def unread_on(self, build: Build) -> Region:
        chrom, start, end = self.gene_on(build)
        return Region(chrom, max(1, start - parameters.MARGIN), end + parameters.MARGIN)

    @property
    def unread(self) -> UnreadGene:
        spans = {build: self.unread_on(build) for build in BUILDS}
        return UnreadGene(gene=self.gene, parent=self.parent, spans=dict(spans))


class Inputs(FamilyInputs):
    exclusions: tuple[Exclusion, ...]


def gather(view: CaseView) -> Inputs:
    """No other relative is taken: beside their status, the haplotypes that they share could tell the parent's."""
    case = view.case
    if not (exclusions := case.indications_of(Exclusion)):
        raise NotReady("Add “Exclusion testing” under Other indications.", "family")
    roles = [*PARENTS, *(role for each in exclusions for role in each.grandparents), "embryo"]
    tubes = [tube.replace(sex="unknown") for tube in genotyped_tubes(case, roles)]
    sampled = {tube.role for tube in tubes}
    for each in exclusions:
        if each.parent not in sampled or sampled.isdisjoint(each.grandparents):
            raise NotReady(
                f"Add the genotypes of the {each.parent}, and of a parent of the {each.parent}.", "files"
            )
    chromosomes = {each.gene_on("GRCh38").chrom for each in exclusions}
    return Inputs.of(
        case, tubes, view.found(PloidyFinding), chromosomes, view.reference(), exclusions=exclusions
    )
