"""Every kind of family, against the simulator's truth."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from embryogui.case.conditions import DirectTest, KnownStatus
from embryogui.errors import InputError
from embryogui.genome.builds import Region
from embryogui.genome.maps import parents_centimorgans
from embryogui_plugins.linkage.examples import analyse_simulated, reference_checks
from embryogui_plugins.linkage.inputs import Settings

BOTH = ("father", "mother")


def names(remarks):
    return [each.name for each in remarks]


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"child": False},
        {"embryos": 1},
        {"child": None, "grandparent": True, "direct_reads": False},
        {"child": None, "grandparent": True, "amplified_adults": True, "embryos": 6},
        {"child": None, "embryos": 8, "seed": 2},
        {"child": None, "sperm": 7, "embryos": 2, "seed": 2},
    ],
    ids=str,
)
def test_any_source_of_phase(study, design):
    assert study(**design).is_right()


@pytest.mark.parametrize("related", [False, True])
def test_recessive(study, related):
    family = study(inheritance="AR", carriers=BOTH, related=related, embryos=6)
    result = family.result()
    for embryo in result.embryos:
        count = sum(family.truth(parent)[family.case.name_of(embryo.embryo)] for parent in BOTH)
        assert (embryo.status, embryo.flags) == (("unaffected", "carrier", "affected")[count], ())
    assert ("shared_haplotype" in names(result.notes)) == related


@pytest.mark.parametrize(("inheritance", "parent"), [("XLR", "mother"), ("XLD", "mother"), ("XLD", "father")])
def test_x_linked_with_the_sex_inferred(study, inheritance, parent):
    family = study(inheritance=inheritance, carriers=(parent,), embryos=6)
    calls = family.calls()
    for tube in family.family.tubes[3:]:
        with_variant = "carrier" if (inheritance, tube.sex) == ("XLR", "F") else "affected"
        assert calls[tube.name].status == (with_variant if tube.carries[parent] else "unaffected")
        assert calls[tube.name].sex == {"M": "male", "F": "female"}[tube.sex]


def test_an_embryo_of_the_other_sex_than_stated_is_withheld(study):
    family = study(inheritance="XLR", carriers=("mother",))
    wrong = "female" if family.family.tubes[3].sex == "M" else "male"
    family.case = family.case.with_embryo(family.embryo("E1").replace(sex=wrong))
    embryo = family.calls()["E1"]
    assert (embryo.status, names(embryo.flags)) == ("inconclusive", ["sex_mismatch"])


def test_polar_bodies_alone_give_the_mothers_call(study):
    family = study(carriers=("mother",), polar_bodies=True, embryos=3)
    family.drop("E1", "E2", "E3")
    assert family.is_right("mother")
    assert "polar_bodies_only" in names(family.calls()["E1"].notes)


def test_a_donor_needs_no_sample(study):
    family = study(embryos=5)
    family.drop("mother")
    assert family.is_right()


def test_a_grandparents_status_needs_a_sample_of_one_of_the_two(study):
    family = study(child=None, grandparent=True, direct_reads=False)
    family.change_variants(ref="", alt="")
    stated = family.case.conditions[0].statuses[0]
    grandmother = family.case.family.person(family.case.father).mother
    family.change_condition(statuses=[KnownStatus(subject=grandmother, paternal=False)])
    assert family.is_right() and "phase_by_exclusion" in names(family.result().notes)
    family.change_condition(statuses=[stated])
    family.drop("grandfather")
    assert {embryo.status for embryo in family.calls().values()} == {"inconclusive"}


def test_a_bare_position_with_typed_tests_and_no_proband(study):
    family = study(child=None, embryos=6)
    family.change_variants(ref="", alt="")
    assert [embryo.calls["father"].p for embryo in family.calls().values()] == pytest.approx([0.5] * 6)
    tests = [
        DirectTest(embryo=family.embryo(name).id, parent="father", present=has)
        for name, has in family.truth().items()
    ]
    family.change_condition(direct_tests=tests)
    assert family.is_right()


def test_direct_tests_that_never_see_the_variant_clear_nobody(study):
    family = study(child=None, embryos=8)
    for name, carries in family.truth().items():
        family.set_direct_reads(name, 200, 0)
        if not carries and len(family.case.samples) > 8:
            family.drop(name)
    assert all(embryo.calls["father"].category != "normal" for embryo in family.calls().values())


@pytest.mark.parametrize("origin", ["de_novo", "mosaic"])
def test_a_haplotype_alone_never_settles_a_new_or_mosaic_variant(study, origin):
    family = study(embryos=6, direct_reads=False)
    family.change_variants(origin=origin)
    family.set_direct_reads("father", 30, 0)
    assert {(e.status, "needs_direct_test" in names(e.notes)) for e in family.calls().values()} == {
        ("inconclusive", True)
    }
    healthy, carrier = family.one(False), family.one(True)
    spared = next(name for name, has in family.truth().items() if has and name != carrier)
    for name, reads in ((healthy, (200, 0)), (carrier, (100, 100)), (spared, (200, 0))):
        family.set_direct_reads(name, *reads)
    calls = family.calls()
    assert [calls[name].status for name in (healthy, carrier, spared)] == [
        "unaffected",
        "affected",
        "inconclusive",
    ]


def test_a_homozygous_parent_passes_the_variant_to_all(study):
    family = study(direct_reads=False)
    family.set_direct_reads("father", 0, 30)
    assert {embryo.status for embryo in family.calls().values()} == {"affected"}


def test_the_parents_deep_reads_can_contradict_the_condition(study):
    family = study(embryos=1)
    family.set_direct_reads("mother", 15, 15)
    with pytest.raises(InputError, match=r"mother.* has the variant .* too"):
        family.result()
    family.set_direct_reads("father", 30, 0)
    with pytest.raises(InputError, match="rules out the variant"):
        family.result()


def test_two_conditions_in_one_case(study):
    family = study(inheritance="AR", carriers=BOTH)
    (both,) = family.case.conditions
    dominant = [both.replace(id=v.parent, inheritance="AD", variants=[v]) for v in both.variants]
    for result in analyse_simulated(family.family, family.case.replace(conditions=dominant)).conditions:
        assert {
            family.case.name_of(e.embryo): e.status == "affected" for e in result.embryos
        } == family.truth(result.condition)


def test_with_one_far_flank_the_chance_is_that_of_a_crossover_in_either_meiosis(study):
    """Haldane's function by enumeration, for a child and an embryo that the markers show to differ."""
    family = study(seed=3, embryos=1, depth=20, dropout=0.0, regions=(Region("20", 1_000_000, 4_000_000),))
    family.change_variants(ref="", alt="")
    sites, at = family.family.genotypes, family.family.variants[0].position
    informative = (family.family.dosage[0] == 1) & (family.family.dosage[1] != 1)
    first = sites.position[(sites.position > at + 700_000) & informative][0]
    family.keep_sites(
        (sites.position >= first) | ((family.family.dosage[0] != 1) & (sites.simple_calls()[0] != 1))
    )
    cm = np.diff(parents_centimorgans("father", "20", [at, first], "GRCh37"))[0] + 0.3 * (first - at) / 1e6
    r = (1 - np.exp(-2 * cm / 100)) / 2
    expected = sum((r if a else 1 - r) * (r if b else 1 - r) for a, b in product((0, 1), repeat=2) if a != b)
    embryo = family.calls()["E1"]
    assert embryo.calls["father"].error == pytest.approx(expected, rel=0.1)
    assert "few_markers" in names(embryo.notes) and embryo.calls["father"].markers[0] == 0


