"""Stored results, and how each was made."""

from __future__ import annotations

import datetime
import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import Field

from embryogui import __version__
from embryogui.analysis.contract import Analysis
from embryogui.analysis.input_files import CHOOSE_AGAIN, with_checksum
from embryogui.case.case import Case
from embryogui.case.findings import CORE_FINDINGS, AnyFinding, CarrierFinding, Finding, PloidyFinding
from embryogui.case.messages import Message
from embryogui.case.samples import REFERENCE_KIND, DataFile
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.values import Value, values_in


class ResultRecord(Value):
    """The small part of a stored result. Its inputs and the result itself are stored beside it.

    ``unused`` has the reason for each sample that it took and that played no part, by the sample's id.
    """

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
    """An analysis as a project remembers it, should its plugin go missing."""

    name: str
    plugin: str
    title: str


@dataclass(frozen=True)
class Outcome:
    """A finished run, ready to be stored."""

    record: ResultRecord
    inputs: Value
    result: Value


def fingerprint(analysis: Analysis[Any, Any], inputs: Value) -> str:
    content = f"{analysis.revision}:{inputs.model_dump_json(context='fingerprint')}"
    return hashlib.sha256(content.encode()).hexdigest()


def software_of(analysis: Analysis[Any, Any], plugin: str, version: str) -> str:
    origin = f"{plugin} {version}".strip()
    return f"EmbryoGUI {__version__}, {origin}, method revision {analysis.revision}"


def execute(
    analysis: Analysis[Any, Any], inputs: Value, user: str, plugin: str, version: str, progress: Progress
) -> Outcome:
    """Run an analysis on files that are still what the case recorded. ``version`` is its plugin's."""
    files = tuple({file.id: file for file in values_in(inputs, DataFile)}.values())
    for file in files:
        if with_checksum(file, progress.part(0, 0)).sha256 != file.sha256:
            remedy = CHOOSE_AGAIN if file.kind == REFERENCE_KIND else "Remove it and add it again."
            raise InputError(f"{file.name} has changed since it was added. {remedy}")
    result = analysis.run(inputs, progress)
    progress.check()
    if not analysis.used_reference(inputs, result):
        files = tuple(file for file in files if file.kind != REFERENCE_KIND)
    findings = tuple(analysis.findings(inputs, result))
    for finding in findings:
        if not isinstance(finding, (*CORE_FINDINGS, *analysis.finding_types)):
            raise TypeError(f"{type(finding).__name__} is missing from the analysis's finding_types")
    record = ResultRecord(
        analysis=analysis.name,
        title=analysis.title,
        research=analysis.research,
        fingerprint=fingerprint(analysis, inputs),
        software=software_of(analysis, plugin, version),
        made=datetime.datetime.now().astimezone(),
        made_by=user,
        files=files,
        findings=findings,
        plugin=plugin,
        gives_grounds=analysis.gives_grounds or (not analysis.research and any(map(_weighs, findings))),
        unused=dict(analysis.unused(inputs, result)),
    )
    return Outcome(record, inputs, result)


def _weighs(finding: Finding) -> bool:
    """Whether it bears on a verdict, whatever its analysis declares. A report waits for an indication's test anyway."""
    harmless = ("remark", "confirmation") if finding.indication else ("remark",)
    warns = any(message.consequence not in harmless for message in finding.messages)
    return warns or isinstance(finding, CarrierFinding | PloidyFinding)
