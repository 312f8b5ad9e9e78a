"""Warnings as values. Each is declared once, with its consequence and its consent class; code never tests its words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from embryogui.case.disclosure import Disclosure
from embryogui.case.grounds import Decision
from embryogui.values import ONLY_SHOWN, Value

# A stop withholds the call. A doubt makes the verdict "To review" until a named person answers it. A confirmation is
# ticked by the reviewer at signing. A remark stays with the evidence, and is only for what cannot change a decision.
Consequence = Literal["stop", "doubt", "confirmation", "remark"]


class Named(Value):
    """A person, an embryo or a tube in a message, which follows a later change of name and the couple's consent."""

    id: str
    name: Annotated[str, ONLY_SHOWN]
    relative: bool = False


Argument = Named | int | float | str


class Message(Value):
    """Made by calling a ``MessageKind``. It keeps its words, so that it reads without the plugin that made it."""

    name: str
    title: Annotated[str, ONLY_SHOWN]
    template: Annotated[str, ONLY_SHOWN]
    arguments: dict[str, Argument]
    consequence: Consequence
    consent: tuple[str, ...] = ()
    shared: bool = False
    if_accepted: Decision = "retest"
    overrulable: Annotated[bool, ONLY_SHOWN] = False
    contamination: Annotated[bool, ONLY_SHOWN] = False

    def text(self, disclosure: Disclosure | None = None, names: Mapping[str, str] | None = None) -> str:
        """``names`` has today's names by id. Pick the messages that may be shown with ``disclosed`` first."""
        shows_relatives = disclosure is None or disclosure.relatives
        words: dict[str, int | float | str] = {}
        for place, argument in self.arguments.items():
            if not isinstance(argument, Named):
                words[place] = argument
            elif shows_relatives or not argument.relative:
                words[place] = (names or {}).get(argument.id, argument.name)
            else:
                words[place] = "A relative" if self.template.startswith(f"{{{place}}}") else "a relative"
        return self.template.format_map(words)


@dataclass(frozen=True)
class MessageKind:
    """``name`` is for scripts, ``title`` for a table's cell, and ``template`` has a ``{place}`` for each argument.

    ``consent`` names the consent classes of all that it gives away. A ``shared`` doubt or confirmation is about a
    family or a run: put it on each finding that it touches, and it is answered once. ``if_accepted`` is the verdict
    that a doubt gives once a person agrees with it. A stop is ``overrulable`` if it says only that the data are poor or
    hard to read, and nothing of whose DNA they are. One that says that a biopsy holds someone else's DNA is marked
    ``contamination``, for the laboratory's indicators.
    """

    name: str
    title: str
    template: str
    consequence: Consequence
    consent: tuple[str, ...] = ()
    shared: bool = False
    if_accepted: Decision = "retest"
    overrulable: bool = False
    contamination: bool = False

    def __call__(self, **arguments: Argument) -> Message:
        message = Message(**vars(self), arguments=arguments)
        # A missing argument fails here, in the analysis, and not later in a report.
        message.text()
        return message


WITHHELD = MessageKind(
    "withheld", "Call withheld", "The call was withheld by the laboratory's checks.", "stop"
)


def disclosed(messages: Iterable[Message], disclosure: Disclosure) -> list[Message]:
    """Those that may be shown, each once. A stop that may not be shown still shows as one, without its nature."""
    shown: list[Message] = []
    for message in messages:
        if not disclosure.allows(*message.consent):
            if message.consequence != "stop":
                continue
            message = WITHHELD()
        if message not in shown:
            shown.append(message)
    return shown


def having(consequence: Consequence, messages: Iterable[Message]) -> list[Message]:
    return [message for message in messages if message.consequence == consequence]
