"""The paper's 21 predictors, the counts that its rates come from, and how people write them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isnan, nan

from embryogui.case import Grade, read_grade
from embryogui.tables import YES_NO, is_missing, key, parse_number


@dataclass(frozen=True)
class Predictor:
    """Values outside ``low`` to ``high`` are impossible. ``levels`` gives the code of each grade or answer."""

    key: str
    label: str
    low: float
    high: float
    aliases: str = ""
    levels: Mapping[str, float] = field(default_factory=dict)
    whole: bool = False

    @property
    def names(self) -> list[str]:
        return [self.key, *filter(None, self.aliases.split("|")), self.label]

    @property
    def is_rate(self) -> bool:
        return self.key in RATES

    def checked(self, value: float) -> float:
        if not self.low <= value <= self.high:
            raise ValueError(f"is impossible: it must lie between {self.low:g} and {self.high:g}")
        if self.whole and value != round(value):
            raise ValueError("is not a whole number")
        return value

    def parse(self, text: str) -> float:
        """NaN where missing, or ValueError with the reason."""
        if is_missing(text):
            return nan
        if self.key == "biopsy_day" and (day := re.fullmatch(r"(?:d|day)?([4-7])(am|pm)?", key(text))):
            return int(day[1]) + 0.5 * (day[2] == "pm")
        if not self.levels:
            number = re.sub(r"(?i)\s*(years?|yrs?|y|days?|iu)\.?$", "", text)
            return self.checked(
                parse_number(
                    number, whole=self.high > 1000 and not re.search(r"[.,]\d\d?$", number), percent=True
                )
            )
        if self.key == "fragmentation":
            return _fragmentation(text)
        codes = {key(word): code for word, code in self.levels.items()}
        if self.levels is _ANSWER:
            codes |= {word: float(answer) for word, answer in YES_NO.items()}
        elif self.key == "infertility_type":
            codes |= {f"{word}infertility": code for word, code in codes.items()}
        if key(text) not in codes:
            raise ValueError(f"is not one of: {', '.join(self.levels)}")
        return codes[key(text)]


def _fragmentation(text: str) -> float:
    """The paper's three classes, from a class or a percentage."""
    numbers = [float(number.replace(",", ".")) for number in re.findall(r"\d+(?:[.,]\d+)?", text)]
    if not numbers or max(numbers) > 100 or re.search(r"[a-zA-Z]|^-", text):
        raise ValueError("is not a percentage, or one of: 0, 5–10, >10")
    share = sum(numbers) / len(numbers) + 0.1 * ((">" in text) - ("<" in text))
    return float((share >= 5) + (share > 10))


GRADES = {"A": -1.0, "B": 0.0, "C": 1.0, "D": 2.0}
_ANSWER = {"No": 0.0, "Yes": 1.0}
_FEMALE_AGE = (
    "egg provider age|oocyte age|egg age|age at retrieval|maternal age|age female|woman age|womans age|"
    "mother age|mothers age|patient age|age"
)

