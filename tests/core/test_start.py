"""start.py's installation."""

import os
import runpy
import subprocess
import venv
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

START = runpy.run_path(str(Path(__file__).parents[2] / "start.py"))
PROJECT = """
[project]
name = "embryogui"
version = "1"
[tool.hatch.build.targets.wheel]
packages = ["plugins/sample_plugin"]
"""


def test_a_checkout_in_a_folder_with_accents_is_found_whatever_the_code_page(tmp_path):
    checkout = tmp_path / "Clínica São Łukasz"
    (checkout / "plugins" / "sample_plugin").mkdir(parents=True)
    (checkout / "plugins" / "sample_plugin" / "__init__.py").write_text("print('found')")
    (checkout / "pyproject.toml").write_text(PROJECT)
    venv.create(checkout / ".venv", symlinks=os.name != "nt")
    site = START["site_packages"](checkout / ".venv")
    (wheel,) = WheelBuilder(str(checkout)).build(directory=str(tmp_path), versions=["editable"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    for _ in range(2):
        START["make_paths_relative"](checkout / ".venv")
    assert [path.read_bytes().isascii() for path in site.glob("*.pth")] == [True]
    python = checkout / START["PYTHON"].relative_to(START["HERE"])
    not_utf_8 = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    ran = subprocess.run(
        [python, "-c", "import sample_plugin"], env=not_utf_8, capture_output=True, text=True
    )
    assert ran.stdout == "found\n", ran.stderr
