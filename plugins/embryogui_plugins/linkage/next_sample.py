"""Which unsampled relative in the pedigree is likeliest to settle a parent's phase."""

from __future__ import annotations

from collections.abc import Iterator

from embryogui.case import Condition, Message, Named, Parent
from embryogui_plugins.linkage import messages
from embryogui_plugins.linkage.inputs import Inputs, Unsampled
from embryogui_plugins.linkage.results import ConditionResult

# By the end of their role: the chance of having the variant's haplotype, and of showing the phase with the variant
# and without it. One shows it who has just one of the parent's two haplotypes.
_CHANCES = {
    "child": (1 / 2, 1, 1),
    "half_sibling": (1 / 2, 1, 1),
    "grandfather": (1 / 2, 1, 1),
    "grandmother": (1 / 2, 1, 1),
    "aunt_or_uncle": (1 / 2, 1 / 2, 1 / 2),
    "cousin": (1 / 4, 1, 1 / 3),
    "relative": (1 / 8, 1, 1 / 7),
}
_OFFSPRING = ("child", "half_sibling")
_SIDES: dict[Parent, str] = {"father": "paternal_", "mother": "maternal_"}


def most_helpful(inputs: Inputs, condition: Condition, result: ConditionResult) -> Iterator[Message]:
    for phase in result.phases:
        if phase.settled:
            continue
        ranked = [
            (_chance(person, condition, phase.parent), phase.parent in person.stated_for(condition), person)
            for person in inputs.unsampled
        ]
        chance, known, best = max(ranked, key=lambda each: each[:2], default=(0.0, False, None))
        if best and chance:
            yield messages.WOULD_HELP_MOST(
                who=Named(id=best.id, name=best.name, relative=True),
                parent=phase.parent,
                sample="A sample" if known else "A sample, and a test of the variant,",
                odds="should show it" if chance == 1 else f"would show it about {chance:.0%} of the time",
            )


def _chance(person: Unsampled, condition: Condition, parent: Parent) -> float:
    """That their sample shows the phase, once their status is known."""
    variant, kind = condition.variant_of(parent), person.role.removeprefix(_SIDES[parent])
    if variant is None or kind not in _CHANCES or not (variant.in_every_cell or kind in _OFFSPRING):
        return 0.0
    carrying, if_carrier, if_not = _CHANCES[kind]
    carrying = person.stated_for(condition).get(parent, carrying)
    inherited = variant.origin == "inherited" or (condition.inheritance == "AR" and variant.in_every_cell)
    return carrying * if_carrier + (1 - carrying) * if_not * inherited
