"""Simulated cohorts with the means and shares of Table 1 of Liu et al. 2022, and known effects."""

import numpy as np
import pandas as pd

TRUE_EFFECTS = {"Female age": -0.09, "MII oocyte rate (%)": 0.02, "ICM": -0.5, "TE": -0.7}


def like_the_paper(patients, seed):
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(patients), 1 + random.poisson(2.8, patients))

    def of_patient(mean, sd, low, high, digits=0):
        return random.normal(mean, sd, patients).clip(low, high).round(digits)[who]

    def of_embryo(values, shares):
        return random.choice(values, len(who), p=np.array(shares) / sum(shares))

    age = of_patient(30.4, 4.1, 20, 45)
    frame = pd.DataFrame(
        {
            "Patient": who,
            "Female age": age,
            "Male age": age + of_patient(1.5, 2.5, -2, 12),
            "Infertility duration": of_patient(2.4, 2.2, 0, 15),
            "Infertility type": np.where(of_patient(0.4, 1, -9, 9, 3) > 0, "Secondary", "Primary"),
            "AFC": of_patient(13.7, 5.4, 2, 40),
            "Chromosomal abnormality": np.where(of_patient(-0.56, 1, -9, 9, 3) > 0, "yes", "no"),
            "FORT (%)": of_patient(87, 25, 10, 200, 1),
            "FOI (%)": of_patient(75, 25, 10, 200, 1),
            "MII oocyte rate (%)": of_patient(74, 15, 20, 100, 1),
            "Cleavage rate (%)": of_patient(80, 12, 20, 100, 1),
            "2PN rate (%)": of_patient(78, 14, 20, 100, 1),
            "Blastocyst formation rate (%)": of_patient(64, 18, 10, 100, 1),
            "Gn dosage (IU)": of_patient(2204, 750, 600, 6000),
            "Gn duration (days)": of_patient(10.3, 1.8, 5, 20),
            "No. of day3 cells": random.normal(8.1, 1.6, len(who)).clip(4, 16).round(),
            "Uneven cleavage": of_embryo(["yes", "no"], [41, 59]),
            "Fragmentation": of_embryo(["0", "5–10", "> 10"], [42, 38, 20]),
            "Timing of embryo biopsy": of_embryo(["D5 AM", "D5 PM", "D6"], [57, 26, 17]),
            "Expansion": of_embryo([2, 3, 4, 5, 6], [0.6, 24, 72, 2, 0.8]),
            "ICM": of_embryo(list("ABC"), [0.7, 67.5, 31.8]),
            "TE": of_embryo(list("ABC"), [0.5, 29, 70.5]),
        }
    )
    coded = frame.replace({"ICM": {"A": "-1", "B": "0", "C": "1"}, "TE": {"A": "-1", "B": "0", "C": "1"}})
    logit = 1.55 + sum(effect * coded[name].astype(float) for name, effect in TRUE_EFFECTS.items())
    frame["Result"] = np.where(random.logistic(size=len(who)) < logit, "Euploid", "Aneuploid")
    return frame
