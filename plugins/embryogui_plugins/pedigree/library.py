"""The project's cohorts and penetrance models."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from embryogui.analysis.contract import CaseView, Document, Library
from embryogui.analysis.shelf import Packed, Shelf, numbered_name
from embryogui.case import Family
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import Limit, key, read_text
from embryogui_plugins.pedigree.carriers import with_results
from embryogui_plugins.pedigree.files.cohort import Cohort
from embryogui_plugins.pedigree.inputs import COHORTS, FITS, MODELS, is_autosomal_dominant
from embryogui_plugins.pedigree.method.fitting import fit, with_plain_curves
from embryogui_plugins.pedigree.method.genotypes import contradicts
from embryogui_plugins.pedigree.model import Assumptions, Fit, Model


def save_cohort(library: Library, name: str, cohort: Cohort) -> str:
    """One family to a line, so that reading it back never holds up the window, and erasing a case drops its line."""
    lines = (family.model_dump_json(exclude_defaults=True) for family in cohort.families.values())
    summary = {
        "families": list(cohort.families),
        "covariates": cohort.covariates,
        "notes": cohort.notes,
        "gene": cohort.gene,
    }
    if cohort.cases:
        summary |= {"from_cases": [cohort.cases[each] for each in cohort.families], "by_line": ["families"]}
    content = "\n".join(lines).encode()
    return Shelf(library, COHORTS).add(lambda number: Packed(numbered_name(name, number), content, summary))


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
    for view in views:
        case = view.case
        for condition in filter(is_autosomal_dominant, case.conditions):
            if key(wanted) and key(wanted) in (key(condition.gene), key(condition.name)):
                people = with_results(view, condition)[0].people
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


def model_shelf(library: Library) -> Shelf:
    """A fit goes by the name of its model. One that gave no model keeps its name to itself."""
    fits, models = (Shelf(library, home).documents().keys() for home in (FITS, MODELS))
    return Shelf(library, MODELS, reserved=fits - models)


def packed_model(model: Model, number: int) -> Packed:
    name = numbered_name(model.name or "Model", number)
    return Packed(name, model.replace(name=name).model_dump_json().encode())


def save_model(library: Library, model: Model) -> str:
    return model_shelf(library).add(partial(packed_model, model))


def fit_cohort(
    cohort: Cohort, assumptions: Assumptions, covariates: Sequence[str], progress: Progress
) -> tuple[Fit, list[str]]:
    """Also the cases of the people whom the fit names as contradicting it: it must go when one is erased."""
    cohort.check()
    found = with_plain_curves(fit(cohort.families, assumptions, covariates, progress), cohort.families)
    progress.check()
    named = [
        case_id
        for title, case_id in cohort.cases.items()
        if any(contradicts(person, assumptions) for person in cohort.families[title].people)
    ]
    return found, named


def _packed_fit(name: str, found: Fit, from_cases: Sequence[str]) -> Packed:
    content = found.replace(model=found.model.replace(name=name)).model_dump_json().encode()
    return Packed(name, content, {"from_cases": list(from_cases)})


def attach_fit(library: Library, name: str, found: Fit, from_cases: Sequence[str]) -> str:
    """Keeps a fit beside its model, which has just been saved under that name."""
    return Shelf(library, FITS).replace(_packed_fit(name, found, from_cases))


def drop_replaced_fit(library: Library, name: str) -> str:
    """A fit must not stand for a model that has taken the place of its own."""
    kept, model = (Shelf(library, home).documents().get(name) for home in (FITS, MODELS))
    if (
        kept
        and model
        and Fit.model_validate_json(kept.read()).model != Model.model_validate_json(model.read())
    ):
        library.delete(FITS, name)
    return name


def save_fit(library: Library, name: str, found: Fit, from_cases: Sequence[str] = ()) -> str:
    """A fit that gave no model is kept all the same, to be read."""
    if found.gives_a_model:
        return attach_fit(library, save_model(library, found.model.replace(name=name)), found, from_cases)
    shelf = Shelf(library, FITS, reserved=Shelf(library, MODELS).documents())
    return shelf.add(lambda number: _packed_fit(numbered_name(name, number), found, from_cases))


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
