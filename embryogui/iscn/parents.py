"""A parent's karyotype: normal, or with balanced translocations and inversions."""

from __future__ import annotations

import re
from typing import Literal

from embryogui.case.conditions import CHROMOSOMES, Parent
from embryogui.case.samples import Build
from embryogui.genome.bands import band_span
from embryogui.genome.builds import CENTROMERES
from embryogui.iscn.symbols import BAND, CHROM, OPENING, ORIGINS, SUFFIXES, name_of, plain
from embryogui.values import Value

Kind = Literal["reciprocal", "robertsonian", "pericentric_inversion", "paracentric_inversion"]

_ACROCENTRIC = ("13", "14", "15", "21", "22")
# ISCN's names for the centromere, as seen from each arm.
_CENTROMERE = ("p10", "q10")
_READ = "Only reciprocal and Robertsonian translocations and inversions are read"
_TWO_CHROMOSOMES = re.compile(rf"(t|rob|der)\(({CHROM})[;:,]({CHROM})\)(?:\(({BAND})[;:,]({BAND})\))?")
# The older way to write a Robertsonian translocation names its two long arms: rob(13q14q) or t(13q;14q).
_TWO_LONG_ARMS = re.compile(rf"(t|rob|der)\(({CHROM})q[;:,]?({CHROM})q\)")
_INVERSION = re.compile(rf"inv\(({CHROM})\)(?:\(({BAND})[;:,]?({BAND})\))?")
# Common inversions of heterochromatin, and the sizes of heterochromatin, stalks and satellites. None is a risk.
_VARIANT = re.compile(
    r"inv\(9\)\(p1[12](\.\d)?q1[23]\)|inv\(2\)\(p11\.2q13\)|inv\(y\)\(p11(\.2)?q11(\.\d+)?\)"
    r"|(1|9|16|y)(qh[+-]|ph|phqh)|(1[345]|2[12])(ps[+-]|pss|pstk[+-]|pstkstk|cenh[+-])+"
)


class Breakpoint(Value):
    chrom: str
    band: str

    def span(self, build: Build) -> tuple[int, int]:
        """The first and last base of its band."""
        if self.band in _CENTROMERE:
            return CENTROMERES[build][self.chrom]
        return band_span(self.chrom, self.band, build)


class Rearrangement(Value):
    """Its breakpoints are in ISCN's order. ``origin`` is the carrier's own parent from whom it came.

    A Robertsonian translocation may join two of the same chromosome, and then has no balanced product.
    """

    kind: Kind
    breakpoints: tuple[Breakpoint, Breakpoint]
    origin: Parent | None = None

    @property
    def notation(self) -> str:
        first, second = self.breakpoints
        if self.kind.endswith("inversion"):
            return f"inv({first.chrom})({first.band}{second.band})"
        symbol = "t" if self.kind == "reciprocal" else "der"
        return f"{symbol}({first.chrom};{second.chrom})({first.band};{second.band})"


class ParentKaryotype(Value):
    """``variants`` are the normal variants that it names, which need no test."""

    sex: Literal["male", "female"]
    rearrangements: tuple[Rearrangement, ...] = ()
    variants: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return 46 - sum(each.kind == "robertsonian" for each in self.rearrangements)


def write_karyotype(karyotype: ParentKaryotype) -> str:
    """The letter of a rearranged X or Y is left out, as ISCN has it."""
    letters = "XY" if karyotype.sex == "male" else "XX"
    for chrom in _rearranged_sex_chromosomes(karyotype):
        letters = letters.replace(chrom, "", 1)
    items = [each.notation + SUFFIXES[each.origin] for each in karyotype.rearrangements]
    return ",".join(filter(None, [str(karyotype.count), letters, *items, *karyotype.variants]))


def read_karyotype(text: str) -> ParentKaryotype:
    """Such as ``46,XY,t(11;22)(q23.3;q11.2)``. Bands and the count are checked; all else is refused by name."""
    text = plain(text)
    if "/" in text or text.startswith(("mos", "chi")):
        raise ValueError(f"is a mosaic. {_READ}, and only in all cells")
    if not (opening := re.match(OPENING, text)):
        raise ValueError("must open with the number of chromosomes and the sex chromosomes, as in 46,XY,t(…)")
    rest = re.sub(r"\s|\[\d+\]\s*$", "", text[opening.end() :]).rstrip(".")
    if ".ish" in rest or ".arr" in rest:
        raise ValueError("has a FISH or array result after the karyotype. Give the karyotype alone")
    rearrangements, variants = [], []
    # A comma inside brackets is a mistyped semicolon.
    for item in filter(None, re.split(r",(?![^(]*\))", rest)):
        suffix = re.search(r"(?<=[)+-])(mat|pat|dn|inh)$", item)
        body = item[: suffix.start()] if suffix else item
        if _VARIANT.fullmatch(body):
            variants.append(body.replace("y", "Y"))
        else:
            rearrangements.append(
                _rearrangement(body).replace(origin=ORIGINS.get(suffix[0]) if suffix else None)
            )

    karyotype = ParentKaryotype(sex="female", rearrangements=tuple(rearrangements), variants=tuple(variants))
    letters, rearranged = opening["letters"].upper(), _rearranged_sex_chromosomes(karyotype)
    if len(letters) == 1:
        letters = "".join(sorted(letters + rearranged))
    if letters not in ("XX", "XY"):
        raise ValueError(f"has an abnormal number of sex chromosomes. {_READ}")
    if "Y" in rearranged and letters == "XX":
        raise ValueError("has a rearranged Y in a female")
    if int(opening["count"]) != karyotype.count:
        raise ValueError(f"counts {opening['count']} chromosomes, but what it lists makes {karyotype.count}")
    return karyotype.replace(sex="male" if letters == "XY" else "female")


