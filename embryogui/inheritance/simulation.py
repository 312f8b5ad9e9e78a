"""Simulated families with a known truth, for the demo, the tests and the benchmarks.

The noise is deliberately not the model's: each copy has its own log-normal gain in stretches of bounded
length, depth is gamma-Poisson, some sites mis-map in every sample, and amplification makes false alleles.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES, Parent, Variant
from embryogui.case.samples import Role
from embryogui.formats.genotypes import Genotypes, loci
from embryogui.genome.builds import CHROMOSOME_NUMBERS
from embryogui.genome.maps import centimorgans, parents_centimorgans
from embryogui.inheritance.interference import interfering_path
from embryogui.inheritance.kinship import KIN
from embryogui.inheritance.simulated_family import Design, SimulatedFamily, SimulatedSample
from embryogui.inheritance.simulated_relatives import relatives_copies

Haplotype = NDArray[np.int8]
_FOUNDERS = 8
_TRIES = 500
_FIRST: dict[Parent, int] = {"father": 0, "mother": 2}
# The bits of a haplotype's value at a site: it has ALT, a paralogue's reads pile up on it, and it is deleted.
_ALT, _EXTRA_COPY, _DELETED = 1, 2, 4


def simulate_family(design: Design, seed: int, panel: tuple[Any, Any] | None = None) -> SimulatedFamily:
    """``panel`` is real haplotypes to draw from, for one region: offsets in bp, and [haplotype, site]."""
    return _Simulation(design, np.random.default_rng(seed), panel).family()


def _coalescent(rng: np.random.Generator, positions: NDArray[np.int64]) -> NDArray[np.int8]:
    """Founders' haplotypes: a fresh genealogy every 30 kb or so, with each site a mutation on a branch."""
    haplotypes = np.zeros((_FOUNDERS, len(positions)), np.int8)
    breaks = np.flatnonzero(rng.random(len(positions) - 1) < -np.expm1(-np.diff(positions) / 30_000)) + 1
    for block in np.split(np.arange(len(positions)), breaks):
        alive, branches, lengths = list(np.eye(_FOUNDERS, dtype=np.int8)), [], []
        while (count := len(alive)) > 1:
            branches += alive
            lengths += [rng.exponential(2 / (count * (count - 1)))] * count
            alive.append(alive.pop(rng.integers(count)) + alive.pop(rng.integers(count - 1)))
        chosen = np.array(branches)[rng.choice(len(branches), len(block), p=np.array(lengths) / sum(lengths))]
        # The reference genome is one more haplotype, which often has the newer allele.
        haplotypes[:, block] = chosen.T ^ (rng.random(len(block)) < chosen.mean(axis=1))
    return haplotypes


