"""The curves of the paper's Figure 2 and its supplements."""

from __future__ import annotations

from typing import Any

from embryogui.progress import Progress
from embryogui.values import Value
from embryogui_plugins.pes.method.calculator import CUT_OFFS
from embryogui_plugins.pes.method.scenario import Scenario
from embryogui_plugins.pes.method.selection import Selection

SHARES = (0.05, 0.1, 0.3)
_COUNTS = range(1, 21)
_PREVALENCES = {f"K = {k:.0%}": {"prevalence": k} for k in (0.01, 0.05, 0.2)}
_PERCENTILES = {
    f"Parents {m}, {f}": {"prevalence": 0.05, "mother_percentile": m, "father_percentile": f}
    for m, f in ((50, 50), (98, 25), (98, 50), (98, 98))
}
_STATUSES = {
    title: {"prevalence": 0.05, "h2": 0.4, "family_history": f"mother={m};father={f}"}
    for title, m, f in (
        ("No parent affected", "U", "U"),
        ("One affected", "A", "U"),
        ("Both affected", "A", "A"),
    )
}
# Each figure's panels, its number of embryos for exclusion, and whether it shows absolute reductions.
FIGURES: dict[str, tuple[dict[str, Any], int, bool]] = {
    "Figure 2: by prevalence": (_PREVALENCES, 5, False),
    "Supplement 1: ten embryos": (_PREVALENCES, 10, False),
    "Supplement 2: parents' scores known": (_PERCENTILES, 5, False),
    "Supplement 3: parents' status known": (_STATUSES, 5, False),
    "Supplement 4: absolute reduction": (_PERCENTILES, 5, True),
}


class PaperFigure(Value):
    """``exclusion`` and ``lowest`` are in percent, by panel title and then by r²."""

    absolute: bool
    cut_offs: list[float]
    counts: list[int]
    shares: list[float]
    exclusion: dict[str, list[list[float]]]
    lowest: dict[str, list[list[float]]]


def paper_figure(name: str, progress: Progress) -> PaperFigure:
    panels, embryos, absolute = FIGURES[name]
    exclusion: dict[str, list[list[float]]] = {title: [] for title in panels}
    lowest: dict[str, list[list[float]]] = {title: [] for title in panels}
    for title, values in panels.items():
        for r2 in SHARES:
            progress.check()
            family = Selection(Scenario(r2=r2, embryos=embryos, **values))
            scale = 100 if absolute else 100 / family.baseline
            exclusion[title].append(
                [scale * (family.baseline - family.excluding(embryos, q)) for q in CUT_OFFS]
            )
            lowest[title].append([scale * (family.baseline - family.lowest(n)) for n in _COUNTS])
    return PaperFigure(
        absolute=absolute,
        cut_offs=[100 * q for q in CUT_OFFS],
        counts=list(_COUNTS),
        shares=list(SHARES),
        exclusion=exclusion,
        lowest=lowest,
    )
