"""Exclusion testing's and HLA matching's commands, each beside linkage's on the same simulated file."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from linkage_speed import timed

from embryogui.inheritance import simulate_family
from embryogui_plugins.exclusion.examples import HUNTINGTON, design_for
from embryogui_plugins.hla.examples import DESIGN

COMMANDS = {
    "exclusion": (design_for(HUNTINGTON), ["--gene", "HTT", "--affected", "paternal_grandfather"]),
    "hla": (replace(DESIGN, spacing=450, direct_reads=True), ["--recipient", "child"]),
}


def main(folder):
    print("| Command | Embryos | Sites | CPU, s | Peak MB | Linkage: CPU, s | Peak MB |\n" + "|---" * 7 + "|")
    for name, (design, own) in COMMANDS.items():
        for embryos in (8, 80):
            family = simulate_family(replace(design, embryos=embryos), 1)
            family.write_vcf(vcf := folder / "f.vcf.gz")
            family.write_sheet(stating := folder / "stating.csv")
            blank = replace(family, tubes=tuple(replace(tube, stated={}) for tube in family.tubes))
            blank.write_sheet(sheet := folder / "f.csv")
            variant = "father={0.chrom}:{0.position}:{0.ref}:{0.alt}".format(family.variants[0])
            linkage = ["linkage", "--samples", stating, "--variant", variant, "--inheritance", "AD"]
            cells = [name, embryos, f"{len(family.genotypes):,}"]
            for words in ([name, "--samples", sheet, *own], linkage):
                program = Path(sys.executable).with_name("embryogui")
                _, cpu, peak = timed(program, *words, "--genotypes", vcf, "--json", repeats=2)
                cells += [f"{cpu:.1f}", f"{peak:.0f}"]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
