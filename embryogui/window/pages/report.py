"""A cycle's report: pick its sections, read it, sign it, export it."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLayout

from embryogui.case.case import Case
from embryogui.case.embryos import Cycle
from embryogui.case.phrases import ENGLISH
from embryogui.laboratory.reports.case_report import ANNEX, PATIENTS_PAGE, annex_sections
from embryogui.laboratory.reports.exports import report_name
from embryogui.laboratory.reports.patients_wording import languages
from embryogui.laboratory.signatures.issues import Issue, issues, latest_of, reported_cycles
from embryogui.laboratory.signatures.previews import Preview, preview
from embryogui.project.signed_reports import issued_pdf
from embryogui.saving import save_bytes
from embryogui.shell import choosers
from embryogui.shell.forms import Choice
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel, including
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, button, card, clear, column, label, row, scrolled, turn_off
from embryogui.window.dialogs.project.laboratory import Laboratory
from embryogui.window.dialogs.review.comments import CommentDialog
from embryogui.window.dialogs.review.records import RecordsDialog
from embryogui.window.dialogs.review.signing import SignDialog, has_signers
from embryogui.window.pages.pages_view import PagesView


class ReportPage(Panel):
    def __init__(self, state: ProjectState, host: Host) -> None:
        super().__init__(host)
        self._state = state
        self._shown: object = None
        self._cycle: Cycle | None = None
        self.preview: Preview | None = None
        self.status, self._sections, self._versions, self.pages = Banner(), column(), column(), PagesView()
        self.cycle = Choice({})
        self.cycle.setAccessibleName("Cycle")
        self.cycle.activated.connect(self._choose_cycle)
        self.to_amend = Banner()
        self._review = button("Sign as reviewer…", partial(self._sign, False), primary=True)
        self._authorise = button("Sign as authoriser…", partial(self._sign, True), primary=True)
        self._complete = button("Complete the record…", self._complete_record)
        self._comment = button("Comment for the report…", self._write_comment)
        laboratory = Laboratory(state, self)
        setup = row(button("Settings…", laboratory.settings), button("People…", laboratory.signers))
        signing = (self.status, self._complete, self._review, self._authorise, setup)
        side = scrolled(
            column(
                self.cycle,
                self.to_amend,
                card(label("Signing", "heading"), *signing),
                card(label("Sections", "heading"), self._sections, self._comment),
                card(label("Signed versions", "heading"), self._versions),
                None,
            )
        )
        side.setFixedWidth(300)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(row(side, self.pages, margin=10, grow=self.pages))

    def refresh(self) -> None:
        state, case = self._state, self._state.open_case
        standing = [(each.record, each.state) for each in state.standings.values()]
        changes = state.project.changes_made(case.id)
        shown = case, state.settings, standing, state.verdicts.doubts, changes, state.report_cycle
        if shown != self._shown:
            self._shown = shown
            self._draw(case)
        elif self.preview:
            self._offer_signing(self.preview)
        turn_off(self._comment, state.locked)

    def _draw(self, case: Case) -> None:
        state, self.preview = self._state, None
        signed = issues(state.project, case.id)
        cycles = reported_cycles(case, signed)
        self._cycle = next((each for each in cycles if each and each.id == state.report_cycle), cycles[-1])
        cycle_id = self._cycle.id if self._cycle else None
        self.cycle.set_choices({each.id: each.name for each in cycles if each})
        self.cycle.set_value(cycle_id)
        self.cycle.setVisible(len(cycles) > 1)
        self._name_others_to_amend(cycles, signed)
        self._list_sections(case)
        self._list_versions(case, signed)
        self.pages.show_pages(())
        self.status.say("Drawing the preview…")
        self._complete.hide()
        for sign in (self._review, self._authorise):
            turn_off(sign, "Wait for the preview.")
        work = partial(preview, state.workspace, case.id, cycle_id)
        self.host.submit("", work, self._show, self._failed, key="preview", for_case=False, owner=self)

    def _name_others_to_amend(self, cycles: list[Cycle | None], signed: list[Issue]) -> None:
        """The case's alert does not say which cycle's report it is about."""
        names = []
        for cycle in cycles:
            issue = latest_of(cycle, signed)
            if (
                cycle
                and cycle != self._cycle
                and issue
                and issue.issued.of_cycle(cycle.id).changes(self._state.verdicts)
            ):
                names.append(cycle.name)
        self.to_amend.say(f"Choose above to amend: {', '.join(names)}." if names else "", "bad")

    def _choose_cycle(self) -> None:
        self._state.report_cycle = self.cycle.value()
        self.refresh()

    def _failed(self, message: str) -> None:
        self.status.say(message, "bad")

    def _list_sections(self, case: Case) -> None:
        clear(self._sections)
        state = self._state
        self._sections.addWidget(label("The clinical report is always printed.", "muted"))
        self._sections.addWidget(self._tick(case, PATIENTS_PAGE, "Page for the patients"))
        offered = languages(state.settings)
        self.language = Choice(
            {each: each for each in offered}, case.language if case.language in offered else ENGLISH
        )
        self.language.setAccessibleName("Language of the page for the patients")
        self.language.activated.connect(self._choose_language)
        turn_off(self.language, state.locked)
        wording = button("Wording…", Laboratory(state, self).wording)
        self._add_indented(row(self.language, wording, grow=self.language))
        self._sections.addWidget(self._tick(case, ANNEX, "Annex of the evidence"))
        records = {name: each.record for name, each in state.standings.items() if each.record}
        research = {name: record.title for name, record in records.items() if record.research}
        titles = annex_sections(case, state.standings) | research
        boxes = [self._tick(case, name, title, name in research) for name, title in titles.items()]
        self._add_indented(column(*boxes))

    def _add_indented(self, layout: QLayout) -> None:
        layout.setContentsMargins(20, 0, 0, 0)
        self._sections.addLayout(layout)

    def _tick(self, case: Case, name: str, title: str, research: bool = False) -> QCheckBox:
        box = QCheckBox(title.replace("&", "&&"))
        box.setChecked(name in case.research if research else name not in case.left_out)
        box.clicked.connect(partial(self._pick, name, research, not box.isChecked()))
        turn_off(box, self._state.locked)
        return box

    def _choose_language(self) -> None:
        language = self.language.value()
        self.host.edit("Chose the patients' language", lambda case: case.replace(language=language))

    def _pick(self, name: str, research: bool, wanted: bool) -> None:
        if research:
            self.host.edit(*including(name, wanted))
        else:
            left_out = [each for each in self._state.open_case.left_out if each != name] + [name] * (
                not wanted
            )
            self.host.edit("Chose the report's sections", lambda case: case.replace(left_out=left_out))

    def _list_versions(self, case: Case, signed: list[Issue]) -> None:
        clear(self._versions)
        if not signed:
            self._versions.addWidget(label("None yet.", "muted"))
        for issue in reversed(signed):
            cycles = [cycle for cycle in case.cycles if issue.is_of(cycle)]
            about = ", ".join(cycle.name for cycle in cycles) or "Work-up"
            text = (
                f"{about}, version {issue.version}, {issue.authoriser.at:%Y-%m-%d}\n{issue.review.amendment}"
            )
            words = label(text.strip())
            name = report_name(case, cycles[-1] if cycles else None, issue)
            export = button("Export…", partial(self._export, case.id, issue.number, name))
            self._versions.addLayout(row(words, export, grow=words))

    def _export(self, case_id: str, number: int, name: str) -> None:
        pdf = partial(issued_pdf, self._state.project, case_id, number)
        self.host.export(name, choosers.PDF, lambda path, _: save_bytes(path, pdf()))

    def _show(self, drawn: Preview) -> None:
        self.preview = drawn
        self.pages.show_pages(drawn.pages)
        if drawn.issue:
            self.status.say(f"Signed and locked as version {drawn.issue.version}.", "good")
        elif drawn.in_force:
            self.status.say(
                f"Version {drawn.in_force.version} is signed and still holds, so an export gives it. "
                "This draft has what has come since.",
                "good",
            )
        elif drawn.obstacle:
            self.status.say(f"Draft. {drawn.obstacle}", "caution")
        elif drawn.review:
            self.status.say(f"Draft. Reviewed by {drawn.review.reviewer.name}; it now needs an authoriser.")
        else:
            self.status.say("Draft. It needs a reviewer, and then a different authoriser.")
        self._offer_signing(drawn)

    def _offer_signing(self, drawn: Preview) -> None:
        """A signer gives their own password, so nobody need be signed in."""
        state = self._state
        if self.isVisible() and (member := state.project.member):
            state.workspace.opened.setdefault(member.name, set()).add(drawn.checksum)
        self._complete.setVisible(drawn.lacks_records)
        turn_off(self._complete, state.locked)
        obstacle = state.locked if state.project.read_only or state.lease else drawn.obstacle
        turn_off(self._review, obstacle or ("It has been reviewed." if drawn.review else ""))
        turn_off(self._authorise, obstacle or ("" if drawn.review else "A reviewer signs first."))

    def _complete_record(self) -> None:
        RecordsDialog(
            self._state, self, self._state.open_case.id, self._cycle.id if self._cycle else None
        ).open()

    def _write_comment(self) -> None:
        CommentDialog(self._state, self, self._cycle or self._state.open_case.cycles[-1]).open()

    def _sign(self, authorising: bool) -> None:
        if has_signers(self._state, self) and self.preview:
            SignDialog(self._state, self, self.preview, authorising).open()
