"""Each warning has its consequence, and nothing that was given vanishes."""

import pytest

from embryogui.case import Person, having
from embryogui.case.conditions import DirectTest, KnownStatus
from embryogui.case.findings import CopyNumberEvent, PloidyFinding
from embryogui.genome.genes import placement
from embryogui.haplotyping import parameters
from embryogui_plugins.linkage.analysis import Linkage
from embryogui_plugins.linkage.inputs import Exclusion, Settings

BOTH = ("father", "mother")


def names(consequence, messages):
    return [each.name for each in having(consequence, messages)]


def unused(family):
    samples = {sample.id: sample.name for sample in family.case.samples}
    return {samples[key]: reason.name for key, reason in Linkage().unused(*family.analysed()).items()}


def typed(family, embryo, **results):
    tests = [DirectTest(embryo=family.embryo(embryo).id, parent=p, present=has) for p, has in results.items()]
    family.change_condition(direct_tests=tests)


@pytest.mark.parametrize(
    ("gene", "chrom", "position", "expected"),
    [
        ("cftr", "7", 117_559_590, "inside"),
        ("CFTR", "7", 118_000_000, "outside"),
        ("CFTR", "7", 120_000_000, "far"),
        ("CFTR", "20", 117_559_590, "far"),
        ("CFTRR", "7", 117_559_590, "unknown_gene"),
    ],
)
def test_where_a_variant_lies_from_its_gene(gene, chrom, position, expected):
    assert placement(gene, chrom, position, "GRCh38") == expected


def test_a_variant_far_from_its_gene_stops_every_embryo_and_one_near_it_is_a_doubt(study):
    family = study()
    family.change_condition(gene="CFTR")
    for finding in family.findings().values():
        assert (finding.status, names("stop", finding.messages)) == ("inconclusive", ["outside_gene"])
    family.change_condition(gene="PANK2")
    for finding in family.findings().values():
        (doubt,) = having("doubt", finding.messages)
        assert (doubt.name, doubt.shared, finding.stopped) == ("outside_gene", True, False)


@pytest.mark.parametrize(
    ("typed", "consequence", "name"),
    [
        ("CFTR gene", "stop", "outside_gene"),
        ("cftr (NM_000492.4)", "stop", "outside_gene"),
        ("HBA1/HBA2", "stop", "outside_gene"),
        ("CFTR, PANK2", "doubt", "outside_gene"),
        ("CTFR", "doubt", "gene_unchecked"),
        ("", "confirmation", "gene_not_stated"),
    ],
)
def test_no_spelling_of_the_gene_lets_a_position_pass_unchecked(study, typed, consequence, name):
    family = study()
    family.change_condition(gene=typed)
    for finding in family.findings().values():
        assert name in names(consequence, finding.messages)


def test_phase_from_a_stated_status_is_one_confirmation_for_the_person(study):
    family = study(inheritance="AR", carriers=BOTH)
    family.change_condition(gene="ZNF343")
    assert not having("confirmation", family.result().notes), "The child's own reads show the status."
    family.change_variants(ref="", alt="")
    for finding in family.findings().values():
        (confirmation,) = having("confirmation", finding.messages)
        assert (
            "child is stated to carry the father's variant and to carry the mother's" in confirmation.text()
        )
        assert confirmation.shared and confirmation.consent == ("relatives",)
        assert not having("doubt", finding.messages)


def test_statuses_that_the_data_or_the_condition_oppose_are_doubts(study):
    family = study(child=False, wrong_status=True)
    assert names("doubt", family.findings()["E1"].messages) == ["status_opposed"]
    family.change_condition(statuses=[KnownStatus(subject=family.case.father, paternal=False)])
    assert names("doubt", family.findings()["E1"].messages) == ["parent_status_disagrees"]


def test_a_mosaic_at_the_locus_is_a_doubt_whatever_another_plugin_finds(study):
    family = study(embryos=1)
    event = CopyNumberEvent(chrom="20", start=1, end=60_000_000, copy_number=2.3, mosaic_level=0.3)
    mosaic = PloidyFinding(subject=family.embryo("E1").id, status="mosaic", events=[event])
    finding = family.findings([mosaic, mosaic.replace(status="euploid", events=[])])["E1"]
    assert names("doubt", finding.messages) == ["copy_number_nearby"]


@pytest.mark.parametrize("biopsy", ["none", "failed", "failed but for the amplicon"])
def test_polar_bodies_never_clear_an_embryo_whose_direct_test_shows_the_variant(study, biopsy):
    family = study(carriers=("mother",), polar_bodies=True)
    healthy = family.one(False, "mother")
    if biopsy == "none":
        family.drop(healthy)
    for reads in family.family.genotypes.data[:2]:
        reads[family.row(healthy)] = 0
    finding = family.findings()[healthy]
    assert (finding.status, finding.stopped) == ("unaffected", False)
    if biopsy == "failed but for the amplicon":
        family.set_direct_reads(healthy, 100, 100)
    else:
        typed(family, healthy, mother=True)
    finding = family.findings()[healthy]
    assert finding.status == "inconclusive" and "direct_test_disagrees" in names("stop", finding.messages)


def test_a_direct_test_against_one_parent_voids_the_others_call(study):
    family = study(inheritance="AR", carriers=BOTH, embryos=8)
    name = next(name for name, call in family.calls().items() if call.status == "unaffected")
    typed(family, name, father=True)
    assert family.calls()[name].status == "inconclusive"


def test_a_typed_variant_of_a_parent_who_has_none_is_a_doubt(study):
    family = study()
    typed(family, healthy := family.one(False), mother=True)
    assert names("doubt", family.findings()[healthy].messages) == ["direct_test_unexplained"]


def test_typed_values_that_play_no_part_are_named(study):
    family = study(troubles={1: "failed"})
    typed(family, "E1", father=True)
    for reads in family.family.genotypes.data[:2]:
        reads[family.row("child")] = 0
    remarks = set(names("remark", family.findings()["E1"].messages))
    assert {"status_unused", "direct_test_unused", "failed_amplification"} <= remarks


def test_every_sample_that_plays_no_part_has_its_reason(study):
    family = study(inheritance="XLR", carriers=("mother",), sperm=1, troubles={2: "failed"})
    aunt = Person(name="Aunt")
    samples = [s.replace(subject=aunt.id, biopsy=None) if s.name == "E3" else s for s in family.case.samples]
    excluded = Exclusion(what=next(s.id for s in samples if s.name == "E1"), reason="Cracked")
    family.case = family.case.with_person(aunt).replace(samples=samples)
    family.case = family.case.with_settings("linkage", Settings(excluded_samples=[excluded]))
    assert unused(family) == {"E1": "excluded", "E2": "set_aside", "E3": "other_relative", "S1": "not_on_x"}


def test_samples_dropped_for_room_are_named(study, monkeypatch):
    monkeypatch.setattr(parameters, "MAX_CELLS", 1)
    family = study(carriers=("mother",), polar_bodies=True, embryos=1)
    assert unused(family) == {"E1_PB1": "too_many_samples", "E1_PB2": "too_many_samples"}
