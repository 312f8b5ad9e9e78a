"""Write the genetic maps from Debian's shapeit4-example package (HapMap II, MIT licence).

python scripts/make_maps.py FOLDER_WITH_genetic_maps.b37.tar.gz

Each chromosome is a 2 x n array of steps: base pairs, and thousandths of a cM.
"""

import gzip
import sys
import tarfile
from pathlib import Path

import numpy as np

TOLERANCE_CM = 0.01
OUT = Path(__file__).parent.parent / "resources/embryogui_resources/maps"


def read(archive, name):
    return np.loadtxt(gzip.open(archive.extractfile(name)), skiprows=1, usecols=(0, 2)).T


def thin(at, cm):
    """Douglas-Peucker: keep points until interpolation is within the tolerance everywhere."""
    keep, spans = {0, len(at) - 1}, [(0, len(at) - 1)]
    while spans:
        first, last = spans.pop()
        error = np.abs(cm[first:last] - np.interp(at[first:last], at[[first, last]], cm[[first, last]]))
        if error.max() > TOLERANCE_CM:
            keep.add(worst := first + int(error.argmax()))
            spans += [(first, worst), (worst, last)]
    return np.array([at, cm])[:, sorted(keep)]


def chromosome(archive, chrom, tag):
    # The pseudoautosomal regions have maps of their own, which are laid end to end with X's.
    parts, offset = [], 0.0
    for part in ("X_par1", "X", "X_par2") if chrom == "X" else (chrom,):
        at, cm = read(archive, f"chr{part}.{tag}.gmap.gz")
        parts.append(thin(at, np.maximum.accumulate(cm) + offset))
        offset += cm.max()
    at, cm = np.hstack(parts)
    return np.diff([at, np.round(cm * 1000)], prepend=0).astype(np.int32)


for build, tag in (("GRCh37", "b37"), ("GRCh38", "b38")):
    with tarfile.open(Path(sys.argv[1]) / f"genetic_maps.{tag}.tar.gz") as maps:
        names = [*map(str, range(1, 23)), "X"]
        np.savez_compressed(OUT / f"{build}.npz", **{name: chromosome(maps, name, tag) for name in names})
