"""``embryogui prs validate``."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import column_option
from embryogui_plugins.prs.building.settings import VALIDATION_TITLE
from embryogui_plugins.prs.building.validating.adoption import adopted
from embryogui_plugins.prs.building.validating.report import adopted_curves, validation_blocks
from embryogui_plugins.prs.building.validating.validation import ROLES, Plan, shipped_for, validate
from embryogui_plugins.prs.risk.rates import shipped_rates
from embryogui_plugins.prs.scores.columns import ROLES as SCORE_ROLES
from embryogui_plugins.prs.scores.files import read_score, write_score
from embryogui_plugins.prs.scores.shipped import names_shipped, recognised


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--score", type=Path, nargs="+", action="extend", default=[], metavar="FILE")
    for name, text in (
        ("genotypes", "PLINK .bed or VCF of cases and controls"),
        ("phenotypes", "table of people: sample, status and the columns below"),
        ("covariates", "table of sample and covariates"),
    ):
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help=text)
    for name, text in (
        ("columns", "columns that hold scores already computed"),
        ("adjust", "columns to adjust for"),
        ("strata", "columns to stratify the Cox models by"),
    ):
        parser.add_argument(f"--{name}", type=_names, default=(), metavar="A,B", help=text)
    for role, (title, headings) in ROLES.items():
        parser.add_argument(
            f"--{role}", metavar="COLUMN", help=f"{title.lower()}, if not called “{headings[0]}”"
        )
    parser.add_argument(
        "--incidence", default="", metavar="ovarian|breast|FILE", help="rates to weigh carriers by"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="write the score with the figures that were measured"
    )
    column_option(parser, SCORE_ROLES)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    given = vars(options)
    roles = {role: given[role] for role in ROLES if given[role]}
    plan = Plan(roles=roles, **{name: given[name] for name in Plan.model_fields if name != "roles"})
    scores = [
        shipped_for(plan)
        if names_shipped(path)
        else recognised(read_score(path, progress, dict(options.column)))
        for path in options.score
    ]
    validation = validate(plan, scores, progress)
    adoptions = [
        adopted(score.info, found, validation)
        for score, found in zip(scores, validation.scores, strict=False)
    ]
    if options.out:
        if len(scores) != 1:
            raise InputError("--out writes one score. Give exactly one with --score.")
        write_score(options.out, replace(scores[0], info=adoptions[0].info))
        taken = f"{options.out.name} has from this validation: {' '.join(adoptions[0].words)}"
        validation = validation.replace(notes=[*validation.notes, taken])
    curves = adopted_curves(adoptions, shipped_rates())
    found = {each.name: each.model_dump(exclude={"name", "roc"}) for each in validation.scores}
    summary = {"scores": found, "cautions": validation.cautions, "notes": validation.notes}
    return Output(VALIDATION_TITLE, summary, validation_blocks(validation, curves))
