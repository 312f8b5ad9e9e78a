"""Write the male and female genetic maps (Halldorsson et al. 2019, doi:10.1126/science.aau1043, as thinned in ibdsim2).

python scripts/make_sex_maps.py FOLDER_WITH_sex-maps-GRCh37.tsv.gz

Each chromosome is a 3 x n array of steps: base pairs, and thousandths of a male and of a female cM. A man's X does
not cross over, so X has the female map twice.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

OUT = Path(__file__).parent.parent / "resources/embryogui_resources/maps"

for build in ("GRCh37", "GRCh38"):
    table = pd.read_csv(Path(sys.argv[1]) / f"sex-maps-{build}.tsv.gz", sep="\t", dtype={"chrom": str})
    table["male_cM"] = table["male_cM"].fillna(table["female_cM"])
    chromosomes = {}
    for chrom, rows in table.groupby("chrom"):
        points = np.rint(rows[["pos", "male_cM", "female_cM"]].to_numpy().T * [[1], [1000], [1000]])
        # The source pads a map to the chromosome's ends with no crossovers, where it has no markers to see any.
        rising = np.flatnonzero(np.diff(points[1:]).any(axis=0))
        points = points[:, rising[0] : rising[-1] + 2]
        chromosomes[chrom] = np.diff(points, prepend=0).astype(np.int32)
        assert (chromosomes[chrom] >= 0).all()
    np.savez_compressed(OUT / f"{build}-sexes.npz", **chromosomes)
