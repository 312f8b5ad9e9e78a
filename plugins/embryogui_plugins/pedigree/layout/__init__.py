"""Where each symbol of a pedigree goes. It depends on the family alone, never on the order of its rows."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case import Family
from embryogui.errors import InputError
from embryogui_plugins.pedigree.layout.generations import Layout, in_generations
from embryogui_plugins.pedigree.layout.ordering import order_rows
from embryogui_plugins.pedigree.layout.spacing import space_out

MAX_DRAWN = 3000


def lay_out(family: Family, last: Sequence[str] = ()) -> Layout:
    """Those in ``last``, such as embryos, follow their siblings in the order given."""
    if len(family.people) > MAX_DRAWN:
        raise InputError(
            f"A drawing holds at most {MAX_DRAWN:,} people, and this family has {len(family.people):,}."
        )
    layout = in_generations(family, last)
    order_rows(layout)
    space_out(layout)
    return layout
