"""The main window. It imports little, so that it shows at once; the rest loads when a project opens."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QKeySequence,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget, QWidget

from embryogui import __version__
from embryogui.project import SUFFIX
from embryogui.shell.runner import JobTray, Runner
from embryogui.shell.theme import apply_theme, current_theme
from embryogui.shell.widgets import Banner, boxed, button, card, clear, column, label, row, tooltip
from embryogui.window.opener import Opener
from embryogui.window.preferences import recent_projects
from embryogui_resources import resource

if TYPE_CHECKING:
    from embryogui.laboratory.workspace import Workspace
    from embryogui.window.pages.project import ProjectPage

_NOTICE_MS = 8000


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("EmbryoGUI")
        self.setWindowIcon(QIcon(str(resource("icon.svg"))))
        self.setAcceptDrops(True)
        self.resize(QSize(1366, 768).boundedTo(self.screen().availableSize()))
        self.runner = Runner(self)
        self.opener = Opener(self, self.runner, self.show_project)
        self.page: ProjectPage | None = None
        self.notice = Banner("", "info", button("Dismiss", lambda: self.notice.say("")))
        self._notice_timer = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        self._notice_timer.timeout.connect(lambda: self.notice.say(""))
        self.runner.told.connect(self._tell)
        self.runner.retracted.connect(self._retract)
        self._recent, self._pages, self.tray = column(), QStackedWidget(), JobTray(self.runner)
        self._pages.addWidget(self._welcome())
        layout = column(self._pages, self.notice, self.tray, grow=self._pages)
        layout.setSpacing(0)
        self.setCentralWidget(boxed(layout))
        self._project_actions: list[QAction] = []
        self._add_menus()
        self._update()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)

    def _welcome(self) -> QWidget:
        logo = label()
        logo.setPixmap(self.windowIcon().pixmap(56, 56))
        names = column(
            label("EmbryoGUI", "title"), label("Preimplantation genetic testing, offline", "muted")
        )
        actions = row(
            button("New project…", self.opener.create, primary=True),
            button("Open a project…", self.opener.choose),
            button("Try the demo", self.opener.demo),
        )
        explanation = label(
            "A project is one encrypted file that holds all of a laboratory's cases.", "muted"
        )
        content = card(column(row(logo, names, grow=names), explanation, actions, self._recent, margin=16))
        content.setFixedWidth(540)
        return boxed(column(None, row(None, content, None), None))

    def _add_menus(self) -> None:
        keys, bar = QKeySequence.StandardKey, self.menuBar()
        file, edit, case, laboratory, help_menu = map(
            bar.addMenu, ("&File", "&Edit", "&Case", "&Laboratory", "&Help")
        )
        self._add(file, "&New project…", self.opener.create)
        self._add(file, "&Open a project…", self.opener.choose, keys.Open)
        self._recent_menu = file.addMenu("Open &recent")
        self._add(file, "Restore a &backup…", self.opener.restore)
        self._project_actions.append(self._add(file, "&Close the project", self.close_project))
        file.addSeparator()
        self._add(file, "&Quit", self.close, keys.Quit)
        self.undo = self._on_page(edit, "&Undo", lambda page: page.state.travel(undo=True), keys.Undo)
        self.redo = self._on_page(edit, "&Redo", lambda page: page.state.travel(undo=False), keys.Redo)
        self._on_page(edit, "&Find a case", lambda page: page.cases.search.setFocus(), keys.Find)
        self._on_page(case, "&Worklist", lambda page: page.go_home(), "Ctrl+Home")
        self._on_page(case, "&New case…", lambda page: page.new_case(), keys.New)
        self._on_page(case, "&Add files…", lambda page: page.remedy("files"), "Ctrl+Shift+A")
        self._on_page(case, "&Run all", lambda page: page.run_all(), "Ctrl+R")
        self._on_page(case, "Decision &limits for this case…", lambda page: page.remedy("limits"))
        self._on_page(case, "&Export the PDF…", lambda page: page.case_actions.export_pdf(), "Ctrl+E")
        self._on_page(case, "Export &many cases…", lambda page: page.case_actions.export_many())
        case.addSeparator()
        self._on_page(case, "Copy or move to another &project…", lambda page: page.case_actions.copy())
        self._on_page(case, "Erase for &good…", lambda page: page.case_actions.erase())
        self._on_page(laboratory, "&Settings and policy…", lambda page: page.laboratory.settings())
        self._on_page(laboratory, "Wording &for the patients…", lambda page: page.laboratory.wording())
        self._on_page(laboratory, "P&eople…", lambda page: page.laboratory.signers())
        self._on_page(laboratory, "&Who is working…", lambda page: page.laboratory.who_is_working(), "Ctrl+L")
        self._on_page(laboratory, "Change &my password…", lambda page: page.laboratory.own_password())
        self._on_page(laboratory, "&Known samples…", lambda page: page.known_samples())
        self._on_page(laboratory, "ST&R markers…", lambda page: page.laboratory.str_markers())
        self._on_page(laboratory, "Project &history…", lambda page: page.laboratory.history())
        self._on_page(laboratory, "&Back up now", lambda page: page.laboratory.back_up())
        self._on_page(laboratory, "Change the &passphrase…", lambda page: page.laboratory.passphrase())
        for title, name, key in (
            ("&Manual", "manual", "F1"),
            ("&Self-check…", "check", ""),
            ("&About", "about", ""),
        ):
            self._add(help_menu, title, partial(self._help, name), key)

    def _add(
        self, menu: QMenu, title: str, call: Callable[[], object], key: QKeySequence.StandardKey | str = ""
    ) -> QAction:
        action = menu.addAction(title)
        action.setShortcut(QKeySequence(key))
        action.triggered.connect(lambda: call())
        return action

    def _on_page(
        self,
        menu: QMenu,
        title: str,
        call: Callable[[ProjectPage], object],
        key: QKeySequence.StandardKey | str = "",
    ) -> QAction:
        action = self._add(menu, title, lambda: self.page and call(self.page), key)
        self._project_actions.append(action)
        return action

    def _help(self, name: str) -> None:
        from embryogui.window.dialogs import help as help_dialogs

        getattr(help_dialogs, name)(self, self.runner)

    def _tell(self, message: str, tone: str) -> None:
        self.notice.say(message, tone)
        if tone == "info":
            self._notice_timer.start()
        else:
            self._notice_timer.stop()

    def _retract(self, words: str) -> None:
        if words in self.notice.text():
            self.notice.say("")

    def _update(self) -> None:
        for action in self._project_actions:
            action.setEnabled(self.page is not None)
        self._recent_menu.clear()
        clear(self._recent)
        for number, path in enumerate(recent_projects()):
            self._add(self._recent_menu, str(path).replace("&", "&&"), partial(self.opener.open, path))
            if not number:
                self._recent.addWidget(label("Recent projects", "muted"))
            entry = button(path.name, partial(self.opener.open, path))
            entry.setToolTip(tooltip(str(path)))
            self._recent.addWidget(entry)
        self._recent_menu.setEnabled(not self._recent_menu.isEmpty())
        project = self.page.state.project if self.page else None
        name = f"{project.path.name}{' (read-only)' * project.read_only} – " if project else ""
        self.setWindowTitle(f"{name}EmbryoGUI {__version__}")

    def _update_undo(self) -> None:
        for action, verb in ((self.undo, "&Undo"), (self.redo, "&Redo")):
            step = self.page.state.next_step(action is self.undo) if self.page else None
            action.setEnabled(step is not None)
            action.setText(f"{verb}: {step.action.replace('&', '&&')}" if step else verb)

    def show_project(self, workspace: Workspace) -> ProjectPage:
        from embryogui.window.pages.project import ProjectPage

        self.close_project()
        self.page = ProjectPage(workspace, self.runner)
        self._pages.setCurrentIndex(self._pages.addWidget(self.page))
        self.page.state.changed.connect(self._update_undo)
        self._update()
        self._update_undo()
        return self.page

    def close_project(self) -> None:
        if page := self.page:
            self.page = None
            page.shut()
            self._pages.removeWidget(page)
            page.deleteLater()
            self.notice.say("")
            self._update()

    def _follow_theme(self) -> None:
        if isinstance(application := QApplication.instance(), QApplication):
            apply_theme(application, current_theme())
        if self.page:
            self.page.tabs.rebuild()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        if paths[0].suffix == SUFFIX:
            self.opener.open(paths[0])
        elif self.page:
            self.page.take_files(paths)
        else:
            self.runner.tell("Open a project first, then drop the family's files on a case.")

    def closeEvent(self, event: QCloseEvent) -> None:
        self.close_project()
        self.runner.stop()
        self.opener.tidy()
        event.accept()
