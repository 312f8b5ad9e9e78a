"""Redraw the manual's pictures of the window from the simulated demo. It needs a display, or ``xvfb-run``."""

import gzip
import os
import tempfile
import time
from pathlib import Path

from embryogui.shell.turns import are_waiting
from embryogui.window.start import Window, make_application

PICTURES = Path(__file__).resolve().parents[1] / "docs" / "pictures"


def main():
    application, window = make_application(), Window()
    window.resize(1366, 768)
    window.show()

    def take(name, widget=window):
        # Long enough for a preview to add all its pages.
        for _ in range(60):
            application.processEvents()
            while window.runner.jobs.active or are_waiting():
                time.sleep(0.01)
                application.processEvents()
        if name:
            widget.grab().save(str(PICTURES / f"{name}.png"))

    window.opener.demo()
    take("")
    from embryogui.window.dialogs.new_case import NewCase

    page, case = window.page, window.page.state.case
    for name, tab in {"overview": "Overview", "linkage-tab": "PGT-M", "report": "Report"}.items():
        page.tabs.show_tab(tab)
        take(name)
    page.state.show_case(page.state.project.id_of("DEMO-SR"))
    take("")
    page.run_all()
    page.tabs.show_tab("PGT-SR")
    take("rearrangement-tab")
    page.state.show_case(page.state.project.id_of("SIM-1"))
    page.tabs.show_tab("Review")
    page.tabs.panel.table.selectRow(1)
    take("review")
    page.state.show_case(None)
    page.tabs.show_tab("Worklist")
    take("worklist")
    page.tabs.show_tab("Runs")
    take("")
    page.tabs.panel.list.opened.emit(0, 0)
    take("run")
    # The demo's own file would be recognised as that of another case.
    unpacked = Path(os.environ["EMBRYOGUI_HOME"]) / "family.vcf"
    unpacked.write_bytes(gzip.decompress(Path(case.files[0].path).read_bytes()))
    wizard, (condition,) = NewCase(page.state, page, [unpacked]), case.conditions
    wizard.show()
    for line, text in (
        (wizard.couple.code, "DEMO-2"),
        *(
            (form.editors["name"], p.name)
            for form, p in zip((wizard.couple.patient, wizard.couple.partner), case.couple, strict=True)
        ),
        (wizard.condition.name, condition.name),
        (wizard.condition.gene, condition.gene),
        (wizard.condition.names["father"], "c.1521_1523del"),
        (wizard.condition.names["mother"], "c.1652G>A (p.Gly551Asp)"),
    ):
        line.setText(text)
    wizard.condition.inheritance.set_value(condition.inheritance)
    wizard.condition.gene.editingFinished.emit()
    take("new-case", wizard)
    for _ in range(3):
        wizard.ok.click()
    for row in wizard.roles.rows:
        if row.role.value() == "child":
            row.paternal.set_value(True)
            row.maternal.set_value(True)
    take("samples", wizard)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"EMBRYOGUI_HOME": home, "LOGNAME": "demo"}
        main()
