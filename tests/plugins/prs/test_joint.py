"""The one risk from variant, score and history: against simulated families, exact integrals and both papers."""

from math import sqrt

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.linear_model import LogisticRegression

from embryogui.analysis.contract import CaseView
from embryogui.case import WITHHELD, Case, Condition, Diagnosis, Disclosure, MessageKind, Person, Variant
from embryogui.case.conditions import KnownStatus
from embryogui.case.disclosure import Consent
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding
from embryogui.risk import Disease, Stated, is_of, liability_r2, presets
from embryogui_plugins.pes.method.calculator import gain_of
from embryogui_plugins.pes.method.scenario import Scenario
from embryogui_plugins.prs.inputs import Inputs, Settings, Subject
from embryogui_plugins.prs.results import Scored
from embryogui_plugins.prs.risk.family import family_for
from embryogui_plugins.prs.risk.joint import with_risks
from embryogui_plugins.prs.risk.model import RiskModel
from embryogui_plugins.prs.risk.rates import rates_for, shipped_rates
from embryogui_plugins.prs.risk.report import absolute_risk
from embryogui_plugins.prs.risk.variants import variants_of
from embryogui_plugins.prs.scores.score import GENERAL
from embryogui_plugins.prs.scores.shipped import ovarian_info

from .files import DARENGS_RISKS

OVARIAN = ovarian_info()
BRCA1 = Condition(
    id="c",
    gene="BRCA1",
    inheritance="AD",
    variants=[Variant(parent="mother", chrom="17", position=41_200_000)],
)


def family(*conditions, **people):
    """The embryo E, its mother's parents and her sister. ``people`` has changes to them, by id."""
    case = Case.for_couple("R", Person(id="mother", sex="female"), Person(id="father", sex="male"))
    parents = {"father": "grandfather", "mother": "grandmother"}
    for person in (
        Person(id="grandfather", sex="male"),
        Person(id="grandmother", sex="female"),
        Person(id="aunt", sex="female", **parents),
        Person(id="mother", sex="female", **parents),
        Person(id="father", sex="male"),
    ):
        case = case.with_person(person.replace(**people.get(person.id, {})))
    return case.with_embryo(Embryo(id="E", name="E")).replace(conditions=conditions)


def ill(age=None, disease="Ovarian cancer"):
    return {"diagnoses": [Diagnosis(disease=disease, age=age)]}


def call(status, **more):
    return [CarrierFinding(subject="E", condition="c", status=status, **more)]


def risks(case, scores, findings=(), info=OVARIAN, per_sd=1.39, z_sd=0, awaited=(), mortality=False):
    view, rates = CaseView(case, findings, awaited=frozenset(awaited)), shipped_rates()
    found = family_for(info.trait, view, rates, list(scores))
    roles = {who: {"E": "embryo", "aunt": "relative"}.get(who, who) for who in scores}
    subjects = [
        Subject(id=who, name=who, role=role, tubes=(), variants=variants_of(who, view, found.genes))
        for who, role in roles.items()
    ]
    inputs = Inputs(
        build=None,
        files=(),
        subjects=subjects,
        rates=rates,
        families={info.id: found},
        settings=Settings(mortality=mortality),
    )
    people = [
        Scored(subject=who, role=roles[who], z=z, z_sd=z_sd * (who == "E"), population=GENERAL, per_sd=per_sd)
        for who, z in scores.items()
    ]
    return {each.subject: absolute_risk(each, info, inputs) for each in with_risks(people, info, inputs)}


def risk(case, z=0.0, findings=(), **options):
    return risks(case, {"E": z}, findings, **options)["E"]


