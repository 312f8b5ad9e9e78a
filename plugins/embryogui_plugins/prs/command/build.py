"""``embryogui prs build``."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from embryogui.analysis.contract import Output
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import column_option, key, write_table
from embryogui_plugins.prs.building.build import build
from embryogui_plugins.prs.building.files.sumstats import ROLES
from embryogui_plugins.prs.building.harmonising import Fate
from embryogui_plugins.prs.building.report import LEFT_OUT_COLUMNS, building_blocks, left_out_rows
from embryogui_plugins.prs.building.settings import BUILD_TITLE, METHODS, Request, Settings
from embryogui_plugins.prs.scores.files import write_score

_FILES = {
    "genotypes": "PLINK .bed or VCF of cases and controls",
    "phenotypes": "table of sample and status, in place of the .fam's",
    "covariates": "table of sample and covariates",
    "ld_panel": "PLINK .bed or VCF of the study's ancestry",
    "blocks": "BED file of LD blocks, in place of those that are found",
    "validation": "genotypes of other cases and controls, to tune a summary method on",
    "validation_phenotypes": "their statuses, in place of the .fam's",
}


def _methods(text: str) -> tuple[str, ...]:
    known = {key(name): name for name in METHODS}
    if not all(key(name) in known for name in text.split(",")):
        raise argparse.ArgumentTypeError(f"“{text}” is not one of {', '.join(METHODS)}")
    return tuple(dict.fromkeys(known[key(name)] for name in text.split(",")))


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        required=True,
        type=_methods,
        metavar="|".join(METHODS),
        help="one, or several with commas",
    )
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE", help="the PGS Catalog file to write"
    )
    parser.add_argument(
        "--sumstats",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="several are combined",
    )
    for name, text in _FILES.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="FILE", help=text)
    parser.add_argument("--left-out", type=Path, metavar="FILE", help="list the statistics' unused rows")
    column_option(parser, ROLES)
    for name in ("name", "trait", "population"):
        parser.add_argument(f"--{name}", default="", help=str(Request.model_fields[name].title).lower())
    for name, info in Settings.model_fields.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}", default=info.default, metavar="N", help=info.description
        )


def run(options: argparse.Namespace, progress: Progress) -> Output:
    given, out = vars(options), options.out
    request = Request(
        methods=options.method,
        columns={path.name: dict(options.column) for path in options.sumstats},
        settings=Settings(**{name: given[name] for name in Settings.model_fields}),
        **{name: given[name] for name in (*_FILES, "sumstats", "name", "trait", "population", "build")},
    )
    inputs = [path.resolve() for path in (*request.sumstats, *(given[name] for name in _FILES)) if path]
    if not out.parent.is_dir() or out.is_dir() or out.resolve() in inputs:
        raise InputError(f"The score cannot be written to {out}. Name a new file in a folder that exists.")
    outcome, found = build(request, progress), dict[str, Any]()
    for built in outcome.built:
        path = out if len(outcome.built) == 1 else out.with_name(f"{built.method}.{out.name}")
        if score := built.score:
            write_score(path, score)
        found[built.method] = {
            "file": score and str(path),
            "variants": len(score or ()),
            "mean": score and score.info.references[0].mean,
            "sd": score and score.info.references[0].sd,
            "values": built.best.spelled,
            "tuning": built.tuning,
            "held_out_z" if built.tuning == "split statistics" else "auc": built.best.merit,
            "like_chance": built.like_chance,
            "notes": built.notes,
        }
    if options.left_out:
        write_table(options.left_out, LEFT_OUT_COLUMNS, left_out_rows(outcome))
    matching = {
        each.file: {fate.name.lower(): np.count_nonzero(each.fates == fate) for fate in Fate}
        for each in outcome.matching
    }
    summary = {"methods": found, "matching": matching, "notes": outcome.notes}
    return Output(BUILD_TITLE, summary, building_blocks(outcome))
