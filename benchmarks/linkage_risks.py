"""Each embryo's stated risk against the truth, in simulated families that are awkward in some way.

    python benchmarks/linkage_risks.py [--families 50] [--seed 1] [--real-haplotypes] [--any-gene] [SITUATION...]
    python benchmarks/linkage_risks.py --calibration --families 3500

The second thins the markers, and counts the errors in each decade of stated risk.
"""

import argparse
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from linkage_accuracy import BOTH, MOTHER, X, real_haplotypes, share, two

from embryogui.case.risks import DEFAULT_RISK_LIMIT, SURELY_AFFECTED
from embryogui.errors import InputError
from embryogui.genome import genes_in
from embryogui.genome.builds import LENGTHS, Region
from embryogui.inheritance import Design, LongReads, simulate_family
from embryogui_plugins.linkage.examples import analyse_simulated, simulated_case

SAID_OF_A_SOURCE = ("uninformative_relative", "long_reads_unused")
MARGIN = 1_500_000
WIDE = (Region("20", 30_000_000, 42_000_000),)
HBA = (Region("16", 1, 3_000_000),)
BASE = Design(sex_maps=True, interference=True, direct_reads=False)
ARRAY = replace(BASE, regions=WIDE, spacing=6000, depth=30)
UNEQUAL_X = replace(BASE, inheritance="XLR", carriers=MOTHER, regions=X, library_spread=0.5)


@dataclass(frozen=True)
class Situation:
    """``gap`` is the bp before and after the variant with no SNPs. ``arrays`` has the calls' errors by role."""

    design: Design
    gap: tuple[int, int] = (0, 0)
    arrays: dict[str, float] | None = None
    bare: bool = False
    without: tuple[str, ...] = field(default_factory=tuple)


def reads(**changes):
    return replace(BASE, **changes)


def polar_bodies(errors):
    design = replace(ARRAY, carriers=MOTHER, polar_bodies=True)
    return Situation(
        design, arrays={"polar_body_1": errors, "polar_body_2": 0.03}, bare=True, without=("embryo",)
    )


def relative(role, carries=True, shares=1, **changes):
    """With a bare position, so that only the stated status counts."""
    design = reads(child=None, relative=role, relative_carries=carries, relative_shares=shares, **changes)
    return Situation(design, bare=True)


def long_reads(phasing=None, **changes):
    return Situation(reads(child=None, long_reads=LongReads(**phasing or {}), **changes))


