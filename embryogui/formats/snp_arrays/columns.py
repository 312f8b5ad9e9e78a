"""Which columns of an export hold what, and what its cells mean."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from embryogui.errors import InputError
from embryogui.formats.snp_arrays.samples import Strand
from embryogui.formats.vcf.text import name_from_file
from embryogui.genome.builds import X, chromosome_number
from embryogui.tables import key, parse_number

_CHROM = ("chr", "chromosome", "chrom", "chrid")
_POSITION = (
    "position",
    "pos",
    "chromosomalposition",
    "physicalposition",
    "mapinfo",
    "chrstart",
    "start",
    "bp",
)
_PROBE = ("snpname", "probesetid", "name", "rsid", "snp", "snpid", "marker", "id", "dbsnprsid")
_SAMPLE = ("sampleid", "samplename", "sample")
_CALL = ("gtype", "callcodes", "callcode", "call", "genotype", "result")
_BAF = ("ballelefreq", "ballelefrequency", "baf")
_LOG_R = ("logrratio", "log2ratio", "log2r", "lrr", "logr")
_NOT_SAMPLES = {*_CHROM, *_POSITION, *_PROBE, *_BAF, *_LOG_R, "end", "stop", "chrstop", "index", "strand"}
# Headings that mark the header's row. GT is not among them, since it is also a call.
EXPECTED = (*_CHROM, *_POSITION, *_PROBE, *_SAMPLE, *_CALL)
# For each strand, what follows “Allele1” and “Allele2”, and the headings of a column that has both alleles.
# None is a strand that the heading does not state. Thermo Fisher's forward strand is the genome's plus strand.
_STRANDS: dict[Strand | None, tuple[str, tuple[str, ...]]] = {
    Strand.PLUS: ("plus", ("plusminusalleles", "plusalleles", "forwardstrandbasecalls")),
    Strand.AB: ("ab", ()),
    Strand.TOP: ("top", ("topalleles",)),
    Strand.FORWARD: ("forward", ("forwardalleles",)),
    Strand.DESIGN: ("design", ("designalleles",)),
    None: ("", (*_CALL, "gt")),
}
_NO_NUMBER = {"", "NC", "NOCALL", "NO CALL", "-", "--", "---", "NA", "NAN", "-NAN", "N/A", "#N/A", "?", "."}
_UNCALLED = {*_NO_NUMBER, "-1", "-2", "00", "NN", "OTV"}
_NUMBERED = {"0": "AA", "1": "AB", "2": "BB"}


@dataclass(frozen=True)
class SampleColumns:
    """``calls`` has a column, or one for each allele."""

    calls: dict[Strand | None, tuple[str, ...]]
    baf: str | None
    log_r: str | None


@dataclass(frozen=True)
class Columns:
    """A long report has one entry in ``samples``, and the names in the column ``sample``."""

    chrom: str
    position: str
    sample: str | None
    samples: dict[str, SampleColumns]

    @property
    def texts(self) -> list[str]:
        calls = [column for own in self.samples.values() for pair in own.calls.values() for column in pair]
        return [self.chrom, *filter(None, [self.sample]), *calls]

    @property
    def numbers(self) -> list[str]:
        intensities = [column for own in self.samples.values() for column in (own.baf, own.log_r) if column]
        return [self.position, *intensities]


def find_columns(
    path: Path, headings: Sequence[str], first_cells: Callable[[list[str]], Mapping[str, set[str]]]
) -> Columns | None:
    """None for a table that is no array export. ``first_cells`` gives the texts at the top of some columns."""
    keys = {key(re.sub(r"\(.*\)", "", heading)): heading for heading in reversed(headings)}
    # GenomeStudio heads a column NAME.GType, and Axiom NAME.CEL_call_code.
    split = [re.fullmatch(r"(.+?)(?:\.cel_|\.)([^.]+)", heading, re.IGNORECASE) for heading in headings]
    owned = [(match[1], key(match[2]), match[0]) for match in split if match]

    def find(names: Sequence[str]) -> str | None:
        return next((keys[name] for name in names if name in keys), None)

    def per_sample(names: Sequence[str]) -> dict[str, str]:
        found = {sample: heading for sample, kind, heading in owned if kind in names}
        return found or ({name_from_file(path): single} if (single := find(names)) else {})

    calls: dict[str, dict[Strand | None, tuple[str, ...]]] = {}
    for strand, (suffix, names) in _STRANDS.items():
        for sample, column in per_sample(names).items():
            calls.setdefault(sample, {})[strand] = (column,)
        seconds = per_sample([f"allele2{suffix}"])
        for sample, column in per_sample([f"allele1{suffix}"]).items():
            if sample in seconds:
                calls.setdefault(sample, {}).setdefault(strand, (column, seconds[sample]))
    chrom, position = find(_CHROM), find(_POSITION)
    if not (chrom and position):
        if calls and find(_PROBE[:2]):
            raise InputError(
                f"{path.name} has calls but no positions. Export it with chromosome and position."
            )
        return None
    if not calls:
        numbers = not find(["end", "stop"]) or bool(find(_PROBE))
        others = [heading for heading in headings if key(heading) not in _NOT_SAMPLES]
        for heading, cells in first_cells(others).items():
            if _holds_calls(cells, numbers):
                calls[re.sub(r"\.cel$", "", heading, flags=re.IGNORECASE)] = {None: (heading,)}
    if not calls:
        return None
    baf, log_r = per_sample(_BAF), per_sample(_LOG_R)
    samples = {name: SampleColumns(own, baf.get(name), log_r.get(name)) for name, own in calls.items()}
    return Columns(chrom, position, find(_SAMPLE) if len(samples) == 1 else None, samples)


def _holds_calls(cells: set[str], numbers: bool) -> bool:
    """Tables of bin counts have whole numbers too, but they give each bin's end."""
    values = {text.upper() for text in cells} - _UNCALLED
    letters = all(re.fullmatch("[ABCGTID][/| ]?[ABCGTID]", text) for text in values)
    return bool(values) and (letters or (numbers and values <= set(_NUMBERED)))


@lru_cache(maxsize=1000)
def chromosome(text: str) -> int:
    # Illumina and PLINK put the pseudoautosomal probes on XY, or 25, at their positions on X.
    return X if text.upper() in ("XY", "25") else chromosome_number(re.sub(r"[.,]0+$", "", text))


def position(text: str) -> float:
    return 0 if text.upper() in _NO_NUMBER else parse_number(text, whole=True)


def intensity(text: str) -> float:
    if text.upper() in _NO_NUMBER or text.upper().lstrip("+-") in ("INF", "INFINITY", "∞"):
        return float("nan")
    return parse_number(text, mark="," if "," in text else ".")


@lru_cache(maxsize=1000)
def call(text: str) -> int:
    """Both alleles' ASCII codes in one number, the first lowest. A lone allele is haploid; indels are no markers."""
    text = re.sub(r"[.,]0+$", "", text.upper().replace("−", "-"))
    letters = re.sub("[/| ]", "", _NUMBERED.get(text, text))
    if re.fullmatch("[ABCGT]{1,2}", letters) and text not in _UNCALLED:
        return ord(letters[0]) | ord(letters[-1]) << 8
    if text in _UNCALLED or re.fullmatch(r"[ABCGTID-]+|\.+|ZEROCN", letters):
        return 0
    raise ValueError("is not a call such as AB, AG, 0, 1, 2 or NC")


def allele(text: str) -> int:
    return 0 if text == "0" else call(text) & 0xFF
