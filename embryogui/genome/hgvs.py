"""Reading a variant's name as a genetics report prints it. Nothing is looked up here."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal, NamedTuple

from embryogui.case.conditions import MITOCHONDRIAL
from embryogui.errors import InputError

# ``replace`` is a substitution or a delins. ``other`` is a repeat, an inversion or an insertion of unstated bases.
Kind = Literal["replace", "del", "dup", "ins", "other"]

_SIGNS = str.maketrans(
    {**dict.fromkeys("›→⟩〉", ">"), **dict.fromkeys("‐‑‒–—−", "-"), "∗": "*", "\u200b": ""}
)
_NUMBER = r"[-*]?\s*\d+(?:\s*[-+]\s*(?:\d+|\?))?"
# A breakpoint may be known only to lie between two bases: (123+1_124-1).
_BOUND = rf"\(\s*(?:{_NUMBER}|\?)\s*_\s*(?:{_NUMBER}|\?)\s*\)|{_NUMBER}"
_PLACE = re.compile(rf"\s*({_BOUND})(?:\s*_\s*({_BOUND}))?\s*")
_EDITS: tuple[tuple[Kind, str], ...] = (
    ("replace", r"(?P<old>[acgt]+)\s*-?>\s*(?P<new>[acgt]+)"),
    ("replace", r"del\s*(?P<old>[acgt]*|\d+)\s*ins\s*(?P<new>[acgt]+)"),
    ("del", r"del\s*(?P<old>[acgt]*|\d+)"),
    ("dup", r"dup\s*(?P<old>[acgt]*|\d+)"),
    ("ins", r"ins\s*(?P<new>[acgt]+)"),
    ("other", r"inv[acgt\d]*|(?:del)?ins\s*(?:\d+|alu\w*|n?[(\[].+?[)\]])|[acgt]*[(\[][\d_()?>]+[)\]]"),
)
# What may follow a name: the protein's, a legacy name in brackets, the zygosity, the class or the exon.
_REMARK = r"[(\[,;/)\]]|:?\s*p\s*\.|np_|het|hom|hemi"
_WORD = (
    r"(?:likely\s+)?pathogenic|class|variant|mutation|(?:in\s+)?(?:exon|intron)|rs\d|[a-z]\d+(?:[a-z*]|del)\b"
)
_AFTER = rf"(?P<after>\s*\.?|\s*(?:{_REMARK}).*|\s+(?:{_WORD}).*)"
# A genotype names a second change in the same breath: c.350G>A/1521_1523del, c.350G>A/F508del, c.[350G>A](;)[1521del].
_SECOND = re.compile(
    r"\(;\)|;\s*\[[-*]?\d|^\s*/\s*[a-z]?\d|(?<![\w.+*-])[-*]?\d[\d_+*-]*\s*(?:[acgt]+\s*-?>|del|dup|ins)",
    re.I,
)
_IN_BRACKETS = re.compile(r"\([^;()]*\)|(?<!;)\[[^\[\]]*\]")
_EXON = r"(?:exons?|ex|e)\.?\s*"
_EXONS = re.compile(rf"(?<![a-z0-9]){_EXON}(\d+)(?:\s*(?:-|_|to)\s*(?:{_EXON})?(\d+))?", re.I)
_EXON_EDIT = re.compile(r"(?<![a-z])(del|dup)(?:etion|lication|eted|licated)?(?![a-z0-9])", re.I)
_FILLERS = {"OF", "IN", "THE", "GENE", "HET", "HETEROZYGOUS", "HOMOZYGOUS", "HEMIZYGOUS", "EXON", "INTRON"}


class UnknownName(InputError):
    """The name cannot be placed, though it may be right."""


class Number(NamedTuple):
    """``-79`` has the ``base`` -79, ``*110`` lies ``after_coding``, and ``93-21`` has the ``offset`` -21."""

    base: int
    offset: int = 0
    after_coding: bool = False


@dataclass(frozen=True)
class Name:
    """``references`` are the words before it: a gene, a transcript, a chromosome or a build.

    ``old`` and ``new`` are the bases that it states, and ``count`` the number in “del3”. Where it is not ``exact``,
    it reaches at least from ``first`` to ``last``.
    """

    text: str
    references: tuple[str, ...]
    system: Literal["c", "g", "exons"]
    first: Number
    last: Number
    kind: Kind
    old: str = ""
    new: str = ""
    count: int = 0
    exact: bool = True


def is_name(text: str) -> bool:
    """Whether it is for ``read_name``, and no plain position such as ``1:45974001 C>T``."""
    position = re.match(r"\s*(chr\w+|\d+|[xym]|mt|nc_\d+)[\s:_-]+(g\.)?\d", text, re.I)
    return not position or bool(re.search(r"g\..*(del|dup|ins|inv|grch|hg\d)", text, re.I))


def read_name(text: str) -> Name:
    text = " ".join(text.split())
    plain = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    if re.search(r"(?<!\w)(m\s*\.\s*\d|mt-\w|nc_012920|chrm)", plain, re.I):
        raise InputError(f"“{text}”: {MITOCHONDRIAL}")
    starts = list(re.finditer(r"(?<![a-z0-9])([cg])\s*\.", plain, re.I))
    systems = [start[1].lower() for start in starts]
    if systems.count("c") > 1 or systems.count("g") > 1:
        raise _several(text)
    name = _by_bases(text, plain, starts[0]) if starts else _by_exons(text, plain)
    if name is None:
        raise UnknownName(_why_unread(text, plain))
    return name


def _several(text: str) -> UnknownName:
    return UnknownName(
        f"“{text}” names more than one variant. Give each parent's own, once, with any other name of it in brackets."
    )


def _why_unread(text: str, plain: str) -> str:
    remedy = (
        "Give the report's c. name, such as CFTR c.1521_1523del, or its position, such as 1:45974001:C:T."
    )
    if re.search(r"(?<![a-z0-9])[cg]\s*\.", plain, re.I):
        return f"“{text}” cannot be read as one variant. {remedy}"
    if re.search(
        r"(?<!\w)(p\.|(Δ|delta)?\s*[A-Z]([a-z]{2})?\d+([A-Z*=]|[A-Z][a-z]{2}|del|dup|fs\S*)?(?!\S))", plain
    ):
        return f"“{text}” is a protein's name, which does not tell the change in the DNA. {remedy}"
    if _EXONS.search(plain) and _EXON_EDIT.search(plain):
        return f"“{text}” is not one range of exons. Write it as DMD exons 45-50 del."
    if re.search(r"ivs|\d\s*(del|dup|ins|[acgt]\s*-?>)", plain, re.I):
        return f"“{text}” has no “c.”, so it may be a legacy name, whose numbering differs. {remedy}"
    return (
        f"“{text}” is not a variant. {remedy} A deletion may be DMD exons 45-50 del, or 16:215400-234700:del."
    )


def _references(text: str) -> tuple[str, ...]:
    without_exon = re.sub(r"(?i)\b(exon|intron)\s*\d+", " ", text)
    words = re.findall(r"[A-Za-z0-9][\w-]*(?:\.\w+)?", without_exon)
    return tuple(word for word in words if word.upper() not in _FILLERS)


def _by_bases(text: str, plain: str, start: re.Match[str]) -> Name | None:
    system: Literal["c", "g"] = "c" if start[1].lower() == "c" else "g"
    rest = _one_allele(re.sub(r"(?<=\d),(?=\d{3})", "", plain[start.end() :]))
    if not (place := _PLACE.match(rest)):
        return None
    tried = ((kind, re.fullmatch(f"(?:{form}){_AFTER}", rest[place.end() :], re.I)) for kind, form in _EDITS)
    fitting = [(kind, edit) for kind, edit in tried if edit]
    if not fitting:
        return None
    kind, edit = fitting[0]
    if _SECOND.search(_IN_BRACKETS.sub("", edit["after"])):
        raise _several(text)
    old, new = ((edit.groupdict().get(part) or "").upper() for part in ("old", "new"))
    bounds = place[1], place[2] or place[1]
    # Of an uncertain breakpoint, the inner end is sure to be in the variant.
    first, last = _number(bounds[0].split("_")[-1]), _number(bounds[1].split("_")[0])
    if first is None or last is None or (system == "g" and (first.offset or last.offset)):
        return None
    exact = kind != "other" and not re.search(r"[(?]", place[0])
    count = int(old) if old.isdigit() else len(old)
    references = _references(plain[: start.start()])
    # A gene or a transcript may follow in brackets: c.20A>T (NM_000518.5).
    references += tuple(re.findall(r"(?i)\b(?:NM_|ENST)\d+(?:\.\d+)?|\b(?:GRCh3[78]|hg19|hg38)\b", rest))
    return Name(text, references, system, first, last, kind, old.strip("0123456789"), new, count, exact)


def _one_allele(text: str) -> str:
    """``[20A>T];[20=]`` and ``[20A>T];[20A>T]`` are ``20A>T``. Two changes stay as they are, and are not read."""
    match = re.match(r"\s*\[([^\[\];]+)\]\s*(?:;\s*\[([^\[\];]+)\])?(.*)", text)
    if match and (match[2] in (None, match[1], "0") or match[2].endswith("=")):
        return match[1] + match[3]
    return text


def _number(text: str) -> Number | None:
    match = re.fullmatch(r"(\*?)(-?\d{1,9})(?:([-+]\d{1,9})|[-+]\?)?", re.sub(r"[\s()]", "", text))
    if not match or int(match[2]) == 0:
        return None
    return Number(int(match[2]), int(match[3] or 0), after_coding=bool(match[1]))


def _by_exons(text: str, plain: str) -> Name | None:
    spaced = re.sub(r"(?i)(?<![a-z])(del|dup)(?=ex)", r"\1 ", plain)
    exons, edits = _EXONS.search(spaced), _EXON_EDIT.findall(spaced)
    if not exons or len(edits) != 1:
        return None
    references = _references(_EXON_EDIT.sub(" ", spaced).replace(exons[0], " ", 1))
    if any(word[0].isdigit() or len(word) == 1 for word in references):
        return None
    kind: Kind = "del" if edits[0].lower() == "del" else "dup"
    first, last = Number(int(exons[1])), Number(int(exons[2] or exons[1]))
    return Name(text, references, "exons", first, last, kind, exact=False)
