"""Where each analysis stands in a case: not run, up to date, out of date, or broken."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.analysis.registry import Registry
from embryogui.analysis.results import KnownAnalysis, ResultRecord, fingerprint
from embryogui.case.case import Case
from embryogui.case.findings import Finding, UnreadFinding, read_finding
from embryogui.case.samples import REFERENCE_KIND
from embryogui.errors import NotReady
from embryogui.logs import describe
from embryogui.values import Value

# What a plugin that cannot be asked may have published.
_ANY_RESULT = frozenset({"carrier", "ploidy"})


@dataclass(frozen=True)
class Standing:
    """``obstacle`` says why it cannot run now, if it cannot; it is then ``broken`` unless it merely lacks data.

    ``findings`` are the stored ones, whether up to date or not, and ``kinds`` are those that it publishes.
    ``indications`` are the kinds of indication that it tests, and ``reads`` the kinds of finding that it takes.
    ``consent_classes`` are its plugin's own.
    """

    title: str
    research: bool
    gives_grounds: bool
    kinds: frozenset[str]
    record: ResultRecord | None = None
    findings: tuple[Finding, ...] = ()
    indications: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    consent_classes: tuple[str, ...] = ()
    inputs: Value | None = None
    obstacle: NotReady | None = None
    broken: bool = False
    state: Literal["none", "current", "out_of_date"] = "none"

    @property
    def needed(self) -> bool:
        """Whether a report waits for it: verdicts rest on it, or it answers an indication."""
        return self.gives_grounds or (bool(self.indications) and not self.research)

    @property
    def awaited(self) -> bool:
        """Whether it has, or may have, something to say that is not known yet."""
        if self.state != "none":
            return self.state == "out_of_date"
        return not self.research and (self.broken or self.inputs is not None)


def awaited_kinds(standings: Mapping[str, Standing]) -> frozenset[str]:
    return frozenset(kind for standing in standings.values() if standing.awaited for kind in standing.kinds)


def standings(
    view: CaseView,
    records: Mapping[str, ResultRecord],
    registry: Registry,
    known: Sequence[KnownAnalysis] = (),
    changed: Container[str] = (),
) -> dict[str, Standing]:
    """Every loaded analysis's standing, and then that of each absent one that this case needs.

    A result is out of date where its inputs differ, where it rests on an out-of-date finding, or on a file whose
    checksum is in ``changed``, or on a genome that is no longer among the laboratory's references. ``known``
    are the analyses on which the project's verdicts have ever rested. The view has no findings yet.
    """
    loaded = {name: _stored(analysis, records.get(name)) for name, analysis in registry.analyses.items()}
    found = loaded | dict(_absent(view.case, records, registry, known))
    for name, analysis in registry.analyses.items():
        # Research gives no grounds, not even through another analysis.
        sources = {
            other: standing
            for other, standing in found.items()
            if other != name and standing.kinds.intersection(analysis.reads)
            if not (standing.research and analysis.gives_grounds)
        }
        found[name] = _settled(analysis, found[name], view, sources, changed)
    return found


def _stored(analysis: Analysis[Any, Any], record: ResultRecord | None) -> Standing:
    standing = Standing(
        analysis.title,
        analysis.research,
        analysis.gives_grounds,
        frozenset(analysis.kinds_published),
        indications=frozenset(each.kind for each in analysis.indication_types),
        reads=frozenset(analysis.reads),
        consent_classes=tuple(analysis.consent_classes),
    )
    if record is None:
        return standing
    try:
        findings = tuple(_read(finding, analysis) for finding in record.findings)
    except ValueError:
        findings = record.findings
    readable = not any(isinstance(finding, UnreadFinding) for finding in findings)
    return replace(
        standing,
        gives_grounds=standing.gives_grounds or (record.gives_grounds and not analysis.research),
        kinds=standing.kinds | {finding.kind for finding in findings},
        record=record,
        findings=findings,
        state="current" if readable else "out_of_date",
    )


def _read(finding: Finding, analysis: Analysis[Any, Any]) -> Finding:
    if not isinstance(finding, UnreadFinding):
        return finding
    own: Finding = read_finding(finding.model_dump(), analysis.finding_types)
    return own


def _settled(
    analysis: Analysis[Any, Any],
    standing: Standing,
    view: CaseView,
    sources: Mapping[str, Standing],
    changed: Container[str],
) -> Standing:
    visible = [
        finding
        for source in sources.values()
        for finding in source.findings
        if finding.kind in analysis.reads
    ]
    view = replace(view, findings=visible, awaited=awaited_kinds(sources).intersection(analysis.reads))
    mark = None
    try:
        inputs = analysis.gather(view)
        if not isinstance(inputs, analysis.inputs_type):
            raise TypeError("gather must return the analysis's inputs_type, or raise NotReady")
        mark = standing.record and fingerprint(analysis, inputs)
        standing = replace(standing, inputs=inputs)
    except NotReady as error:
        standing = replace(standing, obstacle=error)
    except Exception as error:
        standing = replace(standing, obstacle=NotReady(describe(error)), broken=True)
    if (record := standing.record) is None:
        return standing
    genomes = {file.sha256 for file in record.files if file.kind == REFERENCE_KIND}
    holds = (
        mark == record.fingerprint
        and genomes <= {file.sha256 for file in view.references}
        and not any(file.sha256 in changed for file in record.files)
        and not any(source.state == "out_of_date" and source.findings for source in sources.values())
    )
    return standing if holds else replace(standing, state="out_of_date")


def _absent(
    case: Case, records: Mapping[str, ResultRecord], registry: Registry, known: Sequence[KnownAnalysis]
) -> Iterator[tuple[str, Standing]]:
    """A missing plugin cannot be asked what it would take, so the case and the project have to tell."""
    told_of = set()
    for name in sorted(records.keys() - registry.analyses.keys()):
        record = records[name]
        kinds = frozenset(finding.kind for finding in record.findings)
        standing = Standing(
            record.title, record.research, record.gives_grounds, kinds, record, record.findings
        )
        obstacle = _why_absent(registry, record.plugin)
        yield name, replace(standing, obstacle=obstacle, broken=True, state="out_of_date")
    for each in known:
        told_of.add(each.plugin)
        missing = each.name not in records and each.name not in registry.analyses
        if missing and (each.name in case.settings or each.plugin in registry.unloaded):
            yield each.name, _unknown(each.title, _why_absent(registry, each.plugin))
    told_of |= {record.plugin for record in records.values()}
    if _lacks_an_analysis(case, registry):
        for plugin in sorted(registry.unloaded.keys() - told_of):
            yield f"plugin {plugin}", _unknown(f"The plugin “{plugin}”", _why_absent(registry, plugin))


def _unknown(title: str, obstacle: NotReady) -> Standing:
    return Standing(title, False, True, _ANY_RESULT, obstacle=obstacle, broken=True)


def _why_absent(registry: Registry, plugin: str) -> NotReady:
    if plugin in registry.unloaded:
        return NotReady(
            f"Its plugin did not load ({registry.unloaded[plugin]}). Have the installation mended."
        )
    return NotReady("Its plugin is not installed on this computer.")


def _lacks_an_analysis(case: Case, registry: Registry) -> bool:
    """Whether the case holds data for a test that no loaded analysis does."""
    deciding = [analysis for analysis in registry.analyses.values() if analysis.gives_grounds]
    published = {kind for analysis in deciding for kind in analysis.kinds_published}
    needed = _ANY_RESULT if case.conditions else {"ploidy"}
    embryos = {embryo.id for embryo in case.embryos}
    has_samples = any(sample.subject in embryos for sample in case.samples)
    has_typed_values = any(
        plugin in case.settings for plugin in registry.unloaded if plugin not in case.research
    )
    return has_typed_values or (has_samples and not published.issuperset(needed))
