"""Stored results: how each was made, and whether it still holds."""

from __future__ import annotations

import datetime
import hashlib
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import Field

from embryogui import __version__
from embryogui.analysis.contract import Analysis, CaseView, Library
from embryogui.analysis.input_files import files_in, with_checksum
from embryogui.case.case import Case
from embryogui.case.findings import AnyFinding
from embryogui.case.messages import Message
from embryogui.case.samples import DataFile
from embryogui.errors import InputError, NotReady
from embryogui.logs import describe
from embryogui.progress import Progress
from embryogui.values import Value


class ResultRecord(Value):
    """The small part of a stored result. Its inputs and the result itself are stored beside it."""

    analysis: str
    title: str
    research: bool
    fingerprint: str
    software: str
    made: datetime.datetime
    made_by: str
    files: tuple[DataFile, ...]
    findings: tuple[AnyFinding, ...]
    plugin: str = ""
    gives_grounds: bool = False
    unused: dict[str, Message] = Field(default_factory=dict)

    def is_shown_in(self, case: Case) -> bool:
        """Research enters the overview and the report only once the user has added it."""
        return not self.research or self.analysis in case.research


class KnownAnalysis(NamedTuple):
    name: str
    plugin: str
    title: str


@dataclass(frozen=True)
class Outcome:
    """A finished run, ready to be stored."""

    record: ResultRecord
    inputs: Value
    result: Value


@dataclass(frozen=True)
class Standing:
    """Where one analysis stands in one case. ``obstacle`` says why it cannot run now, if it cannot."""

    record: ResultRecord | None
    inputs: Value | None
    obstacle: NotReady | None
    state: Literal["none", "current", "out_of_date"]


def fingerprint(analysis: Analysis[Any, Any], inputs: Value) -> str:
    content = f"{analysis.revision}:{inputs.model_dump_json(context='fingerprint')}"
    return hashlib.sha256(content.encode()).hexdigest()


def standings(
    case: Case,
    records: Mapping[str, ResultRecord],
    analyses: Mapping[str, Analysis[Any, Any]],
    library: Library,
    changed: Container[str] = (),
) -> dict[str, Standing]:
    """Every analysis's standing, and that of results whose plugin is absent, which count as out of date.

    So does a result that rests on an out-of-date finding, or on a file whose checksum is in ``changed``.
    """
    found: dict[str, Standing] = {}
    for name, analysis in analyses.items():
        sources = {
            other: [finding for finding in record.findings if finding.kind in analysis.reads]
            for other, record in records.items()
            if other != name
        }
        visible = [finding for findings in sources.values() for finding in findings]
        inputs, obstacle = None, None
        try:
            inputs = analysis.gather(CaseView(case, visible, library))
        except NotReady as error:
            obstacle = error
        except Exception as error:
            obstacle = NotReady(describe(error))
        if (record := records.get(name)) is None:
            found[name] = Standing(None, inputs, obstacle, "none")
            continue
        holds = (
            inputs is not None
            and fingerprint(analysis, inputs) == record.fingerprint
            and not any(file.sha256 in changed for file in record.files)
            and not any(sources.get(other) and found[other].state == "out_of_date" for other in found)
        )
        found[name] = Standing(record, inputs, obstacle, "current" if holds else "out_of_date")
    for name in sorted(records.keys() - found.keys()):
        absent = NotReady(f"The plugin that made “{records[name].title}” is not installed.")
        found[name] = Standing(records[name], None, absent, "out_of_date")
    return found


def execute(
    analysis: Analysis[Any, Any], inputs: Value, user: str, plugin: str, progress: Progress
) -> Outcome:
    """Run an analysis on files that are still what the case recorded. ``plugin`` is its name and version."""
    files = tuple({file.id: file for file in files_in(inputs)}.values())
    for file in files:
        if with_checksum(file, progress.part(0, 0)).sha256 != file.sha256:
            raise InputError(f"{file.name} has changed since it was added. Remove it and add it again.")
    result = analysis.run(inputs, progress)
    progress.check()
    record = ResultRecord(
        analysis=analysis.name,
        title=analysis.title,
        research=analysis.research,
        fingerprint=fingerprint(analysis, inputs),
        software=f"EmbryoGUI {__version__}, {plugin}, method revision {analysis.revision}",
        made=datetime.datetime.now().astimezone(),
        made_by=user,
        files=files,
        findings=tuple(analysis.findings(inputs, result)),
        unused=dict(analysis.unused(inputs, result)),
    )
    return Outcome(record, inputs, result)
