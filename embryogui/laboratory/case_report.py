"""A case's one report: the overview, a section for each analysis, and how it was all made."""

from __future__ import annotations

import datetime
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from embryogui.analysis.results import ResultRecord
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.conditions import INHERITANCE_NAMES, Condition
from embryogui.case.people import Person
from embryogui.errors import InputError
from embryogui.laboratory.couple_summary import couple_summary
from embryogui.laboratory.decisions import decisions
from embryogui.laboratory.overview import as_table
from embryogui.laboratory.samples_section import printed_name, samples_section
from embryogui.laboratory.workspace import Workspace
from embryogui.logs import describe
from embryogui.progress import Progress
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Block, Facts, Heading, PageBreak, Paragraph, Table
from embryogui.report.document import NOT_A_DEVICE, Report

TITLE = "Preimplantation genetic testing report"
SUMMARY, APPENDIX = "couple summary", "appendix"
RESEARCH = (
    "Research only. This section is not a clinical result and plays no part in an embryo's suitability."
)
SIMULATED = "Simulated data. This case describes no real people or embryos."


def sections(case: Case, standings: Mapping[str, Standing]) -> dict[str, str]:
    """The titles of the sections that a user may pick, by name."""
    found = {
        name: standing.record.title
        for name, standing in standings.items()
        if standing.record and standing.record.is_shown_in(case)
    }
    return found | {SUMMARY: "Summary for the couple", APPENDIX: "Appendix: inputs, settings and versions"}


def letterhead(
    title: str, blocks: Sequence[Block], settings: LaboratorySettings, case: Case | None = None
) -> Report:
    """Any report on the laboratory's paper, with the case's identifiers on every page."""
    identity = "  ·  ".join([f"Case {case.code}", *map(identify, case.couple)]) if case else ""
    notice = [Paragraph(text=SIMULATED, tone="info")] if case and case.simulated else []
    return Report(
        title=title,
        blocks=[*notice, *blocks],
        identity=identity,
        laboratory=settings.name,
        laboratory_details="\n".join(
            filter(None, (settings.address, settings.contact, settings.accreditation))
        ),
        logo=settings.logo,
        paper=settings.paper,
    )


def identify(person: Person) -> str:
    details = filter(None, (person.identifier, f"born {person.birth_date}" if person.birth_date else ""))
    return f"{person.label} ({text})" if (text := ", ".join(details)) else person.label


def collected(case: Case) -> str:
    dates = sorted({biopsy.date for embryo in case.embryos for biopsy in embryo.biopsies if biopsy.date})
    return " to ".join(dict.fromkeys(map(datetime.date.isoformat, dates[:1] + dates[-1:]))) or "not recorded"


