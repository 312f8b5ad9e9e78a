"""What an analysis is, and what it may see."""

from __future__ import annotations

import hashlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from pydantic import JsonValue, PrivateAttr

from embryogui.analysis.runs import CaseRun, RunAnalysis
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings import Finding, kind_of
from embryogui.case.grounds import PolicyLine
from embryogui.case.indications import Indication
from embryogui.case.messages import Message
from embryogui.case.phrases import Phrase
from embryogui.case.samples import Build, DataFile, StrMarker
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui.values import Value

Inputs = TypeVar("Inputs", bound=Value)
Result = TypeVar("Result", bound=Value)
Found = TypeVar("Found", bound=Value)

_STR_MARKERS = "core.str_markers"


class Document(Value):
    """A handle to something that a plugin keeps with the project: a model, a score, a cohort.

    Put it in an analysis's inputs, and the result goes out of date when the content changes. ``summary`` is
    a little JSON that can be shown without reading the content.
    """

    collection: str
    key: str
    sha256: str
    summary: dict[str, Any]
    _read: Callable[[], bytes] | None = PrivateAttr(default=None)

    @classmethod
    def of(cls, collection: str, key: str, content: bytes, summary: dict[str, Any] | None = None) -> Document:
        digest = hashlib.sha256(content).hexdigest()
        document = cls(collection=collection, key=key, sha256=digest, summary=summary or {})
        return document.reading(lambda: content)

    def reading(self, read: Callable[[], bytes]) -> Document:
        self._read = read
        return self

    def read(self) -> bytes:
        """Safe on a worker. A handle inside a stored result cannot be read: keep what a report needs."""
        if self._read is None:
            raise InputError(f"“{self.key}” is no longer at hand. Run the analysis again.")
        return self._read()


class Library(Protocol):
    """The project's documents. Name a collection after its plugin: ``euploidy.models``. Safe on a worker."""

    def documents(self, collection: str) -> list[Document]: ...

    def put(
        self, collection: str, key: str, content: bytes, summary: dict[str, Any] | None = None
    ) -> None: ...

    def delete(self, collection: str, key: str) -> None: ...

    def together(self) -> AbstractContextManager[object]:
        """Within it, no other worker or workstation changes the documents. Keep it short."""


class MemoryLibrary:
    """The library of a command that has no project."""

    def __init__(self) -> None:
        self._documents: dict[tuple[str, str], Document] = {}
        self._lock = threading.RLock()

    def documents(self, collection: str) -> list[Document]:
        return [document for (home, _), document in sorted(self._documents.items()) if home == collection]

    def put(self, collection: str, key: str, content: bytes, summary: dict[str, Any] | None = None) -> None:
        self._documents[collection, key] = Document.of(collection, key, content, summary)

    def delete(self, collection: str, key: str) -> None:
        self._documents.pop((collection, key), None)

    def together(self) -> AbstractContextManager[object]:
        return self._lock


def str_markers(library: Library) -> tuple[StrMarker, ...]:
    """The project's table of STR markers."""
    rows = (row for document in library.documents(_STR_MARKERS) for row in document.summary["markers"])
    return tuple(map(StrMarker.model_validate, rows))


def keep_str_markers(library: Library, markers: Sequence[StrMarker]) -> None:
    library.put(_STR_MARKERS, "STR markers", b"", {"markers": [marker.model_dump() for marker in markers]})


@dataclass(frozen=True)
class CaseView:
    """A case with what has been found about it. An analysis sees only the kinds of finding that it reads.

    ``awaited`` are the kinds whose publisher is out of date, broken or yet to be run: an embryo with no such
    finding must not be shown as untested. ``references`` are the laboratory's reference genomes, and
    ``laboratory_limits`` its decision limits, by the analysis's name. ``runs`` are those that its files are in.
    """

    case: Case
    findings: Sequence[Finding] = ()
    library: Library = field(default_factory=MemoryLibrary)
    awaited: frozenset[str] = frozenset()
    references: Sequence[DataFile] = ()
    laboratory_limits: Mapping[str, Mapping[str, JsonValue]] = field(default_factory=dict)
    runs: Sequence[CaseRun] = ()

    def __post_init__(self) -> None:
        case = self.case.as_analysed()
        if any(file.kind == "str" for file in case.files):
            from embryogui.formats.strs.markers import with_markers

            case = with_markers(case, str_markers(self.library))
        object.__setattr__(self, "case", case)

    def limits(self, analysis: str, kind: type[Found]) -> Found:
        """The decision limits for this case: the laboratory's, but for a departure of the case's own."""
        departure = self.case.departures.get(analysis)
        own = departure.limits if departure else {}
        return kind.model_validate({**self.laboratory_limits.get(analysis, {}), **own})

    def reference(self, build: Build | None = None) -> DataFile | None:
        """The laboratory's FASTA file for this build, by default the case's.

        Keep it in the inputs as ``Annotated[DataFile | None, ONLY_SHOWN]``, and see ``Analysis.used_reference``.
        """
        build = build or self.case.build or next((file.build for file in self.case.files if file.build), None)
        return next((file for file in self.references if file.sha256 and file.build == build), None)

    def batches(self, files: Iterable[DataFile]) -> tuple[tuple[str, ...], ...]:
        """The ids of these files, in the groups that may be called together: a run's, or else a cycle's.

        So a later run or cycle never changes an earlier one's calls.
        """
        case = self.case
        run_of = {file: run.id for run in self.runs for file in run.files}
        groups: dict[object, list[str]] = {}
        for file in files:
            subjects = {sample.subject for sample in case.samples if sample.file == file.id}
            cycles = frozenset(case.cycle_of(each).id for each in subjects if case.is_embryo(each))
            groups.setdefault(run_of.get(file.id, cycles), []).append(file.id)
        return tuple(sorted(tuple(sorted(ids)) for ids in groups.values()))

    def found(self, kind: type[Found]) -> tuple[Found, ...]:
        return tuple(finding for finding in self.findings if isinstance(finding, kind))


