"""Scoring from start to end: people by their genotypes, embryos by their haplotypes, then what it means."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.genome import agreed_build
from embryogui.progress import Progress
from embryogui_plugins.prs.inputs import Inputs, Secret, Subject
from embryogui_plugins.prs.results import Matching, Result, Scored, ScoreResult
from embryogui_plugins.prs.risk.percentiles import MIN_COVERED, reference_for, standardised, with_risk
from embryogui_plugins.prs.scores.library import load_score
from embryogui_plugins.prs.scores.score import Score, Status
from embryogui_plugins.prs.scores.shipped import ovarian_score
from embryogui_plugins.prs.scoring.matching import CALLED, FILLED, LOST, SPAN, SUM, UNFILLED
from embryogui_plugins.prs.scoring.people import Genome, Options, Tally, Track, score_genomes

MIN_DEPTH = 5
# Up to this share of the variance, what an unlisted site means hardly moves the score.
_UNASKED = 0.1


def build_of(inputs: Inputs, needed: bool) -> Build | None:
    builds = {file.name: file.build for file in inputs.files}
    return agreed_build(inputs.build, builds) if needed or inputs.build or any(builds.values()) else None


def scores_of(inputs: Inputs) -> list[Score]:
    kept = {document.summary["id"]: document for document in inputs.documents}
    return [
        load_score(kept[name]) if name in kept else ovarian_score(build_of(inputs, True) or "GRCh38")
        for name in inputs.settings.scores
    ]


def analyse(inputs: Inputs, scores: Sequence[Score], progress: Progress) -> Result:
    settings, files = inputs.settings, {file.id: file for file in inputs.files}
    build, embryos = build_of(inputs, False), any(subject.role == "embryo" for subject in inputs.subjects)
    genomes = {}
    for subject in inputs.subjects:
        data = [pair for tube in subject.tubes if tube.role not in ("embryo", "sperm") for pair in tube.data]
        tracks = [Track(Path(files[file].path), files[file].kind, name) for file, name in data]
        if tracks := [track for track in tracks if track.kind != "alignments"]:
            keep = embryos and subject.role in ("father", "mother")
            genomes[subject.id] = Genome(
                tuple(tracks), subject.sex, settings.ancestry.get(subject.id, ""), keep
            )
    if not genomes or (embryos and not any(genome.keep for genome in genomes.values())):
        raise InputError("Scores need a parent's called genotypes: a VCF, BCF, PLINK files or SNP arrays.")
    options = Options(build, settings.absent, Path(settings.fasta) if settings.fasta else None)
    direct = score_genomes(scores, list(genomes.values()), options, progress.part(0, 0.2 if embryos else 1))
    tallies = {subject: [each[number] for each in direct] for number, subject in enumerate(genomes)}
    withheld: dict[str, tuple[str, Secret]] = {}
    phase = ""
    if not any(tally.totals[CALLED] for each in direct for tally in each):
        raise _nothing_matched(inputs, scores, direct[0][0])
    if embryos:
        from embryogui_plugins.prs.embryos.family import score_family

        build = build or next((s.info.build for s in scores if s.info.build), None) or agreed_build(None, {})
        family = score_family(inputs, build, scores, tallies, progress.part(0.2, 1))
        tallies, withheld, phase = tallies | family.tallies, family.withheld, family.phase
    withheld |= {each.id: (each.withheld, each.secret) for each in inputs.subjects if each.withheld}
    results = []
    for number, score in enumerate(scores):
        own = {subject: each[number] for subject, each in tallies.items()}
        people = [
            _scored(each, own.get(each.id), withheld.get(each.id), score, inputs) for each in inputs.subjects
        ]
        matchings = _matchings([each for each in inputs.subjects if each.id in genomes], own)
        read = np.any([(m.status >= Status.MATCHED) & (m.status <= Status.BLOCK) for m in matchings], axis=0)
        question = any(tally.unasked for tally in own.values())
        results.append(
            ScoreResult(
                info=score.info,
                matched=int(read.sum()),
                people=tuple(people),
                matchings=matchings,
                question=question,
            )
        )
    return Result(build=build, scores=tuple(results), phase=phase)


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
            names=tuple(person.name for person in group),
            counts=tuple(
                int(np.count_nonzero(tallies[group[0].id].status == np.uint8(each))) for each in Status
            ),
            status=tallies[group[0].id].status,
            couple=any(person.role in ("father", "mother") for person in group),
        )
        for group in alike.values()
    )


def _scored(
    subject: Subject, tally: Tally | None, withheld: tuple[str, Secret] | None, score: Score, inputs: Inputs
) -> Scored:
    found = Scored(subject=subject.id, name=subject.name, role=subject.role)
    if withheld:
        return found.replace(reason=withheld[0], secret=withheld[1])
    if tally is None or not tally.totals[CALLED]:
        return found.replace(reason="Its genotypes have no call at any of the score's variants.")
    totals = tally.totals.tolist()
    covered = max(0.0, 1 - totals[LOST] / tally.variance) if tally.variance else 1.0
    found = found.replace(
        sum=totals[SUM], sd=math.sqrt(totals[FILLED]), covered=covered, called=int(totals[CALLED])
    )
    if tally.unasked > _UNASKED:
        return found.replace(
            reason="Its VCF lists variants only: say what the sites that it leaves out mean."
        )
    if tally.depth is not None and tally.depth < MIN_DEPTH:
        return found.replace(
            reason=f"At {tally.depth:.1f} reads a site, its own calls are too unsure to rank."
        )
    if covered < MIN_COVERED:
        reason = f"The data settle {math.floor(100 * covered)}% of the score's variance; a percentile needs "
        return found.replace(reason=f"{reason}{MIN_COVERED:.0%}.")
    reference = reference_for(score.info, subject, inputs)
    if isinstance(reference, str):
        return found.replace(reason=reference)
    found = standardised(found, reference, totals[SUM] + totals[UNFILLED], totals[LOST], totals[SPAN])
    return with_risk(found, subject, score.info, reference, inputs)