def simulate(seed):
    """Whole families drawn forwards, in which the mother has a BRCA1 variant and the score 1, the father -0.5, and the
    embryo 0.8 ± 0.4. Each woman gets an age at onset. Families are then kept or dropped by their history."""
    count, random = 3_000_000, np.random.default_rng(seed)
    r2 = liability_r2(1.39, presets()["Ovarian cancer"].prevalence)
    heritable = (0.39 * 0.6 - r2) / (1 - r2)

    def genes():
        found = {
            who: random.standard_normal(count, np.float32) for who in ("grandmother", "grandfather", "father")
        }
        for child, parents in {
            "mother": ("grandmother", "grandfather"),
            "aunt": ("grandmother", "grandfather"),
            "E": ("mother", "father"),
        }.items():
            mean = (found[parents[0]] + found[parents[1]]) / 2
            found[child] = mean + sqrt(0.5) * random.standard_normal(count, np.float32)
        return found

    z, rest = genes(), genes()
    # Moving each relative by their regression on the mother draws them given her score.
    for who in ("grandmother", "aunt", "mother"):
        z[who] += (1 - z["mother"]) * (1 if who == "mother" else 0.5)
    z["E"] = random.normal(0.8, 0.4, count)
    has = {"mother": np.ones(count, bool)} | {
        who: random.random(count) < 0.5 for who in ("grandmother", "aunt", "E")
    }
    onset = {}
    for who, carrier in has.items():
        liability = sqrt(heritable) * rest[who] + sqrt(1 - heritable) * random.standard_normal(count)
        endured = -norm.logcdf(liability)
        ages = []
        for gene, ratio in (("BRCA1", 1.21), ("", 1.39)):
            model = RiskModel(rates_for(shipped_rates(), "Ovarian cancer", gene).yearly(), ratio)
            hazard = -np.log1p(-model.net(np.zeros(1))[0])
            ages.append(np.searchsorted(hazard, endured / ratio ** z[who]) - 1)
        onset[who] = np.where(carrier, *ages)
    return onset, has


@pytest.fixture(scope="module")
def simulated():
    return simulate(1)


HISTORIES = {
    "none": ({}, {}, lambda onset, has: has["mother"]),
    "the carrier mother": ({"mother": ill(42)}, {}, lambda onset, has: abs(onset["mother"] - 42) <= 5),
    "an untested aunt and grandmother": (
        {"aunt": ill(), "grandmother": ill(62)},
        {},
        lambda onset, has: (onset["aunt"] < 80) & (abs(onset["grandmother"] - 62) <= 5),
    ),
    "an aunt without the variant": (
        {"aunt": ill()},
        {"aunt": False},
        lambda onset, has: (onset["aunt"] < 80) & ~has["aunt"],
    ),
    "the variant is the grandfather's": (
        {"grandmother": ill(), "mother": ill()},
        {"grandfather": True},
        lambda onset, has: (onset["grandmother"] < 80) & (onset["mother"] < 80) & ~has["grandmother"],
    ),
    "old, well carriers": (
        {"grandmother": {"affected": False, "age": 78}, "aunt": {"affected": False, "age": 55}},
        {"grandmother": True},
        lambda onset, has: (onset["grandmother"] >= 78) & (onset["aunt"] >= 55) & has["grandmother"],
    ),
}


@pytest.mark.parametrize("status", ["affected", "unaffected"])
@pytest.mark.parametrize("history", HISTORIES)
def test_the_joint_risk_is_the_share_of_simulated_embryos_that_fall_ill(simulated, history, status):
    people, stated, fits = HISTORIES[history]
    statuses = [KnownStatus(subject=who, maternal=has) for who, has in stated.items()]
    case = family(BRCA1.replace(name="Ovarian cancer", statuses=statuses), **people)
    found = risks(case, {"E": 0.8, "mother": 1, "father": -0.5}, call(status), z_sd=0.4)["E"].total
    onset, has = simulated
    fell_ill = onset["E"][fits(onset, has) & (has["E"] == (status == "affected"))] < 80
    error = fell_ill.std() / sqrt(len(fell_ill))
    print(f"{history}, {status}: {found:.4f} against {fell_ill.mean():.4f} ± {error:.4f}")
    assert abs(found - fell_ill.mean()) < 3 * error < 0.25 * found


