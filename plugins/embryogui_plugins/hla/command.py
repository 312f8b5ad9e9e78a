"""``embryogui hla``."""

from __future__ import annotations

import argparse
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
from embryogui.analysis.sample_sheet import case_from_sheet, not_used
from embryogui.case import Case, Disclosure, tubes_of
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui_plugins.hla.analysis import HlaMatching
from embryogui_plugins.hla.genes import GENES
from embryogui_plugins.hla.inputs import TAKEN, HlaMatch, Inputs
from embryogui_plugins.hla.report import answer
from embryogui_plugins.hla.results import Comparison, Result


def arguments(parser: argparse.ArgumentParser) -> None:
    family_arguments(parser)
    parser.add_argument(
        "--recipient", required=True, metavar="SAMPLE", help="the child who needs the transplant"
    )
    parser.add_argument("--taken", choices=list(TAKEN), help="their sample, before or after any transplant")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    stated = dict(options.column)
    files = genotype_files(options)
    case = case_from_sheet(files, options.samples, options.build, stated=stated)
    # An indication must say when the sample was taken. Where the command does not, the inputs and the output say so.
    case = case.with_indication(HlaMatch(recipient=_child(case, options.recipient), taken="before"))
    analysis = HlaMatching()
    seen, idle = with_marker_table(case, options.markers, stated)
    inputs = analysis.gather(seen)
    inputs = inputs.replace(taken=options.taken, reference=named_reference(options.reference))
    result = analysis.run(inputs, progress)
    found = _json(inputs, result)
    found["embryos"] |= forgotten_embryos(files, case, match="inconclusive")
    # The table and the JSON stay in the laboratory. A PDF is passed on.
    return Output(
        analysis.title,
        found,
        answer(inputs, result, Disclosure()),
        lambda: analysis.report(inputs, result, Disclosure(parentage=False, unreviewed=True)),
        not_used(case, options.samples, analysis, inputs, result, stated, idle),
    )


def _child(case: Case, name: str) -> str:
    children = {
        each.name: tube.id for tube in tubes_of(case) if tube.role == "child" for each in tube.samples
    }
    alike = [each for each in children if each.casefold() == name.strip().casefold()]
    if name in children or len(alike) == 1:
        return children[name if name in children else alike[0]]
    raise InputError(
        f"The recipient “{name}” must be a sample with the role child, as the embryos' full sibling. "
        f"The sheet's children are: {', '.join(children) or 'none'}."
    )


def _json(inputs: Inputs, result: Result) -> dict[str, Any]:
    def entry(comparison: Comparison) -> dict[str, Any]:
        sides = {
            parent: {
                "genes": dict(zip(GENES, copy.genes, strict=True)),
                "crossover": copy.separated and {"between": copy.separated, "in": copy.crossover},
            }
            for parent, copy in comparison.copies.items()
        }
        return {
            "match": comparison.match,
            "risk": comparison.risk,
            "dpb1": comparison.dpb1,
            "parents": sides,
            **warnings_json((*comparison.messages, *result.notes)),
        }

    return {
        "embryos": {inputs.names[each.subject]: entry(each) for each in result.embryos},
        "siblings": {inputs.names[each.subject]: entry(each) for each in result.siblings},
        "build": result.build,
        "markers": result.markers,
        "notes": notes_json(result.notes),
    }
