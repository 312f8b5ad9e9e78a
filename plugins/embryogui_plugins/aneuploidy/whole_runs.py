"""The analysis of a whole sequencing run, as the program sees it."""

from __future__ import annotations

from collections.abc import Mapping

from pydantic import JsonValue

from embryogui.analysis.runs import Run, RunAnalysis, RunEvidence
from embryogui.case import Build, DataFile, Disclosure
from embryogui.case.findings import PloidyFinding
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy.findings import finding_of
from embryogui_plugins.aneuploidy.inputs import DEPTH_KINDS, DepthSettings, Limits
from embryogui_plugins.aneuploidy.results import DepthCall


class WholeRuns(RunAnalysis[DepthSettings, DepthCall]):
    call_type = DepthCall
    kinds = DEPTH_KINDS

    def settings(self, limits: Mapping[str, JsonValue]) -> DepthSettings:
        return DepthSettings(limits=Limits.model_validate(limits))

    def call(
        self, run: Run, settings: DepthSettings, reference: DataFile | None, progress: Progress
    ) -> dict[int, DepthCall]:
        from embryogui_plugins.aneuploidy.method.batches import call_whole_run

        return call_whole_run(run, settings, reference, progress)

    def reads(self, call: DepthCall) -> int:
        return call.reads

    def finding(self, call: DepthCall, build: Build) -> PloidyFinding:
        return finding_of(call.measured.karyotype, build)

    def read_result(self, text: str, build: Build | None) -> PloidyFinding:
        from embryogui_plugins.aneuploidy.files.typed_result import parse_result

        return finding_of(parse_result(text, build), build)

    def evidence(
        self, calls: Mapping[str, DepthCall], settings: DepthSettings, build: Build, disclosure: Disclosure
    ) -> RunEvidence:
        from embryogui_plugins.aneuploidy.report import for_run

        return for_run(calls, settings.limits, build, disclosure)
