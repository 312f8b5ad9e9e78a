"""Validating scores in a cohort: overall, by ancestry, and among carriers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from embryogui.case import Build
from embryogui.errors import InputError
from embryogui.formats import Source
from embryogui.genome import agreed_build
from embryogui.progress import Progress
from embryogui.tables import Table, is_missing, key
from embryogui.values import Value
from embryogui_plugins.prs.building.association import Flags
from embryogui_plugins.prs.building.files import outcomes
from embryogui_plugins.prs.building.files.cohort import Cohort, Roster, open_roster
from embryogui_plugins.prs.building.files.outcomes import FEWEST, SAMPLE, STATUS
from embryogui_plugins.prs.building.validating import measures
from embryogui_plugins.prs.building.validating.carriers import (
    FollowUp,
    cohort_weights,
    hazard_ratio,
    yearly_incidence,
)
from embryogui_plugins.prs.building.validating.results import NOT_STATED, Group, Performance, Validation
from embryogui_plugins.prs.scores.score import Floats, Score
from embryogui_plugins.prs.scores.shipped import ovarian_score

# What a column of the table of people can be, and the headings that it goes by.
ROLES: dict[str, tuple[str, tuple[str, ...]]] = {
    "status": ("Case or control", (*STATUS, "column 3")),
    "ancestry": ("Ancestry", ("ancestry", "population", "superpop", "ethnicity")),
    "histotype": ("Histotype of cases", ("histotype", "histology", "subtype")),
    "gene": ("Gene, for carriers", ("gene", "carrier")),
    "age": ("Age at diagnosis or last seen", ("age", "age at diagnosis", "age at censoring", "time")),
    "weight": ("Sampling weight", ("sampling weight", "cox weight", "weights")),
    "family": ("Family", ("family", "family id")),
}
_NO_GENE = ("no", "false", "0", "noncarrier", "negative", "wildtype", "wt")


class Plan(Value):
    """``roles`` names columns of ``phenotypes``; others are found by their headings. ``columns`` hold scores
    that are already computed. ``incidence`` names the rates from which carriers' weights are made."""

    genotypes: Path | None = None
    phenotypes: Path | None = None
    covariates: Path | None = None
    columns: tuple[str, ...] = ()
    roles: dict[str, str | None] = {}  # noqa: RUF012
    adjust: tuple[str, ...] = ()
    strata: tuple[str, ...] = ()
    incidence: str = ""
    build: Build | None = None


@dataclass(frozen=True)
class _People:
    """``known`` are those who can be analysed, and ``general`` those of them in the overall figures."""

    known: Flags
    general: Flags
    case: Flags
    covariates: Floats
    ancestry: NDArray[Any]
    gene: NDArray[Any]
    histotype: NDArray[Any]
    follow_up: FollowUp


class _Sums(NamedTuple):
    """One score's value in each person."""

    name: str
    values: Floats
    variants: int | None = None
    covered: float | None = None
    trained_here: bool = False


def validate(plan: Plan, scores: Sequence[Score], progress: Progress) -> Validation:
    if not scores and not plan.columns:
        raise InputError("Give at least one score, or a column that holds one.", "Use --score or --columns.")
    if not plan.genotypes and (scores or plan.covariates or not plan.phenotypes):
        raise InputError("Give the genotypes of the cases and controls.", "Use --genotypes.")
    roster = open_roster(plan.genotypes) if plan.genotypes else None
    if plan.phenotypes:
        table = outcomes.read_people(plan.phenotypes)
        table = _in_order(table, roster) if roster else table
    else:
        assert roster
        table = outcomes.fam_table(roster)
    cautions: list[str] = []
    notes = list(table.left_out)
    found = _scored(scores, roster, plan, cautions, progress.part(0, 0.7)) if roster and scores else []
    found += [_Sums(name, table.numbers(table.require(name))) for name in plan.columns]
    scored = np.asarray(np.isfinite([each.values for each in found]).all(axis=0))
    people = _people(plan, table, roster, scored, cautions, notes)
    standard = [_standardised(each.name, each.values, people) for each in found]
    who, results = people.general, []
    best = max(standard, key=lambda z: measures.auc(people.case[who], z[who]).value)
    for number, (sums, z) in enumerate(zip(found, standard, strict=True)):
        progress.step(0.7 + 0.3 * number / len(found), f"Validating {sums.name}")
        results.append(_performance(sums, z, best, people))
    ancestries = set(people.ancestry[who])
    return Validation(
        source=roster.path.name if roster else table.name,
        ancestry=ancestries.pop() if len(ancestries) == 1 else "",
        only_carriers=bool((people.gene[who] != "").any()),
        scores=results,
        cautions=cautions,
        notes=notes,
    )


