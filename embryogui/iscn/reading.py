"""Gains and losses from ISCN, as a karyotype (``47,XY,+21``), an array's result (``arr (21)x3``) or a list."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from embryogui.case.conditions import CHROMOSOMES
from embryogui.case.samples import Build
from embryogui.iscn.complement import Complement, Imbalance
from embryogui.iscn.items import Item, read_items
from embryogui.iscn.symbols import OPENING, plain

_AUTOSOMES = frozenset(CHROMOSOMES[:22])
_SET = 23
_OPENING = re.compile(rf"(?P<mosaic>mos(?:aic)?\s*)?{OPENING}")
# Sex chromosomes with no count, as in “XXY” or “+21, XY”. A lone X needs its 0.
_LETTERS = re.compile(r"(?<![\w()+-])(?<![)+-] )(x{2,}y*|xy+|x(?=[0o]))[0o]?(?![\w()])")
_CELLS = re.compile(r"\[\s*(?:cp)?(\d+)\s*\]\s*$")
_AFTER_LETTERS = re.compile(r"\s*(?:[\[(][^\])]*[\])]|\d+\s*%|mos(?:aic)?\s*$)")


def read_complement(text: str, build: Build | None, sex_chromosomes: str = "") -> Complement:
    """``build`` is that of positions, unless the text names one. ``sex_chromosomes`` are XX or XY, if known.

    In a karyotype ``[20]`` counts cells, and ``/`` parts cell lines. ``[0.2]`` and ``(20%)`` are mosaic levels.
    """
    lines = [line.strip() for line in plain(text).split("/")]
    if len(lines) == 1:
        return _cell_line(lines[0], build, sex_chromosomes)[0]
    lines[0] = re.sub(r"^mos(aic)?\s*", "", lines[0])
    if not all(map(_OPENING.match, lines)):
        raise ValueError("has a “/” that does not part two karyotypes, such as 46,XX/47,XX,+21")
    has_y = any("y" in opening["letters"] for line in lines if (opening := _OPENING.match(line)))
    return _mosaic([_cell_line(line, build, "XY" if has_y else sex_chromosomes) for line in lines])


def _cell_line(text: str, build: Build | None, stated: str) -> tuple[Complement, int]:
    """With the number of cells that were counted, or 0."""
    count, cells, letters, letters_level = 0, 0, "", None
    if opening := _OPENING.search(text):
        count, letters = int(opening["count"]), opening["letters"].upper()
        before, after = text[: opening.start()], text[opening.end() :]
        if counted := _CELLS.search(after):
            cells, after = int(counted[1]), after[: counted.start()]
        if level := _AFTER_LETTERS.match(after):
            # The level of 45,X (40%) is read as that of a change of X.
            letters_level, after = read_items(f"+x {level[0]}", build)[0].level, after[level.end() :]
        text = f"{before},{after}"
    elif bare := _LETTERS.search(text):
        letters, text = bare[1].upper(), f"{text[: bare.start()]},{text[bare.end() :]}"
    items = read_items(text, build)
    if opening and opening["mosaic"] and all(item.level is None for item in items):
        items = [replace(item, level=0) for item in items]
        letters_level = letters_level or 0

    whole_set = next((item for item in items if _is_a_set(item)), None)
    sets = whole_set.copies[0] if whole_set else round(count / _SET) if count else 2
    if not 1 <= sets <= 4 or (count and round(count / _SET) != sets):
        raise ValueError("has a number of chromosomes that is no number of sets from 1 to 4")
    found = (
        _diploid(items, letters, letters_level, stated) if sets == 2 else _other_sets(items, letters, sets)
    )
    found = found.replace(
        sets_origin=whole_set.origin if whole_set and sets != 2 else None, complete=bool(count or whole_set)
    )
    if count and sets == 2:
        _check_count(count, found)
    return found, cells


def _is_a_set(item: Item) -> bool:
    return _AUTOSOMES.issubset(item.chromosomes) and len(item.copies) == 1 and item.level in (None, 1)


def _other_sets(items: Sequence[Item], letters: str, sets: int) -> Complement:
    """X and Y have no normal number here, so they are only listed."""
    imbalances = []
    counted = ""
    for item in items:
        for chrom in item.chromosomes:
            if chrom not in _AUTOSOMES and item.copies and not item.span:
                counted += chrom * item.copies[-1]
            else:
                imbalances += _imbalance(item, chrom, sets)
    return Complement(
        imbalances=_in_order(imbalances), sex_chromosomes=letters or "".join(sorted(counted)), sets=sets
    )


def _diploid(items: Sequence[Item], letters: str, letters_level: float | None, stated: str) -> Complement:
    on_sex = [(item, chrom) for item in items for chrom in item.chromosomes if chrom not in _AUTOSOMES]
    if len(letters) == 1:
        # A karyotype leaves out the letter of a chromosome that is rearranged: 46,X,del(X)(p21).
        letters = "".join(sorted(letters + next((chrom for item, chrom in on_sex if item.span), "")))
    sex = _sex(on_sex, letters, stated)
    if stated and sex != stated:
        raise ValueError("gives two sexes, as a chimera or a contaminated sample has. Write no result")

    def normal(chrom: str) -> int:
        return 2 if chrom in _AUTOSOMES else (sex or "XX").count(chrom)

    imbalances = [each for item in items for c in item.chromosomes for each in _imbalance(item, c, normal(c))]
    listed = {each.chrom for each in imbalances if each.span is None}
    for chrom in "XY" if letters else "":
        if chrom not in listed and letters.count(chrom) != normal(chrom):
            imbalances += _imbalance(
                Item((chrom,), (letters.count(chrom),), level=letters_level), chrom, normal(chrom)
            )
    if letters_level is not None and all(each.level is None for each in imbalances):
        raise ValueError("does not say which change is mosaic")
    return Complement(imbalances=_in_order(imbalances), sex_chromosomes=sex)


def _sex(on_sex: Sequence[tuple[Item, str]], letters: str, stated: str) -> str:
    """XY wherever some cells have a Y. Empty where nothing tells."""
    for item, chrom in on_sex:
        some_cells = item.level not in (None, 1) or len(item.copies) > 1
        if chrom == "Y" and (item.span or item.step or some_cells or any(item.copies)):
            return "XY"
    if "Y" in letters:
        return "XY"
    if letters == "X" and stated:
        return stated
    if letters:
        return "XX"
    if stated:
        return stated
    for item, chrom in on_sex:
        # Two copies of X are abnormal, and so worth a level or a segment, only in a male.
        if chrom == "X" and item.copies == (2,) and (item.span or item.level not in (None, 1)):
            return "XY"
    return "XX" if any(item.copies and not item.span for item, _ in on_sex) else ""


def _imbalance(item: Item, chrom: str, normal: int) -> list[Imbalance]:
    """None where the item states a whole chromosome's normal number."""
    common = Imbalance(
        chrom=chrom, copies=normal, normal=normal, span=item.span, build=item.build, origin=item.origin
    )
    if not item.copies and not item.step:
        return [common.replace(uniparental=True)]
    level = None if item.level == 1 else item.level
    if not item.copies:
        return [common.replace(copies=max(normal + item.step, 0), level=level)]
    abnormal = [copies for copies in item.copies if copies != normal]
    if not abnormal:
        if item.span or level is not None:
            raise ValueError(f"gives a change of chromosome {chrom} with its normal number of copies")
        return []
    if len(abnormal) > 1 and min(abnormal) < normal < max(abnormal):
        raise ValueError(f"gives both a gain and a loss of chromosome {chrom} as one range")
    if len(abnormal) > 1:
        # As in x3~4: every cell is abnormal.
        return [common.replace(copies=min(abnormal, key=lambda copies: abs(copies - normal)))]
    return [common.replace(copies=abnormal[0], level=(level or 0) if len(item.copies) > 1 else level)]


