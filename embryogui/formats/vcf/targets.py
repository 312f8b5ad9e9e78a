"""Each sample's reads with and without a named variant, however the records around it spell it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.formats.genotypes import NO_CALL, Genotypes, Target, loci
from embryogui.formats.vcf.entries import is_no_allele
from embryogui.formats.vcf.evidence import evidence, hides_an_allele
from embryogui.formats.vcf.samples import Calls, SampleParser
from embryogui.formats.vcf.scan import ALT, REF, Records
from embryogui.genome.alleles import Change, Context, Fetch, Shows, pieces, shows, trimmed
from embryogui.genome.builds import CHROMOSOME_NUMBERS

# A variant that is written as several records is looked for among this many, within this many bp of it.
_MOST_PARTS = 8
_PARTS_REACH = 10
# A bare half call shows the variant and not how many copies there are, as this many reads of it would.
_HALF_CALL_READS = 3
# An allele with this share of a sample's reads is seen in it, whatever the call.
_SEEN_SHARE = 0.1


class _Allele(NamedTuple):
    """One ALT of a record near the variant. ``calls`` have one row."""

    row: int
    change: Change
    shown: Shows
    calls: Calls

    @property
    def carriers(self) -> NDArray[np.bool_]:
        return np.asarray((self.calls.copies[0] > 0) | (self.calls.alt_reads[0] > 1))

    @property
    def carried(self) -> bool:
        return bool(self.carriers.any())


def read_target(records: Records, target: Target, parser: SampleParser, fetch: Fetch | None) -> Genotypes:
    """``records`` are those near the variant. ``ref_reads`` are all reads without it, a third allele's too."""
    variant = Change(*target[1:])
    spans = [
        Change(int(records.position[row]), records.field(row, REF).upper(), "") for row in range(len(records))
    ]
    _check_reference(records.name, target, Context(spans))
    _check_reference("The reference genome", target, Context([], fetch))
    context = Context([*spans, variant], fetch)
    alleles, blocks = _alleles(records, spans, variant, context, parser)
    showing = [[each] for each in alleles if each.shown is Shows.VARIANT]
    combined, doubted = _in_several_records(alleles, variant, context)
    showing += combined
    if not any(all(each.carried for each in parts) for parts in showing):
        doubted = [each for each in alleles if each.shown is Shows.CANNOT_TELL and each.carried] or doubted
        if doubted:
            raise _question(records.name, target, doubted[0].change)

    locus = [loci(CHROMOSOME_NUMBERS[target.chrom], target.position)]
    ends = records.last_locus & 0xFFFFFFFF
    covering = [row for row in blocks if records.position[row] <= variant.position <= ends[row]]
    speaking = [each for each in alleles if _speaks(each, variant)]
    if showing:
        calls = _bare_calls_mended(_with_variant(showing, alleles))
    elif speaking:
        calls = _without_variant(speaking[0], alleles)
    elif covering:
        calls = parser.calls(records, covering[:1], [2])
    else:
        return Genotypes.empty(parser.count, locus)
    found = evidence(calls, locus)
    for each in alleles:
        if _may_be_part(each, variant):
            unsure = _seen(each.calls) & ~_seen(calls)
            found.ref_reads[unsure], found.alt_reads[unsure], found.call[unsure] = 0, 0, NO_CALL
    return found


def _seen(calls: Calls) -> NDArray[np.bool_]:
    """For each sample, whether it has the allele by its call or by its reads."""
    by_reads = (calls.alt_reads > 1) & (calls.alt_reads >= _SEEN_SHARE * (calls.alt_reads + calls.ref_reads))
    return np.asarray((calls.copies[0] > 0) | by_reads[0])


def _may_be_part(allele: _Allele, variant: Change) -> bool:
    """Whether a sample with this allele may have the variant, though no records add up to it.

    Callers write a replacement in pieces and drop some of them, or join it to a change beside it.
    """
    if len(pieces(variant)[0]) < 2 or allele.change.alt == "*" or allele.shown is Shows.REFERENCE:
        return False
    own, wanted = trimmed(allele.change), trimmed(variant)
    if not own.growth and not wanted.growth:
        return False
    replaced_otherwise = (own.position, own.stop) == (wanted.position, wanted.stop)
    deleted = not own.alt and own.position <= wanted.position and wanted.stop <= own.stop
    return not (replaced_otherwise or deleted) or allele.shown is not Shows.OTHER


