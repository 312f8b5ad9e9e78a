"""``embryogui euploidy predict``."""

from __future__ import annotations

import argparse
from pathlib import Path

from embryogui.analysis.contract import Output
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph, Table
from embryogui.tables import read_table, read_text
from embryogui_plugins.euploidy import report
from embryogui_plugins.euploidy.files.columns import HEADINGS, read_for
from embryogui_plugins.euploidy.method.cohort import MAX_EMBRYOS
from embryogui_plugins.euploidy.method.model import default_model, parse_model
from embryogui_plugins.euploidy.method.prediction import predict


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", type=Path, help="one embryo a row; the default model needs an age and a grade"
    )
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="a model from “euploidy fit --out”, or exported"
    )


def run(options: argparse.Namespace, progress: Progress) -> Output:
    model = parse_model(read_text(options.model), options.model.name) if options.model else default_model()
    table = read_table(options.table, [*HEADINGS, *(variable.key for variable in model.variables)])
    if not 0 < len(table) <= MAX_EMBRYOS:
        raise InputError(f"{table.name} must have from 1 to {MAX_EMBRYOS:,} embryos.")
    predictions = predict(model, read_for(model, table), len(table))
    names = table.texts(table.find("embryo", "embryo id", "sample", "sample id", "id", "name"))
    rows = [
        [str(line), name, *report.cells(each)[:2], "; ".join(each.remarks)]
        for line, name, each in zip(table.lines, names, predictions, strict=True)
    ]
    summary: list[Block] = [
        Table(columns=["Row", "Embryo", "Chance of being euploid", "95% interval", "Remarks"], rows=rows),
        Paragraph(text=report.CAUTION, tone="caution"),
        report.about(model),
    ]
    listed = [{"p": each.p, "interval": each.interval, "remarks": each.remarks} for each in predictions]
    found = {"rows": listed, "model": model.title, "outcome": model.outcome}
    return Output("Chance of being euploid", found, summary, lambda: [*summary, report.nomogram(model)])
