"""How often the indicators flag a sound laboratory, and a bad operator. All data are simulated.

    python benchmarks/core_indicators.py [YEARS]

A couple's rates vary around the laboratory's, so that their embryos are alike; a run's reports are late together.
The operators' patients differ in age, and the laboratory's euploidy is well above the published table's.
"""

import sys
from collections import Counter

import numpy as np
from scipy.special import expit, logit

from embryogui.laboratory.euploidy_by_age import published_euploidy
from embryogui.laboratory.indicators.measuring import measure
from embryogui.laboratory.indicators.tallies import CaseFigures, Place, Tally

INDICATORS = ("no_result", "mosaic", "contamination", "euploid", "slow")
OPERATORS = 5
COUPLES_IN_A_RUN = 6
# The SD of a couple's log odds around the laboratory's.
BETWEEN_COUPLES = {"no_result": 1.0, "mosaic": 0.7, "contamination": 1.0, "euploid": 0.6}
SOUND = {"no_result": 0.025, "mosaic": 0.1, "contamination": 0.01}
# What the first operator's odds are multiplied by.
FAULTS = {"no_result": 4, "mosaic": 2.5, "contamination": 6, "euploid": 0.4}


def simulated_year(rng, couples, fault=""):
    cases = []
    days_of_run = rng.gamma(6, 1.5, couples // COUPLES_IN_A_RUN + 1)
    for couple in range(couples):
        run, operator = couple // COUPLES_IN_A_RUN, rng.integers(OPERATORS)
        place = Place(f"2026-{1 + 12 * run // len(days_of_run):02}", f"R{run}", f"Operator {operator}")
        age = int(np.clip(rng.normal(34 + 1.5 * operator, 3.5), 24, 46))
        log_odds = {name: logit(rate) for name, rate in SOUND.items()}
        log_odds["euploid"] = logit(published_euploidy().at(age)) + 0.5
        if fault and operator == 0:
            log_odds[fault] += np.log(FAULTS[fault])
        chance = {name: expit(rng.normal(log_odds[name], sd)) for name, sd in BETWEEN_COUPLES.items()}
        tested = 1 + rng.negative_binomial(3, 0.43)
        failed = rng.binomial(tested, chance["no_result"])
        called = tested - failed
        dirty = rng.binomial(tested, chance["contamination"])
        mosaic, euploid = (rng.binomial(called, chance[name]) for name in ("mosaic", "euploid"))
        tally = Tally(*map(int, (tested, failed, tested, dirty, called, mosaic, called, euploid)))
        days = int(days_of_run[run] + rng.poisson(1))
        cases.append(CaseFigures(simulated=True, tallies=[(place, age, tally)], turnarounds=[(place, days)]))
    return cases


def flagged(cases, by):
    measured = measure(cases, by)
    return {
        (name, group) for name in INDICATORS for group, rate in getattr(measured, name).items() if rate.beyond
    }


def main(years):
    rng = np.random.default_rng(17)
    for couples in (100, 500, 2000):
        alarms, caught = Counter(), Counter()
        for _ in range(years):
            sound = simulated_year(rng, couples)
            alarms.update(by for by in ("month", "run", "operator") if flagged(sound, by))
        for fault in FAULTS:
            for _ in range(years // 4):
                caught[fault] += (fault, "Operator 0") in flagged(
                    simulated_year(rng, couples, fault), "operator"
                )
        print(f"{couples} couples a year")
        print("  a sound laboratory has any flag:", {by: f"{n / years:.1%}" for by, n in alarms.items()})
        print(
            "  the bad operator is flagged:",
            {fault: f"{n / (years // 4):.0%}" for fault, n in caught.items()},
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
