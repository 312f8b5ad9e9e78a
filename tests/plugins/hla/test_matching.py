import json
from dataclasses import replace

import numpy as np
import pytest

from embryogui.case import Disclosure, having
from embryogui.errors import InputError
from embryogui.genome import Region
from embryogui.haplotyping.chromosomes import Chromosomes
from embryogui.haplotyping.loading import load_simulated
from embryogui.inheritance import simulate_family
from embryogui.inheritance.simulation import _Simulation
from embryogui.progress import Progress
from embryogui_plugins.hla.analysis import HlaMatching
from embryogui_plugins.hla.examples import DESIGN, REGION, inputs_of, result_of, true_genes, true_match
from embryogui_plugins.hla.findings import match_cell, with_notes
from embryogui_plugins.hla.genes import among_the_genes, positions
from embryogui_plugins.hla.method import analyse, request_of
from embryogui_plugins.hla.readings import combined

SMALL = replace(DESIGN, spacing=2500)
GENES = positions("GRCh38")
_, FIRST, LAST = among_the_genes("GRCh38")


def by_name(family, **changes):
    inputs = inputs_of(family).replace(**changes)
    result = result_of(family, inputs)
    return {inputs.names[each.subject]: each for each in result.embryos}, {n.name: n for n in result.notes}


def with_paths(paths, embryos=4, change=None):
    """``paths`` has the positions at which a meiosis changes haplotype. The recipient's are 0 (father) and 1."""
    simulation = _Simulation(replace(SMALL, embryos=embryos), np.random.default_rng(2), None)
    counter = iter(range(100))

    def meiosis(parent, *_, **__):
        switches = paths.get(next(counter), [])
        return np.searchsorted(switches, simulation.position) % 2 + 2 * (parent == "mother")

    simulation.meiosis = meiosis
    if change:
        change(simulation)
    return simulation.family()


def between(first, second):
    return (GENES[first] + GENES[second]) // 2


@pytest.fixture(scope="module")
def family():
    return simulate_family(SMALL, 4)


def test_every_gene_and_key_snp_follows_the_truth(family):
    found, _ = by_name(family)
    assert len({each.match for each in found.values()}) > 1
    for name, comparison in found.items():
        assert comparison.match == true_match(family, name)
        for parent, copy in comparison.copies.items():
            truth = true_genes(family, name)[parent]
            assert list(copy.genes) == truth
            same, other = copy.key_snps[1]
            assert (same > 4 * other) if truth[0] else (other > 4 * same)


def test_crossovers_name_their_genes_and_dpb1_is_told_apart():
    found, notes = by_name(with_paths({2: [between(0, 1)], 5: [between(4, 5)], 6: [0]}))
    assert [each.match for each in found.values()] == ["recombinant", "matched", "half_matched", "matched"]
    copy = found["E1"].copies["father"]
    assert (copy.separated, copy.crossover) == (("A", "C"), "own")
    assert (found["E2"].dpb1, found["E4"].dpb1) == (False, True)
    assert "recombinant_recipient" not in notes


@pytest.mark.parametrize(("embryos", "whose"), [(1, "either"), (4, "recipient")])
def test_a_crossover_in_the_recipient(embryos, whose):
    found, notes = by_name(with_paths({1: [between(2, 3)], 5: [0]}, embryos))
    assert {each.match for each in found.values()} == {"recombinant"}
    assert {each.copies["mother"].crossover for each in found.values()} == {whose}
    assert ("recombinant_recipient" in notes) == (whose == "recipient")


def test_the_patients_read_no_partial_match_where_one_gene_in_ten_matches():
    found, _ = by_name(with_paths({2: [between(0, 1)], 3: [0], 4: [between(2, 3)]}))
    cells = [match_cell(found[name], Disclosure()) for name in ("E1", "E2")]
    assert [(cell.detail, cell.meaning) for cell in cells] == [
        ("1 of 10", "hla_under_half"),
        ("8 of 10", "hla_recombinant"),
    ]


def test_crossovers_in_both_are_seen_although_the_flanks_agree():
    for embryos in (1, 4):
        found, _ = by_name(with_paths({0: [between(0, 1)], 2: [between(2, 3)]}, embryos))
        assert found["E1"].match != "matched"
        assert True not in found["E1"].copies["father"].genes[1:3]


def test_inner_snps_that_mean_two_crossovers_settle_nothing():
    outer, inner = np.full(6, 1e-4), np.array([0, 0, 0, 1, 1, 0])
    for twice in (True, False):
        assert combined(outer, inner, twice).round(2).tolist() == [0, 0, 0, 0.5, 0.5, 0]
    assert combined(outer, inner * 0.3, crosses_twice=False).max() == 1e-4


def test_a_crossover_with_no_snp_to_place_it_is_inconclusive():
    family = with_paths({2: [between(4, 5)]})
    position = family.genotypes.position
    found, _ = by_name(family.at_sites((position < FIRST) | (position > LAST)))
    assert [each.match for each in found.values()] == ["inconclusive", "matched", "matched", "matched"]


def test_one_flank_alone_gives_no_match_and_none_is_refused(family):
    position = family.genotypes.position
    found, notes = by_name(family.at_sites(position < FIRST))
    assert {each.match for each in found.values()} == {"inconclusive"}
    assert "no_flank" in notes
    with pytest.raises(InputError, match="no SNPs of this family beside"):
        by_name(family.at_sites((position > FIRST) & (position < LAST)))