UNCLE, COUSIN, HALF = "paternal_aunt_or_uncle", "paternal_cousin", "paternal_half_sibling"
ON_X = {"inheritance": "XLR", "carriers": MOTHER, "regions": X}
RECESSIVE = {"inheritance": "AR", "carriers": BOTH, "same_variant": True}
SITUATIONS = {
    "one deletion in both, carrier child": Situation(reads(**RECESSIVE, child=False, deletion=20_000)),
    "one deletion in both, affected child": Situation(reads(**RECESSIVE, deletion=20_000)),
    "de novo, grandparent lacks it": Situation(
        reads(child=None, grandparent=True, de_novo=True, origin="unknown")
    ),
    "mosaic father, healthy child": Situation(reads(child=False, mosaic=0.3, origin="unknown")),
    "the same, stated as inherited": Situation(reads(child=False, mosaic=0.3)),
    "X-linked, 10 to 50% father's DNA": Situation(
        reads(inheritance="XLR", carriers=MOTHER, regions=X, troubles=dict.fromkeys(range(1, 7), "sperm"))
    ),
    "X-linked, sound": Situation(reads(inheritance="XLR", carriers=MOTHER, regions=X)),
    "origin not known, healthy child, direct tests": Situation(
        reads(child=False, origin="unknown", direct_reads=True)
    ),
    "six bad blocks": Situation(reads(bad_blocks=6)),
    "one flank": Situation(BASE, gap=(9_000_000, 20_000), bare=True),
    "one flank, recessive, male map of 16p": Situation(
        reads(**RECESSIVE, regions=HBA), gap=(9_000_000, 20_000), bare=True
    ),
    "gap of 2 Mb": Situation(reads(regions=WIDE, spacing=2000), gap=(1_000_000, 1_000_000), bare=True),
    "gap of 4 Mb": Situation(reads(regions=WIDE, spacing=2000), gap=(2_000_000, 2_000_000), bare=True),
    "1 Mb deletion, arrays": Situation(replace(ARRAY, deletion=1_000_000), arrays={}),
    "the same, with its extent": Situation(replace(ARRAY, deletion=1_000_000, with_extent=True), arrays={}),
    "the same, with no relative": Situation(
        replace(ARRAY, deletion=1_000_000, with_extent=True, child=None), arrays={}
    ),
    "500 kb deletion, reads": Situation(reads(deletion=500_000)),
    "polar bodies, arrays, 10% errors": polar_bodies(0.1),
    "polar bodies, arrays, 30% errors": polar_bodies(0.3),
    "no proband, six embryos": Situation(reads(child=None, direct_reads=True)),
    "crossover within 100 kb": Situation(reads(direct_reads=True, troubles=two("crossover"))),
    "one grandparent": Situation(reads(child=None, grandparent=True)),
    "X alone, 40 to 50% father's DNA, unequal libraries": Situation(
        replace(UNEQUAL_X, troubles=dict.fromkeys(range(1, 7), "sperm"), fathers_dna=(0.4, 0.5))
    ),
    "X alone, sound, unequal libraries": Situation(UNEQUAL_X),
    "both grandparents": Situation(reads(child=None, grandparent=True, grandmother=True)),
    "one grandparent, egg donor without a sample": Situation(
        reads(child=None, grandparent=True), without=("mother",)
    ),
    "one grandparent, egg donor, all 2x": Situation(
        reads(child=None, grandparent=True, amplified_adults=True), without=("mother",)
    ),
    "child, egg donor, all 2x, three embryos with direct tests": Situation(
        reads(amplified_adults=True, embryos=3, direct_reads=True), without=("mother",)
    ),
    "related parents, all 2x": Situation(
        reads(inheritance="AR", carriers=BOTH, related=True, amplified_adults=True)
    ),
    "half-sibling": relative(HALF, None),
    "aunt or uncle who carries it": relative(UNCLE),
    "aunt or uncle who lacks it": relative(UNCLE, False),
    "cousin who carries it": relative(COUSIN),
    "cousin who lacks it": relative(COUSIN, False),
    "aunt or uncle with both haplotypes": relative(UNCLE, True, 2),
    "aunt or uncle with neither": relative(UNCLE, False, 0),
    "aunt or uncle, de novo, origin not known": relative(UNCLE, None, de_novo=True, origin="unknown"),
    "aunt or uncle, X-linked": relative("maternal_aunt_or_uncle", None, **ON_X),
    "aunt or uncle, one embryo": relative(UNCLE, None, embryos=1),
    "aunt or uncle, one flank": replace(relative(UNCLE, None), gap=(9_000_000, 20_000)),
    "any aunt or uncle, all 2x": relative(UNCLE, None, None, amplified_adults=True),
    "any aunt or uncle, egg donor without a sample": replace(
        relative(UNCLE, None, None), without=("mother",)
    ),
    "long reads": long_reads(),
    "long reads, de novo": long_reads(origin="de_novo"),
    "long reads, mosaic in 30% of cells": long_reads(origin="mosaic", mosaic=0.3),
    "long reads, recessive, both parents": long_reads({"parents": BOTH}, inheritance="AR", carriers=BOTH),
    "long reads, X-linked": long_reads({"parents": MOTHER}, **ON_X),
    "long reads, one embryo": long_reads(embryos=1),
    "long reads, 0.1x embryos": long_reads(depth=0.1),
    "long reads, 20 kb blocks": long_reads({"block": 20_000}),
    "long reads, 20 kb blocks, two embryos, long dropout": long_reads(
        {"block": 20_000}, embryos=2, stretch=(50_000, 200_000), dropout=0.25
    ),
    "long reads, 1% switches and 3% flips": long_reads({"switches": 0.01, "flips": 0.03}),
    "long reads, egg donor without a sample": replace(long_reads(), without=("mother",)),
    "aunt or uncle who carries it, all 2x": relative(UNCLE, amplified_adults=True),
    "aunt or uncle with neither, all 2x": relative(UNCLE, False, 0, amplified_adults=True),
}


class Outcome(NamedTuple):
    affected: bool
    status: str
    risk: float | None
    flags: tuple[str, ...]
    doubts: tuple[str, ...]
    remarks: tuple[str, ...] = ()

    @property
    def passed(self):
        """Cleared, or of low risk."""
        low = self.status == "inconclusive" and self.risk is not None and self.risk < DEFAULT_RISK_LIMIT
        return low or self.status in ("unaffected", "carrier", "not_affected")


def is_affected(tube, inheritance):
    if inheritance == "AR":
        return all(tube.carries.values())
    return any(tube.carries.values()) and (inheritance != "XLR" or tube.sex == "M")


@cache
def autosomal_genes():
    """Those with room for a region around them."""
    ends = {chrom: LENGTHS["GRCh37"][chrom] for chrom in map(str, range(1, 23))}
    return [
        gene
        for chrom, end in ends.items()
        for gene in genes_in(chrom, 0, end, "GRCh37")
        if MARGIN < gene.start < end - MARGIN
    ]


def at_any_gene(situation, seed):
    """Moved to a gene drawn at random, whose map it then has. One on X, or at a chromosome's end, stays."""
    (region,) = situation.design.regions
    if situation.design.regions in (X, HBA):
        return situation
    genes, reach = autosomal_genes(), (region.end - region.start) // 2
    gene = genes[np.random.default_rng(seed).integers(len(genes))]
    start = max(gene.start - reach, 1)
    return replace(
        situation, design=replace(situation.design, regions=(Region(gene.chrom, start, start + 2 * reach),))
    )


