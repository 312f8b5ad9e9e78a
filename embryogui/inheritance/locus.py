"""The variant's own site: which haplotype carries it, and so who does.

The markers give each group of samples that share meioses a posterior over its states at the variant. The
variant then has an unknown phase, on which the groups' direct reads, typed tests and stated statuses bear:

    P(phase) ∝ Π_groups Σ_states P(state | markers) P(evidence | state, phase)
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import Parent
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Chain, Part
from embryogui.inheritance.composition import BALANCED, EGG, FIRST_HAPLOTYPE, SPERM, grandparental, levels_of
from embryogui.inheritance.misreading import chance_sharing_misread
from embryogui.inheritance.noise import Floats


class Account(NamedTuple):
    """Whether the direct tests are ``blind`` to the variant, and whether it is ``new``, and not inherited."""

    blind: bool
    new: bool


@dataclass(frozen=True)
class Site:
    """One variant, of one parent or of both. ``on_both`` are parents who have it on every copy.

    ``blind`` is the chance that the direct tests cannot see the variant at all, and ``seen`` says that
    unamplified reads surely can. With ``unknown_origin`` it may be new or mosaic, so that a relative may have its
    haplotype without it.
    """

    parents: tuple[Parent, ...]
    on_both: tuple[Parent, ...] = ()
    mosaic: tuple[Parent, ...] = ()
    seen: bool = False
    unknown_origin: bool = False

    def elsewhere(self, recessive: bool) -> float:
        """The chance that a copy from outside the family has the variant too."""
        if len(self.parents) == 2:
            return parameters.ELSEWHERE_IF_IN_BOTH
        return parameters.ELSEWHERE_IF_RECESSIVE if recessive else parameters.ELSEWHERE_IF_RARE

    @property
    def accounts(self) -> dict[Account, float]:
        """Each with its prior. The first is the usual one."""
        blind = parameters.BLIND_IF_SEEN if self.seen else parameters.BLIND
        tests = {False: 1 - blind, True: blind}
        origins = {False: 1.0}
        if self.unknown_origin:
            origins = {False: 1 - parameters.NOT_INHERITED, True: parameters.NOT_INHERITED}
        return {Account(b, new): tests[b] * origins[new] for new in origins for b in tests}


@dataclass(frozen=True)
class Direct:
    """What is known of one sample at the site: its observation's ``code``, and typed test results.

    ``deleted`` has the plain odds, from the SNPs inside a deletion, that its copy from a parent is missing.
    ``lacking`` marks a relative in whom nothing shows the variant.
    """

    code: int = 0
    typed: Mapping[Parent, bool] = field(default_factory=dict)
    deleted: Mapping[Parent, float] = field(default_factory=dict)
    lacking: bool = False


class Status(NamedTuple):
    """A relative's stated status. A grandparent's (``through`` its haplotype's meiosis) needs no sample.

    ``who`` is the relative's id. One who has DNA from outside the couple has the variant from there with the chance
    ``elsewhere``. A status that is ``read`` comes from their own deep reads, and not from anyone's statement.
    A phased file's is that of its first haplotype, and has the chance that the phaser ``flipped`` the variant.
    """

    who: str
    group: str
    carries: Mapping[Parent, bool]
    grandmother: bool | None = None
    elsewhere: float | None = None
    read: bool = False
    flipped: float | None = None


@dataclass(frozen=True)
class Unit:
    """A chain, and the ``posterior`` of its states at the site."""

    chain: Chain
    posterior: Floats


class Locus:
    """Arrays are [account, phase, present, state]. ``present`` says, for each parent, whether the gamete with
    the haplotype has the variant too, which is in doubt only for a mosaic parent."""

    def __init__(
        self, site: Site, units: Sequence[Unit], direct: Mapping[int, Direct], statuses: Sequence[Status]
    ) -> None:
        """``direct`` is by row of the genotypes."""
        self.site, self.units, self.direct = site, units, direct
        self.phases = list(product(*([(0, 1)] if p in site.on_both else [(0,), (1,)] for p in site.parents)))
        self.presences = list(product(*([0, 1] if p in site.mosaic else [1] for p in site.parents)))
        shares = product(*(parameters.MOSAIC_SHARES if p in site.mosaic else [1.0] for p in site.parents))
        self._weights = np.array(
            [np.where(self.presences, each, 1 - np.array(each)).prod(axis=1) for each in shares]
        )
        self._unit_of = {
            part.member.group: number for number, unit in enumerate(units) for part in unit.chain.parts
        }
        self._evidence = [self._direct_evidence(unit) for unit in units]
        self._matches = [(s, match) for s in statuses if (match := self._match(s)) is not None]
        doubted = [parameters.DOUBTED_STATUS_ERROR] * len(self._matches)
        whole = self._total(self._joint(doubted))
        wrong = [np.exp(self._total(self._joint(doubted, number)) - whole) for number in range(len(doubted))]
        self.opposed: list[str] = []
        # The parents whose phased file is opposed.
        self.opposed_files: list[Parent] = []
        self._errors = []
        for (status, _), chance in zip(self._matches, wrong, strict=True):
            error = parameters.STATUS_ERROR
            if chance > parameters.OPPOSED:
                error = parameters.DOUBTED_STATUS_ERROR
                if status.flipped is None:
                    self.opposed.append(status.who)
                else:
                    self.opposed_files += status.carries
            self._errors.append(max(error, status.flipped or 0))
        self._solved = self._joint(self._errors)
        self._fits = self._log_likelihoods(self._solved)

    def _alleles(self) -> NDArray[np.bool_]:
        """[phase, present, parent, haplotype]: where each parent's variant is."""
        alleles = np.zeros((len(self.phases), len(self.presences), len(self.site.parents), 5), bool)
        for (i, phase), (j, present) in product(enumerate(self.phases), enumerate(self.presences)):
            for k, parent in enumerate(self.site.parents):
                alleles[i, j, k, FIRST_HAPLOTYPE[parent] + np.array(phase[k])] = present[k]
        return alleles

    def _direct_evidence(self, unit: Unit) -> Floats:
        alleles = self._alleles().any(axis=2)
        evidence = np.ones((len(self.site.accounts), *alleles.shape[:2], unit.chain.states))
        for number, part in enumerate(unit.chain.parts):
            if (direct := self.direct.get(part.member.row)) is None:
                continue
            # A blind test reads the variant as the normal allele, as does any test of one who never had it.
            fallible = part.noise.amplified or not self.site.seen
            hidden = [(blind and fallible) or (new and direct.lacking) for blind, new in self.site.accounts]
            shown = np.array([alleles * (not each) for each in hidden])
            if direct.code:
                configurations = shown[..., :4] @ (1 << np.arange(4))
                evidence *= _test_likelihoods(unit.chain, number, direct.code)[configurations]
            if direct.typed:
                evidence *= self._typed_likelihood(shown[..., unit.chain.held(number)], direct.typed)
            for copy, held in zip(part.composition.copies, unit.chain.held(number).T, strict=True):
                if copy.parent and copy.parent in direct.deleted:
                    evidence *= np.where(shown[..., held], direct.deleted[copy.parent], 1)
        return evidence

    def _typed_likelihood(self, copies: NDArray[np.bool_], typed: Mapping[Parent, bool]) -> Floats:
        """A test sees alleles, and cannot tell whose they are where the parents have the same variant."""
        complete = len(typed) == len(self.site.parents)
        likelihood = np.ones(copies.shape[:-1])
        tests = [(copies.any(axis=-1), any(typed.values()))]
        if len(self.site.parents) == 2:
            tests.append((~copies.all(axis=-1), not all(typed.values())))
        for there, seen in tests:
            if seen or complete:
                chance = np.where(there, 1 - parameters.TEST_DROPOUT, parameters.TEST_FALSE)
                likelihood *= chance if seen else 1 - chance
        return likelihood

    def _carries(
        self, group: str, parent: Parent, grandmother: bool | None = None
    ) -> NDArray[np.bool_] | None:
        """[phase, present, state], or None where no sample shows that meiosis."""
        if group not in self._unit_of:
            return None
        chain, alleles = (
            self.units[self._unit_of[group]].chain,
            self._alleles()[:, :, self.site.parents.index(parent)],
        )
        meiosis = grandparental(parent) if grandmother is not None else SPERM if parent == "father" else EGG
        part = next(
            (p for p in chain.parts if p.member.group == group and meiosis in p.composition.meioses), None
        )
        if part is None:
            return None
        return np.asarray(
            alleles[..., FIRST_HAPLOTYPE[parent] + (chain.state_of(part, meiosis) ^ bool(grandmother))]
        )

    def _match(self, status: Status) -> Floats | None:
        """[account, phase, present, state]: the chance that the status is true. None where it says nothing of the
        phase."""
        stated = {parent: has for parent, has in status.carries.items() if parent in self.site.parents}
        if not stated or status.group not in self._unit_of:
            return None
        if status.flipped is not None:
            return self._fits_phased_file(status)
        match: NDArray[Any]
        if len(self.site.parents) == 2 and status.grandmother is None and status.elsewhere is None:
            match = self._fits_zygosity(status.group, list(stated.values()))
        else:
            ((parent, has),) = stated.items()
            if status.elsewhere is None:
                carries: NDArray[Any] | None = self._carries(status.group, parent, status.grandmother)
            else:
                carries = self._relative_carries(status.group, parent, status.elsewhere, has)
            if carries is None or parent in self.site.on_both:
                return None
            match = carries if has else 1 - carries
        lacking = not any(stated.values())
        return np.array([np.maximum(match, each.new and lacking) for each in self.site.accounts], float)

    def _fits_phased_file(self, status: Status) -> Floats:
        """The parent's own reads show the haplotype, whatever the variant's origin and its share of cells."""
        ((parent, on_first),) = status.carries.items()
        haplotype = self._held(status.group)[:, 0] - FIRST_HAPLOTYPE[parent]
        carries = np.array(
            [np.isin(haplotype, each[self.site.parents.index(parent)]) for each in self.phases]
        )
        return np.asarray((carries == on_first)[None, :, None], float)

    def _held(self, group: str) -> NDArray[np.int64]:
        chain = self.units[self._unit_of[group]].chain
        return chain.held([part.member.group for part in chain.parts].index(group))

    def _relative_carries(self, group: str, parent: Parent, elsewhere: float, has: bool) -> Floats:
        """[phase, present, state]: the chance that they have the variant, by this parent's haplotypes or not."""
        held = self._held(group)
        by_descent = self._alleles()[:, :, self.site.parents.index(parent)][..., held].any(axis=-1)
        unshared = max(elsewhere, parameters.ELSEWHERE_IF_UNSHARED)
        shared = (held >= 0).sum(axis=1)
        misread = self.sharing_misread(group) * (shared == 1)
        # Having the variant is itself the sign of a shared haplotype, unless the tube is wrong.
        truly_shared = 1.0 if has else 1 - misread
        return np.where(
            by_descent, truly_shared, np.where((shared == 0) | (misread > 0), unshared, elsewhere)
        )

    def sharing_misread(self, group: str) -> float:
        """The chance that a relative who seems to have one of the couple's haplotypes has none."""
        parts = self.units[self._unit_of[group]].chain.parts
        return min(chance_sharing_misread(part) for part in parts if part.member.group == group)

    def shared_haplotypes(self, group: str) -> Floats:
        """The chances that a relative has none of the couple's haplotypes here, one, and two, by markers alone."""
        count = (self._held(group) >= 0).sum(axis=1)
        return np.asarray(np.bincount(count, self.units[self._unit_of[group]].posterior, 3), float)

    def _fits_zygosity(self, group: str, answers: Sequence[bool]) -> NDArray[np.bool_]:
        """Of one variant in both parents a child's copies can be counted, but not told apart."""
        held = self._held(group)
        copies = self._alleles().sum(axis=2)[..., held].sum(axis=-1)
        # A son's one X is all that he can have.
        fewest = min(answers.count(True), held.shape[1])
        return np.asarray((fewest <= copies) & (copies <= 2 - answers.count(False)))

    def _joint(self, errors: Sequence[float], wrong: int | None = None) -> list[Floats]:
        """Each unit's P(state, evidence); with ``wrong``, only where that status is false."""
        joint = [evidence * unit.posterior for evidence, unit in zip(self._evidence, self.units, strict=True)]
        for number, ((status, match), error) in enumerate(zip(self._matches, errors, strict=True)):
            right = 0 if number == wrong else 1 - error
            joint[self._unit_of[status.group]] *= match * right + (1 - match) * error
        return joint

    def _log_likelihoods(self, joint: Sequence[Floats]) -> Floats:
        """[unit, account, phase, mosaic share], with the prior as a last unit."""
        prior = np.ones((len(self.site.accounts), len(self.phases), len(self._weights)))
        prior *= np.array(list(self.site.accounts.values()))[:, None, None]
        return np.log(np.array([*(each.sum(axis=-1) @ self._weights.T for each in joint), prior]) + 1e-300)

    def _total(self, joint: Sequence[Floats]) -> float:
        return float(np.logaddexp.reduce(self._log_likelihoods(joint).sum(axis=0), axis=None))

    def _posterior(self, without: int | None = None) -> Floats:
        fits = self._fits.sum(axis=0) - (0 if without is None else self._fits[without])
        return np.asarray(np.exp(fits - np.logaddexp.reduce(fits, axis=None)))

    def phase(self, parent: Parent, without: str | None = None) -> tuple[int, float]:
        """The haplotype that likelier carries the variant, and the chance that it does not."""
        if parent in self.site.on_both:
            return 0, 0.0
        chances = self._posterior(self._unit_of[without] if without else None).sum(axis=(0, 2))
        second = np.array([phase[self.site.parents.index(parent)] == (1,) for phase in self.phases])
        either = chances[~second].sum(), chances[second].sum()
        return int(np.argmax(either)), float(min(either))

    @property
    def statuses(self) -> list[Status]:
        """Those of relatives that bear on the phase."""
        return [status for status, _ in self._matches if status.flipped is None]

    def doubt_without_statuses(self, parent: Parent, group: str) -> float:
        """The chance that ``phase`` is wrong, had no status been stated in this group."""
        errors = [
            0.5 if status.group == group else error
            for (status, _), error in zip(self._matches, self._errors, strict=True)
        ]
        fits = self._log_likelihoods(self._joint(errors)).sum(axis=0)
        chances = np.exp(fits - np.logaddexp.reduce(fits, axis=None)).sum(axis=(0, 2))
        chosen = self.phase(parent)[0]
        other = [chosen not in phase[self.site.parents.index(parent)] for phase in self.phases]
        return float(chances[other].sum())

    def sources(self, parent: Parent) -> list[str]:
        """The groups of samples whose own evidence favours the likelier phase clearly."""
        files = [status.group for status, _ in self._matches if status.flipped is not None]
        return [group for group in self._favouring(parent) if group not in files]

    def is_shown_by_file(self, parent: Parent) -> bool:
        """Whether the parent's phased file favours it clearly."""
        return len(self._favouring(parent)) > len(self.sources(parent))

    def _favouring(self, parent: Parent) -> list[str]:
        chosen = self.phase(parent)[0]
        same = np.array([chosen in phase[self.site.parents.index(parent)] for phase in self.phases])
        if same.all():
            return []
        seeing = [not account.blind for account in self.site.accounts]
        fits = self._fits[..., -1][:, seeing].max(axis=1)
        odds = fits[:, same].max(axis=1) - fits[:, ~same].max(axis=1)
        return [group for group, unit in self._unit_of.items() if odds[unit] > np.log(parameters.SOURCE_ODDS)]

    def carrier_chance(self, group: str, parent: Parent, own_evidence: bool = True) -> float:
        """Without its ``own_evidence``, this is what linkage alone says of the group."""
        return float(self.joint_chances(group, (parent,), own_evidence)[1])

    def joint_chances(self, group: str, parents: Sequence[Parent], own_evidence: bool = True) -> Floats:
        """The chance of each way to have these parents' copies: an axis for each, with 1 for the variant."""
        if group not in self._unit_of:
            return np.full((2,) * len(parents), 0.5 ** len(parents))
        carrying: list[NDArray[np.bool_] | float] = []
        for parent in parents:
            carries = 1.0 if parent in self.site.on_both else self._carries(group, parent)
            carrying.append(0.5 if carries is None else carries)
        unit = self._unit_of[group]
        joint = (
            self._solved[unit]
            if own_evidence
            else self.units[unit].posterior * np.ones_like(self._solved[unit])
        )
        others = self._posterior(unit)
        chances = np.zeros((2,) * len(parents))
        for way in np.ndindex(chances.shape):
            fitting = joint
            for has, carries in zip(way, carrying, strict=True):
                fitting = fitting * (carries if has else 1 - carries)
            chances[way] = (others * (fitting.sum(axis=-1) @ self._weights.T)).sum()
        return np.asarray(chances / chances.sum())


def _test_likelihoods(chain: Chain, number: int, code: int) -> Floats:
    """[configuration, state]. A deep test may read a copy that the markers around it have lost."""
    in_stretch = _read_likelihoods(chain.parts[number], code)[chain.columns(number, rare=True)]
    by_axis = in_stretch.reshape(-1, *chain.sizes)
    balanced = by_axis.take([BALANCED], axis=1 + len(chain.meioses) + number)
    own = parameters.TEST_OF_ITS_OWN
    return np.asarray((1 - own) * by_axis + own * balanced).reshape(in_stretch.shape)


def _read_likelihoods(part: Part, code: int) -> Floats:
    """[column]. The variant's site is read by an assay of its own, so it does not get the markers' rates."""
    noise = replace(
        part.noise,
        dropout=parameters.UNAMPLIFIED_TEST_DROPOUT,
        false_alleles=parameters.UNAMPLIFIED_TEST_FALSE,
    )
    if part.noise.amplified:
        noise = replace(
            noise,
            dropout=max(part.noise.dropout, 2 * parameters.TEST_DROPOUT),
            false_alleles=max(part.noise.false_alleles / 2, parameters.TEST_FALSE),
            overdispersion=max(part.noise.overdispersion, parameters.TEST_OVERDISPERSION),
        )
    return np.asarray(
        levels_of(part.composition, part.noise.length > 0, True)[1] @ noise.likelihoods(np.array([code]))[0]
    )
