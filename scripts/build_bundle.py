"""Build a zip that installs EmbryoGUI on Linux with no network: every wheel, and start.py.

.venv/bin/python scripts/build_bundle.py --python 3.12
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from embryogui import __version__

ROOT = Path(__file__).resolve().parents[1]
_GLIBC = 35
TARGET = f"x86_64-manylinux_2_{_GLIBC}"
TAGS = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, _GLIBC + 1))]
# Pure Python, and published with no wheel.
SOURCE_ONLY = "autograd-gamma"


def python(*words: object) -> str:
    return subprocess.check_output([sys.executable, "-m", *map(str, words)], text=True)


def build(version: str, out: Path) -> str:
    # pip would judge the requirements' markers by this computer, so uv resolves them for the target.
    pins = python(
        *("uv", "pip", "compile", ROOT / "pyproject.toml", "--quiet", "--no-header", "--no-annotate"),
        *("--python-platform", TARGET, "--python-version", version),
        *("--only-binary", ":all:", "--no-binary", SOURCE_ONLY),
    ).split()
    from_source = [pin for pin in pins if pin.startswith(SOURCE_ONLY)]
    name = f"embryogui-{__version__}-linux-python{version}"
    with tempfile.TemporaryDirectory() as scratch:
        wheels = Path(scratch, name, "wheels")
        python("pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", wheels, ROOT, *from_source)
        python(
            *("pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:", "--dest", wheels),
            *("--python-version", version, *(f"--platform={tag}" for tag in TAGS)),
            *(pin for pin in pins if pin not in from_source),
        )
        shutil.copy(ROOT / "start.py", wheels.parent)
        shutil.copy(ROOT / "docs" / "installing.md", wheels.parent)
        return shutil.make_archive(str(out / name), "zip", scratch, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--python", default="{}.{}".format(*sys.version_info), help="the target's Python")
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    print(build(options.python, options.out))


if __name__ == "__main__":
    main()
