"""Linkage as an analysis of a case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Condition, Disclosure, Message, having
from embryogui.case.findings import CarrierFinding, Finding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.linkage import messages
from embryogui_plugins.linkage.inputs import NAME, Inputs, gather
from embryogui_plugins.linkage.own_genotypes import own_genotypes
from embryogui_plugins.linkage.results import ConditionResult, EmbryoCall, Result

# These say something of the embryo or of a test; every other flag says that the tube cannot be trusted.
_NOT_THE_SAMPLE = (
    messages.COPY_NUMBER.name,
    messages.CHANGE_AT_LOCUS.name,
    messages.DIRECT_TEST_DISAGREES.name,
    messages.POLAR_BODIES_DISAGREE.name,
)


class Linkage(Analysis[Inputs, Result]):
    name, title, order = NAME, "Monogenic testing (PGT-M)", 10
    revision = 2
    reads, publishes = ("ploidy",), ("carrier", "genotype")
    inputs_type, result_type = Inputs, Result

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui_plugins.linkage.method.family import analyse
        from embryogui_plugins.linkage.method.loading import load

        return analyse(inputs, load(inputs, progress.part(0, 0.3)), progress.part(0.3, 1))

    def findings(self, inputs: Inputs, result: Result) -> Sequence[Finding]:
        conditions = {condition.id: condition for condition in inputs.conditions}
        findings: list[Finding] = []
        for found in result.conditions:
            condition = conditions[found.condition]
            findings += [_finding(condition, found, embryo, inputs) for embryo in found.embryos]
            findings += own_genotypes(condition, found, inputs)
        return findings

    def unused(self, inputs: Inputs, result: Result) -> Mapping[str, Message]:
        unused: dict[str, Message] = {}
        for tube in inputs.tubes:
            if all(tube.id in found.unused for found in result.conditions):
                unused |= {sample.id: result.conditions[0].unused[tube.id] for sample in tube.samples}
        return unused | result.unused

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.linkage.report import report

        return report(inputs, result, disclosure)


def _finding(
    condition: Condition, found: ConditionResult, embryo: EmbryoCall, inputs: Inputs
) -> CarrierFinding:
    said = list(embryo.messages)
    said += [message for message in found.notes if message not in said]
    withheld = ""
    if embryo.status != "inconclusive":
        # A stop that left the status standing withheld one parent's call, which the status did not need.
        said = [message for message in said if message.consequence != "stop"]
    elif embryo.withheld:
        withheld = "; ".join(dict.fromkeys(each.title for each in having("stop", said) or embryo.notes))
    chances = {parent: call.p for parent, call in embryo.calls.items()}
    tells_sex = found.x_chromosome and not condition.x_linked
    if tells_sex and "mother" in chances:
        # On X, the father's call is the chance of a daughter.
        chances["father"] = None
    own = [tube.id for tube in inputs.tubes if tube.subject == embryo.embryo]
    failed = {check.tube for check in found.samples if check.flag} | inputs.tubes_with_exclusions
    return CarrierFinding(
        subject=embryo.embryo,
        condition=condition.id,
        status=embryo.status,
        paternal=chances.get("father"),
        maternal=chances.get("mother"),
        sex="unknown" if tells_sex else embryo.sex,
        flags=tuple(flag.name for flag in embryo.flags),
        withheld=withheld,
        sample_failed=any(flag.name not in _NOT_THE_SAMPLE for flag in embryo.flags),
        failed_tubes=tuple(tube for tube in own if tube in failed),
        sound_tubes=tuple(
            check.tube for check in found.samples if check.tube in own and check.tube not in failed
        ),
        messages=tuple(said),
    )
