"""How long each page takes to open, and its longest stall of the window: the demo, and cases ten times its size.

    xvfb-run python benchmarks/core_pages.py [LEAST_MS]

Only the pages with a stall of LEAST_MS or more are listed. “CPU” is the window's own thread's share of that stall.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QTabWidget

from embryogui.analysis.input_files import with_checksum
from embryogui.analysis.registry import Registry
from embryogui.laboratory import demo
from embryogui.laboratory.runs.example import write_example
from embryogui.progress import Progress
from embryogui.shell.widgets import Dialog
from embryogui.window.start import Window, make_application

LEAST_MS = float(sys.argv[1]) if len(sys.argv) > 1 else 50
PASSPHRASE = "benchmark"


def measure(window, title, action):
    """Until every job has ended, and the window has then had 50 turns for what it draws piece by piece."""
    loop, ticks, idle = QEventLoop(), [(time.perf_counter(), time.thread_time())], []
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))
        idle.append(not window.runner.jobs.active)
        if len(idle) > 50 and all(idle[-50:]):
            loop.quit()

    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    gaps = [(b[0] - a[0], b[1] - a[1]) for a, b in zip(ticks, ticks[1:], strict=False)]  # noqa: RUF007
    stall, cpu = (1000 * max(each) for each in zip(*gaps, strict=True))
    if stall >= LEAST_MS:
        print(f"| {title} | {ticks[-1][0] - ticks[0][0]:.2f} | {stall:.0f} | {cpu:.0f} |", flush=True)
    return stall


def every_page(window, name):
    tabs, stalls = window.page.tabs, []
    for title in tabs.titles:
        stalls.append(measure(window, f"{name}, {title}", lambda title=title: tabs.show_tab(title)))
        if title == "Runs":
            stalls.append(measure(window, f"{name}, a run", lambda: tabs.panel.list.opened.emit(0, 0)))
        if case := window.page.state.case:
            last = case.embryos[-1].id
            stalls.append(
                measure(window, f"{name}, {title}, an embryo", lambda to=last: tabs.panel.reveal(to))
            )
        for inner in [each for each in tabs.panel.findChildren(QTabWidget) if each.isVisible()]:
            for place in range(1, inner.count()):
                page = f"{name}, {title}, {inner.tabText(place)}"
                stalls.append(measure(window, page, lambda bar=inner, to=place: bar.setCurrentIndex(to)))
    return stalls


def large_case(folder, code, embryos, times_the_snps=1):
    """With genotypes and read depth."""
    from embryogui.analysis.input_files import identify
    from embryogui.case import Assignment, Case, assign
    from embryogui.depth import Biopsy, simulate_run
    from embryogui.inheritance import simulate_family
    from embryogui_plugins.linkage import examples

    family = simulate_family(
        replace(examples._DEMO, embryos=embryos, spacing=examples._DEMO.spacing // times_the_snps), 28
    )
    family.write_vcf(vcf := folder / f"{code}.vcf.gz")
    case = examples.with_family(Case.for_couple(code), family, identify(vcf), gene="CFTR")
    simulate_run([Biopsy(each.name) for each in case.embryos], 1, "GRCh38").write(
        table := folder / f"{code}.tsv"
    )
    counts = identify(table, Registry())
    case = assign(case, [Assignment(counts, each.name, "embryo", each.name) for each in case.embryos])
    return case.replace(files=tuple(map(with_checksum, case.files)))


def give_passphrase(window):
    dialog = window.findChild(Dialog)
    dialog.findChild(QLineEdit).setText(PASSPHRASE)
    dialog.ok.click()


def main(folder):
    workspace = demo.make_demo(folder / "demo.embryo", PASSPHRASE, Registry(), Progress())
    demo.write_example = lambda place: write_example(place, 240, 50)
    demo.add_demo_run(workspace, Progress())
    for case in (large_case(folder, "LARGE", 80), large_case(folder, "DENSE", 30, times_the_snps=10)):
        workspace.project.save_case(case, "Created")
    workspace.project.close()
    application, window = make_application(), Window()
    window.resize(1366, 768)
    window.show()
    print("| Page | Ready after, s | Longest stall, ms | CPU, ms |\n|---|---|---|---|")
    stalls = [
        measure(window, "Choosing the project", lambda: window.opener.open(workspace.project.path)),
        measure(window, "Opening the project", lambda: give_passphrase(window)),
    ]
    stalls += every_page(window, "Home")
    state = window.page.state
    for code in ("DEMO-1", "DEMO-SR", "DEMO-HLA", "DEMO-EX", "LARGE", "DENSE"):
        window.page.tabs.show_tab("Overview" if state.case else "Worklist")
        case_id = state.project.id_of(code)
        stalls.append(measure(window, f"{code}, opening", lambda case_id=case_id: state.show_case(case_id)))
        stalls.append(measure(window, f"{code}, Run all", window.page.run_all))
        stalls += every_page(window, code)
    print(f"{len(stalls)} steps; the longest stall is {max(stalls):.0f} ms.")
    window.close()
    application.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