class CaseReport:
    """``first_page`` and ``rest`` are the content that signers vouch for; signatures go between them."""

    def __init__(self, workspace: Workspace, case: Case, progress: Progress) -> None:
        workspace.check_files(case, progress.part(0, 0))
        self.case, self.settings = case, workspace.project.settings
        self.overview = workspace.outgoing_overview(case)
        self.verdicts = self.overview.verdicts
        self._workspace, self._standings = workspace, self.verdicts.standings
        self._disclosure = self.overview.disclosure
        analyses = workspace.registry.analyses
        offered = sections(case, self._standings)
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
        self.first_page = list(self._first_page())
        self.rest = list(self._rest(progress))

    def _first_page(self) -> Iterator[Block]:
        case = self.case
        facts = [("Case", case.code), *zip(("Patient", "Partner"), map(identify, case.couple), strict=False)]
        if case.donated:
            facts.append(("From a donor", " and ".join(case.donated).capitalize()))
        facts += [("Requested by", case.requester or "Not recorded"), ("Biopsies collected", collected(case))]
        facts += [("Tested for", _describe(each, case)) for each in case.conditions]
        facts += [
            ("Tested for", each.label) for each in case.indications if self._disclosure.allows(each.consent)
        ]
        yield Facts(items=facts)
        yield Heading(text="Result", level=1)
        if self.out_of_date:
            stale = ", ".join(self.out_of_date)
            yield Paragraph(
                text=f"Out of date, as an input or the method has changed: {stale}.", tone="caution"
            )
        if not case.embryos:
            yield Paragraph(text="This case has no embryos yet. The sections that follow have its results.")
            return
        yield Paragraph(text=self.overview.answer())
        yield as_table(self.overview.columns(), self.overview.policy(self._workspace.registry))
        yield from decisions(self.overview)
        risk = self.settings.residual_risk
        yield Paragraph(
            tone="info",
            text=(
                f"This laboratory's residual risk of misdiagnosis is {risk:g}%. "
                if risk
                else "This laboratory has not yet stated its residual risk of misdiagnosis. "
            )
            + "The probabilities in this report come from a model, and are not the test's whole error rate. "
            "Prenatal confirmation by chorionic villus sampling or amniocentesis is advised.",
        )

    def _rest(self, progress: Progress) -> Iterator[Block]:
        left_out = self.case.left_out
        for index, (name, record) in enumerate(self._records.items()):
            progress.step(index / len(self._records), record.title)
            if blocks := self._section(name, record, name not in left_out):
                yield from (PageBreak(), Heading(text=record.title, level=1), *blocks)
        if SUMMARY not in left_out and self.case.embryos:
            yield from (PageBreak(), Heading(text="Summary for the couple", level=1))
            yield from couple_summary(self.overview, self.settings)
        yield from (PageBreak(), Heading(text="Samples", level=1), *samples_section(self.overview))
        if APPENDIX not in left_out:
            yield from self._appendix()
        yield Paragraph(text=NOT_A_DEVICE, tone="muted")

    def _section(self, name: str, record: ResultRecord, wanted: bool) -> list[Block]:
        analysis = self._workspace.registry.analyses.get(name)
        if analysis is None:
            return [Paragraph(text=str(self._standings[name].obstacle), tone="caution")] * wanted
        try:
            inputs, result = self._workspace.load(self.case.id, name)
            self._settings_used[name] = list(analysis.settings_used(inputs))
            blocks = list(analysis.report(inputs, result, self._disclosure)) if wanted else []
        except InputError:
            raise
        except Exception as error:
            self.failed.append(record.title)
            return [Paragraph(text=f"This section could not be made. {describe(error)}", tone="bad")]
        if blocks and (caveat := self.verdicts.caveat(name, self._disclosure)):
            blocks.insert(0, Paragraph(text=caveat, tone="caution"))
        if blocks and record.research:
            blocks.insert(0, Paragraph(text=RESEARCH, tone="info"))
        if blocks and record.title in self.out_of_date:
            blocks.insert(
                0,
                Paragraph(
                    text="Out of date: an input or the method has changed. Do not act on it.", tone="caution"
                ),
            )
        return blocks

    def _appendix(self) -> Iterator[Block]:
        yield Heading(text="Appendix: inputs, settings and versions", level=1)
        files = {file.sha256: file for record in self._records.values() for file in record.files}
        if files:
            yield Table(
                columns=["Input file", "Bytes", "SHA-256"],
                rows=[
                    [printed_name(file, self.overview), f"{file.size:,}", file.sha256]
                    for file in files.values()
                ],
                widths=[2.9, 1.5, 8],
            )
        for name, record in self._records.items():
            yield Heading(text=record.title)
            made = [
                ("Run", f"{record.made:%Y-%m-%d %H:%M} by {record.made_by}"),
                ("Software", record.software),
            ]
            settings = "; ".join(f"{label}: {value}" for label, value in self._settings_used.get(name, ()))
            yield Facts(items=made + [("Settings", settings)] * bool(settings))

    @cached_property
    def checksum(self) -> str:
        """Of everything that is signed for, including what consent keeps out of the report."""
        frame = letterhead(TITLE, [*self.first_page, *self.rest], self.settings, self.case)
        printed = frame.model_dump(mode="json", exclude={"dates", "software"})
        results = [record.fingerprint for record in self._records.values()]
        answers = [doubt.answer.model_dump(mode="json") for doubt in self.verdicts.doubts if doubt.answer]
        content = json.dumps([printed, results, answers], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()

    def report(self, signatures: Sequence[Block], **marks: Any) -> Report:
        return letterhead(
            TITLE, [*self.first_page, *signatures, *self.rest], self.settings, self.case
        ).replace(**marks)


def _describe(condition: Condition, case: Case) -> str:
    variants = (
        f"{variant.parent.capitalize()}: " + ", ".join(filter(None, (variant.hgvs, variant.label)))
        for variant in condition.variants
    )
    mode = INHERITANCE_NAMES[condition.inheritance]
    head = ", ".join(filter(None, (condition.label, condition.transcript, mode[0].lower() + mode[1:])))
    return "\n".join(
        [head.replace("x-linked", "X-linked"), "; ".join(variants) + f" ({case.build})" * bool(case.build)]
    )
