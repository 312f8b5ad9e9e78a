"""Importing a pedigree file: matching its columns, then into the open case or as a cohort."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from embryogui.case import Case, Family
from embryogui.errors import InputError
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.host import Host
from embryogui.shell.matching import MatchColumns
from embryogui.shell.widgets import Banner, Dialog, button, label
from embryogui.tables import Table, key
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.chart import followed
from embryogui_plugins.pedigree.files.cohort import Cohort
from embryogui_plugins.pedigree.files.reading import codes_as_ped, open_pedigree
from embryogui_plugins.pedigree.files.sheets import ROLES, from_table, guess_columns
from embryogui_plugins.pedigree.library import save_cohort
from embryogui_plugins.pedigree.merging import merged, namesakes, sexes_fit
from embryogui_plugins.pedigree.method.rules import conflicts
from embryogui_plugins.pedigree.panel.person_dialogs import named


class IntoCase(Dialog):
    """Asks who in the file is who in the case."""

    def __init__(self, parent: QWidget, host: Host, case: Case, cohort: Cohort) -> None:
        super().__init__(parent, f"Add the family to case {case.code}", "Add to the case")
        (family,) = cohort.families.values()
        self._host, self._family = host, family
        guesses = {ours: theirs for theirs, ours in namesakes(case, family).items()}
        names = named(list(family.people))
        sampled = {sample.subject for sample in case.samples}
        # Parents and grandparents follow from the couple; anyone else with a sample must be pointed out.
        ancestors = {each for person in case.couple for each in person.links}
        others = [p for p in case.family.people if p.id in sampled - ancestors and p not in case.couple]
        asked = [*case.couple, *others[:8]]
        self.who = {}
        for person in asked:
            offered = {each.id: names[each.id] for each in family.people if sexes_fit(each, person)}
            self.who[person.id] = Choice({None: "Not in this file"} | offered, guesses.get(person.id))
        self._variants = [(c, variant.parent) for c in case.conditions for variant in c.variants]
        titles = {
            number: f"{c.label}, the {parent}'s variant" for number, (c, parent) in enumerate(self._variants)
        }
        same_gene = [
            n for n, (c, _) in enumerate(self._variants) if cohort.gene and key(c.gene) == key(cohort.gene)
        ]
        self.variant = Choice({None: "Decide later"} | titles, same_gene[0] if len(same_gene) == 1 else None)
        rows = [(f"{person.label[:40]} is", self.who[person.id]) for person in asked]
        if titles and any(person.carrier is not None for person in family.people):
            rows.append(("Test results are for", self.variant))
        self.add(
            label(
                f"The file has {len(family.people):,} people. Say who is who; their parents follow from that."
            ),
            form_rows(*rows),
            label(
                "People of the same name are joined. Everyone in the case stays, with their samples.", "muted"
            ),
            Banner(" ".join([*cohort.notes, *list(conflicts(family))[:3]])),
        )
        self.setMinimumWidth(560)

    def commit(self) -> None:
        pairs = [(choice.value(), ours) for ours, choice in self.who.items()]
        stated = {theirs: ours for theirs, ours in pairs if theirs}
        if not stated or len(stated) < sum(bool(theirs) for theirs, _ in pairs):
            raise InputError("Point out at least one person in the file, and nobody twice.")

        def change(case: Case) -> Case:
            case, ids = merged(
                case, self._family, stated, apart=[ours for theirs, ours in pairs if not theirs]
            )
            if self.variant.value() is not None:
                condition, parent = self._variants[self.variant.value()]
                case = edits.tie_results(case, condition, parent, ids)
            return case

        self._host.apply("Imported a pedigree", change)


class Importer:
    """``saved`` is told the name of each new cohort."""

    def __init__(self, parent: QWidget, host: Host, saved: Callable[[str], object]) -> None:
        self._parent, self._host, self._saved = parent, host, saved

    def start(self, path: Path) -> None:
        condition = self._host.case and followed(self._host.case)
        gene = condition.gene if condition else ""
        work = partial(open_pedigree, path, gene)
        self._host.submit(f"Reading {path.name}", work, partial(self._opened, path), for_case=False)

    def _opened(self, path: Path, found: Cohort | Table) -> None:
        if isinstance(found, Cohort):
            self._read(path, found)
            return
        table = found

        def matched(columns: dict[str, str]) -> bool:
            def read(cohort: Cohort) -> None:
                dialog.accept()
                self._read(path, cohort)

            dialog.ok.setEnabled(False)
            self._host.submit(
                f"Reading {path.name}",
                lambda _: from_table(table, columns, codes_as_ped(path)),
                read,
                dialog.fail,
                for_case=False,
                owner=dialog,
            )
            return False

        guesses, doubts = guess_columns(table)
        titles = {role: each.title for role, each in ROLES.items()}
        dialog = MatchColumns(self._parent, table, titles, guesses, matched, doubts=doubts.values())
        dialog.body.addWidget(label("Columns that are left over are kept as covariates.", "muted"))
        dialog.open()

    def _read(self, path: Path, cohort: Cohort) -> None:
        if len(cohort.families) > 1 or not self._host.case:
            self._save(path, cohort)
            return
        dialog = IntoCase(self._parent, self._host, self._host.case, cohort)
        instead = button("Keep as a cohort", dialog.reject)
        instead.clicked.connect(lambda: self._save(path, cohort))
        dialog.buttons.insertWidget(0, instead)
        dialog.open()

    def _save(self, path: Path, cohort: Cohort) -> None:
        library = self._host.library
        self._host.submit(
            "Saving the cohort",
            lambda _: save_cohort(library, path.stem, cohort),
            self._saved,
            for_case=False,
        )

    def from_cohort(self, family: Family, gene: str) -> None:
        if self._host.case:
            IntoCase(
                self._parent, self._host, self._host.case, Cohort(families={"1": family}, gene=gene)
            ).open()
