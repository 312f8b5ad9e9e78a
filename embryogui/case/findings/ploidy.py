"""Chromosome results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings.base import Finding
from embryogui.case.grounds import LONE_SEGMENTS, MOSAICS, Ground, MosaicKind
from embryogui.case.people import Sex
from embryogui.report.blocks import Cell, Tone
from embryogui.values import Value

PloidyStatus = Literal["euploid", "aneuploid", "mosaic", "no_result"]

PLOIDY_TEST = "ploidy"
# A mosaic is high from this share of cells, and complex from this many chromosomes: see ``MosaicKind``.
HIGH_MOSAIC_LEVEL = 0.5
COMPLEX_MOSAIC_CHROMOSOMES = 3

_PLOIDY_TONES: dict[PloidyStatus, Tone] = {
    "euploid": "good",
    "aneuploid": "bad",
    "mosaic": "caution",
    "no_result": "caution",
}


class CopyNumberEvent(Value):
    """``copy_number`` is the mean over cells; ``mosaic_level`` (0 to 1) is None where all cells have it.

    Uniparental disomy is an event with two copies.
    """

    chrom: str
    start: int
    end: int
    copy_number: float
    whole_chromosome: bool = False
    mosaic_level: float | None = None
    uniparental: bool = False


class PloidyFinding(Finding):
    """``description`` never gives away a normal sex; ``sets`` is 1 for haploidy and 3 for triploidy.

    ``tubes`` are the ids of the biopsies that gave the call. An aneuploid call with a ``lone_segment`` rests on one
    part of a chromosome that nothing else confirms, and which another biopsy often does not show. ``sets_tested``
    says that triploidy and haploidy would have been seen. ``stated_mosaic`` is a person's word for the kind of mosaic.
    """

    title = "Chromosomes"
    consent = "ploidy"

    kind: Literal["ploidy"] = "ploidy"
    status: PloidyStatus
    events: tuple[CopyNumberEvent, ...] = ()
    sets: int = 2
    sets_tested: bool = False
    sex: Sex = "unknown"
    sex_chromosomes_abnormal: bool = False
    description: str = ""
    lone_segment: bool = False
    tubes: tuple[str, ...] = ()
    stated_mosaic: MosaicKind | None = None

    @property
    def test(self) -> str:
        return PLOIDY_TEST

    @property
    def called_from(self) -> tuple[str, ...]:
        return self.tubes

    @property
    def mosaic_kind(self) -> MosaicKind:
        """For a mosaic. One whose changes or levels are not given counts as high."""
        if self.stated_mosaic or not self.events:
            return self.stated_mosaic or "high"
        whole = [event for event in self.events if event.whole_chromosome]
        if any((event.mosaic_level or 1) >= HIGH_MOSAIC_LEVEL for event in whole):
            return "high"
        if len({event.chrom for event in self.events}) >= COMPLEX_MOSAIC_CHROMOSOMES:
            return "complex"
        return "low" if whole else "segmental"

    def other_calls(self, case: Case) -> Mapping[str, str]:
        mosaics = {str(kind): line.title for kind, line in MOSAICS.items()}
        return {"euploid": "Euploid", **mosaics, "aneuploid": "Aneuploid", "no_result": "No result"}

    def overruled(self, call: str, description: str) -> Self:
        status, kind = ("mosaic", call) if call in MOSAICS else (call, None)
        return self.replace(
            status=status, stated_mosaic=kind, description=description, events=(), sets=2, lone_segment=False
        )

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        words = self.status.replace("_", " ").capitalize()
        detail = "" if self.status == "euploid" else self.description
        meaning = "lone_segment" if self.status == "aneuploid" and self.lone_segment else self.status
        return Cell(text=words, tone=_PLOIDY_TONES[self.status], detail=detail, meaning=meaning)

    def grounds(self, case: Case) -> Sequence[Ground]:
        if self.status == "aneuploid" and self.lone_segment:
            return [Ground(LONE_SEGMENTS, "One segment gained or lost", self.consent)]
        mosaic = MOSAICS[self.mosaic_kind]
        return {
            "euploid": [],
            "aneuploid": [Ground("not_suitable", "Aneuploid", self.consent)],
            "mosaic": [Ground(mosaic, mosaic.title, self.consent)],
            "no_result": [Ground("retest", "No chromosome result", self.consent)],
        }[self.status]
