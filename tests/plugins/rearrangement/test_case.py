"""Verdicts, consent and the tab."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from embryogui.analysis.contract import CaseView
from embryogui.case import Case, Disclosure
from embryogui.case.embryos import Embryo
from embryogui.errors import NotReady
from embryogui.laboratory.verdict.overview import Overview
from embryogui.laboratory.verdict.verdicts import Verdicts
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Table
from embryogui.shell.grids import TableView
from embryogui_plugins.euploidy.entries import Typed
from embryogui_plugins.rearrangement.analysis import Rearrangements
from embryogui_plugins.rearrangement.findings import (
    CARRIERS,
    DISOMY_UNTESTED,
    X_CARRIERS,
    RearrangementFinding,
)
from embryogui_plugins.rearrangement.inputs import Karyotype
from embryogui_plugins.rearrangement.messages import CARRIER_STATUS

GAMETES = ["4 + der(8)", "8 + der(4)", "4 + 8", "der(4) + der(8)"]
DECLINED = Disclosure(parentage=False, others=())


def verdicts(case, **finding):
    return [ground.verdict for ground in RearrangementFinding(subject="E", **finding).grounds(case)]


def test_the_grounds_follow_carrier_status_only_with_consent():
    case = Case.for_couple("C")
    agreed = case.replace(consent=case.consent.with_answers({CARRIER_STATUS: True}))
    assert verdicts(case, status="unbalanced") == ["not_suitable"]
    assert verdicts(case, status="inconclusive") == ["retest"]
    assert verdicts(agreed, status="normal", x_autosome=True) == []
    assert verdicts(agreed, status="carrier", x_autosome=True) == [CARRIERS, X_CARRIERS]
    for status in ("normal", "carrier", "balanced"):
        assert verdicts(case, status=status) == []
        assert verdicts(case, status=status, x_autosome=True) == ["counselling"]
        assert verdicts(case, status=status, disomy_untested=["14"]) == [DISOMY_UNTESTED]


def test_without_consent_the_report_is_the_same_whoever_is_a_carrier(family, analysed):
    inputs, result = analysed(family(GAMETES))
    (study,) = result.studies
    assert [call.status for call in study.calls[2:]] == ["normal", "carrier"]
    exchanged = [
        own.replace(status=other.status, carrier_chance=other.carrier_chance)
        for own, other in zip(study.calls[2:], study.calls[:1:-1], strict=True)
    ]
    other = result.replace(studies=[study.replace(calls=[*study.calls[:2], *exchanged])])

    def shown(found, disclosure):
        return [block.model_dump_json() for block in Rearrangements().report(inputs, found, disclosure)]

    assert shown(result, DECLINED) == shown(other, DECLINED)
    assert shown(result, Disclosure()) != shown(other, Disclosure())


def test_a_swap_is_not_named_outside_the_laboratory(family, analysed):
    inputs, result = analysed(family(GAMETES, troubles={2: "swap"}))
    blocks = Rearrangements().report(inputs, result, DECLINED)
    table = next(block for block in blocks if isinstance(block, Table))
    assert table.rows[2][3].text == ""
    remarks = dict(blocks[blocks.index(table) + 1].items)
    assert remarks[table.rows[2][0]] == "The call was withheld by the laboratory's checks."


def test_the_tab_cuts_neither_an_imbalance_nor_a_reason(workstation, family):
    case = family(["4 + der(4)", *GAMETES], troubles={3: "swap"})
    panel = workstation.start(case, ["rearrangement"]).tab("PGT-SR")
    workstation.click("Run now")
    (view,) = panel.embryos.findChildren(TableView)
    imbalances = [row[3].text for row in view.table.rows]
    assert imbalances[0].startswith("Gain of 4p15.2–qter")
    assert max(map(view.fontMetrics().horizontalAdvance, imbalances)) < view.columnWidth(3) - 14
    labels = panel.embryos.findChildren(QLabel)
    assert [each.wordWrap() for each in labels if "Its genotypes show" in each.text()] == [True]


def test_a_withheld_call_has_one_name_in_the_tab_and_the_overview(workstation, family):
    panel = workstation.start(family(GAMETES, troubles={2: "swap"}), ["rearrangement"]).tab("PGT-SR")
    workstation.click("Run now")
    assert panel.embryos.blocks[1].rows[2][1].text == "No result"
    overview = workstation.tab("Overview").findChildren(TableView)[0].table
    assert "No result" in [getattr(cell, "text", cell) for cell in overview.rows[2]]
    assert "nconclusive" not in str(overview.rows[2])


@pytest.mark.parametrize("typed", ["t(4;8)(p16.1;p23.1)", "46,XX,ins(5;2)(p14;q22q32)"])
def test_a_refused_karyotype_stays_readable(workstation, typed):
    workstation.start(Case.for_couple("C"), ["rearrangement"]).tab("Family and samples")
    workstation.click("Add: Structural rearrangement (PGT-SR)…")
    dialog = workstation.dialog
    line = dialog.form.editors["iscn"]
    height = line.height()
    workstation.type(line, typed)
    workstation.click("Save")
    assert line.height() == height
    said = [each for each in dialog.findChildren(QLabel) if each.isVisible() and typed in each.text()]
    assert len(said) == 1


def test_an_abnormal_karyotype_that_is_not_given_is_a_doubt_for_every_embryo(analysed):
    case = Case.for_couple("C").with_embryo(Embryo(name="E1")).with_embryo(Embryo(name="E2"))

    def answered(word):
        typed = Typed(texts={case.cycles[0].id: {"chromosomal_abnormality": word}})
        return case.with_settings("euploidy", typed)

    findings = Rearrangements().findings(*analysed(answered("Yes")))
    assert [[message.consequence for message in each.messages] for each in findings] == [["doubt"]] * 2
    with pytest.raises(NotReady):
        Rearrangements().gather(CaseView(answered("No")))


def open_view(workstation, panel, number):
    bar = panel.view_tabs
    workstation.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(number).center())
    workstation.settle()


def test_from_the_karyotype_to_the_pdf(workstation, family, tmp_path, pdf_text):
    case = family(GAMETES[2:], relative="child").replace(indications=(), settings={})
    panel = workstation.start(case, ["rearrangement"]).tab("PGT-SR")
    workstation.click("Open Family and samples")
    workstation.click("Add: Structural rearrangement (PGT-SR)…")
    workstation.type(workstation.dialog.form.editors["iscn"], "46,XX,t(4;8)(p15.2;q24.13)")
    workstation.click("Save")
    workstation.tab("PGT-SR")

    def results():
        return [row[1].text for row in panel.embryos.blocks[1].rows]

    workstation.click("Run now")
    assert results() == ["Balanced", "Balanced"]
    open_view(workstation, panel, 1)
    assert "every unbalanced product can be seen" in workstation.texts(panel)
    open_view(workstation, panel, 2)
    workstation.pick(*panel.choices.values(), "Carrier")
    workstation.click("Run")
    open_view(workstation, panel, 0)
    assert results() == ["Balanced: normal", "Balanced: carrier"]

    workstation.choose(tmp_path / "out.pdf")
    workstation.menu("Export the PDF")
    text = pdf_text(tmp_path / "out.pdf")
    assert "Mother's t(4;8)(p15.2;q24.13)" in text
    assert "Balanced: " not in text


def test_consent_to_pgt_m_carriers_is_not_said_to_govern_a_rearrangement():
    case = Case.for_couple("C").with_indication(Karyotype(iscn="46,XX,t(11;22)(q23.3;q11.2)"))
    settings = LaboratorySettings()
    consent = case.consent.with_answers({"carrier_status": False, CARRIER_STATUS: True})
    verdicts = Verdicts(case.replace(consent=consent), {}, settings, (), None)
    assert Overview(verdicts, settings.for_couple(consent)).unreported == []
