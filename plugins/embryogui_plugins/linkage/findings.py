"""An embryo's call as the finding that the verdict reads."""

from __future__ import annotations

from embryogui.case import Condition, having
from embryogui.case.findings import CarrierFinding
from embryogui.haplotyping.messages import CHANGE_AT_LOCUS, COPY_NUMBER, POLAR_BODIES_DISAGREE
from embryogui_plugins.linkage import messages
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.results import ConditionResult, EmbryoCall

# These say something of the embryo or of a test; every other flag says that the tube cannot be trusted.
_NOT_THE_SAMPLE = (
    COPY_NUMBER.name,
    CHANGE_AT_LOCUS.name,
    messages.DIRECT_TEST_DISAGREES.name,
    POLAR_BODIES_DISAGREE.name,
)


def finding_of(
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
        risk=embryo.risk,
        would_help=embryo.would_help,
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