def _performance(sums: _Sums, z: Floats, best: Floats, people: _People) -> Performance:
    """``z`` is the standardised score, and ``best`` the one with the highest AUC."""
    who, case = people.general, people.case

    def group(name: str, inside: Flags, cox: bool = False) -> Group:
        return _group(name, sums.values, z, people, inside, cox)

    several = len(set(people.ancestry[who])) > 1
    ancestries = [group(*each) for each in _groups(people.ancestry, who, people)] if several else []
    carriers = _groups(people.gene, people.known & (people.gene != ""), people)
    histotypes = {name: people.histotype == name for name in sorted(set(people.histotype) - {""})}
    return Performance(
        name=sums.name,
        variants=sums.variants,
        covered=sums.covered,
        trained_here=sums.trained_here,
        overall=group("Everyone", who),
        p_against_best=None if z is best else measures.auc_difference_p(case[who], z[who], best[who]),
        roc=measures.roc_curve(case[who], z[who]),
        ancestries=ancestries,
        heterogeneity=measures.heterogeneity([each.odds_ratio for each in ancestries if each.odds_ratio]),
        carriers=[group(gene, inside, cox=True) for gene, inside in carriers],
        histotypes=[
            group(name, cases | (who & ~case)) for name, cases in histotypes.items() if cases.sum() >= FEWEST
        ],
    )


def shipped_for(plan: Plan) -> Score:
    """The shipped score on the genotypes' build. PLINK files do not tell theirs, so their positions have to."""
    if not plan.genotypes:
        raise InputError("Give the genotypes of the cases and controls.", "Use --genotypes.")
    roster = open_roster(plan.genotypes)
    if isinstance(roster, Cohort) and not plan.build:
        scores = [ovarian_score(build) for build in get_args(Build)]
        return max(scores, key=lambda score: int(np.isin(score.locus, roster.variants.locus).sum()))
    return ovarian_score(agreed_build(plan.build, {roster.path.name: roster.build}))


def _in_order(table: Table, roster: Roster) -> Table:
    """A row for each genotyped person, which is empty for one whom the table lacks."""
    rows = outcomes.rows_of(table, roster).tolist()
    cells = {title: [texts[row] if row >= 0 else "" for row in rows] for title, texts in table.cells.items()}
    if roster.status is not None and not table.find(*ROLES["status"][1]):
        cells["phenotype"] = roster.status.tolist()
    return Table(table.name, cells, [table.lines[row] for row in rows])


