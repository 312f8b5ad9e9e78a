"""Check the installer as a user meets it: under Wine, in a network namespace that has no network.

    .venv/bin/python scripts/windows/prove_installer.py [EmbryoGUI-Setup.exe]

It needs what build_installer.py and run_tests.py need, and Debian's xvfb and xdotool. It prints a line for each
check and exits with 1 if any fails. The screenshots and the PDF stay in dist/proof: look at them. One check is of
time, so run it on an idle computer.
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from build_installer import add_icon, pack
from PIL import ImageGrab
from pypdf import PdfReader
from runtime import ROOT, SITE_PACKAGES, add_libraries, add_python, remove, require
from wine import USER, Wine, windows_path

from embryogui import __version__
from embryogui.genome.builds import Region
from embryogui.inheritance.simulation import Design, simulate_family

FOLDER = ROOT / "dist" / "proof"
OLDER = FOLDER / "Older-Setup.exe"
WINE = Wine(FOLDER / "prefix")
HOME = WINE.prefix / "drive_c" / "users" / USER
INSTALLED = HOME / "AppData" / "Local" / "Programs" / "EmbryoGUI"
SHORTCUT = HOME / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/EmbryoGUI.lnk"
COMMAND = INSTALLED / "embryogui.exe"
PYTHON = INSTALLED / "program" / "python.exe"
UNINSTALLER = INSTALLED / "Uninstall EmbryoGUI.exe"
ONLY_IN_OLDER = SITE_PACKAGES / "embryogui" / "retired"
IS_RUNNING = 3
SLOWEST_FIRST_DEMO = 1.3

failures = []


def check(claim, holds, detail=""):
    print("ok    " if holds else "FAILED", claim, "" if holds else detail, flush=True)
    if not holds:
        failures.append(claim)


def set_up():
    """With the network: a new prefix, and an older version's installer. That version is a stand-in, with Python and
    a few files of its own."""
    shutil.rmtree(FOLDER, ignore_errors=True)
    program = FOLDER / "older" / "program"
    add_python(program)
    add_libraries(program, "PySide6-Essentials")
    WINE.create(program)
    remove(program / SITE_PACKAGES, "*")
    (program / ONLY_IN_OLDER).mkdir(parents=True)
    (program / ONLY_IN_OLDER / "module.py").touch()
    (program / ONLY_IN_OLDER.with_name("__main__.py")).touch()
    add_icon(program / "embryogui.ico")
    pack(program.parent, "0.9.0", OLDER)
    shutil.rmtree(program.parent)


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def in_registry(root):
    return "EmbryoGUI" in WINE.run("reg", "query", f"{root}\\Software", "/s", check=True)[1]


def soon(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.5)
    return found


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout.split()


@contextmanager
def window_of(path, title, picture):
    """Open a file as a double-click does. Gives whether a window with this title came, and closes it."""
    with WINE.start("start", "/unix", path) as process:
        found = soon(lambda: xdotool("search", "--onlyvisible", "--name", title))
        time.sleep(10)
        ImageGrab.grab().save(FOLDER / picture)
        yield bool(found)
        if found:
            xdotool("windowfocus", "--sync", found[0], "sleep", "1", "key", "alt+F4")
        try:
            process.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            WINE.stop()
            sys.exit("The window did not close.")


def interrupt(setup):
    """End the installer while it unpacks, as a user may who takes it to be stuck."""
    before = contents(INSTALLED)
    with WINE.start(setup, "/S") as process:
        time.sleep(3)
        process.kill()
    check("An upgrade that is ended early leaves the older version whole", contents(INSTALLED) == before)


def upgrade(setup):
    """Returns the projects that were saved among the program's files."""
    WINE.run(OLDER, "/S", check=True)
    check("The older version is installed", (PYTHON.parent / ONLY_IN_OLDER / "__pycache__").is_dir())
    projects = [
        INSTALLED / "Clinic.embryo",
        INSTALLED / "Clinic.embryo.backups" / "2026-01-01 08.00.00.000000.embryo",
        PYTHON.parent / "Lib" / "Stray.embryo",
    ]
    for path in projects:
        path.parent.mkdir(exist_ok=True)
        path.write_text(path.name)
    interrupt(setup)
    begun = time.monotonic()
    code, _ = WINE.run(setup, "/S")
    check(f"The silent upgrade succeeds ({time.monotonic() - begun:.0f} s)", code == 0, code)
    check("No file of the older version is left", not (PYTHON.parent / ONLY_IN_OLDER).exists())
    check(
        "It registers for the user, and not for the computer", in_registry("HKCU") and not in_registry("HKLM")
    )
    check("It asks for no administrator", b'level="asInvoker"' in setup.read_bytes()[:1_000_000])
    folders = list((INSTALLED / "licences").iterdir())
    bare = [path.name for path in folders if [file.name for file in path.iterdir()] == ["About.txt"]]
    check(f"Each of {len(folders)} bundled packages has its licence", not bare, bare)
    return projects


