import pytest

from embryogui.analysis.contract import CaseView
from embryogui.progress import Progress
from embryogui_plugins.rearrangement.analysis import Rearrangements
from embryogui_plugins.rearrangement.inputs import Karyotype
from embryogui_plugins.rearrangement.method.products import products_of
from embryogui_plugins.rearrangement.method.simulation import Scenario, simulate_case


@pytest.fixture
def family(tmp_path):
    """A simulated case whose embryos have the gametes of these names."""

    def make(gametes, iscn="46,XX,t(4;8)(p15.2;q24.13)", breakpoints=(24_300_000, 125_100_000), **options):
        karyotype = Karyotype(parent="father" if "XY" in iscn else "mother", iscn=iscn)
        products = {each.name: each for each in products_of(karyotype.rearrangements[0])}
        scenario = Scenario(
            karyotype, breakpoints, [products[name] for name in gametes], spacing=1500, **options
        )
        return simulate_case(scenario, 7, tmp_path)

    return make


@pytest.fixture
def analysed():
    def run(case):
        inputs = Rearrangements().gather(CaseView(case))
        return inputs, Rearrangements().run(inputs, Progress())

    return run
