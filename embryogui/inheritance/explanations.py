"""The accounts of a sample that are weighed against each other before any call, with their priors."""

from __future__ import annotations

from functools import cache
from typing import Literal, NamedTuple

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

Trouble = Literal[
    "not_this_family",
    "maternal_contamination",
    "trisomy",
    "monosomy",
    "uniparental_disomy",
    "not_haploid",
    "sex_mismatch",
    "failed_amplification",
]
# These show on every chromosome alike; the others may be of one chromosome.
GENOME_WIDE = ("not_this_family", "maternal_contamination")


class Explanation(NamedTuple):
    """``trouble`` is None for a sound sample. ``detail`` tells the accounts of one trouble apart, in words."""

    trouble: Trouble | None
    detail: str
    composition: Composition
    prior: float
    sex: Sex = "unknown"


@cache
def explanations(role: str, x_chromosome: bool, sex: Sex) -> tuple[Explanation, ...]:
    """The first is the expected one. Priors are rough rates for one chromosome of one biopsy."""
    expected = expected_composition(role, x_chromosome, sex == "male")
    assert expected is not None
    if role in ("child", "embryo"):
        return tuple(_offspring_x(sex) if x_chromosome else _offspring())
    found = [Explanation(None, "", expected, 1.0)]
    if not role.startswith("phased"):
        found.append(
            Explanation("not_this_family", "unrelated", Composition((OUTSIDE,) * len(expected.copies)), 0.002)
        )
    if role in ("sperm", "polar_body_2"):
        both = BOTH["father" if role == "sperm" else "mother"]
        found.append(Explanation("not_haploid", "both haplotypes", Composition(both), 0.02))
        found.append(
            Explanation("not_haploid", "another's DNA too", Composition((*expected.copies, OUTSIDE)), 0.002)
        )
    return tuple(found)


def _contaminated(copies: tuple[Copy, ...], sex: Sex = "unknown") -> list[Explanation]:
    found = []
    for (mothers, foreign), prior in parameters.MIXTURE_PRIORS.items():
        words = [f"about {round(mothers, 1):.0%} of the DNA is the mother's"] if mothers else []
        words += ["a little is a stranger's" if mothers else "a little of the DNA is a stranger's"] * (
            foreign > 0
        )
        trouble: Trouble | None = "maternal_contamination" if mothers > parameters.TRACE else None
        found.append(
            Explanation(trouble, ", and ".join(words), Composition(copies, mothers, foreign), prior, sex)
        )
    return found


def _offspring() -> list[Explanation]:
    sound = (PATERNAL, MATERNAL)
    found = [Explanation(None, "", Composition(sound), 1.0), *_contaminated(sound)]
    # Culture medium may hold more of the egg's haplotype than of the sperm's, beside the mother's and strangers'.
    uneven = Composition((*sound, MATERNAL), 0.3, 0.15)
    found.append(
        Explanation("maternal_contamination", "most of the DNA is from the mother's side", uneven, 0.001)
    )
    for side, own, other, both in (
        ("mother", MATERNAL, PATERNAL, BOTH["mother"]),
        ("father", PATERNAL, MATERNAL, BOTH["father"]),
    ):
        often = 1.0 if side == "mother" else 0.5
        found += [
            Explanation(
                "trisomy", f"both of the {side}'s haplotypes", Composition((other, *both)), 0.005 * often
            ),
            Explanation(
                "trisomy",
                f"one of the {side}'s haplotypes twice",
                Composition((other, own, own)),
                0.004 * often,
            ),
            Explanation(
                "monosomy",
                f"only one haplotype, the {side}'s (or that one twice)",
                Composition((own,)),
                0.004,
            ),
            Explanation("not_this_family", f"not the {side}'s", Composition((other, OUTSIDE)), 0.0005),
        ]
    return [
        *found,
        Explanation(
            "uniparental_disomy",
            "both from the mother, or the mother's own DNA",
            Composition(BOTH["mother"]),
            0.001,
        ),
        Explanation(
            "uniparental_disomy",
            "both from the father, or the father's own DNA",
            Composition(BOTH["father"]),
            0.0003,
        ),
        Explanation("not_this_family", "unrelated", Composition((OUTSIDE, OUTSIDE)), 0.002),
    ]


def _offspring_x(stated: Sex) -> list[Explanation]:
    found = []
    sexes: tuple[Sex, Sex] = ("male", "female") if stated == "male" else ("female", "male")
    for sex in sexes:
        copies = (MATERNAL,) if sex == "male" else (FATHER_X, MATERNAL)
        if stated in (sex, "unknown"):
            found += [Explanation(None, "", Composition(copies), 1.0, sex), *_contaminated(copies, sex)]
        else:
            detail = "one X, the mother's" if sex == "male" else "an X from each parent"
            found.append(Explanation("sex_mismatch", detail, Composition(copies), 0.005, sex))
    return [
        *found,
        Explanation(
            "trisomy", "both of the mother's haplotypes", Composition((FATHER_X, *BOTH["mother"])), 0.004
        ),
        Explanation(
            "trisomy",
            "one of the mother's haplotypes twice",
            Composition((FATHER_X, MATERNAL, MATERNAL)),
            0.003,
        ),
        Explanation("trisomy", "the father's X twice", Composition((FATHER_X, FATHER_X, MATERNAL)), 0.001),
        Explanation("monosomy", "only one haplotype, the father's", Composition((FATHER_X,)), 0.005),
        Explanation(
            "uniparental_disomy",
            "both from the mother, or the mother's own DNA",
            Composition(BOTH["mother"]),
            0.004,
        ),
        Explanation("not_this_family", "not the father's", Composition((MATERNAL, OUTSIDE)), 0.001),
        Explanation("not_this_family", "not the mother's", Composition((FATHER_X, OUTSIDE)), 0.001),
        Explanation("not_this_family", "unrelated", Composition((OUTSIDE, OUTSIDE)), 0.002),
        Explanation("not_this_family", "unrelated", Composition((OUTSIDE,)), 0.002),
    ]
