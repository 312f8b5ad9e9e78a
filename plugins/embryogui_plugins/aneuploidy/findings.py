"""A result as the core sees it."""

from __future__ import annotations

from embryogui.case import Build
from embryogui.case.findings import CopyNumberEvent, PloidyFinding
from embryogui_plugins.aneuploidy.parameters import UNKNOWN_MOSAIC_LEVEL
from embryogui_plugins.aneuploidy.results import Event, Karyotype


def finding_of(karyotype: Karyotype, build: Build | None) -> PloidyFinding:
    """Of nobody yet."""
    from embryogui_plugins.aneuploidy.wording import words

    return PloidyFinding(
        subject="",
        status=karyotype.status,
        events=tuple(_published(event, build) for event in karyotype.events),
        sets=karyotype.sets,
        sex=karyotype.sex,
        sex_chromosomes_abnormal=karyotype.sets != 2
        or any(event.on_sex_chromosome and event.whole_chromosome for event in karyotype.events),
        description=words(karyotype, build),
    )


def _published(event: Event, build: Build | None) -> CopyNumberEvent:
    fields = {name: getattr(event, name) for name in CopyNumberEvent.model_fields}
    if event.mosaic_level == 0:
        fields["mosaic_level"] = UNKNOWN_MOSAIC_LEVEL
    if build and event.build and event.build != build:
        from embryogui.genome import on_other_build

        fields["start"], fields["end"] = on_other_build(
            event.chrom, event.start, event.end, event.build, build
        )
    return CopyNumberEvent(**fields)
