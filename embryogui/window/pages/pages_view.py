"""The pages of a report's preview."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QFrame, QScrollArea

from embryogui.shell.widgets import boxed, clear, column, label


class PagesView(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self._wanted: Sequence[bytes] = ()
        self._pages = column()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(boxed(column(self._pages, None)))

    def show_pages(self, pages: Sequence[bytes]) -> None:
        """PNGs."""
        self._wanted = pages
        clear(self._pages)
        self.verticalScrollBar().setValue(0)
        self._add_page(pages)

    def _add_page(self, pages: Sequence[bytes]) -> None:
        """One page for each turn of the event loop, so that a long report stalls nothing."""
        if self._wanted is pages and self._pages.count() < len(pages):
            picture = label()
            picture.setPixmap(QPixmap.fromImage(QImage.fromData(pages[self._pages.count()])))
            picture.setFixedSize(picture.pixmap().size())
            self._pages.addWidget(picture, alignment=Qt.AlignmentFlag.AlignHCenter)
            QTimer.singleShot(0, self, partial(self._add_page, pages))
