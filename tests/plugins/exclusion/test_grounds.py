import pytest

from embryogui.case import Case, Disclosure
from embryogui_plugins.exclusion.findings import ExclusionFinding


@pytest.mark.parametrize(("risk", "word"), [(None, "No result"), (0.3, "Inconclusive")])
def test_the_reason_to_retest_has_the_word_of_the_result(risk, word):
    case, finding = Case.for_couple("C"), ExclusionFinding(subject="E", risk=risk)
    (ground,) = finding.grounds(case)
    assert finding.cell(case, Disclosure()).text == word
    assert ground.reason == f"Exclusion: {word.lower()}"
