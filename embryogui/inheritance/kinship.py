"""How a relative comes to hold a parent's haplotypes."""

from __future__ import annotations

from typing import NamedTuple

from embryogui.case.conditions import Parent
from embryogui.inheritance import parameters


class Sharing(NamedTuple):
    """A two-state chain: whether a relative has this one of a parent's haplotypes here.

    They have it over the share ``chance`` of the genome, and lose it at ``rate`` times the genetic map. Without
    ``descent`` theirs only looks like it, as any stranger's does for a while, and does not bring its variant.
    """

    parent: Parent
    haplotype: int
    chance: float
    rate: float
    descent: bool = True


class Kin(NamedTuple):
    """Whose relative someone is, and of which kind."""

    of: Parent
    kind: str


_SIDES: dict[str, Parent] = {"paternal": "father", "maternal": "mother"}
# Every blood relative's role but a child's and a grandparent's.
KIN: dict[str, Kin] = {
    f"{side}_{kind}": Kin(parent, kind)
    for side, parent in _SIDES.items()
    for kind in ("half_sibling", *parameters.SHARED_BY_KIN)
}


def sharings_of(kin: Kin) -> tuple[Sharing, ...]:
    """The two by descent, and then the two by likeness."""
    chance, meioses = parameters.SHARED_BY_KIN[kin.kind]
    alike = parameters.ALIKE_SHARE, 1 / parameters.ALIKE_MORGANS
    return (
        *(Sharing(kin.of, haplotype, chance, meioses) for haplotype in (0, 1)),
        *(Sharing(kin.of, haplotype, *alike, descent=False) for haplotype in (0, 1)),
    )
