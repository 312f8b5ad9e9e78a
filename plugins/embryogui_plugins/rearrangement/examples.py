"""Simulated families as cases: the demo's, and the self-check's."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

from embryogui.analysis.contract import CaseView, Check
from embryogui.case import Case, Person
from embryogui.genome import MB
from embryogui.progress import Progress
from embryogui_plugins.rearrangement.inputs import Karyotype, gather
from embryogui_plugins.rearrangement.messages import CARRIER_STATUS
from embryogui_plugins.rearrangement.method.products import products_of
from embryogui_plugins.rearrangement.method.simulation import Scenario, simulate_case

_ISCN = "46,XX,t(4;8)(p15.2;q24.13)"
_BREAKPOINTS = (24_300_000, 124_100_000)
# Each embryo's gamete, and so its status.
_EMBRYOS = (
    ("4 + 8", "normal"),
    ("4 + der(8)", "unbalanced"),
    ("der(4) + der(8)", "carrier"),
    ("8 + der(4)", "unbalanced"),
    ("4 + 8 + der(8)", "unbalanced"),
    ("4 + 8", "normal"),
)
_SEED = 1


def demo_case(folder: Path) -> Case:
    karyotype = Karyotype(parent="mother", iscn=_ISCN)
    products = {product.name: product for product in products_of(karyotype.rearrangements[0])}
    gametes = [products[name] for name, _ in _EMBRYOS]
    scenario = Scenario(karyotype, _BREAKPOINTS, gametes, build="GRCh38", spacing=1500)
    case = Case.for_couple(
        "DEMO-SR",
        Person(name="Simulated carrier", sex="female", identifier="SIM-003"),
        Person(name="Simulated partner", sex="male", identifier="SIM-004"),
    )
    case = case.replace(
        requester="Simulated clinic", consent=case.consent.with_answers({CARRIER_STATUS: True})
    )
    return simulate_case(scenario, _SEED, folder, case)


def reference_checks() -> list[Check]:
    from embryogui_plugins.rearrangement.method.pipeline import analyse

    with TemporaryDirectory() as folder:
        (study,) = analyse(gather(CaseView(demo_case(Path(folder)))), Progress()).studies
    source = "the simulated family's known gametes"
    checks = [
        Check(f"Rearrangement in embryo E{number}", source, status, call.status)
        for number, ((_, status), call) in enumerate(zip(_EMBRYOS, study.calls, strict=True), 1)
    ]
    for chrom, true, located in zip(study.chromosomes, _BREAKPOINTS, study.breakpoints, strict=True):
        checks.append(Check(f"Breakpoint on {chrom}, in Mb", source, true / MB, located.position / MB, 1))
    return checks
