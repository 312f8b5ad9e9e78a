"""Families in which neither parent has sure genotypes."""

from embryogui.case.risks import DEFAULT_RISK_LIMIT, SURELY_AFFECTED


def with_donor(study, **design):
    family = study(embryos=3, **design)
    family.drop("mother")
    return family


def test_markers_alone_pass_nobody_with_a_donor_a_thin_father_and_few_embryos(study):
    result = with_donor(study, amplified_adults=True, direct_reads=False).result()
    assert all(DEFAULT_RISK_LIMIT < embryo.risk < SURELY_AFFECTED for embryo in result.embryos)
    assert all("deeply read sample of the parents" in embryo.would_help for embryo in result.embryos)
    assert "too thinly" in result.phases[0].advice


def test_direct_tests_or_a_deeply_read_father_pass_the_healthy(study):
    family = with_donor(study, seed=3, amplified_adults=True)
    assert family.calls()[family.one(False)].risk < DEFAULT_RISK_LIMIT
    assert with_donor(study, direct_reads=False).is_right()


def test_a_homozygous_child_of_thin_related_parents_makes_nobody_surely_affected(study):
    design = {"inheritance": "AR", "carriers": ("father", "mother"), "direct_reads": False, "embryos": 6}
    result = study(2, related=True, amplified_adults=True, **design).result()
    risks = [embryo.risk for embryo in result.embryos if embryo.risk is not None]
    assert 0.5 < max(risks) < SURELY_AFFECTED
    unrelated = study(2, amplified_adults=True, **design).result()
    assert min(embryo.risk for embryo in unrelated.embryos) < 1e-6
