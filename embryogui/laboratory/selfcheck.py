"""The installation record: every plugin's reference cases, and what is installed."""

from __future__ import annotations

import datetime
import platform
import re
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from embryogui import __version__
from embryogui.analysis.contract import Check, Output
from embryogui.analysis.registry import Registry
from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project.store import Project
from embryogui.report.blocks import Block, Cell, Facts, Heading, Paragraph, Table
from embryogui.report.document import Report, to_pdf


def selfcheck(registry: Registry, progress: Progress) -> Output:
    checks = [("core", check) for check in _core_checks(progress)]
    for index, plugin in enumerate(registry.names):
        progress.step((index + 1) / (len(registry.names) + 1), f"Checking {plugin}")
        try:
            checks += [(plugin, check) for check in registry.call(plugin, "selfchecks") or ()]
        except InputError as error:
            registry.failed(plugin, error)
    checks += [(plugin, Check("Loads and runs", "", "yes", why)) for plugin, why in registry.failures.items()]
    failed = sum(not check.passed for _, check in checks)
    record = {
        "Date": f"{datetime.datetime.now().astimezone():%Y-%m-%d %H:%M %z}",
        "Computer": f"{platform.node()}, {platform.platform()}",
        "EmbryoGUI": __version__,
        "Python": platform.python_version(),
        "Plugins": ", ".join(f"{name} {registry.version(name)}" for name in registry.names),
        "Libraries": ", ".join(_libraries()),
    }
    rows: list[list[str | Cell]] = [
        [
            plugin,
            Cell(text=check.name, detail=check.source),
            *(
                f"{value:.6g}" if isinstance(value, float) else str(value)
                for value in (check.expected, check.found)
            ),
            Cell(text="Pass", tone="good") if check.passed else Cell(text="Fail", tone="bad"),
        ]
        for plugin, check in checks
    ]
    verdict = f"{failed} of {len(checks)} checks failed. Do not use this installation."
    blocks: list[Block] = [
        Paragraph(text=verdict, tone="bad")
        if failed
        else Paragraph(text=f"All {len(checks)} checks passed.", tone="good"),
        Table(
            columns=["Part", "Check", "Expected", "Found", "Result"], rows=rows, widths=[2, 7, 2.4, 2.4, 1.4]
        ),
        Heading(text="Installation"),
        Facts(items=list(record.items())),
    ]
    listed = [{"plugin": plugin, **vars(check), "passed": bool(check.passed)} for plugin, check in checks]
    return Output(
        "Installation record", {"passed": not failed, "checks": listed, "installation": record}, blocks
    )


def _core_checks(progress: Progress) -> Iterator[Check]:
    code = "Self-check é 张"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "selfcheck.embryo")
        with Project.create(path, "self-check") as project:
            project.save_case(Case.for_couple(code), "Created the case")
        readable = b"Self-check" in path.read_bytes()
        with Project.open(path, "self-check") as project:
            yield Check("A saved case reads back", "What was written", code, project.cases()[0].code)
    yield Check("The project file is encrypted", "A search of its bytes", "yes", "no" if readable else "yes")
    archival = b"pdfaid:part>2<" in to_pdf(Report(title=code, blocks=[]), progress)
    yield Check("A report prints as PDF/A-2", "Its own declaration", "yes", "yes" if archival else "no")


def _libraries() -> Iterator[str]:
    for requirement in metadata.requires("embryogui") or ():
        if "extra ==" not in requirement:
            name = re.split(r"[^\w-]", requirement)[0]
            try:
                yield f"{name} {metadata.version(name)}"
            except metadata.PackageNotFoundError:
                yield f"{name} not installed"
