"""Whether each sample of a family is what it is said to be, and who is to blame where two do not fit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from embryogui.case.conditions import PARENTS
from embryogui.formats.genotypes import Genotypes
from embryogui.inheritance import parameters
from embryogui.inheritance.assessment import Assessment
from embryogui.inheritance.chains import Member
from embryogui.inheritance.judging import judge_sample
from embryogui.inheritance.model import Inheritance
from embryogui.inheritance.quality import qualities
from embryogui.progress import Progress, thread_pool


def check_family(
    model: Inheritance,
    progress: Progress | None = None,
    elsewhere: Mapping[Member, Assessment] | None = None,
    every_site: Genotypes | None = None,
) -> list[Assessment]:
    """Fit the model, and give each member's assessment. Unsound members end up ``silent`` in the model.

    ``elsewhere`` holds assessments from other chromosomes, which add to the evidence on identity, contamination
    and whole sets of chromosomes. For a genome, check a few thousand sites and then ``apply_assessments``.
    ``every_site`` is the model's genotypes before ``marker_sites`` left out those whose ALT the parents lack.
    """
    progress, elsewhere = progress or Progress(), elsewhere or {}
    counted = qualities(
        model.genotypes if every_site is None else every_site, model.members, model.x_chromosome
    )
    for number, part in enumerate(model.parts):
        if part.observations.only_repeats:
            counted[number] = model.repeats.quality(part.member.row)
    for number, (part, quality) in enumerate(zip(model.parts, counted, strict=True)):
        # Fitting is slow to lower a dropout rate, so it starts from what is already known.
        if ((known := elsewhere.get(part.member)) and known.trouble) or quality.excluded:
            model.silent.add(number)
        elif known and known.quality.depth is None:
            model.set_composition(number, part.composition, known.noise)
        elif part.noise.length and quality.dropout is not None and quality.dropout < part.noise.total_dropout:
            half = max(quality.dropout / 2, parameters.MIN_STARTING_DROPOUT)
            model.set_composition(number, part.composition, replace(part.noise, dropout=half, lost=half))
    first_noise, assessments = [part.noise for part in model.parts], list[Assessment]()
    blamed: dict[int, Assessment] = {}

    def judge(number: int) -> Assessment:
        progress.check()
        return blamed.get(number) or judge_sample(
            model, number, counted[number], elsewhere.get(model.members[number])
        )

    # An unsound sample misleads the others, so the fit starts again without it and all are judged again.
    for start, end in ((0, 0.6), (0.6, 0.85), (0.85, 1)):
        for number in set(range(len(model.parts))) - model.silent:
            model.set_composition(number, model.parts[number].composition, first_noise[number])
        model.fit(progress.part(start, (start + end) / 2))
        with thread_pool(2) as pool:
            assessments = list(pool.map(judge, range(len(model.members))))
        _blame(model, assessments, blamed)
        before = set(model.silent), [part.composition.copies for part in model.parts]
        fitted = [part.composition for part in model.parts]
        apply_assessments(model, assessments)
        if before == (model.silent, [part.composition.copies for part in model.parts]):
            break
    else:
        model.fit(fit_noise=False)
    for number, composition in enumerate(fitted):
        if model.parts[number].composition != composition:
            model.update(number)
    return assessments


def apply_assessments(model: Inheritance, assessments: Sequence[Assessment]) -> None:
    """Give a model of the same members what was found of them, so that it can ``fit(fit_noise=False)``."""
    model.silent = {number for number, assessment in enumerate(assessments) if assessment.trouble}
    for number, assessment in enumerate(assessments):
        understood = assessment.trouble in (None, "maternal_contamination")
        composition = (
            assessment.best.composition if understood else next(iter(assessment.evidence)).composition
        )
        model.set_composition(number, composition, assessment.noise)


def _blame(model: Inheritance, assessments: list[Assessment], blamed: dict[int, Assessment]) -> None:
    """A parent looks unrelated to a child who is not theirs. The parent is in doubt only where two or more
    relatives do not fit; a lone child takes the flag itself. The ``blamed`` stay so, since silencing one
    side of a mismatch would acquit the other."""
    parents = [number for number, member in enumerate(model.members) if member.role in PARENTS]
    # Where both parents look wrong, a child who fits neither is the likelier cause.
    both_wrong = all(assessments[number].trouble for number in parents)
    # A stranger's tube makes sound parents look wrong. They are judged again once it is silent.
    misled = any(
        assessment.best.is_not_child_of(None) and model.members[number].role in ("child", "embryo")
        for number, assessment in enumerate(assessments)
        if number not in model.silent
    )
    for number, member in enumerate(model.members):
        if member.role not in PARENTS or assessments[number].trouble != "not_this_family" or number in blamed:
            continue
        kin = [
            other
            for other, part in enumerate(model.parts)
            if other != number and any(copy.parent == member.role for copy in part.composition.copies)
            if not (both_wrong and assessments[other].best.is_not_child_of(None))
            and assessments[other].trouble != "failed_amplification"
        ]
        odds = max(assessments[number].evidence.values())
        if (len(kin) >= parameters.KIN_TO_BLAME_A_PARENT and not misled) or assessments[
            number
        ].quality.excluded:
            blamed[number] = assessments[number]
            continue
        assessments[number] = replace(
            assessments[number], trouble=None, best=next(iter(assessments[number].evidence))
        )
        lone = len(kin) < parameters.KIN_TO_BLAME_A_PARENT
        for other in kin if lone and odds > parameters.SURELY_UNRELATED else ():
            assessment = assessments[other]
            if assessment.trouble != "not_this_family":
                strangers = [each for each in assessment.evidence if each.trouble == "not_this_family"]
                best = next((each for each in strangers if each.parent == member.role), strangers[0])
                assessment = replace(
                    assessment, trouble=best.trouble, best=best, evidence={**assessment.evidence, best: odds}
                )
            blamed[other] = assessments[other] = assessment
