"""The table of samples: each one's quality figures against their limits, and what became of it."""

from __future__ import annotations

from embryogui.case import ROLE_NAMES, Sample, Tube
from embryogui.haplotyping.messages import UNUSED_WITHHELD
from embryogui.report.blocks import Cell, Table
from embryogui_plugins.linkage import parameters
from embryogui_plugins.linkage.results import SampleCheck
from embryogui_plugins.linkage.view import View

_HEADINGS = ("Depth", "Call rate", "Dropout", "False alleles", "Mendelian errors")
_CAPTION = (
    "Under each figure is its limit for amplified or unamplified DNA. A sample beyond one is poor. It is still used, "
    "as the probabilities allow for each sample's own rates."
)


def listed_samples(view: View) -> list[tuple[Tube, Sample]]:
    """The rows of ``sample_table``."""
    tubes = [
        tube for tube in view.inputs.tubes if view.may_name(tube) and view.disclosure.covers(tube.subject)
    ]
    return [(tube, sample) for tube in tubes for sample in tube.samples]


def _sample_name(view: View, tube: Tube, sample: Sample) -> Cell:
    """A sample's or a file's name may hold a donor's, and a file's may hold anyone's."""
    inside = view.disclosure.parentage
    details = []
    if sample.name.casefold() != tube.label.casefold() and (
        inside or not view.inputs.donors or tube.of_embryo
    ):
        details.append(sample.name)
    if len(tube.samples) > 1:
        details.append(view.names[sample.file] if inside else f"file {tube.samples.index(sample) + 1}")
    return Cell(text=tube.label, detail=", ".join(details))


def _figure(value: float | None, limit: float, least: bool, unit: str = "%") -> Cell:
    if value is None:
        return Cell(text="–")
    scale = 100 if unit == "%" else 1
    beyond = value < limit if least else value > limit
    return Cell(
        text=f"{scale * value:.1f}{unit}",
        tone="caution" if beyond else "plain",
        detail=f"{'≥' if least else '≤'} {scale * limit:g}{unit}",
    )


def _figures(tube: Tube, check: SampleCheck) -> list[Cell]:
    kind = 0 if tube.amplified else 1
    return [
        _figure(check.depth, parameters.LEAST_DEPTH[kind], True, "×"),
        _figure(check.call_rate, parameters.LEAST_CALL_RATE[kind], True),
        _figure(check.dropout, parameters.MOST_DROPOUT[kind], False),
        _figure(check.false_alleles, parameters.MOST_FALSE_ALLELES[kind], False),
        _figure(check.mendelian_errors, parameters.MOST_MENDELIAN_ERRORS[kind], False),
    ]


def _checks(view: View, tube: Tube, sample: Sample, check: SampleCheck | None) -> Cell:
    for exclusion in view.inputs.settings.excluded_samples:
        if exclusion.what == sample.id:
            return Cell(text="Excluded", tone="muted", detail=exclusion.reason)
    unused = view.whole.unused.get(sample.id) or view.result.unused.get(tube.id)
    if tube.id in view.masked_tubes and check:
        unused = UNUSED_WITHHELD()
    elif check and check.flag:
        return Cell(text=check.flag.title, tone="caution")
    if unused:
        return Cell(text=unused.title, tone="muted", detail=view.text(unused))
    if check is None:
        return Cell(text="Not used", tone="muted")
    detail = "Files not compared" if tube.id in view.whole.uncompared else ""
    if view.shows_evidence and any(figure.tone == "caution" for figure in _figures(tube, check)):
        return Cell(text="Used, but poor", tone="caution", detail=detail)
    return Cell(text="Passed", tone="good", detail=detail)


def sample_table(view: View) -> Table:
    """A tube's figures are of its files together, and stand beside the first that was used."""
    checks = {check.tube: check for check in view.result.samples}
    headings, widths = (_HEADINGS, (1, 1.1, 1.1, 1.1, 1.3)) if view.shows_evidence else ((), ())
    rows: list[list[str | Cell]] = []
    for tube, sample in listed_samples(view):
        check = checks.get(tube.id)
        first = next((each for each in tube.samples if each.id not in view.whole.unused), None)
        figures = [Cell(text="")] * len(headings)
        if headings and check and sample == first and tube.id not in view.masked_tubes:
            figures = _figures(tube, check)
        name = _sample_name(view, tube, sample)
        rows.append([name, ROLE_NAMES[tube.role], *figures, _checks(view, tube, sample, check)])
    return Table(
        columns=["Sample", "Role", *headings, "Checks"],
        rows=rows,
        widths=[1.9, 1.4, *widths, 2.2],
        caption=_CAPTION if headings else "",
    )
