"""A simulated Final Report of 700,000 probes by 12 samples, against polars. Usage: arrays_speed.py FOLDER

It needs ``pip install polars``, which the product does not use.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from side_by_side import compare

from embryogui.genome import LENGTHS

PROBES = 700_000
NAMES = ["father", "mother", "child", *(f"E{number}" for number in range(1, 10))]
READ = """
import sys
from pathlib import Path
from embryogui.formats import Source, inspect, read_genotypes
path = Path(sys.argv[1])
read_genotypes([Source(path, "array", name) for name in inspect(path).samples])
"""
POLARS = "import sys, polars; polars.read_csv(sys.argv[1], separator='\\t', skip_rows=4, schema_overrides={'Chr': str})"


def write_report(path):
    rng, lengths = np.random.default_rng(1), list(LENGTHS["GRCh37"].values())[:22]
    ends = np.cumsum(lengths)
    place = np.sort(rng.integers(ends[-1], size=PROBES))
    chrom = np.searchsorted(ends, place, "right")
    founders = rng.random((4, PROBES)) < rng.uniform(0.1, 0.9, PROBES)
    # GenomeStudio lists probes by name, not by position.
    order = rng.permutation(PROBES)
    with path.open("w") as file:
        file.write(f"[Header]\nNum SNPs\t{PROBES}\nNum Samples\t{len(NAMES)}\n[Data]\n")
        for number, name in enumerate(NAMES):
            crossed = np.cumsum(rng.random((2, PROBES)) < 5e-5, axis=1) % 2 + [[0], [2]]
            pair = (
                founders[2 * number : 2 * number + 2] if number < 2 else founders[crossed, np.arange(PROBES)]
            )
            rows = {
                "SNP Name": np.char.add("rs", np.arange(PROBES).astype(str)),
                "Sample ID": name,
                "Chr": chrom + 1,
                "Position": place - (ends - lengths)[chrom] + 1,
                "Allele1 - AB": np.where(pair.all(axis=0), "B", "A"),
                "Allele2 - AB": np.where(pair.any(axis=0), "B", "A"),
                "B Allele Freq": np.clip(pair.mean(axis=0) + rng.normal(0, 0.03, PROBES), 0, 1).round(4),
                "Log R Ratio": rng.normal(0, 0.2, PROBES).round(4),
            }
            pd.DataFrame(rows).iloc[order].to_csv(file, sep="\t", index=False, header=not number)


folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
report, sheet = folder / "report.txt", folder / "sheet.csv"
if not report.exists():
    write_report(report)
roles = ["father,", "mother,", "child,yes", *["embryo,"] * 9]
sheet.write_text("sample,role,paternal_variant\n" + "\n".join(map(",".join, zip(NAMES, roles, strict=True))))
ours, common = (
    [sys.executable, "-m", "embryogui"],
    ["--genotypes", report, "--samples", sheet, "--build", "GRCh37"],
)
print(f"{report.stat().st_size / 1e6:.0f} MB")
compare(
    {
        "polars `read_csv`": [[sys.executable, "-c", POLARS, report]],
        "Listing and reading all samples": [[sys.executable, "-c", READ, report]],
        "The whole of `linkage`": [
            [*ours, "linkage", *common, "--inheritance", "AD", "--variant", "father=7:117200000"]
        ],
        "The whole of `aneuploidy`": [[*ours, "aneuploidy", *common]],
    }
)
