"""``embryogui linkage``."""

from __future__ import annotations

import argparse
from typing import Any, get_args

from embryogui.analysis.contract import Output
from embryogui.analysis.family_command import family_arguments, forgotten_embryos, genotype_files
from embryogui.analysis.input_files import named_reference, with_marker_table
from embryogui.analysis.sample_sheet import case_from_sheet, not_used
from embryogui.case import (
    UNTESTABLE,
    Build,
    Condition,
    Disclosure,
    Inheritance,
    Origin,
    Parent,
    Variant,
    having,
)
from embryogui.errors import InputError
from embryogui.genome import completed, refuse_untestable, typed_variant
from embryogui.progress import Progress
from embryogui_plugins.linkage.analysis import Linkage
from embryogui_plugins.linkage.inputs import NAME, Settings
from embryogui_plugins.linkage.marker_table import SAMPLES_A_PAGE, str_tables
from embryogui_plugins.linkage.report import answer, report_title
from embryogui_plugins.linkage.results import EmbryoCall
from embryogui_plugins.linkage.view import View, views_of


def arguments(parser: argparse.ArgumentParser) -> None:
    add, defaults = parser.add_argument, Settings()
    family_arguments(parser)
    add("--inheritance", type=_inheritance, choices=get_args(Inheritance), required=True)
    add(
        "--variant",
        action="extend",
        nargs="+",
        required=True,
        metavar="PARENT=CHR:POS[:REF:ALT]",
        help="PARENT is father or mother; also a name such as NM_000518.5:c.20A>T, or CHR:FIRST-LAST:del",
    )
    add("--origin", choices=get_args(Origin), default="unknown", help="how the variants arose")
    add("--gene", default="", help="the variants' gene: it places a bare c. name, and checks a position")
    add("--window", type=float, default=defaults.window_mb, metavar="MB", help="on each side (default 1.5)")
    add(
        "--min-markers",
        type=int,
        default=defaults.min_markers,
        metavar="N",
        help="wanted on each flank (default 6)",
    )
    add("--compare", action="store_true", help="also call without each source of phase")


def _inheritance(text: str) -> str:
    if refusal := UNTESTABLE.get(text.strip().lower()):
        raise argparse.ArgumentTypeError(refusal)
    return text.upper()


def _variant(text: str, build: Build | None, options: argparse.Namespace) -> Variant:
    whose, _, where = text.partition("=")
    parents: dict[str, Parent] = {
        "father": "father",
        "paternal": "father",
        "mother": "mother",
        "maternal": "mother",
    }
    if (parent := parents.get(whose.strip().lower())) is None:
        raise InputError(f"“{text}” does not say whose variant it is. Write it as father=1:45974001:C:T.")
    return typed_variant(parent, where, build, options.gene).replace(origin=options.origin)


def run(options: argparse.Namespace, progress: Progress) -> Output:
    refuse_untestable(options.gene)
    settings = Settings(
        window_mb=options.window,
        min_markers=options.min_markers,
        compare=options.compare,
    )
    files = genotype_files(options)
    build = options.build or next((file.build for file in files if file.build), None)
    variants = tuple(_variant(text, build, options) for text in options.variant)
    condition = Condition(inheritance=options.inheritance, variants=variants, gene=options.gene)
    if build:
        condition = completed(condition, build)
    case = case_from_sheet(
        files, options.samples, options.build, [condition], dict(options.column)
    ).with_settings(NAME, settings)
    analysis = Linkage()
    seen, idle = with_marker_table(case, options.markers, dict(options.column))
    inputs = analysis.gather(seen).replace(reference=named_reference(options.reference))
    result = analysis.run(inputs, progress)
    (view,) = views_of(inputs, result, Disclosure())
    found = _json(view)
    withheld = {each.parent: {"p": None, "category": "no_result"} for each in variants}
    found["embryos"] |= forgotten_embryos(files, case, status="inconclusive", **withheld)
    # The table and the JSON stay in the laboratory. A PDF is passed on.
    return Output(
        report_title(inputs),
        found,
        [*answer(view), *str_tables(view, SAMPLES_A_PAGE)],
        lambda: analysis.report(inputs, result, Disclosure(parentage=False, unreviewed=True)),
        not_used(case, options.samples, analysis, inputs, result, dict(options.column), idle),
    )


def _embryo(view: View, embryo: EmbryoCall) -> dict[str, Any]:
    doubts = having("doubt", (*embryo.messages, *view.result.notes))
    found: dict[str, Any] = {
        "status": embryo.status,
        "risk": embryo.risk,
        "would_help": embryo.would_help,
        "doubts": list(dict.fromkeys(doubt.name for doubt in doubts)),
        "flags": list(dict.fromkeys(flag.name for flag in embryo.flags)),
        "notes": list(dict.fromkeys(note.name for note in embryo.notes)),
        "explanation": " ".join(map(view.text, embryo.messages)),
    }
    if view.sex_of(embryo):
        found["sex"] = embryo.sex
    for parent, call in embryo.calls.items():
        found[parent] = {"p": call.p, "category": call.category, "error": call.error, "markers": call.markers}
    return found


def _json(view: View) -> dict[str, Any]:
    def embryos(calls: tuple[EmbryoCall, ...]) -> dict[str, Any]:
        return {view.names[embryo.embryo]: _embryo(view, embryo) for embryo in calls}

    found, tubes = view.result, view.inputs.tubes
    names = {tube.id: tube.samples[0].name for tube in tubes}
    return {
        "embryos": embryos(found.embryos),
        "build": view.whole.build,
        "variants": {each.parent: each.label for each in view.condition.variants},
        "window": found.window,
        "phase": {
            phase.parent: phase.model_dump(exclude={"parent"})
            | {"sources": [names[each] for each in phase.sources]}
            for phase in found.phases
        },
        "notes": [
            {"name": note.name, "text": view.text(note), "consequence": note.consequence}
            for note in view.family_messages
        ],
        "samples": {
            names[check.tube]: check.model_dump(exclude={"tube", "flag"})
            | {"flags": [check.flag.name] if check.flag else []}
            for check in found.samples
        },
        "strs": [
            row.model_dump(exclude={"typed"})
            | {"alleles": {names[tube]: each.text for tube, each in row.typed.items()}}
            for row in found.strs.rows
        ],
        "without": {each.without: embryos(each.embryos) for each in found.comparisons},
    }
