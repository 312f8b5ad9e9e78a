"""Polygenic scoring as an analysis of a case."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure
from embryogui.case.findings import ScoreFinding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.prs.inputs import ABSENT_WORDS, NAME, Inputs, gather
from embryogui_plugins.prs.results import Result


class PolygenicScores(Analysis[Inputs, Result]):
    name, title, order, research = NAME, "Polygenic scores", 50, True
    reads, publishes = ("carrier", "ploidy"), ("score",)
    inputs_type, result_type = Inputs, Result

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui_plugins.prs.scoring.pipeline import analyse, scores_of

        return analyse(inputs, scores_of(inputs), progress)

    def findings(self, inputs: Inputs, result: Result) -> Sequence[ScoreFinding]:
        return [
            ScoreFinding(
                subject=each.subject,
                score=score.info.id,
                trait=score.info.trait,
                z=each.z,
                z_sd=each.z_sd,
                percentile=each.percentile,
                withheld=each.reason if each.percentile is None else "",
            )
            for score in result.scores
            for each in score.people
        ]

    def settings_used(self, inputs: Inputs) -> Sequence[tuple[str, str]]:
        return [
            ("Scores", ", ".join(inputs.settings.scores)),
            ("Sites that a VCF does not list", ABSENT_WORDS[inputs.settings.absent]),
            ("Allow for death from other causes", "yes" if inputs.settings.mortality else "no"),
        ]

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.prs.report import report

        return report(inputs, result, disclosure)
