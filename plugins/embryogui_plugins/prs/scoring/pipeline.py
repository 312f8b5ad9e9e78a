"""Scoring from start to end: people by their genotypes, embryos by their haplotypes, then what it means."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

from embryogui.case import Build, Message
from embryogui.errors import InputError
from embryogui.formats import Source
from embryogui.genome import agreed_build
from embryogui.progress import Progress
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.inputs import Inputs, Subject
from embryogui_plugins.prs.results import Matching, Result, Scored, ScoreResult, variants_read
from embryogui_plugins.prs.risk.joint import with_risks
from embryogui_plugins.prs.risk.percentiles import MIN_COVERED, reference_for, standardised
from embryogui_plugins.prs.scores.library import load_score
from embryogui_plugins.prs.scores.score import Score, Status
from embryogui_plugins.prs.scores.shipped import ovarian_score
from embryogui_plugins.prs.scoring.lean import lean
from embryogui_plugins.prs.scoring.matching import CALLED, FILLED, LOST, SPAN, SUM, UNFILLED, count_statuses
from embryogui_plugins.prs.scoring.people import Options, Tally, score_genomes
from embryogui_plugins.prs.scoring.samples import choose_samples
from embryogui_plugins.prs.scoring.sums import Genome

MIN_DEPTH = 5
# Up to this share of the variance, what an unlisted site means hardly moves the score.
_UNASKED = 0.1


def build_of(inputs: Inputs, needed: bool) -> Build | None:
    builds = {file.name: file.build for file in inputs.files}
    return agreed_build(inputs.build, builds) if needed or inputs.build or any(builds.values()) else None


def scores_of(inputs: Inputs) -> list[Score]:
    kept = {document.summary["id"]: document for document in inputs.documents}
    return [
        lean(load_score(kept[name]), build_of(inputs, False))
        if name in kept
        else ovarian_score(build_of(inputs, True) or "GRCh38")
        for name in inputs.settings.scores
    ]


def analyse(inputs: Inputs, scores: Sequence[Score], progress: Progress) -> Result:
    settings, files = inputs.settings, {file.id: file for file in inputs.files}
    build, embryos = build_of(inputs, False), any(subject.role == "embryo" for subject in inputs.subjects)
    chosen = choose_samples(inputs)
    genomes = {}
    for subject in inputs.subjects:
        calls = [sample for tube in subject.tubes for sample in chosen.for_calls[tube.id]]
        if tracks := [Source.of(files[s.file], s.name) for s in calls]:
            keep = embryos and subject.role in ("father", "mother")
            genomes[subject.id] = Genome(
                tuple(tracks), subject.sex, settings.ancestry.get(subject.id, ""), keep
            )
    if not genomes or (embryos and not any(genome.keep for genome in genomes.values())):
        raise InputError("Scores need a parent's called genotypes: a VCF, BCF, PLINK files or SNP arrays.")
    options = Options(build, settings.absent, Path(inputs.reference.path) if inputs.reference else None)
    direct = score_genomes(scores, list(genomes.values()), options, progress.part(0, 0.2 if embryos else 1))
    tallies = {subject: [each[number] for each in direct] for number, subject in enumerate(genomes)}
    withheld: dict[str, Message] = {}
    phase = ""
    if not any(tally.totals[CALLED] for each in direct for tally in each):
        raise _nothing_matched(inputs, scores, direct[0][0])
    if embryos:
        from embryogui_plugins.prs.embryos.family import score_family

        build = build or next((s.info.build for s in scores if s.info.build), None) or agreed_build(None, {})
        family = score_family(inputs, chosen.for_haplotypes, build, scores, tallies, progress.part(0.2, 1))
        tallies, withheld, phase = tallies | family.tallies, family.withheld, family.phase
    withheld |= {each.id: each.withheld for each in inputs.subjects if each.withheld}
    results = []
    for number, score in enumerate(scores):
        own = {subject: each[number] for subject, each in tallies.items()}
        people = [
            _scored(each, own.get(each.id), withheld.get(each.id), score, inputs) for each in inputs.in_order
        ]
        matchings = _matchings([each for each in inputs.subjects if each.id in genomes], own)
        question = any(tally.unasked for tally in own.values())
        results.append(
            ScoreResult(
                info=score.info,
                matched=variants_read(matchings),
                people=tuple(with_risks(people, score.info, inputs)),
                matchings=matchings,
                question=question,
            )
        )
    return Result(build=build, scores=tuple(results), phase=phase, unused=chosen.unused)


def _nothing_matched(inputs: Inputs, scores: Sequence[Score], tally: Tally) -> InputError:
    which = f"the score {scores[0].info.id}" if len(scores) == 1 else "any of the scores"
    where = inputs.files[0].name if len(inputs.files) == 1 else "the genotype files"
    if not any((score.locus > 0).any() for score in scores):
        remedy = "It is matched by rsID alone: use its harmonised file, which has positions."
    elif (tally.status == Status.UNCALLED).any():
        remedy = "Its sites are listed, but with no calls."
    else:
        remedy = "Check that both are on one genome build, and that the genotypes cover the whole genome."
    return InputError(f"No variant of {which} is called in {where}. {remedy}")


def _matchings(people: Sequence[Subject], tallies: dict[str, Tally]) -> tuple[Matching, ...]:
    alike: dict[int, list[Subject]] = {}
    for person in people:
        alike.setdefault(id(tallies[person.id].status), []).append(person)
    return tuple(
        Matching(
            subjects=tuple(person.id for person in group),
            counts=tuple(count_statuses(tallies[group[0].id].status).tolist()),
            status=tallies[group[0].id].status,
            nearby=tallies[group[0].id].questions,
        )
        for group in alike.values()
    )


def _scored(
    subject: Subject, tally: Tally | None, withheld: Message | None, score: Score, inputs: Inputs
) -> Scored:
    found = Scored(subject=subject.id, role=subject.role)
    if withheld:
        return found.replace(reason=withheld)
    if tally is None or not tally.totals[CALLED]:
        return found.replace(reason=messages.NO_CALLS())
    totals = tally.totals.tolist()
    covered = max(0.0, 1 - totals[LOST] / tally.variance) if tally.variance else 1.0
    found = found.replace(
        sum=totals[SUM], sd=math.sqrt(totals[FILLED]), covered=covered, called=int(totals[CALLED])
    )
    if tally.unasked > _UNASKED:
        return found.replace(reason=messages.UNLISTED_SITES())
    if tally.depth is not None and tally.depth < MIN_DEPTH:
        return found.replace(reason=messages.SHALLOW(depth=tally.depth))
    if covered < MIN_COVERED:
        return found.replace(reason=messages.LITTLE_COVERED(needed=MIN_COVERED))
    reference = reference_for(score.info, subject, inputs)
    if isinstance(reference, Message):
        return found.replace(reason=reference)
    return standardised(found, reference, totals[SUM] + totals[UNFILLED], totals[LOST], totals[SPAN])
