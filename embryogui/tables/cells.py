"""What a typed cell means: a number, a date, a yes or no, or nothing."""

from __future__ import annotations

import datetime
import math
import re
import unicodedata

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "null", "none", ".", "-", "–", "—", "?", "unknown"}
    | {"#na", "#n/a", "<na>", "nan", "-nan", "+nan", "-nan(ind)"}
)
YES_NO = dict.fromkeys(
    ("yes", "y", "true", "t", "1", "ja", "oui", "si", "wahr", "vrai"), True
) | dict.fromkeys(("no", "n", "false", "f", "0", "nein", "non", "falsch", "faux"), False)

_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{2,3}(?:\1\d{2,3})*(?<=\d{3})(?:(?!\1)[.,]\d*)?")
_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+(?:[eE][-+]?\d+)?%?")


def key(text: str) -> str:
    """A heading or a word without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def decimal_mark(text: str) -> str:
    """The decimal mark that this cell proves, if any: ``0,5`` does and ``1,234`` does not."""
    match = _DECIMAL.fullmatch(text)
    return match[1] if match and not _ONE_GROUP.fullmatch(text) else ""


def parse_number(text: str, *, mark: str = "", whole: bool = False, percent: bool = False) -> float:
    """A number as people type it, or ValueError with the reason.

    ``mark`` is the decimal mark where known. ``whole`` numbers have none, so ``1.234`` is 1234. ``12%`` is
    0.12, unless the quantity is itself in ``percent``.
    """
    digits = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text)).replace("−", "-")
    scale = 100 if digits.endswith("%") and not percent else 1
    digits = digits.removesuffix("%")
    if _ONE_GROUP.fullmatch(digits):
        sign = digits[-4]
        if not whole and not mark and sign == ",":
            raise ValueError("may have a decimal comma or a thousands separator. Write it with a point")
        if whole or (mark and mark != sign):
            digits = digits.replace(sign, "")
    elif not decimal_mark(digits) and (grouped := _GROUPED.fullmatch(digits)):
        digits = digits.replace(grouped[1], "")
    try:
        number = float(digits.replace(",", ".")) / scale
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or "_" in digits:
        raise ValueError("is not a number")
    if whole and not number.is_integer():
        raise ValueError("is not a whole number")
    return number


def date_readings(text: str) -> tuple[datetime.date, datetime.date]:
    """The date if days come first, and if months do. They are equal where the spelling settles it."""
    from dateutil import parser

    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        serial = datetime.date(1899, 12, 30) + datetime.timedelta(days=int(float(text)))
        return serial, serial
    year_first, dotted = bool(re.match(r"\d{4}", text)), bool(re.match(r"\d\d?\.\d\d?\.", text))
    try:
        # Two different defaults expose a date that lacks its day, month or year.
        by_day, other_default, by_month = (
            parser.parse(text, dayfirst=first, default=datetime.datetime(*default), ignoretz=True).date()
            for first, default in (
                (not year_first, (2000, 1, 1)),
                (not year_first, (2004, 3, 3)),
                (dotted, (2000, 1, 1)),
            )
        )
    except (ValueError, OverflowError):
        raise ValueError("is not a date. Write it as 2026-03-31") from None
    if by_day != other_default:
        raise ValueError("is not a full date. Write it as 2026-03-31")
    return by_day, by_month


def parse_date(text: str, day_first: bool | None = None) -> datetime.date:
    by_day, by_month = date_readings(text)
    if by_day != by_month and day_first is None:
        raise ValueError(f"may be {by_day:%d %B} or {by_month:%d %B}. Write it as {by_day.isoformat()}")
    return by_day if day_first else by_month
