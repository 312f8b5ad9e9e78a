"""Linkage from start to end: the checks, the model and the calls, for each of a case's conditions."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from embryogui.case import PARENTS, Condition, Parent
from embryogui.progress import Progress
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.method.embryo_calls import Caller
from embryogui_plugins.linkage.method.evidence import evidence_of
from embryogui_plugins.linkage.method.groups import Group, form_groups
from embryogui_plugins.linkage.method.loading import Loaded
from embryogui_plugins.linkage.method.phase import family_notes, phase_of
from embryogui_plugins.linkage.method.region import FittedRegion, fit_region
from embryogui_plugins.linkage.method.survey import Survey, survey
from embryogui_plugins.linkage.method.variant_sites import SolvedSite, check_parents_reads, solve_sites
from embryogui_plugins.linkage.remarks import flag_of, remark
from embryogui_plugins.linkage.results import (
    Comparison,
    ConditionResult,
    EmbryoCall,
    Remark,
    Result,
    SampleCheck,
)

_SOURCES_OF_PHASE = {
    "children": ("child",),
    "grandparents": tuple(f"{side}_grand{who}" for side in ("paternal", "maternal") for who in PARENTS),
    "sperm": ("sperm",),
    "polar bodies": ("polar_body_1", "polar_body_2"),
}


def analyse(inputs: Inputs, loaded: Loaded, progress: Progress) -> Result:
    for condition in inputs.conditions:
        check_parents_reads(condition, loaded)
    progress.step(0, "Checking the samples")
    surveyed, count = survey(loaded, progress.part(0, 0.3)), len(inputs.conditions)
    results = []
    for number, condition in enumerate(inputs.conditions):
        part = progress.part(0.3 + 0.7 * number / count, 0.3 + 0.7 * (number + 1) / count)
        part.step(0, "Finding the haplotypes")
        results.append(_Study(condition, inputs, loaded, surveyed).result(part))
    return Result(build=loaded.build, conditions=tuple(results), other_chromosomes=surveyed.chromosomes)


@dataclass(frozen=True)
class _Study:
    condition: Condition
    inputs: Inputs
    loaded: Loaded
    survey: Survey

    def _solve(
        self, progress: Progress, without: Collection[str] = ()
    ) -> tuple[FittedRegion, dict[str, Group], dict[Parent, SolvedSite]]:
        region = fit_region(self.condition, self.loaded, self.inputs.settings, self.survey, progress, without)
        groups = form_groups(region, self.survey, progress)
        return region, groups, solve_sites(self.condition, self.inputs, self.loaded, region, groups, progress)

    def _calls(
        self, region: FittedRegion, groups: dict[str, Group], sites: dict[Parent, SolvedSite]
    ) -> tuple[EmbryoCall, ...]:
        caller = Caller(
            self.condition, self.inputs.settings, region, sites, list(self._parents_flags(region))
        )
        calls = []
        for embryo in self.inputs.embryos:
            if (group := groups.get(embryo.id)) is None:
                (group := Group(embryo.id, [])).withhold(remark("excluded", "None of its samples was used."))
            calls.append(caller.call(embryo, group))
        return tuple(calls)

    def result(self, progress: Progress) -> ConditionResult:
        settings, roles = self.inputs.settings, {tube.role for tube in self.loaded.tubes}
        compared = [name for name, own in _SOURCES_OF_PHASE.items() if roles & set(own)]
        compared = compared if settings.compare and self.inputs.embryos else []
        share = 1 / (1 + len(compared))
        region, groups, sites = self._solve(progress.part(0, share))
        phases = tuple(phase_of(region, site, groups, settings.min_markers) for site in sites.values())
        notes = [
            *self._parents_flags(region),
            *self._relatives_notes(region, groups),
            *family_notes(self.condition, self.inputs, self.loaded.build, region, sites, groups),
        ]
        return ConditionResult(
            condition=self.condition.id,
            window=(region.window.start, region.window.end),
            embryos=self._calls(region, groups, sites),
            phases=phases,
            samples=tuple(_sample_checks(region)),
            notes=tuple(dict.fromkeys(notes)),
            evidence=evidence_of(region, sites, self.loaded.build, progress),
            comparisons=tuple(
                Comparison(
                    without=name,
                    embryos=self._calls(
                        *self._solve(progress.part(n * share, (n + 1) * share), _SOURCES_OF_PHASE[name])
                    ),
                )
                for n, name in enumerate(compared, 1)
            ),
        )

    def _parents_flags(self, region: FittedRegion) -> Iterator[Remark]:
        if self.survey.parents_exchanged:
            yield remark(
                "parent_mismatch",
                "The father's sample is female and the mother's is male: they seem exchanged.",
            )
        for tube, assessment in zip(region.tubes, region.assessments, strict=True):
            if tube.role in PARENTS and assessment.trouble == "not_this_family":
                text = (
                    f"The {tube.role}'s sample does not fit the rest of the family. Check that tube's label."
                )
                yield remark("parent_mismatch", text)

    def _relatives_notes(self, region: FittedRegion, groups: dict[str, Group]) -> Iterator[Remark]:
        offspring = []
        for tube, assessment in zip(region.tubes, region.assessments, strict=True):
            flag = flag_of(assessment, tube.label)
            if flag and not tube.of_embryo and not (tube.role in PARENTS and flag.name == "not_this_family"):
                yield flag.replace(text=f"{flag.text} It was not used.")
            if tube.role in ("child", "embryo") and assessment.trouble != "failed_amplification":
                offspring.append(assessment.best.detail)
        for parent in PARENTS:
            if set(offspring) == {f"not the {parent}'s"} and not any(self._parents_flags(region)):
                text = f"No child or embryo fits the {parent}'s sample, so that tube may be the wrong one."
                yield remark("parent_mismatch", text)
        embryos = {embryo.id for embryo in self.inputs.embryos}
        yield from (flag for name, group in groups.items() if name not in embryos for flag in group.flags)


def _sample_checks(region: FittedRegion) -> Iterator[SampleCheck]:
    for tube, assessment in zip(region.tubes, region.assessments, strict=True):
        yield SampleCheck(
            tube=tube.id,
            call_rate=assessment.quality.call_rate,
            depth=assessment.quality.depth,
            dropout=assessment.noise.total_dropout if len(assessment.best.composition.copies) > 1 else None,
            false_alleles=assessment.noise.false_alleles,
            mendelian_errors=assessment.quality.mendelian_errors,
            flag=flag_of(assessment, tube.label),
        )
