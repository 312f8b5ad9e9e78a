"""Diagnoses as people type them."""

import pytest

from embryogui.analysis.contract import CaseView
from embryogui.case.disclosure import Consent
from embryogui.errors import NotReady
from embryogui.risk import Stated, is_of, presets
from embryogui.risk.diagnoses import is_diagnosis_of
from embryogui_plugins.pes.inputs import gather
from embryogui_plugins.pes.settings import Settings

from .test_joint import BRCA1, call, family, ill, risk

READINGS = {
    ("Ovarian cancer", True): "Ovarian ca.|HGSOC|breast and ovarian cancer|Breast/ovarian ca|Cancer of the ovaries|"
    "High-grade serous ovarian carcinoma, stage IIIC|Fallopian tube cancer|ovarian cancer 52|Ovarian cancer (2014)",
    ("Ovarian cancer", False): "no ovarian cancer|Ovarian cancer ruled out|benign ovarian tumour|Gout|"
    "Breast cancer, ovarian cyst|Breast cancer and premature ovarian failure|Polycystic ovary syndrome|"
    "Breast cancer (ovaries removed)|Breast cancer, no ovarian cancer|Tubal infertility|Breast cancer, tubal ligation",
    ("Ovarian cancer", None): "?ovarian cancer|Suspected ovarian cancer|Family history of ovarian cancer|"
    "Risk of ovarian cancer|Ovarian tumour|Ovarian germ cell cancer|breast or ovarian cancer",
    ("Breast cancer", True): "breast and ovarian cancer|TNBC|Left breast cancer|ER+ ductal carcinoma of the breast",
    ("Breast cancer", None): "Ductal carcinoma in situ of the breast",
    ("Type 2 diabetes", True): "T2DM|Diabetes type II|Type 2 diabetes (T2D)",
    ("Type 2 diabetes", False): "Type 1 diabetes|Gestational diabetes",
    ("Chronic kidney disease", True): "Chronic kidney disease, stage 3",
    ("Hypertension", None): "Pulmonary hypertension",
    ("Alzheimer's disease", True): "Alzheimer’s|Early-onset Alzheimer disease",
}  # fmt: skip


@pytest.mark.parametrize(("disease", "expected"), READINGS)
def test_a_diagnosis_is_the_disease_or_is_not_or_is_left_open(disease, expected):
    texts = READINGS[disease, expected].split("|")
    assert {text: is_diagnosis_of(text, disease) for text in texts} == dict.fromkeys(texts, expected)


def test_an_unclear_diagnosis_gives_no_risk_and_no_gain_unless_it_is_withheld():
    case = family(aunt=ill(50, "?ovarian cancer"))
    assert risk(case).total is None and "“?ovarian cancer”" in risk(case).reason
    assert "relatives" in risk(case).consent
    with pytest.raises(NotReady, match="may or may not be"):
        gather(Settings(disease=presets()["Ovarian cancer"]), CaseView(case, ()))
    assert risk(case.replace(consent=Consent(relatives=False))).total == risk(family()).total


@pytest.mark.parametrize("conditions", [(), (BRCA1.replace(name="Ovarian cancer"),)])
def test_affected_does_not_turn_a_breast_cancer_into_an_ovarian_one(conditions):
    def total(**mother):
        case = family(*conditions, mother=mother).with_settings(
            "pes", Stated(disease=presets()["Ovarian cancer"])
        )
        return risk(case, findings=call("unaffected")).total

    assert total(affected=True, onset_age=45, **ill(45, "Breast cancer")) == total()
    assert total(affected=True, onset_age=45) > total()


def test_a_subtype_beside_a_citation_is_still_a_subtype():
    assert is_of("Breast cancer (Mavaddat et al. 2019)", "Breast cancer")
    assert not is_of("Breast cancer (ER-negative, Mavaddat 2019)", "Breast cancer")
