"""A rearrangement case of 12 embryos beside a linkage case of 12, both through the command line."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from side_by_side import compare

from embryogui.inheritance import Design, simulate_family
from embryogui_plugins.rearrangement.inputs import Karyotype
from embryogui_plugins.rearrangement.method.products import products_of
from embryogui_plugins.rearrangement.method.simulation import Scenario, simulate_case

EMBRYOGUI = Path(sys.executable).with_name("embryogui")
ISCN = "46,XY,t(4;8)(p15.2;q24.13)"


def linkage(folder, embryos):
    family = simulate_family(Design(embryos=embryos), 1)
    family.write_vcf(vcf := folder / "linkage.vcf.gz")
    family.write_sheet(sheet := folder / "linkage.csv")
    variant = "father=20:{0.position}:{0.ref}:{0.alt}".format(family.variants[0])
    return [
        EMBRYOGUI,
        "linkage",
        "--genotypes",
        vcf,
        "--samples",
        sheet,
        "--inheritance",
        "AD",
        "--variant",
        variant,
    ]


def rearrangement(folder, embryos):
    """With SNPs as dense as the linkage case's, around both breakpoints."""
    folder.mkdir()
    karyotype = Karyotype(parent="father", iscn=ISCN)
    # The alternate and adjacent-1 products in turn.
    gametes = products_of(karyotype.rearrangements[0])[:4] * (embryos // 4)
    scenario = Scenario(karyotype, (24_300_000, 125_100_000), gametes, spacing=Design().spacing)
    vcf, counts = (file.path for file in simulate_case(scenario, 1, folder).files)
    rows = ["sample,role", "father,father", "mother,mother", *(f"E{n + 1},embryo" for n in range(embryos))]
    (sheet := folder / "sheet.csv").write_text("\n".join(rows))
    files = ["--counts", counts, "--genotypes", vcf, "--samples", sheet]
    return [EMBRYOGUI, "rearrangement", "--karyotype", f"father={ISCN}", *files]


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        compare(
            {
                "Linkage, 12 embryos": [linkage(Path(name), 12)],
                "Rearrangement, 12 embryos": [rearrangement(Path(name, "12"), 12)],
                "Rearrangement, 120 embryos": [rearrangement(Path(name, "120"), 120)],
            }
        )
