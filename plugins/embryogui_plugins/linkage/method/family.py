"""Linkage from start to end: the checks, the model and the calls, for each of a case's conditions."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from embryogui.case import PARENTS, Condition, Message, Parent, having
from embryogui.haplotyping.flags import flag_of, parents_flags
from embryogui.haplotyping.groups import Group, embryos_group, form_groups
from embryogui.haplotyping.loading import Loaded
from embryogui.haplotyping.messages import UNUSED_WITHHELD
from embryogui.haplotyping.region import LONG_READS, FittedRegion, fit_region
from embryogui.haplotyping.str_haplotypes import str_haplotypes
from embryogui.haplotyping.survey import Survey, survey
from embryogui.inheritance import GRANDPARENTS, KIN
from embryogui.progress import Progress
from embryogui_plugins.linkage import messages
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.method.embryo_calls import Caller, each_once
from embryogui_plugins.linkage.method.evidence import evidence_of
from embryogui_plugins.linkage.method.family_messages import (
    family_messages,
    gene_messages,
    sex_messages,
)
from embryogui_plugins.linkage.method.origin import check_parents_reads
from embryogui_plugins.linkage.method.phase import phase_of
from embryogui_plugins.linkage.method.request import passed_over
from embryogui_plugins.linkage.method.variant_sites import SolvedSite, solve_sites
from embryogui_plugins.linkage.results import (
    Comparison,
    ConditionResult,
    EmbryoCall,
    Result,
    SampleCheck,
)

_SOURCES_OF_PHASE = {
    "children": ("child",),
    "grandparents": tuple(GRANDPARENTS),
    "other relatives": tuple(KIN),
    "sperm": ("sperm",),
    "polar bodies": ("polar_body_1", "polar_body_2"),
    "long reads": (LONG_READS,),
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
    return Result(
        build=loaded.build,
        conditions=tuple(results),
        other_chromosomes=surveyed.chromosomes,
        unused=passed_over(inputs) | loaded.family.unused,
        uncompared=loaded.family.uncompared,
    )


@dataclass(frozen=True)
class _Study:
    condition: Condition
    inputs: Inputs
    loaded: Loaded
    survey: Survey

    def _solve(
        self, progress: Progress, without: Collection[str] = ()
    ) -> tuple[FittedRegion, dict[str, Group], dict[Parent, SolvedSite]]:
        region = fit_region(self.condition, self.loaded, self.survey, progress, without)
        groups = form_groups(region, self.survey, progress)
        for embryo in self.inputs.embryos:
            self._add_file_warnings(embryo.id, groups)
        return region, groups, solve_sites(self.condition, self.inputs, self.loaded, region, groups, progress)

    def _add_file_warnings(self, embryo: str, groups: dict[str, Group]) -> None:
        group = embryos_group(embryo, groups, self.loaded.family)
        excluded = self.inputs.tubes_with_exclusions
        for tube in self.inputs.tubes:
            if group.members and tube.subject == embryo and tube.id in excluded:
                group.notes.append(messages.SAMPLE_EXCLUDED(tube=tube.named))

    def _family_flags(self, region: FittedRegion) -> list[Message]:
        return [*self.loaded.family.warnings.get(None, []), *parents_flags(region, self.survey)]

    def _calls(
        self, region: FittedRegion, groups: dict[str, Group], sites: dict[Parent, SolvedSite]
    ) -> tuple[EmbryoCall, ...]:
        stops = having("stop", gene_messages(self.condition, self.loaded.build))
        caller = Caller(
            self.condition,
            self.inputs.settings,
            region,
            sites,
            self._family_flags(region),
            stops,
            self.loaded.strs.with_y,
        )
        return tuple(caller.call(embryo, groups[embryo.id]) for embryo in self.inputs.embryos)

    def result(self, progress: Progress) -> ConditionResult:
        settings, roles = self.inputs.settings, {tube.role for tube in self.loaded.family.tubes}
        phased = [LONG_READS] if self.loaded.family.parents_files else []
        compared = [name for name, own in _SOURCES_OF_PHASE.items() if set(own) & {*roles, *phased}]
        compared = compared if settings.compare and self.inputs.embryos else []
        share = 1 / (1 + len(compared))
        region, groups, sites = self._solve(progress.part(0, share))
        phases = tuple(phase_of(region, site, groups, settings.min_markers) for site in sites.values())
        flags = self._family_flags(region)
        notes = [*flags, *gene_messages(self.condition, self.loaded.build)]
        # What else could be said of the family would rest on the very thing that stopped it.
        stopped = bool(having("stop", notes))
        if not stopped:
            notes += family_messages(self.condition, self.inputs, region, sites, groups)
            notes += sex_messages(self.condition, self.inputs, region)
            notes += region.notes
        if not self.survey.chromosomes and any(
            each.trouble == "not_this_family" for each in region.assessments
        ):
            notes.append(messages.ONE_REGION())
        notes += self.loaded.strs.notes
        if self.loaded.family.uncompared:
            notes.append(messages.FILES_UNCHECKED())
        embryos = self._calls(region, groups, sites)
        return ConditionResult(
            condition=self.condition.id,
            window=(region.window.start, region.window.end),
            embryos=embryos,
            unused=self._unused(region, groups, embryos, stopped),
            x_chromosome=region.model.x_chromosome,
            bad_blocks=region.bad_blocks,
            phases=phases,
            samples=tuple(_sample_checks(region)),
            notes=each_once(notes),
            evidence=evidence_of(region, sites, self.loaded.build, progress),
            strs=str_haplotypes(
                region, {parent: site.locus.phase(parent)[0] for parent, site in sites.items()}
            ),
            comparisons=tuple(
                Comparison(
                    without=name,
                    embryos=self._calls(
                        *self._solve(progress.part(n * share, (n + 1) * share), _SOURCES_OF_PHASE[name])
                    ),
                )
                for n, name in enumerate(compared, 1)
                if LONG_READS not in _SOURCES_OF_PHASE[name] or region.read_phases
            ),
        )

    def _unused(
        self, region: FittedRegion, groups: dict[str, Group], embryos: tuple[EmbryoCall, ...], stopped: bool
    ) -> dict[str, Message]:
        """Why each tube that was read has no part in the result, by id."""
        no_result = {
            embryo.embryo
            for embryo in embryos
            if embryo.status == "inconclusive" and having("stop", embryo.messages)
        }
        used = {number for group in groups.values() for number in group.members}
        surplus = {number for group in groups.values() for number in group.surplus}
        reasons = {
            tube.id: messages.UNUSED_ON_X() for tube in self.loaded.family.tubes if tube not in region.tubes
        }
        for number, tube in enumerate(region.tubes):
            if stopped or tube.subject in no_result:
                reasons[tube.id] = UNUSED_WITHHELD()
            elif number in surplus:
                reasons[tube.id] = messages.UNUSED_TOO_MANY()
            elif number not in used and tube.role not in PARENTS:
                reasons[tube.id] = UNUSED_WITHHELD()
        return reasons


def _sample_checks(region: FittedRegion) -> Iterator[SampleCheck]:
    for tube, assessment in zip(region.tubes, region.assessments, strict=True):
        yield SampleCheck(
            tube=tube.id,
            call_rate=assessment.quality.call_rate,
            depth=assessment.quality.depth,
            dropout=assessment.noise.total_dropout if len(assessment.best.composition.copies) > 1 else None,
            false_alleles=None if assessment.quality.by_repeats else assessment.noise.false_alleles,
            mendelian_errors=assessment.quality.mendelian_errors,
            flag=flag_of(assessment, tube),
        )
