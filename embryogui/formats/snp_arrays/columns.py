"""Which columns of an export hold what, and what its cells mean."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from embryogui.formats.snp_arrays.samples import Strand
from embryogui.formats.vcf.text import name_from_file
from embryogui.genome.builds import X, chromosome_number
from embryogui.tables import BASES, BUILD, Role, Stated, Table, UnclearColumns, key, parse_number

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
_ANNOTATIONS = ("end", "stop", "chrstop", "index", "strand", "alleles", "snpalleles", "refalt")
_NOT_SAMPLES = {*_CHROM, *_POSITION, *_PROBE, *_BAF, *_LOG_R, *_ANNOTATIONS}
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
_STRAND_WORDS = {suffix: strand for strand, (suffix, _) in _STRANDS.items() if strand} | {
    "fwd": Strand.FORWARD
}
# What a user may match. The names differ from those of a sample sheet's and a score's roles, as one command has all.
ROLES = {
    "array_chrom": Role("Chromosome", _CHROM, BUILD),
    "array_position": Role("Position", _POSITION, BASES),
    "array_sample": Role("Sample, if a column names it", _SAMPLE),
    "array_call": Role("Call, unless each sample has a column", _CALL, "[012abcgt/,| ]+"),
    "array_allele1": Role("Or its first allele", ("allele1",)),
    "array_allele2": Role("and its second", ("allele2",)),
    "array_baf": Role("B-allele frequency", _BAF, "0.1"),
    "array_log_r": Role("Log R ratio", _LOG_R, "log ?2"),
}
# A sample sheet's grades read AA or AB too, but no sheet is this long.
_ROWS_OF_AN_EXPORT = 200
_NO_NUMBER = {"", "NC", "NOCALL", "NO CALL", "-", "--", "---", "NA", "NAN", "-NAN", "N/A", "#N/A", "?", "."}
_UNCALLED = {*_NO_NUMBER, "-1", "-2", "00", "NN", "OTV"}
# A column of nothing else is a failed sample's. Other spellings also stand in columns of annotations.
_FAILED = {"NC", "NOCALL", "NO CALL", "--", "NN"}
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


def find_columns(path: Path, head: Table, stated: Stated) -> Columns | None:
    """From a table's first rows. None where it is no array export, and UnclearColumns where the user must say."""
    chosen = _chosen(head, stated)
    keys = _by_key(head.columns, chosen)
    chrom, position = _find(keys, _CHROM), _find(keys, _POSITION)
    calls = _headed_calls(path, head.columns, keys)
    headed = bool(calls)
    if not headed:
        numbers = bool(chrom and position and not _lists_bins(head, keys, position))
        for heading in head.columns:
            free = key(heading) not in _NOT_SAMPLES and heading not in (chrom, position)
            if free and _holds_calls(set(head.cells[heading]), numbers):
                calls[re.sub(r"\.cel$", "", heading, flags=re.IGNORECASE)] = {None: (heading,)}
    found = _found(keys)
    if not calls:
        if chrom and position and "array_sample" in found and not chosen and _has_two_alleles(head):
            problem = f"{path.name} has no calls under a known heading. Say which columns hold the alleles."
            raise UnclearColumns(problem, head, ROLES, found, "array_allele1")
        return None
    if not (chrom and position):
        if not (chosen or len(head) >= _ROWS_OF_AN_EXPORT or (headed and _find(keys, _PROBE[:2]))):
            return None
        problem = (
            f"{path.name} has calls but no positions under a known heading. Say which columns hold the "
            "chromosome and the position, or export it with them."
        )
        raise UnclearColumns(problem, head, ROLES, found, "array_position" if chrom else "array_chrom")
    for role, heading in found.items():
        if role not in chosen and (doubt := _doubt(head, ROLES[role], heading)):
            raise UnclearColumns(f"{path.name}: {doubt}", head, ROLES, found, role)
    baf, log_r = (_per_sample(path, head.columns, keys, names) for names in (_BAF, _LOG_R))
    # Intensities that name no sample are those of the file's only column of calls, whatever its heading.
    lone = name_from_file(path) if len(calls) == 1 else ""
    samples = {
        name: SampleColumns(own, baf.get(name) or baf.get(lone), log_r.get(name) or log_r.get(lone))
        for name, own in calls.items()
    }
    return Columns(chrom, position, _find(keys, _SAMPLE) if len(samples) == 1 else None, samples)


def ask_for_samples(problem: str, head: Table, stated: Stated) -> UnclearColumns:
    """For a report whose probes repeat, and in which no known column names the samples."""
    question = f"{problem} Or say which column names the samples."
    return UnclearColumns(
        question, head, ROLES, _found(_by_key(head.columns, _chosen(head, stated))), "array_sample"
    )


