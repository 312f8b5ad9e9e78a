"""Work that must be done on the window's thread, cut into steps between which the window answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from PySide6.QtCore import QCoreApplication, QObject, QTimer
from shiboken6 import isValid

_END = object()
_waiting: dict[QObject, Iterator[object]] = {}


def in_turns(owner: QObject, steps: Iterable[object]) -> None:
    """Take one of the steps at each turn of the event loop, in place of any that the ``owner`` had left."""
    if not _waiting:
        _plan_a_step()
    _waiting[owner] = iter(steps)


def are_waiting() -> bool:
    return bool(_waiting)


def _plan_a_step() -> None:
    if application := QCoreApplication.instance():
        QTimer.singleShot(1, application, _step)


def _step() -> None:
    """Owners are served in order. One whose step raises takes no more."""
    owner, steps = next(iter(_waiting.items()))
    goes_on = False
    try:
        goes_on = isValid(owner) and next(steps, _END) is not _END
    finally:
        if not goes_on and _waiting[owner] is steps:
            del _waiting[owner]
        if _waiting:
            _plan_a_step()
