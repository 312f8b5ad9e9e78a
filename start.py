"""Install EmbryoGUI into .venv beside this file, then run it. It needs only Python 3.11 or later.

    python start.py            open the demo; with no display, write its report to demo.pdf
    python start.py open       open the window
    python start.py test       run the tests; further words go to pytest
    python start.py WORDS...   run “embryogui WORDS...”

In an offline bundle it installs from the bundle's wheels, and uses no network.
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent
WHEELS = HERE / "wheels"
PYTHON = HERE / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EMBRYOGUI = [str(PYTHON), "-P", "-m", "embryogui"]

# What Qt loads from the system on Linux, and the Debian package of each.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
DISPLAY_LIBRARIES = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages() -> list[str]:
    wanted = LIBRARIES | (DISPLAY_LIBRARIES if has_display() else {})
    missing = [package for library, package in wanted.items() if not loads(library)]
    return missing + ["python3-venv"] * (importlib.util.find_spec("ensurepip") is None)


def install_system_packages() -> None:
    if sys.platform != "linux" or not (missing := missing_packages()):
        return
    root = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    if not WHEELS.is_dir() and all(map(shutil.which, [*root[:1], "apt-get"])):
        print(f"Installing system packages: {' '.join(missing)}", file=sys.stderr)
        apt = [*root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.call([*apt, "update"], stdout=sys.stderr)
        if not subprocess.call(
            [*apt, "install", "-y", "--no-install-recommends", *missing], stdout=sys.stderr
        ):
            return
    sys.exit(
        "EmbryoGUI needs some system packages. On Debian or Ubuntu, an administrator installs them with:\n"
        f"    sudo apt-get install {' '.join(missing)}"
    )


def install(extra: str) -> None:
    """Does nothing where the same requirements were installed before."""
    if WHEELS.is_dir():
        wanted = ["--no-index", "--find-links", str(WHEELS), "--upgrade", "embryogui"]
        state = " ".join(sorted(path.name for path in WHEELS.iterdir()))
    else:
        wanted, state = ["-e", f"{HERE}{extra}"], (HERE / "pyproject.toml").read_text(encoding="utf-8")
    stamp = HERE / ".venv" / f"installed-{hashlib.sha256(f'{wanted}{state}'.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Installing EmbryoGUI. This takes a minute or two, once.", file=sys.stderr)
    for command in (
        [sys.executable, "-m", "venv", str(HERE / ".venv")],
        [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *wanted],
    ):
        if subprocess.call(command, stdout=sys.stderr):
            sys.exit("The installation failed; the lines above say why.")
    make_paths_relative(HERE / ".venv")
    stamp.touch()


def site_packages(venv: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))


def make_paths_relative(venv: Path) -> None:
    """The list of a checkout's folders is written as UTF-8, and Python 3.11 reads it in the system's code page.
    Relative paths leave out the folders above, whose names may have accents."""
    site = site_packages(venv)
    for listing in site.glob("*embryogui*.pth"):
        folders = listing.read_text(encoding="utf-8").splitlines()
        relative = [os.path.relpath(site / folder, site) for folder in folders]
        listing.write_text("\n".join(relative), encoding="utf-8")


def source_folders() -> list[Path]:
    if WHEELS.is_dir():
        return list(site_packages(HERE / ".venv").glob("embryogui*"))
    return [HERE / "embryogui", HERE / "plugins"]


def write_bytecode() -> None:
    """pip does so for the libraries, but not for a checkout's own source, and Python may be told not to."""
    subprocess.call([str(PYTHON), "-m", "compileall", "-qq", *map(str, source_folders())])


def prepare() -> None:
    """Compile now what the first analyses would wait for. Does nothing where the same code was compiled before."""
    site, folders = site_packages(HERE / ".venv"), source_folders()
    digest = hashlib.sha256(" ".join(sorted(path.name for path in site.glob("numba-*"))).encode())
    for source in sorted(path for folder in folders for path in folder.rglob("*.py")):
        digest.update(source.read_bytes())
    stamp = HERE / ".venv" / "prepared"
    if stamp.exists() and stamp.read_bytes() == digest.digest():
        return
    print("Compiling the numerical code. This takes about a minute, once.", file=sys.stderr)
    # numba notices a change to a function's own file, but not to the files of what it calls.
    for index in [path for folder in folders for path in folder.rglob("*.nbi")]:
        index.unlink()
    write_bytecode()
    if not subprocess.call([*EMBRYOGUI, "prepare"], stdout=sys.stderr):
        stamp.write_bytes(digest.digest())


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("EmbryoGUI needs Python 3.11 or later.")
    install_system_packages()
    if words[:1] == ["test"]:
        install("[dev]")
        write_bytecode()
        return subprocess.call([str(PYTHON), "-m", "pytest", "-q", "-n", "auto", *words[1:]], cwd=HERE)
    install("")
    prepare()
    words = words or ["demo"]
    return subprocess.call([*EMBRYOGUI, *(words if words != ["open"] else [])])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
