"""Simulated families with a known truth, sound and unsound."""

import pytest

from embryogui.genome import MB
from embryogui_plugins.rearrangement.examples import reference_checks
from embryogui_plugins.rearrangement.inputs import NAME, Karyotype, Settings

NORMAL, CARRIER, LOSS_OF_8, LOSS_OF_4 = "4 + 8", "der(4) + der(8)", "4 + der(8)", "8 + der(4)"
ROBERTSONIAN = {"iscn": "45,XX,der(13;14)(q10;q10)", "breakpoints": (19 * MB, 19 * MB), "reach": 5 * MB}


@pytest.fixture
def study(analysed):
    return lambda case: analysed(case)[1].studies[0]


def statuses(found):
    return [call.status for call in found.calls]


def names(noted):
    return [message.name for message in noted.messages]


def test_the_selfcheck():
    assert [check.name for check in reference_checks() if not check.passed] == []


@pytest.mark.parametrize("gametes", [[LOSS_OF_8] * 6, [LOSS_OF_8] * 5 + [NORMAL]])
def test_a_small_imbalance_that_siblings_share_is_no_bias(family, study, gametes):
    found = study(family(gametes, "46,XX,t(4;8)(p16.2;q24.3)", (5 * MB, 141 * MB)))
    assert statuses(found) == ["normal" if each == NORMAL else "unbalanced" for each in gametes]
    assert [each.position / MB for each in found.breakpoints] == pytest.approx([5, 141], abs=0.7)


def test_segments_too_small_to_see_give_no_balanced_embryo(family, study):
    found = study(family([LOSS_OF_8, NORMAL], "46,XX,t(4;8)(p16.3;q24.3)", (400_000, 146 * MB)))
    assert statuses(found) == ["inconclusive"] * 2


def test_wrong_bands_are_doubted_and_hide_no_imbalance(family, study):
    found = study(family([LOSS_OF_8, LOSS_OF_4, NORMAL], breakpoints=(10 * MB, 137 * MB)))
    assert statuses(found) == ["unbalanced", "unbalanced", "balanced"]
    assert "karyotype_in_doubt" in names(found)


@pytest.mark.parametrize(
    "relative", ["child", "maternal_half_sibling", "maternal_grandfather", "maternal_grandmother"]
)
def test_a_karyotyped_relative_gives_the_phase(family, study, relative):
    case = family([NORMAL, CARRIER, CARRIER], relative=relative)
    # The last one crossed over within a breakpoint's interval, which no unbalanced embryo narrows.
    assert statuses(study(case)) == ["normal", "carrier", "balanced"]
    unstated = study(case.with_settings(NAME, Settings()))
    assert (statuses(unstated), names(unstated)) == (["balanced"] * 3, ["no_witness"])


def test_the_karyotypes_suffix_names_the_grandparent(family, study):
    case = family([NORMAL, CARRIER], "46,XX,t(4;8)(p15.2;q24.13)mat", relative="maternal_grandmother")
    assert statuses(study(case.with_settings(NAME, Settings()))) == ["normal", "carrier"]


def test_a_relative_who_contradicts_the_embryos_stops_carrier_calls(family, study):
    case = family([LOSS_OF_8, LOSS_OF_4, NORMAL, CARRIER], relative="child")
    ((notation, stated),) = case.settings_of(NAME, Settings).relatives.items()
    found = study(case.with_settings(NAME, Settings(relatives={notation: dict.fromkeys(stated, False)})))
    assert statuses(found)[2:] == ["balanced"] * 2
    assert names(found) == ["witnesses_disagree"]


def test_genotypes_exchanged_between_unbalanced_siblings_do_not_invert_the_phase(family, study):
    case = family([LOSS_OF_8, LOSS_OF_4, NORMAL, CARRIER])
    exchanged = {"E1": "E2", "E2": "E1"}
    samples = [
        each.replace(name=exchanged.get(each.name, each.name)) if case.file(each.file).kind == "vcf" else each
        for each in case.samples
    ]
    found = study(case.replace(samples=samples))
    assert statuses(found)[2:] == ["balanced"] * 2
    assert "depth_contradicted" in names(found)


def test_unsound_samples_get_no_good_call(family, study):
    troubles = {2: "swap", 3: "contamination", 4: "contamination", 5: "disomy"}
    found = study(
        family([LOSS_OF_8, LOSS_OF_4, NORMAL, NORMAL, LOSS_OF_8, NORMAL, CARRIER], troubles=troubles)
    )
    assert statuses(found)[2:] == ["inconclusive"] * 4 + ["carrier"]


def test_robertsonian_products_give_the_phase_and_ordinary_trisomies_do_not(family, study):
    found = study(
        family(["14 + der(13;14)", "14 + der(13;14)", "13", "13 + 14", "der(13;14)"], **ROBERTSONIAN)
    )
    assert statuses(found) == ["unbalanced"] * 3 + ["normal", "carrier"]
    assert [call.disomy_untested for call in found.calls[3:]] == [(), ()]

    found = study(
        family(["13 + 14"] * 3 + ["der(13;14)"], troubles={0: "trisomy", 1: "trisomy"}, **ROBERTSONIAN)
    )
    assert statuses(found) == ["unbalanced"] * 2 + ["balanced"] * 2
    assert not found.witnesses


def test_without_genotypes_disomy_is_untested(family, study):
    case = family(["13 + 14"], **ROBERTSONIAN)
    (call,) = study(case.without_file(case.files[0].id)).calls
    assert (call.status, call.disomy_untested) == ("balanced", ("14",))


def test_snps_of_other_chromosomes_leave_the_calls_by_depth(family, study):
    case = (
        family([NORMAL])
        .replace(indications=())
        .with_indication(Karyotype(iscn="46,XX,t(11;22)(q23.3;q11.2)"))
    )
    found = study(case)
    assert (statuses(found), names(found)) == (["balanced"], ["no_witness"])


def test_joined_homologues_and_a_fathers_y_give_no_balanced_embryo(family, study):
    case = family([NORMAL]).replace(indications=())
    for parent, iscn in (("mother", "45,XX,der(21;21)(q10;q10)"), ("father", "46,X,t(Y;1)(q12;q21)")):
        assert statuses(study(case.with_indication(Karyotype(parent=parent, iscn=iscn)))) == ["inconclusive"]


@pytest.mark.parametrize(
    ("iscn", "breakpoints", "gametes"),
    [
        ("46,XY,inv(3)(p25.1q28)", (15 * MB, 190 * MB), ["rec(3)dup(3p)", "rec(3)dup(3q)", "3", "inv(3)"]),
        (
            "46,XX,t(X;8)(q26;q24.13)",
            (132 * MB, 125 * MB),
            ["X + der(8)", "8 + der(X)", "X + 8", "der(X) + der(8)"],
        ),
    ],
)
def test_inversions_and_x(family, study, iscn, breakpoints, gametes):
    assert statuses(study(family(gametes, iscn, breakpoints))) == ["unbalanced"] * 2 + ["normal", "carrier"]


def test_exchanged_parents_do_not_tell_carriers_by_the_wrong_haplotypes(family, study):
    case = family([NORMAL, CARRIER] * 3, relative="child")
    father, mother = (sample for sample in case.samples if sample.name in ("father", "mother"))
    exchanged = {father: father.replace(name="mother"), mother: mother.replace(name="father")}
    found = study(case.replace(samples=[exchanged.get(sample, sample) for sample in case.samples]))
    assert set(statuses(found)) == {"balanced"}
    assert "breakpoints_unlinked" in names(found)
