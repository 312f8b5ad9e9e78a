"""``embryogui prs validate``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.progress import Progress
from embryogui.tables import column_option
from embryogui_plugins.prs.building.report import validation_blocks
from embryogui_plugins.prs.building.settings import VALIDATION_TITLE
from embryogui_plugins.prs.building.validating.validation import ROLES, Plan, validate
from embryogui_plugins.prs.scores.columns import ROLES as SCORE_ROLES
from embryogui_plugins.prs.scores.files import read_score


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
    column_option(parser, SCORE_ROLES)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    given = vars(options)
    roles = {role: given[role] for role in ROLES if given[role]}
    plan = Plan(roles=roles, **{name: given[name] for name in Plan.model_fields if name != "roles"})
    validation = validate(
        plan, [read_score(path, progress, dict(options.column)) for path in options.score], progress
    )
    found = {each.name: each.model_dump(exclude={"name", "roc"}) for each in validation.scores}
    summary = {"scores": found, "cautions": validation.cautions, "notes": validation.notes}
    return Output(VALIDATION_TITLE, summary, validation_blocks(validation))
