"""Simulated families as cases: the demo's, and the self-check's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from embryogui.analysis.contract import CaseView, Check, MemoryLibrary, keep_str_markers
from embryogui.analysis.input_files import identify
from embryogui.case import Assignment, Case, Condition, DataFile, assign
from embryogui.case.findings import Finding
from embryogui.genome import Region
from embryogui.haplotyping.loading import load_simulated
from embryogui.inheritance import (
    Design,
    LongReads,
    SimulatedFamily,
    StrDesign,
    StrFamily,
    simulate_family,
    simulate_strs,
)
from embryogui.progress import Progress
from embryogui.values import new_id
from embryogui_plugins.linkage.inputs import gather
from embryogui_plugins.linkage.method.request import request_of
from embryogui_plugins.linkage.results import Result

# With this seed the variants lie within CFTR.
_DEMO = Design(
    "AR",
    ("father", "mother"),
    (Region("7", 116_070_000, 119_070_000),),
    "GRCh38",
    embryos=8,
    troubles={6: "contamination"},
)
_DEMO_SEED = 28


def with_family(case: Case, family: SimulatedFamily, file: DataFile, **condition: str) -> Case:
    """The case with the family's condition and samples, as a sample sheet would give them."""
    design = family.design
    added = Condition.model_validate(
        {"inheritance": design.inheritance, "variants": family.variants, **condition}
    )
    rows = [
        Assignment(
            file,
            tube.name,
            tube.role,
            of="Simulated child" if tube.role == "child" and case.simulated else tube.of_embryo,
            sex="male" if tube.role == "child" else "unknown",
            amplified=tube.amplified,
            paternal=tube.stated.get("father"),
            maternal=tube.stated.get("mother"),
        )
        for tube in family.tubes
    ]
    return assign(case.with_condition(added).replace(build=design.build), rows)


def demo_case(case: Case, folder: Path) -> Case:
    family = simulate_family(_DEMO, _DEMO_SEED)
    family.write_vcf(path := folder / "simulated-family.vcf.gz")
    case = with_family(case, family, identify(path), name="Cystic fibrosis", gene="CFTR")
    return case.with_person(case.children[0].replace(affected=True))


def analyse_simulated(
    family: SimulatedFamily, case: Case | None = None, findings: Sequence[Finding] = ()
) -> Result:
    """Linkage of a simulated family with no file in between. A given ``case`` must have its samples."""
    from embryogui_plugins.linkage.method.family import analyse

    inputs = gather(CaseView(case or simulated_case(family), findings))
    return analyse(inputs, load_simulated(request_of(inputs), family), Progress())


def simulated_case(family: SimulatedFamily) -> Case:
    return with_family(Case.for_couple("Simulated"), family, DataFile(path="simulated.vcf", kind="vcf"))


def str_case(simulated: StrFamily, folder: Path, typed: bool = False, snps: bool = False) -> CaseView:
    """With its files written, as peaks or as ``typed`` alleles, and its markers in the project."""
    family, path = simulated.family, folder / "simulated-strs.txt"
    (simulated.write_grid if typed else simulated.write_peaks)(path)
    case = with_family(Case.for_couple("Simulated"), family, identify(path))
    if snps:
        family.write_vcf(path := folder / "simulated-snps.vcf")
        vcf = identify(path)
        samples = [sample.replace(id=new_id(), file=vcf.id) for sample in case.samples]
        case = case.replace(files=[*case.files, vcf], samples=[*case.samples, *samples])
    keep_str_markers(library := MemoryLibrary(), simulated.markers)
    return CaseView(case, library=library)


def reference_checks() -> list[Check]:
    alone = Design(regions=_DEMO.regions, build="GRCh38", embryos=2, child=None, direct_reads=False)
    return [
        *_checks("Linkage of embryo", replace(_DEMO, embryos=5, troubles={4: "swap", 5: "trisomy"})),
        *_str_checks(),
        *_checks(
            "Linkage, by an aunt or uncle, of embryo", replace(alone, relative="paternal_aunt_or_uncle")
        ),
        *_checks("Linkage, by long reads, of embryo", replace(alone, embryos=4, long_reads=LongReads())),
    ]


def _str_checks() -> list[Check]:
    """From a file of peaks, so that the reader and the stutter are checked too."""
    from embryogui_plugins.linkage.analysis import Linkage

    design = Design(regions=_DEMO.regions, build="GRCh38", embryos=3, spacing=20_000, troubles={3: "swap"})
    simulated, analysis = simulate_strs(design, StrDesign(), 2), Linkage()
    with TemporaryDirectory() as folder:
        inputs = analysis.gather(str_case(simulated, Path(folder)))
        (result,) = analysis.run(inputs, Progress()).conditions
    checks = []
    tubes = {tube.name: tube for tube in simulated.family.tubes}
    for embryo in result.embryos:
        tube = tubes[inputs.names[embryo.embryo]]
        name, source = f"Linkage, by STRs, of embryo {tube.name}", "the simulated family's known inheritance"
        if tube.trouble:
            checks.append(
                Check(name, source, "not_this_family", ", ".join(flag.name for flag in embryo.flags))
            )
        else:
            risk = "no result" if embryo.risk is None else embryo.risk
            checks.append(Check(name, source, float(tube.carries["father"]), risk, tolerance=0.01))
    return checks


def _checks(title: str, design: Design) -> list[Check]:
    source = "the simulated family's known inheritance"
    statuses = (
        ("unaffected", "carrier", "affected") if design.inheritance == "AR" else ("unaffected", "affected")
    )
    family = simulate_family(design, 2)
    (result,) = analyse_simulated(family).conditions
    checks = []
    for tube, embryo in zip(
        [tube for tube in family.tubes if tube.role == "embryo"], result.embryos, strict=True
    ):
        expected = {"swap": "not_this_family", "trisomy": "trisomy"}.get(tube.trouble)
        expected = expected or statuses[sum(tube.carries.values())]
        found = ", ".join(flag.name for flag in embryo.flags) or embryo.status
        checks.append(Check(f"{title} {tube.name}", source, expected, found))
    return checks
