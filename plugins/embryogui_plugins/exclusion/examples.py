"""Simulated families as cases: the demo's, and the self-check's."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from embryogui.analysis.contract import CaseView, Check
from embryogui.analysis.input_files import identify
from embryogui.case import Assignment, Build, Case, DataFile, Person, assign
from embryogui.genome import Region
from embryogui.haplotyping.loading import load_simulated
from embryogui.inheritance import Design, SimulatedFamily, simulate_family
from embryogui.progress import Progress
from embryogui_plugins.exclusion.inputs import Exclusion, gather
from embryogui_plugins.exclusion.method import analyse, request_of
from embryogui_plugins.exclusion.results import Study

HUNTINGTON = Exclusion(gene="HTT", grandparent="paternal_grandfather")
_REACH = 1_500_000
_SEED = 1


def design_for(exclusion: Exclusion, build: Build = "GRCh38") -> Design:
    """Only the healthy grandmother has a sample. The simulator's variant marks the grandfather's haplotype."""
    chrom, start, end = exclusion.gene_on(build)
    region = Region(chrom, max(1, start - _REACH), end + _REACH)
    return Design(carriers=(exclusion.parent,), regions=(region,), build=build, child=None, grandmother=True)


def with_family(case: Case, family: SimulatedFamily, file: DataFile, exclusion: Exclusion) -> Case:
    rows = [Assignment(file, tube.name, tube.role, amplified=tube.amplified) for tube in family.tubes]
    return assign(case.with_indication(exclusion).replace(build=family.design.build), rows)


def demo_case(folder: Path) -> Case:
    family = simulate_family(design_for(HUNTINGTON), _SEED)
    family.write_vcf(path := folder / "simulated-exclusion.vcf.gz")
    case = Case.for_couple(
        "DEMO-EX",
        Person(name="Simulated patient", sex="female", identifier="SIM-005"),
        Person(name="Simulated partner at risk", sex="male", identifier="SIM-006"),
    )
    return with_family(
        case.replace(requester="Simulated clinic", simulated=True), family, identify(path), HUNTINGTON
    )


def study_of(family: SimulatedFamily, exclusion: Exclusion) -> tuple[Case, Study]:
    """With no file in between, and so with the gene's sites taken out here."""
    case = with_family(
        Case.for_couple("Simulated"), family, DataFile(path="simulated.vcf", kind="vcf"), exclusion
    )
    _, start, end = exclusion.unread_on(family.design.build)
    position = family.genotypes.position
    inputs = gather(CaseView(case))
    loaded = load_simulated(request_of(inputs), family.at_sites((position < start) | (position > end)))
    return case, analyse(inputs, loaded, Progress()).studies[0]


def reference_checks() -> list[Check]:
    family = simulate_family(replace(design_for(HUNTINGTON), embryos=5, troubles={5: "swap"}), _SEED)
    case, study = study_of(family, HUNTINGTON)
    tubes = {tube.name: tube for tube in family.tubes}
    checks = []
    for call in study.calls:
        tube = tubes[case.name_of(call.embryo)]
        expected = "not_excluded" if tube.carries["father"] else "excluded"
        if tube.trouble:
            expected = "inconclusive"
        source = "the simulated family's known inheritance"
        checks.append(Check(f"Exclusion in embryo {tube.name}", source, expected, call.status))
    return checks
