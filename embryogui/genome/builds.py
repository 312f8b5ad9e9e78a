"""The two human genome builds. Positions are 1-based and intervals include both ends."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from embryogui.case.conditions import CHROMOSOMES, chromosome_name
from embryogui.case.samples import Build
from embryogui.errors import InputError

BUILDS: tuple[Build, ...] = ("GRCh37", "GRCh38")
# Arrays hold a chromosome as this number; 0 is any other contig.
MB = 1_000_000
# The numbers of the sex chromosomes.
X = 23
Y = 24
CHROMOSOME_NUMBERS = {name: number for number, name in enumerate(CHROMOSOMES, 1)}

# fmt: off
_LENGTHS = (
    (249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022, 141213431,
     135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753, 81195210, 78077248,
     59128983, 63025520, 48129895, 51304566, 155270560, 59373566),
    (248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636, 138394717,
     133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345, 83257441, 80373285,
     58617616, 64444167, 46709983, 50818468, 156040895, 57227415),
)
# In kb: GRCh37's 3 Mb centromere gaps, and GRCh38's modelled centromeres.
_CENTROMERES = (
    tuple((start, start + 3000) for start in (
        121535, 92326, 90505, 49660, 46406, 58830, 58054, 43839, 47368, 39255, 51644, 34857, 16000, 16000,
        17000, 35336, 22263, 15461, 24682, 26370, 11288, 13000, 58632, 10105)),
    ((122026, 125185), (92188, 94091), (90772, 93656), (49708, 51744), (46486, 50060), (58554, 59830),
     (58170, 60828), (44034, 45877), (43236, 45519), (39687, 41594), (51078, 54425), (34769, 37185),
     (16000, 18051), (16000, 18174), (17000, 19725), (36311, 38281), (22814, 26886), (15461, 20861),
     (24499, 27191), (26436, 30038), (10865, 12916), (12955, 15054), (58606, 62413), (10317, 10544)),
)
# fmt: on

LENGTHS: dict[Build, dict[str, int]] = {
    build: dict(zip(CHROMOSOMES, lengths, strict=True))
    for build, lengths in zip(BUILDS, _LENGTHS, strict=True)
}
CENTROMERES: dict[Build, dict[str, tuple[int, int]]] = {
    build: {name: (start * 1000, end * 1000) for name, (start, end) in zip(CHROMOSOMES, spans, strict=True)}
    for build, spans in zip(BUILDS, _CENTROMERES, strict=True)
}
PSEUDOAUTOSOMAL: dict[Build, dict[str, tuple[tuple[int, int], ...]]] = {
    "GRCh37": {
        "X": ((60001, 2699520), (154931044, 155260560)),
        "Y": ((10001, 2649520), (59034050, 59363566)),
    },
    "GRCh38": {
        "X": ((10001, 2781479), (155701383, 156030895)),
        "Y": ((10001, 2781479), (56887903, 57217415)),
    },
}


class Region(NamedTuple):
    chrom: str
    start: int = 1
    end: int = 2**29 - 1


def chromosome_number(name: str) -> int:
    return CHROMOSOME_NUMBERS.get(chromosome_name(name), 0)


def is_pseudoautosomal(chrom: str, position: int, build: Build) -> bool:
    return any(start <= position <= end for start, end in PSEUDOAUTOSOMAL[build].get(chrom, ()))


def inherited_together(chrom: str, position: int, build: Build) -> Region:
    """The chromosome, or on X the part (pseudoautosomal or not) that holds this position."""
    if chrom != "X":
        return Region(chrom, 1, LENGTHS[build][chrom])
    (_, first_end), (second_start, _) = PSEUDOAUTOSOMAL[build]["X"]
    if position <= first_end:
        return Region("X", 1, first_end)
    if position >= second_start:
        return Region("X", second_start, LENGTHS[build]["X"])
    return Region("X", first_end + 1, second_start - 1)


def build_from_lengths(lengths: Mapping[str, int], file_name: str) -> Build | None:
    """The build whose chromosomes have these lengths. Names do not tell: GRCh37 comes with ``chr`` too."""
    known = {chromosome_name(name): size for name, size in lengths.items() if chromosome_number(name)}
    for build in BUILDS:
        if any(LENGTHS[build][name] == size for name, size in known.items()):
            return build
    # A file of one region may state a length of its own; a whole other genome is another matter.
    if len(known) > 15:
        raise InputError(
            f"{file_name} is on neither GRCh37 nor GRCh38, by the lengths of its chromosomes. "
            "Align to one of these, or lift the file over."
        )
    return None


def build_from_text(text: str) -> Build | None:
    """The one build that a header or a reference's file name mentions."""
    names = (("grch37", "hg19", "b37", "hs37", "g1k_v37"), ("grch38", "hg38", "hs38", "assembly38"))
    found = [b for b, words in zip(BUILDS, names, strict=True) if any(w in text.lower() for w in words)]
    return found[0] if len(found) == 1 else None


def agreed_build(stated: Build | None, files: Mapping[str, Build | None]) -> Build:
    """The build of a case, given that of each file by name. Any disagreement is an error."""
    source, build = "the case is set to", stated
    for name, own in files.items():
        if own and build and own != build:
            raise InputError(f"{name} is on the genome build {own}, but {source} {build}. Use one build.")
        if own and not build:
            source, build = f"{name} is on", own
    if build is None:
        raise InputError(
            "The files do not tell their genome build. Choose GRCh37 or GRCh38 for the case.", "Use --build."
        )
    return build
