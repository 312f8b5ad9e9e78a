"""Reading what linkage needs of the files: around each variant, and a little of every other chromosome."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from embryogui.case import CHROMOSOMES, PARENTS, ROLE_NAMES, Build, Condition, Message, Tube, Variant
from embryogui.errors import InputError
from embryogui.formats import NO_CALL, UNLISTED, Genotypes, Source, Target, read_tubes, within
from embryogui.genome import CENTROMERES, LENGTHS, Region, agreed_build, inherited_together
from embryogui.progress import Progress
from embryogui_plugins.linkage import messages, parameters
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.method.flanks import informative_flanks
from embryogui_plugins.linkage.method.merging import Merged, members_of, merge


@dataclass(frozen=True)
class Loaded:
    """The ``family``'s direct reads have a site for each of the ``targets``."""

    build: Build
    family: Merged
    targets: tuple[Target, ...]
    survey: tuple[Region, ...] = ()


def target_of(variant: Variant) -> Target:
    return Target(variant.chrom, variant.position, variant.ref, variant.alt)


def variant_reads(variant: Variant, loaded: Loaded) -> Genotypes:
    if not variant.ref:
        return Genotypes.empty(len(loaded.family.tubes), [0])
    reads = loaded.family.direct.sites([loaded.targets.index(target_of(variant))])
    reads.call[reads.call == UNLISTED] = NO_CALL
    return reads


def span_of(condition: Condition) -> tuple[int, int]:
    return min(each.position for each in condition.variants), max(each.last for each in condition.variants)


def around(condition: Condition, reach: float, build: Build) -> Region:
    """The variants' surroundings, which stop at the edge of a pseudoautosomal region."""
    first, last = span_of(condition)
    if last > LENGTHS[build][condition.chrom]:
        raise InputError(f"{condition.chrom}:{last:,} lies beyond the end of that chromosome in {build}.")
    whole = inherited_together(condition.chrom, first, build)
    apart = max(variant.position for variant in condition.variants) - first
    if apart > parameters.MAX_APART or first + apart > whole.end:
        raise InputError(
            f"The two variants lie {apart / 1e6:.1f} Mb apart, so they are not in one gene. "
            "Check their positions, or add them as two conditions."
        )
    return Region(condition.chrom, max(whole.start, int(first - reach)), min(whole.end, int(last + reach)))


def passed_over(inputs: Inputs) -> dict[str, Message]:
    """The samples that are not read at all, by id."""
    excluded = {each.what for each in inputs.settings.excluded_samples}
    reasons = {}
    for tube in inputs.tubes:
        for sample in tube.samples:
            if sample.id in excluded:
                reasons[sample.id] = messages.UNUSED_EXCLUDED()
            elif tube.role == "relative":
                reasons[sample.id] = messages.UNUSED_RELATIVE()
    return reasons


def used_tubes(inputs: Inputs) -> tuple[Tube, ...]:
    """With only the samples to be read, in an order that the case's own does not change."""
    skipped = passed_over(inputs)
    tubes = []
    for tube in inputs.tubes:
        if samples := [sample for sample in tube.samples if sample.id not in skipped]:
            tubes.append(tube.replace(samples=samples))
    roles = list(ROLE_NAMES)
    return tuple(sorted(tubes, key=lambda tube: (roles.index(tube.role), tube.samples[0].name, tube.id)))


def targets_of(inputs: Inputs) -> tuple[Target, ...]:
    variants = [variant for condition in inputs.conditions for variant in condition.variants if variant.ref]
    return tuple(dict.fromkeys(map(target_of, variants)))


def load(inputs: Inputs, progress: Progress) -> Loaded:
    build = agreed_build(inputs.build, {file.name: file.build for file in inputs.files})
    tubes = used_tubes(inputs)
    if not any(tube.role in PARENTS for tube in tubes):
        raise InputError("Linkage needs the sample of at least one parent, and both are excluded.")
    reach = inputs.settings.window_mb * 1e6
    loaded = _read(inputs, build, tubes, reach, progress)
    aligned = any(file.kind == "alignments" for file in inputs.files)
    if aligned and any(_needs_more(condition, loaded, reach) for condition in inputs.conditions):
        return _read(inputs, build, tubes, parameters.WIDENED_READS, progress)
    return loaded


def _needs_more(condition: Condition, loaded: Loaded, reach: float) -> bool:
    """Whether a flank has too few markers, on a side where aligned reads could be counted further."""
    near, far = (around(condition, each, loaded.build) for each in (reach, parameters.WIDENED_READS))
    sites = loaded.family.sites.sites(within(loaded.family.sites.locus, [far]))
    members = members_of(loaded.family.tubes)
    for variant in condition.variants:
        before, after = informative_flanks(variant, span_of(condition), sites, members)
        if len(before) < parameters.FLANK_MARKERS and far.start < near.start:
            return True
        if len(after) < parameters.FLANK_MARKERS and far.end > near.end:
            return True
    return False


def _read(inputs: Inputs, build: Build, tubes: tuple[Tube, ...], reach: float, progress: Progress) -> Loaded:
    files = {file.id: file for file in inputs.files}
    sources = [[Source.of(files[each.file], each.name) for each in tube.samples] for tube in tubes]
    # Alignments beside a tube's other file are counted where they would be alone, and do not narrow the rest.
    kinds = {source.kind for own in sources for source in own if source.kind != "alignments"}
    if any(all(source.kind == "alignments" for source in own) for own in sources):
        kinds.add("alignments")
    regions, survey = _regions(inputs, build, kinds, reach)
    read_regions, _ = _regions(inputs, build, {"alignments"}, reach)
    targets = targets_of(inputs)
    fasta = Path(inputs.reference.path) if inputs.reference else None
    sites, direct = read_tubes(sources, regions, targets, fasta, progress.part(0, 0.9), read_regions)
    return Loaded(build, merge(inputs, tubes, sites, direct, build, progress.part(0.9, 1)), targets, survey)


def _regions(
    inputs: Inputs, build: Build, kinds: set[str], reach: float
) -> tuple[list[Region], tuple[Region, ...]]:
    """All that is read of files of these kinds, and the part of it that is on other chromosomes."""
    if "alignments" not in kinds:
        reach = max(reach, parameters.CHECK_REACH)
    tested = {condition.chrom for condition in inputs.conditions}
    survey = _survey(build, min(parameters.SURVEY_WIDTHS[kind] for kind in kinds), tested)
    return _merged([*(around(condition, reach, build) for condition in inputs.conditions), *survey]), survey


def _survey(build: Build, width: int, tested: set[str]) -> tuple[Region, ...]:
    """The middle of each other chromosome's long arm."""
    middles = {
        chrom: (CENTROMERES[build][chrom][1] + LENGTHS[build][chrom]) // 2 for chrom in CHROMOSOMES[:-1]
    }
    return tuple(Region(c, at - width // 2, at + width // 2) for c, at in middles.items() if c not in tested)


def _merged(regions: Iterable[Region]) -> list[Region]:
    merged: list[Region] = []
    for region in sorted(regions):
        if merged and merged[-1].chrom == region.chrom and region.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, region.end))
        else:
            merged.append(region)
    return merged
