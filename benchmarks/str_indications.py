"""Exclusion testing and HLA matching by STRs against the truth, in simulated families read from their files.

HAPLOTYPES=phased.vcf.gz python benchmarks/str_indications.py [--families 50] [--seed 1]

The haplotypes must span 7 Mb or more, of any chromosome.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from exclusion_risks import stretch_of
from linkage_accuracy import real_haplotypes

from embryogui.analysis.contract import CaseView, MemoryLibrary, keep_str_markers
from embryogui.analysis.input_files import identify
from embryogui.case import Case
from embryogui.genome import Region
from embryogui.inheritance import StrDesign, simulate_strs
from embryogui.progress import Progress
from embryogui_plugins.exclusion import examples as exclusion
from embryogui_plugins.exclusion.analysis import ExclusionTesting
from embryogui_plugins.hla import examples as hla
from embryogui_plugins.hla.analysis import HlaMatching


def run(analysis, simulated, path, with_family, *more):
    simulated.write_peaks(path)
    case = with_family(Case.for_couple("Simulated"), simulated.family, identify(path), *more)
    keep_str_markers(library := MemoryLibrary(), simulated.markers)
    inputs = analysis.gather(CaseView(case, library=library))
    return inputs.names, analysis.run(inputs, Progress())


def excluded(seed, path, haplotypes):
    """For each embryo: whether it should pass, whether it did, and its stated risk."""
    _, start, end = exclusion.HUNTINGTON.gene_on("GRCh37")
    design = replace(exclusion.design_for(exclusion.HUNTINGTON, "GRCh37"), sex_maps=True, interference=True)
    design = replace(design, regions=(Region("4", start - 1_400_000, end + 1_400_000),))
    haplotypes = stretch_of(haplotypes, end - start + 2_800_000, seed)
    while True:
        simulated = simulate_strs(design, StrDesign(), seed, haplotypes)
        if start <= simulated.family.variants[0].position <= end:
            break
        seed += 10**10
    names, result = run(ExclusionTesting(), simulated, path, exclusion.with_family, exclusion.HUNTINGTON)
    tubes = {tube.name: tube for tube in simulated.family.tubes}
    for call in result.studies[0].calls:
        yield not tubes[names[call.embryo]].carries["father"], call.status == "excluded", call.risk


def matched(seed, path, haplotypes):
    design = replace(hla.DESIGN, interference=True)
    haplotypes = stretch_of(haplotypes, hla.REGION.end - hla.REGION.start, seed)
    simulated = simulate_strs(design, StrDesign(markers=12, reach=2_800_000), seed, haplotypes)
    names, result = run(HlaMatching(), simulated, path, hla.with_family)
    for each in result.embryos:
        truth = hla.true_match(simulated.family, names[each.subject])
        yield truth == "matched", each.match == "matched", each.risk


def main(path):
    parser = argparse.ArgumentParser()
    parser.add_argument("--families", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    haplotypes, first = real_haplotypes(), options.seed * 1_000_000
    seeds = range(first, first + options.families)
    print("| Test | Rightly passed | Wrongly passed | Predicted |\n" + "|---" * 4 + "|")
    for name, outcomes in (("Exclusion, 8 STRs", excluded), ("HLA, 12 STRs", matched)):
        found = [each for seed in seeds for each in outcomes(seed, path, haplotypes)]
        right, wrong = ([passed for should, passed, _ in found if should == kind] for kind in (True, False))
        predicted = sum(risk for _, passed, risk in found if passed)
        print(f"| {name} | {sum(right)} of {len(right)} | {sum(wrong)} of {len(wrong)} | {predicted:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "peaks.txt")
