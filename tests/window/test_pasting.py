from PySide6.QtWidgets import QToolTip

from embryogui.shell.paste_grid import PasteGrid


def test_a_pasted_column_in_another_unit_is_left_out_and_named(qtbot):
    qtbot.addWidget(grid := PasteGrid(["Embryo", "Area (µm²)", "Time (h)", "Day"]))
    grid.show()
    grid.paste("Time [H]\tEmbryo\tArea (mm²)\tDay (of biopsy)\n98\tE1\t0.02\t5\n")
    assert grid.texts() == [["E1", "", "98", "5"]]
    assert "Area (mm²)" in QToolTip.text()
    QToolTip.hideText()