def _in_order(imbalances: Sequence[Imbalance]) -> tuple[Imbalance, ...]:
    """``+21,+21`` is four copies."""
    done: list[Imbalance] = []
    for each in imbalances:
        repeats = imbalances.count(each)
        if repeats > 1 and not each.span and each.level is None and each.copies == each.normal + 1:
            each = each.replace(copies=each.normal + repeats)
        if each not in done:
            done.append(each)
    return tuple(sorted(done, key=lambda each: (CHROMOSOMES.index(each.chrom), each.span or (0, 0))))


def _check_count(count: int, found: Complement) -> None:
    """Laboratories differ on whether a mosaic counts, and some write 46 before every list of changes."""
    whole = [each for each in found.imbalances if each.span is None]
    in_all_cells = 2 * _SET + sum(each.copies - each.normal for each in whole if each.level is None)
    mosaic = [each.copies - each.normal for each in whole if each.level is not None]
    lowest = in_all_cells + sum(step for step in mosaic if step < 0)
    highest = in_all_cells + sum(step for step in mosaic if step > 0)
    if not lowest <= count <= highest and count != 2 * _SET:
        raise ValueError(
            f"counts {count} chromosomes, but what it lists makes {in_all_cells}. Name each change"
        )


def _mosaic(lines: Sequence[tuple[Complement, int]]) -> Complement:
    """A change's level is the share of the counted cells that have it."""
    if any(line.sets != 2 for line, _ in lines):
        raise ValueError("has a cell line with other than two sets of chromosomes. Write aneuploid")
    counted = all(cells for _, cells in lines)
    imbalances = []
    for each in _in_order(list(dict.fromkeys(each for line, _ in lines for each in line.imbalances))):
        having = [cells for line, cells in lines if each in line.imbalances]
        level = sum(having) / sum(cells for _, cells in lines) if counted else 0
        imbalances.append(each if len(having) == len(lines) else each.replace(level=round(level, 4)))
    return Complement(
        imbalances=tuple(imbalances),
        sex_chromosomes=lines[0][0].sex_chromosomes,
        no_normal_cells=all(line.imbalances for line, _ in lines),
    )
