"""Fit the default euploidy model to the blastocysts of McCoy et al. 2023 (mccoy-lab/embryo_arrest, MIT).

    python scripts/fit_default_euploidy_model.py mccoy_blastocysts.csv [OUT.json]

The table has one blastocyst a row, with the columns patient_id, cycle_id, female_age, icm, te and euploid.
"""

import sys
from pathlib import Path

from embryogui.progress import Progress
from embryogui.tables import read_table
from embryogui_plugins.euploidy.method.cohort import from_table
from embryogui_plugins.euploidy.method.training import Plan, train
from embryogui_resources import resource


def main(table, out=None):
    columns = {"outcome": "euploid", "patient": "patient_id", "cycle": "cycle_id"}
    cohort = from_table(read_table(table), columns, exactly=["female_age", "icm", "te"])
    model = train(
        cohort, Plan("Default (McCoy 2023)", select=False, age="above", base=None), None, Progress()
    ).replace(
        outcome="Euploid by PGT-A; mosaics count as not euploid",
        source="Fitted to the blastocysts of McCoy et al. 2023, doi:10.1186/s13073-023-01231-1.",
        limits="One laboratory's grading, at ages 30 to 45, with no external validation. Its form was chosen on the "
        "same data, so its AUC is slightly optimistic.",
    )
    Path(out or resource("euploidy", "default_model.json")).write_text(
        model.model_dump_json() + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
