"""Run the tests with Windows' Python under Wine. All words go to pytest.

    .venv/bin/python scripts/windows/run_tests.py tests/core -x

It needs Debian's wine, wine64 and binutils-mingw-w64-x86-64, and micromamba. What it sets up stays in dist/wine,
and is made anew when the requirements change.
"""

import hashlib
import shutil
import sys
from pathlib import Path

from runtime import ROOT, SITE_PACKAGES, add_libraries, add_python
from wine import Wine

FOLDER = ROOT / "dist" / "wine"


def set_up(python, wine):
    recipes = [
        ROOT / "pyproject.toml",
        *(Path(__file__).with_name(name) for name in ("runtime.py", "wine.py")),
    ]
    stamp = FOLDER / hashlib.sha256(b"".join(path.read_bytes() for path in recipes)).hexdigest()[:16]
    if not stamp.exists():
        print("Setting up Windows' Python and Wine.", file=sys.stderr)
        shutil.rmtree(FOLDER, ignore_errors=True)
        add_python(python)
        add_libraries(python, "--editable", f"{ROOT}[dev]")
        # Wine 8 lacks this function, which only the tests reach. shutil does without it.
        (python / SITE_PACKAGES / "wine.pth").write_text(
            "import _winapi; vars(_winapi).pop('CopyFile2', None)\n"
        )
        wine.create(python)
        stamp.touch()


def main(words):
    python, wine = FOLDER / "python", Wine(FOLDER / "prefix")
    set_up(python, wine)
    with wine.running():
        pytest = [python / "python.exe", "-u", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        code, _ = wine.run(*pytest, *words, echo=True, cwd=ROOT)
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
