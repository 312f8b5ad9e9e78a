"""Adding a model to the project from the window, with the question about a name that is taken."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from embryogui.analysis.shelf import Numbered, Shelf
from embryogui.progress import Progress
from embryogui.shell.host import Host
from embryogui.shell.widgets import Dialog, button, label

_QUESTION = (
    "The project already has a different “{key}”.\n\n"
    "Keep both gives the new one a number, and changes no case.\n\n"
    "Replace deletes the old one. Results that used it will be out of date until they are run again. "
    "Signed reports stay as they were signed."
)


def shelve(
    parent: QWidget, host: Host, shelf: Shelf, numbered: Numbered, done: Callable[[str], object]
) -> None:
    """Add a model on a worker, and call ``done`` with its key. Where another has its name, ask first."""

    def save(write: Callable[[], str]) -> None:
        host.submit("Saving to the project", lambda _: write(), done, for_case=False, owner=parent)

    def keep_both() -> None:
        save(lambda: shelf.add(numbered))

    def taken_key(_: Progress) -> str:
        packed = numbered(1)
        if packed.key not in shelf.reserved and shelf.would_overwrite(packed):
            return packed.key
        return ""

    def ask_if_taken(key: str) -> None:
        if not key:
            keep_both()
            return

        def replace() -> None:
            dialog.accept()
            save(lambda: shelf.replace(numbered(1)))

        dialog = Dialog(parent, "That name is taken", "Keep both", keep_both)
        dialog.add(label(_QUESTION.format(key=key)))
        dialog.buttons.insertWidget(2, button("Replace", replace))
        dialog.open()

    host.submit("", taken_key, ask_if_taken, for_case=False, owner=parent)
