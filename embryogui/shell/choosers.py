"""The system's file dialogs. Each returns nothing when it is cancelled."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

ANY = "All files (*)"
TABLES = "Excel workbook (*.xlsx);;CSV (*.csv)"
PDF = "PDF (*.pdf)"


def choose_files(parent: QWidget, title: str, kinds: str = ANY) -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, "", kinds)[0]]


def choose_file(parent: QWidget, title: str, kinds: str = ANY, start: Path | None = None) -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, str(start or ""), kinds)[0]
    return Path(name) if name else None


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def choose_target(parent: QWidget, title: str, suggestion: str, kinds: str) -> Path | None:
    """A name that ends in none of the ``kinds`` gets the ending of the chosen one."""
    name, kind = QFileDialog.getSaveFileName(parent, title, suggestion, kinds)
    if not name:
        return None
    if Path(name).suffix and f"*{Path(name).suffix.lower()}" in kinds:
        return Path(name)
    path = Path(name + (kind or kinds).partition("*")[2].partition(")")[0].partition(" ")[0])
    # The system's dialog saw the name without its ending, and so has not asked.
    return path if not path.exists() or _may_replace(parent, title, path) else None


def _may_replace(parent: QWidget, title: str, path: Path) -> bool:
    answers = QMessageBox.StandardButton
    text = f"{path.name} already exists. Replace it?"
    question = QMessageBox(QMessageBox.Icon.Warning, title, text, answers.Yes | answers.No, parent)
    question.setTextFormat(Qt.TextFormat.PlainText)
    question.setDefaultButton(answers.No)
    answer = question.exec()
    question.deleteLater()
    return answer == answers.Yes
