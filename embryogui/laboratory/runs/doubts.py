"""A run's doubts, which are answered once for all its cases."""

from __future__ import annotations

import hashlib
import re
from dataclasses import replace

from embryogui.analysis.runs import Run
from embryogui.case.answers import Answer
from embryogui.case.case import Case
from embryogui.case.findings import PLOIDY_TEST
from embryogui.case.messages import Message, MessageKind
from embryogui.case.samples import GENOTYPE_KINDS
from embryogui.case.tubes import tubes_of
from embryogui.errors import InputError
from embryogui.laboratory.verdict.doubts import Question
from embryogui.project import runs
from embryogui.project.store import Project, Stale
from embryogui.tables import key

# A shorter one, such as “12” or “An”, is as likely to mean something else.
_SHORTEST_TELLING_WORD = 3

NOT_ANALYSED = MessageKind(
    "run_not_analysed",
    "Run not analysed",
    "The run has not been analysed, so its controls have not been checked.",
    "doubt",
    shared=True,
)


def doubts_of(head: runs.RunHead) -> list[Question]:
    """Not yet about any embryo."""
    analysed = head.review.analysed
    answers = {answer.id: answer for answer in head.review.answers}
    found = []
    for message in analysed.doubts if analysed else [NOT_ANALYSED()]:
        identity = _identity(head, message)
        name = analysed.analysis if analysed else ""
        found.append(Question(identity, message, name, frozenset(), (), answers.get(identity), head.id))
    return found


def run_questions(project: Project, case: Case) -> list[Question]:
    """The doubts of the case's runs, each about the embryos that have a sample in that run."""
    found = []
    for head, files in runs.holding(project.database, case.files):
        ids = {file.id for file in files}
        tubes = [tube for tube in tubes_of(case) if any(sample.file in ids for sample in tube.samples)]
        subjects = {tube.subject for tube in tubes}
        tests = {PLOIDY_TEST, *(indication.id for indication in case.indications)}
        if any(file.kind in GENOTYPE_KINDS for file in files):
            tests |= {condition.id for condition in case.conditions}
            # The family's genotypes bear on every embryo.
            if not all(tube.of_embryo for tube in tubes):
                subjects = {embryo.id for embryo in case.embryos}
        if embryos := tuple(embryo.id for embryo in case.embryos if embryo.id in subjects):
            found += [replace(doubt, tests=frozenset(tests), embryos=embryos) for doubt in doubts_of(head)]
    return found


def answer_for_run(project: Project, run_id: str, answer: Answer, before: Answer | None = None) -> None:
    """The answer stays with the run, and each of its cases' histories tells of it. ``before`` is the answer that
    the person was shown."""
    project.require("reviewer", "answer a run's doubt")
    database = project.database
    with project.together():
        head = runs.head(database, run_id)
        if head.review.analysed is None:
            raise InputError(f"Analyse the run {head.code} first.")
        if all(doubt.id != answer.id for doubt in doubts_of(head)):
            raise InputError(f"The run {head.code} no longer has this doubt. Look at it again.")
        for stored in head.review.answers:
            if stored.id == answer.id and stored != before:
                raise Stale(
                    f"{stored.by} has answered this doubt meanwhile, so your answer was not saved. "
                    "Close this, and read theirs."
                )
        run = runs.load(database, run_id)
        _check_names_nobody(run, answer.reason)
        decision = "accepted" if answer.accepted else "overruled"
        action = f"{answer.by} {decision} the doubt “{answer.name}” of the run {head.code}"
        with project.writing(action, None, answer.reason):
            others = [each for each in head.review.answers if each.id != answer.id]
            runs.save_review(database, run_id, head.review.replace(answers=[*others, answer]))
        for case_id in runs.case_ids(database, run):
            with project.writing(action, case_id, answer.reason):
                pass


def _check_names_nobody(run: Run, reason: str) -> None:
    said = {key(word) for word in (*reason.split(), *re.findall(r"\w+", reason))}
    for sample in run.samples:
        ids = [sample.cells.get(column, "") for column in ("sample", "case", "tube", "patient_id")]
        names = re.findall(
            r"\w+", " ".join(sample.cells.get(column, "") for column in ("patient", "partner"))
        )
        for word in (*ids, *names) if sample.case else ():
            if len(key(word)) >= _SHORTEST_TELLING_WORD and key(word) in said:
                raise InputError(
                    f"Every report of the run prints this reason, and “{word}” is one couple's name, case, "
                    "sample or tube. Word it without that."
                )


def _identity(head: runs.RunHead, message: Message) -> str:
    content = f"{head.basis}\n{message.model_dump_json(context='fingerprint')}"
    return hashlib.sha256(content.encode()).hexdigest()[:24]
