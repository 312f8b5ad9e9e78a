"""Half-siblings, aunts, uncles and cousins as the source of phase."""

from dataclasses import replace

import pytest

from embryogui.case import Disclosure, Person
from embryogui.case.conditions import KnownStatus
from embryogui_plugins.linkage.report import family_remarks
from embryogui_plugins.linkage.view import views_of

UNCLE, HALF, COUSIN = "paternal_aunt_or_uncle", "paternal_half_sibling", "paternal_cousin"
X_LINKED = {"inheritance": "XLR", "carriers": ("mother",)}


@pytest.fixture
def family(study):
    def make(relative, carries=True, shares=1, bare=True, **design):
        design = {"child": None, "direct_reads": False} | design
        made = study(relative=relative, relative_carries=carries, relative_shares=shares, **design)
        if bare:
            made.change_variants(ref="", alt="")
        return made

    return make


def state(made, **status):
    (sample,) = [each for each in made.case.samples if each.name == "relative"]
    made.case = made.case.with_condition(
        made.case.conditions[0].with_status(KnownStatus(subject=sample.subject, **status))
    )


def notes(made):
    return {note.name: note.text() for note in made.result().notes}


def passes_nobody(made):
    return all(call.status == "inconclusive" and call.risk > 0.05 for call in made.calls().values())


@pytest.mark.parametrize("carries", [True, False])
@pytest.mark.parametrize("role", [HALF, UNCLE, COUSIN])
def test_a_relative_who_shares_one_haplotype_gives_the_phase(family, role, carries):
    made = family(role, carries)
    truth = made.truth()
    for name, call in made.calls().items():
        assert abs(call.risk - truth[name]) < 0.001
    assert "phase_from_one" in notes(made)


@pytest.mark.parametrize("role", [HALF, UNCLE, COUSIN])
def test_a_tube_exchanged_with_the_childs_is_a_doubt(family, role):
    made = family(role, child=False)
    assert "like_their_child" not in notes(made)
    rows = list(range(len(made.family.tubes)))
    rows[made.row("relative")], rows[made.row("child")] = made.row("child"), made.row("relative")
    made.family = replace(made.family, genotypes=made.family.genotypes.samples(rows))
    assert "like_their_child" in notes(made)


@pytest.mark.parametrize("role", ["maternal_aunt_or_uncle", "maternal_half_sibling", "maternal_cousin"])
@pytest.mark.parametrize("sex", ["M", "F"])
def test_a_mothers_relative_of_unstated_sex_gives_the_phase_on_x(family, role, sex):
    families = (family(role, None, seed=seed, **X_LINKED) for seed in range(1, 20))
    made = next(each for each in families if each.family.tubes[each.row("relative")].sex == sex)
    truth = made.truth("mother")
    for name, call in made.calls().items():
        assert abs(call.calls["mother"].p - truth[name]) < 0.01


@pytest.mark.parametrize(("carries", "shares", "words"), [(True, 2, "both"), (False, 0, "neither")])
def test_an_uninformative_uncle_is_named(family, carries, shares, words):
    made = family(UNCLE, carries, shares)
    assert passes_nobody(made)
    assert (
        f"relative is not informative: at the variant they have {words}"
        in notes(made)["uninformative_relative"]
    )


@pytest.mark.parametrize("embryos", [0, 1])
@pytest.mark.parametrize(("shares", "child", "settled"), [(1, None, True), (2, None, False), (2, True, True)])
def test_the_phase_needs_no_second_sample(family, embryos, shares, child, settled):
    (phase,) = family(UNCLE, True, shares, child=child, embryos=embryos, depth=10).result().phases
    assert (phase.doubt < 0.001) == settled


def test_a_carrier_who_shares_nothing_is_doubted_and_clears_nobody(family):
    made = family(UNCLE, False, 0)
    state(made, paternal=True)
    assert passes_nobody(made)
    assert "status_opposed" in notes(made)


@pytest.mark.parametrize("role", [UNCLE, HALF, COUSIN])
def test_the_fathers_own_dna_in_a_relatives_tube_clears_nobody(family, role):
    made = family(role)
    made.family.genotypes.put([made.row("relative")], slice(None), made.family.genotypes.samples([0]))
    assert passes_nobody(made)


@pytest.mark.parametrize("role", [UNCLE, HALF])
def test_one_who_lacks_a_variant_of_unknown_origin_clears_nobody(family, role):
    made = family(role, True, de_novo=True, origin="unknown")
    assert passes_nobody(made)
    assert "not known to be inherited" in notes(made)["uninformative_relative"]


def test_a_recessive_variant_may_be_from_the_parent_who_married_in(family):
    (phase,) = family(HALF, inheritance="AR").result().phases
    assert phase.doubt == pytest.approx(0.005, rel=0.1)
    both = family(HALF, inheritance="AR", carriers=("father", "mother"), same_variant=True)
    assert both.result().phases[0].doubt > 0.04


def test_a_relatives_own_reads_give_their_status_and_oppose_a_wrong_one(family):
    made = family(UNCLE, bare=False)
    state(made)
    assert made.is_right()
    state(made, paternal=False)
    assert passes_nobody(made)
    assert "status_opposed" in notes(made)


def test_the_work_up_names_who_would_help_most_under_consent(family):
    made = family(UNCLE, True, 2, embryos=0)
    for grandparent in made.case.family.people:
        if "grand" in grandparent.name:
            made.case = made.case.with_person(grandparent.replace(deceased=True))
    father = made.case.family.person(made.case.father)
    aunt = Person(name="Ann", father=father.father, mother=father.mother)
    cousin = Person(name="Cy", mother=aunt.id)
    made.case = made.case.with_person(aunt).with_person(cousin)

    def remarks(relatives):
        (view,) = views_of(*made.analysed(), Disclosure(relatives=relatives))
        return " ".join(block.text for block in family_remarks(view))

    assert "Ann would help most" in remarks(True)
    made.change_condition(
        statuses=[*made.case.conditions[0].statuses, KnownStatus(subject=cousin.id, paternal=True)]
    )
    assert "Cy would help most" in remarks(True)
    assert not any(words in remarks(False) for words in ("Cy", "not informative"))


@pytest.mark.parametrize("role", [UNCLE, COUSIN])
@pytest.mark.parametrize("seed", range(1, 5))
def test_dropout_in_a_relative_who_shares_nothing_passes_no_embryo(family, role, seed):
    made = family(role, False, 0, seed=seed, amplified_adults=True, dropout=0.2)
    assert all(call.risk is None or 0.1 < call.risk < 0.9 for call in made.calls().values())


@pytest.mark.parametrize(("role", "seed"), [(UNCLE, 1), (COUSIN, 2)])
def test_an_amplified_relative_gives_the_phase_only_as_a_carrier(family, role, seed):
    """At 2x the markers do not always show which haplotype is shared. In these families they do."""
    design = {"seed": seed, "amplified_adults": True, "embryos": 6}
    carrier, healthy = (family(role, carries, **design) for carries in (True, False))
    truth = carrier.truth()
    assert all(abs(call.risk - truth[name]) < 0.01 for name, call in carrier.calls().items())
    assert "status_opposed" not in notes(carrier)
    assert passes_nobody(healthy)
    assert "not amplified" in notes(healthy)["uninformative_relative"]
