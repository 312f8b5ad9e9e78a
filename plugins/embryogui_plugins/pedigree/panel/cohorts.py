"""The project's cohorts and models, which need no open case."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from embryogui.analysis.contract import Document
from embryogui.case import Family
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui.saving import save_bytes
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import form_rows
from embryogui.shell.host import Host
from embryogui.shell.shelving import shelve
from embryogui.shell.theme import Theme
from embryogui.shell.widgets import Dialog, EmptyState, boxed, button, column, confirm, label, row, turn_off
from embryogui_plugins.pedigree import library
from embryogui_plugins.pedigree.chart import drawn_alone
from embryogui_plugins.pedigree.drawing.shapes import Drawing
from embryogui_plugins.pedigree.inputs import COHORTS, FITS, MODELS
from embryogui_plugins.pedigree.model import Assumptions, Fit, Model
from embryogui_plugins.pedigree.panel.canvas import Canvas
from embryogui_plugins.pedigree.panel.importing import Importer
from embryogui_plugins.pedigree.panel.model_dialogs import FitDialog, PublishedDialog
from embryogui_plugins.pedigree.report import fit_blocks, model_blocks

_TICKED = Qt.CheckState.Checked
_TICKABLE = Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsAutoTristate


def _families(item: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return [child for index in range(item.childCount()) if (child := item.child(index))]


class Cohorts(QWidget):
    def __init__(self, host: Host, theme: Theme, importer: Importer, import_button: QWidget) -> None:
        super().__init__()
        self.host, self.tree, self.models = host, QTreeWidget(), QListWidget()
        self._cohorts: dict[str, Document] = {}
        self._documents: dict[str, dict[str, Document]] = {}
        self._family = Family(), ""
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.canvas, self.view, self._about = Canvas(theme), BlocksView(), label("", "muted")
        self._fit = button("Fit…", self._ask_fit, primary=True)
        self._drop = button("Delete", self._delete_cohort)
        self._into = button("Add to the case…", lambda: importer.from_cohort(*self._family))
        self._export = button("Export model…", self._export_model)
        self._writers = [
            button("From cases…", self._ask_cases),
            button("Enter figures…", lambda: PublishedDialog(self, self._save).open()),
            button("Import model…", self._import_model),
            button("Delete model", self._delete_model),
        ]
        self._empty = EmptyState(
            "Penetrance by parent of origin",
            "Import a file of many families, or gather this project's cases. Tick the families to use, and fit. "
            "A model can also be entered from published figures.",
            import_button,
        )
        self.pages = QStackedWidget()
        self.pages.addWidget(self._empty)
        under = row(self._about, self._into, button("Fit to window", self.canvas.fit), grow=self._about)
        self.pages.addWidget(boxed(column(self.canvas, under, grow=self.canvas)))
        pdf = button("Save as PDF…", self._export_pdf)
        self.pages.addWidget(boxed(column(self.view, row(self._writers[3], None, self._export, pdf))))
        lists = boxed(
            column(
                *(label("Cohorts", "heading"), self.tree, row(self._fit, self._writers[0], self._drop)),
                *(label("Models", "heading"), self.models, row(*self._writers[1:3])),
                grow=self.tree,
            )
        )
        lists.setFixedWidth(290)
        self.models.setFixedHeight(130)
        self.setLayout(row(lists, self.pages, grow=self.pages))
        self.tree.currentItemChanged.connect(self._show_family)
        self.tree.clicked.connect(self._show_family)
        self.tree.clicked.connect(self._enable)
        self.tree.itemChanged.connect(lambda item: None if item.parent() else self._enable())
        self.models.currentTextChanged.connect(self._show_model)

    def refresh(self) -> None:
        stored = self.host.library
        cohorts = {document.key: document for document in stored.documents(COHORTS)}
        for index in reversed(range(len(self._cohorts))):
            name = list(self._cohorts)[index]
            # Erasing a case changes the cohorts that were gathered from it.
            if name not in cohorts or cohorts[name].sha256 != self._cohorts[name].sha256:
                self.tree.setCurrentIndex(QModelIndex())
                self.pages.setCurrentIndex(0)
                del self._cohorts[name]
                self.tree.takeTopLevelItem(index)
        for name in (each for each in cohorts if each not in self._cohorts):
            self._cohorts[name], families = cohorts[name], cohorts[name].summary["families"]
            item = QTreeWidgetItem([f"{name} ({len(families):,})"])
            item.addChildren([QTreeWidgetItem([f"Family {family}"]) for family in families])
            item.setFlags(item.flags() | _TICKABLE)
            for child in _families(item):
                child.setCheckState(0, _TICKED if len(cohorts) == 1 else Qt.CheckState.Unchecked)
            self.tree.addTopLevelItem(item)
        fits_before = self._documents.get(FITS, {}).keys()
        self._documents = {
            home: {each.key: each for each in stored.documents(home)} for home in (FITS, MODELS)
        }
        if fits_before - self._documents[FITS].keys():
            self.models.setCurrentRow(-1)
            self.pages.setCurrentIndex(0)
        names = sorted({*self._documents[FITS], *self._documents[MODELS]})
        if names != [self.models.item(index).text() for index in range(self.models.count())]:
            self.models.setCurrentRow(-1)
            self.models.clear()
            self.models.addItems(names)
        self._enable()

    def _enable(self) -> None:
        locked = self.host.locked
        turn_off(self._fit, locked or ("" if self.ticked() else "Tick the families to fit."))
        turn_off(self._drop, locked or ("" if self._current() else "Choose a cohort."))
        turn_off(self._into, locked or ("" if self.host.case else "Open a case first."))
        for each in self._writers:
            turn_off(each, locked)

    def ticked(self) -> list[tuple[Document, Sequence[str]]]:
        chosen: list[tuple[Document, Sequence[str]]] = []
        for item, document in zip(
            _families(self.tree.invisibleRootItem()), self._cohorts.values(), strict=True
        ):
            names, state = document.summary["families"], item.checkState(0)
            if state == Qt.CheckState.PartiallyChecked:
                names = [
                    n
                    for n, child in zip(names, _families(item), strict=True)
                    if child.checkState(0) == _TICKED
                ]
            if state != Qt.CheckState.Unchecked:
                chosen.append((document, names))
        return chosen

    def show_cohort(self, name: str) -> None:
        """Chooses and ticks this one alone."""
        self.refresh()
        for item, each in zip(_families(self.tree.invisibleRootItem()), self._cohorts, strict=True):
            item.setCheckState(0, _TICKED if each == name else Qt.CheckState.Unchecked)
            if each == name:
                self.tree.setCurrentItem(item)
        self._enable()

    def _current(self) -> tuple[Document, str] | None:
        index = self.tree.currentIndex()
        cohort, family = (index.parent().row(), index.row()) if index.parent().isValid() else (index.row(), 0)
        if not 0 <= cohort < len(self._cohorts):
            return None
        document = list(self._cohorts.values())[cohort]
        return document, document.summary["families"][family]

    def _show_family(self) -> None:
        if not (current := self._current()):
            return
        document, name = current
        self.models.setCurrentRow(-1)

        def work(_: Progress) -> tuple[Family, Drawing]:
            family = library.load_families(document, [name])[name]
            return family, drawn_alone(family)

        def show(found: tuple[Family, Drawing]) -> None:
            self._family = found[0], document.summary["gene"]
            words = " ".join([*(f"{each}." for each in found[1].key), *document.summary["notes"]])
            self._about.setText(f"Family {name}: {len(found[0].people):,} people. {words}")
            self.pages.setCurrentIndex(1)
            self.canvas.show_drawing(found[1], fresh=True)

        self.host.submit("", work, show, key="pedigree library", for_case=False, owner=self)

    def _select_model(self, name: str) -> None:
        self.refresh()
        # A model that was replaced keeps its row, and must be shown afresh.
        self.models.setCurrentRow(-1)
        self.models.setCurrentItem(self.models.findItems(name, Qt.MatchFlag.MatchExactly)[0])

    def _show_model(self, name: str) -> None:
        if not name:
            return
        fit, model = (self._documents[home].get(name) for home in (FITS, MODELS))

        def work(_: Progress) -> list[Block]:
            if fit:
                return fit_blocks(Fit.model_validate_json(fit.read()))
            return model_blocks(Model.model_validate_json(model.read())) if model else []

        def show(blocks: list[Block]) -> None:
            self.view.show_blocks(blocks)
            turn_off(self._export, "" if model else "This fit gave no model that a case could use.")
            self.pages.setCurrentIndex(2)

        self.host.submit("", work, show, key="pedigree library", for_case=False, owner=self)

    def _ask_fit(self) -> None:
        chosen = self.ticked()

        def start(name: str, assumptions: Assumptions, covariates: list[str]) -> None:
            def work(progress: Progress) -> tuple[Fit, list[str]]:
                return library.fit_cohort(library.load_chosen(chosen), assumptions, covariates, progress)

            self.host.submit(
                f"Fitting {name}",
                work,
                lambda found: self._save_fit(name, *found),
                for_case=False,
                owner=self,
            )

        covariates = list(
            dict.fromkeys(name for document, _ in chosen for name in document.summary["covariates"])
        )
        FitDialog(self, sum(len(names) for _, names in chosen), chosen[0][0].key, covariates, start).open()

    def _ask_cases(self) -> None:
        gene, host = QLineEdit(), self.host

        def gather(wanted: str, progress: Progress) -> str:
            cohort = library.cohort_of_cases(host.every_case(progress), wanted)
            return library.save_cohort(host.library, f"Cases with {wanted}", cohort)

        def start() -> None:
            host.submit(
                "Gathering cases",
                partial(gather, gene.text().strip()),
                self.show_cohort,
                for_case=False,
                owner=self,
            )

        dialog = Dialog(self, "Make a cohort from this project's cases", "Gather", start)
        hint = (
            "Their families are copied as they are now, without names. Mark each family's proband first, and "
        )
        dialog.add(
            form_rows(("Gene or condition", gene)),
            label(f"{hint}untick cases that share relatives.", "muted"),
        )
        dialog.open()

    def _save(self, model: Model) -> None:
        self._shelve(model, partial(library.drop_replaced_fit, self.host.library))

    def _save_fit(self, name: str, found: Fit, from_cases: Sequence[str]) -> None:
        stored = self.host.library
        if found.gives_a_model:
            self._shelve(
                found.model.replace(name=name), lambda key: library.attach_fit(stored, key, found, from_cases)
            )
        else:
            self._write(partial(library.save_fit, stored, found=found, from_cases=from_cases), name)

    def _shelve(self, model: Model, with_its_fit: Callable[[str], str]) -> None:
        shelf = library.model_shelf(self.host.library)
        shelve(
            self, self.host, shelf, partial(library.packed_model, model), partial(self._write, with_its_fit)
        )

    def _write(self, write: Callable[[str], str], name: str) -> None:
        self.host.submit(
            "Saving to the project", lambda _: write(name), self._select_model, for_case=False, owner=self
        )

    def _import_model(self) -> None:
        if path := choosers.choose_file(self, "Import a penetrance model", "Model (*.json);;All files (*)"):
            self.host.submit("", lambda _: library.read_model(path), self._save, for_case=False, owner=self)

    def _export_model(self) -> None:
        document = self._documents[MODELS][self.models.currentItem().text()]
        self.host.export(document.key, "Model (*.json)", lambda path, _: save_bytes(path, document.read()))

    def _export_pdf(self) -> None:
        blocks = self.view.blocks
        self.host.export_pdf("Penetrance by parent of origin", lambda: blocks, for_case=False)

    def _delete(self, name: str, warning: str, *collections: str) -> None:
        def delete() -> None:
            for collection in collections:
                self.host.library.delete(collection, name)
            self.pages.setCurrentIndex(0)
            self.host.reload()

        confirm(self, f"Delete “{name}”?", f"{warning} This cannot be undone.", "Delete", delete)

    def _delete_cohort(self) -> None:
        if current := self._current():
            self._delete(current[0].key, "The whole cohort goes. Models fitted to it are kept.", COHORTS)

    def _delete_model(self) -> None:
        if item := self.models.currentItem():
            self._delete(item.text(), "The results of cases that use it go out of date.", MODELS, FITS)
