"""``embryogui prs score``."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from embryogui.analysis.contract import CaseView, Output
from embryogui.analysis.input_files import named_reference
from embryogui.analysis.sample_sheet import SHEET_COLUMNS, case_from_sheet, not_used
from embryogui.case import Case, DataFile, Disclosure, Sample, Tube
from embryogui.errors import InputError
from embryogui.formats import ARRAY_ROLES
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph
from embryogui.tables import column_option
from embryogui_plugins.prs import report
from embryogui_plugins.prs.analysis import PolygenicScores
from embryogui_plugins.prs.inputs import Inputs, Settings, Subject, subjects_of
from embryogui_plugins.prs.results import Result, Scored
from embryogui_plugins.prs.risk.family import family_for
from embryogui_plugins.prs.risk.rates import shipped_rates
from embryogui_plugins.prs.risk.report import absolute_risk
from embryogui_plugins.prs.scores.approximation import with_approximate_reference
from embryogui_plugins.prs.scores.columns import ROLES
from embryogui_plugins.prs.scores.files import population_name, read_score
from embryogui_plugins.prs.scores.score import Score, ScoreInfo, Status
from embryogui_plugins.prs.scores.shipped import OVARIAN, names_shipped, ovarian_score, recognised
from embryogui_plugins.prs.scoring.lean import lean
from embryogui_plugins.prs.scoring.pipeline import analyse, build_of
from embryogui_plugins.prs.scoring.plink import genotype_file


def arguments(parser: argparse.ArgumentParser) -> None:
    def files(name: str, text: str, required: bool = False) -> None:
        parser.add_argument(
            name, type=Path, nargs="+", action="extend", required=required, metavar="FILE", help=text
        )

    add = parser.add_argument
    files("--genotypes", "VCF, gVCF, BCF, PLINK .bed or array exports", True)
    files("--score", f"scoring files, or {OVARIAN} for the shipped ovarian score", True)
    add(
        "--samples", type=Path, metavar="SHEET", help="the sample sheet, to score embryos by their haplotypes"
    )
    add("--absent", choices=("reference", "missing"), help="what the sites that a VCF does not list are")
    add("--reference", default="", metavar="FASTA", help="tells the reference allele of unlisted sites")
    add("--ancestry", metavar="NAME", help="whose mean and SD to use, such as European")
    add("--cohort", type=Path, metavar="FILE", help="a reference cohort's genotypes, to standardise in")
    files("--cohort-table", "its people's populations, principal components or sums")
    add("--approximate", action="store_true", help="give a score with no reference one from its frequencies")
    add("--pcs", type=Path, metavar="TABLE", help="the samples' principal components, on the cohort's axes")
    add("--no-mortality", action="store_true", help="leave death from other causes out of the risks")
    add("--variants", type=Path, metavar="TABLE", help="write the status of every row of every score")
    column_option(parser, ROLES | ARRAY_ROLES | SHEET_COLUMNS)


def _by_sample_name(inputs: Inputs) -> Inputs:
    """For the terminal and for scripts. The report calls the parents by their role, as either may be a donor."""
    subjects = [
        each
        if each.tubes[0].role in ("embryo", "sperm")
        else each.replace(name=each.tubes[0].samples[0].name)
        for each in inputs.subjects
    ]
    return inputs.replace(subjects=subjects)


def _every_sample(files: Sequence[DataFile]) -> list[Subject]:
    """With no sample sheet, each name is a person."""
    samples: dict[str, list[Sample]] = {}
    for file in files:
        for name in file.samples:
            samples.setdefault(name, []).append(Sample(file=file.id, name=name, subject=name))
    tubes = [
        Tube(id=name, label=name, subject=name, role="relative", samples=tuple(own))
        for name, own in samples.items()
    ]
    return [Subject(id=tube.id, name=tube.label, role=tube.role, tubes=(tube,)) for tube in tubes]


def _inputs(options: argparse.Namespace, files: Sequence[DataFile], case: Case | None) -> Inputs:
    subjects = subjects_of(CaseView(case)) if case else _every_sample(files)
    components = {}
    if options.pcs:
        from embryogui_plugins.prs.scoring.reference_cohort import components_of

        components = components_of(options.pcs, subjects)
    settings = Settings(
        absent=options.absent or "ask",
        mortality=not options.no_mortality,
        ancestry={each.id: population_name(options.ancestry) for each in subjects if options.ancestry},
        components=components,
    )
    return Inputs(
        build=options.build,
        files=tuple(files),
        subjects=tuple(subjects),
        rates=shipped_rates(),
        settings=settings,
        reference=named_reference(options.reference),
    )


def _scores(options: argparse.Namespace, inputs: Inputs, progress: Progress) -> list[Score]:
    from embryogui.genome import agreed_build

    scores: dict[str, Score] = {}
    for path in dict.fromkeys(options.score):
        if names_shipped(path):
            score = ovarian_score(
                agreed_build(inputs.build, {file.name: file.build for file in inputs.files})
            )
        else:
            score = recognised(read_score(path, progress, dict(options.column)))
        if options.cohort or options.cohort_table:
            from embryogui_plugins.prs.scoring.reference_cohort import with_cohort

            cohort = genotype_file(options.cohort) if options.cohort else None
            score = with_cohort(score, cohort, options.cohort_table or (), progress)
        if options.approximate and not score.info.references:
            score = with_approximate_reference(score)
        name = next((each for each in (score.info.id, path.name) if each not in scores), str(path))
        score = score.with_info(id=name)
        scores[name] = score if options.variants else lean(score, build_of(inputs, False))
    return list(scores.values())


def run(options: argparse.Namespace, progress: Progress) -> Output:
    # A shell's pattern such as family.* brings the .bim, the .fam and indexes along.
    paths = [p.with_suffix(".bed") if p.suffix in (".bim", ".fam") else p for p in options.genotypes]
    paths = [path for path in dict.fromkeys(paths) if path.suffix not in (".tbi", ".csi")]
    if not paths:
        raise InputError("Give the genotype files themselves; an index is found beside its file.")
    stated = dict(options.column)
    files = [genotype_file(path, stated) for path in paths]
    case = case_from_sheet(files, options.samples, options.build, stated=stated) if options.samples else None
    by_role = _inputs(options, files, case)
    scores = _scores(options, by_role, progress)
    # A sample sheet has no diagnoses, so this gives only each disease's own figures.
    view = CaseView(case or Case.for_couple("Samples"))
    families = {score.info.id: family_for(score.info.trait, view, by_role.rates, ()) for score in scores}
    by_role = by_role.replace(families=families)
    inputs = _by_sample_name(by_role)
    result = analyse(inputs, scores, progress)
    if options.variants:
        _write_variants(options.variants, inputs, scores, result)
    summary: list[Block] = []
    for score in result.scores if not options.json else ():
        summary += [
            *report.answer(inputs, score, Disclosure()),
            report.matching_table(inputs, score, Disclosure()),
        ]
    answer: dict[str, Any] = _json(inputs, result)
    if any(score.question for score in result.scores):
        answer["question"] = f"{report.QUESTION} Answer with --absent reference or --absent missing."
        summary.append(Paragraph(text="Answer the question with --absent reference or --absent missing."))
    summary.append(Paragraph(text=report.RESEARCH, tone="muted"))
    return Output(
        "Polygenic scores (research)",
        answer,
        summary,
        lambda: report.report(by_role, result, Disclosure(parentage=False)),
        not_used(case, options.samples, PolygenicScores(), by_role, result, stated) if case else None,
    )


def _write_variants(path: Path, inputs: Inputs, scores: Sequence[Score], result: Result) -> None:
    from embryogui.tables import write_table

    tables = [
        report.variant_rows(score, report.shown_matchings(inputs, found, Disclosure()))
        for score, found in zip(scores, result.scores, strict=True)
    ]
    rows = ((score.info.id, *row) for score, (_, own) in zip(scores, tables, strict=True) for row in own)
    write_table(path, ["Score", *tables[0][0]], rows)


def _sample(each: Scored, info: ScoreInfo, inputs: Inputs) -> dict[str, Any]:
    found = each.model_dump(exclude={"subject", "role", "curve"})
    found["reason"] = each.reason.text() if each.reason else ""
    if curve := each.curve:
        found["risk"] = {
            "disease": curve.disease,
            "group": curve.group,
            "by_80": curve.risk[-1] if curve.last_age else None,
            **absolute_risk(each, info, inputs).model_dump(exclude={"reason", "consent"}),
        }
    return found | {"z_sd": None if each.z is None else each.z_sd}


def _json(inputs: Inputs, result: Result) -> dict[str, Any]:
    names = {subject.id: subject.name for subject in inputs.subjects}
    scores = {
        score.info.id: {
            "variants": score.info.variants,
            "matched": score.matched,
            "trait": score.info.trait,
            "statuses": {status.name.lower(): score.matchings[0].counts[status] for status in Status},
            "notes": score.info.notes,
            "nearby_records": sorted({record for each in score.matchings for record in each.nearby}),
            "samples": {names[each.subject]: _sample(each, score.info, inputs) for each in score.people},
        }
        for score in result.scores
    }
    return {"scores": scores, "build": result.build, "phase": result.phase}
