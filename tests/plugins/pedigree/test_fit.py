import numpy as np
import pytest

from embryogui.case.people import Family, Person
from embryogui.errors import InputError
from embryogui.progress import Cancelled, Progress
from embryogui_plugins.pedigree.examples import checks
from embryogui_plugins.pedigree.files.writing import write_families
from embryogui_plugins.pedigree.library import read_model
from embryogui_plugins.pedigree.method.cox import WeightedCox
from embryogui_plugins.pedigree.method.fitting import Study, fit, with_plain_curves
from embryogui_plugins.pedigree.method.simulation import STUDY, simulate

RATES = ("--missed-carrier-rate", 0.001, "--false-carrier-rate", 0.001)


def test_the_m_step_equals_a_poisson_regression():
    """With a term for each age at onset, that is Cox's fit with Breslow's ties."""
    from sklearn.linear_model import PoissonRegressor

    random = np.random.default_rng(0)
    times, affected = random.integers(1, 9, 80).astype(float), 1.0 * (random.random(80) < 0.6)
    z, weights = random.normal(size=(1, 80)), random.dirichlet([1, 1, 1], 80).T * [[0], [1], [1]]
    weights /= np.where(affected, weights.sum(0), 1)
    cox = WeightedCox(times, affected, z, 0)
    rows = [(i, side, age) for i in range(80) for side in (1, 2) for age in cox.ages if age <= times[i]]
    peer = PoissonRegressor(alpha=0, fit_intercept=False, solver="newton-cholesky", tol=1e-12).fit(
        [[side == 1, z[0, i], *(cox.ages == age)] for i, side, age in rows],
        [affected[i] * (age == times[i]) for i, _, age in rows],
        [weights[side, i] for i, side, _ in rows],
    )
    effects = cox.maximise(weights, np.zeros(2))
    assert np.r_[effects, np.log(cox.jumps(weights, effects))] == pytest.approx(peer.coef_, abs=1e-7)


@pytest.mark.filterwarnings("ignore:.*weights are not integers")
def test_the_m_step_equals_lifelines_where_nothing_is_tied():
    import pandas as pd
    from lifelines import CoxPHFitter

    random = np.random.default_rng(1)
    times, affected, z = random.random(200), 1.0 * (random.random(200) < 0.5), random.normal(size=(1, 200))
    paternal = np.where(affected, random.integers(2, size=200), random.random(200))
    weights = np.array([0 * paternal, paternal, 1 - paternal])
    halves = [
        pd.DataFrame({"t": times, "e": affected, "p": 2 - side, "z": z[0], "w": weights[side]})
        for side in (1, 2)
    ]
    peer = CoxPHFitter().fit(pd.concat(halves, ignore_index=True).query("w > 0"), "t", "e", weights_col="w")
    assert WeightedCox(times, affected, z, 0).maximise(weights, np.zeros(2)) == pytest.approx(
        peer.params_.to_numpy(), abs=1e-4
    )


@pytest.mark.twin("test_the_fit_is_where_plain_em_ends_and_the_interval_where_the_likelihood_has_fallen")
def test_the_simulated_400_give_the_independent_fit(cli, data):
    found = cli(
        "pedigree", "fit", data / "families/simulated-400.csv", "--allele-frequency", 0.2, *RATES, "--json"
    ).json
    assert found["beta"] == pytest.approx(-0.6807, abs=5e-5)
    assert found["penetrance"]["maternal"]["60"] == pytest.approx(0.9333, abs=5e-5)
    assert found["beta_interval"][0] < -0.6 < found["beta_interval"][1] < 0
    assert found["p_value"] < 0.001


@pytest.mark.twin("test_the_fit_is_where_plain_em_ends_and_the_interval_where_the_likelihood_has_fallen")
def test_lynch_families_give_the_profile_error_and_name_a_contradiction(cli, data):
    found = cli("pedigree", "fit", data / "families/LSfam.csv", "--allele-frequency", "0,04", "--json").json
    assert found["beta"] == pytest.approx(0.325, abs=5e-4)
    assert np.diff(found["beta_interval"])[0] / 3.92 == pytest.approx(0.36, abs=0.005)
    assert found["contradictions"] == ["31422124 (family 30109631)"]