def test_with_no_history_it_gives_darengs_16_figures():
    for gene, ratio, *published in DARENGS_RISKS:
        case = family(BRCA1.replace(gene=gene, variants=[Variant(parent="mother", chrom="13", position=1)]))
        info = OVARIAN.replace(hazard_ratios={gene: ratio})
        found = [100 * risk(case, norm.ppf(p), call("affected"), info=info).total for p in (0.01, 0.99)]
        assert found == pytest.approx(published, abs=0.25)


def with_disease(disease, history=None):
    """The case, and a score whose odds ratio gives this disease's r²."""
    ratios = np.linspace(1, 6, 400)
    per_sd = np.interp(disease.r2, [liability_r2(each, disease.prevalence) for each in ratios], ratios)
    case = family().with_settings("pes", Stated(disease=disease, family_history=history))
    return case, {"info": OVARIAN.replace(trait=disease.name), "per_sd": per_sd}


@pytest.mark.parametrize(("name", "published"), [("Schizophrenia", 51.8), ("Type 2 diabetes", 43.4)])
def test_with_no_variant_and_no_rates_it_gives_lenczs_reductions(name, published):
    """The lowest of five scores is the parents' mean plus the lowest of five deviations."""
    disease = presets()[f"{name} (Lencz 2021)"]
    case, score = with_disease(disease)
    t = np.linspace(-6, 4, 41)
    lowest = 5 * norm.pdf(t) * norm.sf(t) ** 4 * (t[1] - t[0])
    chosen = lowest @ [risk(case, each * sqrt(0.5), z_sd=sqrt(0.5), **score).total for each in t]
    assert 100 * (1 - chosen / disease.prevalence) == pytest.approx(published, abs=0.06)


@pytest.mark.parametrize(
    "history",
    ["mother=A;father=U", "sibling=AAU;paternal_grandfather=A", "father=A;maternal_aunt_or_uncle=AU"],
)
def test_a_typed_history_gives_the_screening_calculators_baseline(history):
    disease = Disease(name="Gout", prevalence=0.02, h2=0.7, r2=0.15)
    case, score = with_disease(disease, history)
    found = risks(case, {"E": 0.75, "mother": 1, "father": 0.5}, z_sd=sqrt(0.5), **score)["E"]
    percentiles = {"mother_percentile": 100 * norm.cdf(1), "father_percentile": 100 * norm.cdf(0.5)}
    scenario = Scenario(prevalence=0.02, h2=0.7, r2=0.15, embryos=1, family_history=history, **percentiles)
    # A sibling's score is drawn given the parents' alone, and so is the embryo's here.
    assert found.total == pytest.approx(gain_of(scenario).baseline, rel=0.01)


def test_with_an_unscored_parent_it_is_a_ratio_of_normal_orthants():
    k, h2, r2, z = 0.05, 0.6, 0.2, 1.5
    cross = np.array([1, 0.5]) * sqrt(r2)
    mean, covariance = cross * z - norm.isf(k), np.array([[1, h2 / 2], [h2 / 2, 1]]) - np.outer(cross, cross)
    both = multivariate_normal(cov=covariance, abseps=1e-9, releps=1e-9).cdf(mean)
    case, score = with_disease(Disease(name="Gout", prevalence=k, h2=h2, r2=r2), "mother=A")
    expected = both / norm.cdf(mean[1] / sqrt(covariance[1, 1]))
    assert risk(case, z, **score).total == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize(("prevalence", "r2"), [(0.012, 0.015), (0.01, 0.2), (0.2, 0.2)])
def test_r2_is_recovered_from_the_odds_ratio_of_an_endless_study(prevalence, r2):
    z = np.linspace(-6, 6, 601)
    chance = norm.sf((norm.isf(prevalence) - sqrt(r2) * z) / sqrt(1 - r2))
    cases, controls = (1e6 * each / each.sum() for each in (norm.pdf(z) * chance, norm.pdf(z) * (1 - chance)))
    x, y = np.tile(z, 2) / sqrt(np.cov(z, aweights=controls, ddof=0)), np.repeat([1, 0], len(z))
    fit = LogisticRegression(tol=1e-9).fit(x[:, None], y, np.append(cases, controls))
    assert liability_r2(np.exp(fit.coef_.item()), prevalence) == pytest.approx(r2, rel=0.02)


