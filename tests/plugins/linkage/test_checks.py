"""No unsound sample is cleared, and each is named."""

from dataclasses import replace

import numpy as np
import pytest

from embryogui.case.conditions import DirectTest
from embryogui.case.embryos import Biopsy
from embryogui.case.findings import CopyNumberEvent, PloidyFinding
from embryogui.genome.builds import Region
from embryogui_plugins.linkage.inputs import Exclusion, Settings


def names(remarks):
    return [each.name for each in remarks]


@pytest.mark.parametrize(
    ("trouble", "flag"),
    [
        ("swap", "not_this_family"),
        ("trisomy", "trisomy"),
        ("trisomy_same", "trisomy"),
        ("monosomy", "monosomy"),
        ("uniparental", "uniparental_disomy"),
        ("contamination", "maternal_contamination"),
        ("failed", "failed_amplification"),
    ],
)
def test_a_spoiled_sample_is_withheld_and_its_siblings_are_not(study, trouble, flag):
    family = study(carriers=("mother",), troubles={1: trouble}, regions=(Region("20", 1_000_000, 4_000_000),))
    calls = family.calls()
    spoiled = calls.pop("E1")
    assert (names(spoiled.flags), spoiled.status, spoiled.calls["mother"].p) == ([flag], "inconclusive", None)
    assert all(
        not e.flags and (e.status == "affected") == family.truth("mother")[name] for name, e in calls.items()
    )


def test_a_wrong_reference_does_not_invert_the_calls(study):
    family = study(child=False, wrong_status=True, embryos=6)
    assert family.is_right() and "status_opposed" in names(family.result().notes)


def test_a_direct_test_against_linkage(study):
    family = study(embryos=6)
    healthy, carrier = family.one(False), family.one(True)
    family.set_direct_reads(carrier, 200, 0)
    family.change_condition(
        direct_tests=[DirectTest(embryo=family.embryo(healthy).id, parent="father", present=True)]
    )
    calls = family.calls()
    assert (calls[healthy].status, names(calls[healthy].flags)) == ("inconclusive", ["direct_test_disagrees"])
    assert (calls[carrier].status, names(calls[carrier].notes)) == ("affected", ["direct_test_dropout"])


def test_a_crossover_near_the_variant_is_named(study):
    calls = study(troubles={1: "crossover"}).calls()
    assert "crossover" in names(calls["E1"].notes) and not calls["E1"].flags


def as_second_biopsy(family, sample, embryo):
    own, biopsy = family.embryo(embryo), Biopsy()
    samples = [
        s.replace(subject=own.id, biopsy=biopsy.id) if s.name == sample else s for s in family.case.samples
    ]
    family.case = family.case.with_embryo(own.replace(biopsies=(*own.biopsies, biopsy))).replace(
        samples=samples
    )
    return biopsy


def test_biopsies_that_disagree_need_a_resolution(study):
    family = study(embryos=6)
    carrier, healthy = family.one(True), family.one(False)
    second = as_second_biopsy(family, healthy, carrier)
    assert names(family.calls()[carrier].flags) == ["biopsies_disagree"]
    for accepted, expected in ((second, "unaffected"), (family.embryo(carrier).biopsies[0], "affected")):
        family.case = family.case.with_embryo(
            family.embryo(carrier).replace(accepted_biopsy=accepted.id, resolution="Witnessed")
        )
        embryo = family.calls()[carrier]
        assert embryo.status == expected and "resolution" in names(embryo.notes)


def test_a_second_biopsy_makes_up_for_a_failed_one_and_adds_to_a_sound_one(study):
    family = study(troubles={1: "failed"})
    as_second_biopsy(family, "E2", "E1")
    embryo = family.calls()["E1"]
    assert not embryo.flags and (embryo.status == "affected") == family.truth()["E2"]
    family, rng = study(depth=0.1, direct_reads=False), np.random.default_rng(0)
    for reads in (family.family.genotypes.ref_reads, family.family.genotypes.alt_reads):
        reads[family.row("E2")] = rng.binomial(reads[family.row("E1")], 0.5)
        reads[family.row("E1")] -= reads[family.row("E2")]
    alone = family.calls()
    as_second_biopsy(family, "E2", "E1")
    assert family.calls()["E1"].calls["father"].error < min(
        alone[name].calls["father"].error for name in ("E1", "E2")
    )


def test_another_eggs_polar_bodies_are_caught(study):
    family = study(carriers=("mother",), polar_bodies=True, embryos=6, seed=4)
    sites = family.family.genotypes
    # Only where both polar bodies have one haplotype between them does the first contradict an embryo.
    mothers = family.family.dosage[1] == 1
    donor = next(
        n
        for n in family.truth("mother")
        if (family.family.dosage[family.row(f"{n}_PB1"), mothers] != 1).mean() > 0.95
    )
    other = family.one(not family.truth("mother")[donor], "mother")
    for reads, body in ((reads, body) for reads in sites.data for body in ("_PB1", "_PB2")):
        reads[family.row(other + body)] = reads[family.row(donor + body)] // (
            2 if reads is sites.ref_reads else 1
        )
    assert "polar_bodies_disagree" in names(family.calls()[other].flags)


