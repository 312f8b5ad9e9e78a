"""A result in words and tables, for the panel, the report and the command line."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from embryogui.case import Disclosure, Message, disclosed, having
from embryogui.report.blocks import Block, Bullets, Cell, Table, Tone
from embryogui_plugins.aneuploidy import messages
from embryogui_plugins.aneuploidy.inputs import Inputs
from embryogui_plugins.aneuploidy.notation import notation
from embryogui_plugins.aneuploidy.results import EmbryoResult, Event, Karyotype, Measurement, Result
from embryogui_plugins.aneuploidy.wording import words

_TONES: dict[str, Tone] = {"euploid": "good", "aneuploid": "bad"}
Pair = tuple[EmbryoResult, Measurement]


class Presenter:
    """A result under one disclosure.

    Outside the laboratory, every sample with no result looks the same: it has no reason, no plot and no figures.
    """

    def __init__(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> None:
        self.inputs, self.result, self.disclosure = inputs, result, disclosure
        wording = inputs.wording
        self.embryos = result.in_order(filter(disclosure.covers, wording.embryos))
        self._names = wording.embryos | wording.biopsies | {file.id: file.name for file in inputs.files}
        self._places = {biopsy: place for place, biopsy in enumerate(wording.biopsies)}
        self.measured = [
            (embryo, each)
            for embryo in self.embryos
            for each in self.measurements(embryo)
            if each.assessed and each.method != "outside"
            if disclosure.parentage or (each.called and not each.set_aside)
        ]
        self.plotted = [(embryo, each) for embryo, each in self.measured if each.profile and each.called]

    def measurements(self, embryo: EmbryoResult) -> list[Measurement]:
        """In the order of its biopsies. None where even the reason for its having no result is withheld."""
        if not all(self.disclosure.allows(*stop.consent) for stop in having("stop", embryo.messages)):
            return []
        return sorted(embryo.measurements, key=lambda each: self._places.get(each.biopsy, len(self._places)))

    def texts(self, said: Sequence[Message]) -> list[str]:
        return [each.text(self.disclosure, self._names) for each in disclosed(said, self.disclosure)]

    def shows_sex(self, karyotype: Karyotype) -> bool:
        """With no result, X and Y that look abnormal may be a healthy male's, and only the laboratory sees them."""
        sure = karyotype.status != "no_result" or self.disclosure.parentage
        medical = self.inputs.wording.x_linked or (karyotype.sex_chromosomes_abnormal and sure)
        return self.disclosure.shows_sex(medical=medical)

    def visible(self, measured: Measurement, events: Sequence[Event]) -> list[Event]:
        """An event on X or Y tells the sex by its number of copies."""
        return [each for each in events if self.shows_sex(measured.karyotype) or not each.on_sex_chromosome]

    def words(self, found: EmbryoResult | Measurement) -> str:
        """What was found, or why there is no result."""
        if found.karyotype.status != "no_result":
            return words(found.karyotype, self.result.build, sex=self.shows_sex(found.karyotype))
        return " ".join(self.texts(having("stop", found.messages) or found.messages)).removesuffix(".")

    def headline(self, measured: Measurement) -> str:
        """For a plot, which must not say that nothing was found above a doubt."""
        if measured.karyotype.status == "euploid" and self.texts(having("doubt", measured.messages)):
            return "Euploid, in doubt"
        return self.words(measured)

    def notation(self, embryo: EmbryoResult) -> str:
        """Empty for a euploid embryo in which a segment was seen: it would say that all is normal."""
        standing = [each for each in self.measurements(embryo) if each.called and not each.set_aside]
        if embryo.karyotype.status == "euploid" and any(each.uncalled for each in standing):
            return ""
        methods = (each.method for each in standing)
        karyotype = embryo.karyotype
        return notation(
            karyotype, self.result.build, sex=self.shows_sex(karyotype), method=next(methods, "seq")
        )

    def name(self, embryo: EmbryoResult, measured: Measurement | None = None) -> str:
        """The embryo's, with as much of the biopsy and the files as tells this measurement from its others."""
        name = self._names[embryo.id]
        if measured is None or len(embryo.measurements) == 1:
            return name
        details = []
        if measured.method == "outside":
            details.append("outside result")
        elif sum(each.biopsy == measured.biopsy for each in embryo.measurements) > 1:
            details.append(" and ".join(self._names.get(file, "a file") for file in measured.files))
        if measured.set_aside:
            details.append("set aside")
        name = self._names.get(measured.biopsy, f"{name}, a removed biopsy")
        return f"{name} ({', '.join(filter(None, details))})" if any(details) else name

    def doubts(self, embryo: EmbryoResult) -> list[str]:
        """Those that bear on a call which might allow a transfer."""
        if embryo.karyotype.status not in ("euploid", "mosaic"):
            return []
        return self.texts(having("doubt", embryo.messages))

    def status(self, embryo: EmbryoResult) -> Cell:
        if not embryo.assessed:
            return Cell(text="Not assessed", tone="muted")
        status = embryo.karyotype.status
        text = status.replace("_", " ").capitalize()
        outside = any(each.method == "outside" and not each.set_aside for each in self.measurements(embryo))
        detail = "Outside result" if outside else ""
        if self.doubts(embryo):
            return Cell(text=f"{text}, in doubt", tone="caution", detail=detail)
        return Cell(text=text, tone=_TONES.get(status, "caution"), detail=detail)

    def finding(self, embryo: EmbryoResult) -> str:
        """For tables, which are exported alone: a doubt never reads as nothing found."""
        if not (doubts := self.doubts(embryo)):
            return self.words(embryo)
        called = [f"{self.words(embryo)}."] if embryo.karyotype.status == "mosaic" else []
        return " ".join(called + doubts).removesuffix(".")

    def results(self, in_doubt: Container[str] = ()) -> Table:
        """``in_doubt`` has the ids of the embryos whose call does not stand."""

        def status(embryo: EmbryoResult) -> Cell:
            if embryo.id in in_doubt:
                return Cell(text="In doubt", tone="caution", detail="The case's overview has the result")
            return self.status(embryo)

        return Table(
            columns=["Embryo", "Result", "Finding", "ISCN-style"],
            rows=[[self.name(e), status(e), self.finding(e), self.notation(e)] for e in self.embryos],
            widths=[2, 2.3, 5, 5],
        )

    def notes(self, embryo: EmbryoResult) -> list[str]:
        """All that is said of it besides its result."""
        if not embryo.assessed:
            return []
        notes = self.texts([each for each in embryo.messages if each.consequence != "stop"])
        # The laboratory's own words may say that a tube was swapped.
        if self.disclosure.parentage and (resolution := self.inputs.wording.resolutions.get(embryo.id)):
            notes.append(f"The reason for accepting it: {resolution}")
        laboratories = {each.biopsy: each.laboratory for each in self.inputs.outside_results}
        measurements = self.measurements(embryo)
        for each in measurements:
            if len(measurements) > 1:
                status = each.karyotype.status.replace("_", " ") if each.assessed else "not assessed"
                notes.append(f"{self.name(embryo, each)}: {status}. {self.words(each)}.")
            if each.method == "outside":
                laboratory = laboratories.get(each.biopsy) or "another laboratory"
                notes += self.texts([messages.OUTSIDE_RESULT(laboratory=laboratory)])
        return list(dict.fromkeys(notes))

    def unused(self, embryo: EmbryoResult) -> list[str]:
        """For the laboratory: its files that played no part, although their biopsy is not set aside."""
        return [
            f"Not used: {self._names[sample.file]}. {self.result.unused[sample.id].text()}"
            for tube in self.inputs.biopsies
            if tube.subject == embryo.id and not tube.set_aside
            for sample in tube.samples
            if sample.id in self.result.unused
        ]

    def removed(self) -> list[str]:
        count = self.inputs.wording.removed
        return self.texts([messages.EMBRYO_REMOVED(count=count)]) if count else []

    def remarks(self) -> list[Block]:
        """Each note once, after the embryos that it is about."""
        named: dict[str, list[str]] = {}
        for embryo in self.embryos:
            for note in self.notes(embryo):
                named.setdefault(note, []).append(self.name(embryo))
        items = [
            note
            if len(names) == 1 and note.startswith((f"{names[0]},", f"{names[0]} ("))
            else f"{', '.join(names)}: {note}"
            for note, names in named.items()
        ]
        items += self.removed()
        return [Bullets(items=items)] if items else []

    def limits(self) -> str:
        limits = self.inputs.settings
        return (
            f"Decision limits: a shift of under {limits.mosaic_from:g}% of a copy, or one within the sample's noise, "
            f"is euploid; from there to {limits.aneuploid_from:g}% it is mosaic, and beyond that aneuploid. A segment "
            "whose level is within its error of a whole copy is aneuploid. Segments are called from "
            f"{limits.segment_mb:g} Mb, or at any size where no copy is left; a smaller one that is seen is a doubt. "
            f"A sample needs {limits.min_reads:,} usable reads (mapping quality "
            f"{limits.mapping_quality} or more, no duplicates) and noise of at most {limits.max_noise:g}."
        )

    def not_assessed(self) -> Iterator[str]:
        yield "Balanced rearrangements, such as translocations and inversions."
        yield (
            f"Segments under {self.inputs.settings.segment_mb:g} Mb, which are reported if seen but may be missed, "
            "and changes in or beside heterochromatin."
        )
        called = [embryo for embryo in self.embryos if embryo.karyotype.status != "no_result"]
        lacking = [self.name(embryo) for embryo in called if not embryo.sets_tested]
        if lacking:
            who = "" if len(lacking) == len(called) else f" in {', '.join(lacking)}"
            yield (
                f"Triploidy, haploidy and uniparental disomy{who}: these need genome-wide genotypes of both parents "
                "and the embryo, and triploidy needs their read counts or B-allele frequencies."
            )
            # It is said of every embryo alike, so that it tells no one's sex.
            yield (
                f"Without them{who}, 69,XXX and the mother's cells in a female cannot be seen, and a mosaic may be a "
                "trisomy diluted by her cells."
            )
        yield "Tetraploidy with equal parental sets, and uniparental disomy of part of a chromosome."
        yield "The rest of the embryo: a biopsy is a few cells, and a mosaic level is an estimate for those alone."
        if self.inputs.amplicons:
            yield "The bins at the family's variant, which are masked because its amplicon is enriched."
