"""From a variant's name to its place on a genome build."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from embryogui.case.conditions import CHROMOSOMES, Y_LINKED, chromosome_name
from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.genome.builds import BUILDS, LENGTHS, build_from_text
from embryogui.genome.edits import Edit
from embryogui.genome.genes import find_gene
from embryogui.genome.hgvs import Name, Number, UnknownName
from embryogui.genome.transcripts import Point, Transcript, find_transcript, transcripts_at

# The version of each chromosome's RefSeq accession (NC_000001.10) in GRCh37. In GRCh38 each is one higher.
_VERSIONS = (10, 11, 11, 11, 9, 11, 13, 10, 11, 10, 9, 11, 10, 8, 9, 9, 10, 9, 9, 10, 8, 10, 10, 9)
# bp. So near an exon, an intron's base is the same one on both builds even where the intron's length is not.
_SPLICE_REGION = 50
ACCESSION = re.compile(r"(?:[NX][MRG]_|ENST|LRG_)\d+", re.IGNORECASE)
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_OR_POSITION = "give the variant's position beside its name"


@dataclass(frozen=True)
class Placed:
    """A g. name has no ``transcript``."""

    edit: Edit
    transcript: Transcript | None = None


def reverse_complement(bases: str) -> str:
    return bases.translate(_COMPLEMENT)[::-1]


def symbols_in(text: str) -> list[str]:
    """The text for a gene may name several, or more than genes: “HBA1/HBA2”, “CFTR (NM_000492.4)”."""
    return re.findall(r"\w[\w-]*(?:\.\d+)?", text)


def place(name: Name, build: Build, stated: Sequence[str] = (), any_version: bool = False) -> Placed:
    """``stated`` are the condition's genes and transcript, for a name that has none of its own."""
    if name.system == "g":
        placed = Placed(_genomic(name, build, stated))
    else:
        transcript = _transcript_for(name, build, stated, any_version)
        first, last = _exons(name, transcript) if name.system == "exons" else _points(name, transcript)
        placed = Placed(_edit(name, transcript, first, last), transcript)
    edit = placed.edit
    if edit.chrom == "Y":
        raise InputError(f"“{name.text}”: {Y_LINKED}")
    if edit.first < 1 or edit.last > LENGTHS[build][edit.chrom]:
        raise InputError(f"“{name.text}” lies beyond the end of chromosome {edit.chrom} in {build}.")
    if edit.exact:
        _check_bases(name, edit)
    return placed


def _check_bases(name: Name, edit: Edit) -> None:
    if edit.kind == "ins" and edit.length != 2:
        raise InputError(
            f"“{name.text}”: an insertion lies between two neighbouring bases, as in c.76_77insT."
        )
    if name.count not in (0, edit.length):
        raise InputError(
            f"“{name.text}” spans {edit.length} base(s), but states {name.count}. Check it against the report."
        )
    if edit.old and edit.old == edit.new:
        raise InputError(f"“{name.text}” changes nothing. Check it against the report.")


def _of_gene(symbol: str, build: Build) -> Transcript | None:
    """Also by a symbol that the gene once had."""
    if transcript := find_transcript(symbol, build):
        return transcript
    gene = find_gene(symbol, build)
    return find_transcript(gene.name, build) if gene else None


def _transcript_for(name: Name, build: Build, stated: Sequence[str], any_version: bool) -> Transcript:
    own = [
        word for word in name.references if not build_from_text(word) and not word.upper().startswith("NC_")
    ]
    symbols, stated_symbols = (
        [word for word in words if not ACCESSION.match(word)] for words in (own, stated)
    )
    genes = [each for symbol in symbols or stated_symbols if (each := _of_gene(symbol, build))]
    accessions = [word for word in own if ACCESSION.match(word)]
    # Of a condition's several genes, its transcript is that of one, which need not be this name's.
    if not accessions and (not symbols or len(stated_symbols) < 2):
        accessions = [word for word in stated if ACCESSION.match(word)]
    # NG_007400.1(NM_000088.4) is numbered on the transcript.
    accessions.sort(key=lambda word: word.upper().startswith("NG_"))
    if accessions:
        transcript = _by_accession(accessions[0].upper(), build, genes, any_version)
        if genes and transcript not in genes:
            raise InputError(
                f"“{name.text}”: {accessions[0]} is a transcript of {transcript.gene}, not of {genes[0].gene}."
            )
        return transcript
    if len(set(genes)) == 1:
        return genes[0]
    if unknown := not genes and (symbols or stated_symbols):
        raise UnknownName(
            f"The table has no transcript of “{unknown[0]}”. Check the symbol, or {_OR_POSITION}."
        )
    raise UnknownName(
        f"“{name.text}” does not say which gene it is in. Give the condition's gene, or put it before the name."
    )


