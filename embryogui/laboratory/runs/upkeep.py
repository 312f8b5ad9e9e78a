"""What is done to a run once it is in the project: analysing it with its cases, and finding its files again."""

from __future__ import annotations

from pathlib import Path

from embryogui.analysis.input_files import with_checksum
from embryogui.errors import InputError
from embryogui.laboratory.runs.calling import RunCalls
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.project.store import Project


def analyse_run(workspace: Workspace, run_id: str, progress: Progress) -> list[str]:
    """The run, and then whatever is due in each of its cases. Returns the cases' failures, in words."""
    project = workspace.project
    run = runs.load(project.database, run_id)
    RunCalls(project, workspace.registry).analyse(run, progress.part(0, 0.5))
    failures = []
    case_ids = runs.case_ids(project.database, run)
    for done, case_id in enumerate(case_ids):
        part = progress.part(0.5, 1).part(done / len(case_ids), (done + 1) / len(case_ids))
        for message in workspace.run_all(case_id, part).values():
            failures.append(f"Case {project.case(case_id).code}: {message}")
    return failures


def locate_files(project: Project, run_id: str, folder: Path, progress: Progress) -> None:
    """Look in a folder for the run's files, for its cases too. Only a matching checksum is accepted."""
    moved = {}
    for file in runs.load(project.database, run_id).files_at_hand:
        if (path := folder / file.name).is_file():
            found = with_checksum(file.replace(path=str(path), modified_ns=0), progress)
            if found.sha256 == file.sha256:
                moved[file.sha256] = {"path": found.path, "modified_ns": found.modified_ns}
    if not moved:
        raise InputError(f"{folder} has none of the run's files as they were imported.")
    with project.together():
        run = runs.load(project.database, run_id)
        action = f"Located the files of the run {run.code}"
        with project.writing(action) as database:
            runs.save(database, run.replace(files=[f.replace(**moved.get(f.sha256, {})) for f in run.files]))
            for case in map(project.case, runs.case_ids(database, run)):
                files = [file.replace(**moved.get(file.sha256, {})) for file in case.files]
                project.save_case(case.replace(files=files), action, case)
