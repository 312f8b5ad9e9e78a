"""One case's share of its runs: erasing it from them, and copying it to another project without the others'."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from embryogui.analysis.runs import CONTROLS, Run, RunSample
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.project import runs
from embryogui.project.database import Database


class Share(NamedTuple):
    """A run with one case's samples and the controls alone. ``calls`` are their rows of ``run_results``."""

    run: Run
    review: runs.Review
    calls: Sequence[Any]


def erase_from_runs(database: Database, case_id: str) -> None:
    """A sample that another case has too keeps its name and its call, but not this case's row of the sheet."""
    for run in _runs_of(database, case_id):
        gone = []
        for number, holders in enumerate(runs.holders_by_sample(database, run)):
            having = {holder.case_id for holder in holders} or {run.samples[number].case}
            if having == {case_id}:
                gone.append(number)
                database.rows("DELETE FROM run_results WHERE run_id = ? AND sample = ?", run.id, number)
        runs.save(database, _without_samples(_without_cases(run, {case_id}), gone))


def shares_of(database: Database, case_id: str) -> list[Share]:
    shares = []
    for run in _runs_of(database, case_id):
        others = {
            number
            for number, holders in enumerate(runs.holders_by_sample(database, run))
            if run.samples[number].role not in CONTROLS and all(each.case_id != case_id for each in holders)
        }
        own = _without_samples(_without_cases(run, run.additions.keys() - {case_id}), others)
        rows = database.rows("SELECT * FROM run_results WHERE run_id = ?", run.id)
        calls = [row for row in rows if row[2] not in others]
        shares.append(Share(own, runs.head(database, run.id).review, calls))
    return shares


def receive(database: Database, share: Share) -> None:
    """Where another case of the same run has come before, it joins that one."""
    run, review = share.run, share.review
    rivals = [head for head, _ in runs.holding(database, run.files_at_hand)]
    for run_id in (run.id, runs.id_of(database, run.code)):
        if run_id and runs.exists(database, run_id):
            rivals.append(runs.head(database, run_id))
    if any((head.id, head.basis) != (run.id, run.basis) for head in rivals):
        raise InputError(
            f"{database.path.name} has another run with the ID or the files of this case's run {run.code}."
        )
    if rivals:
        run, review = _joined(runs.load(database, run.id), run), _joined_review(rivals[0].review, review, run)
    runs.save(database, run)
    runs.save_review(database, run.id, review)
    for row in share.calls:
        database.rows("INSERT OR IGNORE INTO run_results VALUES (?,?,?,?)", *row)


def _joined(one: Run, other: Run) -> Run:
    samples = [a if a.name else b for a, b in zip(one.samples, other.samples, strict=True)]
    files = [a if a.path else b for a, b in zip(one.files, other.files, strict=True)]
    return _without_samples(
        one.replace(samples=samples, files=files, additions=one.additions | other.additions), ()
    )


def _joined_review(there: runs.Review, coming: runs.Review, run: Run) -> runs.Review:
    """Neither project's answer may quietly take the place of the other's."""
    if {(a.id, a.accepted) for a in there.answers} != {(a.id, a.accepted) for a in coming.answers}:
        raise InputError(
            f"The two projects have different answers to the doubts of the run {run.code}. Give the same in both."
        )
    return there if there.analysed else coming


def _runs_of(database: Database, case_id: str) -> list[Run]:
    sql = (
        "SELECT run_id FROM run_cases WHERE case_id = ?1 UNION "
        "SELECT run_id FROM run_files JOIN samples ON sha256 = file WHERE case_id = ?1"
    )
    return [runs.load(database, run_id) for (run_id,) in database.rows(sql, case_id)]


def _without_cases(run: Run, case_ids: Collection[str]) -> Run:
    """Without their rows of the sheet."""
    return run.replace(
        samples=[each.replace(case="", cells={}) if each.case in case_ids else each for each in run.samples],
        additions={case_id: added for case_id, added in run.additions.items() if case_id not in case_ids},
    )


def _without_samples(run: Run, numbers: Collection[int]) -> Run:
    """With nothing left of these samples but their places and roles, nor of a file that has no others."""
    samples = [
        RunSample(file=sample.file, role=sample.role) if number in numbers else sample
        for number, sample in enumerate(run.samples)
    ]
    files = []
    for file in run.files:
        names = [sample.name for sample in samples if sample.file == file.id]
        nameless = DataFile(id=file.id, path="", kind=file.kind)
        files.append((file if any(names) else nameless).replace(samples=names))
    return run.replace(samples=samples, files=files)