def _by_accession(accession: str, build: Build, genes: Sequence[Transcript], any_version: bool) -> Transcript:
    transcript = find_transcript(accession, build)
    if transcript is None:
        held = f" For {genes[0].gene} it has {genes[0].refseq}, whose numbering may differ." if genes else ""
        raise UnknownName(
            f"The table of transcripts (MANE Select) lacks {accession}.{held} Ask for the name on the gene's MANE "
            f"Select transcript, or {_OR_POSITION}."
        )
    own = transcript.ensembl if accession.startswith("ENST") else transcript.refseq
    if "." in accession and accession != own and not any_version:
        raise UnknownName(
            f"The table of transcripts lacks {accession}: it has the version {own}. If the variant has the same "
            f"name there, as most have, write {own}. Otherwise {_OR_POSITION}."
        )
    return transcript


def _exons(name: Name, transcript: Transcript) -> tuple[Point, Point]:
    first, last, count = name.first.base, name.last.base, len(transcript.exons)
    if not 1 <= first <= last <= count:
        raise InputError(
            f"“{name.text}”: {transcript.gene} has the exons 1 to {count} in {transcript.refseq}."
        )
    return Point(transcript.exon_bases(first - 1)[0]), Point(transcript.exon_bases(last - 1)[1])


def _points(name: Name, transcript: Transcript) -> tuple[Point, Point]:
    first, last = _point(name, name.first, transcript), _point(name, name.last, transcript)
    if (transcript.position(last) - transcript.position(first)) * transcript.direction < 0:
        raise InputError(f"“{name.text}” ends before it starts. Check it against the report.")
    return first, last


def _point(name: Name, number: Number, transcript: Transcript) -> Point:
    start, end = transcript.coding
    misfit = f"“{name.text}” does not fit {transcript.refseq} of {transcript.gene}"
    remedy = "Check the name, and which transcript the report uses."
    if number.after_coding:
        base = end + number.base
    elif number.base < 0:
        base = start + number.base
    else:
        base = start + number.base - 1
        if base > end:
            raise InputError(f"{misfit}, whose coding bases end at c.{end - start + 1}. {remedy}")
    point = Point(base, number.offset)
    if abs(point.offset) > transcript.intron_at(point):
        raise InputError(f"{misfit}, which has no intron at c.{transcript.numbered(point)}. {remedy}")
    return point


def _edit(name: Name, transcript: Transcript, first: Point, last: Point) -> Edit:
    """The name's bases are those of the transcript's strand."""
    start, end = sorted((transcript.position(first), transcript.position(last)))
    old, new = name.old, name.new
    if transcript.direction < 0:
        old, new = reverse_complement(old), reverse_complement(new)
    return Edit(
        transcript.chrom, start, end, name.kind, old, new, name.exact, leftmost=transcript.direction < 0
    )


def _genomic(name: Name, build: Build, stated: Sequence[str]) -> Edit:
    if other := next(filter(ACCESSION.match, name.references), None):
        raise UnknownName(f"“{name.text}” is numbered on {other}, not on a chromosome. Give its c. name.")
    chromosomes = [chrom for word in name.references if (chrom := chromosome_name(word)) in CHROMOSOMES]
    chromosomes += [gene.chrom for word in (*name.references, *stated) if (gene := find_gene(word, build))]
    if not chromosomes:
        raise UnknownName(f"“{name.text}” names no chromosome. Write it as chr11:g.5227002T>A.")
    if name.last.base < name.first.base:
        raise InputError(f"“{name.text}” ends before it starts. Check it against the report.")
    edit = Edit(chromosomes[0], name.first.base, name.last.base, name.kind, name.old, name.new, name.exact)
    own = _build_of(name, edit.chrom) or build
    return edit if own == build else _lifted(name, edit, own, build)


def _build_of(name: Name, chrom: str) -> Build | None:
    for word in name.references:
        if match := re.fullmatch(r"NC_\d+\.(\d+)", word, re.IGNORECASE):
            newer = int(match[1]) - _VERSIONS[CHROMOSOMES.index(chrom)]
            if newer not in (0, 1):
                raise UnknownName(f"{word} is of neither GRCh37 nor GRCh38. Give the variant's c. name.")
            return BUILDS[newer]
    return build_from_text(" ".join(name.references))


def _lifted(name: Name, edit: Edit, own: Build, build: Build) -> Edit:
    """Through a transcript that holds it, where no intron's change of length leaves its place in doubt."""
    for source in transcripts_at(edit.chrom, edit.first, own):
        target = find_transcript(source.refseq, build)
        assert target is not None
        points = source.point(edit.first), source.point(edit.last)
        sure = all(
            abs(point.offset) <= _SPLICE_REGION or source.intron_at(point) == target.intron_at(point)
            for point in points
        )
        if sure and edit.last <= source.span[1]:
            if source.direction < 0:
                name = replace(name, old=reverse_complement(name.old), new=reverse_complement(name.new))
            return _edit(name, target, *points)
    raise UnknownName(
        f"“{name.text}” is on {own}, and no transcript shows its place on {build}, the build of this case. "
        f"Give its c. name, or its position on {build}."
    )
