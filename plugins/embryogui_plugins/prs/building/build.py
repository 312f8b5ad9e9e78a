"""From a request's files to scores. The window and the command line both call ``build``."""

from __future__ import annotations

import pkgutil
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.genome import agreed_build, build_from_text
from embryogui.progress import Progress
from embryogui_plugins.prs.building.association import NullModel, make_folds, score_tests
from embryogui_plugins.prs.building.files.cohort import Cohort, Index, open_cohort
from embryogui_plugins.prs.building.files.outcomes import Study, load_study
from embryogui_plugins.prs.building.files.sumstats import read_statistics
from embryogui_plugins.prs.building.harmonising import (
    Fate,
    common_enough,
    frequencies,
    harmonise,
    match,
    meta_analysis,
)
from embryogui_plugins.prs.building.ld import MOST_PEOPLE, Linkage, map_positions, read_blocks
from embryogui_plugins.prs.building.methods.penalised import penalised_weights
from embryogui_plugins.prs.building.methods.stepwise import REGION_P
from embryogui_plugins.prs.building.methods.summary_method import Evidence, Problem
from embryogui_plugins.prs.building.methods.tuning import Judge, People, tuned_weights
from embryogui_plugins.prs.building.results import Built, Matching, Outcome, Weights
from embryogui_plugins.prs.building.settings import FROM_GENOTYPES, FROM_STATISTICS, METHODS, Request
from embryogui_plugins.prs.scores.files import population_name
from embryogui_plugins.prs.scores.score import GENERAL, Floats, Reference, Score, ScoreInfo

_CLASSES = {"stepwise": "stepwise:Stepwise", "ldpred": "ldpred:LDpred", "s4": "s4:S4"}


@dataclass
class _Record:
    """What the user is told about the inputs."""

    facts: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    matching: list[Matching] = field(default_factory=list)


def check(request: Request) -> None:
    """Refuse a request that lacks a file, before any work."""
    if not request.methods:
        raise InputError("Choose at least one method.")
    if len({path.name for path in request.sumstats}) < len(set(request.sumstats)) and any(
        request.columns.values()
    ):
        raise InputError(
            "Two files of statistics have the same name, so their columns cannot be matched. Rename one."
        )
    settings = request.settings
    for method in request.methods:
        if method in FROM_GENOTYPES and not request.genotypes:
            raise InputError(
                f"{METHODS[method]} needs the genotypes of cases and controls.", "Use --genotypes."
            )
        if method in FROM_STATISTICS and not (request.sumstats or request.genotypes):
            raise InputError(
                f"{METHODS[method]} needs summary statistics or genotypes.", "Use --sumstats or --genotypes."
            )
        if (method == "mcp" and (settings.kappa or 0) < 0) or (
            method == "elastic-net" and (settings.kappa or 0) > 0
        ):
            raise InputError("κ is at most 0 for the elastic net, and from 0 to 1 for MCP.")
    if request.sumstats and not (request.ld_panel or request.genotypes):
        raise InputError(
            "Summary statistics need an LD panel: genotypes of the study's ancestry.", "Use --ld-panel."
        )
    if (request.phenotypes or request.covariates) and not request.genotypes:
        raise InputError("Phenotypes and covariates belong to genotypes.", "Use --genotypes.")
    if (request.validation or request.sumstats) and not set(request.methods) & set(FROM_STATISTICS):
        raise InputError("Only stepwise, LDpred and S4 take summary statistics or a validation set.")
    if len({path.resolve() for path in request.sumstats}) < len(request.sumstats):
        raise InputError("One file of summary statistics is given twice, which would count its people twice.")