def first_demo():
    demo = [PYTHON, "-I", windows_path(ROOT / "benchmarks" / "first_demo.py")]
    first, second = (json.loads(WINE.run(*demo, check=True)[1].splitlines()[-1]) for _ in range(2))
    claim = f"The first demo is about as quick as the second: {first}, {second}"
    check(claim, first["seconds"] <= SLOWEST_FIRST_DEMO * second["seconds"])


def self_check():
    code, printed = WINE.run(COMMAND, "selfcheck", cwd=FOLDER)
    check(
        f"The self-check: {printed.strip().splitlines()[0]}",
        code == 0 and "checks passed" in printed,
        printed,
    )


def bams_to_pdf():
    sys.path.append(str(ROOT / "tests"))
    from formats.bams import write_family

    folder = FOLDER / "Família"
    folder.mkdir()
    family = simulate_family(
        Design(regions=(Region("20", 1_500_000, 3_500_000),), spacing=700, embryos=6), 21
    )
    family.write_sheet(folder / "sheet.csv")
    variant = family.variants[0]
    _, printed = WINE.run(
        *(COMMAND, "linkage", "--genotypes", *map(windows_path, write_family(family, folder))),
        *("--samples", "sheet.csv", "--inheritance", "AD", "--json", "--report", "report.pdf"),
        *("--variant", f"father=20:{variant.position}:{variant.ref}:{variant.alt}"),
        cwd=folder,
        check=True,
    )
    found = {name: embryo["status"] for name, embryo in json.loads(printed)["embryos"].items()}
    embryos = [tube for tube in family.tubes if tube.role == "embryo"]
    truth = {tube.name: "affected" if tube.carries["father"] else "unaffected" for tube in embryos}
    check(f"A simulated family's BAMs give the true calls: {found}", found == truth, truth)
    check("It has embryos of both kinds", len(set(truth.values())) == 2)
    text = " ".join(page.extract_text() for page in PdfReader(folder / "report.pdf").pages)
    check("Their PDF names each embryo", all(name in text for name in truth))


def windows(setup):
    with window_of(SHORTCUT, f"^EmbryoGUI {__version__}$", "start-menu.png") as opened:
        check("The Start menu's entry opens the window", opened)
        before = contents(INSTALLED)
        codes = [WINE.run(setup, "/S")[0], uninstall_in_place()]
        check("The installer and the uninstaller refuse while it runs", codes == [IS_RUNNING] * 2, codes)
        check("They change nothing then", contents(INSTALLED) == before)
    project = FOLDER / "Família" / "Our clinic.embryo"
    WINE.run(COMMAND, "demo", "--project", windows_path(project), "--json", check=True)
    # Windows looks for a kind of file among the user's and the computer's, and Wine among the computer's alone.
    kinds = [f"Software\\Classes\\{name}" for name in (".embryo", "EmbryoGUI.Project")]
    for key in kinds:
        WINE.run("reg", "copy", f"HKCU\\{key}", f"HKLM\\{key}", "/s", "/f", check=True)
    with window_of(project, "^Our clinic.embryo", "double-click.png") as opened:
        check("A double-click opens a project", opened)


def uninstall_in_place():
    """Only so does it give its exit code. The shell keeps quotes off the last word, as NSIS demands."""
    (FOLDER / "uninstall.cmd").write_text(
        '@"%CD%\\Uninstall EmbryoGUI.exe" /S _?=%CD%\r\n@exit %ERRORLEVEL%\r\n'
    )
    return WINE.run("cmd", "/c", windows_path(FOLDER / "uninstall.cmd"), cwd=INSTALLED)[0]


def uninstall(projects):
    WINE.run(UNINSTALLER, "/S", check=True)
    soon(lambda: not UNINSTALLER.exists())
    left = set(contents(INSTALLED))
    check("Uninstalling leaves the projects, and no other file", left == set(projects), sorted(left)[:9])
    check("The projects are unchanged", all(path.read_text() == path.name for path in projects))
    check("The Start menu and the registry are clean", not SHORTCUT.exists() and not in_registry("HKCU"))


def prove(setup):
    check("There is no network", {name for _, name in socket.if_nameindex()} == {"lo"})
    with WINE.running():
        projects = upgrade(setup)
        installed = contents(INSTALLED)
        first_demo()
        self_check()
        bams_to_pdf()
        windows(setup)
        changed = [path for path, _ in contents(INSTALLED).items() - installed.items()]
        check("Nothing was left to compile", not changed, changed[:9])
        uninstall(projects)
    return 1 if failures else 0


def main(words):
    if words[:1] == ["--cut-off"]:
        return prove(Path(words[1]))
    setup = Path(words[0] if words else ROOT / "dist" / "EmbryoGUI-Setup.exe").absolute()
    if not setup.is_file():
        sys.exit(f"There is no {setup}. build_installer.py makes it.")
    for program, package in (("makensis", "nsis"), ("xvfb-run", "xvfb"), ("xdotool", "xdotool")):
        require(program, f"Debian's {package}")
    set_up()
    cut_off = ["unshare", "--map-root-user", "--net"]
    screen = ["xvfb-run", "--auto-servernum", "--server-args", "-screen 0 1366x768x24"]
    return subprocess.call([*cut_off, *screen, sys.executable, __file__, "--cut-off", setup])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
