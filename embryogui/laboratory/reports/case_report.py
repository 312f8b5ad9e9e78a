"""A cycle's report: the clinical report, the patients' page, and an annex of the evidence."""

from __future__ import annotations

import datetime
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from embryogui.analysis.results import ResultRecord
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.laboratory.reports.interpretation import interpretation
from embryogui.laboratory.reports.letterhead import letterhead
from embryogui.laboratory.reports.patients_page import patients_page
from embryogui.laboratory.reports.patients_wording import wording_in
from embryogui.laboratory.reports.result import collected, result
from embryogui.laboratory.reports.samples_section import printed_name, samples_section
from embryogui.laboratory.signatures.alerts import Issued, printed_changes
from embryogui.laboratory.signatures.issues import Issue, Review, issues, latest_of, reported_cycles
from embryogui.laboratory.verdict.overview import Overview
from embryogui.laboratory.verdict.verdicts import Verdicts
from embryogui.laboratory.workspace import Workspace
from embryogui.logs import describe
from embryogui.progress import Progress
from embryogui.project.signed_reports import stored_review
from embryogui.report.blocks import Block, Bullets, Facts, Heading, PageBreak, Paragraph, Table
from embryogui.report.document import NOT_A_DEVICE, Report

TITLE = "Preimplantation genetic testing report"
PATIENTS_PAGE, ANNEX, APPENDIX = "couple summary", "annex", "appendix"
_ANNEX_NOTE = "Annex: the evidence, as each analysis found it. The clinical report has the results to act on."
RESEARCH = (
    "Research only. This section is not a clinical result and plays no part in an embryo's suitability."
)


def annex_sections(case: Case, standings: Mapping[str, Standing]) -> dict[str, str]:
    """The titles of those that a user may pick, by name."""
    found = {
        name: standing.record.title
        for name, standing in standings.items()
        if standing.record and standing.record.is_shown_in(case)
    }
    return found | {APPENDIX: "Inputs, settings and versions"}


class _Section(NamedTuple):
    """An analysis's part of the clinical report, and its part of the annex."""

    method: list[Block]
    evidence: list[Block]

    @classmethod
    def of(cls, title: str, blocks: Sequence[Block]) -> _Section:
        section, clinical = cls([], []), False
        for block in blocks:
            if isinstance(block, Heading):
                clinical = block.clinical
                if clinical:
                    block = Heading(text=f"{title}: {block.text[0].lower()}{block.text[1:]}")
            (section.method if clinical else section.evidence).append(block)
        return section


