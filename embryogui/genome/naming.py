"""A condition's variants from what a user types, and whether their names and their positions agree."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from embryogui.case.conditions import MITOCHONDRIAL, Y_LINKED, Condition, Parent, Variant, parse_variant
from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.genome.alleles import REPEAT_REACH, Change, Context, trimmed
from embryogui.genome.builds import BUILDS
from embryogui.genome.genes import find_gene
from embryogui.genome.hgvs import Name, UnknownName, is_name, read_name
from embryogui.genome.placing import ACCESSION, Placed, place, reverse_complement, symbols_in
from embryogui.genome.transcripts import transcripts_at


def refuse_untestable(gene: str) -> None:
    """Refuse a mitochondrial gene, or one that is on Y alone."""
    for symbol in symbols_in(gene):
        known = find_gene(symbol, "GRCh38")
        # Without the hyphen a symbol may be a nuclear gene's, as MTTP is.
        if not known and re.fullmatch(
            r"MT-\w+|MT(ND\dL?|CO\d|ATP\d|CYB|RNR\d|T[A-Z][12]?|DNA)", symbol.upper()
        ):
            raise InputError(f"{symbol}: {MITOCHONDRIAL}")
        if (known and known.chrom == "Y") or re.fullmatch("AZF[ABC]*", symbol.upper()):
            raise InputError(f"{symbol}: {Y_LINKED}")


def _placed(name: Name, build: Build, gene: str, transcript: str, any_version: bool = False) -> Placed:
    refuse_untestable(" ".join(name.references))
    return place(name, build, symbols_in(f"{gene} {transcript}"), any_version)


def typed_variant(
    parent: Parent, text: str, build: Build | None, gene: str = "", transcript: str = ""
) -> Variant:
    """From a position or a name. A named indel has no alleles until the files give its bases."""
    if not is_name(text):
        return parse_variant(parent, text)
    name = read_name(text)
    if build is None:
        # A fault in the name is worth knowing first, and no build would mend it.
        if name.system != "g":
            _placed(name, "GRCh38", gene, transcript)
        raise InputError(
            f"Choose the genome build of the laboratory's files, on which “{name.text}” is to be placed.",
            "Use --build.",
        )
    edit = _placed(name, build, gene, transcript).edit
    bare = Variant(parent=parent, chrom=edit.chrom, position=edit.first, hgvs=name.text)
    if edit.can_be_spelled and (change := edit.spelled(Context())):
        return bare.replace(position=change.position, ref=change.ref, alt=change.alt)
    if edit.kind == "del" or (
        edit.kind == "replace" and not edit.can_be_spelled and len(edit.new) < edit.length
    ):
        return bare.replace(end=edit.last)
    return bare


def checked_place(variant: Variant, build: Build, gene: str = "", transcript: str = "") -> Placed:
    """Where the variant's name puts it, which must be where its position does.

    Raises ``UnknownName`` where that cannot be checked, and another ``InputError`` where they disagree.
    """
    name = read_name(variant.hgvs)
    if not gene and not transcript and not name.references:
        gene = " ".join(each.gene for each in transcripts_at(variant.chrom, variant.position, build))
    try:
        placed = _placed(name, build, gene, transcript, any_version=True)
    except UnknownName:
        if not _may_be_on_some_transcript(name, variant):
            raise _disagreement(variant, "a different change") from None
        raise
    if not _agrees(variant, placed):
        # Another version of the transcript may be numbered otherwise, and then this raises UnknownName.
        if _may_be_on_some_transcript(name, variant):
            _placed(name, build, gene, transcript)
        on = f" by {placed.transcript.refseq}" if placed.transcript else ""
        raise _disagreement(variant, f"{placed.edit.label} on {build}{on}")
    return placed


def assumed_transcript(variant: Variant, build: Build, gene: str, transcript: str) -> str:
    """The accession on which a name that states none is placed. Empty for any other variant."""
    if not variant.hgvs or ACCESSION.search(variant.hgvs):
        return ""
    try:
        placed = _placed(read_name(variant.hgvs), build, gene, transcript)
    except UnknownName:
        return ""
    return placed.transcript.refseq if placed.transcript else ""


def _disagreement(variant: Variant, what_name_is: str) -> InputError:
    return InputError(
        f"The {variant.parent}'s variant has a name and a position that disagree: “{variant.hgvs}” is "
        f"{what_name_is}, not {variant.label}. Check both against the genetics report, with its transcript and "
        "the genome build, and correct the condition."
    )


def _may_be_on_some_transcript(name: Name, variant: Variant) -> bool:
    """Whether the alleles are of the name's kind, on either strand."""
    if not variant.ref or not name.exact:
        return True
    change = trimmed(Change(variant.position, variant.ref, variant.alt))
    if name.kind == "del":
        return change.growth < 0
    if name.kind in ("dup", "ins"):
        return change.growth > 0
    if len(name.old) != 1 or len(name.new) != 1:
        return True
    return change[1:] in ((name.old, name.new), (reverse_complement(name.old), reverse_complement(name.new)))