def _check_reference(source: str, target: Target, context: Context) -> None:
    if position := context.contradicts(Change(*target[1:])):
        raise InputError(
            f"{source} has {context.base(position)} as the reference base at {target.chrom}:{position:,}, but the "
            f"variant is given as {target.ref}>{target.alt}. Check its position, its genome build, and that "
            "the alleles are those of the genome's forward strand."
        )


def _question(name: str, target: Target, nearby: Change) -> InputError:
    found = (
        f"{name} has the record {target.chrom}:{nearby.position:,} {nearby.ref}>{nearby.alt}, which may be the "
        f"variant {target.chrom}:{target.position:,} {target.ref}>{target.alt}"
    )
    if len(pieces(nearby)) > 1:
        return InputError(
            f"{found} beside another change, or another allele altogether. Look at the reads. If it is the "
            "variant, give it as that record has it; if not, give the variant by its position alone."
        )
    return InputError(
        f"{found} written at another place in a repeat. Only the bases between them can tell. Choose the "
        "laboratory's reference genome or, if they are the same variant, give it as that record has it."
    )


def _alleles(
    records: Records, spans: Sequence[Change], variant: Change, context: Context, parser: SampleParser
) -> tuple[list[_Allele], list[int]]:
    """Also the records with no ALT."""
    alleles, blocks = [], []
    for row, span in enumerate(spans):
        alts = records.field(row, ALT).upper().split(",")
        if all(map(is_no_allele, alts)):
            blocks.append(row)
        for number, alt in enumerate(alts, 1):
            change = span._replace(alt=alt)
            if alt.isalpha():
                shown = shows([change], variant, context)
            elif alt == "*" and span.position < variant.stop and variant.position < span.stop:
                shown = Shows.OTHER
            else:
                continue
            alleles.append(_Allele(row, change, shown, parser.calls(records, [row], [number])))
    return alleles, blocks


def _in_several_records(
    alleles: Sequence[_Allele], variant: Change, context: Context
) -> tuple[list[list[_Allele]], list[_Allele]]:
    """The sets of alleles that together make the variant, and the alleles of those that may."""
    found: list[list[_Allele]] = []
    doubted: list[_Allele] = []
    if len(pieces(variant)[0]) < 2:
        return found, doubted
    near = [
        each
        for each in alleles
        if each.shown is not Shows.VARIANT
        and each.change.alt != "*"
        and (each.carried or each.shown is Shows.OTHER)
        and variant.position - _PARTS_REACH <= each.change.position <= variant.stop + _PARTS_REACH
    ]
    near.sort(key=lambda each: each.shown is Shows.REFERENCE)
    # Records are told apart by their number: a split file has one change once for each allele that holds it.
    known: list[set[int]] = []
    for numbers in _sets_to_try(near):
        parts = [near[number] for number in numbers]
        if any(each.issubset(numbers) for each in known) or len({each.row for each in parts}) < len(parts):
            continue
        shown = shows([each.change for each in parts], variant, context)
        if shown is Shows.VARIANT:
            found.append(parts)
            known.append(set(numbers))
        elif shown is Shows.CANNOT_TELL and all(each.carried for each in parts):
            doubted += parts
    return found, doubted


def _sets_to_try(near: Sequence[_Allele]) -> list[tuple[int, ...]]:
    """Places in ``near``, smallest sets first: of its first alleles, and of those that one sample has."""
    groups = {tuple(range(len(near)))}
    groups |= {tuple(np.flatnonzero(own).tolist()) for own in np.transpose([each.carriers for each in near])}
    sizes = range(2, _MOST_PARTS + 1)
    sets = {each for group in groups for size in sizes for each in combinations(group[:_MOST_PARTS], size)}
    return sorted(sets, key=lambda each: (len(each), each))


def _where(which: Any, chosen: Calls, otherwise: Calls) -> Calls:
    pairs: Any = zip(chosen, otherwise, strict=True)
    return Calls._make(np.where(which, mine, theirs) for mine, theirs in pairs)


def _strength(calls: Calls) -> Any:
    """Orders a sample's calls by how much of the allele they show."""
    share = np.nan_to_num(calls.alt_reads / np.maximum(calls.alt_reads + calls.ref_reads, 1))
    return calls.copies + share / 2 + (calls.uncalled == 0) / 100


def _with_variant(showing: Sequence[Sequence[_Allele]], alleles: Sequence[_Allele]) -> Calls:
    """Of several spellings, each sample has the one that it shows best; of one's parts, only what all show."""
    best = None
    for parts in showing:
        rest = [each for each in alleles if not any(each is part for part in parts)]
        own = [_against_the_rest(part, rest) for part in parts]
        calls = own[0]
        for other in own[1:]:
            opposed = (calls.phase * other.phase == 2) & (calls.phase_set == other.phase_set)
            calls = _where(_strength(other) < _strength(calls), other, calls)
            calls = _where(opposed, _as_absent(calls), calls)
        best = calls if best is None else _where(_strength(calls) > _strength(best), calls, best)
    assert best is not None
    return best


