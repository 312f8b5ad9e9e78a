"""Simulated cases for the tests, built from files as the window builds them."""

from functools import cache

import numpy as np

from embryogui.analysis.contract import CaseView
from embryogui.analysis.input_files import identify, with_checksum
from embryogui.case import CHROMOSOMES, Case, Sample
from embryogui.case.embryos import Biopsy, Embryo
from embryogui.depth import simulation
from embryogui.genome import LENGTHS
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy.analysis import Aneuploidy
from embryogui_plugins.aneuploidy.files.count_files import table_file
from embryogui_plugins.aneuploidy.files.typed_result import parse_result
from embryogui_plugins.aneuploidy.inputs import NAME, OutsideResult, Settings

ANALYSIS = Aneuploidy()
PLACES = [(c, at) for c in CHROMOSOMES[:23] for at in range(3_000_000, LENGTHS["GRCh37"][c], 400_000)]
CHROM = np.array([chrom for chrom, _ in PLACES])


def new_case(**biopsies):
    """An embryo's id is its name, and its biopsies' ids are E1.1, E1.2 and so on."""
    case = Case.for_couple("C1").replace(build="GRCh37")
    for name, count in biopsies.items():
        own = [Biopsy(id=f"{name}.{number + 1}") for number in range(count)]
        case = case.with_embryo(Embryo(id=name, name=name, biopsies=own))
    return case


def with_file(case, file):
    """Each sample is named after its biopsy, or is the father or the mother. Others are another couple's."""
    file = with_checksum(file).replace(id=file.name)
    samples = []
    for name in file.samples:
        common = {"id": f"{file.name}:{name}", "file": file.id, "name": name}
        if name in ("father", "mother"):
            samples.append(Sample(**common, subject=getattr(case, name)))
        elif "." in name:
            samples.append(Sample(**common, subject=name.split(".")[0], biopsy=name, amplified=True))
    return case.with_file(file).replace(samples=(*case.samples, *samples))


def run_of(*biopsies, seed=1, others=5, width=1_000_000):
    rest = [simulation.Biopsy(f"Other {seed}-{number}", number % 2) for number in range(others)]
    return simulation.simulate_run([*biopsies, *rest], seed, width=width, kit=1)


def with_counts(case, path, counts):
    path.parent.mkdir(exist_ok=True)
    counts.write(path)
    return with_file(case, table_file(path))


def with_outside(case, biopsy, text):
    settings = case.settings_of(NAME, Settings)
    result = OutsideResult(embryo=biopsy.split(".")[0], biopsy=biopsy, karyotype=parse_result(text, "GRCh37"))
    return case.with_settings(NAME, settings.replace(outside_results=(*settings.outside_results, result)))


def accepting(case, biopsy, reason="The first tube held another couple's embryo"):
    embryo = case.embryo(biopsy.split(".")[0])
    return case.with_embryo(embryo.replace(accepted_biopsy=biopsy, resolution=reason))


@cache
def founders():
    rng = np.random.default_rng(1)
    return (rng.random((5, len(PLACES))) < rng.uniform(0.2, 0.8, len(PLACES))).astype(int)


def alt_share(who, seed=0, male=False):
    """A parent's, or an embryo's: ``sound``, a ``stranger``'s child, or ``contaminated`` by its mother."""
    own, rng = founders(), np.random.default_rng(seed)
    if who == "father":
        return np.where(CHROM == "X", own[0], own[:2].mean(axis=0))
    if who == "mother":
        return own[2:4].mean(axis=0)
    sites = np.arange(len(PLACES))
    sperm, egg = (own[n + np.cumsum(rng.random(len(sites)) < 0.005) % 2, sites] for n in (0, 2))
    sperm = own[4] if who == "stranger" else np.where(CHROM == "X", egg if male else own[0], sperm)
    share = (sperm + egg) / 2
    return 0.6 * share + 0.4 * alt_share("mother") if who == "contaminated" else share


def with_vcf(case, path, shares, chromosomes=CHROMOSOMES, seed=0):
    """``shares`` has each sample's share of ALT, which is read 20 times at each site."""
    columns = []
    for number, share in enumerate(shares.values()):
        # One draw a site, so that a change on X leaves the other reads as they are.
        draws = np.random.default_rng([seed, number]).random((len(PLACES), 20))
        reads = (draws < 0.005 + 0.99 * share[:, None]).sum(axis=1)
        columns.append([f"./.:{20 - alt},{alt}" for alt in reads.tolist()])
    lines = [
        "##fileformat=VCFv4.2",
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t" + "\t".join(shares),
    ]
    for (chrom, at), *row in zip(PLACES, *columns, strict=True):
        if chrom in chromosomes:
            lines.append("\t".join([chrom, str(at), ".\tA\tG\t.\t.\t.\tGT:AD", *row]))
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return with_file(case, identify(path))


def parents():
    return {"father": alt_share("father"), "mother": alt_share("mother")}


def analysed(case):
    inputs = ANALYSIS.gather(CaseView(case))
    return inputs, ANALYSIS.run(inputs, Progress())


def findings(case):
    return {finding.subject: finding for finding in ANALYSIS.findings(*analysed(case))}


def said(finding, consequence):
    return [message.name for message in finding.messages if message.consequence == consequence]
