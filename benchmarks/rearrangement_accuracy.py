"""PGT-SR on simulated families with a known truth: ``rearrangement_accuracy.py [FAMILIES] [SEED] [KIND...]``.

Each family has new chromosomes and breakpoints, a million reads a biopsy, and eight embryos: two unbalanced ones,
two balanced ones, and four more by the products' usual shares. One karyotype in five names a neighbouring band.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from embryogui.analysis.contract import CaseView
from embryogui.genome import CENTROMERES, LENGTHS, MB, band_at, chromosome_bands
from embryogui.progress import Progress
from embryogui_plugins.rearrangement.inputs import Karyotype, gather
from embryogui_plugins.rearrangement.method.pipeline import analyse
from embryogui_plugins.rearrangement.method.products import products_of
from embryogui_plugins.rearrangement.method.simulation import Scenario, simulate_case

BUILD = "GRCh37"
ACROCENTRIC = (13, 14, 15, 21, 22)
# The exchanged or distal segments' sizes in Mb, and the karyotyped relative.
KINDS = {
    "reciprocal": ((7, 40), None),
    "reciprocal_small": ((4, 7), None),
    "reciprocal_4mb": ((4, 4.01), None),
    "reciprocal_child": ((4, 40), "child"),
    "x_autosome": ((4, 40), None),
    "robertsonian": (None, None),
    "robertsonian_child": (None, "child"),
    "pericentric": ((4, 30), None),
    "paracentric": ((4, 25), "child"),
}


def arm_length(chrom, arm):
    start, end = CENTROMERES[BUILD][chrom]
    return start if arm == "p" else LENGTHS[BUILD][chrom] - end


def breakpoint_in(rng, chrom, arm, sizes):
    """The position, and the band that the karyotype names."""
    size = int(
        rng.uniform(sizes[0] * MB, max(sizes[0] * MB, min(sizes[1] * MB, 0.8 * arm_length(chrom, arm))))
    )
    position = size if arm == "p" else LENGTHS[BUILD][chrom] - size
    bands = [band.name for band in chromosome_bands(BUILD)[chrom] if band.name[0] == arm]
    place = bands.index(band_at(chrom, position, BUILD)) + rng.choice([-1, 0, 1], p=[0.1, 0.8, 0.1])
    return position, bands[np.clip(place, 0, len(bands) - 1)]


def draw_rearrangement(rng, kind):
    """Its notation, and the breakpoints' positions."""
    sizes, _ = KINDS[kind]
    if sizes is None:
        pair = [str(each) for each in sorted(rng.choice(ACROCENTRIC, 2, replace=False))]
        return f"der({';'.join(pair)})(q10;q10)", [CENTROMERES[BUILD][chrom][1] for chrom in pair]
    if kind.endswith("centric"):
        chrom = str(rng.integers(1, 13))
        last, last_band = breakpoint_in(rng, chrom, "q", sizes)
        first, first_band = breakpoint_in(rng, chrom, "p", sizes)
        if kind == "paracentric":
            first, first_band = breakpoint_in(rng, chrom, "q", (50, 60))
        return f"inv({chrom})({first_band}{last_band})", [first, last]
    pair = [str(each) for each in sorted(rng.choice(range(1, 23), 2, replace=False))]
    if kind == "x_autosome":
        pair[0] = "X"
    arms = ["q" if chrom in map(str, ACROCENTRIC) else rng.choice(["p", "q"]) for chrom in pair]
    positions, bands = zip(
        *(breakpoint_in(rng, *each, sizes) for each in zip(pair, arms, strict=True)), strict=True
    )
    return f"t({';'.join(pair)})({';'.join(bands)})", positions


def draw_scenario(rng, kind):
    notation, positions = draw_rearrangement(rng, kind)
    parent = "mother" if kind == "x_autosome" else str(rng.choice(["father", "mother"]))
    count = 45 if notation.startswith("der") else 46
    karyotype = Karyotype(parent=parent, iscn=f"{count},{'XY' if parent == 'father' else 'XX'},{notation}")
    products = products_of(karyotype.rearrangements[0])

    def drawn(among, number):
        shares = np.array([each.share for each in among])
        return [among[n] for n in rng.choice(len(among), number, p=shares / shares.sum())]

    balanced = [each for each in products if each.balanced]
    gametes = drawn([each for each in products if not each.balanced], 2) + drawn(balanced, 2)
    # With no relative, exactly two unbalanced embryos give the phase.
    gametes += drawn(products if KINDS[kind][1] else balanced, 4)
    return Scenario(karyotype, positions, gametes, KINDS[kind][1], spacing=1200, reach=2 * MB)


def truth_of(product):
    if not product.balanced:
        return "unbalanced"
    return "carrier" if product.sides[0][0] == "d" else "normal"


def study(kind, families, seed):
    counts = Counter()
    for number in range(families):
        rng = np.random.default_rng([seed, list(KINDS).index(kind), number])
        scenario = draw_scenario(rng, kind)
        with TemporaryDirectory() as folder:
            case = simulate_case(scenario, int(rng.integers(2**31)), Path(folder))
            (found,) = analyse(gather(CaseView(case)), Progress()).studies
        for product, call in zip(scenario.gametes, found.calls, strict=True):
            counts[truth_of(product), call.status] += 1
        for true, located in zip(scenario.breakpoints, found.breakpoints, strict=True):
            counts["covered"] += located.interval[0] <= true <= located.interval[1]
    return counts


def row(kind, counts, families):
    def count(truths, statuses=("unbalanced", "inconclusive", "balanced", "carrier", "normal")):
        return sum(counts[truth, status] for truth in truths for status in statuses)

    sound = ("carrier", "normal")
    wrong = count(["unbalanced"], ("balanced", *sound)) + count(sound, ["unbalanced"])
    wrong += counts["carrier", "normal"] + counts["normal", "carrier"]
    cells = [
        kind,
        f"{counts['unbalanced', 'unbalanced']} of {count(['unbalanced'])}",
        f"{count(sound, ('balanced', *sound))} of {count(sound)}",
        f"{count(sound, sound) / count(sound):.0%}",
        str(wrong),
        f"{counts['covered'] / families / 2:.0%}",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    families, seed = (int(word) for word in [*sys.argv[1:3], *("50", "2")[len(sys.argv) - 1 :]])
    print(
        "| Kind | Unbalanced found | Balanced found | Told as carrier or normal | Wrong | Intervals that hold |"
    )
    for kind in sys.argv[3:] or KINDS:
        print(row(kind, study(kind, families, seed), families), flush=True)
