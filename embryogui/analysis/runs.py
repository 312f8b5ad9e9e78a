"""A sequencing run, which belongs to the project, and what an analysis does with one."""

from __future__ import annotations

import datetime
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from pydantic import Field, JsonValue, PrivateAttr

from embryogui.case.assigning import Place
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings import PloidyFinding
from embryogui.case.samples import Build, DataFile, Role
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.report.blocks import Figure, Table
from embryogui.values import ONLY_SHOWN, Value, new_id

RunRole = Role | Literal["negative_control", "positive_control", "unused"]
CONTROLS: tuple[RunRole, ...] = ("negative_control", "positive_control")

Settings = TypeVar("Settings", bound=Value)
Call = TypeVar("Call", bound=Value)


class RunSample(Value):
    """``file`` and ``case`` are ids, and ``cells`` is its row of the sheet. Once its case is erased, only the first
    two fields are left: a table's column still serves as the others' reference."""

    file: str
    role: RunRole
    name: str = ""
    case: str = ""
    cells: dict[str, str] = Field(default_factory=dict)

    @property
    def expected(self) -> str:
        """A positive control's result, as it was typed."""
        return self.cells.get("expected", "")


class Additions(Value):
    """What an import added to one case, so that it can be taken back.

    ``made`` has the ids of the case, cycles, embryos and biopsies that it made, and ``filled`` the values that it
    recorded, by id and field. ``reports`` counts those that had been signed before.
    """

    made: tuple[str, ...] = ()
    filled: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    reports: int = 0


class RunDetails(Value):
    """``code`` is the laboratory's ID for the run."""

    code: str = Field(title="Run ID")
    date: datetime.date = Field(default_factory=datetime.date.today, title="Date")
    kit_lot: str = Field(default="", title="Kit lot")
    build: Build | None = Field(
        default=None, title="Genome build", description="Needed only where the files do not tell."
    )


class Run(Value):
    """``samples`` follow the files and their columns. An erased sample's own file keeps only its id and kind.

    ``basis`` stands for the data and their roles as imported. It outlasts an erasure, so the other cases' results do.
    """

    id: str = Field(default_factory=new_id)
    details: RunDetails
    build: Build
    files: tuple[DataFile, ...]
    samples: tuple[RunSample, ...]
    basis: str
    additions: dict[str, Additions] = Field(default_factory=dict)

    @property
    def code(self) -> str:
        return self.details.code

    @property
    def files_at_hand(self) -> list[DataFile]:
        return [file for file in self.files if file.path]

    def numbers_in(self, file_id: str) -> list[int]:
        """The places in ``samples`` of a file's columns."""
        return [number for number, sample in enumerate(self.samples) if sample.file == file_id]


# Takes the arguments of ``CaseRun.calls``.
Fetch = Callable[[Value, Sequence[Place], bool, Progress], Mapping[Place, Any]]


class CaseRun(Value):
    """A run as one of its cases sees it, with nothing of the others. ``files`` are the ids of the case's files in it.

    Put it in an analysis's inputs, and the result goes out of date when the run is put right.
    """

    id: str
    code: Annotated[str, ONLY_SHOWN]
    basis: str
    files: tuple[str, ...]
    _fetch: Fetch | None = PrivateAttr(default=None)

    def fetching(self, fetch: Fetch) -> CaseRun:
        self._fetch = fetch
        return self

    def calls(
        self, settings: Value, places: Sequence[Place], private: bool, progress: Progress
    ) -> Mapping[Place, Any]:
        """The calls of the case's samples, from the run's one analysis with these settings. Safe on a worker.

        Settings are ``private`` where no other case is likely to have them: only this case's calls are then kept.
        """
        if self._fetch is None:
            raise InputError(f"The run {self.code} is no longer at hand. Run the analysis again.")
        return self._fetch(settings, places, private, progress)


class RunEvidence(NamedTuple):
    """``quality`` has a row for each call, in their order."""

    quality: Table
    figures: Sequence[Figure]


class RunAnalysis(ABC, Generic[Settings, Call]):
    """The part of a chromosome analysis that calls all the samples of a run together."""

    call_type: type[Call]
    # The kinds of file that a run may have.
    kinds: ClassVar[tuple[str, ...]]

    @abstractmethod
    def settings(self, limits: Mapping[str, JsonValue]) -> Settings:
        """Those of a case that has only the laboratory's decision limits."""

    @abstractmethod
    def call(
        self, run: Run, settings: Settings, reference: DataFile | None, progress: Progress
    ) -> dict[int, Call]:
        """By each sample's place in ``run.samples``. Called on a worker."""

    @abstractmethod
    def reads(self, call: Call) -> int:
        """All of the sample's reads, usable or not."""

    @abstractmethod
    def finding(self, call: Call, build: Build) -> PloidyFinding:
        """Its ``subject`` is left empty."""

    @abstractmethod
    def read_result(self, text: str, build: Build | None) -> PloidyFinding:
        """A result as people type it. A ValueError's words continue a sentence that starts with the text."""

    @abstractmethod
    def evidence(
        self, calls: Mapping[str, Call], settings: Settings, build: Build, disclosure: Disclosure
    ) -> RunEvidence:
        """For the run's page. ``calls`` go by the samples' names."""
