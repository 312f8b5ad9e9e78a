"""A whole report, and its way to a PDF through the printing process."""

from __future__ import annotations

import base64
import datetime
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from pydantic import Field
from pydantic_core import to_json

from embryogui import __version__
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui.values import Value

NOT_A_DEVICE = "EmbryoGUI supports a qualified person's decision. It is not a certified medical device."


class Report(Value):
    """``identity`` and ``dates`` head every page, and ``status``, such as “Draft”, is in every footer.

    ``part`` names the first part, where a page break begins another.
    """

    title: str
    blocks: Sequence[Block]
    part: str = ""
    identity: str = ""
    dates: str = Field(default_factory=lambda: f"Printed {datetime.date.today()}")
    status: str = ""
    draft: bool = False
    laboratory: str = ""
    laboratory_details: str = ""
    logo: str = ""
    paper: str = "a4"
    software: str = f"EmbryoGUI {__version__}"


def to_pdfs(reports: Sequence[Report], progress: Progress) -> list[bytes]:
    """PDF/A-2b, with vector figures."""
    return _print("pdf", [report.model_dump(mode="json") for report in reports], progress)


def to_pdf(report: Report, progress: Progress) -> bytes:
    return to_pdfs([report], progress)[0]


def to_pictures(report: Report, progress: Progress) -> list[bytes]:
    """A PNG of each page."""
    return _print("png", [report.model_dump(mode="json")], progress)


def _print(form: str, items: list[dict[str, Any]], progress: Progress) -> list[bytes]:
    """Qt draws only on its main thread, so a child process draws. Pipes keep patient data off the disk."""
    # The installed program ignores other Pythons' settings and packages, and so must its child.
    isolation = "-I" if sys.flags.isolated else "-P"
    child = subprocess.Popen(
        [sys.executable, isolation, "-m", "embryogui.shell.printer"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1", "QT_FONT_DPI": "96"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    with child, ThreadPoolExecutor(1) as pool:
        try:
            talk = pool.submit(child.communicate, to_json({"form": form, "items": items}))
            while not wait([talk], 0.1).done:
                progress.check()
        finally:
            child.kill()
    output, complaint = talk.result()
    try:
        answer = json.loads(output)
    except ValueError:
        last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"The report could not be drawn: {last_line or 'its process ended early'}") from None
    if "error" in answer:
        raise InputError(answer["error"])
    return [base64.b64decode(file) for file in answer["files"]]
