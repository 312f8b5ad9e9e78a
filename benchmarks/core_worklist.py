"""Time the worklist and the indicators in the window, with 20 and with 20,000 simulated cases.

    xvfb-run python benchmarks/core_worklist.py

The project is encrypted. Each case has six embryos and one stored result. Twenty are unfinished in either project;
the others' stored states are set to “issued”, as signing them all would take hours.
"""

import datetime
import random
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from PySide6.QtWidgets import QApplication

from embryogui.analysis.registry import Registry
from embryogui.laboratory.worklist import Worklist
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.store import Project
from embryogui.window.start import Window, make_application
from support import PLUGINS, analysed, dictate, make_case

SECRET = "correct horse"
UNFINISHED = 20
STATUSES = {"euploid": 45, "aneuploid": 40, "mosaic": 12, "no_result": 3}


def simulated_case(number, count, chance):
    """Spread over ten years, or over one where there are few."""
    day = datetime.date.today() - datetime.timedelta(days=number * (3650 if count > 1000 else 365) // count)
    case = make_case(f"C-{number:05}", embryos=6, patient=f"Simulated {chance.getrandbits(32):x}")
    case = case.with_person(
        case.couple[0].replace(birth_date=day.replace(day=1, year=day.year - chance.randint(30, 43)))
    )
    biopsy = {"date": day, "operator": f"Operator {chance.choice('ABCDE')}"}
    embryos = [each.replace(biopsies=[biopsy | {"tube": f"T{number}-{each.name}"}]) for each in case.embryos]
    case = case.with_cycle(case.cycles[0].replace(embryos=embryos)).replace(opened=day, simulated=True)
    return dictate(case, "ploidy", *chance.choices(list(STATUSES), list(STATUSES.values()), k=6))


def prepare(path, count):
    chance = random.Random(1)
    with Project.create(path, SECRET) as project:
        workspace = Workspace(project, Registry(PLUGINS))
        with project.together():
            for number in range(count):
                analysed(workspace, simulated_case(number, count, chance))
        worklist, start, writes = Worklist(workspace), time.process_time(), 0
        while worklist.check_some(Progress()):
            writes += 1
        print(
            f"{count} cases: all states took {time.process_time() - start:.1f} s of CPU, in {writes} writes"
        )
        sql = "UPDATE worklist SET state = 'issued' WHERE case_id IN (SELECT id FROM cases WHERE code >= ?)"
        project.database.rows(sql, f"C-{UNFINISHED:05}")


def timed(window, action, with_jobs=False):
    """Until it is painted, by the clock and by this thread's CPU."""
    wall, cpu = time.perf_counter(), time.thread_time()
    action()
    QApplication.processEvents()
    taken = time.perf_counter() - wall, time.thread_time() - cpu
    while window.runner.jobs.active:
        QApplication.processEvents()
        time.sleep(0.002)
    return (time.perf_counter() - wall, taken[1]) if with_jobs else taken


def report(what, times):
    wall, cpu = (1000 * statistics.median(each) for each in zip(*times, strict=True))
    print(f"  {what}: {wall:.0f} ms ({cpu:.0f} ms of the window's CPU)", flush=True)


def measure(window, path):
    opening = []
    for _ in range(5):
        window.close_project()
        workspace = Workspace(Project.open(path, SECRET), Registry(PLUGINS))
        opening.append(timed(window, partial(window.show_project, workspace)))
    report("open", opening)
    tabs = window.page.tabs
    page = tabs.panel
    report("filter", [timed(window, each.click) for each in page.filters.values()])
    report(
        "filter to issued",
        [timed(window, page.filters[title].click) for title in ("Alert", "Issued") * 5][1::2],
    )
    page.filters["All"].click()
    report("search for one", [timed(window, partial(page.search.setText, f"c-0001{n}")) for n in range(10)])
    report(
        "search that all match",
        [timed(window, partial(page.search.setText, "simulated"[:n])) for n in range(1, 9)],
    )
    timed(window, partial(tabs.show_tab, "Indicators"))
    for months in (12, 0):
        tabs.panel.period.set_value(months)
        report(
            f"indicators, {months or 'all'} months",
            [timed(window, tabs.panel.refresh, True) for _ in range(3)],
        )


def main(folder):
    application = make_application()
    window = Window()
    window.show()
    for count in (20, 20_000):
        if not (path := folder / f"{count}.embryo").exists():
            prepare(path, count)
        measure(window, path)
    window.close()
    application.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
