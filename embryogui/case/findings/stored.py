"""Reading stored findings as their own kinds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, SerializeAsAny

from embryogui.case.findings.base import Finding, kind_of
from embryogui.case.findings.carriers import CarrierFinding, GenotypeFinding
from embryogui.case.findings.informative import EuploidChanceFinding, NoteFinding, ScoreFinding
from embryogui.case.findings.ploidy import PloidyFinding


class UnreadFinding(Finding):
    """A stored finding of a plugin's own kind, until that plugin's class has read it."""

    model_config = ConfigDict(extra="allow")


CORE_FINDINGS = (
    CarrierFinding,
    GenotypeFinding,
    PloidyFinding,
    EuploidChanceFinding,
    ScoreFinding,
    NoteFinding,
)


def read_finding(stored: Any, types: Sequence[type[Finding]] = CORE_FINDINGS) -> Any:
    if not isinstance(stored, dict):
        return stored
    fitting = (each for each in types if kind_of(each) == stored.get("kind"))
    return next(fitting, UnreadFinding).model_validate(stored)


# The type of a stored field that holds findings of several kinds.
AnyFinding = Annotated[SerializeAsAny[Finding], BeforeValidator(lambda stored: read_finding(stored))]
