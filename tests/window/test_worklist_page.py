import datetime

import pytest
from PySide6.QtCore import Qt

from embryogui.case.embryos import Biopsy
from support import PLUGINS, add_signers, dictate, make_case, save


def shown_tabs(workstation):
    tabs = workstation.window.page.tabs
    return [tabs.tabText(index) for index in range(tabs.count()) if tabs.isTabVisible(index)]


def rows(page):
    return [(code, state.text, age.text) for code, state, age, *_ in page.table.table.rows]


@pytest.fixture
def page(workstation):
    project = workstation.start(None, PLUGINS).state.project
    for code, days in (("Newer", 1), ("Older", 12)):
        case = make_case(code, embryos=1, patient=f"Patient {code}")
        biopsy = Biopsy(received=datetime.date.today() - datetime.timedelta(days), operator="Operator A")
        save(
            project,
            dictate(case.with_embryo(case.embryos[0].replace(biopsies=[biopsy])), "ploidy", "euploid"),
        )
    save(project, make_case("Empty", embryos=0))
    workstation.state.list_changed.emit()
    workstation.settle()
    return workstation.window.page.tabs.panel


def test_it_lists_filters_and_analyses(workstation, page):
    assert rows(page) == [
        ("Older", "To analyse", "12 days"),
        ("Newer", "To analyse", "1 day"),
        ("Empty", "Waiting for data", "Today"),
    ]
    workstation.click("To analyse  2")
    workstation.type(page.search, "newer")
    assert rows(page) == [("Newer", "To analyse", "1 day")]
    workstation.type(page.search, "")
    workstation.click("Analyse all")
    assert rows(page) == [] and workstation.button("To review  2")
    assert "To review" in workstation.window.page.cases.view.model().stringList()[1]


def test_a_case_opens_from_it_and_one_click_leads_back(workstation, page, qtbot):
    assert shown_tabs(workstation)[0] == "Worklist" and "Overview" not in shown_tabs(workstation)
    workstation.click_cell(page.table, 1, 0)
    qtbot.keyClick(page.table, Qt.Key.Key_Return)
    assert workstation.case.code == "Newer" and shown_tabs(workstation)[0] == "Overview"
    workstation.click("Run all")
    workstation.click("Worklist")
    assert workstation.case is None and page.isVisible()
    assert rows(page)[1] == ("Newer", "To review", "1 day")
    assert page.listed[page.table.current_row].code == "Newer"


def test_the_tabs_of_a_case_fit_the_screen(workstation):
    bar = workstation.start(make_case()).window.page.tabs.tabBar()
    assert workstation.window.width() == 1366
    assert bar.sizeHint().width() <= workstation.window.page.tabs.width()


def test_the_indicators_print_and_export_and_name_no_patient(workstation, page, tmp_path, pdf_text):
    workstation.click("Analyse all")
    workstation.pick(workstation.tab("Indicators").by, "By operator")
    workstation.settle()
    assert "0.0%: 0 of 2 biopsies" in workstation.texts()
    workstation.choose(tmp_path / "indicators.pdf")
    workstation.click("Export PDF…")
    workstation.choose(tmp_path / "indicators.csv")
    workstation.click("Export the numbers…")
    for text in (pdf_text(tmp_path / "indicators.pdf"), (tmp_path / "indicators.csv").read_text("utf-8")):
        assert "Operator A" in text and "Newer" not in text


def test_one_password_reviews_what_is_listed_and_moves_it_on(workstation, page):
    project = workstation.state.project
    project.save_settings(project.settings.replace(name="Test laboratory", residual_risk=1))
    add_signers(project)
    for code in ("Older", "Newer"):
        save(project, project.case(project.id_of(code)).replace(requester="A clinic", conditions=()))
    workstation.state.reload()
    workstation.settle()
    workstation.click("Analyse all")
    assert not workstation.button("Sign as authoriser…").isEnabled()
    workstation.click("Sign as reviewer…")
    workstation.click("Next report")
    workstation.type(workstation.dialog.password, "first password")
    workstation.click("Sign 2 reports")
    assert [state for _, state, _ in rows(page)] == ["To authorise", "To authorise", "Waiting for data"]
    assert workstation.button("Sign as authoriser…").isEnabled()