def _scored(
    scores: Sequence[Score], roster: Roster, plan: Plan, cautions: list[str], progress: Progress
) -> list[_Sums]:
    """By the scorer that cases use, so that what is validated is what a patient gets."""
    from embryogui_plugins.prs.scoring.matching import LOST, SUM, UNFILLED
    from embryogui_plugins.prs.scoring.people import Options, score_genomes
    from embryogui_plugins.prs.scoring.sums import Genome

    names = roster.samples.tolist()
    if len(set(names)) < len(names):
        names = [f"{family}_{name}" for family, name in zip(roster.families, names, strict=True)]
    genomes = [Genome((Source(roster.path, roster.kind, name),)) for name in names]
    build = agreed_build(plan.build, {roster.path.name: roster.build}) if plan.build else roster.build
    found: list[_Sums] = []
    for score, tallies in zip(
        scores, score_genomes(scores, genomes, Options(build, "missing"), progress), strict=True
    ):
        name, totals = score.info.id, np.array([each.totals for each in tallies])
        name += f" ({len(found) + 1})" * any(name == each[0] for each in found)
        covered = max(0.0, 1 - float(np.median(totals[:, LOST])) / max(tallies[0].variance, 1e-300))
        if covered < 0.01:
            raise InputError(
                f"{roster.path.name} has almost none of the variants of {name}. Check the genome build."
            )
        if covered < 0.9:
            cautions.append(f"{roster.path.name} covers only {covered:.0%} of {name}, which understates it.")
        sources = [*(each.source for each in score.info.references), *score.info.notes]
        trained_here = any(each.removesuffix(".").endswith(f" of {roster.path.name}") for each in sources)
        if trained_here:
            cautions.append(
                f"{name} was built with a file called {roster.path.name}. If these are the people whom it was "
                "trained on, its figures here are too good."
            )
        found.append(_Sums(name, totals[:, SUM] + totals[:, UNFILLED], len(score), covered, trained_here))
    return found


def find_roles(table: Table, named: Mapping[str, str | None]) -> dict[str, str | None]:
    """A role that is named None has no column."""
    return {
        role: table.find(*headings) if role not in named else (given := named[role]) and table.require(given)
        for role, (_, headings) in ROLES.items()
    }


def _labels(table: Table, column: str | None, blank: str = "") -> NDArray[Any]:
    """Each word as it is first spelled, whatever its case elsewhere."""
    spelled: dict[str, str] = {}
    return np.array(
        [blank if is_missing(t) else spelled.setdefault(key(t), t) for t in table.texts(column)], object
    )


