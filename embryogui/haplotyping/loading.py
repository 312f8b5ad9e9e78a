"""Reading a family's files around each variant, and a little of every other chromosome."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from embryogui.case import (
    CHROMOSOMES,
    Build,
    Condition,
    DataFile,
    Tube,
    Variant,
)
from embryogui.errors import InputError
from embryogui.formats import NO_CALL, UNLISTED, Genotypes, Source, Target, loci, read_tubes, within
from embryogui.genome import CENTROMERES, CHROMOSOME_NUMBERS, LENGTHS, Region, inherited_together
from embryogui.haplotyping import messages, parameters
from embryogui.haplotyping.flanks import informative_flanks
from embryogui.haplotyping.merging import Merged, members_of, merge
from embryogui.haplotyping.str_checks import same_parents
from embryogui.haplotyping.strs import FamilyStrs, read_strs
from embryogui.inheritance import SimulatedFamily
from embryogui.progress import Progress


@dataclass(frozen=True)
class Request:
    """What is to be read. A place with no variant of its own, such as a gene, is given as a bare position.

    ``window_mb`` is on each side, and ``excluded_sites`` are written as ``1:45974001``.
    """

    build: Build
    conditions: Sequence[Condition]
    files: Sequence[DataFile]
    tubes: Sequence[Tube]
    reference: DataFile | None = None
    window_mb: float = parameters.WINDOW_MB
    excluded_sites: Sequence[str] = ()

    @property
    def targets(self) -> tuple[Target, ...]:
        variants = [variant for condition in self.conditions for variant in condition.variants if variant.ref]
        return tuple(dict.fromkeys(map(target_of, variants)))


@dataclass(frozen=True)
class Loaded:
    """The ``family``'s direct reads have a site for each of the request's targets."""

    request: Request
    family: Merged
    survey: tuple[Region, ...] = ()
    strs: FamilyStrs = field(default_factory=FamilyStrs)

    @property
    def build(self) -> Build:
        return self.request.build


def target_of(variant: Variant) -> Target:
    return Target(variant.chrom, variant.position, variant.ref, variant.alt)


def variant_reads(variant: Variant, loaded: Loaded) -> Genotypes:
    if not variant.ref:
        return Genotypes.empty(len(loaded.family.tubes), [0])
    reads = loaded.family.direct.sites([loaded.request.targets.index(target_of(variant))])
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


def load(request: Request, progress: Progress) -> Loaded:
    typed = {file.id for file in request.files if file.kind == "str"}
    if not any(sample.file in typed for tube in request.tubes for sample in tube.samples):
        return _load_snps(request, progress)
    tubes = [
        tube.replace(samples=own)
        for tube in request.tubes
        if (own := [sample for sample in tube.samples if sample.file not in typed])
    ]
    targets = [loci(CHROMOSOME_NUMBERS[each.chrom], each.position) for each in request.targets]
    snps = Loaded(request, Merged((), Genotypes.empty(0), Genotypes.empty(0, targets)))
    if tubes:
        snps = _load_snps(replace(request, tubes=tubes), progress)
    dropped = {tube.id for tube in tubes} - {tube.id for tube in snps.family.tubes}
    family = snps.family.with_tubes([tube for tube in request.tubes if tube.id not in dropped])
    near = [around(condition, parameters.STR_REACH, request.build) for condition in request.conditions]
    strs = read_strs(request.files, family.tubes, near, request.build)
    warnings = dict(family.warnings)
    if same_parents(strs.repeats, family.tubes):
        warnings[None] = [*warnings.get(None, []), messages.SAME_PARENTS()]
    return Loaded(
        request, replace(family, warnings=warnings, unused=family.unused | strs.unused), snps.survey, strs
    )


def _load_snps(request: Request, progress: Progress) -> Loaded:
    reach = request.window_mb * 1e6
    loaded = _read(request, reach, progress)
    aligned = any(file.kind == "alignments" for file in request.files)
    if aligned and any(_needs_more(condition, loaded, reach) for condition in request.conditions):
        return _read(request, parameters.WIDENED_READS, progress)
    return loaded


def load_simulated(request: Request, family: SimulatedFamily) -> Loaded:
    """With no file in between. The request's samples must be among the family's."""
    names = [tube.name for tube in family.tubes]
    rows = [names.index(sample.name) for tube in request.tubes for sample in tube.samples]
    sites = family.genotypes.samples(rows)
    direct = sites.sites([int((sites.position == target.position).argmax()) for target in request.targets])
    merged = merge(request.files, request.tubes, sites, direct, request.build, Progress())
    return Loaded(request, merged, family.design.regions[1:])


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


def _read(request: Request, reach: float, progress: Progress) -> Loaded:
    files = {file.id: file for file in request.files}
    sources = [[Source.of(files[each.file], each.name) for each in tube.samples] for tube in request.tubes]
    # Alignments beside a tube's other file are counted where they would be alone, and do not narrow the rest.
    kinds = {source.kind for own in sources for source in own if source.kind != "alignments"}
    if any(all(source.kind == "alignments" for source in own) for own in sources):
        kinds.add("alignments")
    regions, survey = _regions(request, kinds, reach)
    read_regions, _ = _regions(request, {"alignments"}, reach)
    fasta = Path(request.reference.path) if request.reference else None
    sites, direct = read_tubes(sources, regions, request.targets, fasta, progress.part(0, 0.9), read_regions)
    merged = merge(request.files, request.tubes, sites, direct, request.build, progress.part(0.9, 1))
    return Loaded(request, merged, survey)


def _regions(request: Request, kinds: set[str], reach: float) -> tuple[list[Region], tuple[Region, ...]]:
    """All that is read of files of these kinds, and the part of it that is on other chromosomes."""
    if "alignments" not in kinds:
        reach = max(reach, parameters.CHECK_REACH)
    build = request.build
    tested = {condition.chrom for condition in request.conditions}
    survey = _survey(build, min(parameters.SURVEY_WIDTHS[kind] for kind in kinds), tested)
    return _merged([*(around(condition, reach, build) for condition in request.conditions), *survey]), survey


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
