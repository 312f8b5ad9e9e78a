"""The hooks that a plugin may implement. This module imports nothing heavy, and neither should a plugin's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from pathlib import Path

    from embryogui.analysis.contract import Analysis, Check, Library
    from embryogui.case.case import Case
    from embryogui.case.samples import Build
    from embryogui.tables import Stated

hookspec = pluggy.HookspecMarker("embryogui")
hookimpl = pluggy.HookimplMarker("embryogui")


@dataclass(frozen=True)
class Tab:
    """``panel`` names a ``Panel`` class as ``"module:Class"``; it is imported when first shown.

    Tabs are sorted by ``order``. ``analyses`` names those whose evidence the tab shows. With no ``panel``,
    the tab shows the first one's section of the report. A tab that names a kind of ``indication`` shows only in a
    case that has one. One that a case has not ``wanted`` waits in the “More” menu, until a report needs its analysis.
    Those of ``research`` are gathered under one tab.
    """

    title: str
    panel: str = ""
    analyses: tuple[str, ...] = ()
    needs_case: bool = True
    order: int = 100
    indication: str = ""
    wanted: Callable[[Case], bool] | None = None
    research: bool = False


@dataclass(frozen=True)
class Command:
    """``name`` is one word or two. ``module`` is imported only when the command is used, and has
    ``arguments(parser)`` and ``run(options, progress) -> Output``."""

    name: str
    help: str
    module: str


@dataclass(frozen=True)
class Contents:
    """What an input file holds. ``kind`` is a short word that analyses pick their files by."""

    kind: str
    samples: tuple[str, ...]
    build: Build | None = None
    # Which of its rows no analysis can use, in words that follow its name. The case's report prints them.
    left_out: str = ""


class Hooks:
    @hookspec
    def analyses(self) -> Sequence[Analysis[Any, Any]]:
        """The analyses that run on a case."""
        raise NotImplementedError

    @hookspec
    def tabs(self) -> Sequence[Tab]:
        """The plugin's tabs in the window."""
        raise NotImplementedError

    @hookspec
    def commands(self) -> Sequence[Command]:
        """The plugin's commands."""
        raise NotImplementedError

    @hookspec
    def inspect_file(self, path: Path, stated: Stated) -> Contents | None:
        """What a file of the plugin's own kind holds, or None. Asked after the core's readers.

        ``stated`` is the user's answer, if an earlier call raised ``UnclearColumns``. A plugin may leave it out.
        """
        raise NotImplementedError

    @hookspec
    def demo(self, case: Case, folder: Path, library: Library) -> Case:
        """Add simulated inputs to the demo case, writing any files into ``folder``. Called in tab order."""
        raise NotImplementedError

    @hookspec
    def demo_cases(self, folder: Path) -> Sequence[Case]:
        """Simulated cases of the plugin's own for the demo project, with their files in ``folder``."""
        raise NotImplementedError

    @hookspec
    def selfchecks(self) -> Sequence[Check]:
        """Run quick reference cases against independently known answers."""
        raise NotImplementedError
