"""A model's own validation report."""

from __future__ import annotations

from collections.abc import Iterator
from math import erfc, exp, sqrt

from embryogui.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table
from embryogui.statistics import Z95
from embryogui_plugins.euploidy.method.model import Model, Term
from embryogui_plugins.euploidy.method.study import SPLIT, Comparison, PaperSteps, Study
from embryogui_plugins.euploidy.report import FIGURES, about, nomogram

# A sound model this far under 0.5 suggests that 1 stands for aneuploid, and a new one would beat it for that alone.
_BACKWARDS_AUC = 0.45


def _p(value: float | None) -> str:
    return "–" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def _number(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)


def _named(model: Model, term: Term) -> str:
    variable = next(each for each in model.variables if each.key == term.variable)
    if term.level is not None:
        return f"{variable.label}: {variable.words(term.level)}"
    if term.knot is not None:
        has_line = sum(each.variable == term.variable for each in model.terms) > 1
        return f"{variable.label}, {'added for ' if has_line else ''}each year above {term.knot:g}"
    if set(variable.levels.values()) == {0, 1}:
        return f"{variable.label}: {variable.words(1)}"
    if variable.levels:
        return f"{variable.label}, each step of {', '.join(variable.levels)}"
    return variable.label


def coefficient_table(model: Model) -> Table:
    rows = []
    names = ["Intercept", *(_named(model, term) for term in model.terms)]
    for place, (name, beta) in enumerate(zip(names, model.coefficients, strict=True)):
        error = sqrt(max(model.covariance[place][place], 0)) if model.covariance else 0
        ratio, low, high = (f"{exp(min(beta + z * error, 50)):.4g}" for z in (0, -Z95, Z95))
        known = (
            [f"{error:.3g}", f"{ratio} ({low} to {high})", _p(erfc(abs(beta) / error / sqrt(2)))]
            if error
            else ["–", ratio, "–"]
        )
        if place == 0:
            known[1:] = ["–", "–"]
        elif beta == 0:
            known[1:] = ["Held at no effect", "–"]
        rows.append([name, f"{beta:.4g}", *known])
    return Table(
        columns=["Predictor", "Coefficient", "Standard error", "Odds ratio (95% interval)", "p"],
        rows=rows,
        caption="An odds ratio above 1 raises the chance. Errors allow for siblings being alike, and not for the "
        "choice of predictors. Grades count as A = -1, B = 0, C = 1 and D = 2.",
    )


def verdict(comparison: Comparison) -> Paragraph:
    if comparison.auc[0] < _BACKWARDS_AUC:
        text = f"“{comparison.current}” ranks these embryos backwards. Check that the outcome means euploid."
        return Paragraph(text=text, tone="bad")
    difference, low, high = comparison.difference
    error = "smaller" if comparison.brier[1] < comparison.brier[0] else "no smaller"
    words = "better" if low > 0 else "worse" if high < -0.005 else "about as well"
    gains = words == "better" or (words != "worse" and comparison.brier[1] < 0.98 * comparison.brier[0])
    text = (
        f"On held-out patients it ranks {words} {'as' if words == 'about as well' else 'than'} "
        f"“{comparison.current}”: the pairs of embryos that are put in the right order change by "
        f"{100 * difference:+.1f} in 100 ({100 * low:+.1f} to {100 * high:+.1f}). Its overall error is {error}."
    )
    return Paragraph(text=text, tone="good" if gains else "caution")


def _compared(comparison: Comparison) -> Table:
    return Table(
        columns=["On the same patients", "The model then in use", "This model"],
        rows=[
            ["Overall error (Brier score; lower is better)", *(f"{each:.3f}" for each in comparison.brier)],
            [
                f"Mean chance given ({comparison.observed:.1%} were euploid)",
                *(f"{each:.1%}" for each in comparison.mean_prediction),
            ],
        ],
        caption="A model in use that was itself trained on these patients looks better here than it is.",
    )


