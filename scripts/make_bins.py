"""Write what is known of each 100 kb of the genome.

python scripts/make_bins.py FOLDER_WITH_bins-GRCh37.tsv.gz

GC content, the share of known bases and mappability are from QDNAseq's and ichorCNA's bin annotations, and the
blacklist is ENCODE's, version 2 (Amemiya et al. 2019). Each is stored in thousandths, and is 0 where unknown.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from embryogui.genome import BUILDS, CHROMOSOME_NUMBERS
from embryogui.genome.bins import BIN_WIDTH, even_bins

OUT = Path(__file__).parent.parent / "resources/embryogui_resources/bins"
COLUMNS = {"gc": "gc", "known": "non_n", "mappability": "mappability", "blacklisted": "encode_blacklist"}

for build in BUILDS:
    table = pd.read_csv(Path(sys.argv[1]) / f"bins-{build}.tsv.gz", sep="\t", dtype={"chrom": str})
    chrom, start, _ = even_bins(build, BIN_WIDTH)
    if not (
        np.array_equal(table.chrom.map(CHROMOSOME_NUMBERS), chrom) and np.array_equal(table.start, start)
    ):
        sys.exit(f"The bins of {build} do not tile the genome.")
    thousandths = (table[list(COLUMNS.values())].fillna(0) * 1000).round().astype(np.uint16)
    np.savez_compressed(OUT / f"{build}.npz", **{name: thousandths[own] for name, own in COLUMNS.items()})