def _agrees(variant: Variant, placed: Placed) -> bool:
    edit = placed.edit
    if variant.chrom != edit.chrom:
        return False
    if variant.ref and edit.exact:
        given = Change(variant.position, variant.ref, variant.alt)
        context = Context([given, edit.stated])
        return not context.contradicts(edit.stated) and edit.is_same(given, context) is not False
    if edit.can_be_spelled:
        reach = 0 if edit.kind == "replace" and edit.length == 1 else REPEAT_REACH
        return edit.first - reach <= variant.position and variant.last <= edit.last + reach
    # A bare position stands for a large variant anywhere in its gene, but an extent must meet the named one.
    first, last = edit.first, edit.last
    if placed.transcript and not variant.end:
        first, last = min(first, placed.transcript.span[0]), max(last, placed.transcript.span[1])
    return first - REPEAT_REACH <= variant.last and variant.position <= last + REPEAT_REACH


def named_places(condition: Condition, build: Build) -> dict[Parent, Placed | UnknownName]:
    """For each variant with a name, its place or why that cannot be checked. One that disagrees is an error."""
    places: dict[Parent, Placed | UnknownName] = {}
    for variant in condition.variants:
        if variant.hgvs:
            try:
                places[variant.parent] = checked_place(variant, build, condition.gene, condition.transcript)
            except UnknownName as error:
                places[variant.parent] = error
    return places


def disagreement(condition: Condition, build: Build | None) -> str:
    """Why a name and its position cannot both be right, if so. With no build, they may agree on either."""
    problem = ""
    for each in [build] if build else BUILDS:
        try:
            named_places(condition, each)
        except InputError as error:
            problem = str(error)
        else:
            return ""
    return problem


def _same_by_name(places: Sequence[Placed | UnknownName]) -> bool | None:
    """Whether both parents' names are of one variant, where they tell."""
    edits = [replace(each.edit, old="") for each in places if isinstance(each, Placed)]
    if len(edits) < 2:
        return None
    if edits[0] == edits[1]:
        return True
    apart = edits[0].last < edits[1].first or edits[1].last < edits[0].first
    return False if apart or (edits[0].exact and edits[1].exact) else None


def completed(condition: Condition, build: Build) -> Condition:
    """With the gene, the transcript and the sameness of its variants filled in from their names, once checked."""
    places = list(named_places(condition, build).values())
    transcripts = dict.fromkeys(
        each.transcript for each in places if isinstance(each, Placed) and each.transcript
    )
    gene = condition.gene or "/".join(each.gene for each in transcripts)
    transcript = condition.transcript
    # A name may state another version than the table's.
    in_a_name = any(ACCESSION.search(variant.hgvs) for variant in condition.variants)
    if not transcript and len(transcripts) == 1 and not in_a_name:
        transcript = next(iter(transcripts)).refseq
    same = condition.same_variant
    if same is None and not any(variant.ref for variant in condition.variants):
        same = _same_by_name(places)
    return condition.replace(gene=gene, transcript=transcript, same_variant=same)