def family_of(situation, seed, real, keep=None):
    """``keep`` is the number of sites to which the markers are thinned."""
    design = situation.design
    narrow = design.regions[0].end - design.regions[0].start <= 3_000_000
    family = simulate_family(design, seed, real_haplotypes() if real and narrow else None)
    offsets = family.genotypes.position - family.variants[0].position
    kept = (offsets <= -situation.gap[0]) | (offsets >= situation.gap[1])
    if keep:
        kept &= np.random.default_rng(seed).random(len(kept)) < keep / len(kept)
    family = family.at_sites(kept | (offsets == 0))
    if situation.bare:
        family = replace(family, variants=tuple(each.replace(ref="", alt="") for each in family.variants))
    return family if situation.arrays is None else family.on_arrays(seed, situation.arrays)


def outcomes(situation, seed, real, keep=None):
    design, family = situation.design, family_of(situation, seed, real, keep)
    case = simulated_case(family)
    dropped = {tube.name for tube in family.tubes if tube.role in situation.without}
    case = case.replace(samples=[sample for sample in case.samples if sample.name not in dropped])
    try:
        (result,) = analyse_simulated(family, case).conditions
    except InputError:
        embryos = [tube for tube in family.tubes if tube.role == "embryo"]
        yield from (
            Outcome(is_affected(tube, design.inheritance), "", None, ("refused",), ()) for tube in embryos
        )
        return
    truths = {tube.name: tube for tube in family.tubes}
    for embryo in result.embryos:
        tube = truths[case.name_of(embryo.embryo)]
        if tube.trouble or not design.troubles:
            doubts = [each.name for each in (*embryo.messages, *result.notes) if each.consequence == "doubt"]
            stops = [each.name for each in embryo.messages if each.consequence == "stop"]
            affected = is_affected(tube, design.inheritance)
            remarks = [each.name for each in result.notes if each.name in SAID_OF_A_SOURCE]
            yield Outcome(affected, embryo.status, embryo.risk, tuple(stops), tuple(doubts), tuple(remarks))


def row(name, found):
    affected = [each for each in found if each.affected]
    healthy = [each for each in found if not each.affected]
    passed = [each for each in found if each.passed]
    cells = [
        name,
        share(healthy, lambda each: each.passed and not each.doubts),
        f"{sum(each.passed for each in affected)} of {len(affected)}",
        f"{sum(each.risk for each in passed):.2f}",
        str(sum((each.risk or 0) >= SURELY_AFFECTED for each in healthy)),
        share(found, lambda each: bool(each.flags or each.doubts)),
    ]
    return f"| {' | '.join(cells)} |"


def calibration(seeds, real):
    """An error is a healthy embryo with a risk over a half, or an affected one with less."""
    kinds = [
        reads(),
        reads(depth=20),
        reads(carriers=MOTHER),
        reads(child=None, direct_reads=True),
        reads(**RECESSIVE),
    ]
    found = []
    for seed in seeds:
        design = replace(kinds[seed % len(kinds)], embryos=8, spacing=3000)
        situation = Situation(
            design, gap=(9_000_000, 0) if seed % 3 == 0 else (0, 0), bare=not design.direct_reads
        )
        found += outcomes(situation, seed, real, keep=(25, 50, 100, 200)[seed % 4])
    risk, affected = np.array(
        [(each.risk, each.affected) for each in found if each.risk is not None], float
    ).T
    print(f"{len(risk)} of {len(found)} embryos have a risk.\n")
    error, wrong = np.minimum(risk, 1 - risk), (risk > 0.5) != affected
    print("| Stated error | Embryos | Expected | Seen | Of these, expected affected | Seen affected |")
    print("|---" * 6 + "|")
    for low, high in ((0, 1e-3), (1e-3, 0.01), (0.01, 0.1), (0.1, 0.49)):
        own = (low <= error) & (error < high)
        cells = [f"{low:g} to {high:g}", f"{own.sum():,}"]
        for which in (own, own & (risk < 0.5)):
            cells += [f"{error[which].sum():.1f}", f"{wrong[which].sum():.0f}"]
        print(f"| {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("situations", nargs="*", default=list(SITUATIONS))
    parser.add_argument("--families", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--real-haplotypes", action="store_true", help="in the situations of 3 Mb")
    parser.add_argument("--any-gene", action="store_true", help="place each family at a random gene")
    parser.add_argument("--calibration", action="store_true")
    parser.add_argument("--details", action="store_true", help="count the stops, doubts and unused sources")
    options = parser.parse_args()
    first = options.seed * 1_000_000
    if options.calibration:
        calibration(range(first, first + options.families), options.real_haplotypes)
        return
    print(
        "| Situation | Healthy passed | Affected passed | Predicted | Healthy “Affected” | Stopped or doubted |"
    )
    print("|---" * 6 + "|")
    for name in options.situations:
        start = first + 1000 * list(SITUATIONS).index(name)
        found = []
        for seed in range(start, start + options.families):
            situation = at_any_gene(SITUATIONS[name], seed) if options.any_gene else SITUATIONS[name]
            found += outcomes(situation, seed, options.real_haplotypes)
        print(row(name, found), flush=True)
        if options.details:
            print(
                "   ",
                dict(Counter(name for each in found for name in (*each.flags, *each.doubts, *each.remarks))),
            )


if __name__ == "__main__":
    main()
