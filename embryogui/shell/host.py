"""All that a plugin's panel can reach of the program."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtWidgets import QWidget

from embryogui.analysis.contract import CaseView, Library
from embryogui.analysis.jobs import Job
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.progress import Progress
from embryogui.report.blocks import Block, Paragraph, Table
from embryogui.report.document import NOT_A_DEVICE, to_pdf
from embryogui.saving import save_bytes
from embryogui.shell import choosers

if TYPE_CHECKING:
    from embryogui.shell.project_state import ProjectState

__all__ = ["Host", "Job", "Standing"]

T = TypeVar("T")


class Host:
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        self._state, self._parent = state, parent

    @property
    def case(self) -> Case | None:
        return self._state.case

    @property
    def view(self) -> CaseView | None:
        """The open case with every finding that is up to date."""
        return self._state.view

    @property
    def library(self) -> Library:
        return self._state.project

    @property
    def disclosure(self) -> Disclosure:
        """What the screen may show."""
        return self._state.disclosure

    @property
    def export_disclosure(self) -> Disclosure:
        """What an exported file may show."""
        return self._state.export_disclosure

    @property
    def locked(self) -> str:
        """Why nothing can be changed; empty where it can."""
        return self._state.locked

    def edit(self, action: str, change: Callable[[Case], Case]) -> bool:
        """One undoable edit of the open case, saved at once. A refusal is shown, and gives False."""
        return self._state.edit(action, change)

    def apply(self, action: str, change: Callable[[Case], Case]) -> None:
        """``edit`` for a ``Dialog``'s commit: a refusal is raised."""
        self._state.apply(action, change)

    def standing(self, analysis: str) -> Standing:
        return self._state.standings[analysis]

    def in_doubt(self, analysis: str, disclosure: Disclosure) -> set[str]:
        """The ids of the embryos whose call does not stand. An export of the analysis's own must say so."""
        return {embryo.id for embryo in self._state.verdicts.doubted_in(analysis, disclosure)}

    def caveat(self, analysis: str, disclosure: Disclosure) -> str:
        """The same in a sentence; empty where every call stands."""
        return self._state.verdicts.caveat(analysis, disclosure)

    def stored(self, analysis: str) -> tuple[Any, Any] | None:
        """The stored inputs and result. While they load it is None, and the panel is then refreshed."""
        return self._state.stored(analysis)

    def run(self, analysis: str) -> None:
        self._state.run(analysis)

    def run_all(self) -> None:
        """Run whatever is missing or out of date."""
        self._state.run_all()

    def running(self, analysis: str) -> bool:
        return self._state.running(analysis)

    def error(self, analysis: str) -> str:
        """Why its last run in this case failed, if it did."""
        return self._state.errors.get((self._state.open_case.id, analysis), "")

    def remedy(self, name: str) -> None:
        """Open the shell's way of adding what a ``NotReady`` asked for."""
        self._state.remedy_wanted.emit(name)

    def tell(self, message: str, tone: str = "info") -> None:
        self._state.runner.tell(message, tone)

    def reload(self) -> None:
        """Call it after changing the library outside a titled job."""
        self._state.reload()

    def submit(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        key: str | None = None,
        for_case: bool = True,
        owner: QWidget | None = None,
    ) -> Job:
        """Run ``work``, which must touch no widget, on a worker. With no title it stays out of the tray.

        ``done`` is dropped if another case is open by then (unless ``for_case`` is false), if a newer job has
        the same ``key``, or if ``owner`` is gone. Without ``failed``, an error becomes the window's notice.
        """
        case_id = self.case and self.case.id

        def deliver(answer: T) -> None:
            if done and (not for_case or case_id == (self.case and self.case.id)):
                done(answer)

        return self._state.runner.submit(title, work, deliver, failed, key=key, owner=owner or self._parent)

    def every_case(self, progress: Progress) -> Iterator[CaseView]:
        """Each case of the project with its up-to-date findings. For use on a worker."""
        workspace = self._state.workspace
        listed = workspace.project.cases()
        for index, each in enumerate(listed):
            progress.step(index / len(listed))
            yield workspace.view(workspace.project.case(each.id))

    def export(self, name: str, kinds: str, write: Callable[[Path, Progress], object]) -> None:
        """Ask where to save, then call ``write`` on a worker."""
        from embryogui.laboratory.reports.exports import file_name

        if path := choosers.choose_target(self._parent, "Export", file_name(name), kinds):
            saved = f"Saved {path}"
            self.submit(
                f"Saving {path.name}", partial(write, path), lambda _: self.tell(saved), for_case=False
            )

    def export_table(self, name: str, table: Table) -> None:
        """As Excel or CSV. For numbers or long tables, use ``export`` with ``write_table``."""
        from embryogui.laboratory.reports.exports import export_table

        self.export(name, choosers.TABLES, lambda path, _: export_table(path, table))

    def export_pdf(self, title: str, blocks: Callable[[], Sequence[Block]], *, for_case: bool = True) -> None:
        """A report of the plugin's own, on the laboratory's paper. ``blocks`` is called on a worker."""
        from embryogui.laboratory.reports.letterhead import letterhead

        case, settings = self.case if for_case else None, self._state.settings

        def write(path: Path, progress: Progress) -> None:
            report = letterhead(
                title, [*blocks(), Paragraph(text=NOT_A_DEVICE, tone="muted")], settings, case
            )
            save_bytes(path, to_pdf(report.replace(status="Not signed"), progress))

        self.export(f"{case.code} {title}" if case else title, choosers.PDF, write)
