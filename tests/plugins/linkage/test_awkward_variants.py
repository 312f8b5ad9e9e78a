"""True statuses that can invert the calls, deletions, and each embryo's risk."""

from dataclasses import replace

import numpy as np
import pytest

from embryogui.case import Disclosure, Person, parse_variant
from embryogui.case.conditions import KnownStatus
from embryogui.genome import Region
from embryogui.inheritance import Assessment
from embryogui.inheritance.explanations import explanations
from embryogui.inheritance.noise import Noise
from embryogui.inheritance.quality import Quality
from embryogui_plugins.linkage.method.status import risk
from embryogui_plugins.linkage.tables import embryo_table
from embryogui_plugins.linkage.view import views_of

BOTH = ("father", "mother")
SAME = {"inheritance": "AR", "carriers": BOTH, "same_variant": True, "deletion": 20_000, "embryos": 10}
X = Region("X", 68_000_000, 70_000_000)


def names(messages):
    return [each.name for each in messages]


def copies(family, name):
    return sum(family.truth(parent)[name] for parent in BOTH)


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("stated", [(True, False), (False, True)])
def test_a_heterozygous_child_shows_only_who_else_has_one_copy(study, seed, stated):
    family = study(seed, child=False, **SAME)
    child = family.case.children[0].id
    family.change_condition(statuses=[KnownStatus(subject=child, paternal=stated[0], maternal=stated[1])])
    assert any("to be heterozygous" in note.text() for note in family.result().notes)
    for name, call in family.calls().items():
        if copies(family, name) == 1:
            assert call.status == "carrier" and call.risk < 1e-4
        else:
            assert call.status == "inconclusive" and call.risk == pytest.approx(0.5, abs=0.01)


def test_a_homozygous_child_shows_everything_and_an_unstated_zygosity_is_asked_for(study):
    family = study(**SAME)
    for name, call in family.calls().items():
        assert call.status == ("unaffected", "carrier", "affected")[copies(family, name)]
    family.change_condition(statuses=[KnownStatus(subject=family.case.children[0].id, paternal=True)])
    assert "zygosity_unknown" in names(family.result().notes)
    assert all(call.risk > 0.2 for name, call in family.calls().items() if copies(family, name) == 2)


def test_two_deletions_at_one_position_can_be_stated_to_differ(study):
    family = study(**SAME)
    family.change_condition(
        same_variant=False, statuses=[KnownStatus(subject=family.case.children[0].id, paternal=True)]
    )
    assert family.is_right("father")


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize(
    "relative", [{"child": False}, {"child": None, "grandparent": True, "de_novo": True}]
)
def test_relatives_who_lack_a_variant_of_unknown_origin_clear_nobody(study, seed, bare, relative):
    family = study(seed, origin="unknown", direct_reads=False, **relative)
    if bare:
        family.change_variants(ref="", alt="")
    result = family.result()
    assert all(0.1 < embryo.risk < 0.9 and "relative" in embryo.would_help for embryo in result.embryos)
    assert "parents or siblings" in result.phases[0].advice


def test_carriers_and_direct_tests_give_the_phase_whatever_the_origin(study):
    assert study(origin="unknown", direct_reads=False).is_right()
    assert study(origin="unknown", child=False, embryos=6).is_right()


def test_a_parents_sibling_who_carries_it_shows_it_to_be_inherited(study):
    family = study(origin="unknown", child=False, direct_reads=False)
    case, grandmother = family.case, Person(sex="female")
    grandfather = Person(sex="male")
    parents = {"father": grandfather.id, "mother": grandmother.id}
    aunt = Person(sex="female", **parents)
    for person in (grandfather, grandmother, aunt, case.family.person(case.father).replace(**parents)):
        case = case.with_person(person)
    family.case = case.with_condition(
        case.conditions[0].with_status(KnownStatus(subject=aunt.id, paternal=True))
    )
    assert family.is_right()


@pytest.mark.parametrize("reads", [(26, 4), (22, 8)])
def test_a_parents_low_share_of_reads_overrules_inherited(study, reads):
    family = study(child=False, direct_reads=False)
    assert family.is_right()
    family.set_direct_reads("father", *reads)
    result = family.result()
    assert "low_share_of_reads" in names(result.notes)
    assert all(each.status == "inconclusive" and (each.risk or 1) > 0.1 for each in result.embryos)


