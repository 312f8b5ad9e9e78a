"""``embryogui prs risk``."""

from __future__ import annotations

import argparse
from pathlib import Path
from statistics import NormalDist

from embryogui.analysis.contract import Output
from embryogui.case import risk_percent
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph, Table
from embryogui_plugins.prs import report
from embryogui_plugins.prs.risk.groups import Groups
from embryogui_plugins.prs.risk.model import odds_ratio, percentile
from embryogui_plugins.prs.risk.rates import DEATH, LAST_AGE, rates_for, read_rates, shipped_rates
from embryogui_plugins.prs.risk.report import basis, risk_figure
from embryogui_plugins.prs.scores.files import population_name
from embryogui_plugins.prs.scores.score import ScoreInfo
from embryogui_plugins.prs.scores.shipped import ovarian_info

_AGES = range(30, LAST_AGE + 1, 10)


def arguments(parser: argparse.ArgumentParser) -> None:
    add, where = parser.add_argument, parser.add_mutually_exclusive_group()
    where.add_argument(
        "--percentile", type=float, nargs="+", default=[1, 10, 50, 90, 99], help="of the score"
    )
    where.add_argument("--z", type=float, nargs="+", help="standardised scores, in place of percentiles")
    add("--disease", default=ovarian_info().trait, help="ovarian cancer unless given")
    add("--gene", type=str.upper, default="", help="for carriers, such as BRCA1")
    add("--ancestry", help="chooses the shipped ovarian score's odds ratio")
    add("--ratio", type=float, help="the score's odds or hazard ratio per SD; by default the shipped score's")
    add("--rates", type=Path, metavar="TABLE", help="incidence by age, in place of the shipped rates")
    add("--mortality", type=Path, metavar="TABLE", help="death rates by age, in place of English women's")
    add("--sex", choices=("female", "male", "both"), default="female", help="whom the imported rates are of")
    add("--no-mortality", action="store_true", help="leave out death from other causes")


def _ratio(options: argparse.Namespace, of_shipped_score: bool) -> float:
    info, ratio = ovarian_info(), options.ratio
    if ratio is None and of_shipped_score:
        ancestry = population_name(options.ancestry or info.references[0].population)
        ratio = next((each.odds_ratio for each in info.references if each.population == ancestry), None)
        if options.gene:
            ratio = Groups(info, (), None).carriers_ratio(options.gene, ancestry)
    if ratio is None or not 0.05 <= ratio <= 20:
        raise InputError(
            "Give the score's odds or hazard ratio per SD in this group, 0.05 to 20, as --ratio."
        )
    return float(ratio)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    tables = list(shipped_rates())
    if options.rates:
        tables.insert(0, read_rates(options.rates, options.disease, options.gene, options.sex))
    if options.mortality:
        tables.insert(0, read_rates(options.mortality, DEATH))
    if (rates := rates_for(tables, options.disease, options.gene)) is None:
        whom = f"carriers of {options.gene}" if options.gene else "the general population"
        raise InputError(f"No rates of {options.disease} ship for {whom}. Give a table of them with --rates.")
    if not all(0 < each < 100 for each in options.percentile) or not all(
        abs(z) <= 6 for z in options.z or ()
    ):
        raise InputError("A percentile must lie between 0 and 100, and z between -6 and 6.")
    ratio = _ratio(options, rates.is_of(ovarian_info().trait))
    scores = options.z or [NormalDist().inv_cdf(each / 100) for each in options.percentile]
    groups = Groups(ScoreInfo(id="typed", trait=options.disease), tables, None, not options.no_mortality)
    curves = [groups.curve(options.gene, ratio, z) for z in scores]
    rows = [
        {
            "z": z,
            "percentile": percentile(z),
            "odds_ratio": odds_ratio(z, ratio),
            "risk": {str(age): curve.risk[age] for age in _AGES},
        }
        for z, curve in zip(scores, curves, strict=True)
    ]
    title = f"{rates.disease} in {curves[0].group}"
    caption = f"{basis(curves[0], tables)} No family history is counted."
    named = [(f"Percentile {percentile(z):.3g}", curve) for z, curve in zip(scores, curves, strict=True)]
    table = Table(
        columns=["Score", "Hazard ratio" if options.gene else "Odds ratio", *(f"By {age}" for age in _AGES)],
        rows=[
            [name, f"{odds_ratio(z, ratio):.2f}", *(risk_percent(curve.risk[age]) for age in _AGES)]
            for z, (name, curve) in zip(scores, named, strict=True)
        ],
    )
    research = Paragraph(text=report.RESEARCH, tone="caution")
    summary: list[Block] = [table, Paragraph(text=caption), research]
    facts = {"disease": rates.disease, "gene": rates.gene, "ratio": ratio, "mortality": curves[0].mortality}
    return Output(
        title,
        {**facts, "rows": rows},
        summary,
        lambda: [research, table, risk_figure(named, caption)],
    )