class CaseReport:
    """The report of one cycle: by default the latest that has embryos, or else the work-up.

    ``clinical`` and ``attached`` are the content that signers vouch for; signatures go between them. ``amends`` is the
    cycle's latest signed version.
    """

    def __init__(
        self, workspace: Workspace, case: Case, progress: Progress, cycle_id: str | None = None
    ) -> None:
        workspace.check_files(case, progress.part(0, 0))
        self.case, self._workspace = case, workspace
        self._signed = issues(workspace.project, case.id)
        named = (cycle for cycle in case.cycles if cycle.id == cycle_id)
        self.cycle = next(named, reported_cycles(case, self._signed)[-1])
        self.cycle_id = self.cycle.id if self.cycle else None
        self.amends = latest_of(self.cycle, self._signed)
        self._stored_review = stored_review(workspace.project, case.id, self.cycle_id)
        self.verdicts = workspace.verdicts(case).once_signed()
        self.settings, self._standings = self.verdicts.settings, self.verdicts.standings
        others = [embryo.id for cycle in case.cycles if cycle != self.cycle for embryo in cycle.embryos]
        self._disclosure = self.settings.for_couple(case.consent).replace(other_embryos=others)
        analyses = workspace.registry.analyses
        offered = annex_sections(case, self._standings)
        self._records = {
            name: record
            for name in sorted(
                self._standings, key=lambda name: analyses[name].order if name in analyses else 999
            )
            if name in offered and (record := self._standings[name].record)
        }
        self.out_of_date = [
            r.title for name, r in self._records.items() if self._standings[name].state != "current"
        ]
        self.failed: list[str] = []
        self._settings_used: dict[str, list[tuple[str, str]]] = {}
        self._sections: dict[str, _Section] = {}
        for index, (name, record) in enumerate(self._records.items()):
            progress.step(index / len(self._records), record.title)
            self._sections[name] = self._section(name, record)
        # A transfer that follows a report leaves it as it was signed, but an amendment must tell of it.
        as_signed = self.amends.issued.case if self.amends else case
        self._compose(as_signed)
        if (
            self.amends
            and _fates(as_signed) != _fates(case)
            and self._checksum() != self.amends.review.content
        ):
            self._compose(case)

    def _compose(self, fates_of: Case) -> None:
        self.overview = Overview(self.verdicts, self._disclosure, fates_of)
        self.clinical = list(self._clinical())
        self._annex_blocks = list(self._annex())
        self.attached = self._attached()

    @property
    def subject(self) -> str:
        return self.cycle.name if self.cycle else "the work-up"

    def _clinical(self) -> Iterator[Block]:
        registry = self._workspace.registry
        yield from result(self.overview, self.cycle, self.out_of_date, registry)
        if not self.overview.embryos:
            # A work-up has no other result than its sections.
            yield from self._evidence(research=False)
        yield from interpretation(self.overview, self.cycle or self.case.cycles[-1], registry)
        yield Heading(text="Samples", level=1)
        yield from samples_section(self.overview)
        if methods := [block for section in self._sections.values() for block in section.method]:
            yield Heading(text="Method and limits", level=1)
            yield from methods
        yield Paragraph(text=NOT_A_DEVICE, tone="muted")

    def _attached(self, notices: Sequence[str] = ()) -> list[Block]:
        if PATIENTS_PAGE in self.case.left_out or not self.overview.embryos:
            return self._annex_blocks
        wording = wording_in(self.case.language, self.settings, self._workspace.registry)
        return [*patients_page(self.overview, wording, notices), *self._annex_blocks]

    def _annex(self) -> Iterator[Block]:
        left_out = self.case.left_out
        if ANNEX in left_out:
            return
        annex = list(self._evidence(research=False)) if self.overview.embryos else []
        annex += self._evidence(research=True)
        if APPENDIX not in left_out:
            annex += self._appendix()
        if annex:
            yield PageBreak(part="Annex")
            yield Paragraph(text=_ANNEX_NOTE, tone="info")
            yield from annex

    def _evidence(self, *, research: bool) -> Iterator[Block]:
        for name, record in self._records.items():
            blocks = self._sections[name].evidence
            if blocks and record.research == research and name not in self.case.left_out:
                yield Heading(text=record.title, level=1)
                yield from self._cautions(name, record)
                yield from blocks

    def _cautions(self, name: str, record: ResultRecord) -> Iterator[Block]:
        if record.title in self.out_of_date:
            yield Paragraph(
                text="Out of date: an input or the method has changed. Do not act on it.", tone="caution"
            )
        if record.research:
            yield Paragraph(text=RESEARCH, tone="info")
        if caveat := self.verdicts.caveat(name, self._disclosure):
            yield Paragraph(text=caveat, tone="caution")

    def _section(self, name: str, record: ResultRecord) -> _Section:
        analysis = self._workspace.registry.analyses.get(name)
        if analysis is None:
            return _Section([], [Paragraph(text=str(self._standings[name].obstacle), tone="caution")])
        try:
            inputs, found = self._workspace.load(self.case.id, name)
            self._settings_used[name] = list(analysis.settings_used(inputs))
            blocks = list(analysis.report(inputs, found, self._disclosure))
        except InputError:
            raise
        except Exception as error:
            self.failed.append(record.title)
            failure = Paragraph(text=f"This section could not be made. {describe(error)}", tone="bad")
            return _Section([Heading(text=record.title), failure], [])
        return _Section([], blocks) if record.research else _Section.of(record.title, blocks)

    def _appendix(self) -> Iterator[Block]:
        yield Heading(text="Inputs, settings and versions", level=1)
        files = {file.sha256: file for record in self._records.values() for file in record.files}
        own = {sample.file for sample in self.case.samples if self._disclosure.covers(sample.subject)}
        of_other_cycles = {sample.file for sample in self.case.samples} - own
        files = {checksum: file for checksum, file in files.items() if file.id not in of_other_cycles}
        if files:
            yield Table(
                columns=["Input file", "Bytes", "SHA-256"],
                rows=[
                    [printed_name(file, self.overview), *_size_and_checksum(file)] for file in files.values()
                ],
                widths=[2.9, 1.5, 8],
            )
        rows = [
            [
                record.title,
                f"{record.made:%Y-%m-%d %H:%M} by {record.made_by}",
                record.software,
                "; ".join(f"{label}: {value}" for label, value in self._settings_used.get(name, ())),
            ]
            for name, record in self._records.items()
        ]
        if rows:
            yield Table(
                columns=["Analysis", "Run", "Software", "Settings"], rows=rows, widths=[2.9, 2.2, 2.8, 6]
            )

    @cached_property
    def checksum(self) -> str:
        """Of everything that is signed for, including what consent keeps out of the report."""
        return self._checksum()

    def _checksum(self) -> str:
        frame = letterhead(TITLE, [*self.clinical, *self.attached], self.settings, self.case)
        printed = frame.model_dump(mode="json", exclude={"dates", "software"})
        results = [record.fingerprint for record in self._records.values()]
        answers = [doubt.answer.model_dump(mode="json") for doubt in self.overview.doubts if doubt.answer]
        improvements = [each.id for each in self.overview.improvements]
        # In pieces, as one call for a large annex would keep the window's thread waiting.
        pieces = json.JSONEncoder(sort_keys=True).iterencode([printed, results, answers, improvements])
        return hashlib.sha256("".join(pieces).encode()).hexdigest()

    @cached_property
    def issue(self) -> Issue | None:
        """The latest signed version, if it says just what this report does."""
        return self.amends if self.amends and self.amends.review.content == self.checksum else None

    @cached_property
    def review(self) -> Review | None:
        """The reviewer's signature, unless the content has changed since."""
        review = Review.model_validate_json(self._stored_review) if self._stored_review else None
        return review if review and review.content == self.checksum else None

    @property
    def issue_in_force(self) -> Issue | None:
        """The signed version to hand out: one whose every statement holds, whatever else has changed since.

        Nobody knows that of a result that is out of date, unless it is so for a later cycle's sake.
        """
        if self.issue or not self.amends:
            return self.issue
        case, said = self.case, self._said(self.amends)
        other_sections = _choices(case) != _choices(said.case)
        if self.cycle in (None, case.cycles[-1]) and (self.out_of_date or other_sections):
            return None
        if said.changes(self.verdicts) or said.lacks_data_of(case, self.cycle):
            return None
        return self.amends

    def _said(self, issue: Issue) -> Issued:
        return issue.issued.of_cycle(self.cycle.id) if self.cycle else issue.issued

    @cached_property
    def changes(self) -> list[str]:
        """How it differs from the version that it amends, as far as that may be printed."""
        if self.amends is None:
            return []
        said = self._said(self.amends)
        lines = printed_changes(said.changes(self.verdicts), self._disclosure)
        if added := said.added_embryos(self.cycle):
            lines.append(f"Added: {', '.join(added)}.")
        return lines or ["No result or verdict has changed."]

    def is_current(self) -> bool:
        """Whether the project still holds what this report was made from."""
        project = self._workspace.project
        now = self._workspace.verdicts(project.case(self.case.id))

        def made_from(verdicts: Verdicts) -> object:
            results = [(each.record, each.state) for each in verdicts.standings.values()]
            return verdicts.case, verdicts.settings, results, verdicts.doubts

        return (
            made_from(now) == made_from(self.verdicts)
            and stored_review(project, self.case.id, self.cycle_id) == self._stored_review
            and issues(project, self.case.id) == self._signed
        )

    def printed(self, issue: Issue | None = None) -> Report:
        """As this signed version, or else as a draft."""
        review = issue.review if issue else self.review
        amendment = list(self._amendment(review, issue))
        notices = ["draft"] if issue is None else ["amended"] if amendment else []
        blocks = [*amendment, *self.clinical, self._signatures(review, issue), *self._attached(notices)]
        title = f"Amended {TITLE.lower()}" if amendment else TITLE
        date = f"Issued {issue.authoriser.at:%Y-%m-%d}" if issue else f"Draft of {datetime.date.today()}"
        status = f"Signed, version {issue.version}" if issue else "Draft: not signed, not for clinical use"
        return letterhead(title, blocks, self.settings, self.case).replace(
            part="Clinical report",
            draft=issue is None,
            status=f"{self.cycle.name}  ·  {status}" if self.cycle else status,
            dates=f"Collected: {collected(self.cycle)}  ·  {date}",
        )

    def _amendment(self, review: Review | None, issue: Issue | None) -> Iterator[Block]:
        replaced = issue.version - 1 if issue else self.amends.version if self.amends else 0
        if replaced:
            reason = review.amendment if review and not review.amendment_withheld else ""
            yield Paragraph(text=f"Replaces version {replaced}. {reason}".strip(), tone="caution")
            yield Bullets(items=review.changes if review else self.changes)

    def _signatures(self, review: Review | None, issue: Issue | None) -> Facts:
        facts = [("Reviewed by", review.reviewer.label if review else "Not signed")]
        if review and review.confirmed:
            facts.append(("The reviewer confirmed", "\n".join(review.confirmed)))
        facts.append(("Authorised by", issue.authoriser.label if issue else "Not signed"))
        return Facts(items=facts, closing=True)


def _fates(case: Case) -> dict[str, str]:
    return {embryo.id: embryo.fate for embryo in case.embryos if embryo.fate != "stored"}


def _choices(case: Case) -> object:
    return case.left_out, case.research, case.language


def _size_and_checksum(file: DataFile) -> tuple[str, str]:
    """Both depend on what the file holds in a gene that is not to be read."""
    return ("Withheld", "Withheld") if file.unread else (f"{file.size:,}", file.sha256)
