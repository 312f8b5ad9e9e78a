import pytest

from embryogui.case.case import Case
from embryogui.case.conditions import Condition, Variant
from embryogui.case.embryos import Embryo
from embryogui.case.people import Person


@pytest.fixture(scope="session")
def data(shared):
    return shared / "pedigree"


@pytest.fixture
def case():
    """A couple with three embryos, in which the father has a dominant variant."""
    made = Case.for_couple("C-1", Person(name="Ana", sex="female"), Person(name="Rui", sex="male"))
    variant = Variant(parent="father", chrom="18", position=31_592_974)
    made = made.with_condition(Condition(name="ATTRv", gene="TTR", inheritance="AD", variants=(variant,)))
    for number in (1, 2, 3):
        made = made.with_embryo(Embryo(name=f"E{number}", sex="male"))
    return made
