"""``embryogui rearrangement``."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from embryogui.analysis.contract import CaseView, Output
from embryogui.analysis.hooks import Contents
from embryogui.analysis.input_files import data_file, identify, named_reference
from embryogui.analysis.sample_sheet import (
    SHEET_COLUMNS,
    STATUSES_WITHOUT_CONDITION,
    case_from_sheet,
    not_used,
    read_sample_sheet,
)
from embryogui.case import PARENTS, Assignment, Case, DataFile, Disclosure, assign, having
from embryogui.depth import COUNT_ROLES, survey_counts
from embryogui.errors import InputError
from embryogui.formats import ARRAY_ROLES
from embryogui.progress import Progress
from embryogui.tables import column_option
from embryogui_plugins.rearrangement.analysis import Rearrangements
from embryogui_plugins.rearrangement.inputs import NAME, Inputs, Karyotype, Settings
from embryogui_plugins.rearrangement.messages import CARRIER_STATUS
from embryogui_plugins.rearrangement.report import answer
from embryogui_plugins.rearrangement.results import Result, Study, worst_status


def arguments(parser: argparse.ArgumentParser) -> None:
    add, usual = parser.add_argument, Settings()
    files: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "default": [], "metavar": "FILE"}
    add(
        "--karyotype",
        action="append",
        required=True,
        metavar="PARENT=ISCN",
        help="PARENT is father or mother",
    )
    add(
        "--counts", **files, help="tables of bin counts; with no files, the outlook before the cycle is given"
    )
    add("--genotypes", **files, help="VCF, BCF, BAM, CRAM or array exports; BAM and CRAM give depth too")
    add("--samples", type=Path, metavar="SHEET", help="the sample sheet; without it, all samples are embryos")
    column_option(parser, COUNT_ROLES | ARRAY_ROLES | SHEET_COLUMNS)
    add("--reads", type=int, default=usual.reads, help="of a usual biopsy, for the outlook")
    add("--noise", type=float, default=usual.noise, help="of a usual biopsy's 1 Mb bins, for the outlook")
    add(
        "--report-carriers",
        action="store_true",
        help="the couple agreed to be told which embryos are carriers",
    )
    add("--reference", default="", metavar="FASTA", help="the genome, for CRAM files")


def run(options: argparse.Namespace, progress: Progress) -> Output:
    karyotypes = [_karyotype(text) for text in dict.fromkeys(options.karyotype)]
    stated = dict(options.column)
    files = [_counts(path, stated) for path in dict.fromkeys(options.counts)]
    files += [identify(path, stated=stated) for path in dict.fromkeys(options.genotypes)]
    rows: Sequence[Assignment] = [Assignment(file, name, "embryo") for file in files for name in file.samples]
    if options.samples:
        case = case_from_sheet(files, options.samples, options.build, stated=stated)
        rows = read_sample_sheet(options.samples, files, stated).rows
    elif options.genotypes:
        raise InputError("Genotypes need a sample sheet, which says whose they are.", "Use --samples.")
    else:
        case = assign(Case.for_couple("PGT-SR").replace(build=options.build), rows)
    for karyotype in karyotypes:
        case = case.with_indication(karyotype)
    settings = Settings(reads=options.reads, noise=options.noise, relatives=_relatives(case, rows))

    analysis = Rearrangements()
    inputs = analysis.gather(CaseView(case.with_settings(NAME, settings)))
    inputs = inputs.replace(reference=named_reference(options.reference))
    result = analysis.run(inputs, progress)
    # The table and the JSON stay in the laboratory. A PDF is passed on.
    told = (CARRIER_STATUS,) if options.report_carriers else ()
    return Output(
        analysis.title,
        _json(inputs, result),
        answer(inputs, result, Disclosure()),
        lambda: analysis.report(inputs, result, Disclosure(parentage=False, unreviewed=True, others=told)),
        _not_used(case, options.samples, rows, inputs, result, stated),
    )


def _karyotype(text: str) -> Karyotype:
    whose, _, iscn = text.partition("=")
    for parent in PARENTS:
        if whose.strip().lower() == parent:
            return Karyotype(parent=parent, iscn=iscn)
    raise InputError(
        f"“{text}” does not say whose karyotype it is. Write father=46,XY,t(11;22)(q23.3;q11.2)."
    )


def _counts(path: Path, stated: dict[str, str]) -> DataFile:
    counts, left_out = survey_counts(path, stated)
    unread = "some rows or columns hold no counts" if left_out else ""
    return data_file(path, Contents("counts", counts.samples, counts.build, unread), stated)


def _relatives(case: Case, rows: Sequence[Assignment]) -> dict[str, dict[str, bool]]:
    """The sheet's paternal_variant and maternal_variant say who has that parent's rearrangement."""
    subjects = {(sample.file, sample.name): sample.subject for sample in case.samples}
    relatives = {}
    for karyotype in case.indications_of(Karyotype):
        parent = karyotype.parent
        stated = {subjects[row.place]: row.stated[parent] for row in rows if parent in row.stated}
        if stated and len(karyotype.rearrangements) > 1:
            raise InputError(
                f"The {parent} has several rearrangements, and the sheet cannot say who has which."
            )
        relatives[karyotype.rearrangements[0].notation] = stated
    return relatives


def _not_used(
    case: Case,
    sheet: Path | None,
    rows: Sequence[Assignment],
    inputs: Inputs,
    result: Result,
    stated: dict[str, str],
) -> Callable[[Disclosure], Sequence[str]]:
    if sheet is None:
        return lambda _: [f"In {file.name}, {file.left_out}." for file in case.files if file.left_out]
    lines = not_used(case, sheet, Rearrangements(), inputs, result, stated)
    if any(row.stated and row.role == "embryo" for row in rows):
        return lines
    # The relatives' statuses were taken, although the case has no monogenic condition.
    taken = STATUSES_WITHOUT_CONDITION(sheet=sheet.name).text()
    return lambda disclosure: [line for line in lines(disclosure) if line != taken]


def _breakpoints(study: Study) -> list[dict[str, Any]]:
    return [
        point.model_dump() | located.model_dump()
        for point, located in zip(study.rearrangement.breakpoints, study.breakpoints, strict=True)
    ]


def _json(inputs: Inputs, result: Result) -> dict[str, Any]:
    embryos = {}
    for calls in zip(*(study.calls for study in result.studies), strict=True):
        status = worst_status(calls)
        call = next(each for each in calls if each.status == status)
        messages = [message for each in (*calls, *result.studies) for message in each.messages]
        embryos[inputs.names[call.embryo]] = {
            "status": status,
            "segregation": call.segregation,
            "product": call.product,
            "carrier_chance": call.carrier_chance,
            "disomy_untested": [chrom for each in calls for chrom in each.disomy_untested],
            "doubts": list(dict.fromkeys(doubt.name for doubt in having("doubt", messages))),
            "flags": list(dict.fromkeys(stop.name for stop in having("stop", messages))),
            "explanation": " ".join(message.text() for message in messages),
        }
    return {
        "breakpoints": [point for study in result.studies for point in _breakpoints(study)],
        "embryos": embryos,
        "build": result.build,
        "least_share_found": min(share for study in result.studies for share in study.shares_found),
    }
