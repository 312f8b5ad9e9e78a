"""The case's report: pick its sections, read it, sign it, export it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from embryogui.case.case import Case
from embryogui.case.tubes import names_in
from embryogui.laboratory import signing
from embryogui.laboratory.case_report import CaseReport, sections
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.signed_reports import issued_pdf
from embryogui.project.signers import signers
from embryogui.report.document import to_pictures
from embryogui.saving import save_bytes
from embryogui.shell import choosers
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel, including
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import (
    Banner,
    Dialog,
    button,
    card,
    clear,
    column,
    label,
    row,
    scrolled,
    turn_off,
)
from embryogui.window.dialogs.laboratory import Laboratory
from embryogui.window.dialogs.passphrases import secret


@dataclass(frozen=True)
class Preview:
    """``pages`` are PNGs. They stay bytes until the main thread shows them.

    ``confirmations`` are what the reviewer must tick, by id.
    """

    pages: list[bytes]
    checksum: str
    obstacle: str
    review: signing.Review | None
    issue: signing.Issue | None
    confirmations: dict[str, str]


def _preview(workspace: Workspace, case: Case, progress: Progress) -> Preview:
    project, report = workspace.project, CaseReport(workspace, case, progress)
    issue = signing.issue_of(project, report)
    review = issue.review if issue else signing.review_of(project, report)
    pages = to_pictures(signing.as_report(report, review, issue), progress)
    names = names_in(case)
    confirmations = {each.id: each.message.text(names=names) for each in report.verdicts.confirmations}
    return Preview(pages, report.checksum, signing.obstacle(project, report), review, issue, confirmations)


class ReportPage(Panel):
    def __init__(self, state: ProjectState, host: Host) -> None:
        super().__init__(host)
        self._state = state
        self._shown: object = None
        self.preview: Preview | None = None
        self.status, self._sections, self._versions, self._pages = Banner(), column(), column(), column()
        self._review = button("Sign as reviewer…", partial(self._sign, False), primary=True)
        self._authorise = button("Sign as authoriser…", partial(self._sign, True), primary=True)
        laboratory = Laboratory(state, self)
        setup = row(button("Settings…", laboratory.settings), button("Signers…", laboratory.signers))
        side = scrolled(
            column(
                card(label("Signing", "heading"), self.status, self._review, self._authorise, setup),
                card(label("Sections", "heading"), self._sections),
                card(label("Signed versions", "heading"), self._versions),
                None,
            )
        )
        side.setFixedWidth(300)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        pages = scrolled(column(self._pages, None))
        self.setLayout(row(side, pages, margin=10, grow=pages))

    def refresh(self) -> None:
        state, case = self._state, self._state.open_case
        standing = [(each.record, each.state) for each in state.standings.values()]
        shown = case, state.settings, standing, len(state.project.history(case.id))
        if shown == self._shown:
            return
        self._shown, self.preview = shown, None
        self._list_sections(case)
        self._list_versions(case)
        clear(self._pages)
        self.status.say("Drawing the preview…")
        for sign in (self._review, self._authorise):
            turn_off(sign, "Wait for the preview.")
        work = partial(_preview, state.workspace, case)
        self.host.submit("", work, self._show, self._failed, key="preview", for_case=False, owner=self)

    def _failed(self, message: str) -> None:
        self.status.say(message, "bad")

    def _list_sections(self, case: Case) -> None:
        clear(self._sections)
        self._sections.addWidget(label("The overview and the samples are always printed.", "muted"))
        records = {name: each.record for name, each in self._state.standings.items() if each.record}
        research = {name: record.title for name, record in records.items() if record.research}
        for name, title in (sections(case, self._state.standings) | research).items():
            box = QCheckBox(title.partition(":")[0].replace("&", "&&"))
            box.setChecked(name in case.research if name in research else name not in case.left_out)
            box.clicked.connect(partial(self._pick, name, name in research, not box.isChecked()))
            turn_off(box, self._state.locked)
            self._sections.addWidget(box)

    def _pick(self, name: str, research: bool, wanted: bool) -> None:
        if research:
            self.host.edit(*including(name, wanted))
        else:
            left_out = [each for each in self._state.open_case.left_out if each != name] + [name] * (
                not wanted
            )
            self.host.edit("Chose the report's sections", lambda case: case.replace(left_out=left_out))

    def _list_versions(self, case: Case) -> None:
        clear(self._versions)
        issued = signing.issues(self._state.project, case.id)
        if not issued:
            self._versions.addWidget(label("None yet.", "muted"))
        for issue in reversed(issued):
            words = label(
                f"Version {issue.version}, {issue.authoriser.at:%Y-%m-%d}\n{issue.review.amendment}".strip()
            )
            export = button("Export…", partial(self._export, case, issue.version))
            self._versions.addLayout(row(words, export, grow=words))

    def _export(self, case: Case, version: int) -> None:
        pdf = partial(issued_pdf, self._state.project, case.id, version)
        self.host.export(
            f"{case.code} version {version}", choosers.PDF, lambda path, _: save_bytes(path, pdf())
        )

    def _show(self, preview: Preview) -> None:
        self.preview = preview
        self._add_page(preview)
        if preview.issue:
            self.status.say(f"Signed and locked as version {preview.issue.version}.", "good")
        elif preview.obstacle:
            self.status.say(f"Draft. {preview.obstacle}", "caution")
        elif preview.review:
            self.status.say(f"Draft. Reviewed by {preview.review.reviewer.name}; it now needs an authoriser.")
        else:
            self.status.say("Draft. It needs a reviewer, and then a different authoriser.")
        obstacle = self._state.locked or preview.obstacle
        turn_off(self._review, obstacle or ("It has been reviewed." if preview.review else ""))
        turn_off(self._authorise, obstacle or ("" if preview.review else "A reviewer signs first."))

    def _add_page(self, preview: Preview) -> None:
        """One page for each turn of the event loop, so that a long report stalls nothing."""
        if self.preview is preview and self._pages.count() < len(preview.pages):
            picture = label()
            picture.setPixmap(QPixmap.fromImage(QImage.fromData(preview.pages[self._pages.count()])))
            self._pages.addWidget(picture, alignment=Qt.AlignmentFlag.AlignHCenter)
            QTimer.singleShot(0, self, partial(self._add_page, preview))

    def _sign(self, authorising: bool) -> None:
        if len(signers(self._state.project)) < 2:
            self.host.tell("A report needs two signers, each with a password. Add them first.")
            Laboratory(self._state, self).signers()
        elif self.preview:
            SignDialog(self._state, self, self.preview, authorising).open()


class SignDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, preview: Preview, authorising: bool) -> None:
        super().__init__(parent, f"Sign as {'authoriser' if authorising else 'reviewer'}", "Sign")
        self._state, self._case, self._seen, self._authorising = (
            state,
            state.open_case,
            preview.checksum,
            authorising,
        )
        reviewer = preview.review.reviewer.name if preview.review else None
        self.signer = Choice({name: name for name in signers(state.project) if name != reviewer})
        self.password, self.amendment = secret("Your own password"), QLineEdit()
        rows: list[tuple[str, QWidget]] = [("Name", self.signer), ("Password", self.password)]
        if not authorising and signing.issues(state.project, self._case.id):
            rows.append(("Reason for the amendment", self.amendment))
        promise = f"I have read the report of case {self._case.code}, as previewed, and its evidence."
        self.add(label(f"{promise} Signing issues and locks this version." if authorising else promise))
        self.ticks: dict[str, QCheckBox] = {}
        for identity, words in ({} if authorising else preview.confirmations).items():
            self.ticks[identity] = QCheckBox("I have checked this")
            self.ticks[identity].setAccessibleDescription(words)
            self.add(card(label(words), self.ticks[identity]))
        self.add(form_rows(*rows))
        self.setMinimumWidth(600)

    def commit(self) -> bool:
        who = (self._state.workspace, self._case.id, self._seen, self.signer.value(), self.password.text())
        ticked = [identity for identity, box in self.ticks.items() if box.isChecked()]
        work = (
            partial(signing.authorise, *who)
            if self._authorising
            else partial(signing.review, *who, self.amendment.text(), ticked=ticked)
        )
        self.ok.setEnabled(False)
        job = self._state.runner.submit(
            f"Signing: {self._case.code}", work, lambda _: self.accept(), self.fail, owner=self
        )
        self.rejected.connect(lambda: job.cancel())
        return False
