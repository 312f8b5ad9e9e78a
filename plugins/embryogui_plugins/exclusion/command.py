"""``embryogui exclusion``."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from embryogui.analysis.contract import Output
from embryogui.analysis.family_command import (
    family_arguments,
    forgotten_embryos,
    genotype_files,
    notes_json,
    warnings_json,
)
from embryogui.analysis.input_files import named_reference, with_marker_table
from embryogui.analysis.sample_sheet import case_from_sheet, not_used, read_sample_sheet
from embryogui.case import Assignment, Disclosure
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui_plugins.exclusion.analysis import ExclusionTesting
from embryogui_plugins.exclusion.inputs import KINSHIPS, Exclusion, Inputs
from embryogui_plugins.exclusion.report import answer
from embryogui_plugins.exclusion.results import Result


def arguments(parser: argparse.ArgumentParser) -> None:
    family_arguments(parser)
    add = parser.add_argument
    add("--gene", required=True, help="its symbol, such as HTT")
    add(
        "--affected",
        type=_role,
        choices=list(KINSHIPS),
        required=True,
        help="that grandparent, sampled or not",
    )


def _role(text: str) -> str:
    return "_".join(text.lower().replace("-", " ").split())


def run(options: argparse.Namespace, progress: Progress) -> Output:
    exclusion = Exclusion(gene=options.gene, grandparent=options.affected)
    stated = dict(options.column)
    files = genotype_files(options)
    _refuse_statuses(read_sample_sheet(options.samples, files, stated).rows, exclusion)
    case = case_from_sheet(files, options.samples, options.build, stated=stated).with_indication(exclusion)
    analysis = ExclusionTesting()
    seen, idle = with_marker_table(case, options.markers, stated)
    inputs = analysis.gather(seen).replace(reference=named_reference(options.reference))
    result = analysis.run(inputs, progress)
    found = _json(inputs, result)
    found["embryos"] |= forgotten_embryos(files, case, status="inconclusive")
    # The table and the JSON stay in the laboratory. A PDF is passed on.
    return Output(
        analysis.title,
        found,
        answer(inputs, result, Disclosure()),
        lambda: analysis.report(inputs, result, Disclosure(parentage=False, unreviewed=True)),
        not_used(case, options.samples, analysis, inputs, result, stated, idle),
    )


def _refuse_statuses(rows: Sequence[Assignment], exclusion: Exclusion) -> None:
    """A sheet may only repeat which of the two grandparents it is. The refusal is the same for yes and no."""
    for row in rows:
        repeated = {exclusion.parent: row.role == exclusion.grandparent}
        if row.stated and (row.role not in exclusion.grandparents or row.stated != repeated):
            raise InputError(
                f"The sheet states a status for “{row.sample}”. Exclusion testing takes no direct test, and no status "
                f"but that {exclusion.kinship} has the condition. Leave it blank."
            )


def _json(inputs: Inputs, result: Result) -> dict[str, Any]:
    (study,) = result.studies
    embryos = {}
    for call in study.calls:
        said = (*call.messages, *study.notes)
        embryos[inputs.names[call.embryo]] = {
            "status": call.status,
            "risk": call.risk,
            "markers": call.markers,
            **warnings_json(said),
        }
    return {
        "embryos": embryos,
        "build": result.build,
        "phase": {"doubt": study.doubt, "markers": study.markers},
        "notes": notes_json(study.notes),
    }
