"""From the start of the program to its first project."""

import subprocess
import sys

from embryogui.laboratory.demo import CODE

_IMPORTS = """
import sys
from embryogui.window.start import Window, make_application

application, window = make_application(), Window()
assert "pyqtgraph" not in sys.modules and "numpy" not in sys.modules
qt = {name: len(vars(module)) for name, module in sys.modules.items() if name.startswith("PySide6.Qt")}
read = []
sys.addaudithook(lambda event, details: event == "open" and read.append(details))
import colorsys, pyqtgraph
assert qt == {name: len(vars(module)) for name, module in sys.modules.items() if name.startswith("PySide6.Qt")}
assert not [path for path, *_ in read if str(path).endswith("colorsys.py")]
"""


def test_a_workers_imports_find_qts_classes_built_and_no_source_is_read_again():
    ran = subprocess.run([sys.executable, "-c", _IMPORTS], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


def test_the_demo_opens_on_its_analysed_case_with_its_run(workstation):
    workstation.click("Try the demo")
    assert workstation.case.code == CODE
    assert workstation.state.standings["linkage"].state == "current"
    assert workstation.state.project.id_of("SIM-1")
    assert not workstation.notice


def test_closing_the_demo_as_it_opens_starts_nothing(workstation):
    window = workstation.window
    workstation.click("Try the demo", settle=False)
    window.runner.changed.connect(lambda: window.page and window.close_project())
    workstation.settle()
    assert window.page is None
    assert not workstation.notice
