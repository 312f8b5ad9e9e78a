"""What an analysis that follows haplotypes takes from a case, beside its own indication. It imports nothing heavy."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import Field

from embryogui.case import (
    HAPLOTYPE_KINDS,
    Build,
    Case,
    DataFile,
    Disclosure,
    Message,
    Tube,
    disclosed,
    tubes_of,
)
from embryogui.case.findings import PloidyFinding
from embryogui.genome import agreed_build
from embryogui.haplotyping.chromosomes import Chromosomes, chromosomes_of
from embryogui.haplotyping.messages import UNUSED_WITHHELD
from embryogui.values import ONLY_SHOWN, Value


def genotyped_tubes(case: Case, roles: Sequence[str]) -> list[Tube]:
    """In the order of the roles, and then of their samples' names."""
    tubes = [tube for tube in tubes_of(case, *HAPLOTYPE_KINDS) if tube.role in roles]
    return sorted(tubes, key=lambda tube: (roles.index(tube.role), tube.samples[0].name))


class FamilyInputs(Value):
    """``embryos`` has what aneuploidy testing found in each tested one, by its id. With none this is a work-up."""

    build: Build | None
    files: tuple[DataFile, ...]
    tubes: tuple[Tube, ...]
    embryos: dict[str, Chromosomes]
    reference: Annotated[DataFile | None, ONLY_SHOWN] = None
    names: Annotated[dict[str, str], ONLY_SHOWN] = Field(default_factory=dict)

    @classmethod
    def of(
        cls,
        case: Case,
        tubes: Sequence[Tube],
        ploidies: Sequence[PloidyFinding],
        chromosomes: set[str],
        reference: DataFile | None,
        **own: Any,
    ) -> Self:
        """``chromosomes`` are the tested ones, and ``own`` has a subclass's fields."""
        used = {sample.file for tube in tubes for sample in tube.samples}
        files = tuple(file for file in case.files if file.id in used)
        tested = {tube.subject for tube in tubes}
        return cls(
            build=case.build,
            files=files,
            tubes=tuple(tubes),
            embryos={
                embryo.id: chromosomes_of(
                    [each for each in ploidies if each.subject == embryo.id], chromosomes
                )
                for embryo in case.embryos
                if embryo.id in tested
            },
            reference=reference if any(file.is_cram for file in files) else None,
            names={tube.id: tube.label for tube in tubes} | {each.id: each.name for each in case.embryos},
            **own,
        )

    @property
    def files_build(self) -> Build:
        return agreed_build(self.build, {file.name: file.build for file in self.files})

    def unused_beside(self, used: Collection[str]) -> dict[str, Message]:
        """For ``Analysis.unused``, given the ids of the tubes that played a part."""
        idle = [tube for tube in self.tubes if tube.id not in used]
        return {sample.id: UNUSED_WITHHELD() for tube in idle for sample in tube.samples}

    def texts(self, said: Iterable[Message], disclosure: Disclosure) -> list[str]:
        return [message.text(disclosure, self.names) for message in disclosed(said, disclosure)]
