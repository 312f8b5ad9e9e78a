"""The child process that draws figures and sets reports: JSON in on one pipe, files out on the other."""

from __future__ import annotations

import base64
import json
import os
import sys
from functools import cache
from typing import Any

from embryogui.errors import InputError
from embryogui.logs import describe
from embryogui.report.typesetting import typeset


@cache
def _application() -> object:
    from PySide6.QtWidgets import QApplication

    from embryogui.shell.qt_loading import stop_watching_imports
    from embryogui.shell.theme import load_fonts

    stop_watching_imports()
    application = QApplication([])
    load_fonts(application)
    return application


def _draw(block: dict[str, Any]) -> str:
    _application()
    from embryogui.report.blocks import Figure
    from embryogui.shell.svg import figure_svg

    return figure_svg(Figure.model_validate(block))


def _files(form: str, item: dict[str, Any]) -> list[bytes]:
    for block in item["blocks"]:
        if block["kind"] == "figure":
            block["svg"] = _draw(block)
            del block["data"]
    return typeset(item, form)


def main() -> None:
    request = json.load(sys.stdin.buffer)
    answers, sys.stdout = sys.stdout, sys.stderr
    # Qt swallows an exception raised while painting, which would leave a figure half drawn.
    faults: list[BaseException] = []
    sys.excepthook = lambda kind, error, trace: faults.append(error)
    answer: dict[str, Any]
    try:
        files = [file for item in request["items"] for file in _files(request["form"], item)]
        if faults:
            raise InputError(f"A figure could not be drawn. {describe(faults[0])}")
        answer = {"files": [base64.b64encode(file).decode() for file in files]}
    except ImportError as error:
        answer = {"error": f"Figures need Qt, which cannot start here: {error}. Run start.py to install it."}
    except Exception as error:
        answer = {"error": describe(error)}
    json.dump(answer, answers)
    answers.flush()
    # Taking Qt's objects apart one by one only costs time.
    os._exit(0)


if __name__ == "__main__":
    main()
