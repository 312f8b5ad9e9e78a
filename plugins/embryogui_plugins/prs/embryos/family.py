"""A case's samples as a family: read across the genome, checked, and its embryos scored."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from embryogui.case import PARENTS, Build, Message, Named, Sample
from embryogui.formats import NO_CALL, Genotypes, Plink, Source, merge_rows, read_genotypes, within
from embryogui.genome import X
from embryogui.inheritance import GRANDPARENTS, Assessment, Member, compare_files
from embryogui.progress import Progress
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.embryos.inherited import Family, check_samples, phased_parents, score_embryos
from embryogui_plugins.prs.inputs import Inputs, Subject
from embryogui_plugins.prs.scores.score import Score
from embryogui_plugins.prs.scoring.people import Tally
from embryogui_plugins.prs.scoring.spellings import ONE_BASE, shortened

_TROUBLES = {
    "failed_amplification": messages.FAILED_AMPLIFICATION,
    "maternal_contamination": messages.CONTAMINATED,
    "not_this_family": messages.NOT_THIS_FAMILY,
}


@dataclass
class Embryos:
    """``tallies`` has an embryo's for each score. ``withheld`` has, for anyone, the reason for no score."""

    tallies: dict[str, list[Tally]] = field(default_factory=dict)
    withheld: dict[str, Message] = field(default_factory=dict)
    phase: str = ""


def score_family(
    inputs: Inputs,
    samples: Mapping[str, Sequence[Sample]],
    build: Build,
    scores: Sequence[Score],
    people: dict[str, list[Tally]],
    progress: Progress,
) -> Embryos:
    """``samples`` are those to read, by tube."""
    family, owners, conflicts = _read(inputs, samples, build, progress.part(0, 0.35))
    embryos = [subject for subject in inputs.subjects if subject.role == "embryo"]
    progress.step(0.35, "Checking the samples")
    assessments = (
        check_samples(family, progress.part(0.35, 0.55)) if family.embryos and len(family.sites) else None
    )
    if assessments is None:
        unscored = {embryo.id: messages.FEW_MARKERS() for embryo in embryos}
        return Embryos(withheld=_with_offspring(unscored | conflicts, inputs))
    found = Embryos(
        withheld=_with_offspring(_withheld(owners, family.members, assessments) | conflicts, inputs)
    )
    sound = {owners[n].id: n for n in reversed(family.embryos) if not assessments[n].trouble}
    sound = {embryo: number for embryo, number in sound.items() if embryo not in found.withheld}
    if not sound:
        return found
    progress.step(0.55, "Finding the embryos' haplotypes")
    father, mother = (
        next((s.id for s in inputs.subjects if s.role == role), "") for role in ("father", "mother")
    )
    parents = [
        (people[father][n] if father in people else None, people[mother][n] if mother in people else None)
        for n in range(len(scores))
    ]
    populations = inputs.settings.ancestry.get(father, ""), inputs.settings.ancestry.get(mother, "")
    family = replace(family, embryos=tuple(sound.values()))
    scores = [shortened(score) for score in scores]
    tallies = score_embryos(family, assessments, scores, parents, populations, progress.part(0.55, 1))
    found.tallies = {embryo: [each[place] for each in tallies] for place, embryo in enumerate(sound)}
    roles = [
        member.role
        for member, assessment in zip(family.members, assessments, strict=True)
        if not assessment.trouble
    ]
    sources = {
        "a child": "child" in roles,
        "a half-sibling": any(role.endswith("half_sibling") for role in roles),
        "grandparents": any(role in GRANDPARENTS for role in roles),
        "sperm": "sperm" in roles,
        "a phased file": bool(phased_parents(family)),
        "sibling embryos": len(sound) > 1,
    }
    found.phase = (
        ", ".join(name for name, present in sources.items() if present) or "the embryo's own reads alone"
    )
    return found


