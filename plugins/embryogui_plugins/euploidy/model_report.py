"""A model's own validation report."""

from __future__ import annotations

from collections.abc import Iterator
from math import erfc, exp, sqrt

from embryogui.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table
from embryogui.statistics import Z95
from embryogui_plugins.euploidy.method.model import Model
from embryogui_plugins.euploidy.method.study import Comparison, PaperSteps, Study
from embryogui_plugins.euploidy.report import FIGURES, about, nomogram


def _p(value: float | None) -> str:
    return "–" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def _number(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)


def coefficient_table(model: Model) -> Table:
    rows = []
    for place, (name, beta) in enumerate(
        zip(("Intercept", *(t.name for t in model.terms)), model.coefficients, strict=True)
    ):
        error = sqrt(max(model.covariance[place][place], 0)) if model.covariance else 0
        ratio, low, high = (f"{exp(min(beta + z * error, 50)):.4g}" for z in (0, -Z95, Z95))
        known = (
            [f"{error:.3g}", f"{ratio} ({low} to {high})", _p(erfc(abs(beta) / error / sqrt(2)))]
            if error
            else ["–", ratio, "–"]
        )
        rows.append([name, f"{beta:.4g}", *known])
    return Table(
        columns=["Term", "Coefficient", "Standard error", "Odds ratio (95% interval)", "p"],
        rows=rows,
        caption="Errors are clustered by patient, and do not allow for selection. Grades are steps: A = -1, B = 0, "
        "C = 1, D = 2. A term such as “age>35” is the years above 35.",
    )


def verdict(comparison: Comparison) -> Paragraph:
    difference, low, high = comparison.difference
    gap = f"AUC {difference:+.3f} ({low:+.3f} to {high:+.3f}) against “{comparison.current}”"
    error = "smaller" if comparison.brier[1] < comparison.brier[0] else "no smaller"
    words = "better" if low > 0 else "worse" if high < -0.005 else "about as well"
    gains = words == "better" or (words != "worse" and comparison.brier[1] < 0.98 * comparison.brier[0])
    text = f"On held-out patients it ranks {words}: {gap}. Its overall error is {error}."
    return Paragraph(text=text, tone="good" if gains else "caution")


def summary(model: Model) -> Iterator[Block]:
    study = model.study
    if study and (comparison := study.comparison):
        yield verdict(comparison)
        pairs = (("AUC", comparison.auc, ".3f"), ("Brier score (lower is better)", comparison.brier, ".3f"))
        observed = (
            f"Mean prediction (observed: {comparison.observed:.1%})",
            comparison.mean_prediction,
            ".1%",
        )
        yield Table(
            columns=[f"On {comparison.embryos:,} embryos", "The model then in use", "This model, held out"],
            rows=[
                [title, *(format(value, form) for value in pair)] for title, pair, form in (*pairs, observed)
            ],
            caption="A model in use that was itself trained on these patients looks better here than it is.",
        )
    yield about(model)
    if study:
        calibration = study.calibration
        facts = [
            ("AUC on new patients", f"{study.validated_auc:.3f}, by cross-validation of whole patients"),
            ("AUC on its own data", f"{study.apparent_auc:.3f}, which flatters it"),
            ("Ranking within a cycle", _number(study.within_cycle, ".3f") + ", where 0.5 is chance"),
        ]
        if calibration:
            corrected = f"AUC {calibration.auc:.3f}, calibration slope {calibration.slope:.2f}"
            facts.append((f"After {calibration.resamples} resamples", corrected))
        yield Facts(items=facts)
        if study.notes:
            yield Bullets(items=study.notes)
    else:
        yield Paragraph(text="This model has no validation on record.", tone="caution")
    yield coefficient_table(model)


def _curves(study: Study) -> Figure:
    return Figure(
        draw=f"{FIGURES}:draw_study",
        data=study,
        height=250,
        caption="ROC curves of the 3:1 split; calibration before and after correction by the bootstrap; and the net "
        "benefit, on held-out patients, of choosing embryos above each chance.",
    )


def _paper(steps: PaperSteps) -> Iterator[Block]:
    cohorts = steps.cohorts.values()
    yield Heading(text="The paper's steps, on a 3:1 split by patient")
    yield Table(
        columns=["Measure", *(f"{name} ({each.embryos:,} embryos)" for name, each in steps.cohorts.items())],
        rows=[
            ["AUC (95% interval)", *("{:.3f} ({:.3f} to {:.3f})".format(*each.auc) for each in cohorts)],
            *(
                [name, *(_number(each.rates[name], ".1%") for each in cohorts)]
                for name in next(iter(cohorts)).rates
            ),
        ],
        caption=f"At a chance of {steps.cut_off:.0%} or more, the cut-off that did best in training.",
    )
    yield Table(
        columns=["Candidate", "Odds ratio alone", "p", "VIF", "Importance", "In training"],
        rows=[
            [
                s.label,
                _number(s.odds_ratio, ".4g"),
                _p(s.p),
                _number(s.vif and min(s.vif, 999), ".1f"),
                f"{s.importance:.0f}",
                s.fate,
            ]
            for s in sorted(steps.screened, key=lambda each: -each.importance)
        ],
        caption="Kept at p below 0.05 and a variance inflation factor of at most 5. Importance is the gain in "
        "gradient boosting. The final model repeats this selection on all patients.",
    )
    yield Table(
        columns=["Baseline", "Training", "Validation", "Test", "p"],
        rows=[[*row[:4], _p(row[4])] for row in steps.baseline],
        caption="As in the paper, these tests count embryos, which overstates differences in a patient's values.",
    )
    if len(steps.labels) > 1:
        height = min(40 + 24 * len(steps.labels), 860)
        yield Figure(
            draw=f"{FIGURES}:draw_correlations",
            data=steps,
            height=height,
            caption="Correlations of the candidates.",
        )


def validation_report(model: Model) -> list[Block]:
    blocks = list(summary(model))
    if model.variables:
        blocks.append(nomogram(model))
    if model.study:
        blocks += [_curves(model.study), *(_paper(model.study.paper) if model.study.paper else ())]
    return blocks
