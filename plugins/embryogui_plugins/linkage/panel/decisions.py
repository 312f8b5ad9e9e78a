"""The decisions that a user records: excluding a sample or a site, and accepting one biopsy over another."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit, QWidget

from embryogui.case import Case
from embryogui.case.embryos import Embryo
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.host import Host
from embryogui.shell.widgets import Dialog, label
from embryogui_plugins.linkage.inputs import NAME, Exclusion, Settings


def exclusions(case: Case, field: str) -> tuple[Exclusion, ...]:
    """``field`` is ``excluded_samples`` or ``excluded_sites``."""
    return tuple(getattr(case.settings_of(NAME, Settings), field))


def _with_exclusion(case: Case, field: str, what: str, reason: str | None) -> Case:
    kept = [each for each in exclusions(case, field) if each.what != what]
    kept += [] if reason is None else [Exclusion(what=what, reason=reason)]
    return case.with_settings(NAME, case.settings_of(NAME, Settings).replace(**{field: kept}))


def exclude(parent: QWidget, host: Host, field: str, what: str, name: str) -> None:
    reason = QLineEdit()

    def commit() -> None:
        host.apply(
            f"Excluded {name} from linkage", lambda case: _with_exclusion(case, field, what, reason.text())
        )
        host.run(NAME)

    dialog = Dialog(parent, f"Exclude {name}", "Exclude and run again", commit)
    dialog.add(label("The report prints the reason.", "muted"), form_rows(("Reason", reason)))
    dialog.open()
    reason.setFocus()


def restore(host: Host, field: str, what: str, name: str) -> None:
    if host.edit(f"Restored {name} to linkage", lambda case: _with_exclusion(case, field, what, None)):
        host.run(NAME)


def resolve(parent: QWidget, host: Host, embryo: Embryo) -> None:
    tubes = {
        b.id: f"Biopsy {n} ({b.tube})" if b.tube else f"Biopsy {n}" for n, b in enumerate(embryo.biopsies, 1)
    }
    accepted, reason = (
        Choice({None: "Neither: use them all"} | tubes, embryo.accepted_biopsy),
        QLineEdit(embryo.resolution),
    )

    def change(case: Case) -> Case:
        return case.with_embryo(
            case.embryo(embryo.id).replace(accepted_biopsy=accepted.value(), resolution=reason.text())
        )

    def commit() -> None:
        host.apply(f"Resolved the biopsies of {embryo.name}", change)
        host.run(NAME)

    dialog = Dialog(parent, f"Resolve the biopsies of {embryo.name}", "Save and run again", commit)
    dialog.add(
        label("The call will rest on the accepted biopsy alone, and the report prints the reason.", "muted"),
        form_rows(("Accepted", accepted), ("Reason", reason)),
    )
    dialog.open()
