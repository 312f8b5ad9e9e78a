"""The couple's chance of a usable embryo, against enumeration and real cycles."""

import datetime
import itertools

import numpy as np
import pandas as pd
import pytest

from embryogui.case.conditions import Condition, Variant
from embryogui.laboratory.euploidy_by_age import published_euploidy
from embryogui.laboratory.reports.outlook import chance_of_one, mendelian_share
from embryogui.report.text import as_text
from embryogui_plugins.rearrangement.inputs import Karyotype
from support import make_case


@pytest.mark.parametrize("inheritance", ["AD", "AR", "XLR", "XLD"])
@pytest.mark.parametrize("parents", [("father",), ("mother",), ("father", "mother")])
@pytest.mark.parametrize("carriers_usable", [True, False])
def test_the_mendelian_share_is_that_of_the_four_gametes(inheritance, parents, carriers_usable):
    on_x = inheritance.startswith("X")
    variants = [Variant(parent=parent, chrom="X" if on_x else "1", position=9) for parent in parents]
    usable = 0
    # On X, the father's first gamete has his X and the other his Y.
    for paternal, maternal in itertools.product((True, False), repeat=2):
        copies = (paternal and "father" in parents) + (maternal and "mother" in parents)
        needed = 1 if inheritance.endswith("D") or (on_x and not paternal) else 2
        if inheritance == "AR" and len(parents) == 1:
            # The other parent's copy is unresolved.
            needed = 1
        usable += copies < (needed if carriers_usable else 1)
    assert (
        mendelian_share(Condition(inheritance=inheritance, variants=variants), carriers_usable).share
        == usable / 4
    )


@pytest.mark.twin("test_the_chance_of_one_is_that_of_simulated_cycles")
def test_it_predicts_the_real_cycles_that_had_a_euploid_embryo(shared):
    """They are the cycles that the table was fitted to, embryo by embryo."""
    cycles = pd.read_csv(shared / "euploidy" / "mccoy_blastocysts.csv").groupby("cycle_id")
    table = published_euploidy()
    chances = np.array([chance_of_one(len(each), table.at(each.female_age.iloc[0])) for _, each in cycles])
    seen = cycles.euploid.max().sum()
    assert abs(seen - chances.sum()) < 2 * np.sqrt((chances * (1 - chances)).sum())


def test_the_overview_shows_it_until_there_are_embryos(workstation):
    case = make_case(embryos=0, inheritance="AD").replace(opened=datetime.date(2026, 5, 1))
    case = case.with_person(case.couple[0].replace(birth_date=datetime.date(1988, 5, 2)))
    case = case.with_indication(Karyotype(parent="father", iscn="45,XY,der(13;14)(q10;q10)"))
    page = workstation.start(case, ["rearrangement"]).tab("Overview")
    assert "age 37" in as_text(page.outlook.blocks)
    assert page.outlook.blocks[2].rows[0][1] == f"{0.5 * 0.82 * published_euploidy().at(37):.0%}"
    workstation.click("Add embryos…")
    workstation.click("Add")
    assert not page.outlook.isVisible()


def test_the_chance_of_one_is_that_of_simulated_cycles():
    usable = np.random.default_rng(1).random((100_000, 4)) < 0.3
    assert chance_of_one(4, 0.3) == pytest.approx(usable.any(axis=1).mean(), abs=0.005)
