"""What the checks found of one sample."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from embryogui.case.conditions import Parent
from embryogui.case.people import Sex
from embryogui.inheritance import parameters
from embryogui.inheritance.composition import BOTH
from embryogui.inheritance.explanations import Explanation, Trouble
from embryogui.inheritance.noise import Noise
from embryogui.inheritance.quality import Quality


@dataclass(frozen=True)
class Assessment:
    """``evidence`` is each explanation's log-likelihood less the first's, and ``chances`` its posterior.

    ``fathers_dna_elsewhere`` are the log odds, on other chromosomes, that much of the sample is the father's own DNA.
    """

    trouble: Trouble | None
    best: Explanation
    noise: Noise
    evidence: Mapping[Explanation, float]
    chances: Mapping[Explanation, float]
    quality: Quality
    fathers_dna_elsewhere: float = 0.0

    def chance_of(self, trouble: Trouble) -> float:
        return sum(chance for each, chance in self.chances.items() if each.trouble == trouble)

    def chance_of_both_haplotypes(self, parents: Sequence[Parent]) -> float:
        """That its own copies include both of one of these parents'."""
        return sum(
            chance
            for each, chance in self.chances.items()
            if any(set(BOTH[parent]) <= set(each.composition.copies) for parent in parents)
        )

    @property
    def male(self) -> float:
        """On X, the chance of a male, also one whose sample holds enough of the father's DNA to look female.

        At half, his X is exactly a female's, so only the other chromosomes can speak against it.
        """
        seen = sum(chance for each, chance in self.chances.items() if each.sex == "male")
        hidden = parameters.HALF_FATHERS_DNA_PRIOR * np.exp(min(self.fathers_dna_elsewhere, 0))
        return float(seen + (1 - seen) * hidden)

    @property
    def female(self) -> float:
        """On X, the chance that a sound child or embryo has its father's X."""
        sound = {each: chance for each, chance in self.chances.items() if each.trouble == self.best.trouble}
        return sum(chance for each, chance in sound.items() if each.sex == "female") / sum(sound.values())

    @property
    def sex_rests_on_x(self) -> bool:
        """Whether the other chromosomes say too little of the father's DNA, which makes a male's X look female."""
        return (
            not self.trouble and -np.log(parameters.FATHERS_DNA_RULED_OUT) < self.fathers_dna_elsewhere <= 0
        )

    @property
    def sex(self) -> Sex:
        # Near half the father's DNA, X cannot oppose what the other chromosomes lean to.
        perhaps_male = self.male > parameters.SEX_ERROR or self.fathers_dna_elsewhere > 0
        if (
            self.trouble
            or self.best.sex == "unknown"
            or parameters.SEX_ERROR < self.female < 1 - parameters.SEX_ERROR
            or (self.best.sex == "female" and perhaps_male)
        ):
            return "unknown"
        return self.best.sex
