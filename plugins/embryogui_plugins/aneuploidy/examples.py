"""The demo's simulated run, and the self-check's reference cases."""

from __future__ import annotations

from pathlib import Path

from embryogui.analysis.contract import Check
from embryogui.analysis.hooks import Contents
from embryogui.analysis.input_files import data_file
from embryogui.case import Case, Sample
from embryogui.case.embryos import Embryo
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.genome import MB, band_at
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.calls import call_run
from embryogui_plugins.aneuploidy.wording import words


def add_demo_run(case: Case, folder: Path) -> Case:
    """The second embryo is aneuploid, the fourth mosaic, and the last is left untested."""
    for number in range(len(case.embryos), 0 if case.embryos else 6):
        case = case.with_embryo(Embryo(name=f"E{number + 1}"))
    tested, build = case.embryos[:-1] or case.embryos, case.build or "GRCh38"
    changes = {1: [Change("16", 3), Change("5", 1, 0, 24 * MB)], 3: [Change("7", 2.45)]}
    biopsies = [
        Biopsy(
            embryo.name, embryo.sex == "male" or (embryo.sex == "unknown" and n % 2 == 0), changes.get(n, ())
        )
        for n, embryo in enumerate(tested)
    ]
    biopsies += [Biopsy(f"Other case {n + 1}", n % 2 == 0) for n in range(6)]
    counts, path = simulate_run(biopsies, 4, build), folder / "simulated-bin-counts.tsv"
    counts.write(path)
    file = data_file(path, Contents("counts", counts.samples, build))
    samples = [
        Sample(
            file=file.id, name=embryo.name, subject=embryo.id, biopsy=embryo.biopsies[0].id, amplified=True
        )
        for embryo in tested
    ]
    return case.with_file(file).replace(build=build, samples=(*case.samples, *samples))


def reference_checks() -> list[Check]:
    biopsies = [
        Biopsy("euploid", True),
        Biopsy("trisomy", changes=[Change("21", 3)]),
        Biopsy("mosaic", changes=[Change("3", 1.5)]),
        Biopsy("segment", True, [Change("4", 1, 0, 20 * MB)]),
        Biopsy("failed", reads=5000),
    ]
    found = [each.karyotype for each in call_run(simulate_run(biopsies, 1), "GRCh37", Limits())]
    truth = "simulated run with a known truth"
    return [
        Check("Euploid biopsy", truth, "euploid", found[0].status),
        Check("Trisomy 21", truth, "Trisomy 21", words(found[1], "GRCh37")),
        Check("Level of a 50% mosaic", truth, 0.5, sum(e.mosaic_level or 0 for e in found[2].events), 0.1),
        Check("End of a 20 Mb loss (Mb)", truth, 20, sum(e.end for e in found[3].events) / MB, 2),
        Check("Failed biopsy", truth, "no_result", found[4].status),
        Check("Band of CFTR", "HGNC: 7q31.2", "q31.2", band_at("7", 117_559_590, "GRCh38")),
    ]
