"""Standardising a score in a reference cohort that the user supplies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from embryogui.case import DataFile
from embryogui.errors import InputError
from embryogui.formats import Source
from embryogui.progress import Progress
from embryogui.tables import Table, read_table
from embryogui_plugins.prs.inputs import Subject
from embryogui_plugins.prs.risk.percentiles import MIN_COVERED
from embryogui_plugins.prs.scores.files import population_name
from embryogui_plugins.prs.scores.score import Floats, Reference, Score

BY_COMPONENTS, WHOLE_COHORT = "By principal components", "Reference cohort"
MIN_PEOPLE, COMPONENTS = 50, 4
_SAMPLE = ("iid", "sample", "sample id", "id", "name")
_SUM = ("sum", "score1 sum", "score", "prs")
_POPULATION = ("superpop", "super population", "ancestry", "population", "pop")


def _people(path: Path) -> tuple[Table, list[str]]:
    table = read_table(path, (*_SAMPLE, *_SUM, *_POPULATION, "pc1"))
    return table, table.texts(table.require(*_SAMPLE))


def read_components(path: Path) -> dict[str, tuple[float, ...]]:
    """Each sample's first principal components, from the columns PC1, PC2 and so on."""
    table, names = _people(path)
    table.require("PC1", "PC1_AVG")
    return _components(table, names)


def _components(table: Table, names: Sequence[str]) -> dict[str, tuple[float, ...]]:
    columns = [table.find(f"pc{number}", f"pc{number} avg") for number in range(1, COMPONENTS + 1)]
    values = np.array([table.numbers(column) for column in columns if column]).T.tolist()
    return {name: tuple(row) for name, row in zip(names, values, strict=False) if not np.isnan(row).any()}


def with_cohort(
    score: Score, genotypes: DataFile | None, tables: Sequence[Path], progress: Progress
) -> Score:
    """The score with the cohort's means and SDs, by population and by principal components where the
    ``tables`` give those. The sums come from the ``genotypes``, or else from a table."""
    sums: dict[str, float] = {}
    populations: dict[str, str] = {}
    components: dict[str, tuple[float, ...]] = {}
    if genotypes:
        score, sums = _scored(score, genotypes, progress)
    for path in tables:
        table, names = _people(path)
        components |= _components(table, names)
        if column := table.find(*_POPULATION):
            populations |= {
                n: population_name(p) for n, p in zip(names, table.texts(column), strict=True) if p
            }
        if not genotypes and (column := table.find(*_SUM)):
            ids = table.texts(table.find("pgs"))
            own = [each.startswith(score.info.id) or len(set(ids[:1] + ids[-1:])) == 1 for each in ids]
            rows = zip(names, table.numbers(column).tolist(), own, strict=True)
            sums |= {name: value for name, value, wanted in rows if wanted and value == value}
    # A table that describes the cohort also says who is in it.
    members = [name for name in sums if name in (components or populations or sums)]
    if len(members) < MIN_PEOPLE:
        raise InputError(
            f"A reference cohort needs the genotypes or the sums of at least {MIN_PEOPLE} people, "
            f"and these files give {len(members)}."
        )
    source = f"{(genotypes.name if genotypes else tables[0].name)}"
    groups: dict[str, list[str]] = {WHOLE_COHORT: members}
    for name in filter(populations.__contains__, members):
        groups.setdefault(populations[name], []).append(name)
    references = [
        _reference(population, np.array([sums[name] for name in names]), None, source)
        for population, names in groups.items()
        if len(names) >= MIN_PEOPLE
    ]
    if components:
        values, places = np.array([sums[n] for n in members]), np.array([components[n] for n in members])
        references.append(_reference(BY_COMPONENTS, values, places, source))
    return score.with_info(references=_merged(references, score.info.references, keep=genotypes is None))


def _merged(new: Sequence[Reference], old: Sequence[Reference], keep: bool) -> list[Reference]:
    known: Mapping[str, Reference] = {each.population: each for each in old}
    found = [each.replace(odds_ratio=known.get(each.population, each).odds_ratio) for each in new]
    return found + [each for each in old if keep and all(each.population != n.population for n in new)]


def _reference(population: str, sums: Floats, components: Floats | None, source: str) -> Reference:
    design = np.column_stack([np.ones(len(sums)), *([] if components is None else components.T)])
    fit = np.linalg.lstsq(design, sums)[0]
    sd = float((sums - design @ fit).std(ddof=design.shape[1]))
    if not sd > 1e-12:
        raise InputError(f"Everyone in {source} has the same score, so it cannot be a reference.")
    source = f"{len(sums):,} people in {source}"
    return Reference(population=population, mean=fit[0], sd=sd, slopes=tuple(fit[1:]), source=source)


def _scored(score: Score, file: DataFile, progress: Progress) -> tuple[Score, dict[str, float]]:
    """The cohort's frequencies fill missing sites from now on, and rows that it lacks leave the score: its
    mean says nothing of them."""
    from embryogui_plugins.prs.scoring.matching import SUM
    from embryogui_plugins.prs.scoring.people import Options, score_genomes
    from embryogui_plugins.prs.scoring.sums import Genome, row_variances

    genomes = [Genome((Source.of(file, name),)) for name in file.samples]
    options = Options(file.build, "missing", count_alleles=True)
    counted = score_genomes([score], genomes, options, progress.part(0, 0.5))[0][0].frequency
    assert counted is not None
    rows, variances = ~np.isnan(counted), row_variances(score, score.frequency)
    if (covered := variances[rows].sum() / variances.sum()) < MIN_COVERED:
        raise InputError(
            f"{file.name} covers {covered:.0%} of the variance of {score.info.id}, and a reference cohort "
            f"must cover {MIN_COVERED:.0%}."
        )
    arrays: dict[str, Any] = {
        name: value[rows] for name, value in vars(score).items() if isinstance(value, np.ndarray)
    }
    arrays["frequency"] = counted[rows]
    kept = replace(score, **arrays, frequencies={})
    note = [f"{(~rows).sum():,} variants that the reference cohort lacks were left out."] * int(
        not rows.all()
    )
    kept = kept.with_info(variants=len(kept), notes=(*score.info.notes, *note))
    (tallies,) = score_genomes([kept], genomes, options, progress.part(0.5, 1))
    return kept, {name: float(tally.totals[SUM]) for name, tally in zip(file.samples, tallies, strict=True)}


def components_of(path: Path, subjects: Sequence[Subject]) -> dict[str, tuple[float, ...]]:
    """Each person's principal components by their id. The table names their samples; embryos need none."""
    known, found = read_components(path), {}
    for subject in subjects:
        names = [each.name for tube in subject.tubes for each in tube.samples if each.name in known]
        if names:
            found[subject.id] = known[names[0]]
        elif subject.role not in ("embryo", "child") and "grand" not in subject.role:
            raise InputError(
                f"{path.name} has no principal components for {subject.tubes[0].samples[0].name}."
            )
    return found
