"""Make the table of euploidy by age from the blastocysts of McCoy et al. 2023 (mccoy-lab/embryo_arrest, MIT).

    python scripts/make_euploidy_by_age.py mccoy_blastocysts.csv

Its log odds are level up to 35 years and then fall in a line, as in the default nomogram, but take no grade.
"""

import sys

import numpy as np
import pandas as pd

from embryogui.laboratory.euploidy_by_age import EuploidyByAge
from embryogui.statistics import expit, fit_logistic
from embryogui_resources import resource

KNOT = 35


def terms(ages):
    return np.column_stack([np.ones(len(ages)), np.maximum(ages - KNOT, 0)])


def main(path):
    table = pd.read_csv(path)
    fit = fit_logistic(terms(table.female_age.to_numpy()), table.euploid.to_numpy())
    ages = np.arange(table.female_age.min(), table.female_age.max() + 1)
    made = EuploidyByAge(
        outcome="Mosaics count as not euploid",
        source=f"The table is fitted to {len(table)} blastocysts of {table.patient_id.nunique()} patients aged "
        f"{ages[0]} to {ages[-1]} (McCoy et al. 2023, doi:10.1186/s13073-023-01231-1).",
        rates=dict(zip(ages.tolist(), expit(terms(ages) @ fit.beta).round(3).tolist(), strict=True)),
    )
    resource("euploidy_by_age.json").write_text(made.model_dump_json(indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
