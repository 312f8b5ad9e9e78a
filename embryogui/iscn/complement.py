"""What ISCN says of the number of copies of each chromosome."""

from __future__ import annotations

from embryogui.case.conditions import Parent
from embryogui.case.samples import Build
from embryogui.values import Value


class Imbalance(Value):
    """A chromosome, or the ``span`` of one (1-based, on ``build``), with ``copies`` in place of ``normal``.

    ``level`` is the share of cells that have it: None for all, and 0 for a mosaic of unknown level. ``origin`` is
    the parent whose copy was gained or lost, or who gave both where it is ``uniparental``.
    """

    chrom: str
    copies: int
    normal: int = 2
    span: tuple[int, int] | None = None
    build: Build | None = None
    level: float | None = None
    uniparental: bool = False
    origin: Parent | None = None


class Complement(Value):
    """``sex_chromosomes`` are those that the imbalances depart from, such as XY, or XXY in a triploid; empty where
    not given. ``sets_origin`` gave the extra set, or the only one.

    It is ``complete`` where it speaks for all autosomes, so that no imbalance means a normal result. A mosaic has
    ``no_normal_cells`` where each of its cell lines is abnormal.
    """

    imbalances: tuple[Imbalance, ...] = ()
    sex_chromosomes: str = ""
    sets: int = 2
    sets_origin: Parent | None = None
    complete: bool = True
    no_normal_cells: bool = False
