"""What shrinking towards the default model does for new patients, in simulated laboratories and on real embryos.

    python benchmarks/euploidy_accuracy.py [FIRST_SEED]

Each cell is for the plain fit and then the shrunk one. Both select their predictors and keep age from rising.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.statistics import Z95, auc, expit
from embryogui.tables import read_table
from embryogui_plugins.euploidy.method import validation
from embryogui_plugins.euploidy.method.cohort import Cohort, from_table
from embryogui_plugins.euploidy.method.model import Variable
from embryogui_plugins.euploidy.method.predictors import PREDICTORS
from embryogui_plugins.euploidy.method.training import Plan, train

REAL = Path(__file__).resolve().parents[2] / "shared/data/euploidy/mccoy_blastocysts.csv"
STUDIES = 100
# A model's own cross-validation plays no part here.
validation.REPEATS = 1
# The SD of what siblings share and no predictor shows, in log odds.
PATIENT_SD = 0.5
NOISE = (
    "afc",
    "gn_dose",
    "gn_days",
    "fort",
    "foi",
    "pn2_rate",
    "cleavage_rate",
    "blastocyst_rate",
    "day3_cells",
)
LABORATORIES = {
    "Like the default": lambda v: (
        0.5 - 0.28 * np.maximum(v["female_age"] - 35, 0) - 0.4 * v["icm"] - 0.7 * v["te"]
    ),
    "Age a line, grades half, day matters": lambda v: (
        6.3 - 0.12 * v["female_age"] - 0.2 * v["icm"] - 0.35 * v["te"] - 0.4 * v["biopsy_day"]
    ),
    "Grades idle, MII rate strong": lambda v: (
        0.3 - 0.2 * np.maximum(v["female_age"] - 37, 0) + 0.7 * v["mii_rate"]
    ),
}


def simulated(truth, patients, random):
    """A cohort, and each embryo's true chance over all patients with its values."""
    who = np.repeat(np.arange(patients), 1 + random.poisson(3, patients))
    values = {name: random.normal(size=patients)[who] for name in (*NOISE, "mii_rate")}
    values["female_age"] = random.normal(36, 4, patients).clip(24, 45).round()[who]
    values["male_age"] = values["female_age"] + random.normal(2, 4, patients).round()[who]
    quality = random.normal(size=len(who))
    for part in ("icm", "te"):
        values[part] = np.digitize(quality + random.normal(size=len(who)), [-0.7, 0.9]) - 1.0
    values["biopsy_day"] = 5.0 + (quality + 1.5 * random.normal(size=len(who)) > 0.4)
    logits = truth(values)
    euploid = random.logistic(size=len(who)) < logits + PATIENT_SD * random.normal(size=patients)[who]
    nodes, weights = np.polynomial.hermite_e.hermegauss(15)
    chance = expit(logits[:, None] + PATIENT_SD * nodes) @ weights / weights.sum()
    candidates = [
        Variable(key=name, label=name, low=0, high=0, levels=dict(each.levels))
        for name, each in PREDICTORS.items()
        if name in values
    ]
    return Cohort("simulated", "Euploid", 1.0 * euploid, who, who, values, candidates), chance


def of_patients(cohort, patients):
    rows = np.isin(cohort.patients, patients)
    who = np.unique(cohort.patients[rows], return_inverse=True)[1]
    values = {name: column[rows] for name, column in cohort.values.items()}
    return replace(cohort, euploid=cohort.euploid[rows], patients=who, cycles=who, values=values)


def judged(cohort, new, truth, **plan):
    """On new patients: the AUC, the root mean square error of the chance, and how often its interval has the truth."""
    try:
        model = train(cohort, Plan("Trial", thorough=False, **plan), None, Progress())
    except InputError:
        return np.full(3, np.nan)
    logits, errors = model.logits(new.values, len(truth))
    inside = (expit(logits - Z95 * errors) <= truth) & (truth <= expit(logits + Z95 * errors))
    return auc(logits, new.euploid), np.nanmean((expit(logits) - truth) ** 2) ** 0.5, inside.mean()


def show(title, patients, results, forms):
    """``results`` is [study, fit, measure]. A study that is too small for either fit counts for neither."""
    results = np.array(results)
    means = results[~np.isnan(results).any(axis=(1, 2))].mean(0).T
    cells = (
        " → ".join(format(value, form) for value in pair) for pair, form in zip(means, forms, strict=False)
    )
    print(f"| {title} | {patients} |", " | ".join(cells), "|", flush=True)


def known_truth(random):
    print("| Laboratory | Patients | AUC | Error of the chance | Coverage |")
    for name, truth in LABORATORIES.items():
        new = simulated(truth, 2000, random)
        for patients in (25, 100, 1000):
            cohorts = (simulated(truth, patients, random)[0] for _ in range(STUDIES))
            results = [(judged(each, *new, base=None), judged(each, *new)) for each in cohorts]
            show(name, patients, results, (".3f", ".3f", ".0%"))


def real_embryos(random):
    """The default has seen these patients, so 45 of them make a stand-in for it, and 30 others judge."""
    table, columns = read_table(REAL), {"outcome": "euploid", "patient": "patient_id"}
    every = from_table(table, columns | {name: name for name in ("female_age", "icm", "te", "biopsy_day")})
    three = replace(every, candidates=[each for each in every.candidates if each.key != "biopsy_day"])
    print("| Embryos | Patients | AUC | Root of the Brier score |")
    for patients in (20, 50):
        results = []
        for _ in range(2 * STUDIES):
            order = random.permutation(125)
            plan = Plan("Stand-in", select=False, age="above", base=None, thorough=False)
            base = train(of_patients(three, order[:45]), plan, None, Progress())
            new, own = of_patients(every, order[45:75]), of_patients(every, order[75:][:patients])
            results.append([judged(own, new, new.euploid, base=each) for each in (None, base)])
        show("Real", patients, results, (".3f", ".3f"))


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 1
    known_truth(np.random.default_rng(seed))
    real_embryos(np.random.default_rng(seed))
