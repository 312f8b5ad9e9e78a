"""Cutting one cell line into its items, before the sex and the number of sets give them their meaning."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from embryogui.case.conditions import Parent
from embryogui.case.samples import Build
from embryogui.genome.bands import band_span
from embryogui.genome.builds import LENGTHS, MB, build_from_text
from embryogui.iscn.symbols import BAND, CHROM, ORIGINS, name_of

# Bases by which positions may lie outside their bands: builds and ideograms differ by this much.
_BAND_SLACK = 5 * MB
_STEPS = {"+": 1, "dup": 1, "trp": 2, "-": -1, "del": -1, "upd": 0}

_SEPARATOR = re.compile(r"""[\s,;:.&|"'=]+""")
_METHOD = re.compile(r"(?:s?seq|arr)(?![a-z])")
_BUILD = re.compile(r"[\[(]?\s*(grch3[78]|hg19|hg38)\s*[\])]?")
_MOSAIC = re.compile(r"mos(?:aic)?(?![a-z])\s*")
_BANDS = rf"(?P<first>{BAND})(?:\s*(?:->|[-:→])?(?P<last>{BAND}))?"
_POSITIONS = r"\((?P<start>\d[\d,]*)\s*[_-]\s*(?P<end>\d[\d,]*)\)"
_COPIES = r"\s*x\s*(?P<copies>\d)(?:\s*~\s*(?P<or_copies>\d)|-(?P<to_copies>\d)(?!\d))?(?!\d)"
_MEMBER = rf"(?:{CHROM}(?:-{CHROM})?)"
_GROUP = re.compile(rf"\(\s*(?P<group>{_MEMBER}(?:\s*,?\s*{_MEMBER})*)\s*\){_COPIES}")
_SEGMENT = re.compile(rf"(?P<chrom>{CHROM})(?=[pq(])(?:{_BANDS})?(?:{_POSITIONS})?{_COPIES}")
_CHANGE = re.compile(
    rf"(?P<symbol>dup|del|trp|upd|[+-])\s*(?P<open>\()?\s*(?P<chrom>{CHROM})(?(open)\s*\)?)"
    rf"(?:\s*(?P<bracket>\()?{_BANDS}(?![a-z])\)?)?(?:{_POSITIONS})?"
)
_LEVEL = re.compile(
    r"\s*[\[(]\s*(?:mos(?:aic)?\W*?)?(?P<within>\d*[.,]?\d+\s*%?|\?|mos(?:aic)?)(?:\s*mos(?:aic)?)?\s*[\])]"
    r"|\s+(?:mos(?:aic)?\s*)?(?P<percent>\d+(?:\.\d+)?\s*%)"
    r"|\s*(?P<word>mos(?:aic)?)(?=\s*(?:$|[,;(\[]))"
)
_ORIGIN = re.compile(r"\s*\(?(pat|mat)(?:ernal)?\b\)?|\s*dn\b")


@dataclass(frozen=True)
class Item:
    """Gives either the ``copies`` themselves (two for a range, as in ``x2~3``), or a ``step`` from normal."""

    chromosomes: tuple[str, ...]
    copies: tuple[int, ...] = ()
    step: int = 0
    span: tuple[int, int] | None = None
    build: Build | None = None
    level: float | None = None
    origin: Parent | None = None


def read_items(text: str, build: Build | None) -> list[Item]:
    """``build`` is that of positions, until the text names another."""
    items: list[Item] = []
    at, mosaic = 0, False
    while at < len(text):
        if match := _SEPARATOR.match(text, at) or _METHOD.match(text, at):
            at = match.end()
        elif match := _BUILD.match(text, at):
            build, at = build_from_text(match[1]), match.end()
        elif match := _MOSAIC.match(text, at):
            mosaic, at = True, match.end()
        else:
            item, at = _item(text, at, build)
            item, at = _with_level_and_origin(replace(item, level=0 if mosaic else None), text, at)
            items.append(item)
            mosaic = False
    if mosaic:
        raise ValueError("does not say which change is mosaic")
    return items


