"""The Help menu: the manual, the self-check, and what this program is."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from embryogui import __version__
from embryogui.analysis.contract import Output
from embryogui.analysis.registry import Registry
from embryogui.laboratory.selfcheck import selfcheck
from embryogui.progress import Progress
from embryogui.report.document import NOT_A_DEVICE, Report, to_pdf
from embryogui.saving import save_bytes
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.runner import Runner
from embryogui.shell.widgets import Dialog, label, row
from embryogui_resources import resource

_PICTURE_WIDTH = 780


def manual_folder() -> Path:
    """A wheel carries the manual among its resources; a checkout has it in ``docs``."""
    packed = resource("docs")
    return packed if (packed / "README.md").exists() else resource().parents[1] / "docs"


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual", "Close")
        self.heading.hide()
        self.cancel.hide()
        contents = (manual_folder() / "README.md").read_text(encoding="utf-8")
        self._pages = dict(re.findall(r"\[([^]]+)\]\(([\w/-]+\.md)\)", contents))
        self.contents, self.browser = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.addItems(list(self._pages))
        self.contents.setFixedWidth(230)
        self.contents.setSpacing(3)
        self.browser.document().setDocumentMargin(16)
        self.contents.currentTextChanged.connect(
            lambda title: self._show(manual_folder() / self._pages[title])
        )
        self.browser.anchorClicked.connect(self._follow)
        both = row(self.contents, self.browser, grow=self.browser)
        self.add(both, grow=both)
        self.resize(1130, 680)
        self.contents.setCurrentRow(0)

    def _follow(self, link: QUrl) -> None:
        """Only the manual's own pages open: the program never reaches for the network."""
        if link.isRelative() and (page := self._page.parent / link.path()).suffix == ".md" and page.is_file():
            self._show(page)

    def _show(self, page: Path) -> None:
        self._page = page
        text, document = page.read_text(encoding="utf-8"), self.browser.document()
        document.setMarkdown(text)
        for name in re.findall(r"!\[[^]]*\]\(([^)]+)\)", text):
            picture = QImage(str(page.parent / name))
            width = min(picture.width(), _PICTURE_WIDTH)
            fitted = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), fitted)
        block = document.begin()
        while block.isValid():
            cursor, layout = QTextCursor(block), block.blockFormat()
            if not cursor.currentTable() and not layout.nonBreakableLines():
                layout.setTopMargin(16 if layout.headingLevel() else 5)
                layout.setBottomMargin(5)
                cursor.setBlockFormat(layout)
            block = block.next()
        self.browser.moveCursor(QTextCursor.MoveOperation.Start)


def manual(window: QWidget, runner: Runner) -> None:
    Manual(window).show()


def check(window: QWidget, runner: Runner) -> None:
    def save(output: Output, path: Path, progress: Progress) -> None:
        save_bytes(path, to_pdf(Report(title=output.title, blocks=output.summary), progress))

    def show(output: Output) -> None:
        def commit() -> bool:
            if path := choosers.choose_target(window, "Save the record", output.title, choosers.PDF):
                runner.submit("Saving", partial(save, output, path), lambda _: runner.tell(f"Saved {path}"))
            return path is not None

        dialog, view = Dialog(window, output.title, "Save as PDF…", commit), BlocksView(output.summary)
        dialog.cancel.setText("Close")
        dialog.add(view, grow=view)
        dialog.resize(980, 640)
        dialog.open()

    runner.submit("Self-check", lambda progress: selfcheck(Registry(), progress), show, key="selfcheck")


def about(window: QWidget, runner: Runner) -> None:
    dialog = Dialog(window, f"EmbryoGUI {__version__}", "Close")
    dialog.cancel.hide()
    dialog.add(
        label("An offline workstation for preimplantation genetic testing."), label(NOT_A_DEVICE, "muted")
    )
    dialog.open()
