"""Linkage's command on one simulated family: by its SNPs, by its STRs, and by both."""

import sys
import tempfile
from pathlib import Path

from linkage_speed import timed

from embryogui.inheritance import Design, StrDesign, simulate_strs
from embryogui.tables import write_table


def main(folder):
    program = Path(sys.executable).with_name("embryogui")
    print("| Embryos | STRs | By SNPs | By STRs | By both |\n" + "|---" * 5 + "|")
    for embryos, markers in ((6, 8), (60, 8), (60, 20)):
        simulated = simulate_strs(Design(embryos=embryos, spacing=600), StrDesign(markers=markers), 1)
        family = simulated.family
        family.write_vcf(vcf := folder / "snps.vcf.gz")
        family.write_sheet(sheet := folder / "sheet.csv")
        simulated.write_peaks(peaks := folder / "peaks.txt")
        rows = [[each.name, each.chrom, each.position, each.unit] for each in simulated.markers]
        write_table(table := folder / "markers.csv", ["marker", "chrom", "position", "unit"], rows)
        variant = "father={0.chrom}:{0.position}:{0.ref}:{0.alt}".format(family.variants[0])
        words = [
            "linkage",
            "--samples",
            sheet,
            "--markers",
            table,
            "--variant",
            variant,
            "--inheritance",
            "AD",
        ]
        cells = [str(embryos), str(markers)]
        for files in ([vcf], [peaks], [vcf, peaks]):
            _, cpu, peak = timed(
                program, *words, "--build", "GRCh37", "--json", "--genotypes", *files, repeats=2
            )
            cells.append(f"{cpu:.1f} s, {peak:.0f} MB")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
