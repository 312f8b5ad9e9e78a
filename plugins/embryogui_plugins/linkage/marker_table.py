"""The table that a laboratory signs from: the nearest informative markers, and each sample's alleles there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from numpy.typing import NDArray

from embryogui.case import PARENTS, Parent, Tube, Variant
from embryogui.haplotyping.parameters import DEEP, SHOWING_READS, SHOWING_SHARE
from embryogui.haplotyping.str_table import SURE, WEAK, StrTable
from embryogui.report.blocks import Cell, Table, Tone
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.results import ParentCall
from embryogui_plugins.linkage.tables import CATEGORY_WORDS, SiteRows, chance, reads_text
from embryogui_plugins.linkage.view import View

# Besides the parents. More do not fit across a page.
SAMPLES_A_PAGE = 7
_MOST_ON_A_FLANK = 10
# bp. Dropout comes in stretches of about this length.
_APART = 10_000


def marker_tables(view: View, most_samples: int | None = None) -> Iterator[Table]:
    """For each parent's variant, in even parts of at most so many samples."""
    yield from str_tables(view, most_samples)
    if view.result.evidence.haplotype_alleles is None:
        return
    for variant in view.condition.variants:
        markers = _Markers(view, variant)
        others = [tube for tube in view.tubes if tube.role not in PARENTS and markers.follows(tube)]
        if not len(markers.sites):
            continue
        count = max(ceil(len(others) / most_samples), 1) if most_samples else 1
        for number, part in enumerate(np.array_split(np.arange(len(others)), count), 1):
            yield markers.table([others[each] for each in part], last=number == count)


def str_tables(view: View, most_samples: int | None = None) -> Iterator[Table]:
    calls = {embryo.embryo: embryo.calls for embryo in view.result.embryos}
    biopsies = [tube for tube in view.tubes if tube.role == "embryo" and tube.subject in calls]
    for variant in view.condition.variants:
        parent = variant.parent
        table = StrTable(
            view.result.strs,
            parent,
            "Variant",
            variant.position,
            ("Variant's", "Normal") if view.result.is_phased(parent) else None,
            f"that each embryo has the {parent}'s variant",
            {tube.id: _chance(view, calls[tube.subject][parent]) for tube in biopsies},
        )
        yield from table.tables(view.tubes, most_samples)


def _chance(view: View, call: ParentCall) -> str:
    """The exact figure follows how well a relative's stated status fits."""
    exact = call.p is not None and view.disclosure.relatives
    return f"P {chance(call.p or 0)}" if exact else CATEGORY_WORDS[call.category]


