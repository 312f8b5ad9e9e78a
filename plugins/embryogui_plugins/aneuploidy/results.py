"""What the analysis gives, as stored values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import Field

from embryogui.arrays import Array
from embryogui.case import CHROMOSOMES, Build, Message, Parent, Sex, having
from embryogui.case.findings import CopyNumberEvent, PloidyStatus
from embryogui.values import Value
from embryogui_plugins.aneuploidy.parameters import UNKNOWN_MOSAIC_LEVEL


class Event(CopyNumberEvent):
    """``normal`` is the number of copies expected there. ``origin`` is the parent whose copy was gained or
    lost, or who gave both. ``measured`` is the copy number by depth, before rounding. ``build`` is that of
    an outside result's positions, which may not be the case's.

    A trisomy's ``division`` is meiotic where it holds both of that parent's haplotypes somewhere. It is mitotic where
    it holds one twice, which a second meiotic division with no crossover gives too.
    """

    normal: int = 2
    origin: Parent | None = None
    measured: float | None = None
    build: Build | None = None
    division: Literal["", "meiotic", "mitotic"] = ""

    @property
    def gain(self) -> bool:
        return self.copy_number > self.normal

    @property
    def copies_in_abnormal_cells(self) -> int:
        if self.mosaic_level is None:
            return round(self.copy_number)
        step = (self.copy_number - self.normal) / (self.mosaic_level or UNKNOWN_MOSAIC_LEVEL)
        return self.normal + round(step)

    @property
    def on_sex_chromosome(self) -> bool:
        return self.chrom in ("X", "Y")


class Karyotype(Value):
    """A result, wherever it came from. ``sets_origin`` gave the extra set, or the only one.

    ``sex_chromosomes``, such as XXY, are given only where there are not two sets.
    """

    status: PloidyStatus
    events: tuple[Event, ...] = ()
    sex: Sex = "unknown"
    sets: int = 2
    sets_origin: Parent | None = None
    sex_chromosomes: str = ""

    @classmethod
    def of(cls, events: Sequence[Event], sex: Sex = "unknown") -> Karyotype:
        full = any(event.mosaic_level is None for event in events)
        ordered = sorted(events, key=lambda event: (CHROMOSOMES.index(event.chrom), event.start))
        return cls(
            status="aneuploid" if full else "mosaic" if events else "euploid", events=tuple(ordered), sex=sex
        )

    @property
    def sex_chromosomes_abnormal(self) -> bool:
        return any(event.on_sex_chromosome for event in self.events)


NO_RESULT = Karyotype(status="no_result")


class Profile(Value):
    """For each bin: its chromosome's number, its middle in Mb, its copy number, and its segment's."""

    chrom: Array
    middle: Array
    copies: Array
    fitted: Array


class Haplotypes(Value):
    """Along a gained chromosome, at each ``middle`` (Mb), the chance that ``both`` of this parent's are there."""

    chrom: str
    parent: Parent
    middle: Array
    both: Array


class Quality(Value):
    """``noise`` is the SD of a 1 Mb bin and ``waviness`` that of a 10 Mb stretch, as shares of the mean.

    ``references`` counts the other samples from which the bias was learnt, and ``reference`` says where they are from.
    ``informative_sites`` are those of the autosomes, where the parents' genotypes were used.
    """

    reads: int | None = None
    autosomal_reads: int | None = None
    noise: float | None = None
    waviness: float | None = None
    duplicates: float | None = None
    reference: Literal["", "none", "run", "panel", "array"] = ""
    references: int = 0
    # The value of a ``GcSource``, whose package is too slow to import at start-up.
    gc: str = ""
    informative_sites: int | None = None


class Measurement(Value):
    """What one file shows of a biopsy, with the genotypes beside it; or another laboratory's result for it.

    It is not ``assessed`` where its data were never meant to show copy number. ``biopsy`` and ``files`` are ids.
    With no result, its ``messages`` say why. ``uncalled`` are the segments that were seen and are only doubts.
    An aneuploid sample is ``partly_hidden`` where bias or missing data could hide more.
    """

    karyotype: Karyotype
    biopsy: str = ""
    files: tuple[str, ...] = ()
    set_aside: bool = False
    method: Literal["seq", "arr", "outside"] = "seq"
    assessed: bool = True
    quality: Quality = Quality()
    profile: Profile | None = None
    messages: tuple[Message, ...] = ()
    triploidy_assessed: bool = False
    uncalled: tuple[Event, ...] = ()
    partly_hidden: bool = False
    haplotypes: tuple[Haplotypes, ...] = ()

    @classmethod
    def refused(cls, reason: Message, reads: int | None = None) -> Measurement:
        """A stop gives no result. A remark says that these data are not for copy number."""
        assessed = reason.consequence == "stop"
        return cls(karyotype=NO_RESULT, assessed=assessed, quality=Quality(reads=reads), messages=(reason,))

    @property
    def called(self) -> bool:
        return self.karyotype.status != "no_result"

    def with_messages(self, *messages: Message) -> Measurement:
        return self.replace(messages=(*self.messages, *messages))

    def stopped(self, stop: Message) -> Measurement:
        """With no result, whatever was called."""
        earlier = self.messages if self.assessed else ()
        return self.replace(karyotype=NO_RESULT, assessed=True, messages=(stop, *earlier))


class DepthCall(Value):
    """One sample's call from read depth alone. ``reads`` are all that it has, usable or not."""

    measured: Measurement
    reads: int


class EmbryoResult(Value):
    """``measurements`` include those that were set aside, which play no part in ``karyotype`` and ``messages``."""

    id: str
    karyotype: Karyotype
    measurements: tuple[Measurement, ...]
    messages: tuple[Message, ...] = ()
    lone_segment: bool = False

    @property
    def assessed(self) -> bool:
        return self.karyotype.status != "no_result" or bool(having("stop", self.messages))

    @property
    def sets_tested(self) -> bool:
        return any(
            each.triploidy_assessed and each.called and not each.set_aside for each in self.measurements
        )


class Result(Value):
    """``unused`` has the samples that played no part, by id."""

    build: Build | None
    embryos: tuple[EmbryoResult, ...]
    unused: dict[str, Message] = Field(default_factory=dict)

    def in_order(self, ids: Iterable[str]) -> list[EmbryoResult]:
        """Those of these embryos that have a result."""
        found = {embryo.id: embryo for embryo in self.embryos}
        return [found[each] for each in ids if each in found]