def _on_new_patients(study: Study) -> Facts:
    """The one AUC that the report gives is that of the cross-validation."""
    area = f"{study.validated_auc:.2f}"
    if study.validated_interval:
        area += " (95% interval {:.2f} to {:.2f})".format(*study.validated_interval)
    facts = [
        (
            "AUC on new patients",
            f"{area}. That is how often a euploid embryo gets a higher chance than one that is not, among patients "
            "held out of training. A coin gets 0.5.",
        )
    ]
    if study.within_cycle is not None:
        often = f"{100 * study.within_cycle:.0f} times in 100"
        facts.append(
            ("Within one cycle", f"{often}, a euploid embryo is put ahead of a sibling that is not.")
        )
    if found := study.calibration:
        facts.append(
            (
                "Calibration slope",
                f"{found.slope:.2f}, from {found.resamples} resamples of patients. At 1 the chances can be taken as "
                "they stand; below it they are too extreme, and above it too cautious.",
            )
        )
    return Facts(items=facts)


def summary(model: Model) -> Iterator[Block]:
    study = model.study
    if study is None:
        yield Paragraph(text="This model has no validation on record.", tone="caution")
    else:
        if study.comparison:
            yield verdict(study.comparison)
        yield _on_new_patients(study)
    yield from about(model)
    if study and study.comparison:
        yield _compared(study.comparison)
    if study and study.notes:
        yield Bullets(items=study.notes)
    yield coefficient_table(model)


def _curves(study: Study) -> Figure:
    shown = []
    if study.paper:
        shown.append("the ROC curves of a trial fit that set a quarter of the patients aside")
    if study.calibration:
        shown.append("the share that is euploid at each chance, which should follow the diagonal")
    shown.append(
        "the net benefit, on held-out patients, of choosing the embryos above a chance: the euploid ones chosen, less "
        "the others weighed by that chance's odds"
    )
    return Figure(
        draw=f"{FIGURES}:draw_study", data=study, height=290, caption=f"From the left: {'; '.join(shown)}."
    )


def _candidates(model: Model, steps: PaperSteps) -> Iterator[Block]:
    ranked = sorted(steps.screened, key=lambda each: -each.importance)
    yield Heading(text="The candidate predictors")
    yield Figure(
        draw=f"{FIGURES}:draw_importance",
        data={
            "candidates": [(each.label, each.importance) for each in ranked],
            "kept": [variable.label for variable in model.variables],
        },
        height=min(70 + 20 * len(steps.screened), 860),
        caption="How much each candidate helped a gradient-boosting model. It selects nothing: it flatters a "
        "candidate with many different values.",
    )
    yield Table(
        columns=["Candidate", "Odds ratio alone", "p alone", "Overlap (VIF)", "What became of it"],
        rows=[
            [
                s.label,
                _number(s.odds_ratio, ".4g"),
                _p(s.p),
                _number(s.vif and min(s.vif, 999), ".1f"),
                s.fate,
            ]
            for s in ranked
        ],
        caption="Where predictors are selected, one is kept at p below 0.05, alone and beside the others, and a "
        "variance inflation factor of at most 5. Age and grades need less, as they are known to matter.",
    )
    if len(steps.labels) > 1:
        yield Figure(
            draw=f"{FIGURES}:draw_correlations",
            data=steps,
            height=min(60 + 24 * len(steps.labels), 860),
            caption="Pearson's correlations of the candidates: blue where two rise together, orange where one falls. "
            "Among many candidates, only those of 0.3 or more are printed.",
        )


def _trial(steps: PaperSteps) -> Iterator[Block]:
    cohorts, titles = steps.cohorts.values(), [SPLIT[name] for name in steps.cohorts]
    yield Heading(text="A trial with a quarter of the patients set aside")
    yield Table(
        columns=["Measure", *titles],
        rows=[
            [name, *(_number(each.rates[name], ".0%") for each in cohorts)]
            for name in next(iter(cohorts)).rates
        ],
        caption=f"Calling an embryo euploid at a chance of {steps.cut_off:.0%} or more, the cut-off that did best on "
        "the trial's own patients. The saved model was fitted to all patients.",
    )
    yield Table(
        columns=["Baseline", *titles, "Test", "p"],
        rows=[[*row[:4], _p(row[4])] for row in steps.baseline],
        caption="Means ± SD, or shares. These tests count embryos, which overstates differences in a patient's values.",
    )


def validation_report(model: Model) -> list[Block]:
    blocks = [*summary(model), *nomogram(model)]
    if study := model.study:
        blocks.append(_curves(study))
        if study.paper:
            blocks += [*_candidates(model, study.paper), *_trial(study.paper)]
    return blocks
