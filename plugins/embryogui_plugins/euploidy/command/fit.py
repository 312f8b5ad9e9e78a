"""``embryogui euploidy fit``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.progress import Progress
from embryogui.saving import save_bytes
from embryogui.tables import column_option, read_table
from embryogui_plugins.euploidy.files.columns import LIMIT, ROLES, match_columns
from embryogui_plugins.euploidy.method.cohort import CYCLE, MOSAICS, from_table
from embryogui_plugins.euploidy.method.model import default_model
from embryogui_plugins.euploidy.method.training import Plan, recalibrate, train
from embryogui_plugins.euploidy.model_report import summary, validation_report


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, help="one tested embryo a row")
    parser.add_argument(
        "--outcome", required=True, metavar="COLUMN", help="1 or 0, yes or no, or the ploidy in words"
    )
    parser.add_argument("--patient", required=True, metavar="COLUMN")
    how = parser.add_mutually_exclusive_group()
    how.add_argument(
        "--predictors", metavar="A,B", help="fit exactly these columns, with no selection and no shrinkage"
    )
    how.add_argument(
        "--paper-only", action="store_true", help="select among the paper's predictors, and no other columns"
    )
    how.add_argument(
        "--recalibrate", action="store_true", help="validate and recalibrate the default model instead"
    )
    parser.add_argument("--mosaics", choices=MOSAICS, default="not-euploid")
    parser.add_argument("--name", help="of the model")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the model as JSON")
    column_option(parser, ROLES)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    named = [name.strip() for name in (options.predictors or "").split(",") if name.strip()]
    stated = dict(options.column)
    needed = [options.outcome, options.patient, *named, *filter(None, stated.values())]
    table = read_table(
        options.table,
        needed,
        progress=progress,
        limit=LIMIT,
        needs=lambda sheet: list(map(sheet.require, needed)),
    )
    roles = {"outcome": table.require(options.outcome), "patient": table.require(options.patient)}
    if (cycle := table.find(*CYCLE)) and cycle not in roles.values():
        roles["cycle"] = cycle
    columns = {
        name: column for name, column in match_columns(table, stated).items() if column not in roles.values()
    } | roles
    exactly = list(dict.fromkeys(map(table.require, named)))
    others = not (options.paper_only or options.recalibrate)
    cohort = from_table(table, columns, options.mosaics, exactly=exactly, others=others)
    plan = Plan(
        name=options.name or options.table.stem,
        select=not exactly,
        age="straight" if exactly else "bent",
        base=None if exactly else default_model(),
        thorough=bool(options.report or options.out),
        seed=abs(options.seed),
    )
    default = default_model()
    model = (
        recalibrate(cohort, plan, default, default, progress)
        if options.recalibrate
        else train(cohort, plan, default, progress)
    )
    if options.out:
        save_bytes(options.out, model.model_dump_json(indent=1).encode())
    assert model.study
    names = ["intercept", *(term.name for term in model.terms)]
    found = {
        "coefficients": dict(zip(names, model.coefficients.tolist(), strict=True)),
        "standard_errors": {
            name: model.covariance[i][i] ** 0.5 for i, name in enumerate(names) if model.covariance
        },
        "auc": {
            "apparent": model.study.apparent_auc,
            "validated": model.study.validated_auc,
            "within_cycle": model.study.within_cycle,
        },
        "notes": model.study.notes,
    }
    return Output(
        "Euploidy model: validation report",
        found,
        list(summary(model)),
        lambda: validation_report(model),
        lambda _: table.left_out,
    )
