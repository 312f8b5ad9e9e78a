"""Reading what linkage needs of the files: around each variant, and a little of every other chromosome."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from embryogui.case import CHROMOSOMES, Build, Condition, Variant
from embryogui.errors import InputError
from embryogui.formats import Genotypes, Source, Target, read_genotypes
from embryogui.genome import CENTROMERES, LENGTHS, Region, agreed_build, inherited_together
from embryogui.progress import Progress
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.inputs import Inputs, Tube


@dataclass(frozen=True)
class Loaded:
    """A row for each of the ``tubes``. ``direct`` has a site for each of the ``targets``."""

    build: Build
    tubes: tuple[Tube, ...]
    sites: Genotypes
    targets: tuple[Target, ...]
    direct: Genotypes
    survey: tuple[Region, ...] = ()


def target_of(variant: Variant) -> Target:
    return Target(variant.chrom, variant.position, variant.ref, variant.alt)


def around(condition: Condition, reach: float, build: Build) -> Region:
    """The variants' surroundings, which stop at the edge of a pseudoautosomal region."""
    first, last = (pick(variant.position for variant in condition.variants) for pick in (min, max))
    if last > LENGTHS[build][condition.chrom]:
        raise InputError(f"{condition.chrom}:{last:,} lies beyond the end of that chromosome in {build}.")
    whole = inherited_together(condition.chrom, first, build)
    if last - first > parameters.MAX_APART or last > whole.end:
        raise InputError(
            f"The two variants lie {(last - first) / 1e6:.1f} Mb apart, so they are not in one gene. "
            "Check their positions, or add them as two conditions."
        )
    return Region(condition.chrom, max(whole.start, int(first - reach)), min(whole.end, int(last + reach)))


def used_tubes(inputs: Inputs) -> tuple[Tube, ...]:
    """Less those that the user excluded, and the biopsies that a recorded resolution set aside."""
    excluded = {each.what for each in inputs.settings.excluded_samples}
    tubes = [tube for tube in inputs.tubes if tube.id not in excluded]
    accepted = {embryo.id: embryo.accepted_biopsy for embryo in inputs.embryos if embryo.accepted_biopsy}
    return tuple(t for t in tubes if t.role != "embryo" or accepted.get(t.subject, t.biopsy) == t.biopsy)


def load(inputs: Inputs, progress: Progress) -> Loaded:
    build = agreed_build(inputs.build, {file.name: file.build for file in inputs.files})
    tubes, files, settings = used_tubes(inputs), {file.id: file for file in inputs.files}, inputs.settings
    if not any(tube.role in ("father", "mother") for tube in tubes):
        raise InputError("Linkage needs the sample of at least one parent, and both are excluded.")
    sources = [Source(Path(files[tube.file].path), files[tube.file].kind, tube.name) for tube in tubes]
    kinds = {source.kind for source in sources}
    reach = max(settings.window_mb * 1e6, 0 if "alignments" in kinds else parameters.CHECK_REACH)
    tested = {condition.chrom for condition in inputs.conditions}
    survey = _survey(build, min(parameters.SURVEY_WIDTHS[kind] for kind in kinds), tested)
    regions = _merged([*(around(condition, reach, build) for condition in inputs.conditions), *survey])
    targets = tuple(dict.fromkeys(target_of(v) for c in inputs.conditions for v in c.variants if v.ref))
    fasta = Path(settings.reference) if settings.reference else None
    sites, direct = read_genotypes(sources, regions, targets, fasta, progress)
    return Loaded(build, tubes, sites, targets, direct, survey)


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
