"""The window's start, its longest stall during jobs, cancelling, and projects of 20 and 2,000 cases.

Run it with a display, or under ``xvfb-run``.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHOWN = "\nwindow.show(); application.processEvents(); window.repaint(); import os; os._exit(0)"
BARE = (
    "from PySide6.QtWidgets import *; application = QApplication([]); "
    "window = QMainWindow(); window.resize(1366, 768)"
)
OURS = "import embryogui.cli; from embryogui.window.start import *; application = make_application(); window = Window()"
PASSPHRASE = "benchmark"


def start_times():
    seconds = {BARE: [], OURS: []}
    for _ in range(15):
        for code, times in seconds.items():
            begun = time.perf_counter()
            subprocess.run([sys.executable, "-c", code + SHOWN], check=True)
            times.append(time.perf_counter() - begun)
    bare, ours = map(statistics.median, seconds.values())
    print(f"Window shown: {ours:.3f} s; a bare one: {bare:.3f} s; ratio {ours / bare:.2f}")


def timed(window, action):
    """Seconds until every job has ended, and the longest gap in the event loop meanwhile."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, ticks = QEventLoop(), [time.perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) > 3 and not window.runner.jobs.active:
            loop.quit()

    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1] - ticks[0], max(b - a for a, b in zip(ticks, ticks[1:], strict=False))  # noqa: RUF007


def show(title, times):
    print(f"{title}: {times[0]:.3f} s, longest stall {1000 * times[1]:.0f} ms", flush=True)


def jobs(window, folder):
    from embryogui.analysis.registry import Registry
    from embryogui.laboratory.demo import make_demo
    from embryogui.laboratory.reports.exports import export_report
    from embryogui.progress import Progress

    page = window.show_project(make_demo(folder / "demo.embryo", PASSPHRASE, Registry(), Progress()))
    state = page.state
    timed(window, lambda: state.show_case(state.project.cases()[0].id))
    show("Run all, the first time", timed(window, page.run_all))
    for name, standing in state.standings.items():
        if standing.inputs:
            show(f"Run {name} again", timed(window, lambda name=name: state.run(name)))
    state.run("linkage")
    time.sleep(0.1)
    show("Cancel linkage", timed(window, window.runner.jobs.active[-1].cancel))
    case_id, pdf = state.case.id, folder / "demo.pdf"
    show(
        "Export the PDF",
        timed(
            window,
            lambda: window.runner.submit("PDF", lambda p: export_report(state.workspace, case_id, pdf, p)),
        ),
    )
    return state.project, state.case


def sizes(window, folder, source, case):
    """Copies of the demo case. The newest 20 have its results too; the rest keep their small records only."""
    from embryogui.analysis.registry import Registry
    from embryogui.laboratory.worklist import Worklist
    from embryogui.laboratory.workspace import Workspace
    from embryogui.progress import Progress
    from embryogui.project.store import Project

    results = source.database.rows("SELECT analysis, record, inputs, result FROM results")
    for count in (20, 2000):
        with (
            Project.create(path := folder / f"{count}.embryo", PASSPHRASE) as project,
            project.database.transaction(),
        ):
            for number in range(count):
                # One sample belongs to one case, and a file is known by its checksum.
                files = [file.replace(sha256=f"{number}-{file.sha256}") for file in case.files]
                project.save_case(
                    case.replace(id=f"c{number}", code=f"C-{number:04}", files=files), "Created"
                )
                for row in results:
                    project.database.rows(
                        "INSERT INTO results VALUES (?,?,?,?,?)",
                        f"c{number}",
                        *row[:3],
                        row[3] if number < 20 else row[3][:20_000],
                    )
            # A laboratory's cases have their places in the worklist already.
            worklist = Worklist(Workspace(project, Registry()))
            while worklist.check_some(Progress()):
                pass
        window.close_project()
        opening = timed(
            window,
            lambda path=path: window.show_project(Workspace(Project.open(path, PASSPHRASE), Registry())),
        )[0]
        page = window.page
        searching = statistics.median(
            timed(window, lambda text=f"c-00{n:02}", page=page: page.cases.search.setText(text))[0]
            for n in range(10)
        )
        switching = statistics.median(
            timed(window, lambda n=n, page=page: page.state.show_case(f"c{n}"))[0] for n in range(10)
        )
        times = ", ".join(
            f"{what} {1000 * s:.0f} ms"
            for what, s in (("open", opening), ("search", searching), ("switch", switching))
        )
        print(f"{count} cases ({path.stat().st_size / 1e6:.0f} MB): {times}", flush=True)


def main():
    start_times()
    from embryogui.window.start import Window, make_application

    application = make_application()
    window = Window()
    window.show()
    with tempfile.TemporaryDirectory() as folder:
        sizes(window, Path(folder), *jobs(window, Path(folder)))
        window.close()
    application.quit()


if __name__ == "__main__":
    main()
