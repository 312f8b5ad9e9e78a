"""Variants that have a name: checking it, finding their alleles in the files, and saying what was found."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from embryogui.case import GENOTYPE_KINDS, PARENTS, Build, Condition, Message, Variant
from embryogui.errors import InputError
from embryogui.formats import Source, agreed_bases, alleles_near, open_fasta
from embryogui.genome import (
    REPEAT_REACH,
    Context,
    Edit,
    Placed,
    Region,
    Spelling,
    agreed_build,
    assumed_transcript,
    named_places,
    spell,
)
from embryogui.haplotyping.loading import Loaded, variant_reads
from embryogui.haplotyping.merging import showing_variant
from embryogui.progress import Progress
from embryogui_plugins.linkage import messages
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.method.request import used_tubes
from embryogui_plugins.linkage.results import ConditionResult, Result


@dataclass(frozen=True)
class Spelled:
    """The ``inputs`` with the alleles that the files give their named variants, and each condition's ``notes``."""

    inputs: Inputs
    notes: dict[str, list[Message]]

    def added_to(self, result: Result, loaded: Loaded) -> Result:
        pairs = zip(self.inputs.conditions, result.conditions, strict=True)
        return result.replace(conditions=[self._with_names(*pair, loaded) for pair in pairs])

    def _with_names(self, condition: Condition, found: ConditionResult, loaded: Loaded) -> ConditionResult:
        named = [variant for variant in condition.variants if variant.hgvs]
        if not named:
            return found
        shown = [note for variant in named for note in _what_the_parent_shows(variant, loaded)]
        shown += _unconfirmed_transcripts(condition, loaded)
        notes = (*self.notes[condition.id], *shown, *found.notes)
        return found.replace(variants=condition.variants, notes=notes)


def spell_variants(inputs: Inputs, progress: Progress) -> Spelled:
    """A name that disagrees with its variant's position is an error, so that no report can print the two."""
    build = agreed_build(inputs.build, {file.name: file.build for file in inputs.files})
    spelled = [_spelled(condition, inputs, build, progress) for condition in inputs.conditions]
    conditions = [condition for condition, _ in spelled]
    return Spelled(
        inputs.replace(conditions=conditions), {condition.id: notes for condition, notes in spelled}
    )


def _spelled(
    condition: Condition, inputs: Inputs, build: Build, progress: Progress
) -> tuple[Condition, list[Message]]:
    places = named_places(condition, build)
    variants = {variant.parent: variant for variant in condition.variants}
    notes = [
        messages.NAME_UNCHECKED(name=variants[parent].hgvs, variant=variants[parent].label, why=str(place))
        for parent, place in places.items()
        if not isinstance(place, Placed)
    ]
    for same in condition.distinct_variants:
        edits = [place.edit for each in same if isinstance(place := places.get(each.parent), Placed)]
        if same[0].ref or not edits or not edits[0].can_be_spelled:
            continue
        spelling = _spelling(edits[0], same, inputs, build, progress)
        notes += _how_it_was_found(spelling, same[0], edits[0])
        if spelling and spelling.certainty != "possible":
            position, ref, alt = spelling.change
            for each in same:
                variants[each.parent] = each.replace(position=position, ref=ref, alt=alt, end=None)
    spelled = condition.replace(variants=list(variants.values()))
    if spelled.shares_variant != condition.shares_variant:
        raise InputError("By the files, both parents have the same variant. Give it the same name for both.")
    return spelled, notes


def _spelling(
    edit: Edit, variants: Sequence[Variant], inputs: Inputs, build: Build, progress: Progress
) -> Spelling | None:
    files = {file.id: file for file in inputs.files}
    # An embryo's records are left out: amplification invents indels, above all in repeats.
    roles = {
        Source.of(files[sample.file], sample.name): tube.role
        for tube in used_tubes(inputs)
        for sample in tube.samples
        if files[sample.file].kind in GENOTYPE_KINDS and (tube.role in PARENTS or not tube.amplified)
    }
    region = Region(edit.chrom, max(1, edit.first - REPEAT_REACH), edit.last + REPEAT_REACH)
    alleles = alleles_near(list(roles), region, progress)
    fasta = Path(inputs.reference.path) if inputs.reference else None
    context = Context(
        alleles, partial(open_fasta(fasta, build, progress).sequence, edit.chrom) if fasta else None
    )
    if position := context.contradicts(edit.stated):
        raise InputError(
            f"“{variants[0].hgvs}” states other bases than the genome has: {build} has {context.base(position)} at "
            f"{edit.chrom}:{position:,}. Check the name, its transcript and the genome build."
        )
    context.learn(edit.first, edit.old)
    if fasta is None:
        context.learn(region.start, agreed_bases(list(roles), region, fasta, progress))
    whose = {variant.parent for variant in variants}
    carried = [change for change, sources in alleles.items() if any(roles[each] in whose for each in sources)]
    return spell(edit, list(alleles), carried, context)


def _how_it_was_found(spelling: Spelling | None, variant: Variant, edit: Edit) -> Iterator[Message]:
    if spelling is None:
        yield messages.NAME_NOT_FOUND(name=variant.hgvs, place=edit.label, parent=variant.parent)
    elif spelling.certainty != "sure":
        position, ref, alt = spelling.change
        kind = messages.RECORD_OVERLAPS if spelling.certainty == "overlapping" else messages.RECORD_NOT_TAKEN
        record = f"{edit.chrom}:{position:,} {ref}>{alt}"
        yield kind(name=variant.hgvs, place=edit.label, parent=variant.parent, record=record)


def _unconfirmed_transcripts(condition: Condition, loaded: Loaded) -> Iterator[Message]:
    """Reports of MECP2, MUTYH and others often number a name on another transcript than the table's."""
    for variant in condition.variants:
        if not (
            transcript := assumed_transcript(variant, loaded.build, condition.gene, condition.transcript)
        ):
            continue
        rows = [row for row, tube in enumerate(loaded.family.tubes) if tube.role == variant.parent]
        if not variant.ref or not showing_variant(variant_reads(variant, loaded))[rows].any():
            yield messages.TRANSCRIPT_UNCONFIRMED(
                name=variant.hgvs, transcript=transcript, parent=variant.parent
            )


def _what_the_parent_shows(variant: Variant, loaded: Loaded) -> Iterator[Message]:
    if not variant.ref:
        return
    reads = variant_reads(variant, loaded)
    found = "has no data there"
    for row, tube in enumerate(loaded.family.tubes):
        if tube.role == variant.parent and reads.depth[row, 0]:
            found = f"shows it in {reads.alt_reads[row, 0]} of {reads.depth[row, 0]} reads"
        elif tube.role == variant.parent and reads.call[row, 0] >= 0:
            found = ("is called without it", "is called with one copy", "is called with it alone")[
                reads.call[row, 0]
            ]
    yield messages.NAME_PLACED(name=variant.hgvs, variant=variant.label, parent=variant.parent, found=found)
