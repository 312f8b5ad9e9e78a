"""Polygenic scoring as an analysis of a case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure, Message, disclosed
from embryogui.case.findings import ScoreFinding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.prs.inputs import ABSENT_WORDS, NAME, Inputs, gather
from embryogui_plugins.prs.results import Result, Scored
from embryogui_plugins.prs.risk.report import absolute_risk
from embryogui_plugins.prs.scores.score import ScoreInfo


class PolygenicScores(Analysis[Inputs, Result]):
    name, title, order, research = NAME, "Polygenic scores", 50, True
    reads, publishes = ("carrier", "ploidy"), ("score",)
    inputs_type, result_type = Inputs, Result
    revision = 2

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui_plugins.prs.scoring.pipeline import analyse, scores_of

        return analyse(inputs, scores_of(inputs), progress)

    def findings(self, inputs: Inputs, result: Result) -> Sequence[ScoreFinding]:
        return [_published(each, score.info, inputs) for score in result.scores for each in score.people]

    def unused(self, inputs: Inputs, result: Result) -> Mapping[str, Message]:
        return result.unused

    def settings_used(self, inputs: Inputs) -> Sequence[tuple[str, str]]:
        return [
            ("Scores", ", ".join(inputs.settings.scores)),
            ("Sites that a VCF does not list", ABSENT_WORDS[inputs.settings.absent]),
            ("Allow for death from other causes", "yes" if inputs.settings.mortality else "no"),
        ]

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.prs.report import report

        return report(inputs, result, disclosure)


def _published(scored: Scored, info: ScoreInfo, inputs: Inputs) -> ScoreFinding:
    """``withheld`` has only words that need no consent."""
    reasons = [scored.reason] if scored.reason and scored.percentile is None else []
    public = disclosed(reasons, Disclosure(ploidy=False, parentage=False))
    return ScoreFinding(
        subject=scored.subject,
        score=info.id,
        trait=info.trait,
        z=scored.z,
        z_sd=scored.z_sd,
        percentile=scored.percentile,
        withheld=" ".join(reason.text() for reason in public),
        per_sd=scored.per_sd,
        own_ancestry=scored.population in inputs.settings.ancestry.values(),
        risk=absolute_risk(scored, info, inputs),
    )
