"""The command line. It imports only what the chosen command needs."""

from __future__ import annotations

import argparse
import atexit
import gc
import glob
import importlib
import io
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from embryogui import __version__
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import SUFFIX

if TYPE_CHECKING:
    from embryogui.analysis.contract import Output
    from embryogui.report.blocks import Block

_BUILT_IN = {
    "demo": "make a project with a simulated case, and open it or print it",
    "new": "make an empty project",
    "run": "import a sequencing run with its sheet, and analyse it",
    "concordance": "rerun the known samples, and compare their results",
    "cases": "list a project's cases",
    "overview": "give each embryo's verdict and the order of transfer",
    "report": "write a case's PDF, or every case's",
    "selfcheck": "run every plugin's reference cases and print an installation record",
    "prepare": "compile the numerical code now, so that no first analysis waits for it",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See “{self.prog} --help”.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 0 on success, 2 for bad input, and 1 for a failed self-check or a fault of the program."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None and sys.platform == "win32":
        words = [each for word in words for each in _files_matching(word) or [word]]
    # OpenBLAS's idle threads would spin for 2^28 cycles after each call, on a core that the work needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if not words or (len(words) == 1 and _is_project(words[0])):
            return _window(Path(words[0]) if words else None)
        return _command(words)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 0
    except Exception as error:
        from pydantic import ValidationError

        from embryogui.logs import describe

        remedy = error.on_command_line if isinstance(error, InputError) else ""
        print(f"embryogui: {describe(error)} {remedy}".rstrip(), file=sys.stderr)
        return 2 if isinstance(error, InputError | ValidationError | OSError) else 1


def _files_matching(word: str) -> list[str]:
    """Windows' shells leave wildcards, as in ``*.bam``, to the program."""
    if "*" not in word and "?" not in word:
        return []
    return sorted(glob.glob(word.replace("[", "[[]")))  # noqa: PTH207 - pathlib takes no absolute pattern


def _is_project(word: str) -> bool:
    return word.endswith(SUFFIX) or (word not in _BUILT_IN and Path(word).is_file())


def _has_display() -> bool:
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def _window(project: Path | None, demo: bool = False) -> int:
    if not _has_display():
        raise InputError(
            "There is no display for a window. “embryogui --help” lists the commands that need none."
        )
    try:
        from embryogui.window.start import run_window
    except ImportError as error:
        raise InputError(f"Qt cannot start here: {error}. Run start.py to install its libraries.") from None
    return run_window(project, demo)


def _command(words: list[str]) -> int:
    from embryogui.analysis.hooks import Command
    from embryogui.analysis.registry import Registry

    registry = Registry()
    commands = [
        *(Command(name, text, f"embryogui.laboratory.commands.{name}") for name, text in _BUILT_IN.items()),
        *registry.commands,
    ]
    for plugin, why in registry.failures.items():
        print(f"The plugin “{plugin}” did not load: {why}", file=sys.stderr)
    matching = [c for c in commands if c.name.split() == words[: len(c.name.split())]]
    if not matching:
        related = [command for command in commands if command.name.split()[0] == words[0]]
        if "--version" in words:
            print(f"EmbryoGUI {__version__}")
        elif {"-h", "--help", "help"} & set(words):
            print("usage: embryogui [PROJECT]    opens the window\n       embryogui COMMAND [--help]\n")
            print("\n".join(f"  {command.name:<20}{command.help}" for command in related or commands))
        else:
            names = ", ".join(command.name for command in related or commands)
            raise InputError(
                f"“{' '.join(words[: 1 + bool(related)])}” is not a command. Use one of: {names}."
            )
        return 0
    command = max(matching, key=lambda each: len(each.name))
    # Imports make many objects that last. Searching them for garbage, now and at exit, takes a fifth of a short run.
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    module = importlib.import_module(command.module)
    parser = _Parser(prog=f"embryogui {command.name}", description=command.help, conflict_handler="resolve")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--report", type=Path, metavar="FILE.pdf", help="also write the report")
    parser.add_argument("--build", type=_build, metavar="GRCh37|GRCh38", help="where the files do not tell")
    module.arguments(parser)
    options = parser.parse_args(words[len(command.name.split()) :], argparse.Namespace(report=None))
    if command.name == "demo" and not options.out and not options.json:
        if _has_display():
            gc.set_threshold(*usual)
            return _window(options.project, demo=True)
        options.out = Path("demo.pdf")
    atexit.register(gc.freeze)
    progress = Progress(_Narrator())
    output: Output = module.run(options, progress)
    _deliver(output, options, progress)
    return 1 if output.json.get("passed") is False and not output.did_its_work else 0


def _build(text: str) -> str:
    builds = {"grch37": "GRCh37", "hg19": "GRCh37", "b37": "GRCh37", "grch38": "GRCh38", "hg38": "GRCh38"}
    if text.lower() not in builds:
        raise argparse.ArgumentTypeError(f"“{text}” is not GRCh37 or GRCh38")
    return builds[text.lower()]


class _Narrator:
    """Tells a person at a terminal what is going on. A script's standard error is left for errors."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, fraction: float, message: str) -> None:
        if message and message != self._last and sys.stderr.isatty():
            self._last = message
            print(f"{fraction:4.0%} {message}", file=sys.stderr)


def _deliver(output: Output, options: argparse.Namespace, progress: Progress) -> None:
    from pydantic_core import to_json

    from embryogui.case.disclosure import Disclosure
    from embryogui.report.text import as_text

    if options.report:
        from embryogui.report.blocks import Paragraph
        from embryogui.report.document import NOT_A_DEVICE, Report, to_pdf
        from embryogui.saving import save_bytes

        blocks = [
            *(output.report() if output.report else output.summary),
            *_listed(output.not_used(Disclosure(parentage=False)) if output.not_used else ()),
            Paragraph(text=NOT_A_DEVICE, tone="muted"),
        ]
        save_bytes(
            options.report, to_pdf(Report(title=output.title, blocks=blocks, status="Not signed"), progress)
        )
    not_used = output.not_used(Disclosure()) if output.not_used else None
    if options.json:
        answer = output.json if not_used is None else output.json | {"not_used": not_used}
        print(json.dumps(json.loads(to_json(answer, inf_nan_mode="null", fallback=_plain))))
    else:
        print(as_text([*output.summary, *_listed(not_used or ())]))


def _listed(not_used: Sequence[str]) -> list[Block]:
    from embryogui.report.blocks import Bullets, Heading

    return [Heading(text="Not used"), Bullets(items=not_used)] if not_used else []


def _plain(value: Any) -> Any:
    """numpy's numbers and arrays."""
    return value.tolist()