class Analysis(ABC, Generic[Inputs, Result]):
    """A plain function from inputs to a result, with its findings and its section of the report.

    The inputs are stored with the result as its provenance, and the result is out of date once ``gather``
    gives other inputs. So they must hold all that the result depends on, and no more: an edit to the case's
    notes must not undo a result. The result must hold all that the panel and the report need, but for
    fields marked ``ONLY_SHOWN``, such as a tube's label: those are read from the inputs, which are then today's.

    The module that defines the class is imported at start-up. Import anything slow inside ``run``.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    inputs_type: type[Inputs]
    result_type: type[Result]
    # Raise it when the method changes its answers: older results then show as out of date.
    revision: ClassVar[int] = 1
    # Kinds of finding. They order "Run all".
    reads: ClassVar[tuple[str, ...]] = ()
    publishes: ClassVar[tuple[str, ...]] = ()
    # The plugin's own kinds of finding and of indication, its consent classes with their titles, and its policy.
    finding_types: ClassVar[tuple[type[Finding], ...]] = ()
    indication_types: ClassVar[tuple[type[Indication], ...]] = ()
    consent_classes: ClassVar[Mapping[str, str]] = {}
    policy: ClassVar[tuple[PolicyLine, ...]] = ()
    # Its phrases for the patients' page, by a cell's ``meaning``, or by ``counselling_`` and a line of policy.
    wording: ClassVar[Mapping[str, Phrase]] = {}
    # Its decision limits, as titled fields with defaults. The laboratory sets them, and ``CaseView.limits`` has them.
    limits_type: ClassVar[type[Value] | None] = None
    # How it calls a whole sequencing run, if it does. It then takes a case's calls from ``CaseView.runs``.
    for_runs: ClassVar[RunAnalysis[Any, Any] | None] = None
    # Research results enter the overview and the report only when the user adds them.
    research: ClassVar[bool] = False
    # The place of its section in the report.
    order: ClassVar[int] = 100

    @property
    def kinds_published(self) -> set[str]:
        return {*self.publishes, *map(kind_of, self.finding_types)}

    @property
    def gives_grounds(self) -> bool:
        """Whether verdicts wait for it."""
        own = self.finding_types or self.indication_types
        return not self.research and bool(own or {"carrier", "ploidy"} & set(self.publishes))

    @abstractmethod
    def gather(self, view: CaseView) -> Inputs:
        """Pick the inputs from the case. Quick and repeatable: it reads no file.

        Raise ``NotReady`` where the case has nothing for this analysis yet. Raise ``InputError`` where it has, but
        something stands in the way: that, like any other exception, blocks the verdict.
        """

    @abstractmethod
    def run(self, inputs: Inputs, progress: Progress) -> Result:
        """Called on a worker. Raise ``InputError`` for what the user can mend."""

    def findings(self, inputs: Inputs, result: Result) -> Sequence[Finding]:
        return ()

    def unused(self, inputs: Inputs, result: Result) -> Mapping[str, Message]:
        """The samples among the inputs that played no part, by id, each with the reason."""
        return {}

    def used_reference(self, inputs: Inputs, result: Result) -> bool:
        """Whether the reference genome among the inputs played a part, so that another one undoes the result."""
        return True

    def settings_used(self, inputs: Inputs) -> Sequence[tuple[str, str]]:
        """Labels and values for the report's appendix: by default, the titled fields of ``inputs.settings``."""
        settings = getattr(inputs, "settings", None)
        fields = type(settings).model_fields if isinstance(settings, Value) else {}
        values = [(info.title, getattr(settings, name)) for name, info in fields.items() if info.title]
        return [
            (title, ("no", "yes")[value] if isinstance(value, bool) else str(value))
            for title, value in values
            if isinstance(value, int | float | str) and value != ""
        ]

    def evidence(
        self, inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure
    ) -> Sequence[Block]:
        """What a reviewer sees beside one embryo's call: a figure or two. Called on a worker."""
        return ()

    @abstractmethod
    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        """The answer first, then evidence, method, decision limits and limitations. Empty for no section.

        Leave out the embryos that the disclosure does not cover: they have a report of their own.
        """


@dataclass(frozen=True)
class Check:
    """One reference case of ``selfcheck``; ``source`` says where the expected answer comes from."""

    name: str
    source: str
    expected: float | str
    found: float | str
    tolerance: float = 0.0

    @property
    def passed(self) -> bool:
        if isinstance(self.expected, str) or isinstance(self.found, str):
            return self.expected == self.found
        return abs(self.found - self.expected) <= self.tolerance


@dataclass(frozen=True)
class Output:
    """``summary`` is printed where there is no ``--json``; ``report`` is called for ``--report``.

    ``not_used`` gives the inputs that played no part, which the core adds to all three. A command exits with 1
    where its JSON has ``"passed": false``, unless it ``did_its_work`` all the same.
    """

    title: str
    json: dict[str, Any]
    summary: Sequence[Block]
    report: Callable[[], Sequence[Block]] | None = None
    not_used: Callable[[Disclosure], Sequence[str]] | None = None
    did_its_work: bool = False
