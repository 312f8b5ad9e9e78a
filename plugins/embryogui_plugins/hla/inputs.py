"""What HLA matching takes from a case."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, field_validator

from embryogui.analysis.contract import CaseView
from embryogui.case import PARENTS, Case, Indication, Tube, UsableShare
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.errors import InputError, NotReady
from embryogui.haplotyping.inputs import FamilyInputs, genotyped_tubes
from embryogui_plugins.hla import parameters
from embryogui_plugins.hla.genes import CHROM, among_the_genes

NAME = "hla"
Taken = Literal["before", "after_own_cells", "after"]
TAKEN: dict[Taken, str] = {
    "before": "Before any transplant",
    "after_own_cells": "After a transplant, from cultured skin cells or hair roots",
    "after": "After a transplant, from blood, marrow, saliva or a swab",
}
_ROLES = (*PARENTS, "child", "embryo", "polar_body_1", "polar_body_2")


class HlaMatch(Indication):
    kind, title = NAME, "HLA matching"
    required = False
    child_fields = ("recipient",)

    recipient: str = Field(
        default="", validate_default=True, title="Recipient", description="The child who needs the transplant"
    )
    taken: Taken | None = Field(
        default=None,
        validate_default=True,
        title="Their sample was taken",
        description="After a stem cell transplant, the blood is the donor's",
        json_schema_extra={"labels": {str(name): words for name, words in TAKEN.items()}},
    )

    @field_validator("recipient")
    @classmethod
    def _is_chosen(cls, person: str) -> str:
        if not person:
            raise ValueError(
                "Choose the child. If they are not listed, first add their sample with the role Child."
            )
        return person

    @field_validator("taken")
    @classmethod
    def _is_stated(cls, taken: Taken | None) -> Taken:
        if taken is None:
            raise ValueError(
                "Say whether it was taken before any transplant. Blood after one is the donor's."
            )
        return taken

    @property
    def label(self) -> str:
        return "HLA match"

    @property
    def usable_share(self) -> UsableShare:
        return UsableShare(0.25, "HLA-matched")


class Inputs(FamilyInputs):
    """``recipient`` is a tube's id. ``taken`` can be unstated only on the command line.

    ``distrusted`` are the ids of the tubes that failed PGT-M's checks, or that the user excluded there.
    ``linked`` names the case's conditions that lie near the HLA genes.
    """

    indication: str
    recipient: str
    taken: Taken | None
    distrusted: tuple[str, ...] = ()
    linked: tuple[str, ...] = ()

    def tube(self, tube_id: str) -> Tube:
        return next(tube for tube in self.tubes if tube.id == tube_id)


def gather(view: CaseView) -> Inputs:
    case = view.case
    if not (indications := case.indications_of(HlaMatch)):
        raise NotReady("Add “HLA matching” under Other indications.", "family")
    if len(indications) > 1:
        raise InputError(
            "A case can have one recipient. Remove the other “HLA match” under Other indications."
        )
    (wanted,) = indications
    if wanted.recipient not in {child.id for child in case.children}:
        raise InputError(
            "The recipient is no longer a child of both parents here. Edit “HLA match”, and choose again."
        )
    # Only the recipient's sex is checked.
    tubes = [
        tube if tube.id == wanted.recipient else tube.replace(sex="unknown")
        for tube in genotyped_tubes(case, _ROLES)
    ]
    if not {case.father, case.mother, wanted.recipient} <= {tube.id for tube in tubes}:
        raise NotReady("Add the genotypes of the father, the mother and the recipient.", "files")
    return Inputs.of(
        case,
        tubes,
        view.found(PloidyFinding),
        {CHROM},
        view.reference(),
        indication=wanted.id,
        recipient=wanted.recipient,
        taken=wanted.taken,
        distrusted=sorted({tube for each in view.found(CarrierFinding) for tube in each.failed_tubes}),
        linked=_linked(case),
    )


def _linked(case: Case) -> list[str]:
    _, start, end = among_the_genes(case.build or "GRCh38")
    return [
        each.short_name
        for each in case.conditions
        if each.chrom == CHROM
        and start - parameters.LINKED < each.variants[0].position < end + parameters.LINKED
    ]
