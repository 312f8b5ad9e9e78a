"""The family model fitted around one condition's variants, with each sample's assessment."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from embryogui.case import PARENTS, Build, Condition, Message, Parent, Tube
from embryogui.formats import Genotypes, loci, within
from embryogui.genome import CHROMOSOME_NUMBERS, Region, is_pseudoautosomal
from embryogui.haplotyping import messages, parameters
from embryogui.haplotyping.descent import like_the_couples_child
from embryogui.haplotyping.loading import Loaded, around
from embryogui.haplotyping.long_reads import Obstacle, ReadPhase, read_phase
from embryogui.haplotyping.markers import choose_markers
from embryogui.haplotyping.merging import members_of
from embryogui.haplotyping.strs import on_free_sites
from embryogui.haplotyping.survey import Survey
from embryogui.inheritance import (
    ALLELES,
    Assessment,
    Chain,
    Inheritance,
    Member,
    Phasing,
    apply_assessments,
    chances_misread,
    check_family,
    expected_composition,
    repeat_loci,
)
from embryogui.progress import Progress

LONG_READS = "long_reads"


@dataclass(frozen=True)
class FittedRegion:
    """``tubes`` and ``assessments`` go by the model's members. ``sites`` has each variant's place in the model.

    For ``set_aside`` and ``bad_blocks``, see ``Markers``. ``long_reads`` has, for each carrier with a phased file, what
    it shows or why it shows nothing. Those that show something are the model's parts after its members, in turn.
    ``like_children`` are the relatives' tubes that fit as a child of the couple.
    """

    window: Region
    model: Inheritance
    tubes: tuple[Tube, ...]
    assessments: tuple[Assessment, ...]
    sites: dict[Parent, int]
    set_aside: NDArray[np.int64]
    bad_blocks: tuple[tuple[int, int], ...]
    long_reads: Mapping[Parent, ReadPhase | Obstacle] = field(default_factory=dict)
    like_children: tuple[Tube, ...] = ()

    @property
    def read_phases(self) -> dict[int, ReadPhase]:
        """By the number of each one's part in the model."""
        usable = (each for each in self.long_reads.values() if isinstance(each, ReadPhase))
        return dict(enumerate(usable, len(self.tubes)))

    @cached_property
    def positions(self) -> NDArray[np.int64]:
        return self.model.genotypes.position

    @cached_property
    def observed(self) -> NDArray[np.bool_]:
        observed = self.model.genotypes.observed[[member.row for member in self.model.members]]
        for number, repeats in self.model.repeats.of.items():
            observed[number, repeats.sites] = True
        return observed

    @cached_property
    def heterozygous(self) -> NDArray[np.floating]:
        """[site, (father only, mother only, both)]: the chance of each."""
        father, mother = (ALLELES[:, first] != ALLELES[:, first + 1] for first in (0, 2))
        kinds = np.array([father & ~mother, mother & ~father, father & mother], np.float32).T
        chances = self.model.site_chances()[:, :16] @ kinds
        chances[list(self.sites.values())] = 0
        for site, alleles in zip(self.model.repeats.sites, self.model.repeats.alleles, strict=True):
            # Two heterozygous parents hide each other's alleles only where they have the same two.
            fathers, mothers = (set(own.argmax(axis=1)) for own in alleles.candidates)
            if fathers != mothers:
                chances[site] = [*(chances[site, :2] + chances[site, 2]), 0]
        return np.asarray(chances)

    @cached_property
    def misread(self) -> list[float]:
        return chances_misread(self.model)

    @cached_property
    def unlinked(self) -> set[int]:
        """The parts that have no informative marker in common with the embryos, not even through other samples.

        That happens where some have only STRs and the rest only SNPs. Each lot then numbers a parent's haplotypes in
        its own way, and the two numberings must not be taken for one.
        """
        model, unlinked = self.model, set[int]()
        for parent in self.sites if model.repeats.data else ():
            telling = self.heterozygous[:, [PARENTS.index(parent), 2]].sum(axis=1) > parameters.INFORMATIVE
            lots: list[tuple[set[int], set[int]]] = []
            for number, part in enumerate(model.parts):
                seen = part.observations.with_data
                sites, members = set(seen[telling[seen]].tolist()), {number}
                follows = any(copy.parent == parent for copy in part.composition.followed)
                if sites and follows and number not in model.silent:
                    for other in [lot for lot in lots if lot[0] & sites]:
                        lots.remove(other)
                        sites, members = sites | other[0], members | other[1]
                    lots.append((sites, members))
            embryos = {number for number, tube in enumerate(self.tubes) if tube.of_embryo}
            lots.sort(key=lambda lot: (len(lot[1] & embryos), len(lot[1])))
            unlinked |= {number for _, members in lots[:-1] for number in members}
        return unlinked

    @property
    def notes(self) -> list[Message]:
        """On the whole family. An analysis must pass them on."""
        notes = []
        for number, tube in enumerate(self.tubes):
            if number in self.unlinked:
                notes.append(messages.NO_COMMON_MARKERS(tube=tube.named))
            elif tube in self.like_children and number not in self.model.silent:
                notes.append(messages.LIKE_THEIR_CHILD(tube=tube.named))
        return notes

    @property
    def parents_too_thin(self) -> bool:
        """Whether a deeper sample of one would make some sample's haplotypes surer."""
        followed = zip(self.misread, self.tubes, strict=False)
        return any(chance >= parameters.CLEARED for chance, tube in followed if tube.role not in PARENTS)

    def informative(self, parent: Parent) -> NDArray[np.bool_]:
        """Where this parent is heterozygous and the other is not, or is a donor of whom nothing is known."""
        if not set(PARENTS) <= {tube.role for tube in self.tubes}:
            return np.asarray(
                self.heterozygous[:, PARENTS.index(parent)] + self.heterozygous[:, 2] > parameters.INFORMATIVE
            )
        return self.heterozygous[:, PARENTS.index(parent)] > parameters.INFORMATIVE

    def markers(self, parent: Parent, members: Sequence[int] | None = None) -> tuple[int, int]:
        """The informative sites within 1 Mb on each flank; given members, those where one of them has data."""
        return self._on_flanks(self.informative(parent), parent, members)

    def has_markers(self, wanted: int, parent: Parent, members: Sequence[int] | None = None) -> bool:
        """Whether each flank has so many informative SNPs, or STRs in their place."""
        strs = np.isin(np.arange(len(self.positions)), self.model.repeats.sites) & self.informative(parent)
        more = (parameters.SNPS_IN_AN_STR - 1) * np.array(self._on_flanks(strs, parent, members))
        return bool(min(more + self.markers(parent, members)) >= wanted)

    def _on_flanks(
        self, usable: NDArray[np.bool_], parent: Parent, members: Sequence[int] | None
    ) -> tuple[int, int]:
        if members is not None:
            usable = usable & self.observed[list(members)].any(axis=0)
        offsets = self.positions[usable] - self.positions[self.sites[parent]]
        near = offsets[np.abs(offsets) <= parameters.FLANK]
        return int((near < 0).sum()), int((near > 0).sum())

    def has_flanks(self, parent: Parent) -> tuple[bool, bool]:
        """Whether the window has any informative site before the variant, and after it."""
        informative, site = self.informative(parent), self.sites[parent]
        return bool(informative[:site].any()), bool(informative[site:].any())

    def crosses_twice(self, number: int, parent: Parent, anywhere: bool = False) -> bool:
        """Whether a member's copy seems to cross over close to the variant on both sides, or twice ``anywhere``.

        That is far rarer than a stretch of bad data, or of reads from elsewhere in the genome.
        """
        at = self.positions[self.sites[parent]]
        meioses = [each for each in self.model.parts[number].composition.meioses if each.parent == parent]
        for meiosis in meioses:
            spans = [self.positions[list(each)] for each in self.model.crossovers(number, meiosis)]
            for first, second in pairwise(spans):
                close = second[0] - first[1] < parameters.DOUBLE_CROSSOVER
                if close and (anywhere or first[0] <= at <= second[1]):
                    return True
        return False

    def chance_of_stranger(self, embryo: str, parents: Sequence[Parent] = PARENTS) -> float:
        """The chance that its tube is a stranger's, so that nothing is known of this embryo.

        A few STRs can leave real doubt, too slight for a flag, that it has both haplotypes of one of these
        ``parents``. Its call then says as little, so that counts too.
        """
        own = [
            assessment.chance_of("not_this_family")
            + (assessment.chance_of_both_haplotypes(parents) if assessment.quality.by_repeats else 0)
            for tube, assessment in zip(self.tubes, self.assessments, strict=True)
            if tube.role == "embryo" and tube.subject == embryo
            if assessment.trouble != "failed_amplification"
        ]
        return min(own, default=0.0)

    def is_small(self, members: Sequence[int]) -> bool:
        """Whether these can be solved exactly, as one chain, in a moment."""
        return len(members) <= parameters.EXACT_SAMPLES and self.states(members) <= parameters.EXACT_STATES

    def states(self, members: Sequence[int]) -> int:
        return Chain([self.model.parts[number] for number in members], self.model.positions).states


