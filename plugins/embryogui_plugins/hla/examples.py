"""Simulated families as cases: the demo's, and the self-check's."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from embryogui.analysis.contract import CaseView, Check
from embryogui.analysis.input_files import identify
from embryogui.case import PARENTS, Assignment, Case, Condition, DataFile, Parent, Person, assign
from embryogui.formats import loci
from embryogui.genome import CHROMOSOME_NUMBERS, Region
from embryogui.haplotyping.loading import load_simulated
from embryogui.inheritance import Design, SimulatedFamily, simulate_family
from embryogui.progress import Progress
from embryogui_plugins.hla.genes import CHROM, MATCHING, positions
from embryogui_plugins.hla.inputs import HlaMatch, Inputs, gather
from embryogui_plugins.hla.method import analyse, request_of
from embryogui_plugins.hla.results import Match, Result

REGION = Region(CHROM, 28_200_000, 34_600_000)
# The simulator's child is the recipient. A “crossover” in an embryo falls among the genes, on the father's side.
DESIGN = Design(regions=(REGION,), build="GRCh38", spacing=900, embryos=8, direct_reads=False, sex_maps=True)
# A recessive condition around HBB, which the recipient has.
_WITH_A_CONDITION = replace(
    DESIGN,
    inheritance="AR",
    carriers=PARENTS,
    regions=(Region("11", 3_700_000, 6_700_000), REGION),
    direct_reads=True,
)
_DEMO_SEED = 11
_CHECK_SEED = 6


def with_family(case: Case, family: SimulatedFamily, file: DataFile) -> Case:
    """With the statuses that the family states, if the case has a condition."""
    rows = [
        Assignment(
            file,
            tube.name,
            tube.role,
            of=tube.of_embryo,
            amplified=tube.amplified,
            paternal=tube.stated.get("father"),
            maternal=tube.stated.get("mother"),
        )
        for tube in family.tubes
    ]
    case = assign(case.replace(build=family.design.build), rows)
    return case.with_indication(HlaMatch(recipient=case.children[0].id, taken="before"))


def demo_case(folder: Path) -> Case:
    family = simulate_family(_WITH_A_CONDITION, _DEMO_SEED)
    family.write_vcf(path := folder / "simulated-hla.vcf.gz")
    case = Case.for_couple(
        "DEMO-HLA",
        Person(name="Simulated patient", sex="female", identifier="SIM-007"),
        Person(name="Simulated partner", sex="male", identifier="SIM-008"),
    )
    condition = Condition(name="Simulated anaemia", inheritance="AR", variants=family.variants)
    case = case.replace(requester="Simulated clinic", simulated=True).with_condition(condition)
    case = with_family(case, family, identify(path))
    return case.with_person(case.children[0].replace(name="Simulated recipient"))


def inputs_of(family: SimulatedFamily) -> Inputs:
    case = with_family(Case.for_couple("Simulated"), family, DataFile(path="simulated.vcf", kind="vcf"))
    return gather(CaseView(case))


def result_of(family: SimulatedFamily, inputs: Inputs) -> Result:
    """With no file in between."""
    return analyse(inputs, load_simulated(request_of(inputs), family), Progress())


def true_genes(family: SimulatedFamily, embryo: str) -> dict[Parent, list[bool]]:
    """Whether each gene came from the same haplotype as the recipient's."""
    tubes = {tube.name: tube for tube in family.tubes}
    places = [int(loci(CHROMOSOME_NUMBERS[CHROM], each)) for each in positions(family.design.build)]
    return {
        parent: [
            tubes[embryo].haplotype_at(parent, at) == tubes["child"].haplotype_at(parent, at) for at in places
        ]
        for parent in PARENTS
    }


def true_match(family: SimulatedFamily, embryo: str) -> Match:
    sides = [set(genes[:MATCHING]) for genes in true_genes(family, embryo).values()]
    if {True, False} in sides:
        return "recombinant"
    by_count: tuple[Match, ...] = ("unmatched", "half_matched", "matched")
    return by_count[sides.count({True})]


def reference_checks() -> list[Check]:
    family = simulate_family(replace(DESIGN, embryos=6, troubles={5: "crossover", 6: "swap"}), _CHECK_SEED)
    inputs = inputs_of(family)
    swapped = [tube.name for tube in family.tubes if tube.trouble == "swap"]
    checks = []
    for comparison in result_of(family, inputs).embryos:
        name = inputs.names[comparison.subject]
        expected = "inconclusive" if name in swapped else true_match(family, name)
        source = "the simulated family's known inheritance"
        checks.append(Check(f"HLA match of embryo {name}", source, expected, comparison.match))
    return checks
