import datetime
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from embryogui.analysis.registry import Registry
from embryogui.case.embryos import Biopsy
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.case.messages import MessageKind
from embryogui.laboratory.euploidy_by_age import published_euploidy
from embryogui.laboratory.indicators.limits import limits
from embryogui.laboratory.indicators.report import Indicators
from embryogui.laboratory.indicators.tallies import Tally, figures_of
from embryogui.laboratory.worklist import Worklist
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from support import Carriers, Ploidy, add_signers, analysed, dictate, make_case, plugin, sign

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from core_indicators import flagged, simulated_year


def by_operator(workspace):
    worklist = Worklist(workspace)
    while worklist.check_some(Progress()):
        pass
    return Indicators(worklist.stored, "operator", 0)


def biopsied(code, operator, *statuses, day=datetime.date(2026, 3, 6)):
    case = make_case(code, embryos=len(statuses)).replace(requester="A clinic")
    case = case.with_person(case.couple[0].replace(birth_date=datetime.date(1986, 1, 1)))
    for embryo in case.embryos:
        case = case.with_embryo(embryo.replace(biopsies=[Biopsy(date=day, operator=operator)]))
    return dictate(case, "ploidy", *statuses).replace(conditions=())


@pytest.mark.parametrize("trials", [1, 5, 24, 96, 2000])
@pytest.mark.parametrize("chance", [0.00001, 0.01, 0.3, 0.95])
def test_the_limits_are_those_of_the_binomial_tails(trials, chance):
    low, high = limits(trials, chance, 0.001)
    events = np.arange(trials + 1)
    assert np.array_equal(events / trials > high, binom.sf(events - 1, trials, chance) < 0.001)
    assert np.array_equal(events / trials < low, binom.cdf(events, trials, chance) < 0.001)


def test_a_sound_laboratory_is_seldom_flagged_and_a_bad_operator_is():
    rng = np.random.default_rng(1)
    assert sum(bool(flagged(simulated_year(rng, 200), "operator")) for _ in range(40)) <= 3
    for fault in ("no_result", "euploid"):
        assert (fault, "Operator 0") in flagged(simulated_year(rng, 1000, fault), "operator")


@pytest.mark.twin("test_the_table_by_age_is_within_chance_of_its_sources_counts")
def test_the_table_by_age_gives_its_sources_rates(shared):
    embryos = pd.read_csv(shared / "euploidy" / "mccoy_blastocysts.csv")
    for _, band in embryos.groupby(pd.cut(embryos.female_age, [0, 35, 40, 50]), observed=True):
        assert band.female_age.map(published_euploidy().at).mean() == pytest.approx(
            band.euploid.mean(), abs=0.05
        )


def test_calls_are_counted_by_operator_however_the_name_was_typed(workspace):
    analysed(workspace, biopsied("A", "A. Smith", "euploid", "mosaic", "no_result"))
    analysed(workspace, biopsied("B", "a smith", "aneuploid", "euploid+stop"))
    analysed(workspace, biopsied("C", "", "euploid"))
    measured = by_operator(workspace).measured
    smith, nobody = measured.groups
    found = [rates[smith][:2] for rates in (measured.no_result, measured.mosaic, measured.euploid)]
    assert (found, nobody) == ([(5, 2), (3, 1), (3, 1)], "")
    assert measured.published == pytest.approx(published_euploidy().at(40))
    assert not measured.contamination


def test_simulated_cases_count_only_until_there_is_a_real_one(workspace):
    analysed(workspace, biopsied("Demo", "Simulated", "mosaic").replace(simulated=True))
    assert (by_operator(workspace).simulated, by_operator(workspace).measured.groups) == (True, ["Simulated"])
    analysed(workspace, biopsied("Real", "Real", "euploid"))
    assert (by_operator(workspace).simulated, by_operator(workspace).measured.groups) == (False, ["Real"])


def test_a_contaminated_first_biopsy_counts_against_its_own_operator(workspace):
    first, second = Biopsy(operator="First"), Biopsy(operator="Second")
    dirty = MessageKind("dirty", "Title", "Words.", "remark", contamination=True)()

    class Genotyping(Carriers):
        def findings(self, inputs, result):
            tubes = {"failed_tubes": [first.id], "sound_tubes": [second.id], "messages": [dirty]}
            return [
                CarrierFinding(subject=embryo.id, condition=inputs.condition, status="unaffected", **tubes)
            ]

    class Counting(Ploidy):
        def findings(self, inputs, result):
            return [PloidyFinding(subject=embryo.id, status="mosaic", tubes=[second.id])]

    workspace = Workspace(workspace.project, Registry({"own": plugin(Genotyping(), Counting())}))
    case = make_case(embryos=1)
    embryo = case.embryos[0].replace(biopsies=[first, second, Biopsy(operator="Not yet tested")])
    case = analysed(workspace, dictate(dictate(case.with_embryo(embryo), "carriers"), "ploidy"))
    assert {place.operator: tally for place, _, tally in figures_of(workspace.project, case).tallies} == {
        "First": Tally(1, 1, 1, 1, 0, 0, 0, 0),
        "Second": Tally(1, 0, 1, 0, 1, 1, 0, 0),
    }


def test_turnaround_runs_from_receipt_to_the_first_signed_report(workspace):
    today = datetime.date.today()
    case = biopsied("A", "One", "euploid", day=today - datetime.timedelta(days=9))
    (embryo,) = case.embryos
    received = embryo.biopsies[0].replace(received=today - datetime.timedelta(days=7))
    add_signers(workspace.project)
    case = analysed(workspace, case.with_embryo(embryo.replace(biopsies=[received])))
    assert by_operator(workspace).measured.days == {}
    sign(workspace, case)
    assert by_operator(workspace).measured.days == {"One": [7]}


@pytest.mark.parametrize(
    ("age", "euploid", "embryos"), [(35, 26, 46), (38, 24, 59), (40, 26, 86), (42, 14, 90)]
)
def test_the_table_by_age_is_within_chance_of_its_sources_counts(age, euploid, embryos):
    """Blastocysts of McCoy et al. 2023, doi:10.1186/s13073-023-01231-1."""
    rate = published_euploidy().at(age)
    assert abs(euploid - embryos * rate) < 2 * (embryos * rate * (1 - rate)) ** 0.5
