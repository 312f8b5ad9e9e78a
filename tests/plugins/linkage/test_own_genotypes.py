"""A person's own reads are published as a test only where they leave no doubt."""

import pytest


def copies(family):
    return {name: finding.copies for name, finding in family.findings(kind="genotype").items()}


def test_each_person_gets_their_true_copies_of_each_variant(study):
    assert copies(study(inheritance="AR", carriers=("father", "mother"))) == {
        "Father": {"father": 1, "mother": 0},
        "Mother": {"father": 0, "mother": 1},
        "child": {"father": 1, "mother": 1},
    }


@pytest.mark.parametrize(("ref", "alt", "expected"), [(15, 0, {"father": 0}), (14, 0, None), (27, 3, None)])
def test_few_or_mixed_reads_clear_nobody(study, ref, alt, expected):
    family = study()
    family.set_direct_reads("mother", ref, alt)
    assert copies(family).get("Mother") == expected


def test_amplified_reads_clear_nobody(study):
    family = study(amplified_adults=True)
    family.set_direct_reads("mother", 80, 0)
    assert "Mother" not in copies(family)


def test_nobody_has_a_result_where_a_parent_is_not_who_the_tube_says(study):
    assert copies(study(wrong_mother=True)) == {}


def test_a_variant_that_no_tube_shows_is_not_ruled_out(study):
    family = study(direct_reads=False, child=None)
    family.set_direct_reads("father", 0, 0)
    assert copies(family) == {}


def test_a_mosaic_parent_is_not_cleared_by_their_blood(study):
    family = study()
    family.change_variants(origin="mosaic")
    family.set_direct_reads("father", 40, 0)
    found = copies(family)
    assert "Father" not in found and found["Mother"] == {"father": 0}