def test_a_recessive_carrier_with_rather_few_reads_has_still_inherited_it(study):
    family = study(inheritance="AR", carriers=BOTH, child=False, direct_reads=False)
    family.set_direct_reads("father", 25, 10)
    assert "low_share_of_reads" not in names(family.result().notes)
    assert family.is_right()


def test_a_paralogues_sites_inside_a_bare_deletion_are_no_markers(study):
    family = study(deletion=500_000, direct_reads=False)
    sites, at = family.family.genotypes, family.family.variants[0].position
    in_both = (sites.sure_calls(15)[:2] == 1).all(axis=0) & (abs(sites.position - at) < 200_000)
    assert in_both.any()
    assert not np.isin(sites.position[in_both], family.result().evidence.positions).any()


def test_on_x_alone_a_carriers_risk_allows_for_a_male_with_half_the_fathers_dna(study):
    def carriers_risks(family):
        return [call.risk for call in family.calls().values() if call.status == "carrier"]

    alone = study(inheritance="XLR", carriers=("mother",), embryos=8, direct_reads=False)
    assert 0.001 < min(carriers_risks(alone)) < 0.01
    assert min(carriers_risks(x_with_autosomes(study))) < 1e-4


def test_the_autosomes_show_the_fathers_dna_in_a_male(study):
    regions = (X, Region("2", 150_000_000, 151_000_000), Region("3", 140_000_000, 141_000_000))
    design = {"inheritance": "XLR", "carriers": ("mother",), "embryos": 12, "direct_reads": False}
    family = study(regions=regions, troubles=dict.fromkeys(range(1, 9), "sperm"), **design)
    males = [
        tube
        for tube in family.family.tubes
        if tube.sex == "M" and tube.carries.get("mother") and tube.trouble
    ]
    calls = family.calls()
    assert males and all(calls[tube.name].status in ("affected", "inconclusive") for tube in males)
    assert any("paternal_contamination" in names(call.flags) for call in calls.values())
    assert "x_alone" not in names(family.result().notes)
    assert "x_alone" in names(study(**design | {"embryos": 1}).result().notes)


def x_with_autosomes(study):
    regions = (X, Region("2", 167_000_000, 169_000_000))
    return study(regions=regions, inheritance="XLR", carriers=("mother",), embryos=6, direct_reads=False)


def test_the_parents_autosomes_do_not_vouch_for_embryos_read_on_x_alone(study):
    family = x_with_autosomes(study)
    assert "x_alone" not in names(family.result().notes)
    sites = family.family.genotypes
    for reads in (sites.ref_reads, sites.alt_reads):
        reads[3:, sites.chrom == 2] = 0
    sites.call[3:, sites.chrom == 2] = -1
    assert "x_alone" in names(family.result().notes)


def test_autosomes_that_lean_to_the_fathers_dna_leave_a_females_x_in_doubt():
    sound = explanations("embryo", True, "unknown")[0]
    female = Assessment(None, sound, Noise.usual(True), {sound: 0.0}, {sound: 1.0}, Quality(1.0, 5.0))
    leaning, silent, against = (replace(female, fathers_dna_elsewhere=odds) for odds in (1.4, -1, -20))
    assert [each.sex for each in (leaning, silent, against)] == ["unknown", "female", "female"]
    assert silent.sex_rests_on_x and not against.sex_rests_on_x


@pytest.mark.parametrize(
    "text", ["16:215400-234700:del", "chr16:g.215400_234700del", "16:215,400-234,700 del"]
)
def test_a_deletions_spellings(text):
    variant = parse_variant("father", text)
    assert (variant.chrom, variant.position, variant.end) == ("16", 215_400, 234_700)
    assert parse_variant("father", variant.label) == variant


@pytest.mark.parametrize("with_extent", [False, True])
def test_the_snps_inside_a_deletion_are_no_sign_of_a_bad_sample(study, with_extent):
    family = study(2, deletion=900_000, with_extent=with_extent, embryos=6, depth=30, spacing=3000)
    family.family = family.family.on_arrays(1, {})
    for name, call in family.calls().items():
        assert not call.flags and abs(call.risk - family.truth()[name]) < 0.01


def test_with_its_extent_they_are_a_direct_test(study):
    family = study(deletion=400_000, with_extent=True, child=None, embryos=6)
    assert family.is_right()
    family.change_variants(end=family.case.conditions[0].variants[0].end + 700_000)
    assert "extent_opposed" in names(family.result().notes)


def one_flank(study, gap, **design):
    family = study(direct_reads=False, **design)
    family.change_variants(ref="", alt="")
    family.keep_sites(family.family.genotypes.position > family.family.variants[0].position + gap)
    return family