def _people(
    plan: Plan, table: Table, roster: Roster | None, scored: Flags, cautions: list[str], notes: list[str]
) -> _People:
    roles = find_roles(table, plan.roles)
    if (sample := table.find(*SAMPLE)) and not roster and len(set(table.texts(sample))) < len(table):
        cautions.append(f"{table.name} repeats samples, and each row was counted as another person.")
    status = outcomes.statuses(table, roles["status"] or table.require(*STATUS))
    adjusted = [table.require(name) for name in plan.adjust]
    covariates = outcomes.covariate_rows(table, adjusted)
    if plan.covariates and roster:
        more, names = outcomes.read_covariates(plan.covariates, roster)
        covariates, adjusted = np.vstack([covariates, more]), adjusted + names
    gene = _labels(table, roles["gene"])
    gene[[key(each) in _NO_GENE for each in gene]] = ""
    gene[[key(each) in ("yes", "true", "1") for each in gene]] = "Carriers"
    if not roles["gene"] and (roles["weight"] or plan.strata or plan.incidence or plan.roles.get("age")):
        gene[:] = "Carriers"
    carrier, case = gene != "", status == 1
    known = scored & ~np.isnan(status) & ~np.isnan(covariates).any(axis=0)
    age, weight = np.zeros(len(table)), np.ones(len(table))
    if carrier.any():
        age = table.numbers(roles["age"] or table.require("age"))
        weight = table.numbers(roles["weight"]) if roles["weight"] else weight
        for role, wrong in (("age", (age <= 0) | (age > 120)), ("weight", weight < 0)):
            if (wrong & carrier).any():
                raise table.error(
                    int((wrong & carrier).argmax()), str(roles[role]), f"cannot be a carrier's {role}"
                )
        known &= ~carrier | ((age > 0) & (weight > 0))
    outcomes.check_enough(case[known], table.name)
    general = known & ~carrier
    general = general if min(case[general].sum(), (~case[general]).sum()) >= FEWEST else known
    strata = [_labels(table, table.require(name)) for name in plan.strata] or [np.zeros(len(table))]
    family = _labels(table, roles["family"])
    follow_up = FollowUp(
        age,
        weight,
        np.array(["\t".join(map(str, each)) for each in zip(*strata, strict=True)]),
        np.array([each or f"\t{row}" for row, each in enumerate(family)]),
    )
    ancestry = _labels(table, roles["ancestry"], NOT_STATED)
    histotype = np.where(general & case, _labels(table, roles["histotype"]), "")
    people = _People(known, general, case, covariates, ancestry, gene, histotype, follow_up)
    if rare := [name for name in sorted(set(histotype) - {""}) if (histotype == name).sum() < FEWEST]:
        notes.append(
            f"Histotypes with under {FEWEST} cases have no figures of their own: {', '.join(rare[:12])}."
        )
    if carrier.any() and not roles["weight"]:
        if not plan.incidence:
            cautions.append(
                "The carriers are not weighted. If they were found through affected families, the hazard "
                "ratios are biased: name the incidence rates to weigh by, or a column of weights."
            )
        for name, inside in _groups(gene, known & carrier, people) if plan.incidence else ():
            weight[inside] = cohort_weights(case[inside], age[inside], yearly_incidence(plan.incidence, name))
            notes.append(f"{name}: weighted to the incidence of {Path(plan.incidence).name}.")
    notes += [f"Ratios are adjusted for {', '.join(adjusted)}."] * bool(adjusted)
    notes += [f"Cox models are stratified by {', '.join(plan.strata)}."] * bool(plan.strata)
    notes += [f"{(~known).sum():,} people lack a status, a score or a covariate, and are left out."] * (
        not known.all()
    )
    for labels, among in ((people.ancestry, general), (gene, known & carrier)):
        if small := sorted(set(labels[among]) - {name for name, _ in _groups(labels, among, people)}):
            notes.append(
                f"Under {FEWEST} cases or controls, so with no figures of their own: {', '.join(small[:12])}."
            )
    return people


def _groups(labels: NDArray[Any], among: Flags, people: _People) -> list[tuple[str, Flags]]:
    groups = [(name, among & (labels == name)) for name in sorted(set(labels[among]))]
    return [
        (name, who)
        for name, who in groups
        if min((who & people.case).sum(), (who & ~people.case).sum()) >= FEWEST
    ]


def _standardised(name: str, values: Floats, people: _People) -> Floats:
    """By the controls of each ancestry, or by all controls where it has too few. Carriers share that scale."""
    controls = people.general & ~people.case
    if not values[controls].std() > 0:
        raise InputError(f"{name} is the same for every control, so it cannot be validated.")
    z = (values - values[controls].mean()) / values[controls].std(ddof=1)
    for ancestry in set(people.ancestry[controls]):
        own = values[controls & (inside := people.ancestry == ancestry)]
        if len(own) >= FEWEST and own.std() > 0:
            z[inside] = (values[inside] - own.mean()) / own.std(ddof=1)
    return np.asarray(z)


def _group(name: str, sums: Floats, z: Floats, people: _People, who: Flags, cox: bool = False) -> Group:
    case, score, ancestry = people.case[who], z[who], people.ancestry[who]
    indicators = ancestry == np.array(sorted(set(ancestry))[1:], object)[:, None]
    covariates = np.vstack([people.covariates[:, who], indicators])
    (per_sd,) = measures.odds_ratios(case, score[None], covariates)
    return Group(
        name=name,
        cases=case.sum(),
        controls=(~case).sum(),
        auc=measures.auc(case, score),
        odds_ratio=per_sd,
        hazard_ratio=hazard_ratio(case, score, covariates, people.follow_up.of(who)) if cox else None,
        percentiles=() if cox else measures.bands(case, score, covariates, per_sd),
        mean=sums[who][~case].mean(),
        sd=sums[who][~case].std(ddof=1),
    )