def _chosen(head: Table, stated: Stated) -> dict[str, str]:
    return {role: heading and head.require(heading) for role, heading in stated.items() if role in ROLES}


def _found(keys: Mapping[str, str]) -> dict[str, str]:
    return {name: column for name, role in ROLES.items() if (column := _find(keys, role.headings))}


def _bare(heading: str) -> str:
    return key(re.sub(r"[(\[].*[)\]]", "", heading))


def _by_key(headings: Sequence[str], chosen: Stated) -> dict[str, str]:
    """Each heading under its key. One that the user chose goes by its role's first name, in place of any other."""
    keys = {_bare(heading): heading for heading in reversed(headings) if heading not in chosen.values()}
    # Allele1 (Top) and Allele1 (Plus) are two columns.
    keys |= {key(heading): heading for heading in headings if _strand_of(heading)}
    for role, heading in chosen.items():
        for name in ROLES[role].headings:
            keys.pop(name, None)
        if heading:
            keys[ROLES[role].headings[0]] = heading
    return keys


def _find(keys: Mapping[str, str], names: Sequence[str]) -> str | None:
    return next((keys[name] for name in names if name in keys), None)


def _strand_of(heading: str) -> Strand | None:
    words = re.findall("[a-z]+", heading.casefold())
    return next((_STRAND_WORDS[word] for word in words if word in _STRAND_WORDS), None)


def _per_sample(
    path: Path, headings: Sequence[str], keys: Mapping[str, str], names: Sequence[str]
) -> dict[str, str]:
    """GenomeStudio heads a column NAME.GType, and Axiom NAME.CEL_call_code. A lone column is the file's sample's."""
    split = [re.fullmatch(r"(.+?)(?:\.cel_|\.)([^.]+)", heading, re.IGNORECASE) for heading in headings]
    if found := {match[1]: match[0] for match in split if match and key(match[2]) in names}:
        return found
    return {name_from_file(path): single} if (single := _find(keys, names)) else {}


def _headed_calls(
    path: Path, headings: Sequence[str], keys: Mapping[str, str]
) -> dict[str, dict[Strand | None, tuple[str, ...]]]:
    """For each sample and strand, the columns whose headings say that they hold calls."""
    calls: dict[str, dict[Strand | None, tuple[str, ...]]] = {}
    for strand, (suffix, names) in _STRANDS.items():
        whole = [*names, *(name + suffix for name in _CALL)]
        firsts, seconds = (_per_sample(path, headings, keys, [f"allele{n}{suffix}"]) for n in (1, 2))
        found: list[tuple[str, tuple[str, ...]]] = [
            (sample, (column,)) for sample, column in _per_sample(path, headings, keys, whole).items()
        ]
        found += [(sample, (firsts[sample], seconds[sample])) for sample in firsts if sample in seconds]
        for sample, columns in found:
            # A sample's name may hold any word.
            stated = strand or _strand_of(columns[0].removeprefix(f"{sample}."))
            calls.setdefault(sample, {}).setdefault(stated, columns)
    return calls


def _doubt(head: Table, role: Role, heading: str) -> str:
    """Why this may be the wrong column: it is in kb, say, or the table gives the positions of two builds."""
    if _strand_of(heading):
        return ""
    rivals = [other for other in head.columns if _bare(other) == _bare(heading)]
    if any(head.cells[other] != head.cells[heading] for other in rivals):
        return f"{' and '.join(f'“{other}”' for other in rivals)} differ. Choose one for “{role.title}”."
    if not role.allows(heading):
        return (
            f"the words in brackets may change the meaning of “{heading}”. "
            f"Choose it for “{role.title}” only if they do not."
        )
    return ""


def _lists_bins(head: Table, keys: Mapping[str, str], position: str) -> bool:
    """An empty tube's counts are 0, 1 and 2 too. But bins have ends and no probes, or start at even steps."""
    if _find(keys, ["end", "stop"]) and not _find(keys, _PROBE):
        return True
    starts = [int(text) for text in head.cells[position] if text.isdecimal()]
    steps = {after - before for before, after in pairwise(starts)}
    return _bare(position) == "start" and 2 * len(steps) < len(starts)


def _has_two_alleles(head: Table) -> bool:
    columns = [set(cells) - _UNCALLED - {"0", "I", "D"} for cells in head.cells.values()]
    return sum(bool(values) and values <= set("ABCGT") for values in columns) >= 2


def _holds_calls(cells: set[str], numbers: bool) -> bool:
    written = {text.upper() for text in cells} - {""}
    if not (values := written - _UNCALLED):
        return bool(written) and written <= _FAILED
    letters = all(re.fullmatch("[ABCGTID][/| ]?[ABCGTID]", text) for text in values)
    return letters or (numbers and values <= set(_NUMBERED))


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