def test_with_one_flank_a_healthy_embryo_is_of_low_risk_in_the_table(study):
    family = one_flank(study, 20_000)
    healthy, affected = (family.findings()[family.one(carries)] for carries in (False, True))
    assert healthy.status == "inconclusive" and 1e-4 < healthy.risk < 0.01
    assert "wider window" in healthy.would_help and "biopsy" not in healthy.would_help
    assert affected.status == "affected" and affected.probably_affected
    (view,) = views_of(*family.analysed(), Disclosure())
    words = {row[0]: row[1].text for row in embryo_table(view).rows}
    assert (
        words[family.one(False)].startswith("Low risk: 1 in")
        and words[family.one(True)] == "Probably affected"
    )


def test_without_consent_no_figure_tells_a_carrier(study):
    family = one_flank(study, 200_000, inheritance="AR", carriers=BOTH, embryos=8)
    (view,) = views_of(*family.analysed(), Disclosure(carrier_status=False))
    cells = [row[1] for row in embryo_table(view).rows]
    low = {(cell.text, cell.detail) for cell in cells if cell.text.startswith("Low")}
    assert low == {("Low risk: under 1 in 100", "")} and not any("Risk" in cell.detail for cell in cells)


def test_an_empty_flank_widens_the_window(study):
    family = study(regions=(Region("20", 32_000_000, 38_000_000),), spacing=3000, direct_reads=False)
    family.change_variants(ref="", alt="")
    offsets = family.family.genotypes.position - family.family.variants[0].position
    family.keep_sites((offsets < -1_800_000) | (offsets > 0))
    assert family.is_right() and "window_widened" in names(family.result().notes)


def test_a_withheld_call_has_no_risk(study):
    assert study(troubles={1: "swap"}).findings()["E1"].risk is None


def test_a_recessive_parent_with_no_stated_variant_may_pass_one(study):
    family = study(inheritance="AR")
    assert family.calls()[family.one(True)].risk == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize(
    ("inheritance", "male", "abnormal", "expected"),
    [
        ("AD", None, False, 0.28),
        ("AR", None, False, 0.02),
        ("XLR", 1.0, False, 0.2),
        ("XLR", 0.0, False, 0.02),
        ("XLR", None, False, 0.2),
        ("XLR", 0.0, True, 0.28),
    ],
)
def test_the_risk_of_each_inheritance(inheritance, male, abnormal, expected):
    assert risk(inheritance, np.outer([0.9, 0.1], [0.8, 0.2]), male, abnormal) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_blocks_of_duplicated_sequence_are_set_aside(study, seed):
    family = study(seed, bad_blocks=4, direct_reads=False)
    result = family.result()
    assert result.bad_blocks and not any(check.flag for check in result.samples)
    assert all(abs(call.risk - family.truth()[name]) < 0.05 for name, call in family.calls().items())


def test_kinship_on_one_region_says_so(study):
    assert "one_region" in names(study(wrong_mother=True).result().notes)


def test_on_x_alone_a_female_at_the_males_depth_is_not_taken_for_one(study):
    family = study(inheritance="XLR", carriers=("mother",), embryos=8, depth=4)
    name = next(tube.name for tube in family.family.tubes[3:] if tube.sex == "F")
    assert family.calls()[name].sex == "female"
    rng = np.random.default_rng(0)
    for reads in family.family.genotypes.data[:2]:
        reads[family.row(name)] = rng.binomial(reads[family.row(name)], 0.5)
    assert family.calls()[name].sex != "female"


def test_a_few_reads_of_the_variant_put_a_cleared_embryo_in_doubt(study):
    family = study()
    family.set_direct_reads(healthy := family.one(False), 92, 8)
    assert "direct_test_faint" in names(family.calls()[healthy].notes)


def test_a_direct_test_shows_a_copy_that_the_markers_around_it_have_lost(study):
    family = study(child=None, direct_reads=False, depth=8)
    carrier, sites = family.one(True), family.family.genotypes
    near = abs(sites.position - family.family.variants[0].position) < 100_000
    # Only the egg's allele is left where the mother is homozygous, and nothing is read elsewhere.
    mother = family.family.dosage[family.row("mother"), near]
    sites.ref_reads[family.row(carrier), near] = 8 * (mother == 0)
    sites.alt_reads[family.row(carrier), near] = 8 * (mother == 2)
    family.set_direct_reads(carrier, 60, 60)
    assert family.calls()[carrier].risk > 0.9