@pytest.mark.parametrize("scenario", ["S0", "S1"])
def test_the_fit_is_where_plain_em_ends_and_the_interval_where_the_likelihood_has_fallen(scenario):
    families = simulate(120, -1.0, seed=3).families(scenario)
    found, likelihood = fit(families, STUDY, ["sex"]), Study(families, STUDY, ["sex"], Progress()).likelihood

    def plain_em(beta):
        point = likelihood.start()
        point[0] = beta or 0
        for _ in range(250):
            point = likelihood.maximise(likelihood.expect(point)[0], point, beta is None)
        return point[0], likelihood.expect(point)[1]

    beta, top = plain_em(None)
    assert found.model.beta == pytest.approx(beta, abs=1e-4)
    assert [2 * (top - plain_em(end)[1]) for end in found.interval] == pytest.approx([3.841] * 2, abs=0.01)
    assert (np.diff(found.trace) > -1e-9).all()


def test_a_phenocopy_rate_recovers_the_truth():
    given = STUDY.replace(phenocopy_rate=0.1)
    found = fit(simulate(1000, -0.6, 4, given).families("S1"), given)
    _, low, high = found.model.risk("maternal", [50])[:, 0]
    assert found.interval[0] < -0.6 < found.interval[1]
    assert low < 1 - np.exp(-1.4) < high
    assert not found.contradictions


def test_a_covariates_units_change_only_its_scale():
    def with_year(scale, origin):
        families = simulate(80, -0.6, 5).families("S2")
        random = np.random.default_rng(0)
        return {
            name: f.replace(
                people=[p.replace(covariates={"year": origin + scale * random.random()}) for p in f.people]
            )
            for name, f in families.items()
        }

    small, large = (fit(with_year(*units), STUDY, ["year"]).model for units in ((1, 0), (50, 1950)))
    assert large.covariates[0].effect * 50 == pytest.approx(small.covariates[0].effect)
    assert large.hazards == pytest.approx(small.hazards)


def test_probands_are_left_out_unless_kept():
    families = simulate(60, -0.6, 6).families("S2")
    marked, unknown = (
        {n: f.with_person(f.people[2].replace(**change)) for n, f in families.items()}
        for change in ({"proband": True}, {"affected": None})
    )
    assert fit(marked, STUDY).model.beta == fit(unknown, STUDY).model.beta != fit(families, STUDY).model.beta
    assert fit(marked, STUDY.replace(keep_probands=True)).model.beta == fit(families, STUDY).model.beta


def test_one_small_family_gives_no_beta(cli, tmp_path):
    path = tmp_path / "small.csv"
    path.write_text(
        "id,father,mother,sex,age,affected,genotype\n1,0,0,M,70,0,non-carrier\n2,0,0,F,50,1,carrier\n"
        "3,1,2,M,41,1,carrier\n4,1,2,F,45,0,\n"
    )
    found = cli("pedigree", "fit", path, "--allele-frequency", 0.01, "--json").json
    assert found["beta"] is found["penetrance"]["paternal"]["60"] is None
    assert "cannot identify" in found["warnings"][0]
    assert cli("pedigree", "fit", path, "--allele-frequency", 0.01, "--out", tmp_path / "m.json").code == 2


def test_what_cannot_be_fitted_is_refused():
    with pytest.raises(InputError, match="nobody but the probands"):
        fit({"1": Family(people=(Person(affected=True, onset_age=40, proband=True),))}, STUDY)
    odd = Family(people=(Person(name="Eva", affected=True, onset_age=40, carrier=False),))
    with pytest.raises(InputError, match=r"Eva \(family 1\)"):
        fit({"1": odd}, STUDY.replace(missed_carrier_rate=0))
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        fit({"1": odd}, STUDY, progress=progress)


def test_plain_curves_count_carriers_of_a_known_parent():
    child = {"father": "f", "mother": "m", "carrier": True}
    children = [Person(affected=True, onset_age=30, **child), Person(affected=False, age=50, **child)]
    families = {"1": Family(people=(Person(id="f", carrier=True), Person(id="m"), *children))}
    (curve,) = with_plain_curves(fit(families, STUDY), families).plain
    assert (curve.label, curve.ages, curve.risks) == ("paternal", (0, 30, 50), pytest.approx((0, 0.5, 0.5)))


def test_the_command_writes_a_model_and_a_report(cli, tmp_path, pdf_text):
    write_families(path := tmp_path / "families.xlsx", simulate(100, -1.2, 7).families("S2"))
    words = ("--covariates", "sex", "--out", tmp_path / "m.json", "--report", tmp_path / "r.pdf", "--json")
    found = cli("pedigree", "fit", path, "--allele-frequency", 0.2, *RATES, *words).json
    assert read_model(tmp_path / "m.json").beta == found["beta"]
    assert all(
        words in pdf_text(tmp_path / "r.pdf") for words in ("Onset is later", "Male sex", "Kaplan-Meier")
    )


def test_the_self_checks_pass():
    assert [check.passed for check in checks()] == [True] * 3