def _rearranged_sex_chromosomes(karyotype: ParentKaryotype) -> str:
    named = {point.chrom for each in karyotype.rearrangements for point in each.breakpoints}
    named |= {"Y" for variant in karyotype.variants if "Y" in variant}
    return "".join(sorted(named & {"X", "Y"}))


def _rearrangement(text: str) -> Rearrangement:
    if match := _TWO_CHROMOSOMES.fullmatch(text):
        return _translocation(*match.groups())
    if match := _TWO_LONG_ARMS.fullmatch(text):
        symbol, one, other = match.groups()
        # Between other chromosomes, an arm alone does not say where it broke.
        band = "q10" if one in _ACROCENTRIC and other in _ACROCENTRIC else None
        return _translocation(symbol, one, other, band, band)
    if match := _INVERSION.fullmatch(text):
        return _inversion(*match.groups())
    if re.match(rf"t\({CHROM}(;{CHROM}){{2,}}\)", text):
        raise ValueError(f"has a translocation of three or more chromosomes. {_READ}")
    if re.fullmatch(rf"[+-]{CHROM}", text):
        raise ValueError(f"has a chromosome gained or lost ({text.upper()}). {_READ}")
    if (name := name_of(text)) and not text.startswith(("t(", "inv(", "rob(")):
        raise ValueError(f"has {name}. {_READ}")
    raise ValueError(
        f"is not understood at “{text}”. Write t(11;22)(q23.3;q11.2), der(13;14)(q10;q10) or inv(3)(p25q21)"
    )


def _translocation(
    symbol: str, one: str, other: str, band: str | None, other_band: str | None
) -> Rearrangement:
    one, other = one.upper(), other.upper()
    acrocentric = one in _ACROCENTRIC and other in _ACROCENTRIC
    long_arms = (band, other_band) == ("q10", "q10") or (band is None and symbol != "t")
    kind: Kind = "reciprocal"
    if acrocentric and long_arms:
        kind, points = "robertsonian", [Breakpoint(chrom=chrom, band="q10") for chrom in (one, other)]
    elif symbol == "rob":
        raise ValueError(
            "has a Robertsonian translocation that does not join 13, 14, 15, 21 or 22 at (q10;q10)"
        )
    elif symbol == "der":
        raise ValueError(f"has a derivative chromosome that is not Robertsonian. {_READ}")
    elif one == other:
        raise ValueError(f"has a translocation between the two chromosomes {one}, which is not read")
    else:
        points = [_breakpoint(one, band), _breakpoint(other, other_band)]
    # X and Y come first.
    first, second = sorted(points, key=lambda each: (each.chrom.isdigit(), CHROMOSOMES.index(each.chrom)))
    return Rearrangement(kind=kind, breakpoints=(first, second))


def _inversion(chrom: str, band: str | None, other_band: str | None) -> Rearrangement:
    points = [_breakpoint(chrom.upper(), each) for each in (band, other_band)]
    first, second = sorted(points, key=lambda each: each.span("GRCh38"))
    if first.span("GRCh38")[1] >= second.span("GRCh38")[0]:
        raise ValueError("has an inversion whose two breakpoints are in one band")
    kind: Kind = "paracentric_inversion" if first.band[0] == second.band[0] else "pericentric_inversion"
    return Rearrangement(kind=kind, breakpoints=(first, second))


def _breakpoint(chrom: str, band: str | None) -> Breakpoint:
    if not band or not re.fullmatch(r"[pq]\d\d(\.\d+)?", band):
        raise ValueError(f"needs the band of its breakpoint on chromosome {chrom}, such as q21 or q21.3")
    point = Breakpoint(chrom=chrom, band=band)
    # This refuses a band that does not exist.
    point.span("GRCh38")
    return point