def test_the_order_of_the_samples_and_the_naming_of_alleles_do_not_matter(study):
    family = study(seed=2, depth=0.3)
    family.change_variants(ref="", alt="")
    before = {name: embryo.calls["father"].category for name, embryo in family.calls().items()}
    family.case = family.case.replace(samples=family.case.samples[::-1])
    sites = family.family.genotypes
    family.family = replace(
        family.family, genotypes=replace(sites, ref_reads=sites.alt_reads, alt_reads=sites.ref_reads)
    )
    assert {name: embryo.calls["father"].category for name, embryo in family.calls().items()} == before


def test_a_work_up_says_what_would_settle_the_phase(study):
    (phase,) = study(embryos=0, child=None).result().phases
    assert not phase.settled and "sperm" in phase.advice and min(phase.markers) > 50
    result = study(embryos=0).result()
    assert result.phases[0].settled and "phase_from_one" in names(result.notes)
    assert study(embryos=0, child=None, sperm=7).result().phases[0].settled


def test_calls_without_the_proband_can_be_compared(study):
    family = study(direct_reads=False)
    family.case = family.case.with_settings("linkage", Settings(compare=True))
    result = family.result()
    (without,) = result.comparisons
    assert without.without == "children" and {embryo.status for embryo in without.embryos} == {"inconclusive"}
    assert "inconclusive" not in {embryo.status for embryo in result.embryos}


def test_the_self_check_passes():
    assert [check.passed for check in reference_checks()] == [True] * 14
