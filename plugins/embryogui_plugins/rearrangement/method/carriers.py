"""What genotypes add to the calls by depth: the samples' checks, uniparental disomy, and who is a carrier."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from embryogui.case import PARENTS, Message, Parent, Tube
from embryogui.inheritance import GRANDPARENTS, Assessment
from embryogui.iscn import Rearrangement
from embryogui.progress import Progress
from embryogui_plugins.rearrangement import messages, parameters
from embryogui_plugins.rearrangement.method.breakpoints import Place
from embryogui_plugins.rearrangement.method.depth_calls import DepthCall
from embryogui_plugins.rearrangement.method.haplotypes import Family, read_haplotypes, shows_a_lost_side
from embryogui_plugins.rearrangement.method.phase import Haplotypes, Phase, Witness, resolve
from embryogui_plugins.rearrangement.method.products import Product
from embryogui_plugins.rearrangement.results import Call


class Question(NamedTuple):
    """``karyotyped`` says, by a relative's id, whether they carry the rearrangement."""

    carrier: Parent
    rearrangement: Rearrangement
    places: Sequence[Place]
    karyotyped: Mapping[str, bool]


class Carriers:
    """``calls`` are the embryos' with what the genotypes show, and ``notes`` are of the whole family.

    ``witnesses`` are the samples that gave the phase, by their tube's id. The family has one tube of each embryo.
    """

    def __init__(
        self, question: Question, family: Family, by_depth: Sequence[DepthCall], progress: Progress
    ) -> None:
        self._question, self._family = question, family
        self._by_depth = {each.call.embryo: each for each in by_depth}
        embryos = [tube for tube in family.tubes if tube.role == "embryo"]
        self._products = {tube.id: p for tube in embryos if (p := self._by_depth[tube.subject].product)}
        self._readings = []
        for n, place in enumerate(question.places):
            sides = {tube: product.sides[n] for tube, product in self._products.items()}
            part = progress.part(n / 2, (n + 1) / 2)
            self._readings.append(read_haplotypes(family, question.carrier, place, sides, part))

        self.notes: list[Message] = []
        self.witnesses: dict[str, Witness] = {}
        calls = {embryo: each.call for embryo, each in self._by_depth.items()}
        if unsound := [tube for tube in family.tubes if tube.role in PARENTS and self._failed(tube)]:
            self.notes += [messages.PARENT_FAILED(tube=tube.named) for tube in unsound]
        else:
            calls |= {tube.subject: self._checked(tube, calls[tube.subject]) for tube in embryos}
            balanced = [tube for tube in embryos if calls[tube.subject].status == "balanced"]
            calls |= self._told_apart(balanced, calls)
        self.calls = list(calls.values())

    def _assessments(self, tube: Tube) -> list[Assessment]:
        return [each[tube.id].assessment for each in self._readings if tube.id in each]

    def _failed(self, tube: Tube) -> bool:
        return any(each.trouble in messages.FOREIGN_DNA for each in self._assessments(tube))

    def _haplotypes(self, tube: Tube) -> Haplotypes:
        return [each[tube.id].second if tube.id in each else None for each in self._readings]

    def _checked(self, tube: Tube, call: Call) -> Call:
        """Depth and genotypes are of one tube, so what is wrong with the one voids a good call by the other."""
        if call.status != "balanced":
            return call
        for assessment in self._assessments(tube):
            if assessment.trouble in messages.TROUBLES:
                return call.stopped(messages.GENOTYPES_FAILED(trouble=messages.TROUBLES[assessment.trouble]))
        excluded = [
            place.region.chrom
            for place, readings in zip(self._question.places, self._readings, strict=True)
            if tube.id in readings and not readings[tube.id].assessment.trouble
            if readings[tube.id].assessment.chance_of("uniparental_disomy") < parameters.DISOMY_EXCLUDED_UNDER
        ]
        return call.replace(disomy_untested=[each for each in call.disomy_untested if each not in excluded])

    def _told_apart(self, balanced: Sequence[Tube], calls: Mapping[str, Call]) -> dict[str, Call]:
        if not balanced:
            return {}
        for tube in self._family.tubes:
            if witness := self._witness(tube):
                self.witnesses[tube.id] = witness
        phase = resolve(self.witnesses, {tube.id: self._haplotypes(tube) for tube in balanced})
        self.notes += self._phase_notes(phase)
        trusted = not any(note.name in messages.PHASE_IN_DOUBT for note in self.notes)
        return {
            tube.subject: self._with_status(tube, calls[tube.subject], phase, trusted) for tube in balanced
        }

    def _phase_notes(self, phase: Phase) -> list[Message]:
        notes = [] if self.witnesses else [messages.NO_WITNESS()]
        for tube in self._family.tubes:
            if tube.of_relative and any(each.trouble for each in self._assessments(tube)):
                notes.append(messages.RELATIVE_FAILED(tube=tube.named))
            if count := phase.contradictions.get(tube.id):
                kind = messages.WITNESS_CROSSED if count == 1 else messages.WITNESSES_DISAGREE
                notes.append(kind(tube=tube.named))
        read = len(phase.carrier) + len(self.witnesses)
        if round(phase.misfits) >= max(
            parameters.CROSSOVERS_TO_DOUBT, parameters.CROSSED_SHARE_TO_DOUBT * read
        ):
            notes.append(messages.BREAKPOINTS_UNLINKED())
        return notes

    def _with_status(self, tube: Tube, call: Call, phase: Phase, trusted: bool) -> Call:
        if tube.id in phase.discordant:
            if self._by_depth[tube.subject].exclusion < parameters.EXCLUDING_ODDS_IF_DISCORDANT:
                return call.stopped(messages.MAY_BE_ADJACENT())
            return call.noted(messages.CROSSOVER())
        chance = phase.carrier[tube.id]
        if not trusted or not self.witnesses:
            return call
        if max(chance, 1 - chance) < parameters.SURE_STATUS:
            return call.replace(carrier_chance=chance).noted(messages.HAPLOTYPES_UNCLEAR())
        return call.replace(status="carrier" if chance > 0.5 else "normal", carrier_chance=chance)

    def _witness(self, tube: Tube) -> Witness | None:
        if self._failed(tube) or all(each is None for each in self._haplotypes(tube)):
            return None
        if tube.id in self._products:
            return self._unbalanced_witness(tube, self._products[tube.id])
        if tube.role.endswith(("child", "half_sibling")) and tube.id in self._question.karyotyped:
            derivative = self._question.karyotyped[tube.id]
        elif tube.role in GRANDPARENTS and (origin := self._origin()):
            # Both grandparents show the same meiosis, so only one of them counts.
            if any(each.role in GRANDPARENTS and each.id in self.witnesses for each in self._family.tubes):
                return None
            derivative = origin == "father"
        else:
            return None
        return Witness(self._haplotypes(tube), [derivative] * 2, parameters.WRONG_WITNESS)

    def _origin(self) -> Parent | None:
        """The grandparent who gave the rearrangement. One without it does not name the other: it may be new."""
        question = self._question
        origins = {question.rearrangement.origin} - {None}
        cleared: set[Parent | None] = set()
        for tube in self._family.tubes:
            grandparent = GRANDPARENTS.get(tube.role)
            if grandparent and grandparent.of == question.carrier and tube.id in question.karyotyped:
                stated = origins if question.karyotyped[tube.id] else cleared
                stated.add("mother" if grandparent.grandmother else "father")
        return origins.pop() if len(origins) == 1 and not origins & cleared else None

    def _unbalanced_witness(self, tube: Tube, product: Product) -> Witness | None:
        question = self._question
        if product.whole_chromosomes and not self._is_the_carriers(tube, product):
            return None
        haplotypes, derivative = [], []
        for place, sides, read in zip(question.places, product.sides, self._haplotypes(tube), strict=True):
            if shows_a_lost_side(self._family, question.carrier, place, tube, sides):
                self.notes.append(messages.DEPTH_CONTRADICTED(tube=tube.named))
                return None
            single = [side for side in sides if side in ("n", "d")]
            haplotypes.append(read if single else None)
            derivative.append(single[:1] == ["d"])
        if all(each is None for each in haplotypes):
            return None
        wrong = parameters.WRONG_3_TO_1_WITNESS if product.segregation == "3:1" else parameters.WRONG_WITNESS
        return Witness(haplotypes, derivative, wrong)

    def _is_the_carriers(self, tube: Tube, product: Product) -> bool:
        """An ordinary trisomy or monosomy says nothing of the phase. A product has both of the carrier's haplotypes
        of that chromosome, or neither."""
        for (copies, _), readings in zip(product.copies, self._readings, strict=True):
            if copies == 1:
                continue
            if tube.id not in readings:
                return False
            found = readings[tube.id].assessment.best
            of_carrier = found.parent == self._question.carrier
            both = found.trouble == "trisomy" and of_carrier and not found.doubled
            neither = found.trouble in ("monosomy", "uniparental_disomy") and not of_carrier
            if not (both if copies else neither):
                return False
        return True
