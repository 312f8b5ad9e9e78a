"""What this user's computer remembers: recent projects, and nothing of any patient."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QSettings

from embryogui.logs import state_folder

_RECENT = 8


def _settings() -> QSettings:
    return QSettings(str(state_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    return [Path(line) for line in str(_settings().value("recent", "")).splitlines()]


def remember_project(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_projects()])
    _settings().setValue("recent", "\n".join(map(str, list(paths)[:_RECENT])))
