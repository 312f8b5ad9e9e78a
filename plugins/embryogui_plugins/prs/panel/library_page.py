"""The project's scores and rates."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from embryogui.progress import Progress
from embryogui.report.blocks import Table
from embryogui.shell import choosers
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.matching import ask_columns, or_question
from embryogui.shell.panel import change_settings
from embryogui.shell.shelving import shelve
from embryogui.shell.widgets import button, column, confirm, label, row, turn_off
from embryogui.tables import UnclearColumns
from embryogui_plugins.prs.inputs import NAME, Settings
from embryogui_plugins.prs.panel import dialogs
from embryogui_plugins.prs.risk.rates import RATES, all_rates, shipped_rates
from embryogui_plugins.prs.scores.approximation import with_approximate_reference
from embryogui_plugins.prs.scores.files import read_score, write_score
from embryogui_plugins.prs.scores.library import SCORES, infos, numbered, revise, score_at, shelf_of
from embryogui_plugins.prs.scores.score import Reference, Score, ScoreInfo
from embryogui_plugins.prs.scores.shipped import recognised


def _described(reference: Reference) -> str:
    name = f"{reference.population}, approximate" if reference.approximate else reference.population
    return f"{name} ({reference.odds_ratio:.3g})" if reference.odds_ratio else name


class LibraryPage(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host, self.scores, self.rates, self._about = host, TableView(), TableView(), label("", "muted")
        self._infos: dict[str, ScoreInfo] = {}
        self._changing = [
            button(
                "Add scoring files…",
                lambda: self.add(choosers.choose_files(self, "Add scores")),
                primary=True,
            ),
            button("Edit…", lambda: dialogs.edit_score(self, host, self._key, self._infos[self._key])),
            button("Add a reference cohort…", lambda: dialogs.add_cohort(self, host, self._key)),
            button("Import rates…", lambda: dialogs.import_rates(self, host)),
        ]
        self._remove, self._remove_rates = (
            button("Remove", self._drop),
            button("Remove rates", self._drop_rates),
        )
        self._from_frequencies = button("Approximate a reference", self._approximate)
        curves = button("Risk curves…", lambda: dialogs.show_curves(self, host, self._infos[self._key]))
        scores = row(
            label("Scores", "heading"),
            None,
            *self._changing[:3],
            self._from_frequencies,
            curves,
            button("Export…", self._export),
            self._remove,
        )
        rates = row(label("Rates by age", "heading"), None, self._changing[3], self._remove_rates)
        self.rates.setFixedHeight(self.rates.height_for(6))
        self.setLayout(
            column(scores, self.scores, self._about, rates, self.rates, margin=10, grow=self.scores)
        )
        self.scores.row_chosen.connect(self._describe)
        self.rates.row_chosen.connect(self._describe)

    @property
    def _key(self) -> str:
        return list(self._infos)[min(self.scores.current_row or 0, len(self._infos) - 1)]

    def refresh(self) -> None:
        self._infos, self._rates = infos(self.host.library), all_rates(self.host.library)
        rows = [
            [
                info.id,
                info.trait or "Not stated",
                info.build or ("Both" if key == info.id and key not in self._kept else "Not stated"),
                f"{info.variants:,}",
                ", ".join(map(_described, info.references)) or "None: gives sums only",
                ", ".join(f"{gene} {ratio:.3g}" for gene, ratio in info.hazard_ratios.items()),
            ]
            for key, info in self._infos.items()
        ]
        self.scores.show_table(
            Table(
                columns=[
                    "Score",
                    "Trait",
                    "Build",
                    "Variants",
                    "Standardised in (odds ratio per SD)",
                    "Hazard ratios",
                ],
                rows=rows,
            )
        )
        rows = [
            [r.disease, r.gene or "General population", r.sex.capitalize(), r.source] for r in self._rates
        ]
        self.rates.show_table(Table(columns=["Disease", "Carriers of", "Sex", "Source"], rows=rows))
        if self.scores.current_row is None:
            self.scores.selectRow(0)
        self._describe()

    @property
    def _kept(self) -> list[str]:
        return [document.key for document in self.host.library.documents(SCORES)]

    def _describe(self) -> None:
        info, locked, chosen = self._infos[self._key], self.host.locked, self.rates.current_row
        about = [f"{info.citation}.", *info.notes] if info.citation else list(info.notes)
        if not info.references:
            about.append(
                "If its file has allele frequencies, “Approximate a reference” gives it percentiles."
            )
        self._about.setText(" ".join(about))
        turn_off(self._from_frequencies, locked or ("This score has a reference." if info.references else ""))
        for each in self._changing:
            turn_off(each, locked)
        turn_off(self._remove, locked or "This score ships with the program." * (self._key not in self._kept))
        own = chosen is not None and chosen < len(self._rates) - len(shipped_rates())
        turn_off(self._remove_rates, locked or "Choose rates that were imported." * (not own))

    def add(self, paths: Sequence[Path]) -> None:
        """Each file is a job of its own, so that one that is refused leaves the others in."""
        for path in paths:
            self._add_score(path, {})

    def _add_score(self, path: Path, stated: dict[str, str]) -> None:
        host = self.host

        def read(progress: Progress) -> Score:
            return recognised(read_score(path, progress, stated))

        def keep(score: Score | UnclearColumns) -> None:
            if isinstance(score, UnclearColumns):
                ask_columns(self, score, lambda answer: self._add_score(path, answer))
            else:
                shelve(self, host, shelf_of(host.library), numbered(score), added)

        def added(key: str) -> None:
            host.reload()
            name = infos(host.library)[key].id
            if host.case and host.case.id == case_id:
                chosen = host.case.settings_of(NAME, Settings).scores
                if name not in chosen:
                    change_settings(host, NAME, Settings, f"Chose the score {name}", scores=(*chosen, name))

        case_id = host.case and host.case.id
        host.submit(f"Adding {path.name}", or_question(read), keep, for_case=False)

    def _approximate(self) -> None:
        key, library = self._key, self.host.library
        self.host.submit(
            f"Working out a reference for {key}",
            lambda _: revise(library, key, with_approximate_reference),
            for_case=False,
        )

    def _export(self) -> None:
        key, library, case = self._key, self.host.library, self.host.case
        self.host.export(
            self._infos[key].id,
            "PGS Catalog scoring file (*.txt)",
            lambda path, _: write_score(path, score_at(library, key, case.build if case else None)),
        )

    def _delete(self, collection: str, key: str) -> None:
        def delete() -> None:
            self.host.library.delete(collection, key)
            self.host.reload()

        confirm(
            self, "Remove from the project", f"Results that used {key} will be out of date.", "Remove", delete
        )

    def _drop(self) -> None:
        self._delete(SCORES, self._key)

    def _drop_rates(self) -> None:
        self._delete(RATES, self._rates[self.rates.current_row or 0].key)