def fit_region(
    condition: Condition,
    loaded: Loaded,
    survey: Survey,
    progress: Progress,
    without: Collection[str] = (),
    points: Sequence[int] = (),
    assessed: Sequence[Assessment] = (),
) -> FittedRegion:
    """``without`` names roles to leave out, or ``LONG_READS``. ``points`` are further positions at which the
    haplotypes are wanted.

    With what another fit of the same members has ``assessed``, they are not checked again, nor are long reads used.
    """
    build = loaded.build
    on_x = condition.chrom == "X" and not is_pseudoautosomal("X", condition.variants[0].position, build)
    members = [
        m
        for m in members_of(loaded.family.tubes)
        if m.role not in without and expected_composition(m.role, on_x)
    ]
    markers = choose_markers(condition, loaded, members)
    window = markers.window
    variants = {
        each.parent: loci(CHROMOSOME_NUMBERS[each.chrom], each.position) for each in condition.variants
    }
    blank = [*variants.values(), *loci(CHROMOSOME_NUMBERS[condition.chrom], np.array(points, np.int64))]
    # The variants' sites stay blank here: their reads are weighed afterwards, in ``locus``.
    repeats = on_free_sites(markers.repeats, [*(each.position for each in condition.variants), *points])
    strs = repeat_loci(repeats)
    sites = Genotypes.joined([Genotypes.empty(len(loaded.family.tubes), [*blank, *strs]), markers.sites])

    def model_of(region: Region, phasings: Sequence[Phasing] = ()) -> Inheritance:
        own = sites.sites(within(sites.locus, [region]) | np.isin(sites.locus, strs))
        return Inheritance(
            own, members, build, on_x, np.searchsorted(own.locus, blank).tolist(), phasings, repeats
        )

    assessments, checked = assessed, None
    long_reads: dict[Parent, ReadPhase | Obstacle] = {}
    if not assessed:
        checked = _to_check(condition, window, sites, members, build) if len(markers.sites) else window
        model = model_of(checked)
        counted = markers.every.sites(within(markers.every.locus, [checked]))
        assessments = check_family(model, progress.part(0, 0.9), survey.assessments, counted)
        for variant in condition.variants if LONG_READS not in without else ():
            one_copy = on_x and variant.parent == "father"
            if not one_copy and (read := read_phase(variant, loaded, window, markers.sites)):
                long_reads[variant.parent] = read.checked_by(model) if isinstance(read, ReadPhase) else read
    phasings = [each.phasing for each in long_reads.values() if isinstance(each, ReadPhase)]
    if checked != window or phasings:
        model = model_of(window, phasings)
        apply_assessments(model, assessments)
        model.fit(progress.part(0.9, 1), fit_noise=False)
    places = {
        parent: int(np.searchsorted(model.genotypes.locus, locus)) for parent, locus in variants.items()
    }
    tubes = tuple(loaded.family.tubes[member.row] for member in members)
    ends = [window.start, window.end, *(repeat.marker.position for repeat in repeats)]
    window = Region(window.chrom, min(ends), max(ends))
    return FittedRegion(
        window,
        model,
        tubes,
        tuple(assessments),
        places,
        markers.set_aside,
        markers.bad_blocks,
        long_reads,
        tuple(like_the_couples_child(loaded)),
    )


def _to_check(
    condition: Condition, window: Region, sites: Genotypes, members: Sequence[Member], build: Build
) -> Region:
    """Where the samples are checked: the window, or more where its data are sparse."""
    rows = [member.row for member in members if member.amplified] or [member.row for member in members]
    distance = np.abs(sites.position - min(variant.position for variant in condition.variants))
    order = np.argsort(distance)
    enough = np.searchsorted(
        np.median(sites.observed[rows][:, order].cumsum(axis=1), axis=0), parameters.SITES_TO_CHECK
    )
    wide = around(condition, float(distance[order[: enough + 1]].max()), build)
    wide = Region(wide.chrom, min(wide.start, window.start), max(wide.end, window.end))
    worth = (
        within(sites.locus, [wide]).sum() > parameters.WORTH_WIDENING * within(sites.locus, [window]).sum()
    )
    return wide if worth else window