def test_a_homozygous_parent_gives_no_mismatch():
    def homozygous(simulation):
        among = (simulation.position > FIRST) & (simulation.position < LAST)
        simulation.founders[1, among] = simulation.founders[0, among]

    found, notes = by_name(with_paths({2: [0], 5: [0]}, change=homozygous))
    assert [each.match for each in found.values()] == ["inconclusive", "half_matched", "matched", "matched"]
    assert "haplotypes_alike" in notes


def test_no_unsound_biopsy_has_a_result():
    troubles = ("swap", "contamination", "trisomy", "monosomy", "uniparental", "failed")
    found, _ = by_name(simulate_family(replace(SMALL, embryos=10, troubles=dict(enumerate(troubles, 1))), 1))
    for name, comparison in found.items():
        unsound = int(name[1:]) <= len(troubles)
        assert bool(having("stop", comparison.messages)) == unsound == (not comparison.copies)


def test_what_other_analyses_found_withholds_a_match(family):
    inputs = inputs_of(family)
    ids = {tube.label: tube for tube in inputs.tubes}
    embryos = inputs.embryos | {ids["E2"].subject: Chromosomes(sets=3)}
    result = result_of(family, inputs.replace(embryos=embryos, distrusted=[ids["E4"].id]))
    assert [inputs.names[each.subject] for each in result.embryos if not each.copies] == ["E2", "E4"]


def test_a_recipient_of_another_family_or_after_a_transplant_gives_no_result(family):
    strange = simulate_family(replace(SMALL, embryos=5, troubles={5: "swap"}), 1)
    wrong = replace(
        strange, tubes=strange.tubes[:-1], genotypes=strange.genotypes.samples([0, 1, 7, 3, 4, 5, 6])
    )
    for (found, notes), why in (
        (by_name(wrong), "recipient_unusable"),
        (by_name(family, taken="after"), "after_transplant"),
    ):
        assert why in notes
        assert not any(each.copies for each in found.values())


@pytest.mark.parametrize(("own", "text"), [(0, "Matched"), (0.2, "Matched, in doubt")])
def test_a_recipient_whose_blood_is_mostly_a_half_matched_donors(own, text):
    """The donor has the other haplotype of the mother's, which a little of the recipient's own DNA adds again."""
    donor, recipient = with_paths({}), with_paths({1: [0]})
    row = [tube.role for tube in donor.tubes].index("child")
    for reads in ("ref_reads", "alt_reads"):
        theirs, mine = (getattr(each.genotypes, reads)[row] for each in (donor, recipient))
        theirs[:] = np.round((1 - own) * theirs + own * mine)
    result = result_of(donor, inputs_of(donor))
    assert {match_cell(with_notes(each, result), Disclosure()).text for each in result.embryos} == {text}


@pytest.mark.parametrize("sex", ["male", "female"])
def test_the_recipients_sample_must_be_of_their_stated_sex(sex):
    on_x = Region("X", 100_000_000, 101_000_000)
    family = simulate_family(replace(SMALL, regions=(REGION, on_x), embryos=0), 1)
    inputs = inputs_of(family)
    inputs = inputs.replace(tubes=[t.replace(sex=sex) if t.role == "child" else t for t in inputs.tubes])
    loaded = load_simulated(request_of(inputs), family)
    stops = having("stop", analyse(inputs, loaded, Progress()).notes)
    assert [each.name for each in stops] == ["sex_mismatch"] * (sex == "female")


@pytest.mark.twin("test_the_command_on_a_simulated_family")
def test_the_command(cli, shared, tmp_path, pdf_text):
    folder = shared / "indications" / "hla"
    words = [
        "hla",
        "--genotypes",
        folder / "family.vcf.gz",
        "--samples",
        folder / "samples.csv",
        "--recipient",
    ]
    found = cli(*words, "recipient", "--json", "--report", tmp_path / "r.pdf").json["embryos"]
    truth = json.loads((folder / "truth.json").read_text())["embryos"]
    assert {name: embryo["match"] for name, embryo in found.items()} == truth
    assert "It was not stated that" in pdf_text(tmp_path / "r.pdf")
    assert "must be a sample with the role child" in cli(*words, "E1").err


def test_the_order_of_preference():
    crossing = {4: [between(4, 5)], 6: [0, between(0, 1)], 8: [0]}
    inputs = inputs_of(family := with_paths(crossing, embryos=5))
    inputs = inputs.replace(distrusted=[tube.id for tube in inputs.tubes if tube.label == "E5"])
    places = [each.preference for each in HlaMatching().findings(inputs, result_of(family, inputs))]
    assert places == sorted(set(places), reverse=True)


def test_the_command_on_a_simulated_family(cli, tmp_path, pdf_text):
    family = simulate_family(replace(SMALL, embryos=3), 2)
    family.write_vcf(tmp_path / "family.vcf.gz")
    (tmp_path / "s.csv").write_text("sample,role\n" + "".join(f"{t.name},{t.role}\n" for t in family.tubes))
    words = ["hla", "--genotypes", tmp_path / "family.vcf.gz", "--samples", tmp_path / "s.csv", "--recipient"]
    found = cli(*words, "child", "--json", "--report", tmp_path / "r.pdf").json["embryos"]
    assert len(found) == 3
    assert all(embryo["match"] == true_match(family, name) for name, embryo in found.items())
    assert "It was not stated that" in pdf_text(tmp_path / "r.pdf")
    assert "must be a sample with the role child" in cli(*words, "E1").err