def test_the_shipped_scores_preset_follows_from_its_rates_and_odds_ratio():
    preset = presets()["Ovarian cancer"]
    assert preset.prevalence == pytest.approx(risk(family(), mortality=True).population, abs=5e-5)
    assert preset.r2 == pytest.approx(liability_r2(1.39, preset.prevalence), abs=1e-4)


def test_what_the_variant_explains_is_not_counted_twice():
    def raised(carrier):
        condition = BRCA1.with_status(KnownStatus(subject="aunt", maternal=carrier))
        found = risk(family(condition, aunt=ill(55)), 0, call("unaffected"))
        return found.total / found.with_score

    assert 1 < raised(True) < raised(None) < (1 + raised(False)) / 2


def test_a_typed_history_adds_to_the_pedigrees_and_counts_nobody_twice():
    case = family(BRCA1, mother=ill(41), aunt=ill(50))

    def typed(history):
        stated = Stated(disease=presets()["Ovarian cancer"], family_history=history)
        return risk(case.with_settings("pes", stated), 0, call("affected")).total

    pedigree = risk(case, 0, call("affected")).total
    assert typed("mother=A;maternal_aunt_or_uncle=A") == pytest.approx(pedigree, rel=0.002)
    assert typed("mother=U") == pytest.approx(pedigree, rel=0.002)
    assert typed("paternal_grandmother=A") > 1.05 * pedigree


def test_identical_twins_share_their_variant_and_their_genes():
    twins = {"twins": 1, "identical": True}
    as_twin = risk(family(BRCA1, aunt=ill(45) | twins, mother=twins), 0, call("affected"))
    as_mother = risk(family(BRCA1, mother=ill(45)), 0, call("affected"))
    assert as_twin.total == pytest.approx(as_mother.total, rel=0.005)


DOUBT = MessageKind("doubt", "Doubt", "A doubt.", "doubt")()


@pytest.mark.parametrize(
    ("findings", "awaited"),
    [
        (call("inconclusive"), ()),
        (call("affected", risk=0.95), ()),
        ([], ()),
        (call("unaffected", messages=[WITHHELD()]), ()),
        (call("unaffected", messages=[DOUBT]), ()),
        (call("unaffected"), ["carrier"]),
        (call("affected"), ["carrier"]),
    ],
    ids=[
        "inconclusive",
        "probable",
        "untested",
        "stopped",
        "in doubt",
        "out of date",
        "carrier, out of date",
    ],
)
def test_an_unsettled_call_gives_no_risk(findings, awaited):
    found = risk(family(BRCA1), 0, findings, awaited=awaited)
    assert found.total is None and "BRCA1 that is not settled" in found.reason


@pytest.mark.parametrize(
    ("changes", "trait"),
    [
        ({"gene": "RAD51C"}, "Ovarian cancer"),
        ({"gene": ""}, "Ovarian cancer"),
        ({"gene": "LDLR"}, "Coronary artery disease"),
        ({"gene": "BRCA2"}, "Prostate cancer"),
        ({"gene": "BRCA2", "inheritance": "AR"}, "Ovarian cancer"),
    ],
)
def test_a_variant_with_no_rates_never_gets_the_populations_risk(changes, trait):
    case = family(BRCA1.replace(variants=[Variant(parent="mother", chrom="2", position=9)], **changes))
    info = OVARIAN.replace(trait=trait)
    found = risk(case, 0, call("affected"), info=info)
    assert found.total is None and "no rates" in found.reason
    assert risk(case, 0, call("unaffected"), info=info).total


