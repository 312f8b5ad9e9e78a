import pytest

from embryogui_plugins.linkage.method.status import category, status

CLEAR, HAS, OPEN = "normal", "disease_carrying", "normal_risk"


def test_the_papers_categories():
    limits = [None, 9.9e-5, 1e-4, 0.099, 0.1, 0.59, 0.6, 0.9, 0.901]
    names = [
        "no_result",
        "normal",
        *["normal_risk"] * 2,
        *["risk"] * 2,
        *["disease_risk"] * 2,
        "disease_carrying",
    ]
    assert [category(p) for p in limits] == names


@pytest.mark.parametrize(
    ("inheritance", "father", "mother", "sex", "expected"),
    [
        ("AD", CLEAR, None, "unknown", "unaffected"),
        ("AD", CLEAR, OPEN, "unknown", "inconclusive"),
        ("AD", HAS, "no_result", "unknown", "affected"),
        ("XLD", None, HAS, "unknown", "affected"),
        ("AR", CLEAR, CLEAR, "unknown", "unaffected"),
        ("AR", HAS, CLEAR, "unknown", "carrier"),
        ("AR", OPEN, CLEAR, "unknown", "not_affected"),
        ("AR", CLEAR, None, "unknown", "not_affected"),
        ("AR", HAS, None, "unknown", "inconclusive"),
        ("AR", HAS, "disease_risk", "unknown", "inconclusive"),
        ("AR", HAS, HAS, "unknown", "affected"),
        ("XLR", None, HAS, "male", "affected"),
        ("XLR", None, OPEN, "male", "inconclusive"),
        ("XLR", OPEN, CLEAR, "male", "unaffected"),
        ("XLR", None, HAS, "female", "carrier"),
        ("XLR", None, OPEN, "female", "not_affected"),
        ("XLR", HAS, HAS, "female", "affected"),
        ("XLR", None, HAS, "unknown", "inconclusive"),
        ("XLR", None, OPEN, "unknown", "inconclusive"),
        ("XLR", None, CLEAR, "unknown", "unaffected"),
    ],
)
def test_status(inheritance, father, mother, sex, expected):
    categories = {parent: each for parent, each in (("father", father), ("mother", mother)) if each}
    assert status(inheritance, categories, sex) == expected


def test_abnormal_sex_chromosomes_allow_only_unaffected_or_inconclusive():
    found = [status("XLR", {"mother": each}, "female", abnormal_sex=True) for each in (CLEAR, HAS, OPEN)]
    assert found == ["unaffected", "inconclusive", "inconclusive"]