def _withheld(
    owners: Sequence[Subject], members: Sequence[Member], assessments: Sequence[Assessment]
) -> dict[str, Message]:
    """A biopsy that merely failed leaves the embryo to its other biopsy, and a parent's leaves it to the other."""
    sound = {
        owner.id for owner, assessment in zip(owners, assessments, strict=True) if not assessment.trouble
    }
    withheld = {}
    for owner, member, assessment in zip(owners, members, assessments, strict=True):
        excused = assessment.trouble == "failed_amplification" and (
            owner.id in sound or member.role in PARENTS
        )
        if assessment.trouble and member.role != "sperm" and not excused:
            withheld[owner.id] = _TROUBLES.get(assessment.trouble, messages.NOT_ONE_OF_EACH)()
    return withheld


def _with_offspring(withheld: dict[str, Message], inputs: Inputs) -> dict[str, Message]:
    """No embryo is scored from a parent who is not."""
    if not any(subject.role in PARENTS and subject.id in withheld for subject in inputs.subjects):
        return withheld
    embryos = [subject.id for subject in inputs.subjects if subject.role == "embryo"]
    return withheld | dict.fromkeys(embryos, messages.PARENT_DOES_NOT_FIT())


def _read(
    inputs: Inputs, samples: Mapping[str, Sequence[Sample]], build: Build, progress: Progress
) -> tuple[Family, list[Subject], dict[str, Message]]:
    """A row for each tube, its owner, and by owner a stop for a tube whose files disagree, which gets no row."""
    files = {file.id: file for file in inputs.files}
    tubes = [(subject, tube) for subject in inputs.subjects for tube in subject.tubes if samples[tube.id]]
    roles = {tube.role for _, tube in tubes}
    if "embryo" not in roles or roles.isdisjoint(PARENTS):
        return Family(Genotypes.empty(0), (), (), build), [], {}
    listed = [(tube, sample) for _, tube in tubes for sample in samples[tube.id]]
    rows = {sample.id: row for row, (_, sample) in enumerate(listed)}
    sources = [Source.of(files[s.file], s.name) for _, s in listed]
    if sources[0].kind == "plink":
        read = _from_plink(sources)
    else:
        fasta = Path(inputs.reference.path) if inputs.reference else None
        read = read_genotypes(sources, None, (), fasta, progress).sites
    # X and Y are not followed, and their reads must not make a score depend on an embryo's sex.
    read = read.sites(slice(int(np.searchsorted(read.locus, X << 32))))

    each_file = [
        [Member(rows[sample.id], tube.role, sample.amplified, subject.id) for sample in samples[tube.id]]
        for subject, tube in tubes
    ]
    conflicts = {}
    for pair, agree in compare_files(read, each_file, build, progress.part(1, 1)).items():
        if agree is False:
            tube = listed[pair[0]][0]
            first, second = (files[listed[row][1].file] for row in pair)
            conflicts[tube.id] = messages.DIFFERENT_DNA(
                first=Named(id=first.id, name=first.name),
                second=Named(id=second.id, name=second.name),
                tube=tube.named,
            )
    stops = {
        subject.id: conflicts[tube.id]
        for subject, tube in tubes
        if tube.id in conflicts and tube.role != "sperm"
    }
    sound = [(subject, tube) for subject, tube in tubes if tube.id not in conflicts]
    if len(sound) < len(sources):
        read = merge_rows(read, [[rows[sample.id] for sample in samples[tube.id]] for _, tube in sound])
    members = [
        Member(row, tube.role, tube.amplified, subject.id) for row, (subject, tube) in enumerate(sound)
    ]
    embryos = tuple(member.row for member in members if member.role == "embryo")
    if not any(member.role in PARENTS for member in members):
        embryos = ()
    return Family(read, tuple(members), embryos, build), [subject for subject, _ in sound], stops


def _from_plink(sources: Sequence[Source]) -> Genotypes:
    files = Plink(sources[0].path)
    listed = files.variants
    rows = np.flatnonzero((listed.locus > 0) & (np.maximum(listed.other, listed.counted) < ONE_BASE))
    sites = Genotypes.empty(len(sources), listed.locus[rows], listed.other[rows], listed.counted[rows])
    copies = files.copies(rows, files.columns([source.sample for source in sources]))
    sites.call[:] = np.maximum(copies.T, NO_CALL)
    return Genotypes.joined([sites.sites(~within(sites.locus, sources[0].unread))])