class _Markers:
    def __init__(self, view: View, variant: Variant) -> None:
        self._view, self._variant, self._evidence = view, variant, view.result.evidence
        self._parent: Parent = variant.parent
        self._phased = view.result.is_phased(variant.parent)
        assert self._evidence.haplotype_alleles is not None
        alleles = self._evidence.haplotype_alleles[PARENTS.index(variant.parent)].astype(float)
        # [haplotype, site]: 1 for ALT. The first haplotype has the variant.
        self._alleles = (alleles > 0.5).astype(int)
        snps = self._evidence.alleles.any(axis=0)
        self.sites = self._nearest(snps & (np.abs(alleles[0] - alleles[1]) > parameters.PHASED_MARKER))

    def follows(self, tube: Tube) -> bool:
        """Whether the tube has a copy from this parent, or gave them one."""
        return any((track.tube, track.parent) == (tube.id, self._parent) for track in self._evidence.tracks)

    def _nearest(self, phased: NDArray[np.bool_]) -> NDArray[np.intp]:
        """By how many samples have data there, and never by whether those agree."""
        evidence = self._evidence
        rows = [evidence.tubes.index(tube.id) for tube in self._view.tubes]
        depth = evidence.ref_reads[rows].astype(int) + evidence.alt_reads[rows]
        seen = (depth >= SHOWING_READS) | (evidence.calls[rows] >= 0)
        samples = seen.sum(axis=0)
        wanted = min(max(self._view.inputs.settings.min_markers, 3), _MOST_ON_A_FLANK)
        usable = np.flatnonzero(evidence.informative[PARENTS.index(self._parent)] & phased)
        before = evidence.positions[usable] < self._variant.position
        chosen: list[int] = []
        for flank in (usable[before][::-1], usable[~before]):
            enough = min(np.median(samples[flank]), np.sort(samples[flank])[-wanted:][0]) if len(flank) else 0
            chosen += self._varied(flank[samples[flank] >= enough].tolist(), wanted)
        return np.sort(np.array(chosen, np.intp))

    def _varied(self, nearest_first: list[int], wanted: int) -> list[int]:
        """Neighbours drop out together, and a marker surely shows only the haplotype whose allele the other parent
        lacks. So, as far as there are enough, they lie apart and half are of each kind."""
        positions = self._evidence.positions
        chosen: list[int] = []
        kinds: Counter[frozenset[int]] = Counter()
        for site in nearest_first:
            kind = frozenset(self._other_parents(site))
            apart = not chosen or abs(int(positions[site]) - int(positions[chosen[-1]])) >= _APART
            if apart and kinds[kind] < wanted / 2:
                chosen.append(site)
                kinds[kind] += 1
            if len(chosen) == wanted:
                break
        return list(dict.fromkeys([*chosen, *nearest_first]))[:wanted]

    def table(self, others: Sequence[Tube], last: bool) -> Table:
        evidence, variant = self._evidence, self._variant
        tubes = [*(tube for tube in self._view.tubes if tube.role in PARENTS), *others]
        rows = [self._row(site, tubes) for site in self.sites.tolist()]
        own = SiteRows(self._view.condition, self._view.result, tubes).of_variant(variant)
        place = int(np.searchsorted(evidence.positions[self.sites], variant.position))
        rows.insert(place, [f"{variant.position:,}", Cell(text="Variant", tone="caution"), "", "", *own])
        names = ("Variant's", "Normal") if self._phased else ("First", "Second")
        return Table(
            columns=[
                f"{self._parent.capitalize()}'s markers",
                "Distance",
                *(f"{mark} {name}" for mark, name in zip(SURE, names, strict=True)),
                *(tube.label for tube in tubes),
            ],
            rows=rows,
            widths=[1.75, 1.5, 1.3, 1.1, *[1.3] * len(tubes)],
            caption=self._caption() if last else "",
        )

    def _caption(self) -> str:
        which = "the one with the variant, and ▼ the normal one"
        if not self._phased:
            which = "the first and ▼ the second, as it is not known which has the variant"
        return (
            f"The nearest markers on each side at which the {self._parent}'s two haplotypes differ, among those with "
            f"data in the most samples, and 10 kb apart where there are enough. "
            f"A number counts reads. Of those haplotypes, ▲ is {which}. A hollow mark rests "
            "on an allele that is missing, which dropout can also cause; with under three reads it gets none. "
            "The calls rest on every marker in the window."
        )

    def _row(self, site: int, tubes: Sequence[Tube]) -> list[str | Cell]:
        evidence = self._evidence
        position = int(evidence.positions[site])
        letters = [chr(evidence.alleles[allele, site]) for allele in self._alleles[:, site]]
        haplotypes = [Cell(text=letter, tone=self._tone(n)) for n, letter in enumerate(letters)]
        distance = f"{(position - self._variant.position) / 1000:+,.1f} kb".replace("-", "−")
        return [f"{position:,}", distance, *haplotypes, *(self._cell(tube, site) for tube in tubes)]

    def _tone(self, haplotype: int) -> Tone:
        tones: tuple[Tone, Tone] = ("variant", "normal") if self._phased else ("plain", "muted")
        return tones[haplotype]

    def _cell(self, tube: Tube, site: int) -> Cell:
        text = reads_text(self._evidence, self._evidence.tubes.index(tube.id), site)
        shown = self._haplotypes_shown(tube, site)
        if len(shown) == 2 and tube.role == "polar_body_1":
            return Cell(text=f"{SURE} {text}")
        if tube.role in PARENTS or not shown:
            return Cell(text=text)
        telling = shown - self._other_parents(site)
        if tube.role in ("child", "embryo") and not self._has_one_x(tube):
            # The other parent's allele is there anyway, so it speaks only where it stands alone.
            shown, sure = telling or shown, bool(telling) and bool(self._other_parents(site))
        else:
            sure = tube.role in ("child", "embryo", "sperm", "polar_body_2")
        row = self._evidence.tubes.index(tube.id)
        depth = int(self._evidence.ref_reads[row, site]) + int(self._evidence.alt_reads[row, site])
        # Deep, unamplified DNA loses no allele. One read or two say next to nothing of what is missing.
        sure |= not tube.amplified and depth >= DEEP
        if len(shown) == 2 or (not sure and 0 < depth < SHOWING_READS):
            return Cell(text=text)
        (haplotype,) = shown
        return Cell(text=f"{(SURE if sure else WEAK)[haplotype]} {text}", tone=self._tone(haplotype))

    def _haplotypes_shown(self, tube: Tube, site: int) -> set[int]:
        """Those of the parent's two whose allele the tube has."""
        evidence, row = self._evidence, self._evidence.tubes.index(tube.id)
        reads = int(evidence.ref_reads[row, site]), int(evidence.alt_reads[row, site])
        alleles = {allele for allele in (0, 1) if reads[allele] > SHOWING_SHARE * sum(reads)}
        if not sum(reads):
            alleles = {0: {0}, 1: {0, 1}, 2: {1}}.get(int(evidence.calls[row, site]), set())
        return {haplotype for haplotype in (0, 1) if self._alleles[haplotype, site] in alleles}

    def _other_parents(self, site: int) -> set[int]:
        """The haplotype whose allele the other parent has twice; none where that is not known."""
        assert self._evidence.haplotype_alleles is not None
        alt = float(self._evidence.haplotype_alleles[1 - PARENTS.index(self._parent), :, site].mean())
        if abs(alt - 0.5) < parameters.PHASED_MARKER / 2:
            return set()
        return {haplotype for haplotype in (0, 1) if self._alleles[haplotype, site] == round(alt)}

    def _has_one_x(self, tube: Tube) -> bool:
        called = (each.sex for each in self._view.result.embryos if each.embryo == tube.subject)
        return self._view.result.x_chromosome and next(called, tube.sex) == "male"