def build(request: Request, progress: Progress) -> Outcome:
    check(request)
    progress.step(0, "Reading the genotypes")
    paths = [
        path for path in dict.fromkeys((request.genotypes, request.ld_panel, request.validation)) if path
    ]
    cohorts = {path: open_cohort(path, progress.part(0, 0.03)) for path in paths}
    told = {path.name: cohort.build for path, cohort in cohorts.items() if path != request.validation}
    genome = agreed_build(request.build, told) if request.build or any(told.values()) else None
    genome = genome or build_from_text(" ".join(told))
    record, study, built = _Record(), None, []
    if request.genotypes:
        study = load_study(cohorts[request.genotypes], request.phenotypes, request.covariates)
        record.facts.append(("Genotypes", f"{study.described}; {len(study.cohort.variants):,} variants"))
        record.notes += study.notes
        if not (usable := len(study.cohort.autosomal())):
            raise InputError(f"{request.genotypes.name} has no SNP with a position on chromosomes 1 to 22.")
        if others := len(study.cohort.variants) - usable:
            record.notes.append(
                f"{others:,} variants are left out: not on chromosomes 1 to 22, or with one allele."
            )
    prepared = None
    for number, method in enumerate(request.methods):
        part = progress.part(0.03, 1).part(number / len(request.methods), (number + 1) / len(request.methods))
        if study and method in FROM_GENOTYPES:
            weights = penalised_weights(method, study, request.settings, part)
            source = study.cohort
        else:
            prepared = prepared or _prepare(request, cohorts, study, genome, record, part.part(0, 0.15))
            problem, judge = prepared
            chosen = pkgutil.resolve_name(f"{__package__}.methods.{_CLASSES[method]}")(problem, part)
            weights, source = tuned_weights(chosen, problem, judge, part.part(0.15, 1)), problem.linkage.panel
        # The controls stand for the population, which a set rich in cases does not.
        controls = study and source.path == study.cohort.path
        people = study.cohort.of_people(~study.case) if study and controls else source
        score = _score(request, method, weights, people, "controls" if controls else "people", genome, part)
        built.append(Built(method, score, *weights[2:], _is_chance(weights, study)))
    if not any(each.score for each in built):
        raise InputError(
            "No SNP was selected: the data show too little signal for these settings. "
            "Use a larger study, a looser threshold, or S4."
        )
    if not genome:
        record.notes.append(
            "The files do not tell their genome build, so the score states none. Give it, and build again."
        )
    return Outcome(built, record.facts, record.notes, record.matching)


def _is_chance(found: Weights, study: Study | None) -> bool:
    """Whether the best trial is within 2.5 standard errors of no signal."""
    if (z := found.best.merit) is None or found.tuning == "validation set":
        return False
    if study and found.tuning == "cross-validation":
        z = (z - 0.5) * (12 * len(study.case) * float(study.case.var())) ** 0.5
    return z < 2.5


def _prepare(
    request: Request,
    cohorts: dict[Path, Cohort],
    study: Study | None,
    genome: Build | None,
    record: _Record,
    progress: Progress,
) -> tuple[Problem, Judge | None]:
    """The statistics, given or computed, with their LD, and whatever people there are to tune on."""
    settings = request.settings
    judge: Judge | None = None
    tune_on = None
    if request.validation:
        tune_on = load_study(cohorts[request.validation], request.validation_phenotypes)
    if study and not request.sumstats:
        panel, size = study.cohort.at_most(MOST_PEOPLE), float(len(study.cohort))
        snps = panel.autosomal()
        snps = snps[common_enough(frequencies(panel, snps, progress), panel)]
        trained = [np.ones(len(study.case), bool), *make_folds(study.case, settings.folds, settings.seed)]
        nulls = [NullModel.fit(study.case, study.covariates, each) for each in trained]
        z, se = score_tests(study.cohort, snps, nulls, progress)
        whole, *folds = (
            Evidence(*each) for each in zip(z, se, np.mean(trained, axis=1).tolist(), strict=True)
        )
        quality, own = np.ones(len(snps)), True
        judge = People("cross-validation", study, folds, [~each for each in trained[1:]], snps, quality)
    else:
        panel = cohorts[request.ld_panel or request.genotypes or Path()].at_most(MOST_PEOPLE)
        snps, whole, quality, size, own = _statistics(request, panel, record, progress)
        # As many people as the statistics have are probably the same ones, who would reward overfitting.
        tune_on = tune_on or (study if study and not 0.9 < len(study.cohort) / size < 1.1 else None)
        record.facts.append(("LD panel", f"{panel.path.name}: {len(panel):,} people"))
        if len(request.sumstats) > 1 and not settings.region_p_threshold:
            settings = settings.replace(region_p_threshold=REGION_P)
    if not len(snps):
        raise InputError(f"No SNP of {panel.path.name} varies enough to tell its LD.")
    if tune_on:
        found, fate, sign, in_doubt = match(panel.variants.at(snps), tune_on.cohort.variants)
        sign *= (fate <= Fate.FLIPPED) & ~in_doubt
        if 2 * np.count_nonzero(sign) < len(sign):
            raise InputError(
                f"{tune_on.cohort.path.name} has only {np.count_nonzero(sign):,} of the {len(sign):,} SNPs, too "
                "few to tune on. Check its genome build, or use it as the LD panel too."
            )
        judge = People("validation set", tune_on, [whole], [np.ones(len(tune_on.case), bool)], found, sign)
        record.facts.append(("Tuned on", tune_on.described))
    edges = read_blocks(request.blocks) if request.blocks else None
    linkage = Linkage(panel, snps, map_positions(panel, snps, genome), own, edges)
    progress.step(0.9, "Comparing the statistics with the panel's LD")
    mismatch = linkage.mismatch(whole.z, progress)
    if mismatch > 0.2:
        record.notes.append(
            "The statistics fit the panel's LD poorly, so its correlations were weakened by "
            f"{mismatch:.0%}. A larger panel of the study's own ancestry would give a better score."
        )
    return Problem(linkage, whole, quality, size, mismatch, settings), judge


