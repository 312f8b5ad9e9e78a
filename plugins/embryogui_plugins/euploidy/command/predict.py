"""``embryogui euploidy predict``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph, Table
from embryogui.tables import column_option, read_table, read_text
from embryogui_plugins.euploidy import report
from embryogui_plugins.euploidy.files.columns import (
    HEADINGS,
    LIMIT,
    MAX_EMBRYOS,
    ROLES,
    match_columns,
    read_for,
)
from embryogui_plugins.euploidy.method.model import MODEL_LIMIT, default_model, parse_model
from embryogui_plugins.euploidy.method.prediction import predict


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", type=Path, help="one embryo a row; the default model needs an age and a grade"
    )
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="a model from “euploidy fit --out”, or exported"
    )
    column_option(parser, ROLES)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    model, stated = default_model(), dict(options.column)
    if options.model:
        model = parse_model(read_text(options.model, MODEL_LIMIT), options.model.name)
    table = read_table(
        options.table,
        [*HEADINGS, *stated.values(), *(variable.key for variable in model.variables)],
        limit=LIMIT,
        needs=lambda sheet: read_for(model, sheet, match_columns(sheet, stated)),
    )
    if not 0 < len(table) <= MAX_EMBRYOS:
        raise InputError(f"{table.name} must have from 1 to {MAX_EMBRYOS:,} embryos.")
    predictions = predict(model, read_for(model, table, match_columns(table, stated)), len(table))
    names = table.texts(table.find("embryo", "embryo id", "sample", "sample id", "id", "name"))
    rows = [
        [str(line), name, *report.cells(each)[:2], "; ".join(each.remarks)]
        for line, name, each in zip(table.lines, names, predictions, strict=True)
    ]
    summary: list[Block] = [
        Table(columns=["Row", "Embryo", "Chance of being euploid", "95% interval", "Remarks"], rows=rows),
        Paragraph(text=report.CAUTION, tone="caution"),
        *report.about(model),
    ]
    listed = [{"p": each.p, "interval": each.interval, "remarks": each.remarks} for each in predictions]
    found = {"rows": listed, "model": model.title, "outcome": model.outcome}
    return Output(
        "Chance of being euploid",
        found,
        summary,
        lambda: [*summary, *report.nomogram(model)],
        lambda _: table.left_out,
    )