def _item(text: str, at: int, build: Build | None) -> tuple[Item, int]:
    if match := _GROUP.match(text, at):
        return Item(_members(match["group"]), _copies(match)), match.end()
    if match := _SEGMENT.match(text, at):
        item = Item((match["chrom"].upper(),), _copies(match))
    elif match := _CHANGE.match(text, at):
        item = Item((match["chrom"].upper(),), step=_STEPS[match["symbol"]])
    elif name := name_of(text[at:]):
        raise ValueError(
            f"has {name}, which is not read here. Write what is gained or lost, or else the result alone"
        )
    else:
        word = re.split(r"[\s,;]", text[at:])[0]
        raise ValueError(
            f"is not understood at “{word}”. Write it as euploid, +21, mosaic -7 (40%) or del(5)(p15)"
        )
    if span := _span(match, build):
        item = replace(item, span=span, build=build or "GRCh38")
    return item, match.end()


def _members(group: str) -> tuple[str, ...]:
    members: list[str] = []
    for first, last in re.findall(rf"({CHROM})(?:-({CHROM}))?", group):
        if last and not (first.isdigit() and last.isdigit() and int(first) < int(last)):
            raise ValueError(f"has “{first}-{last}”, which is no range of chromosomes")
        members += map(str, range(int(first), int(last) + 1)) if last else [first.upper()]
    return tuple(members)


def _copies(match: re.Match[str]) -> tuple[int, ...]:
    return tuple(int(each) for each in match.group("copies", "or_copies", "to_copies") if each)


def _span(match: re.Match[str], build: Build | None) -> tuple[int, int] | None:
    chrom, symbol = match["chrom"].upper(), match.groupdict().get("symbol")
    on_build = build or "GRCh38"
    bands = [band for band in match.group("first", "last") if band]
    if symbol == "del" and match["bracket"] and len(bands) == 1 and not match["start"]:
        # One breakpoint makes a terminal deletion.
        bands.append(f"{bands[0][0]}ter")
    ends = [at for band in bands for at in band_span(chrom, band, on_build)]
    length = LENGTHS[on_build][chrom]
    if not match["start"]:
        if ends:
            return min(ends), max(ends)
        # A deletion or duplication with no bands may lie anywhere.
        return (1, length) if symbol in ("del", "dup", "trp") else None
    if build is None:
        raise ValueError("gives positions but no genome build. Write it first, as in arr[GRCh37]")
    start, end = (int(match[name].replace(",", "")) for name in ("start", "end"))
    if not start < end <= length:
        raise ValueError(
            f"has positions that chromosome {chrom} does not have in {build}. Name the build, as in arr[GRCh37]"
        )
    if ends and (start < min(ends) - _BAND_SLACK or end > max(ends) + _BAND_SLACK):
        raise ValueError(f"has positions that lie outside their bands in {build}")
    return max(start, 1), end


def _with_level_and_origin(item: Item, text: str, at: int) -> tuple[Item, int]:
    """They may follow in either order."""
    while match := _LEVEL.match(text, at) or _ORIGIN.match(text, at):
        at = match.end()
        if match.re is _ORIGIN:
            item = replace(item, origin=ORIGINS.get(match[1]))
        elif (level := _level(match["within"] or match["percent"] or "?")) != 0 or item.level is None:
            item = replace(item, level=level)
    return item, at


def _level(written: str) -> float:
    """A share of the cells, or 0 where it is not given."""
    if written[0] in "?m":
        return 0
    number = float(written.rstrip("% ").replace(",", "."))
    if "%" not in written and number > 1:
        raise ValueError(
            f"has “{written}”, which may count cells or be a percentage. Write a level as {written}%"
        )
    level = number / 100 if "%" in written else number
    if not 0 < level <= 1:
        raise ValueError("has a mosaic level that is not between 0 and 100%")
    return round(level, 4)
