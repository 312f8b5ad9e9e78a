"""The case's couple, conditions, embryos, files and samples, each with the buttons that change them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QPushButton

from embryogui.analysis.accounting import SampleUse
from embryogui.case.case import Case
from embryogui.case.conditions import INHERITANCE_NAMES, Condition
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.indications import Indication, StoredIndication
from embryogui.case.roles import ROLE_NAMES
from embryogui.case.samples import DataFile
from embryogui.case.tubes import names_in
from embryogui.laboratory.reports.samples_section import use_cell
from embryogui.report.blocks import Cell, Table
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import button, card, column, label, row, scrolled, turn_off
from embryogui.window.dialogs.conditions import ConditionDialog, KnownResults
from embryogui.window.dialogs.couple import CoupleDialog
from embryogui.window.dialogs.embryos import AddEmbryos, EmbryoDialog, edit_cycle
from embryogui.window.dialogs.files import add_files, locate_file, reassign_samples
from embryogui.window.dialogs.indications import IndicationDialog
from embryogui.window.dialogs.project.str_markers import StrMarkersDialog
from embryogui.window.dialogs.typed_alleles import TypedAllelesDialog

Cells = list[str | Cell]


class _Section:
    """A table of items. ``general`` buttons need no item; ``chosen`` ones get the selected one."""

    def __init__(
        self,
        state: ProjectState,
        title: str,
        empty: str,
        general: dict[str, Callable[[], object]],
        chosen: dict[str, Callable[[Any], object]],
    ) -> None:
        self._state, self._items = state, list[Any]()
        self.table, self._empty = TableView(fit=True), label(empty, "muted")
        self._general = [button(text, action) for text, action in general.items()]
        self._chosen: list[QPushButton] = [
            button(t, partial(self._act, action)) for t, action in chosen.items()
        ]
        head = row(label(title, "heading", wrap=False), None, *self._chosen, *self._general)
        self.card: QFrame = card(head, self.table, self._empty)
        self.table.row_chosen.connect(self._enable)
        self.table.opened.connect(self._chosen[0].click)

    def _act(self, action: Callable[[Any], object]) -> None:
        if self.table.current_row is not None:
            action(self._items[self.table.current_row])

    def show(self, items: Sequence[Any], columns: Sequence[str], cells: Callable[[Any], Cells]) -> None:
        self._items = list(items)
        self.table.show_table(Table(columns=columns, rows=list(map(cells, items))))
        self.table.setVisible(bool(items))
        self._empty.setVisible(not items)
        if len(items) == 1:
            self.table.selectRow(0)
        self._enable()

    def _enable(self) -> None:
        for each in self._general:
            turn_off(each, self._state.locked)
        for each in self._chosen:
            turn_off(
                each, self._state.locked or ("Select a row first." if self.table.current_row is None else "")
            )


class FamilyPage(Panel):
    def __init__(self, state: ProjectState, host: Host) -> None:
        super().__init__(host)
        self._state, self._couple = state, label()
        self.conditions = _Section(
            state,
            "Conditions",
            "None yet. PGT-M needs the condition and each parent's variant.",
            {"Add a condition…": lambda: ConditionDialog(state, self).open()},
            {
                "Edit…": lambda condition: ConditionDialog(state, self, condition).open(),
                "Relatives and direct tests…": lambda condition: KnownResults(state, self, condition).open(),
                "Remove": self._remove_condition,
            },
        )
        kinds = state.workspace.registry.indication_types.values()
        self.indications = _Section(
            state,
            "Other indications",
            "None.",
            {f"Add: {kind.title}…": partial(self._add_indication, kind) for kind in kinds},
            {"Edit…": self._edit_indication, "Remove": self._remove_indication},
        )
        self.embryos = _Section(
            state,
            "Embryos",
            "None yet. Add them here, or let the files' samples create them.",
            {
                "New cycle…": lambda: edit_cycle(state, self),
                "Add embryos…": lambda: AddEmbryos(state, self).open(),
            },
            {
                "Edit…": lambda embryo: EmbryoDialog(state, self, embryo).open(),
                "Edit its cycle…": lambda embryo: edit_cycle(
                    state, self, state.open_case.cycle_of(embryo.id)
                ),
                "Remove": lambda e: state.edit(
                    f"Removed embryo {e.name}", lambda case: case.without_embryo(e.id)
                ),
            },
        )
        self.files = _Section(
            state,
            "Files",
            "None yet. Drop VCF, BAM, array, STR or count files on this window.",
            {
                "STR markers…": lambda: StrMarkersDialog(state, self).open(),
                "Type STR alleles…": lambda: TypedAllelesDialog(state, self).open(),
                "Add files…": lambda: add_files(state, self),
            },
            {
                "Roles…": lambda file: reassign_samples(state, self, file),
                "Locate…": lambda file: locate_file(state, self, file),
                "Remove": lambda file: state.edit(
                    f"Removed {file.name}", lambda case: case.without_file(file.id)
                ),
            },
        )
        self.samples = _Section(
            state,
            "Samples",
            "They come with the files.",
            {},
            {"Roles…": lambda use: reassign_samples(state, self, state.open_case.file(use.sample.file))},
        )
        self._edit = button("Edit…", lambda: CoupleDialog(state, self).open())
        couple = card(row(label("Couple and consent", "heading", wrap=False), None, self._edit), self._couple)
        self.unused = label()
        self._unused = card(label("Not used", "heading"), self.unused)
        sections = (self.conditions, self.indications, self.embryos, self.files, self.samples)
        cards = [section.card for section in sections]
        self.setLayout(column(scrolled(column(couple, self._unused, *cards, None, margin=10))))

    def refresh(self) -> None:
        case = self._state.open_case
        turn_off(self._edit, self._state.locked)
        classes = self._state.workspace.registry.consent_classes
        told = [title.lower() for name, title in classes.items() if case.consent.allows(name)]
        people = [
            f"{title}: {p.identified}" for title, p in zip(("Patient", "Partner"), case.couple, strict=False)
        ]
        people += [f"{what} from a donor" for what in case.donated]
        lines = (
            "   ·   ".join(people),
            f"Requested by: {case.requester or 'not recorded'}   ·   "
            f"Reports may show: {', '.join(['affected or not', *told])}",
            case.notes,
        )
        self._couple.setText("\n".join(filter(None, lines)))
        columns = ["Condition", "Inheritance", "Father's variant", "Mother's variant", "Result stated for"]
        self.conditions.show(case.conditions, columns, partial(_condition_cells, case))
        columns = ["Embryo", "Cycle", "Grade", "Tube ID", "Biopsy date", "Operator", "Witness"]
        self.embryos.show(case.embryos, columns, partial(_embryo_cells, case))
        self.files.show(case.files, ["File", "Kind", "Build", "Size", "State", "Place"], self._file_cells)
        self.indications.show(case.indications, ["Indication"], lambda each: [each.label])
        self.indications.card.setVisible(
            bool(case.indications or self._state.workspace.registry.indication_types)
        )
        self._show_account(case)

    def _show_account(self, case: Case) -> None:
        account, names = self._state.verdicts.account, names_in(case)
        columns = ["Sample", "Role", "Of", "Amplified", "File", "Use"]
        self.samples.show(account.samples, columns, partial(_sample_cells, case, names))
        unused = [f"• {line}" for line in account.not_used(Disclosure())]
        self.unused.setText("\n".join(unused))
        self._unused.setVisible(bool(unused))

    def _add_indication(self, kind: type[Indication]) -> None:
        IndicationDialog(self._state, self, kind).open()

    def _edit_indication(self, stored: StoredIndication) -> None:
        if kind := self._state.workspace.registry.indication_types.get(stored.kind):
            IndicationDialog(self._state, self, kind, stored).open()
        else:
            self.host.tell(f"The plugin for “{stored.label}” is missing, so it cannot be edited.", "caution")

    def _remove_indication(self, stored: StoredIndication) -> None:
        self._state.edit(
            f"Removed {stored.label}",
            lambda case: case.replace(
                indications=[each for each in case.indications if each.id != stored.id]
            ),
        )

    def _file_cells(self, file: DataFile) -> Cells:
        cell = Cell(text="In place", tone="good")
        if file.id in self._state.missing_files:
            cell = Cell(text="Not found", tone="caution", detail="Results are kept. Locate it to run again.")
        elif file.sha256 in self._state.workspace.changed:
            cell = Cell(text="Changed", tone="bad", detail="Its content differs. Add it again.")
        return [
            file.name,
            file.kind_name,
            file.build or "Not stated",
            "Withheld" if self._state.open_case.unread_genes else f"{file.size / 1e6:,.1f} MB",
            cell,
            file.path,
        ]

    def _remove_condition(self, condition: Condition) -> None:
        self._state.edit(
            f"Removed {condition.label}",
            lambda case: case.replace(
                conditions=[each for each in case.conditions if each.id != condition.id]
            ),
        )


def _condition_cells(case: Case, condition: Condition) -> Cells:
    variants = [condition.variant_of("father"), condition.variant_of("mother")]
    subjects = [each.subject for each in condition.statuses] + [
        each.embryo for each in condition.direct_tests
    ]
    # A sperm's or a polar body's status is stated for its sample.
    names = {sample.id: sample.name for sample in case.samples} | names_in(case)
    known = ", ".join(name for subject, name in names.items() if subject in subjects) or "Nobody"
    labels = [
        Cell(text=each.hgvs or each.label, detail=each.label if each.hgvs else "") if each else "None"
        for each in variants
    ]
    return [condition.label, INHERITANCE_NAMES[condition.inheritance], *labels, known]


def _embryo_cells(case: Case, embryo: Embryo) -> Cells:
    fields = ("tube", "date", "operator", "witness")
    records = ("; ".join(str(v) for biopsy in embryo.biopsies if (v := getattr(biopsy, f))) for f in fields)
    return [embryo.name, case.cycle_of(embryo.id).name, embryo.grade, *records]


def _sample_cells(case: Case, names: dict[str, str], use: SampleUse) -> Cells:
    sample, tube = use.sample, use.tube
    owner = tube.label if tube.role == "embryo" else case.name_of(tube.subject)
    amplified = "Yes" if sample.amplified else "No"
    used = use_cell(use, names, Disclosure())
    return [sample.name, ROLE_NAMES[tube.role], owner, amplified, case.file(sample.file).name, used]
