"""Work on the window's thread that is cut into steps."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLabel
from shiboken6 import delete

from embryogui.report.blocks import Paragraph
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.turns import are_waiting, in_turns


def test_steps_wait_for_the_event_loop_and_end_with_their_owner(qtbot):
    taken, kept, gone = [], QObject(), QObject()
    in_turns(gone, map(taken.append, "xyz"))
    in_turns(kept, map(taken.append, "abc"))
    delete(gone)
    assert taken == []
    qtbot.waitUntil(lambda: not are_waiting())
    assert taken == list("abc")


def test_a_long_page_comes_whole_and_has_nothing_of_the_one_that_it_replaced(qtbot):
    view = BlocksView()
    qtbot.addWidget(view)
    view.show_blocks([Paragraph(text=f"Old {number}") for number in range(30)])
    view.show_blocks(new := [Paragraph(text=f"New {number}") for number in range(30)])
    qtbot.waitUntil(lambda: not are_waiting())
    assert [each.text() for each in view.widget().findChildren(QLabel)] == [each.text for each in new]
