"""Unresolved embryos: low risk under the laboratory's limit, and only probably affected under 99.9%."""

import pytest

from embryogui.analysis.registry import Registry
from embryogui.case.conditions import Condition, Variant
from embryogui.case.disclosure import Consent
from embryogui.case.findings import CarrierFinding, PloidyFinding, worst_by_subject
from embryogui.case.messages import WITHHELD
from embryogui.case.risks import one_in
from embryogui.laboratory.verdict.overview import as_table
from embryogui.laboratory.workspace import Workspace
from support import Carriers, Ploidy, analysed, dictate, make_case, plugin


@pytest.fixture
def judged(workspace):
    """One embryo's verdict, its reasons and its cells, from one dict of a finding's fields for each condition."""

    def judge(*calls, inheritance="AD", consent=None, ploidy=None, **settings):
        case = make_case(embryos=1).replace(conditions=(), consent=consent or Consent())
        for number in range(len(calls)):
            variants = [Variant(parent=each, chrom="1", position=1000) for each in ("father", "mother")]
            case = case.with_condition(
                Condition(gene=f"G{number}", inheritance=inheritance, variants=variants)
            )
        subject = case.embryos[0].id

        class Given(Carriers):
            def findings(self, inputs, result):
                return [
                    CarrierFinding(subject=subject, condition=each.id, **{"status": "inconclusive", **call})
                    for each, call in zip(case.conditions, calls, strict=True)
                ]

        class GivenPloidy(Ploidy):
            def findings(self, inputs, result):
                return [PloidyFinding(subject=subject, **ploidy or {"status": "euploid"})]

        workspace.project.save_settings(workspace.project.settings.replace(residual_risk=0.5, **settings))
        own = Workspace(workspace.project, Registry({"given": plugin(Given(), GivenPloidy())}))
        overview = own.outgoing_overview(
            analysed(own, dictate(dictate(case, "carriers", "unaffected"), "ploidy", "euploid"))
        )
        _, suitability, *cells = as_table(overview.columns()).rows[0]
        return overview.verdicts.of(case.embryos[0]).verdict, suitability.detail, cells

    return judge


@pytest.mark.parametrize(
    ("call", "verdict", "words"),
    [
        ({"risk": 0.00231}, "counselling", "Low risk: 1 in 430"),
        ({"risk": 0.01}, "retest", "Inconclusive"),
        ({"risk": None}, "retest", "Inconclusive"),
        ({"risk": 0.001, "withheld": "A swap"}, "retest", "No result"),
        ({"risk": 0.001, "messages": [WITHHELD()]}, "retest", "No result"),
        ({"risk": 0.85, "status": "affected"}, "retest", "Inconclusive"),
        ({"risk": 0.9, "status": "affected"}, "retest", "Probably affected"),
        ({"risk": 0.9989, "status": "affected"}, "retest", "Probably affected"),
        ({"risk": 0.999, "status": "affected"}, "not_suitable", "Affected"),
        ({"risk": None, "status": "affected"}, "not_suitable", "Affected"),
        ({"risk": 0.00001, "status": "unaffected"}, "suitable", "Unaffected"),
    ],
)
def test_the_verdict_and_the_words_follow_the_risk(judged, call, verdict, words):
    found, _, cells = judged(call)
    assert (found, cells[0].text) == (verdict, words)


def test_a_low_risk_stands_beside_the_residual_risk_and_advises_prenatal_diagnosis(judged):
    _, reasons, cells = judged({"risk": 0.002})
    assert "prenatal diagnosis advised" in reasons and "residual risk of 1 in 200" in cells[0].detail


@pytest.mark.parametrize(
    ("other", "verdict"),
    [({"risk": 0.003}, "counselling"), ({"risk": 0.005}, "retest"), ({"status": "carrier"}, "counselling")],
)
def test_risks_are_summed_over_conditions(judged, other, verdict):
    found, _, cells = judged({"risk": 0.006}, other)
    assert found == verdict and cells[0].text.startswith("Low risk") == (verdict == "counselling")


@pytest.mark.parametrize(("limit", "verdict"), [(0, "retest"), (0.1, "retest"), (0.3, "counselling")])
def test_the_laboratory_sets_the_limit(judged, limit, verdict):
    assert judged({"risk": 0.002}, risk_limit=limit)[0] == verdict


@pytest.mark.parametrize(("risk", "words"), [(0.002, "Low risk: under 1 in 100"), (0.25, "Inconclusive")])
def test_without_consent_to_carrier_status_no_figure_tells_it(judged, risk, words):
    call = {"risk": risk, "paternal": 1.0, "maternal": risk}
    refusing = {"consent": Consent(carrier_status=False), "policy": {"carriers": "not_suitable"}}
    verdict, reasons, cells = judged(call, inheritance="AR", **refusing)
    assert cells[0].text == words and "Risk" not in cells[0].detail
    assert verdict != "not_suitable" and "carrier" not in reasons


@pytest.mark.parametrize(
    ("paternal", "verdict"),
    [(1.0, "not_suitable"), (0.5, "retest"), (None, "retest"), (0.002, "counselling")],
)
def test_the_policy_on_carriers_holds_for_an_embryo_of_low_risk(judged, paternal, verdict):
    call = {"risk": 0.002, "paternal": paternal, "maternal": 0.002}
    assert judged(call, inheritance="AR", policy={"carriers": "not_suitable"})[0] == verdict


def test_other_analyses_take_probably_affected_as_unresolved():
    finding = CarrierFinding(subject="E", condition="C", status="affected", risk=0.95)
    assert worst_by_subject([finding])["E"].status == "inconclusive"


@pytest.mark.parametrize(
    ("lone", "policy", "verdict"),
    [
        (True, {}, "retest"),
        (True, {"lone_segments": "not_suitable"}, "not_suitable"),
        (False, {}, "not_suitable"),
    ],
)
def test_a_lone_segment_has_its_own_policy(judged, lone, policy, verdict):
    ploidy = {"status": "aneuploid", "lone_segment": lone}
    assert judged({"status": "unaffected"}, ploidy=ploidy, policy=policy)[0] == verdict


def test_one_in_n_never_understates_a_risk():
    assert [one_in(risk) for risk in (0.001, 0.0099, 0.06, 0)] == [
        "1 in 1,000",
        "1 in 100",
        "1 in 16",
        "1 in 1,000,000",
    ]


def test_reviewers_may_see_x_and_y_where_nothing_that_leaves_does(workspace):
    settings = workspace.project.settings.replace(reviewers_see_sex=True)
    assert settings.on_screen.sex and not settings.for_couple(Consent(sex=True)).sex