def _statistics(
    request: Request, panel: Cohort, record: _Record, progress: Progress
) -> tuple[Index, Evidence, Floats, float, bool]:
    """The SNPs in order, their evidence and quality, the studies' size, and whether the panel is their own."""
    studies, count = [], len(request.sumstats)
    for number, path in enumerate(request.sumstats):
        part = progress.part(0.8 * number / count, 0.8 * (number + 1) / count)
        statistics = read_statistics(path, part, request.columns.get(path.name))
        harmonised, fates = harmonise(path.name, statistics, panel, request.settings.min_info, progress)
        studies.append(harmonised)
        record.matching.append(Matching(path.name, statistics.lines, statistics.variants.locus, fates))
        record.facts.append(
            ("Statistics", f"{path.name}: {len(harmonised.snps):,} of {len(fates):,} rows used")
        )
        record.notes += [
            f"{path.name}: the column “{statistics.effect_column}” was taken as the effect allele.",
            *statistics.left_out,
        ]
    met = meta_analysis(studies)
    order = np.argsort(panel.variants.locus[met.snps], kind="stable")
    snps, beta, se, sizes = met.snps[order], met.beta[order], met.se[order], met.size[order]
    if request.settings.sample_size:
        sizes = np.full(len(snps), request.settings.sample_size)
    own = _same_people(panel, snps, se, progress)
    if np.isnan(sizes).all():
        # 1/(2p(1 - p) SE²) is a quarter of a balanced case-control study's size.
        p = frequencies(panel, snps, progress)
        sizes = np.full(len(snps), len(panel) if own else 4 * np.median(1 / (2 * p * (1 - p) * se**2)))
        record.notes.append(
            "The statistics give no study size, so it was estimated from the standard errors."
        )
    size = float(np.nanmedian(sizes))
    # With this in place of the SE, z/√N is the SNP's correlation with the trait, and joint effects are exact.
    se = np.sqrt(se**2 + beta**2 / np.nan_to_num(sizes, nan=size).clip(10))
    evidence = Evidence((beta / se).astype(np.float32), se.astype(np.float32))
    return snps, evidence, met.quality[order], size, own or 0.9 < len(panel) / size < 1.1


def _same_people(panel: Cohort, snps: Index, se: Floats, progress: Progress) -> bool:
    """In a linear model a SNP's SE goes as one over its SD in the study, which no other people share exactly."""
    step = -(-len(snps) // 200)
    logs = np.log(panel.read(snps[::step], progress).std(axis=1).clip(1e-3) * se[::step])
    return bool(len(logs) >= 10 and np.median(np.abs(logs - np.median(logs))) < 0.0015)


def _score(
    request: Request,
    method: str,
    found: Weights,
    people: Cohort,
    who: str,
    genome: Build | None,
    progress: Progress,
) -> Score | None:
    """With the mean and SD, and the allele frequencies, of these people."""
    kept = found.weights != 0
    snps, weights = found.snps[kept], found.weights[kept].astype(float)
    sums = people.sums(snps, weights, progress)
    if not sums.std() > 0:
        return None
    reference = Reference(
        population=population_name(request.population) or GENERAL,
        mean=sums.mean(),
        sd=sums.std(ddof=1),
        source=f"{len(people):,} {who} of {people.path.name}",
    )
    name = request.name.strip() or re.split(r"\.", (request.sumstats or [people.path])[0].name)[0]
    values = ", ".join(f"{key} = {value:g}" for key, value in found.best.spelled.items())
    info = ScoreInfo(
        id=name if request.name.strip() and len(request.methods) == 1 else f"{name}_{method}",
        trait=request.trait,
        build=genome,
        variants=len(snps),
        citation=f"Built in EmbryoGUI by {METHODS[method]} ({values}; seed {request.settings.seed})",
        references=(reference,),
    )
    v = people.variants.at(snps)
    used = {
        code: v.words[code]
        for code in np.concatenate([v.name, v.effect, v.other]).tolist()
        if code in v.words
    }
    return Score(
        info, v.locus, v.name, v.effect, v.other, weights, frequencies(people, snps, progress), words=used
    )
