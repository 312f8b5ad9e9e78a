"""Giving a score the reference, odds ratios and hazard ratios that its validation measured."""

from __future__ import annotations

from typing import NamedTuple

from embryogui_plugins.prs.building.validating.measures import Estimate
from embryogui_plugins.prs.building.validating.results import NOT_STATED, Group, Performance, Validation
from embryogui_plugins.prs.scores.files import population_name
from embryogui_plugins.prs.scores.score import GENERAL, Reference, ScoreInfo
from embryogui_plugins.prs.scoring.reference_cohort import MIN_PEOPLE

# Of the score's variance. With less read, the cohort's SD is too small for someone who is read in full.
_LEAST_COVERED = 0.95
_MOST_RATIO = 20


class Adoption(NamedTuple):
    """A score's ``info`` with the new figures and ``before`` them, and in words what was taken and what was not."""

    before: ScoreInfo
    info: ScoreInfo
    words: list[str]

    @property
    def gains(self) -> bool:
        return self.info != self.before


def adopted(info: ScoreInfo, performance: Performance, validation: Validation) -> Adoption:
    if performance.trained_here:
        return Adoption(info, info, ["Nothing, as these may be the people whom it was trained on."])
    if (performance.covered or 0) < _LEAST_COVERED:
        return Adoption(
            info, info, [f"Nothing, as the genotypes cover under {_LEAST_COVERED:.0%} of the score."]
        )
    words: list[str] = []
    measured = _references(performance, validation, words)
    references = {each.population: each for each in info.references} | {
        each.population: each for each in measured
    }
    # The first serves where no ancestry is stated. One that has an odds ratio keeps that place.
    if measured and not (info.references and info.references[0].odds_ratio):
        references = {measured[0].population: measured[0]} | references
    ratios = {}
    for group in performance.carriers:
        gene, ratio = group.name.upper().replace(" ", ""), _sound(group.hazard_ratio)
        if gene == "CARRIERS":
            words.append("Carriers: nothing, as the table names no gene.")
        elif ratio:
            ratios[gene] = ratio
            words.append(f"{gene}: hazard ratio {ratio:.2f}.")
        else:
            words.append(f"{gene}: no hazard ratio, as it cannot be told from 1.")
    # A built score's first reference names the people whom it was trained on, which must not be forgotten.
    replaced = [each for each in info.references[:1] if each.source and references[each.population] != each]
    notes = [*info.notes, *(f"Its earlier reference was from {each.source}." for each in replaced)]
    if ratios:
        notes.append(
            f"The hazard ratio for {' and '.join(ratios)} is now from its validation in {validation.source}."
        )
    changed = info.replace(
        references=list(references.values()),
        hazard_ratios=info.hazard_ratios | ratios,
        notes=list(dict.fromkeys(notes)),
    )
    return Adoption(info, changed, words)


def _sound(ratio: Estimate | None) -> float | None:
    """A ratio whose interval holds 1 would rank embryos by noise."""
    if ratio is None or ratio.low <= 1 <= ratio.high or ratio.value > _MOST_RATIO:
        return None
    return round(ratio.value, 3)


def _references(performance: Performance, validation: Validation, words: list[str]) -> list[Reference]:
    """One for each ancestry, with the largest first. Ancestries are never pooled: their means differ."""
    if validation.only_carriers:
        words.append("No reference, as these people are carriers and not the population.")
        return []
    groups: dict[str, Group] = {each.name: each for each in performance.ancestries if each.name != NOT_STATED}
    if validation.ancestry:
        groups = {GENERAL if validation.ancestry == NOT_STATED else validation.ancestry: performance.overall}
    found = []
    for name, group in sorted(groups.items(), key=lambda pair: -pair[1].controls):
        population, ratio = population_name(name), _sound(group.odds_ratio)
        if group.controls < MIN_PEOPLE or not group.sd > 0:
            words.append(f"{population}: nothing, as a reference needs {MIN_PEOPLE} controls.")
            continue
        effect = f"odds ratio {ratio:.2f}" if ratio else "no odds ratio, as it cannot be told from 1"
        words.append(f"{population}: mean {group.mean:.4g}, SD {group.sd:.4g}, {effect}.")
        source = f"{group.controls:,} controls, validated in {validation.source}"
        found.append(
            Reference(population=population, mean=group.mean, sd=group.sd, odds_ratio=ratio, source=source)
        )
    return found
