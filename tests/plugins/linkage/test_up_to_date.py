"""An edit puts the result out of date exactly where it could change it."""

import pytest

from embryogui.analysis.contract import CaseView
from embryogui.analysis.results import fingerprint
from embryogui.case import Person
from embryogui.case.conditions import DirectTest, KnownStatus
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CopyNumberEvent, PloidyFinding
from embryogui_plugins.linkage.analysis import Linkage


def mark(case, findings=()):
    return fingerprint(Linkage(), Linkage().gather(CaseView(case, findings)))


def condition(case, **changes):
    return case.with_condition(case.conditions[0].replace(**changes))


def variant(case, **changes):
    return condition(case, variants=[case.conditions[0].variants[0].replace(**changes)])


def stating(case, person, **status):
    return case.with_condition(case.conditions[0].with_status(KnownStatus(subject=person, **status)))


def with_maternal_grandparents(case):
    pair = Person(id="gf", name="A", sex="male"), Person(id="gm", name="B", sex="female")
    case = case.with_person(pair[0]).with_person(pair[1])
    return case.with_person(case.family.person(case.mother).replace(father="gf", mother="gm"))


HARMLESS = {
    "unsampled grandparents": with_maternal_grandparents,
    "their status": lambda case: stating(with_maternal_grandparents(case), "gm", maternal=True),
    "an embryo's name": lambda case: case.with_embryo(
        case.embryos[0].replace(name="X", grade="4AA", sex="male")
    ),
    "a child's name": lambda case: case.with_person(case.children[0].replace(name="Sam")),
    "an embryo with no data": lambda case: case.with_embryo(Embryo(name="New")),
    "the condition's words": lambda case: condition(case, name="N", transcript="NM_1.1", effect="risk"),
    "the order of samples": lambda case: case.replace(samples=case.samples[::-1]),
    "the order of embryos": lambda case: case.with_cycle(case.cycles[0].replace(embryos=case.embryos[::-1])),
}
TELLING = {
    "the variant's name": lambda case: variant(case, hgvs="c.1A>T"),
    "the gene": lambda case: condition(case, gene="CFTR"),
    "the inheritance": lambda case: condition(case, inheritance="AR"),
    "the position": lambda case: variant(case, position=2_000_000),
    "the origin": lambda case: variant(case, origin="mosaic"),
    "a child's status": lambda case: stating(case, case.children[0].id, paternal=False),
    "a parent's contrary status": lambda case: stating(case, case.father, paternal=False),
    "the status of a sampled grandfather's wife": lambda case: stating(
        case, case.family.person(case.father).mother, paternal=True
    ),
    "a direct test": lambda case: condition(
        case, direct_tests=[DirectTest(embryo=case.embryos[0].id, parent="father", present=True)]
    ),
    "a sample less": lambda case: case.replace(samples=case.samples[:-1]),
}


@pytest.fixture(scope="module")
def case(study):
    return study(grandparent=True).case


@pytest.mark.parametrize("edit", [*HARMLESS, *TELLING])
def test_edits(case, edit):
    assert (mark((HARMLESS | TELLING)[edit](case)) == mark(case)) == (edit in HARMLESS)


@pytest.mark.parametrize("chrom", ["3", "20"])
def test_only_the_tested_chromosomes_ploidy_counts(case, chrom):
    event = CopyNumberEvent(chrom=chrom, start=1, end=60_000_000, copy_number=3)
    found = PloidyFinding(subject=case.embryos[0].id, status="aneuploid", events=[event], description="Words")
    assert (mark(case, [found]) == mark(case)) == (chrom == "3")
