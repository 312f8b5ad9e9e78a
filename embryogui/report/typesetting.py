"""Setting a report with typst. Its content goes in as JSON, so no user's text is ever read as markup."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

import typst

from embryogui.errors import InputError
from embryogui_resources import resource

PREVIEW_PPI = 96
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")


@cache
def _fonts(system: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=system, font_paths=[str(resource("fonts"))])


def typeset(report: dict[str, Any], form: str) -> list[bytes]:
    """One PDF, or a PNG of each page. Figure blocks must already hold their ``svg``."""
    data = json.dumps(_printable(report), ensure_ascii=False)
    options: dict[str, Any] = (
        {"pdf_standards": ["a-2b"]} if form == "pdf" else {"format": "png", "ppi": PREVIEW_PPI}
    )
    template = resource("report.typ").read_bytes()
    # The shipped fonts make a report look the same everywhere; the computer's own are for rarer scripts.
    for system_fonts in (False, True) if form == "pdf" else (True,):
        try:
            made = typst.compile(
                template, font_paths=_fonts(system_fonts), sys_inputs={"report": data}, **options
            )
            return made if isinstance(made, list) else [made]
        except typst.TypstError as error:
            problem = str(error)
    raise InputError(_explain(problem, report))


def _printable(value: Any) -> Any:
    if isinstance(value, str):
        return _UNPRINTABLE.sub("", unicodedata.normalize("NFC", value)).replace("\t", " ")
    if isinstance(value, dict):
        return {name: item if name == "svg" else _printable(item) for name, item in value.items()}
    return [_printable(item) for item in value] if isinstance(value, list) else value


def _texts(value: Any) -> Iterator[str]:
    """Each text of the report, a labelled value together with its label."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and len(value) == 2 and all(isinstance(item, str) for item in value):
        yield ": ".join(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _explain(problem: str, report: dict[str, Any]) -> str:
    if missing := re.search(r'the text `?"(.+?)"`? (could not be displayed|contains)', problem):
        sign = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), missing[1])
        field = next((text for text in _texts([report["blocks"], report]) if sign in text), sign)
        return (
            f"No font here can print “{sign}” in “{field[:120]}”. Retype it, or install a font that has it."
        )
    return f"The report could not be set: {problem}"
