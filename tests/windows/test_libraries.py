"""What the libraries need of Windows, and what they take from it unasked."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.linalg.blas import dgemm

_FONTS = """
import json
from PySide6 import QtCore, QtWidgets
from embryogui.shell.theme import DARK, apply_theme
from embryogui.window.start import make_application

def fonts():
    kinds = "QLabel", "QTableView", "QListView", "QMenu", "QMenuBar", "QMessageBox"
    widgets = [getattr(QtWidgets, kind)() for kind in kinds]
    for widget in widgets:
        widget.ensurePolished()
    return [[each.font().family(), each.font().pixelSize()] for each in (*widgets, QtWidgets.QToolTip)]

application = make_application()
found = fonts()
application.styleHints().setColorScheme(QtCore.Qt.ColorScheme.Dark)
application.processEvents()
found += fonts()
apply_theme(application, DARK)
print(json.dumps(found + fonts()))
"""


def printed(python, code, **environment):
    ran = subprocess.run([python, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def test_tables_menus_and_tips_have_the_programs_font_in_either_theme():
    fonts = json.loads(printed(sys.executable, _FONTS, QT_QPA_PLATFORM="windows"))
    assert {tuple(font) for font in fonts} == {("Inter", 13)}


def test_numba_loads_without_qt_in_a_python_that_has_no_cpp_runtime(tmp_path):
    home = Path(sys.base_prefix)
    for pattern in ("python.exe", "python3*.dll", "vcruntime140*.dll", "zlib.dll"):
        for file in home.glob(pattern):
            shutil.copy(file, tmp_path)
    code = "import sys, embryogui.formats.letters; print('shiboken6' in sys.modules)"
    paths = {"PYTHONHOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)}
    assert printed(tmp_path / "python.exe", code, **paths) == "False"


def test_long_matrix_products_do_not_crash():
    """OpenBLAS 0.3.34 does, on AMD's Zen 4 and 5. numpy and scipy each bring their own copy."""
    wide = np.ones((300, 1500))
    assert (wide @ np.ones((1500, 300)) == 1500).all()
    assert (dgemm(1, wide, wide.T) == 1500).all()
