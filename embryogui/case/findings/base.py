"""What every finding has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.grounds import Ground
from embryogui.case.messages import Message
from embryogui.report.blocks import Cell
from embryogui.values import Value


class Finding(Value):
    """What an analysis says of one embryo or person, the ``subject``. A plugin's own kind subclasses it.

    ``indication`` is the id of the one that it answers, if any. A stop among its ``messages`` withholds the call,
    and a doubt sends the embryo to review. ``title`` heads its column, which needs the ``consent`` of that class.
    """

    title: ClassVar[str] = ""
    consent: ClassVar[str] = ""
    # How its ``preference`` orders the embryos, for the printed policy: “HLA-matched first”. Empty where it does not.
    ordering: ClassVar[str] = ""

    kind: str
    subject: str
    indication: str = ""
    messages: tuple[Message, ...] = ()

    @property
    def heading(self) -> str:
        return self.title or self.kind

    @property
    def test(self) -> str:
        """Findings of the same test share a column, whichever plugin made them."""
        return self.indication or f"{self.kind}:{self.heading}"

    @property
    def stopped(self) -> bool:
        return any(message.consequence == "stop" for message in self.messages)

    @property
    def called_from(self) -> tuple[str, ...]:
        """The ids of the tubes that gave the call, where that is known."""
        return ()

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        raise NotImplementedError

    def grounds(self, case: Case) -> Sequence[Ground]:
        """Its reasons for or against a transfer. The worst ground of all findings decides."""
        return ()

    @property
    def preference(self) -> int:
        """With an ``ordering``, embryos with more are transferred first. One with no such finding has 0."""
        return 0

    def other_calls(self, case: Case) -> Mapping[str, str]:
        """The words for each call that a person may put in this one's place, by name. None, by default."""
        return {}

    def overruled(self, call: str, description: str) -> Self:
        """This finding with one of its ``other_calls``, and without whatever only the program's own call had."""
        raise NotImplementedError


def kind_of(finding_type: type[Finding]) -> str:
    return str(finding_type.model_fields["kind"].default)


def no_result_cell(reason: str = "") -> Cell:
    return Cell(text="No result", tone="caution", detail=reason, meaning="no_result")