class _Simulation:
    def __init__(self, design: Design, rng: np.random.Generator, panel: tuple[Any, Any] | None) -> None:
        self.design, self.rng = design, rng
        chrom, start, end = design.regions[0]
        self.x = chrom == "X"
        if panel:
            self.locus = loci(CHROMOSOME_NUMBERS[chrom], start + panel[0])
            self.founders = panel[1][rng.choice(len(panel[1]), _FOUNDERS, replace=False)].astype(np.int8)
        else:
            drawn = [
                loci(CHROMOSOME_NUMBERS[each], rng.integers(first, last, (last - first) // design.spacing))
                for each, first, last in design.regions
            ]
            self.locus = np.unique(np.concatenate(drawn))
            self.founders = _coalescent(rng, self.locus)
        self.position, number = self.locus & 0xFFFFFFFF, self.locus >> 32
        self.on_x = number == CHROMOSOME_NUMBERS["X"]
        self.morgans = {parent: self._map(parent) for parent in _FIRST}
        middle = int(
            np.searchsorted(
                self.locus,
                loci(
                    CHROMOSOME_NUMBERS[chrom],
                    (start + end) // 2 + rng.integers(-(end - start) // 10, (end - start) // 10),
                ),
            )
        )
        self.site = {
            parent: middle + (0 if design.related or design.same_variant else 2 * n)
            for n, parent in enumerate(design.carriers)
        }
        self.founders[:, list(self.site.values())] = 0
        for parent, site in self.site.items():
            self.founders[_FIRST[parent], site] = 1
        if design.related:
            self.founders[2, number == number[middle]] = self.founders[0, number == number[middle]]
        self.founders[1, self.on_x] = self.founders[0, self.on_x]
        polymorphic = self.founders.any(axis=0).mean()
        self.mismapped = np.where(
            rng.random(len(self.locus)) < 0.04 * polymorphic, rng.uniform(0.2, 0.6, len(self.locus)), np.nan
        )
        self.mismapped[list(self.site.values())] = np.nan
        self.paralogue = self._add_bad_blocks()
        for parent, site in self.site.items() if design.deletion else ():
            self.founders[
                _FIRST[parent], np.abs(self.position - self.position[site]) <= design.deletion // 2
            ] = _DELETED
        self.tubes: list[tuple[SimulatedSample, NDArray[Any], NDArray[Any], NDArray[Any]]] = []

    def _map(self, parent: Parent) -> NDArray[np.float64]:
        number = self.locus >> 32
        morgans = 100.0 * number
        for each in np.unique(number):
            place = CHROMOSOMES[each - 1], self.position[number == each], self.design.build
            cm = parents_centimorgans(parent, *place) if self.design.sex_maps else centimorgans(*place)
            morgans[number == each] += cm / 100
        return morgans

    def _add_bad_blocks(self) -> NDArray[np.bool_]:
        """Half of them go with one haplotype. The result is where the paralogue differs from the reference."""
        rng = self.rng
        differs = np.zeros(len(self.locus), bool)
        for _ in range(self.design.bad_blocks):
            block = np.abs(self.locus - rng.choice(self.locus)) < rng.integers(25_000, 150_000)
            block[list(self.site.values())] = False
            holders = slice(None) if rng.random() < 0.5 else rng.integers(4)
            self.founders[holders, block] |= _EXTRA_COPY
            differs |= block & (rng.random(len(block)) < 0.6)
        return differs

    def gamete(self, parent: Parent, path: NDArray[np.intp]) -> tuple[Haplotype, bool]:
        """Its alleles, and whether it lacks the variant that a mosaic parent has on that haplotype."""
        alleles = self.alleles(path)
        mosaic = self.design.mosaic < 1 and parent == self.design.carriers[0]
        spared = mosaic and self.rng.random() > self.design.mosaic
        if spared:
            alleles[self.site[parent]] = 0
        return alleles, spared

    def meiosis(
        self, parent: Parent, carries: bool | None = None, crossover: bool = False
    ) -> NDArray[np.intp]:
        """Which founder (0 to 3) a gamete has at each site."""
        rng, site = self.rng, self.site.get(parent, 0)
        morgans = self.morgans[parent]
        if self.design.interference:
            near = morgans[np.abs(self.locus - self.locus[site]) <= 100_000]
            forced = rng.uniform(near[0], near[-1]) if crossover else None
            path = interfering_path(rng, parent, morgans, forced)
        else:
            switches = rng.random(len(morgans)) < -np.expm1(-2 * np.diff(morgans, prepend=-99)) / 2
            if crossover:
                forced_at = self.locus[site] + rng.choice([-1, 1]) * rng.integers(2_000, 100_000)
                switches[np.searchsorted(self.locus, forced_at)] ^= True
            path = switches.cumsum() % 2
        if carries is not None and (path[site] == 0) != carries:
            path = 1 - path
        return np.asarray(path + _FIRST[parent])

    def alleles(self, path: NDArray[np.intp]) -> Haplotype:
        return np.asarray(self.founders[path, np.arange(len(path))])

    def gains(self, copies: int) -> NDArray[np.float64]:
        """[copy, site]: how strongly each is amplified."""
        rng, design = self.rng, self.design
        gains = np.ones((copies, len(self.locus)))
        # Gaps are capped so that a genome's empty parts need no stretches.
        along = np.minimum(np.diff(self.locus, prepend=self.locus[0]), design.stretch[1]).cumsum()
        for gain in gains:
            ends = rng.integers(*design.stretch, along[-1] // design.stretch[0] + 2).cumsum()
            kept = rng.lognormal(-0.18, 0.6, len(ends)) * (rng.random(len(ends)) > design.dropout)
            gain *= kept[np.searchsorted(ends, along)] / (1 - design.dropout)
        return gains

    def add(
        self,
        tube: SimulatedSample,
        copies: Sequence[Haplotype],
        contamination: float = 0.0,
        depth: float | None = None,
        paternal: float = 0.0,
    ) -> None:
        """A male's first copy is absent on X. ``contamination`` and ``paternal`` are shares of the parents' DNA."""
        rng, design, count = self.rng, self.design, len(self.locus)
        gains = self.gains(len(copies)) if tube.amplified else np.ones((len(copies), count))
        if tube.sex == "M" and len(copies) > 1:
            gains[0, self.on_x] = 0
        values = np.array(copies)
        gains[values == _DELETED] = 0
        alleles = (values & _ALT).astype(float)
        if tube.role == design.carriers[0]:
            alleles[0, self.site[design.carriers[0]]] *= design.mosaic
        extra = (gains * (values & _EXTRA_COPY > 0)).sum(axis=0)
        mothers = 2 * contamination / (1 - contamination)
        fathers = np.zeros((2, count))
        if paternal:
            fathers = self.gains(2) * paternal / (1 - paternal)
            fathers[1, self.on_x] = 0
        total = gains.sum(axis=0) + mothers + fathers.sum(axis=0) + extra
        share = (gains * alleles).sum(axis=0) + extra * self.paralogue
        share += mothers * (self.founders[2:4] & _ALT).mean(axis=0)
        share += (fathers * (self.founders[:2] & _ALT)).sum(axis=0)
        share /= np.maximum(total, 1e-9)
        share = np.where(np.isnan(self.mismapped), share, self.mismapped)
        mean = (design.depth if depth is None else depth) if tube.amplified else 30.0
        expected = mean * total / (min(len(copies), 2) + mothers + 2 * paternal / (1 - paternal))
        if tube.amplified:
            expected *= rng.gamma(4, 1 / 4, count)
            if design.library_spread:
                expected *= rng.lognormal(0, design.library_spread)
            share = np.where(rng.random(count) < 0.003, rng.random(count), share)
            for site in self.site.values() if tube.role not in _FIRST and "grand" not in tube.role else ():
                # The amplicon is deep, may fail, and may lose an allele of its own accord.
                works = design.direct_reads and depth is None and rng.random() > 0.05
                expected[site] = rng.uniform(50, 400) * total[site] / 2 * works
                share[site] = rng.random() < share[site] if rng.random() < 0.05 else share[site]
        reads = rng.poisson(expected)
        alt = rng.binomial(reads, np.clip(share, 0, 1) * 0.988 + 0.006)
        dosage = (values & _ALT).sum(axis=0)
        if tube.sex == "M" and len(copies) > 1:
            dosage -= (values[0] & _ALT) * self.on_x
        self.tubes.append((tube, reads - alt, alt, dosage))

    def carries(self, paths: Mapping[Parent, NDArray[np.intp]], sex: str = "F") -> dict[Parent, bool]:
        found = {
            parent: bool(paths[parent][site] == _FIRST[parent])
            for parent, site in self.site.items()
            if parent in paths
        }
        return found | {"father": sex == "F"} if self.x and "father" in found else found

    def switches(self, paths: Mapping[Parent, NDArray[np.intp]]) -> dict[Parent, tuple[int, ...]]:
        return {
            parent: tuple(self.locus[np.diff(path, prepend=_FIRST[parent]) != 0].tolist())
            for parent, path in paths.items()
        }

    def embryo(self, number: int) -> None:
        rng, design, name = self.rng, self.design, f"E{number}"
        trouble, first = design.troubles.get(number, ""), design.carriers[0]
        paths = {
            parent: self.meiosis(parent, crossover=trouble == "crossover" and parent == first)
            for parent in _FIRST
        }
        sex = str(rng.choice(["M", "F"]))
        gametes = {parent: self.gamete(parent, path) for parent, path in paths.items()}
        copies = [alleles for alleles, _ in gametes.values()]
        carries = {parent: has and not gametes[parent][1] for parent, has in self.carries(paths, sex).items()}
        own, other = copies if first == "father" else copies[::-1]
        sister = self.alleles(paths[first] ^ 1)
        copies = {
            "swap": list(self.founders[rng.choice(range(5, _FOUNDERS), 2, replace=False)]),
            "trisomy": [*copies, sister],
            "trisomy_same": [*copies, own],
            "monosomy": [other, other][: 1 + self.x],
            "uniparental": [own, sister],
        }.get(trouble, copies)
        tube = SimulatedSample(
            name, "embryo", True, sex, carries=carries, trouble=trouble, switches=self.switches(paths)
        )
        self.add(
            tube,
            copies,
            rng.uniform(0.3, 0.6) * (trouble == "contamination"),
            0.002 if trouble == "failed" else None,
            rng.uniform(*design.fathers_dna) if trouble == "sperm" else 0.0,
        )
        if design.polar_bodies:
            second = self.meiosis("mother")
            both = [self.alleles(paths["mother"] ^ 1), self.alleles(second ^ 1)]
            self.add(SimulatedSample(f"{name}_PB1", "polar_body_1", True, of_embryo=name), both)
            self.add(
                SimulatedSample(f"{name}_PB2", "polar_body_2", True, of_embryo=name), [self.alleles(second)]
            )

    def child(self, carrying: bool) -> None:
        """The healthy child of a mosaic parent may have either haplotype. Of the same variant, it has one copy."""
        design = self.design
        wanted: dict[Parent, bool | None] = dict.fromkeys(self.site, carrying)
        if not carrying and design.mosaic < 1:
            wanted[design.carriers[0]] = self.rng.random() < (1 - design.mosaic) / (2 - design.mosaic)
        elif not carrying and design.same_variant:
            wanted[design.carriers[self.rng.integers(2)]] = True
        paths = {parent: self.meiosis(parent, wanted.get(parent)) for parent in _FIRST}
        copies = {parent: self.alleles(path) for parent, path in paths.items()}
        carries = self.carries(paths, "M")
        if not carrying and design.mosaic < 1:
            copies[design.carriers[0]][self.site[design.carriers[0]]] = 0
            carries[design.carriers[0]] = False
        stated = {parent: has != design.wrong_status for parent, has in carries.items()}
        if not carrying and design.same_variant:
            stated = {"father": True, "mother": False}
        tube = SimulatedSample(
            "child",
            "child",
            design.amplified_adults,
            "M",
            carries=carries,
            stated=stated,
            switches=self.switches(paths),
        )
        self.add(tube, list(copies.values()))

    def relative(self, role: Role) -> None:
        design, kin = self.design, KIN[role]
        site = self.site.get(kin.of, self.site[design.carriers[0]])
        for _ in range(_TRIES):
            paths = relatives_copies(kin, lambda parent: self.meiosis(parent) % 2, self.on_x)
            sex = str(self.rng.choice(["M", "F"]))
            # A male's first copy is absent on X.
            held = [path[site] for path in paths[self.x and sex == "M" :]]
            carries, shared = _FIRST[kin.of] in held, sum(each < 4 for each in held)
            if design.relative_carries in (None, carries) and design.relative_shares in (None, shared):
                break
        else:
            raise ValueError("No such relative can have that status and share that many haplotypes.")
        copies = [self.alleles(path) for path in paths]
        if design.de_novo:
            carries, copies[0][site], copies[1][site] = False, 0, 0
        status = {kin.of: carries}
        self.add(SimulatedSample("relative", role, design.amplified_adults, sex, "", status, status), copies)

    def variant(self, parent: Parent, sites: Genotypes) -> Variant:
        design, site = self.design, self.site[parent]
        position = int(self.position[site])
        bare = Variant(parent=parent, chrom=design.regions[0].chrom, position=position, origin=design.origin)
        if design.with_extent:
            return bare.replace(position=position - design.deletion // 2, end=position + design.deletion // 2)
        return bare if design.deletion else bare.replace(ref=chr(sites.ref[site]), alt=chr(sites.alt[site]))

    def family(self) -> SimulatedFamily:
        design, founders, first = self.design, self.founders, self.design.carriers[0]
        self.add(SimulatedSample("father", "father", design.amplified_adults, "M"), list(founders[:2]))
        self.add(
            SimulatedSample("mother", "mother", design.amplified_adults, "F"),
            list(founders[6:8] if design.wrong_mother else founders[2:4]),
        )
        if design.child is not None:
            self.child(design.child)
        if design.grandparent:
            role: Role = "paternal_grandfather" if first == "father" else "maternal_grandfather"
            tube = SimulatedSample(
                "grandfather", role, design.amplified_adults, "M", stated={first: not design.de_novo}
            )
            given = founders[_FIRST[first] + (self.rng.integers(2) if design.de_novo else 0)].copy()
            if design.de_novo:
                given[self.site[first]] = 0
            self.add(tube, [founders[4], given])
        if design.grandmother:
            role = "paternal_grandmother" if first == "father" else "maternal_grandmother"
            tube = SimulatedSample("grandmother", role, design.amplified_adults, "F", stated={first: False})
            self.add(tube, [founders[5], founders[_FIRST[first] + 1]])
        if design.relative:
            self.relative(design.relative)
        for number in range(1, design.embryos + 1):
            self.embryo(number)
        for number in range(1, design.sperm + 1):
            path = self.meiosis("father")
            self.add(
                SimulatedSample(f"S{number}", "sperm", True, carries=self.carries({"father": path})),
                [self.alleles(path)],
            )
        tubes, ref_reads, alt_reads, dosage = zip(*self.tubes, strict=True)
        bases = np.frombuffer(b"ACGT", np.uint8)
        ref = self.rng.integers(4, size=len(self.locus))
        sites = Genotypes.empty(len(tubes), self.locus, bases[ref], bases[ref ^ 2])
        sites.ref_reads[:], sites.alt_reads[:] = ref_reads, alt_reads
        if design.long_reads:
            for parent in design.long_reads.parents:
                own = founders[_FIRST[parent] :][:2] & _ALT
                design.long_reads.add_phase(sites, _FIRST[parent] // 2, own, self.rng)
        variants = tuple(self.variant(parent, sites) for parent in self.site)
        # A caller lists the sites at which anyone has ALT.
        listed = np.any(dosage, axis=0) | ~np.isnan(self.mismapped) | self.paralogue
        return SimulatedFamily(
            design, variants, tubes, sites.sites(listed), np.array(dosage, np.int8)[:, listed]
        )