def test_one_data_set_under_two_names_is_caught(study):
    family = study()
    for reads in family.family.genotypes.data:
        reads[family.row("E2")] = reads[family.row("E1")]
    assert [names(embryo.flags) for embryo in family.calls().values()] == [
        ["duplicate"],
        ["duplicate"],
        [],
        [],
    ]


def test_siblings_with_the_same_genotypes_and_fixed_likelihoods_are_no_copies(study):
    family = study()
    sites = family.family.genotypes
    copies = np.rint(2 * sites.alt_reads[family.row("E1")] / sites.depth[family.row("E1")].clip(1)).astype(
        int
    )
    for name in ("E1", "E2"):
        sites.ref_reads[family.row(name)] = np.array([20, 9, 0])[copies]
        sites.alt_reads[family.row(name)] = np.array([0, 9, 20])[copies]
    assert not any("duplicate" in names(embryo.flags) for embryo in family.calls().values())


def test_parents_whose_tubes_were_exchanged_are_caught_on_x(study):
    regions = (Region("20", 1_500_000, 3_500_000), Region("X", 100_000_000, 100_500_000))
    family = study(regions=regions)
    family.change_variants(ref="", alt="")
    assert family.is_right()
    family.family = replace(family.family, genotypes=family.family.genotypes.samples([1, 0, 2, 3, 4, 5, 6]))
    assert all("parent_mismatch" in names(embryo.flags) for embryo in family.calls().values())


@pytest.mark.parametrize(
    ("event", "flag", "withheld"),
    [
        ({"start": 1, "end": 60_000_000}, ["copy_number"], True),
        ({"start": 1, "end": 60_000_000, "mosaic_level": 0.3}, ["copy_number_nearby"], False),
        ({"start": 40_000_000, "end": 60_000_000}, ["copy_number_nearby"], False),
        ({"chrom": "3", "start": 1, "end": 60_000_000}, [], False),
    ],
)
def test_copy_number_from_aneuploidy_testing(study, event, flag, withheld):
    family = study(embryos=1)
    events = [CopyNumberEvent(**{"chrom": "20", "copy_number": 3} | event)]
    finding = PloidyFinding(subject=family.embryo("E1").id, status="aneuploid", events=events)
    (embryo,) = family.analysed([finding])[1].conditions[0].embryos
    assert (names(embryo.flags), embryo.withheld) == (flag, withheld)


def test_exclusions(study):
    family = study()
    site = family.result().evidence.positions[10]
    sample = next(each for each in family.case.samples if each.name == "E1")
    settings = Settings(
        excluded_samples=[Exclusion(what=sample.id, reason="a")],
        excluded_sites=[Exclusion(what=f"20:{site}", reason="b")],
    )
    family.case = family.case.with_settings("linkage", settings)
    result = family.result()
    assert names(result.embryos[0].flags) == ["excluded"] and site not in result.evidence.positions


@pytest.mark.parametrize("reach", [60_000, 400_000])
def test_a_short_stretch_of_the_other_haplotype_in_the_reference_child_puts_every_call_in_doubt(study, reach):
    family = study(embryos=6, depth=6, direct_reads=False)
    assert "reference_double_crossover" not in names(family.result().notes)
    sites, other = family.family.genotypes, family.one(False)
    near = np.abs(sites.position - family.family.variants[0].position) < reach
    for reads in sites.data:
        reads[family.row("child"), near] = reads[family.row(other), near]
    family.case = family.case.replace(
        samples=[
            each.replace(amplified=True) if each.name == "child" else each for each in family.case.samples
        ]
    )
    family.change_variants(ref="", alt="")
    for finding in family.findings().values():
        assert ("reference_double_crossover", "doubt") in [(m.name, m.consequence) for m in finding.messages]


def test_a_grandfather_with_both_of_the_fathers_haplotypes_near_the_variant_does_not_reverse_the_calls(study):
    family = study(child=None, grandparent=True, direct_reads=False)
    family.change_variants(ref="", alt="")
    sites, position = family.family.genotypes, family.family.variants[0].position
    # Near the variant, only the father's other haplotype has ALT.
    family.keep_sites(
        (np.abs(sites.position - position) > 300_000) | (sites.alt_reads[family.row("grandfather")] == 0)
    )
    sites = family.family.genotypes
    near = np.abs(sites.position - position) <= 300_000
    for reads in sites.data:
        reads[family.row("grandfather"), near] = reads[family.row("father"), near]
    assert family.is_right() and "reference_double_crossover" not in names(family.result().notes)


@pytest.mark.parametrize("reach", [150_000, 400_000])
def test_a_short_stretch_of_the_other_haplotype_around_the_variant_clears_nobody(study, reach):
    family = study(embryos=6, depth=6, direct_reads=False)
    carrier, healthy, sites = family.one(True), family.one(False), family.family.genotypes
    near = np.abs(sites.position - family.family.variants[0].position) < reach
    for reads in sites.data:
        reads[family.row(carrier), near] = reads[family.row(healthy), near]
    embryo = family.calls()[carrier]
    assert embryo.status == "inconclusive" and "double_crossover" in names(embryo.notes)
