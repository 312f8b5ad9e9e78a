"""Simulated families, small enough to analyse in a moment."""

import importlib
from contextlib import suppress
from dataclasses import replace

import pytest

from embryogui.analysis.contract import CaseView
from embryogui.genome.builds import Region
from embryogui.inheritance.simulation import Design, simulate_family
from embryogui_plugins.linkage.analysis import Linkage
from embryogui_plugins.linkage.examples import analyse_simulated, simulated_case
from embryogui_plugins.linkage.inputs import gather
from formats.bams import write_family


class Study:
    """A family and its case, either of which a test may change before it asks for the result."""

    def __init__(self, seed=1, **design):
        on_x = design.get("inheritance", "").startswith("X")
        region = Region("X", 68_000_000, 70_000_000) if on_x else Region("20", 1_500_000, 3_500_000)
        self.family = simulate_family(
            Design(**{"regions": (region,), "spacing": 700, "embryos": 4} | design), seed
        )
        self.case = simulated_case(self.family)

    def row(self, name):
        return [tube.name for tube in self.family.tubes].index(name)

    def embryo(self, name):
        return next(embryo for embryo in self.case.embryos if embryo.name == name)

    def truth(self, parent="father"):
        return {tube.name: tube.carries[parent] for tube in self.family.tubes if tube.role == "embryo"}

    def one(self, carries, parent="father"):
        return next(name for name, truth in self.truth(parent).items() if truth == carries)

    def change_condition(self, **changes):
        self.case = self.case.with_condition(self.case.conditions[0].replace(**changes))

    def change_variants(self, **changes):
        self.change_condition(
            variants=[variant.replace(**changes) for variant in self.case.conditions[0].variants]
        )

    def set_direct_reads(self, name, ref, alt):
        sites = self.family.genotypes
        at = self.row(name), sites.position == self.family.variants[0].position
        sites.ref_reads[at], sites.alt_reads[at] = ref, alt

    def keep_sites(self, which):
        self.family = replace(self.family, genotypes=self.family.genotypes.sites(which))

    def drop(self, *names):
        self.case = self.case.replace(
            samples=[sample for sample in self.case.samples if sample.name not in names]
        )

    def result(self):
        return analyse_simulated(self.family, self.case).conditions[0]

    def analysed(self, findings=()):
        """The inputs and the whole result."""
        view = CaseView(self.case, findings)
        return gather(view), analyse_simulated(self.family, self.case, findings)

    def findings(self, ploidy=(), kind="carrier"):
        found = Linkage().findings(*self.analysed(ploidy))
        return {self.case.name_of(each.subject): each for each in found if each.kind == kind}

    def calls(self):
        return {self.case.name_of(embryo.embryo): embryo for embryo in self.result().embryos}

    def is_right(self, parent="father"):
        found = {name: embryo.calls[parent].category for name, embryo in self.calls().items()}
        expected = {name: "disease_carrying" if has else "normal" for name, has in self.truth(parent).items()}
        assert found == expected
        return True


@pytest.fixture(scope="session")
def study():
    return Study


def as_bams(family, folder):
    """They get an index where there is pysam to make one."""
    for path in write_family(family, folder):
        with suppress(ImportError):
            importlib.import_module("pysam").index(str(path))
        yield str(path)


@pytest.fixture(scope="session")
def sequence():
    return as_bams
