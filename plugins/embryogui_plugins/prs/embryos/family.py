"""A case's samples as a family: read across the genome, checked, and its embryos scored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from embryogui.case import Build
from embryogui.formats import NO_CALL, Genotypes, Source, read_genotypes
from embryogui.inheritance import Assessment, Member
from embryogui.progress import Progress
from embryogui_plugins.prs.embryos.inherited import Family, check_samples, phased_parents, score_embryos
from embryogui_plugins.prs.inputs import Inputs, Secret, Subject
from embryogui_plugins.prs.scores.score import Score
from embryogui_plugins.prs.scoring.people import Tally
from embryogui_plugins.prs.scoring.plink import Plink

_TROUBLES: dict[str, tuple[str, Secret]] = {
    "failed_amplification": ("Its sample has too few sound data.", ""),
    "maternal_contamination": ("Its sample is contaminated with the mother's DNA.", ""),
    "not_this_family": (
        "The sample does not fit the rest of the family. Check the tubes' labels.",
        "parentage",
    ),
}
_PLOIDY: tuple[str, Secret] = ("Its sample does not show one haplotype of each parent.", "ploidy")


@dataclass
class Embryos:
    """``tallies`` has an embryo's for each score. ``withheld`` has, for anyone, a reason and its secret."""

    tallies: dict[str, list[Tally]] = field(default_factory=dict)
    withheld: dict[str, tuple[str, Secret]] = field(default_factory=dict)
    phase: str = ""


def score_family(
    inputs: Inputs, build: Build, scores: Sequence[Score], people: dict[str, list[Tally]], progress: Progress
) -> Embryos:
    family, owners = _read(inputs, build, progress.part(0, 0.35))
    embryos = [subject for subject in inputs.subjects if subject.role == "embryo"]
    progress.step(0.35, "Checking the samples")
    assessments = (
        check_samples(family, progress.part(0.35, 0.55)) if family.embryos and len(family.sites) else None
    )
    if assessments is None:
        reason = "It shares too few markers with its parents' files to find its haplotypes."
        return Embryos(withheld={embryo.id: (reason, "") for embryo in embryos})
    found = Embryos(withheld=_withheld(owners, family.members, assessments))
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
    tallies = score_embryos(family, assessments, scores, parents, populations, progress.part(0.55, 1))
    found.tallies = {embryo: [each[place] for each in tallies] for place, embryo in enumerate(sound)}
    roles = [
        member.role
        for member, assessment in zip(family.members, assessments, strict=True)
        if not assessment.trouble
    ]
    sources = {
        "a child": "child" in roles,
        "grandparents": any("grand" in role for role in roles),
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
) -> dict[str, tuple[str, Secret]]:
    """A biopsy that merely failed leaves the embryo to its other biopsy."""
    sound = {
        owner.id for owner, assessment in zip(owners, assessments, strict=True) if not assessment.trouble
    }
    withheld = {}
    for owner, member, assessment in zip(owners, members, assessments, strict=True):
        excused = assessment.trouble == "failed_amplification" and (
            owner.id in sound or member.role != "embryo"
        )
        if assessment.trouble and member.role != "sperm" and not excused:
            withheld[owner.id] = _TROUBLES.get(assessment.trouble, _PLOIDY)
    if any(owner.role in ("father", "mother") and owner.id in withheld for owner in owners):
        reason: tuple[str, Secret] = "A parent's sample does not fit the rest of the family.", "parentage"
        withheld |= {owner.id: reason for owner in owners if owner.role == "embryo"}
    return withheld


def _read(inputs: Inputs, build: Build, progress: Progress) -> tuple[Family, list[Subject]]:
    """A row for each tube. One that is in several files, as by chromosome, has the first data at each site."""
    files = {file.id: file for file in inputs.files}
    only_plink = len(files) == 1 and inputs.files[0].kind == "plink"
    sources: list[Source] = []
    members: list[Member] = []
    owners, rows = [], []
    for subject in inputs.subjects:
        for tube in subject.tubes:
            own = [Source(Path(files[file].path), files[file].kind, name) for file, name in tube.data]
            own = [source for source in own if only_plink or source.kind != "plink"]
            if own and tube.role != "relative":
                members.append(Member(len(members), tube.role, tube.amplified, subject.id))
                owners.append(subject)
                rows.append(range(len(sources), len(sources) + len(own)))
                sources += own
    embryos = tuple(member.row for member in members if member.role == "embryo")
    if not embryos or not any(member.role in ("father", "mother") for member in members):
        return Family(Genotypes.empty(0), (), (), build), []
    fasta = Path(inputs.settings.fasta) if inputs.settings.fasta else None
    read = _from_plink(sources) if only_plink else read_genotypes(sources, None, (), fasta, progress).sites
    sites = read if len(sources) == len(members) else read.samples([own[0] for own in rows])
    for row, own_rows in enumerate(rows):
        for further in own_rows[1:]:
            theirs = read.samples([further])
            better = theirs.observed[0] & ~sites.samples([row]).observed[0]
            sites.put([row], better, theirs.sites(better))
    return Family(sites, tuple(members), embryos, build), owners


def _from_plink(sources: Sequence[Source]) -> Genotypes:
    files = Plink(sources[0].path)
    locus, _, alt, ref = files.variants()
    rows = np.flatnonzero((locus > 0) & (np.maximum(ref, alt) < 256))
    sites = Genotypes.empty(len(sources), locus[rows], ref[rows], alt[rows])
    doses = files.doses([files.samples.index(source.sample) for source in sources], rows, len(locus))
    sites.call[:] = np.nan_to_num(doses.T, nan=NO_CALL)
    return Genotypes.joined([sites])
