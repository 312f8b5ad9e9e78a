"""Simulated families with scores: the demo's, and the self-check's."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from statistics import NormalDist

import numpy as np

from embryogui.analysis.contract import Check
from embryogui.analysis.input_files import identify
from embryogui.case import Case, Sample
from embryogui.genome import Region
from embryogui.inheritance import Design, SimulatedFamily, simulate_family
from embryogui_plugins.prs.inputs import NAME, Settings
from embryogui_plugins.prs.risk.model import RiskModel
from embryogui_plugins.prs.risk.rates import rates_for, shipped_rates
from embryogui_plugins.prs.scores.score import Score
from embryogui_plugins.prs.scores.shipped import ovarian_score

_REACH = 250_000


def family_around(score: Score, embryos: int, seed: int) -> tuple[SimulatedFamily, list[int]]:
    """A family typed near each of a small score's SNPs, and the site that stands for each row."""
    regions: list[Region] = []
    for chrom, at in (divmod(each, 1 << 32) for each in np.sort(score.locus).tolist()):
        if regions and regions[-1].chrom == str(chrom) and regions[-1].end > at - _REACH:
            regions[-1] = regions[-1]._replace(end=at + _REACH)
        else:
            regions.append(Region(str(chrom), at - _REACH, at + _REACH))
    build = score.info.build or "GRCh38"
    design = Design(regions=tuple(regions), build=build, spacing=6000, embryos=embryos, direct_reads=False)
    family = simulate_family(design, seed)
    sites, taken = family.genotypes, []
    sound = (sites.simple_calls()[:3] == family.dosage[:3]).all(axis=0)
    assert score.reference is not None
    for row in range(len(score)):
        # A nearby site whose frequency in the family is like the row's moves to the row's place.
        of_alt = score.reference[row] == score.other[row]
        wanted = 4 * (score.frequency[row] if of_alt else 1 - score.frequency[row])
        cost = np.abs(sites.locus - score.locus[row]) / 50_000 + np.abs(
            family.dosage[:2].sum(axis=0) - wanted
        )
        taken.append(site := int(np.argmin(np.where(sound, cost, np.inf))))
        sound[site], sites.locus[site], sites.ref[site] = False, score.locus[row], score.reference[row]
        sites.alt[site] = score.effect[row] if of_alt else score.other[row]
    order = np.argsort(sites.locus)
    moved = replace(family, genotypes=sites.sites(order), dosage=family.dosage[:, order])
    return moved, np.argsort(order)[taken].tolist()


def demo_case(case: Case, folder: Path) -> Case:
    """A second file of the same tubes. It is smaller than linkage's, and leaves its chromosome alone."""
    score = ovarian_score(case.build or "GRCh38")
    family, _ = family_around(score, len(case.embryos), 3)
    child = case.children[0].id if case.children else ""
    subjects = [case.father, case.mother, child, *(embryo.id for embryo in case.embryos)]
    earlier = {sample.subject: sample for sample in reversed(case.samples_in("vcf"))}
    names = [
        earlier[s].name if s in earlier else tube.name for s, tube in zip(subjects, family.tubes, strict=True)
    ]
    family.write_vcf(path := folder / "simulated-score-sites.vcf.gz", names)
    file, biopsies = identify(path), {embryo.id: embryo.biopsies[0].id for embryo in case.embryos}
    samples = [
        Sample(file=file.id, name=name, subject=who, biopsy=biopsies.get(who), amplified=who in biopsies)
        for who, name in zip(subjects, names, strict=True)
        if who
    ]
    case = case.with_settings(NAME, Settings(ancestry=dict.fromkeys((case.father, case.mother), "European")))
    return case.with_file(file).replace(
        build=score.info.build, samples=(*case.samples, *samples), research=(*case.research, NAME)
    )


def reference_checks() -> list[Check]:
    checks = []
    for gene, ratio, rank, expected in (("BRCA1", 1.36, 99, 68.4), ("BRCA2", 1.49, 1, 6.92)):
        rates = rates_for(shipped_rates(), "ovarian cancer", gene)
        assert rates is not None
        risk = 100 * RiskModel(rates.yearly(), ratio).curve(NormalDist().inv_cdf(rank / 100))[-1]
        name = f"Ovarian cancer by 80 with {gene}, percentile {rank} (%)"
        checks.append(Check(name, "Dareng et al. 2022, S4 model", expected, float(risk), 0.25))
    return [*checks, *_scoring_checks()]


def _scoring_checks() -> list[Check]:
    from tempfile import TemporaryDirectory

    from embryogui.analysis.contract import CaseView
    from embryogui.analysis.sample_sheet import case_from_sheet
    from embryogui.progress import Progress
    from embryogui_plugins.prs.analysis import PolygenicScores

    score, analysis = ovarian_score("GRCh38"), PolygenicScores()
    family, sites = family_around(score, 4, 1)
    copies = np.where(score.reference == score.other, family.dosage[:, sites], 2 - family.dosage[:, sites])
    with TemporaryDirectory() as folder:
        family.write_vcf(vcf := Path(folder, "simulated.vcf"))
        family.write_sheet(sheet := Path(folder, "samples.csv"))
        inputs = analysis.gather(CaseView(case_from_sheet([identify(vcf)], sheet)))
        people = analysis.run(inputs, Progress()).scores[0].people
    truth, source = (copies @ score.weight).tolist(), "the simulated family's known genotypes"
    return [
        Check(
            f"Ovarian score of {inputs.in_order[n].name}",
            source,
            truth[n],
            people[n].sum or np.nan,
            tolerance,
        )
        for n, tolerance in ((0, 1e-6), (3, 0.1), (4, 0.1))
    ]
