"""``embryogui pedigree fit``."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from embryogui.analysis.contract import Output
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.saving import save_bytes
from embryogui.tables import parse_number
from embryogui_plugins.pedigree.command import file_arguments, read
from embryogui_plugins.pedigree.method.fitting import fit, with_plain_curves
from embryogui_plugins.pedigree.model import DECADES, SIDES, Assumptions, Fit
from embryogui_plugins.pedigree.report import fit_blocks

_RATES = ("allele_frequency", "missed_carrier_rate", "false_carrier_rate", "phenocopy_rate")


def rate(text: str) -> float:
    return parse_number(text)


def arguments(parser: argparse.ArgumentParser) -> None:
    file_arguments(parser)
    for name in _RATES:
        field = Assumptions.model_fields[name]
        usual = "" if field.is_required() else f" Default: {field.default:g}."
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(
            flag,
            type=rate,
            required=not usual,
            default=field.default,
            metavar="P",
            help=f"{field.description}{usual}",
        )
    parser.add_argument(
        "--keep-probands", action="store_true", help=Assumptions.model_fields["keep_probands"].description
    )
    parser.add_argument(
        "--covariates", default="", metavar="A,B", help="columns to adjust for; sex may be one"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE.json", help="save the model, for import into a project"
    )


def _json(found: Fit) -> dict[str, Any]:
    model, known = found.model, not found.unidentified
    risks = {
        side: dict(zip(map(str, DECADES), model.risk(side, DECADES).T.tolist(), strict=True))
        for side in SIDES
    }
    return {
        "beta": model.beta if known else None,
        "beta_interval": found.interval,
        "p_value": found.p_value,
        "penetrance": {s: {age: r[0] if known else None for age, r in risks[s].items()} for s in SIDES},
        "penetrance_interval": {
            s: {age: r[1:] if known else None for age, r in risks[s].items()} for s in SIDES
        },
        "pooled_penetrance": None if known else {age: r[0] for age, r in risks["maternal"].items()},
        "identifiable": known,
        "oldest_age": model.oldest,
        "covariates": {c.name: c.model_dump(exclude={"name"}) for c in model.covariates},
        "warnings": [*[found.unidentified] * (not known), *found.warnings],
        "log_likelihood": found.trace[-1],
        **found.model_dump(include={"converged", "trace", "families", "people", "events", "contradictions"}),
    }


def run(options: argparse.Namespace, progress: Progress) -> Output:
    assumptions = Assumptions(**{name: getattr(options, name) for name in (*_RATES, "keep_probands")})
    cohort = read(options, progress)
    cohort.check()
    covariates = cohort.covariates_called(filter(None, map(str.strip, options.covariates.split(","))))
    found = fit(cohort.families, assumptions, covariates, progress)
    found = found.replace(
        warnings=(*found.warnings, *cohort.notes), model=found.model.replace(name=options.file.stem)
    )
    if options.out:
        if found.unidentified:
            raise InputError(f"No model was saved. {found.unidentified}")
        save_bytes(options.out, found.model.model_dump_json().encode())
    return Output(
        "Penetrance by parent of origin",
        _json(found),
        fit_blocks(found),
        lambda: fit_blocks(with_plain_curves(found, cohort.families)),
    )
