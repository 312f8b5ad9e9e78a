"""Build EmbryoGUI-Setup.exe, on Linux. It needs Debian's nsis, and micromamba.

.venv/bin/python scripts/windows/build_installer.py
"""

import argparse
import io
import shutil
import subprocess
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path, PureWindowsPath

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader
from runtime import ROOT, SITE_PACKAGES, add_libraries, add_python, remove, require

from embryogui import __version__
from embryogui_resources import resource

# The libraries' own tests, and Qt's tools for programmers.
_UNUSED = (
    "**/tests",
    *(f"PySide6/{name}" for name in ("*.exe", "glue", "include", "metatypes", "qml", "typesystems")),
)
# Qt's wheels name these licences and do not hold their text. Debian keeps it here.
_QT_LICENCES = [Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")]


def gather(folder):
    """All that is installed: ``program``, ``licences`` and ``embryogui.exe``."""
    program = folder / "program"
    add_python(program)
    add_libraries(program, ROOT)
    remove(program / SITE_PACKAGES, *_UNUSED)
    (program / "licences").rename(folder / "licences")
    add_licences(program / SITE_PACKAGES, folder / "licences")
    add_icon(program / "embryogui.ico")
    add_launcher(program, folder / "embryogui.exe")


def add_licences(site, licences):
    """A folder for each library, with its own account of itself. The licence files also stay where they were."""
    for library in metadata.distributions(path=[str(site)]):
        folder = licences / f"{library.name}-{library.version}"
        folder.mkdir(exist_ok=True)
        (folder / "About.txt").write_text(library.read_text("METADATA"), encoding="utf-8")
        for file in library.files:
            is_licence = any(word in str(file).upper() for word in ("LICEN", "COPYING", "NOTICE"))
            if is_licence and file.suffix not in (".py", ".pyc") and file.locate().is_file():
                shutil.copy(file.locate(), folder / "-".join(file.parts[1:][-3:] or file.parts))
        if library.name.lower().startswith(("pyside6", "shiboken6")):
            for text in _QT_LICENCES:
                shutil.copy(text, folder / f"{text.name}.txt")


def add_icon(path):
    drawing = QImageReader(str(resource("icon.svg")))
    drawing.setScaledSize(QSize(256, 256))
    Image.fromqimage(drawing.read()).save(path)


def add_launcher(program, path):
    """As pip makes a command on Windows: its launcher, a line that names the Python, and a zipped script."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.write(ROOT / "main.py", "__main__.py")
    launcher = (program / SITE_PACKAGES / "pip" / "_vendor" / "distlib" / "t64.exe").read_bytes()
    path.write_bytes(launcher + b"#!<launcher_dir>\\program\\python.exe -I\n" + script.getvalue())


def removals(folder):
    """The uninstaller's lines, with a folder's contents before the folder."""
    for path in sorted(folder.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
        if path.is_dir():
            yield f'!insertmacro RemoveCompiled "$INSTDIR\\{name}"'
            yield f'RMDir "$INSTDIR\\{name}"'
        else:
            yield f'Delete "$INSTDIR\\{name}"'


def pack(folder, version, out):
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".nsh") as lines:
        print(*removals(folder), sep="\n", file=lines, flush=True)
        values = {
            "VERSION": version,
            "FILES": folder,
            "KILOBYTES": sum(path.stat().st_size for path in folder.rglob("*")) // 1024,
            "REMOVALS": lines.name,
            "OUT": out.absolute(),
        }
        defined = [f"-D{name}={value}" for name, value in values.items()]
        subprocess.run(
            ["makensis", "-V2", "-WX", *defined, Path(__file__).with_name("installer.nsi")], check=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=ROOT / "dist" / "EmbryoGUI-Setup.exe")
    out = parser.parse_args().out
    require("makensis", "Debian's nsis")
    with tempfile.TemporaryDirectory() as folder:
        gather(Path(folder))
        pack(Path(folder), __version__, out)
    print(f"{out}: {out.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
