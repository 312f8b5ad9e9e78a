"""The demo project: a simulated case to which every plugin adds its inputs, any cases of their own, and a run."""

from __future__ import annotations

import datetime
from pathlib import Path

from embryogui.analysis.input_files import record_files, with_checksum
from embryogui.analysis.registry import Registry
from embryogui.analysis.runs import RunDetails
from embryogui.case.case import Case
from embryogui.case.people import Person
from embryogui.errors import InputError
from embryogui.laboratory.runs.checking import Request
from embryogui.laboratory.runs.example import write_example
from embryogui.laboratory.runs.importing import Plan
from embryogui.laboratory.runs.sheet import Sheet
from embryogui.laboratory.runs.upkeep import analyse_run
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.settings import LaboratorySettings
from embryogui.project.store import Project

CODE = "DEMO-1"


def demo_case(registry: Registry, project: Project, folder: Path, progress: Progress) -> Case:
    today = datetime.date.today()
    born = (datetime.date(today.year - 37, 3, 14), datetime.date(today.year - 39, 9, 2))
    case = Case.for_couple(
        CODE,
        Person(name="Simulated mother", sex="female", identifier="SIM-001", birth_date=born[0]),
        Person(name="Simulated father", sex="male", identifier="SIM-002", birth_date=born[1]),
    ).replace(simulated=True, requester="Simulated clinic")
    case = case.with_cycle(case.cycles[0].replace(retrieval_date=today - datetime.timedelta(days=19)))
    folder.mkdir(parents=True, exist_ok=True)
    for index, plugin in enumerate(registry.names):
        progress.step(index / len(registry.names), "Simulating the demo's family")
        case = registry.call(plugin, "demo", case=case, folder=folder, library=project) or case
    record = {"date": today - datetime.timedelta(days=14), "operator": "Operator A", "witness": "Witness B"}
    record |= {"sample_type": "trophectoderm", "received": today - datetime.timedelta(days=13)}
    for number, embryo in enumerate(case.embryos, 1):
        biopsies = [
            b.replace(tube=f"SIM-T{number:02}{chr(97 + i)}", **record) for i, b in enumerate(embryo.biopsies)
        ]
        case = case.with_embryo(embryo.replace(biopsies=biopsies, storage=f"Tank 1, cane 4, straw {number}"))
    return case


def _files_of(project: Project) -> Path:
    return Path(f"{project.path}.files").absolute()


def make_demo(path: Path, passphrase: str | None, registry: Registry, progress: Progress) -> Workspace:
    """A new project with the demo case, not yet analysed. Its simulated files go in a folder beside it."""
    project = Project.create(path, passphrase)
    try:
        project.save_settings(
            LaboratorySettings(
                name="Demonstration laboratory", address="Simulated data, for training only", residual_risk=1
            )
        )
        folder = _files_of(project)
        cases = [demo_case(registry, project, folder, progress)]
        for plugin in registry.names:
            cases += registry.call(plugin, "demo_cases", folder=folder) or ()
        for case in cases:
            project.save_case(
                case.replace(files=tuple(map(with_checksum, case.files))), "Created the demo case"
            )
    except BaseException:
        project.close()
        path.unlink()
        raise
    return Workspace(project, registry)


def analyse_demo(workspace: Workspace, progress: Progress) -> None:
    failures = workspace.run_all(str(workspace.project.id_of(CODE)), progress)
    if failures:
        raise InputError(" ".join(f"{name}: {message}" for name, message in failures.items()))


def add_demo_run(workspace: Workspace, progress: Progress) -> None:
    """Import and analyse a run of five couples, which leaves their reports to be reviewed."""
    project = workspace.project
    counts, sheet = write_example(_files_of(project))
    files, _ = record_files([counts], workspace.registry, (), progress.part(0, 0.1))
    details = RunDetails(code="SIM-RUN-1", kit_lot="Simulated", build="GRCh38")
    plan = Plan(workspace, Request(details, files, Sheet.read(sheet)))
    with project.together():
        run = plan.carry_out(progress.part(0.1, 0.2))
        for case in plan.cases:
            project.save_case(case.replace(simulated=True), "Marked as simulated", case)
    if failures := analyse_run(workspace, run.id, progress.part(0.2, 1)):
        raise InputError(" ".join(failures))
