"""A Wine prefix that stands in for a new Windows 10 computer.

Debian 12's Wine 8 lacks a few things that Windows has. They are all made up for here, in the prefix, so that the
program under test is the one that users get.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from runtime import SITE_PACKAGES, conda_packages, require

# With a space and an accent, as many users' folders have.
USER = "Zoë Test"
_BINUTILS = "x86_64-w64-mingw32-"
_OVERRIDES = (
    # No offer to download .NET or a browser, no debugger after a crash, and no entries in Linux's menus.
    "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
    # Python asks WMI through a function that Wine lacks, and does without where this module cannot load.
    "_wmi.pyd=",
    "ucrtbase,mscms=n,b",
    # A new Windows has no Visual C++ runtime, so Wine's must not hide that ours is missing.
    "msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1,vcomp140,concrt140=n",
)
# The libraries of Windows that Qt links to and Wine lacks: Unicode's tables, and colour profiles.
_LINKED_BY_QT = {"icuuc.dll": "Qt6Core.dll", "mscms.dll": "plugins/platforms/qwindows.dll"}


def windows_path(path):
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


class Wine:
    def __init__(self, prefix):
        require("wine", "Debian's wine and wine64")
        require(f"{_BINUTILS}ld", "Debian's binutils-mingw-w64-x86-64")
        self.prefix = prefix
        self.system = prefix / "drive_c" / "windows" / "system32"

    @property
    def environment(self):
        # What is meant for Linux's Python must not reach Windows'.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        return inherited | {
            "WINEPREFIX": str(self.prefix),
            "WINEDLLOVERRIDES": ";".join(_OVERRIDES),
            "WINEDEBUG": "-all",
            "LC_ALL": "C.UTF-8",
            "USER": USER,
            # Wine links the user's Documents to Linux's home folder.
            "HOME": str(self.prefix),
        }

    def create(self, python):
        """``python`` is a folder that ``runtime`` filled. It is only read, to learn what Qt links to."""
        self.prefix.mkdir(parents=True)
        with self.running():
            self.run("winecfg", "-v", "win10", check=True)
        with tempfile.TemporaryDirectory() as scratch:
            # numpy calls functions that only Microsoft's own C runtime has.
            conda_packages(Path(scratch, "ucrt"), "ucrt")
            shutil.copy(Path(scratch, "ucrt", "ucrtbase.dll"), self.system)
        # Libraries in Rust take random numbers from here. The older function does the same.
        self._link("bcryptprimitives.dll", ["ProcessPrng = advapi32.SystemFunction036"])
        for library, user in _LINKED_BY_QT.items():
            names = _imports(python / SITE_PACKAGES / "PySide6" / user, library)
            self._link(library, [f"{name} = nothing" for name in names])

    def _link(self, library, exports):
        """Make a library whose only code is the function ``nothing``, which returns 0."""
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "code.s").write_text(".globl nothing\nnothing: xor %eax, %eax\nret\n")
            Path(scratch, "exports.def").write_text("\n".join(["EXPORTS", *exports, ""]))
            subprocess.run([f"{_BINUTILS}as", "code.s", "-o", "code.o"], cwd=scratch, check=True)
            link = [f"{_BINUTILS}ld", "--shared", "--entry=0", "code.o", "exports.def"]
            subprocess.run([*link, "-o", self.system / library], cwd=scratch, check=True)

    def start(self, *words, **options):
        """Windows' Python cannot use Linux's files or terminals as its streams, so all three are pipes."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        words = ["wine", *map(str, words)]
        return subprocess.Popen(
            words, env=self.environment, encoding="utf-8", errors="replace", **streams, **options
        )

    def run(self, *words, check=False, echo=False, **options):
        """Returns the exit code, and all that was printed."""
        printed = []
        with self.start(*words, **options) as process:
            process.stdin.close()
            for line in process.stdout:
                printed.append(line)
                if echo:
                    print(line, end="", flush=True)
        if check and process.returncode:
            sys.exit(f"{words[0]} ended with {process.returncode}:\n{''.join(printed)}")
        return process.returncode, "".join(printed)

    @contextmanager
    def running(self):
        """Keep Wine's desktop and services up. Else the first program that needs them starts them, and they hold
        its pipes open."""
        unconnected = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        for words in (["wineserver", "--persistent"], ["wine", "cmd", "/c", "exit"]):
            subprocess.run(words, env=self.environment, check=True, **unconnected)
        desktop = subprocess.Popen(["wine", "explorer", "/desktop"], env=self.environment, **unconnected)
        try:
            yield self
        finally:
            self.stop()
            desktop.wait()

    def stop(self):
        """End this prefix's programs, and no others."""
        for word in ("--kill", "--wait"):
            subprocess.run(["wineserver", word], env=self.environment, check=False)


def _imports(program, library):
    listing = subprocess.check_output([f"{_BINUTILS}objdump", "-p", program], text=True)
    parts = [part for part in listing.split("DLL Name: ") if part.lower().startswith(library)]
    return [
        name for part in parts for name in re.findall(r"(?m)^\t\w+\t +\d+ +(\w+)$", part.split("\n\n")[0])
    ]
