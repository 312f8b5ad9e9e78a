"""Reading and writing ISCN: an embryo's gains and losses, and a parent's karyotype.

A reader raises a ``ValueError`` whose words follow the text that it was given: “46,XX,t(1;2)” *needs* ….
"""

from embryogui.iscn.complement import Complement, Imbalance
from embryogui.iscn.parents import Breakpoint, ParentKaryotype, Rearrangement, read_karyotype, write_karyotype
from embryogui.iscn.reading import read_complement
from embryogui.iscn.writing import band_names, write_complement

__all__ = [
    "Breakpoint",
    "Complement",
    "Imbalance",
    "ParentKaryotype",
    "Rearrangement",
    "band_names",
    "read_complement",
    "read_karyotype",
    "write_complement",
    "write_karyotype",
]