def test_those_who_may_have_a_variant_with_no_rates_are_left_out_of_the_history():
    condition = BRCA1.replace(gene="RAD51C", variants=[Variant(parent="mother", chrom="17", position=9)])
    untested = risk(family(condition, aunt=ill()), 0, call("unaffected"))
    cleared = condition.with_status(KnownStatus(subject="aunt", maternal=False))
    assert (
        untested.total == untested.with_score < risk(family(cleared, aunt=ill()), 0, call("unaffected")).total
    )


@pytest.mark.parametrize(("carrier", "gene"), [(True, "BRCA1"), (False, ""), (None, None)])
def test_a_relatives_stated_status_gives_their_own_risk(carrier, gene):
    found = risks(family(BRCA1.with_status(KnownStatus(subject="aunt", maternal=carrier))), {"aunt": 0})[
        "aunt"
    ]
    assert (found.gene if found.total else None) == gene


def test_breast_cancer_has_carriers_rates_by_age_and_the_populations_lifetime_risk():
    info = OVARIAN.replace(trait="Breast carcinoma", hazard_ratios={"BRCA1": 1.2})
    case = family(BRCA1, mother=ill(38, "breast cancer, left"), aunt=ill(50))
    carrier, cleared = (risk(case, 0, call(each), info=info) for each in ("affected", "unaffected"))
    assert (carrier.age, cleared.age, cleared.population) == (80, None, 0.1387)
    assert carrier.total > carrier.with_score > 0.7 and 0.16 > cleared.total > cleared.with_score


def test_affected_counts_only_where_it_is_known_to_mean_this_disease():
    def counts(case):
        found = risk(case, 0, call("unaffected"))
        return found.total > found.with_score

    mother = {"affected": True}
    assert counts(family(BRCA1.replace(name="Hereditary ovarian cancer"), mother=mother))
    assert not counts(family(BRCA1.replace(name="Hereditary breast and ovarian cancer"), mother=mother))
    assert not counts(family(mother=mother))
    assert counts(family(mother=mother).with_settings("pes", Stated(disease=presets()["Ovarian cancer"])))


def test_relatives_are_not_used_without_consent_and_a_risk_that_used_them_is_withheld():
    private = Consent(relatives=False)
    one, other = (risk(family(mother=ill(), aunt=aunt).replace(consent=private)) for aunt in ({}, ill()))
    assert one == other and one.total > one.with_score
    assert risk(family(aunt=ill())).disclosed(Disclosure(relatives=False)).total is None


def test_an_affected_relative_is_never_dropped_for_want_of_a_heritability():
    case, score = with_disease(Disease(name="Gout", prevalence=0.02, r2=0.1), "mother=A")
    assert "heritability is not known" in risk(case, **score).reason


@pytest.mark.parametrize(
    ("trait", "disease", "same"),
    [
        ("Invasive, non-mucinous epithelial ovarian carcinoma", "Ovarian cancer", True),
        ("Type 2 diabetes mellitus (T2D)", "Type 2 diabetes (Lencz 2021)", True),
        ("Alzheimer’s disease", "Alzheimer's disease", True),
        ("Ovarian cancer", "Breast cancer", False),
        ("Type 1 diabetes", "Type 2 diabetes", False),
        ("Breast cancer (ER-negative)", "Breast cancer", False),
        ("Breast cancer (TNBC)", "Breast cancer", False),
        ("Mucinous ovarian cancer", "Ovarian cancer", False),
        ("Prostate cancer mortality", "Prostate cancer", False),
        ("", "", False),
    ],
)
def test_a_score_serves_only_its_own_disease(trait, disease, same):
    assert is_of(trait, disease) == same


def test_the_rates_for_one_dominant_variant_never_serve_an_embryo_that_may_have_two():
    second = Variant(parent="father", chrom="17", position=41_210_000)
    case = family(BRCA1.replace(variants=[*BRCA1.variants, second]))
    one, unsure, both = (risk(case, 0, call("affected", paternal=p, maternal=1)) for p in (0, 0.5, 1))
    assert one.total > 0.4 and unsure.total is both.total is None and "no rates" in both.reason
