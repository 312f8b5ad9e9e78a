"""The accounts of a sample that are weighed against each other before any call, with their priors."""

from __future__ import annotations

from functools import cache
from typing import Literal, NamedTuple

from embryogui.case.conditions import Parent
from embryogui.case.people import Sex
from embryogui.inheritance import parameters
from embryogui.inheritance.composition import (
    BOTH,
    FATHER_X,
    MATERNAL,
    OUTSIDE,
    PATERNAL,
    Composition,
    Copy,
    expected_composition,
)
from embryogui.inheritance.kinship import KIN

Trouble = Literal[
    "not_this_family",
    "maternal_contamination",
    "paternal_contamination",
    "foreign_contamination",
    "trisomy",
    "monosomy",
    "uniparental_disomy",
    "not_haploid",
    "sex_mismatch",
    "failed_amplification",
    "strs_disagree",
]
# These show on every chromosome alike; the others may be of one chromosome.
CONTAMINATIONS = ("maternal_contamination", "paternal_contamination", "foreign_contamination")
GENOME_WIDE = ("not_this_family", *CONTAMINATIONS)


class Explanation(NamedTuple):
    """``trouble`` is None for a sound sample.

    ``parent`` is the one whom it concerns: whose child the sample is not (None for a sample of neither), who gave
    the extra copy, or whose copies alone are there. An extra copy is ``doubled`` where it is the same haplotype again.
    """

    trouble: Trouble | None
    composition: Composition
    prior: float
    parent: Parent | None = None
    doubled: bool = False
    sex: Sex = "unknown"

    @property
    def cause(self) -> tuple[object, ...]:
        """Equal for accounts of different chromosomes that have one cause."""
        return self.trouble, self.parent, self.doubled, self.composition.mixture

    def is_not_child_of(self, parent: str | None) -> bool:
        """Whether it says that this parent alone is the wrong one or, for None, that both are."""
        return self.trouble == "not_this_family" and self.parent == parent


@cache
def explanations(role: str, x_chromosome: bool, sex: Sex) -> tuple[Explanation, ...]:
    """The first is the expected one."""
    expected = expected_composition(role, x_chromosome, sex == "male")
    assert expected is not None
    if role in ("child", "embryo"):
        return tuple(_offspring_x(sex) if x_chromosome else _offspring())
    sound = [expected]
    if role in KIN and x_chromosome and (other := expected_composition(role, True, sex != "male")):
        # The data say whether they have one X or two: a relative's sex is often not stated.
        sound.append(other)
    found = [Explanation(None, each, 1.0) for each in sound]
    # A relative who may share nothing looks like a stranger by right.
    if not expected.sharings:
        found += [_unrelated(len(each.copies)) for each in sound]
    if role in ("sperm", "polar_body_2"):
        parent: Parent = "father" if role == "sperm" else "mother"
        mixed = Composition((*expected.copies, OUTSIDE))
        found += [
            Explanation("not_haploid", Composition(BOTH[parent]), parameters.DIPLOID_GAMETE_PRIOR, parent),
            Explanation("not_haploid", mixed, parameters.MIXED_GAMETE_PRIOR),
        ]
    return tuple(found)


def _unrelated(copies: int) -> Explanation:
    return Explanation("not_this_family", Composition((OUTSIDE,) * copies), parameters.UNRELATED_PRIOR)


def _contaminated(copies: tuple[Copy, ...], sex: Sex = "unknown") -> list[Explanation]:
    found = []
    for (mothers, foreign), prior in parameters.MIXTURE_PRIORS.items():
        trouble: Trouble | None = "maternal_contamination" if mothers > parameters.TRACE else None
        found.append(Explanation(trouble, Composition(copies, mothers, foreign), prior, sex=sex))
    for share, prior in parameters.PATERNAL_PRIORS.items():
        trouble = "paternal_contamination" if share > parameters.TRACE else None
        mixed = Composition(copies, paternal=share)
        if trouble and sex == "male":
            mixed = Composition((FATHER_X, *copies), paternal=share, stray_copy=True)
        found.append(Explanation(trouble, mixed, prior, sex=sex))
    for share, prior in parameters.FOREIGN_PRIORS.items():
        found.append(Explanation("foreign_contamination", Composition(copies, foreign=share), prior, sex=sex))
    return found


def _offspring() -> list[Explanation]:
    sound = (PATERNAL, MATERNAL)
    uneven = Composition((*sound, MATERNAL), *parameters.UNEVEN_MIXTURE)
    found = [
        Explanation(None, Composition(sound), 1.0),
        *_contaminated(sound),
        Explanation("maternal_contamination", uneven, parameters.UNEVEN_MIXTURE_PRIOR, "mother", True),
    ]
    sides: dict[Parent, tuple[Copy, Copy]] = {"mother": (MATERNAL, PATERNAL), "father": (PATERNAL, MATERNAL)}
    for parent, (own, other) in sides.items():
        both = Composition((other, *BOTH[parent]))
        twice = Composition((other, own, own))
        found += [
            Explanation("trisomy", both, parameters.TRISOMY_PRIORS[parent], parent),
            Explanation("trisomy", twice, parameters.DOUBLED_HAPLOTYPE_PRIORS[parent], parent, doubled=True),
            Explanation("monosomy", Composition((own,)), parameters.MONOSOMY_PRIOR, parent),
            Explanation(
                "not_this_family", Composition((other, OUTSIDE)), parameters.WRONG_PARENT_PRIOR, parent
            ),
        ]
    for parent in sides:
        prior = parameters.UNIPARENTAL_PRIORS[parent]
        found.append(Explanation("uniparental_disomy", Composition(BOTH[parent]), prior, parent))
    return [*found, _unrelated(2)]


def _offspring_x(stated: Sex) -> list[Explanation]:
    found = []
    sexes: tuple[Sex, Sex] = ("male", "female") if stated == "male" else ("female", "male")
    for sex in sexes:
        copies = (MATERNAL,) if sex == "male" else (FATHER_X, MATERNAL)
        if stated in (sex, "unknown"):
            found += [Explanation(None, Composition(copies), 1.0, sex=sex), *_contaminated(copies, sex)]
        else:
            prior = parameters.X_SEX_MISMATCH_PRIOR
            found.append(Explanation("sex_mismatch", Composition(copies), prior, sex=sex))
            # Another's X makes a male look female, also to the test from which the sex was stated.
            found += [each for each in _contaminated(copies, sex) if sex == "male" and each.trouble]
    doubled = parameters.X_DOUBLED_PRIORS
    wrong_parent = parameters.X_WRONG_PARENT_PRIOR
    return [
        *found,
        Explanation(
            "trisomy", Composition((FATHER_X, *BOTH["mother"])), parameters.X_TRISOMY_PRIOR, "mother"
        ),
        Explanation(
            "trisomy", Composition((FATHER_X, MATERNAL, MATERNAL)), doubled["mother"], "mother", True
        ),
        Explanation(
            "trisomy", Composition((FATHER_X, FATHER_X, MATERNAL)), doubled["father"], "father", True
        ),
        Explanation("monosomy", Composition((FATHER_X,)), parameters.X_MONOSOMY_PRIOR, "father"),
        Explanation(
            "uniparental_disomy", Composition(BOTH["mother"]), parameters.X_UNIPARENTAL_PRIOR, "mother"
        ),
        Explanation("not_this_family", Composition((MATERNAL, OUTSIDE)), wrong_parent, "father"),
        Explanation("not_this_family", Composition((FATHER_X, OUTSIDE)), wrong_parent, "mother"),
        _unrelated(2),
        _unrelated(1),
    ]