OF_CYCLE = (
    Predictor("female_age", "Egg provider's age", 14, 60, _FEMALE_AGE),
    Predictor("male_age", "Sperm provider's age", 14, 95, "paternal age|father age|partner age|age male"),
    Predictor(
        "infertility_type", "Infertility type", 0, 1, "type of infertility", {"Primary": 0, "Secondary": 1}
    ),
    Predictor(
        "infertility_duration", "Infertility (years)", 0, 40, "duration of infertility|infertility years"
    ),
    Predictor(
        "chromosomal_abnormality",
        "Parental karyotype abnormal",
        0,
        1,
        "parent abnormal chromosome|abnormal karyotype",
        _ANSWER,
    ),
    Predictor("gn_dose", "Gonadotropin dose (IU)", 0, 20_000, "gn dosage|gonadotropin dosage|total fsh dose"),
    Predictor("gn_days", "Gonadotropin days", 0, 40, "gn duration|gonadotropin duration|stimulation days"),
    Predictor("afc", "Antral follicles", 0, 150, "antral follicle count"),
    Predictor("fort", "FORT (%)", 0, 1000, "follicular output rate"),
    Predictor("foi", "FOI (%)", 0, 1000, "follicle to oocyte index"),
    Predictor("mii_rate", "MII rate (%)", 0, 100, "mii oocyte rate|m2 rate|maturation rate"),
    Predictor(
        "pn2_rate", "2PN rate (%)", 0, 100, "two pn rate|rate 2pn|fertilisation rate|fertilization rate"
    ),
    Predictor("cleavage_rate", "Cleavage rate (%)", 0, 100),
    Predictor(
        "blastocyst_rate", "Blastocyst rate (%)", 0, 100, "blastocyst formation rate|blastulation rate"
    ),
)
COUNTS = (
    Predictor("follicles", "Pre-ovulatory follicles", 0, 150, "follicles at trigger", whole=True),
    Predictor("oocytes", "Oocytes retrieved", 0, 150, "n oocytes|eggs", whole=True),
    Predictor("mii", "MII oocytes", 0, 150, "n mii|mature oocytes", whole=True),
    Predictor("pn2", "2PN zygotes", 0, 150, "2pn|n 2pn", whole=True),
    Predictor("cleaved", "Cleaved embryos", 0, 150, "n cleaved", whole=True),
    Predictor("blastocysts", "Blastocysts", 0, 150, "n blastocysts", whole=True),
)
OF_EMBRYO = (
    Predictor("biopsy_day", "Biopsy day", 4, 8, "day|day of biopsy|timing of embryo biopsy|biopsy timing"),
    Predictor("day3_cells", "Day 3 cells", 1, 32, "no of day3 cells|d3 cells|cell number of d3"),
    Predictor("uneven_cleavage", "Uneven cleavage", 0, 1, "uneven|uneven cleavage embryos", _ANSWER),
    Predictor(
        "fragmentation",
        "Fragmentation (%)",
        0,
        2,
        "embryo fragmentation of d3|d3 fragmentation",
        {"0": 0, "5–10": 1, ">10": 2},
    ),
)
OF_GRADE = (
    Predictor(
        "expansion", "Expansion", 1, 6, "expansion degree|expansion degree of d5|expansion grade", whole=True
    ),
    Predictor(
        "icm", "Inner cell mass", -1, 2, "icm grade|inner cell mass of d5|inner cell mass grade", GRADES
    ),
    Predictor("te", "Trophectoderm", -1, 2, "te grade|trophectoderm grade|trophectoderm grade of d5", GRADES),
)
PREDICTORS = {each.key: each for each in (*OF_CYCLE, *OF_EMBRYO, *OF_GRADE)}
FIELDS = PREDICTORS | {each.key: each for each in COUNTS}

# Each rate's numerator and denominator. The paper defines the first two; the others are the usual ones.
RATES = {
    "fort": ("follicles", "afc"),
    "foi": ("oocytes", "afc"),
    "mii_rate": ("mii", "oocytes"),
    "pn2_rate": ("pn2", "mii"),
    "cleavage_rate": ("cleaved", "pn2"),
    "blastocyst_rate": ("blastocysts", "cleaved"),
}


def rate_from_counts(name: str, part: float, whole: float) -> float:
    """In percent, or NaN. ValueError where the counts are impossible."""
    if isnan(part) or isnan(whole) or (not whole and (not part or name in ("fort", "foi"))):
        return nan
    if part > whole * PREDICTORS[name].high / 100:
        raise ValueError(f"is too many for {whole:g} {FIELDS[RATES[name][1]].label}")
    return 100 * part / whole


def parse_grade(text: str) -> tuple[float, float, float]:
    """Expansion, inner cell mass and trophectoderm of ``4AB``, ``4 ab`` or ``BC``; NaN for what is not given."""
    grade = Grade() if is_missing(text) else read_grade(text)
    return (
        float(grade.expansion or nan),
        GRADES.get(grade.inner_cell_mass, nan),
        GRADES.get(grade.trophectoderm, nan),
    )