def _against_the_rest(allele: _Allele, rest: Sequence[_Allele]) -> Calls:
    """The allele's calls, with the reads and copies of the alleles that exclude it counted on their side."""
    calls = allele.calls
    ref, alt, copies, others = calls.ref_reads, calls.alt_reads, calls.copies, calls.others
    apart, called_apart = np.zeros_like(ref), np.zeros_like(copies)
    for each in rest:
        if _stands_for(each, allele, rest):
            continue
        reads = np.nan_to_num(each.calls.alt_reads)
        if each.row == allele.row and each.shown is Shows.VARIANT:
            # Two ALTs that differ only beside the variant.
            alt, copies, others = alt + reads, copies + each.calls.copies, others - each.calls.copies
        elif each.row == allele.row:
            ref = ref + reads
        elif each.shown is Shows.OTHER or (
            each.shown is Shows.REFERENCE and each.change[:2] == allele.change[:2]
        ):
            excluding = (each.calls.copies > 0) & ((each.shown is Shows.OTHER) | (copies < calls.ploidy))
            apart = np.maximum(apart, reads * excluding)
            called_apart = np.maximum(called_apart, each.calls.copies * excluding)
    # Some tools count a split record's other alleles as REF already, and then they fill its depth.
    own = np.nan_to_num(ref)
    room = np.where(own < apart / 2, apart, np.minimum(apart, np.nan_to_num(calls.depth - alt - own).clip(0)))
    ref = np.where(room > 0, own + room, ref)
    copies = np.where((copies == 2) & (called_apart > 0), 1, copies)
    uncalled = (calls.uncalled - called_apart).clip(0)
    return calls._replace(
        ref_reads=ref,
        alt_reads=alt,
        copies=copies,
        phase=calls.phase * (copies == 1),
        others=np.maximum(others, called_apart),
        uncalled=uncalled,
    )


def _stands_for(star: _Allele, allele: _Allele, rest: Sequence[_Allele]) -> bool:
    """Whether another record's * is the allele itself, and so no sign of a third one.

    It is in a record under the allele's deletion, and where each of a site's records has a * for the others' ALTs.
    """
    if star.change.alt != "*" or star.row == allele.row:
        return False
    own = allele.change
    deleted = own.growth < 0 and own.position < star.change.position < own.stop
    return deleted or any(each.row == allele.row and each.change.alt == "*" for each in rest)


def _bare_calls_mended(calls: Calls) -> Calls:
    """Where the other copy's reads are in no record, they are the rest of the depth, or else only GT is known."""
    hidden = hides_an_allele(calls)
    by_depth = hidden & (calls.depth > calls.alt_reads + np.nan_to_num(calls.ref_reads))
    half = hidden & ~by_depth & (calls.uncalled == 1)
    ref = np.select([by_depth, half, hidden], [calls.depth - calls.alt_reads, 0, np.nan], calls.ref_reads)
    alt = np.where(half, np.fmin(calls.alt_reads, _HALF_CALL_READS), calls.alt_reads)
    return calls._replace(ref_reads=ref, alt_reads=alt, others=calls.others + hidden)


def _speaks(allele: _Allele, variant: Change) -> bool:
    """Whether its record covers the variant, so that the caller would have listed that too."""
    if allele.shown is Shows.OTHER and allele.change.alt != "*":
        own, wanted = trimmed(allele.change), trimmed(variant)
        return bool(own.growth and wanted.growth) or (
            own.position <= wanted.position and wanted.stop <= own.stop
        )
    covers = allele.change.position <= variant.position and variant.stop <= allele.change.stop
    return allele.shown is Shows.REFERENCE and covers and not variant.growth and not allele.change.growth


def _as_absent(calls: Calls) -> Calls:
    return calls._replace(
        ref_reads=calls.ref_reads + calls.alt_reads,
        alt_reads=np.zeros_like(calls.alt_reads),
        copies=np.zeros_like(calls.copies),
        phase=np.zeros_like(calls.phase),
        likelihoods=np.full_like(calls.likelihoods, np.nan),
    )


def _without_variant(allele: _Allele, alleles: Sequence[_Allele]) -> Calls:
    return _as_absent(_against_the_rest(allele, [each for each in alleles if each is not allele]))
