"""``embryogui aneuploidy``: the files become a case, which runs as it would in the window."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from embryogui.analysis.contract import CaseView, MemoryLibrary, Output
from embryogui.analysis.input_files import identify, named_reference
from embryogui.analysis.sample_sheet import SHEET_COLUMNS, case_from_sheet, not_used
from embryogui.case import DataFile, Disclosure, Sample, Tube, having, parse_variant
from embryogui.depth import COUNT_ROLES
from embryogui.errors import InputError
from embryogui.formats import ARRAY_ROLES
from embryogui.progress import Progress
from embryogui.tables import Stated, column_option
from embryogui_plugins.aneuploidy.analysis import Aneuploidy
from embryogui_plugins.aneuploidy.evidence import reference_words
from embryogui_plugins.aneuploidy.files.count_files import account_for
from embryogui_plugins.aneuploidy.inputs import (
    DEPTH_KINDS,
    NAME,
    PANELS,
    VCF_KINDS,
    Inputs,
    Limits,
    Wording,
)
from embryogui_plugins.aneuploidy.method.normals import make_panel
from embryogui_plugins.aneuploidy.presenter import Presenter
from embryogui_plugins.aneuploidy.results import EmbryoResult


def arguments(parser: argparse.ArgumentParser) -> None:
    files: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "default": []}
    parser.add_argument("--counts", **files, metavar="TABLE", help="read counts in bins, a column a sample")
    parser.add_argument("--alignments", **files, metavar="FILE", help="BAM or CRAM files, one a sample")
    parser.add_argument("--genotypes", **files, metavar="FILE", help="genome-wide VCFs or arrays")
    parser.add_argument("--samples", type=Path, metavar="SHEET", help="says who the parents and embryos are")
    parser.add_argument("--panel", **files, metavar="FILE", help="counts or alignments of euploid samples")
    parser.add_argument("--reference", type=Path, metavar="FASTA", help="for CRAM, and for GC content")
    parser.add_argument("--mask", action="append", default=[], metavar="CHR:POS", help="an enriched amplicon")
    parser.add_argument("--show-sex", action="store_true", help="give the sex of every sample")
    column_option(parser, COUNT_ROLES | ARRAY_ROLES | SHEET_COLUMNS)
    for name, field in Limits.model_fields.items():
        words = f"{field.title}; default {field.default}".replace("%", "%%")
        parser.add_argument(
            f"--{name.replace('_', '-')}", type=float, default=field.default, metavar="N", help=words
        )


def run(options: argparse.Namespace, progress: Progress) -> Output:
    if not (options.counts or options.alignments or options.genotypes):
        raise InputError("Give --counts TABLE or --alignments FILE...")
    limits = Limits(**{name: getattr(options, name) for name in Limits.model_fields})
    stated = dict(options.column)
    tables = [account_for(path, stated) for path in options.counts]
    files = [file for file, _ in tables]
    files += [_identified(path, stated, "alignments") for path in options.alignments]
    files += [_identified(path, stated, "vcf", "bcf", "array") for path in options.genotypes]
    reference, library, analysis = named_reference(options.reference), MemoryLibrary(), Aneuploidy()
    if options.panel:
        build = options.build or files[0].build
        panel, _ = make_panel(options.panel, build, limits, lambda _: reference, progress, stated)
        library.put(PANELS, options.panel[0].name, panel.model_dump_json().encode())
    case = None
    if options.samples:
        case = case_from_sheet(files, options.samples, options.build, stated=stated)
        inputs = analysis.gather(CaseView(case, laboratory_limits={NAME: limits.model_dump()}))
    else:
        inputs = _every_sample(files).replace(build=options.build, settings=limits)
    if not any(file.kind in DEPTH_KINDS for file in inputs.files):
        for option in ("panel", "reference", "mask"):
            if getattr(options, option):
                raise InputError(
                    f"--{option} is for counts and alignments, and no embryo has any. Leave it out."
                )
    masked = [parse_variant("mother", text) for text in options.mask]
    inputs = inputs.replace(
        amplicons=[(variant.chrom, variant.position) for variant in masked],
        panel=next(iter(library.documents(PANELS)), None),
        reference=reference,
    )
    result = analysis.run(inputs, progress)
    disclosure = Disclosure(sex=options.show_sex)
    shown = Presenter(inputs, result, disclosure)
    of_case = not_used(case, options.samples, analysis, inputs, result, stated) if case else lambda _: []
    left_out = [note for _, notes in tables for note in notes]
    return Output(
        title=analysis.title,
        json={
            "build": result.build,
            "limits": limits.model_dump(),
            "samples": {shown.name(embryo): _as_json(embryo, shown) for embryo in shown.embryos},
        },
        summary=[shown.results(), *shown.remarks()],
        report=lambda: analysis.report(inputs, result, disclosure.replace(parentage=False)),
        not_used=lambda allowed: [*of_case(allowed), *left_out],
    )


def _identified(path: Path, stated: Stated, *kinds: str) -> DataFile:
    if (file := identify(path, stated=stated)).kind not in kinds:
        wanted = "a BAM or CRAM file" if "alignments" in kinds else "a VCF or an array export"
        raise InputError(f"{path.name} is not {wanted}.")
    return file


def _every_sample(files: list[DataFile]) -> Inputs:
    """With no sample sheet, each sample is an embryo."""
    tubes: dict[str, Tube] = {}
    for file in files:
        if file.kind in VCF_KINDS:
            raise InputError(f"{file.name} needs --samples, to say who the parents are.")
        for name in file.samples:
            if name in tubes:
                raise InputError(f"Two files hold the sample “{name}”. Give one of them, or a sample sheet.")
            sample = Sample(file=file.id, name=name, subject=name, amplified=True)
            tubes[name] = Tube(id=name, label=name, subject=name, role="embryo", samples=(sample,))
    batches = (tuple(file.id for file in files),)
    wording = Wording(embryos={name: name for name in tubes})
    return Inputs(wording=wording, biopsies=tuple(tubes.values()), files=tuple(files), batches=batches)


def _as_json(embryo: EmbryoResult, shown: Presenter) -> dict[str, Any]:
    karyotype = embryo.karyotype
    description = shown.words(embryo)
    standing = [each for each in shown.measurements(embryo) if not each.set_aside]
    # The first that was called, if any was.
    quality = max(shown.measurements(embryo), key=lambda each: each.called).quality
    return {
        "status": karyotype.status,
        "doubts": [doubt.name for doubt in having("doubt", embryo.messages)],
        "events": [event.model_dump() for event in karyotype.events],
        "uncalled": [event.model_dump() for each in standing for event in shown.visible(each, each.uncalled)],
        "lone_segment": embryo.lone_segment,
        "assessed": embryo.assessed,
        "reason": description if karyotype.status == "no_result" else None,
        "sets": karyotype.sets,
        "sets_origin": karyotype.sets_origin,
        "sex": karyotype.sex if shown.shows_sex(karyotype) else None,
        "description": description,
        "iscn": shown.notation(embryo),
        "notes": shown.notes(embryo),
        "quality": quality.model_dump() | {"reference": reference_words(quality)},
    }
