import csv
import itertools
from collections import defaultdict

import numpy as np
import pytest

from embryogui.case.people import Family, Person
from embryogui.errors import InputError
from embryogui_plugins.pedigree.files.reading import read_pedigree
from embryogui_plugins.pedigree.library import published_model
from embryogui_plugins.pedigree.method.graph import kinship
from embryogui_plugins.pedigree.method.relatives import posteriors
from embryogui_plugins.pedigree.method.simulation import paper_model
from embryogui_plugins.pedigree.method.sum_product import JunctionTree
from embryogui_plugins.pedigree.model import Assumptions

CLIPP = Assumptions(allele_frequency=0.04, missed_carrier_rate=0.01, false_carrier_rate=0.001)
EXACT = Assumptions(allele_frequency=1e-9, missed_carrier_rate=0, false_carrier_rate=0)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.twin("test_looped_families_equal_enumeration")
def test_posteriors_and_likelihoods_equal_clipp(data):
    cases = defaultdict(list)
    for row in rows_of(data / "reference/clipp_posteriors.csv"):
        cases[row["case"]].append(row)
    likelihoods = {row["case"]: float(row["loglik"]) for row in rows_of(data / "reference/clipp_loglik.csv")}
    assert len(cases) == 35
    for name, rows in cases.items():
        people = [
            Person(
                id=row["indiv"],
                father=row["father"] or None,
                mother=row["mother"] or None,
                affected=row["status"] == "1" if row["time"] else None,
                age=row["time"] or None,
                onset_age=row["time"] or None,
                carrier=row["test"] == "1" if row["test"] else None,
            )
            for row in rows
        ]
        found, likelihood = posteriors(Family(people=people), paper_model(-0.6, CLIPP))
        expected = [[float(row[f"p_{state}"]) for state in ("non", "pat", "mat", "hom")] for row in rows]
        assert np.abs(np.array(list(found.values())) - expected).max() < 1e-9
        assert likelihood == pytest.approx(likelihoods[name], abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_looped_families_equal_enumeration(seed):
    random, count, q = np.random.default_rng(seed), 8, 0.3
    trios = [
        (c, *map(int, random.choice(c, 2, replace=False))) for c in range(2, count) if random.random() < 0.8
    ]
    evidence = random.random((4, count)) * (random.random((4, count)) > 0.05)
    states = np.array(list(itertools.product(range(4), repeat=count)))
    chances = np.full((2, *states.shape), q)
    for child, *parents in trios:
        for side, parent in enumerate(parents):
            chances[side, :, child] = (states[:, parent] % 2 + states[:, parent] // 2) / 2
    joint = np.where([states % 2, states // 2], chances, 1 - chances).prod((0, 2))
    joint *= evidence[states, np.arange(count)].prod(1)
    found, shares = JunctionTree(count, trios).posteriors(evidence, q)
    assert shares.sum() == pytest.approx(np.log(joint.sum()))
    assert found == pytest.approx(np.array([joint @ (states == state) for state in range(4)]) / joint.sum())


def family_with(*children):
    parents = Person(id="f", carrier=True), Person(id="m", carrier=False)
    return Family(people=(*parents, *(child.replace(father="f", mother="m") for child in children)))


def test_identical_twins_share_a_genotype_and_their_kinship():
    twins = [Person(id="a", twins=1, identical=True, carrier=True), Person(id="b", twins=1, identical=True)]
    family = family_with(*twins, Person(id="c", twins=1))
    found = posteriors(family, paper_model(0, EXACT))[0]
    assert (found["b"][1], found["c"][1]) == pytest.approx((1, 0.5))
    assert kinship(family)[2].tolist() == [0.25, 0.25, 0.5, 0.5, 0.25]


def test_an_unrecorded_parent_is_a_founder():
    family = Family(people=(Person(id="m", carrier=False), Person(id="c", mother="m", carrier=True)))
    assert posteriors(family, paper_model(0, EXACT))[0]["c"][1] == pytest.approx(1)


def test_someone_affected_at_an_unknown_age_is_a_carrier_unless_there_are_phenocopies():
    family = family_with(Person(id="c", affected=True, age=40))
    assert posteriors(family, paper_model(0, EXACT))[0]["c"][1] == pytest.approx(1)
    carrier, other = 1 - np.exp(-0.4), 1 - np.exp(-0.04)
    found = posteriors(family, paper_model(0, EXACT.replace(phenocopy_rate=0.1)))[0]
    assert found["c"][1] == pytest.approx(carrier / (carrier + other), abs=1e-6)


def test_two_published_curves_equal_one_with_its_hazard_ratio():
    family = family_with(Person(id="c", affected=True, onset_age=45), Person(id="d", affected=False, age=55))
    given = CLIPP.replace(phenocopy_rate=0.2)
    both = published_model("A", "", given, [(30, 0.19, 0.1), (60, 0.75, 0.5)], None)
    one = published_model("B", "", given, [(30, 0.19, None), (60, 0.75, None)], 0.5)
    assert both.risk("paternal", [30, 60])[0] == pytest.approx([0.1, 0.5])
    assert posteriors(family, both)[1] == pytest.approx(posteriors(family, one)[1], abs=1e-3)


def test_impossible_evidence_is_refused():
    family = family_with(Person(id="c", carrier=False, affected=True, onset_age=50))
    with pytest.raises(InputError, match="cannot all be true"):
        posteriors(family, paper_model(0, EXACT))


@pytest.mark.parametrize("name", ["habsburg", "jicaque"])
@pytest.mark.twin("test_kinship_has_the_textbook_values_in_an_inbred_family")
def test_kinship_equals_kinship2(data, name):
    (family,) = read_pedigree(data / f"families/quickped_{name}.ped").families.values()
    rows = {row[""]: row for row in rows_of(data / f"reference/kinship2_{name}.csv")}
    expected = [[float(rows[a.id][b.id]) for b in family.people] for a in family.people]
    assert kinship(family) == pytest.approx(np.array(expected), abs=1e-12)


def test_the_parent_whose_variant_is_tested_for_has_it_however_rare_it_is():
    people = (
        Person(id="f", sex="male"),
        Person(id="m", sex="female", affected=False, age=70),
        Person(id="c", father="f", mother="m", carrier=True),
    )
    model = paper_model(0, CLIPP.replace(allele_frequency=1e-4))
    assert posteriors(Family(people=people), model)[0]["c"][0] > 0.5
    found = posteriors(Family(people=people), model, certain=["c"])[0]
    assert found["c"][0] == 0
    assert (1 - found["f"][0]) + (1 - found["m"][0]) == pytest.approx(1, abs=1e-3)


def test_kinship_has_the_textbook_values_in_an_inbred_family():
    """Two siblings have a child together, and their father has another by a second partner."""
    parents = {"son": "fm", "daughter": "fm", "inbred": ("son", "daughter"), "half": "fo"}
    people = [Person(id=name) for name in "fmo"]
    people += [Person(id=name, father=father, mother=mother) for name, (father, mother) in parents.items()]
    found = kinship(Family(people=people))
    assert found[3].tolist() == [1 / 4, 1 / 4, 0, 1 / 2, 1 / 4, 3 / 8, 1 / 8]
    assert found[5].tolist() == [1 / 4, 1 / 4, 0, 3 / 8, 3 / 8, 5 / 8, 1 / 8]
