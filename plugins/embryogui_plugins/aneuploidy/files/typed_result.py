"""Another laboratory's PGT-A result as people write it: words for the status, and changes in words or in ISCN."""

from __future__ import annotations

import re
from collections.abc import Sequence

from embryogui.case import Build, Sex
from embryogui.iscn import Complement, read_complement
from embryogui_plugins.aneuploidy.notation import SEX_CHROMOSOMES, karyotype_of, notation
from embryogui_plugins.aneuploidy.results import NO_RESULT, Karyotype

FOOTNOTE = re.compile("[*†‡§¹²³]")
_FAILED = (
    r"no[ _-]?(?:result|call|dna|signal|amplification|diagnosis)(?: detected)?|inconclusive|"
    r"(?:amplification |qc )?fail\w*(?: amplification| qc)?"
)
_NORMAL = r"\b(?:euploid|normal|no (?:abnormalit|aneuploid)(?:y|ies) (?:detected|found))\b(?:\s*-\s)?"
# Words that only describe an abnormality.
_QUALIFIER = r"\b(complex|segmental|partial|chaotic|low|high)(?:[ -]level)?\b-?"
# Where the sex is withheld, a karyotype has XN for its two sex chromosomes.
_SEX_WITHHELD = r"(?<=[\d,\s])xn\b"
# “Mosaic” as the status: alone, or set off from the changes.
_MOSAIC_STATUS = r"(?:^[\s,]*|(?<=;))\s*\(?mos(?:aic(?:ism)?)?\)?\s*(?:[;:]|-\s|$)"
_SETS = {"ha": 1, "tri": 3, "tetra": 4}
_AS_ISCN = {
    r"\bchr(?:omosome)?\s*(?=[\dxy])": "",
    r"\btetrasomy(?:\s+of)?\s*(\d+)": r"(\1)x4",
    r"\b(?:trisomy|gain)(?:\s+of)?\s*": "+",
    r"\bt(?=\d{1,2}\b)": "+",
    r"\b(?:monosomy|loss)(?:\s+of)?\s*": "-",
    r"\b(del|dup)(?:etion|lication)?\s+of\b": r"\1",
    r"\bmosaicism\b": "mosaic",
    r"\s-\s(?=[a-z+-])|[(\[]\s*[)\]]": " ",
    # Brackets around all that is left, as in “Aneuploid (+21)”.
    r"^[\s;:,]*\(([^()]*)\)[\s.]*$": r"\1",
}


def parse_result(text: str, build: Build | None) -> Karyotype:
    """Read ``euploid``, ``47,XY,+21``, ``mosaic -7 (40%)``, ``del(5)(p15.3p14)`` or this program's notation.

    Anything not understood is a ValueError: a word passed over might be the one that mattered.
    """
    if mark := FOOTNOTE.search(text):
        raise ValueError(f"has the footnote mark “{mark[0]}”. Write what the footnote says into the result")
    rest = text.casefold()

    def take(pattern: str) -> list[re.Match[str]]:
        nonlocal rest
        found = list(re.finditer(pattern, rest))
        rest = re.sub(pattern, " ", rest)
        return found

    failed = take(_FAILED)
    normal = take(_NORMAL)
    # “Abnormal” and “mosaic aneuploid” are said of mosaics too. “Aneuploid” alone is the laboratory's word for more.
    says_aneuploid = re.search(r"(?<!mosaic )\baneuploid", rest)
    abnormal = take(r"\b(?:aneuploidy?|abnormal)\b(?:\s*-\s)?")
    sets = [_SETS[match[1]] for match in take(r"\b(ha|tri|tetra)ploidy?\b")]
    sexes: set[Sex] = {"female" if match[1] else "male" for match in take(r"\b(fe)?male\b")}
    if len(sexes) > 1:
        raise ValueError("gives two sexes")
    take(r"\band\b")
    qualifiers = [match[1] for match in take(_QUALIFIER)]
    rest, sex_withheld = re.subn(_SEX_WITHHELD, "xx", rest)
    says_mosaic = re.search(r"(?<![\[(])\bmos", rest)
    mosaic = take(_MOSAIC_STATUS)
    for words, symbols in _AS_ISCN.items():
        rest = re.sub(words, symbols, rest)

    rest = "".join(f"(1-22)x{number}," for number in sets) + rest
    complement = read_complement(
        rest.strip().removesuffix("-"), build, SEX_CHROMOSOMES[sexes.pop()] if sexes else ""
    )
    _check_segments_are_named(complement, qualifiers)
    if sex_withheld:
        complement = _without_sex(complement)
    if mosaic and not says_aneuploid and all(each.level is None for each in complement.imbalances):
        imbalances = [each if each.uniparental else each.replace(level=0) for each in complement.imbalances]
        complement = complement.replace(imbalances=imbalances)
    found = karyotype_of(complement, build)
    if says_aneuploid or (abnormal and not (says_mosaic and found.events)):
        found = found.replace(status="aneuploid")
    elif mosaic and not found.events and found.sets == 2:
        found = found.replace(status="mosaic")

    if failed and not (normal or complement.complete or found.status != "euploid"):
        return NO_RESULT
    if failed or (normal and found.status != "euploid"):
        raise ValueError("contradicts itself")
    if found.status == "euploid" and qualifiers:
        raise ValueError(
            f"says “{qualifiers[0]}” but names no change. Write euploid alone, or name the change"
        )
    if found.status == "euploid" and not (normal or complement.complete):
        raise ValueError("does not say what was found. Write euploid, or name the chromosome")
    return found


def _check_segments_are_named(complement: Complement, qualifiers: Sequence[str]) -> None:
    """“Partial trisomy 7” is no trisomy 7."""
    changes = complement.imbalances
    if {"segmental", "partial"} & set(qualifiers) and changes and not any(each.span for each in changes):
        raise ValueError("names a whole chromosome for a segment. Write it as dup(7)(q21q31), or as dup(7)")


def _without_sex(complement: Complement) -> Complement:
    if any(each.chrom in ("X", "Y") for each in complement.imbalances):
        raise ValueError("has a change of X or Y, which needs the sex chromosomes in place of XN")
    return complement.replace(sex_chromosomes="")


def as_typed(karyotype: Karyotype, build: Build | None, *, sex: bool) -> str:
    """Text that ``parse_result`` reads back."""
    if karyotype.status == "euploid":
        return f"euploid {karyotype.sex if sex and karyotype.sex != 'unknown' else ''}".strip()
    written = notation(karyotype, build, sex=sex or karyotype.sex_chromosomes_abnormal, method="outside")
    # Levels show a mosaic, and the laboratory's limits decide whether it is one.
    if karyotype.status == "mosaic" and written:
        return written
    return f"{karyotype.status.replace('_', ' ')} {written}".strip()
