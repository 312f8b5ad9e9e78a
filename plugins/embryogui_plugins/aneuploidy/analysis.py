"""The analysis as the program sees it: what it takes from a case, and what it publishes."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Case, Disclosure, Sample
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CopyNumberEvent, PloidyFinding
from embryogui.errors import NotReady
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.aneuploidy.inputs import NAME, PANELS, Inputs, Settings, Source, Subject, Tube
from embryogui_plugins.aneuploidy.parameters import GENOME_WIDE_BYTES, UNKNOWN_MOSAIC_LEVEL
from embryogui_plugins.aneuploidy.results import Event, Result


class Aneuploidy(Analysis[Inputs, Result]):
    name, title, order, publishes = NAME, "Chromosome copy number (PGT-A)", 20, ("ploidy",)
    inputs_type, result_type = Inputs, Result

    def gather(self, view: CaseView) -> Inputs:
        case = view.case
        settings = case.settings_of(NAME, Settings)
        picker = _Picker(case, settings)
        embryos = tuple(subject for embryo in case.embryos if (subject := picker.subject(embryo)).tubes)
        if not embryos:
            raise NotReady("Add the embryos' reads, bin counts or arrays, or enter outside results.", "files")
        tubes = [tube for embryo in embryos for tube in embryo.tubes]
        genotyped = any(tube.genotypes for tube in tubes)
        sequenced = any(tube.depth for tube in tubes)
        fathers, mothers = (picker.fathers, picker.mothers) if genotyped else ((), ())
        used = {s.file for tube in tubes for s in (*tube.depth, tube.genotypes, *fathers, *mothers) if s}
        panel = None
        if sequenced and settings.panel:
            panel = next(
                (each for each in view.library.documents(PANELS) if each.key == settings.panel), None
            )
            if panel is None:
                raise NotReady(
                    f"The panel of normals “{settings.panel}” is gone. Choose another under Reference."
                )
        variants = {(v.chrom, v.position) for condition in case.conditions for v in condition.variants}
        return Inputs(
            embryos=embryos,
            files=tuple(file for file in case.files if file.id in used),
            build=case.build,
            settings=settings.limits,
            fathers=fathers,
            mothers=mothers,
            amplicons=tuple(sorted(variants)) if sequenced else (),
            x_linked=any(condition.x_linked for condition in case.conditions),
            panel=panel,
            fasta=settings.fasta if sequenced else "",
        )

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui_plugins.aneuploidy.method.pipeline import analyse

        return analyse(inputs, progress)

    def findings(self, inputs: Inputs, result: Result) -> Sequence[PloidyFinding]:
        """An embryo whose data was never meant to show copy number stays untested."""
        from embryogui_plugins.aneuploidy.iscn import words

        return [
            PloidyFinding(
                subject=embryo.id,
                status=embryo.karyotype.status,
                events=tuple(map(_published, embryo.karyotype.events)),
                sets=embryo.karyotype.sets,
                sex=embryo.karyotype.sex,
                sex_chromosomes_abnormal=embryo.karyotype.sets != 2
                or any(
                    event.on_sex_chromosome and event.whole_chromosome for event in embryo.karyotype.events
                ),
                description=words(embryo.karyotype, result.build),
            )
            for embryo in result.embryos
            if embryo.assessed
        ]

    def settings_used(self, inputs: Inputs) -> Sequence[tuple[str, str]]:
        if not inputs.files:
            return []
        return [
            *super().settings_used(inputs),
            ("Panel of normals", inputs.panel.key if inputs.panel else "none"),
        ]

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.aneuploidy.report import section

        return section(inputs, result, disclosure) if disclosure.ploidy else []


def _published(event: Event) -> CopyNumberEvent:
    """A mosaic of unknown level must not pass for a low one."""
    fields = {name: getattr(event, name) for name in CopyNumberEvent.model_fields}
    return CopyNumberEvent(
        **fields | ({"mosaic_level": UNKNOWN_MOSAIC_LEVEL} if event.mosaic_level == 0 else {})
    )


class _Picker:
    def __init__(self, case: Case, settings: Settings) -> None:
        self._case, self._settings = case, settings
        self._files = {file.id: file for file in case.files}
        self._samples: dict[str, list[Sample]] = {}
        for sample in case.samples:
            if sample.material == "tissue":
                self._samples.setdefault(sample.subject, []).append(sample)
        self.fathers, self.mothers = (
            self._sources(self._samples.get(parent, []), "array", "vcf", "bcf")
            for parent in (case.father, case.mother)
        )

    def _sources(self, samples: Sequence[Sample], *kinds: str) -> tuple[Source, ...]:
        """The largest file first, as the likeliest to cover the genome."""
        own = sorted(
            (s for s in samples if self._files[s.file].kind in kinds), key=lambda s: -self._files[s.file].size
        )
        return tuple(Source(file=sample.file, sample=sample.name) for sample in own)

    def subject(self, embryo: Embryo) -> Subject:
        tubes, biopsies = [], [biopsy.id for biopsy in embryo.biopsies]
        for number, biopsy in enumerate(biopsies, 1):
            samples = [
                sample
                for sample in self._samples.get(embryo.id, [])
                if sample.biopsy == biopsy or (number == 1 and sample.biopsy not in biopsies)
            ]
            depth = self._sources(samples, "counts", "alignments")
            outside = next((each for each in self._settings.outside if each.biopsy == biopsy), None)
            vcfs = [
                each for each in self._sources(samples, "vcf", "bcf") if depth or self._stands_alone(each)
            ]
            usable = [*self._sources(samples, "array"), *(vcfs if self.fathers and self.mothers else ())]
            if depth or usable or outside:
                label, genotypes = f"biopsy {number}", next(iter(usable), None)
                tubes.append(Tube(id=biopsy, label=label, depth=depth, genotypes=genotypes, outside=outside))
        return Subject(
            id=embryo.id,
            name=embryo.name,
            tubes=tuple(tubes),
            accepted=embryo.accepted_biopsy,
            resolution=embryo.resolution,
        )

    def _stands_alone(self, vcf: Source) -> bool:
        """Whether a VCF with no depth beside it is likely to be more than the locus of a PGT-M test."""
        large = self._files[vcf.file].size > GENOME_WIDE_BYTES
        return large or self._settings.genotypes_alone or not self._case.conditions
