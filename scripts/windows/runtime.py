"""Windows' Python with EmbryoGUI and its libraries, put together on Linux. The installer and the tests share it."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PYTHON_VERSION = "3.12"
SITE_PACKAGES = Path("Lib", "site-packages")
# Pure Python, and published with no wheel.
SOURCE_ONLY = "autograd-gamma"
# Windows 10 has its own universal C runtime, and the program has no use for the others.
_PACKAGES_LEFT_OUT = {"ucrt", "tk", "tzdata", "ca-certificates", "setuptools", "wheel", "packaging"}
_FILES_LEFT_OUT = (
    *("conda-meta", "bin", "etc", "include", "lib", "libs", "share", "Library", "Scripts", "Tools", "*.pdb"),
    *("Lib/idlelib", "Lib/tkinter", "Lib/turtledemo", "Lib/test", "DLLs/_tkinter.pyd", "**/__pycache__"),
)


def require(program, package):
    if not shutil.which(program):
        sys.exit(f"This needs {program}. Install {package}; docs/installing.md lists all that is needed.")


def remove(folder, *patterns):
    for pattern in patterns:
        for path in sorted(folder.glob(pattern), reverse=True):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def conda_packages(folder, *wanted):
    """Install conda-forge's Windows packages, and return the record of each."""
    require("micromamba", "micromamba")
    where = ["--prefix", folder, "--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", "--quiet", "--yes", "--always-copy", *where, *wanted], check=True)
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("conda-meta/*.json"))]


def add_python(folder, version=PYTHON_VERSION):
    """A Python that runs from any folder, with nothing on the PATH. It has the Visual C++ runtime beside it."""
    for package in conda_packages(folder, f"python={version}", "pip"):
        if package["name"] in _PACKAGES_LEFT_OUT:
            for name in package["files"]:
                (folder / name).unlink(missing_ok=True)
        elif (licences := Path(package["extracted_package_dir"], "info", "licenses")).is_dir():
            shutil.copytree(licences, folder / "licences" / f"{package['name']}-{package['version']}")
    # pip, which installs plugins, has been put where Linux would look for it.
    for path in folder.glob("lib/python*/site-packages/pip*"):
        path.rename(folder / SITE_PACKAGES / path.name)
    # An extension module finds the libraries that lie beside it or beside python.exe.
    for path in folder.glob("Library/bin/*.dll"):
        if not (folder / path.name).exists():
            path.rename(folder / "DLLs" / path.name)
    remove(folder, *_FILES_LEFT_OUT)


def add_libraries(folder, *requirements):
    """uv, unlike pip, judges a requirement's markers by the target and not by this computer."""
    site = folder / SITE_PACKAGES
    with tempfile.TemporaryDirectory() as elsewhere:
        subprocess.run(
            [
                *(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode", "copy"),
                *("--python", sys.executable, "--target", site),
                *("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION),
                *("--only-binary", ":all:", "--no-binary", SOURCE_ONLY, "--no-binary", "embryogui"),
                *("--reinstall-package", "embryogui", *requirements),
            ],
            cwd=elsewhere,
            check=True,
        )
    # These name paths of this computer.
    remove(site, "bin", ".lock", "*.dist-info/direct_url.json", "*.dist-info/uv_*.json")
