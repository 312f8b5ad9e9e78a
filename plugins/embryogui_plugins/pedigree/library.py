"""The project's cohorts and penetrance models."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from embryogui.analysis.contract import CaseView, Document, Library
from embryogui.case import Family
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import Limit, key, read_text
from embryogui_plugins.pedigree.chart import with_results
from embryogui_plugins.pedigree.files.cohort import Cohort
from embryogui_plugins.pedigree.inputs import COHORTS, FITS, MODELS, is_autosomal_dominant
from embryogui_plugins.pedigree.method.fitting import fit, with_plain_curves
from embryogui_plugins.pedigree.method.genotypes import contradicts
from embryogui_plugins.pedigree.model import Assumptions, Fit, Model


def _unused(library: Library, name: str, *collections: str) -> str:
    """Nothing is ever overwritten: a case may rest on it."""
    taken = {document.key for collection in collections for document in library.documents(collection)}
    names = (f"{name} ({number})" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


def save_cohort(library: Library, name: str, cohort: Cohort) -> str:
    """One family to a line, so that reading it back never holds up the window, and erasing a case drops its line."""
    name = _unused(library, name, COHORTS)
    lines = (family.model_dump_json(exclude_defaults=True) for family in cohort.families.values())
    summary = {
        "families": list(cohort.families),
        "covariates": cohort.covariates,
        "notes": cohort.notes,
        "gene": cohort.gene,
    }
    if cohort.cases:
        summary |= {"from_cases": [cohort.cases[each] for each in cohort.families], "by_line": ["families"]}
    library.put(COHORTS, name, "\n".join(lines).encode(), summary)
    return name


def load_families(document: Document, names: Iterable[str]) -> dict[str, Family]:
    lines = dict(zip(document.summary["families"], document.read().split(b"\n"), strict=True))
    return {name: Family.model_validate_json(lines[name]) for name in names}


def load_chosen(chosen: Sequence[tuple[Document, Sequence[str]]]) -> Cohort:
    families, cases = {}, {}
    for document, names in chosen:
        sources = dict(
            zip(document.summary["families"], document.summary.get("from_cases", ()), strict=False)
        )
        for name, family in load_families(document, names).items():
            title = f"{name} of {document.key}" if len(chosen) > 1 else name
            families[title] = family
            if source := sources.get(name):
                cases[title] = source
    return Cohort(families=families, cases=cases)


def cohort_of_cases(views: Iterable[CaseView], wanted: str) -> Cohort:
    """The families of the cases that have an autosomal dominant condition of this gene or name."""
    families, cases = {}, {}
    for case in (view.case for view in views):
        for condition in filter(is_autosomal_dominant, case.conditions):
            if key(wanted) and key(wanted) in (key(condition.gene), key(condition.name)):
                people = with_results(case, condition)[0].people
                # A cohort can be exported, so it keeps no names, dates of birth or other free text.
                unnamed = (
                    p.replace(name=str(number), identifier="", birth_date=None, diagnoses=(), notes="")
                    for number, p in enumerate(people, 1)
                )
                families[case.code] = case.family.replace(people=tuple(unnamed))
                cases[case.code] = case.id
    if not families:
        raise InputError(f"No case has an autosomal dominant condition called “{wanted}”, or of that gene.")
    return Cohort(families=families, gene=wanted, cases=cases)


def save_model(library: Library, model: Model) -> str:
    name = _unused(library, model.name or "Model", MODELS, FITS)
    library.put(MODELS, name, model.replace(name=name).model_dump_json().encode())
    return name


def fit_and_save(
    library: Library,
    name: str,
    cohort: Cohort,
    assumptions: Assumptions,
    covariates: Sequence[str],
    progress: Progress,
) -> str:
    cohort.check()
    found = with_plain_curves(fit(cohort.families, assumptions, covariates, progress), cohort.families)
    progress.check()
    # A fit names the people who contradict it, so it must go when the case of one of them is erased.
    named = [
        case_id
        for title, case_id in cohort.cases.items()
        if any(contradicts(person, assumptions) for person in cohort.families[title].people)
    ]
    return save_fit(library, name, found, named)


def save_fit(library: Library, name: str, found: Fit, from_cases: Sequence[str] = ()) -> str:
    """A fit that does not identify beta, or did not converge, is kept to be read but is no model for a case."""
    name = _unused(library, name, MODELS, FITS)
    found = found.replace(model=found.model.replace(name=name))
    if found.converged and not found.unidentified:
        save_model(library, found.model)
    library.put(FITS, name, found.model_dump_json().encode(), {"from_cases": list(from_cases)})
    return name


def read_model(path: Path) -> Model:
    try:
        model = Model.model_validate_json(read_text(path, Limit(megabytes=20, rows=1_000_000)))
    except ValidationError:
        raise InputError(
            f"{path.name} is not a penetrance model exported by EmbryoGUI, or is damaged."
        ) from None
    return model.replace(name=model.name or path.stem)


def published_model(
    name: str,
    source: str,
    assumptions: Assumptions,
    rows: Sequence[tuple[float, float, float | None]],
    hazard_ratio: float | None,
) -> Model:
    """From rows of age, maternal risk and paternal risk (0 to 1), or a paternal hazard ratio in place of the last."""
    rows = sorted(rows, key=lambda row: row[0])
    paternal = [row[2] for row in rows if row[2] is not None]
    if not rows or len(paternal) != (0 if hazard_ratio else len(rows)):
        raise InputError(
            "Give the maternal risk by age, and either the paternal risk at each age or a hazard ratio."
        )
    if not all(0 <= risk <= 1 for risk in (*paternal, *(row[1] for row in rows))):
        raise InputError("A risk lies between 0 and 100%.")

    def hazards(risks: Iterable[float]) -> tuple[float, ...]:
        return tuple(-math.log(max(1 - risk, 1e-4)) for risk in risks)

    return Model(
        name=name,
        source=source,
        assumptions=assumptions,
        beta=math.log(hazard_ratio or 1),
        ages=tuple(row[0] for row in rows),
        hazards=hazards(row[1] for row in rows),
        paternal_hazards=hazards(paternal) or None,
        oldest=rows[-1][0],
    )
