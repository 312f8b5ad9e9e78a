"""Whose crossover it is. One in the recipient makes nearly every sibling look recombinant at that place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from embryogui.case import PARENTS, Message
from embryogui_plugins.hla import messages
from embryogui_plugins.hla.genes import GENES
from embryogui_plugins.hla.results import Comparison, Copy, Whose

# Two siblings that agree outvote the recipient: one crossover is about 50 times likelier than two.
_WITNESSES = 2


def attributed(compared: Sequence[Comparison]) -> tuple[tuple[Comparison, ...], list[Message]]:
    """The comparisons with each crossover's owner, and what is to be said of the recipient."""
    called = [each for each in compared if each.copies]
    notes = [messages.FEW_MEIOSES()] if len(called) < _WITNESSES else []
    for parent in PARENTS:
        copies = [each.copies[parent] for each in called]
        owners = Counter(copy.separated for copy in copies if _whose(copy, copies) == "recipient")
        for genes, _ in owners.most_common(1):
            first, second = genes or ("", "")
            notes.append(messages.RECOMBINANT_RECIPIENT(parent=parent, first=first, second=second))
    named = []
    for each in compared:
        own = {
            parent: copy.replace(crossover=_whose(copy, [other.copies[parent] for other in called]))
            for parent, copy in each.copies.items()
        }
        named.append(each.replace(copies=own))
    return tuple(named), notes


def _whose(copy: Copy, everyones: Sequence[Copy]) -> Whose | None:
    if copy.separated is None:
        return None
    first, second = map(GENES.index, copy.separated)
    pairs = [(each.genes[first], each.genes[second]) for each in everyones]
    changing = sum(set(pair) == {True, False} for pair in pairs)
    steady = sum(pair in ((True, True), (False, False)) for pair in pairs)
    if changing >= _WITNESSES and changing > steady:
        return "recipient"
    return "own" if steady >= changing else "either"
