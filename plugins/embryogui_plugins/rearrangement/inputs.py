"""What PGT-SR takes from a case."""

from __future__ import annotations

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from embryogui.analysis.contract import CaseView
from embryogui.case import (
    GENOTYPE_KINDS,
    Build,
    Case,
    DataFile,
    Indication,
    Parent,
    Role,
    Tube,
    UsableShare,
    tubes_of,
)
from embryogui.errors import NotReady
from embryogui.iscn import Rearrangement, read_karyotype
from embryogui.tables import YES_NO, key
from embryogui.values import ONLY_SHOWN, Value
from embryogui_plugins.rearrangement.method.products import products_of
from embryogui_plugins.rearrangement.parameters import ROBERTSONIAN_ALTERNATE

NAME = "rearrangement"
DEPTH_KINDS = ("counts", "alignments")
# Those whose karyotype can show a carrier's phase.
RELATIVES_OF: dict[Parent, tuple[Role, ...]] = {
    "father": ("child", "paternal_half_sibling", "paternal_grandfather", "paternal_grandmother"),
    "mother": ("child", "maternal_half_sibling", "maternal_grandfather", "maternal_grandmother"),
}
_ROLES = ("embryo", "father", "mother", *RELATIVES_OF["father"], *RELATIVES_OF["mother"])


class Karyotype(Indication):
    kind, title = "rearrangement", "Structural rearrangement (PGT-SR)"

    parent: Parent = Field(default="mother", title="Carrier")
    iscn: str = Field(title="Karyotype", description="In ISCN, such as 46,XX,t(11;22)(q23.3;q11.2)")

    @model_validator(mode="after")
    def _can_be_tested(self) -> Self:
        try:
            karyotype = read_karyotype(self.iscn)
        except ValueError as problem:
            raise ValueError(f"“{self.iscn}” {problem}.") from None
        if (karyotype.sex == "male") != (self.parent == "father"):
            raise ValueError(
                f"“{self.iscn}” is a {karyotype.sex} karyotype, so it is not the {self.parent}'s."
            )
        if not karyotype.rearrangements:
            variants = "".join(f" {variant} is a normal variant." for variant in karyotype.variants)
            raise ValueError(f"“{self.iscn}” has no rearrangement to test for.{variants}")
        return self

    @property
    def rearrangements(self) -> tuple[Rearrangement, ...]:
        return read_karyotype(self.iscn).rearrangements

    @property
    def usable_share(self) -> UsableShare:
        share = 1.0
        for each in self.rearrangements:
            balanced = sum(product.share for product in products_of(each) if product.balanced)
            share *= (
                ROBERTSONIAN_ALTERNATE[self.parent] if each.kind == "robertsonian" and balanced else balanced
            )
        return UsableShare(share, f"{self.label}: balanced")

    @property
    def label(self) -> str:
        return f"{self.parent.capitalize()}'s {', '.join(each.notation for each in self.rearrangements)}"


class Settings(Value):
    """``reads`` and ``noise`` are the laboratory's usual ones, for the outlook before the cycle.

    ``relatives`` says, by a rearrangement's notation and a person's id, whether their karyotype has it.
    """

    reads: int = Field(default=1_000_000, ge=10_000, le=1_000_000_000, title="Usual reads of a biopsy")
    noise: float = Field(default=0.1, ge=0.01, le=0.5, title="Usual noise of a 1 Mb bin")
    relatives: dict[str, dict[str, bool]] = Field(default_factory=dict)


class Inputs(Value):
    """``lacking_karyotype`` are the embryos' ids, where a parent's karyotype is said to be abnormal but not given."""

    karyotypes: tuple[Karyotype, ...] = ()
    lacking_karyotype: tuple[str, ...] = ()
    build: Build | None = None
    tubes: tuple[Tube, ...] = ()
    files: tuple[DataFile, ...] = ()
    # The ids of the files of depth that are corrected together.
    batches: tuple[tuple[str, ...], ...] = ()
    settings: Settings = Settings()
    reference: Annotated[DataFile | None, ONLY_SHOWN] = None
    names: Annotated[dict[str, str], ONLY_SHOWN] = Field(default_factory=dict)


def gather(view: CaseView) -> Inputs:
    case = view.case
    if not (karyotypes := case.indications_of(Karyotype)):
        if case.embryos and _said_to_be_abnormal(case):
            return Inputs(lacking_karyotype=tuple(sorted(embryo.id for embryo in case.embryos)))
        raise NotReady("Add the carrier's karyotype under Other indications.", "family")
    tubes = [tube for tube in tubes_of(case, *DEPTH_KINDS, *GENOTYPE_KINDS) if tube.role in _ROLES]
    files = {sample.file for tube in tubes for sample in tube.samples}
    return Inputs(
        karyotypes=karyotypes,
        build=case.build,
        tubes=tuple(tubes),
        files=tuple(file for file in case.files if file.id in files),
        batches=view.batches(file for file in case.files if file.id in files and file.kind in DEPTH_KINDS),
        settings=case.settings_of(NAME, Settings),
        reference=view.reference(),
        names={tube.id: tube.label for tube in tubes} | {each.id: each.name for each in case.embryos},
    )


def _said_to_be_abnormal(case: Case) -> bool:
    """The Untested embryos tab's form asks this for each cycle, and keeps the answer as it was typed."""
    typed: Any = case.settings.get("euploidy") or {}
    answers = (fields.get("chromosomal_abnormality", "") for fields in typed.get("texts", {}).values())
    return any(YES_NO.get(key(answer)) for answer in answers)
