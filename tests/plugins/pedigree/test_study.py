import math

import pytest

from embryogui.progress import Cancelled, Progress
from embryogui.report.text import as_text
from embryogui_plugins.pedigree.study.design import Design, published_designs
from embryogui_plugins.pedigree.study.report import study_blocks
from embryogui_plugins.pedigree.study.running import run_study


def test_it_finds_what_the_paper_reports():
    """No bias in any scenario, and an SD and a number of steps that grow as fewer people are tested."""
    (outcome,) = run_study(published_designs(replicates=40)[:1], Progress())
    none, some, every, oracle = found = [outcome.summary(each) for each in outcome.estimates]
    assert all(abs(each.mean + 0.6) < 3 * each.mean_error for each in found)
    assert none.sd > some.sd > every.sd > oracle.sd
    assert none.steps > every.steps
    assert none.power < every.power < oracle.power
    # Schoenfeld: 1/SD² is the number of onsets times p(1 - p), with about a third of them paternal.
    assert oracle.sd == pytest.approx(1 / math.sqrt(outcome.onsets * 2 / 9), rel=0.3)


def test_a_study_too_small_to_tell_promises_nothing():
    (outcome,) = run_study([Design(families=10, allele_frequency=0.01, replicates=10)], Progress())
    assert [outcome.detectable_beta(each) for each in outcome.estimates] == [None] * 4
    assert "0 of 10" in as_text(study_blocks([outcome]))


def test_it_stops_inside_a_study_when_cancelled():
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        run_study([Design(replicates=2000)], progress)


def test_the_command_repeats_itself_and_refuses_nonsense(cli, tmp_path, pdf_text):
    options = "pedigree", "study", "--families", 20, "--replicates", 10, "--json"
    (study,) = cli(*options, "--report", tmp_path / "study.pdf").json["studies"]
    assert cli(*options).json["studies"] == [study]
    assert (study["families"], len(study["scenarios"]["S1"]["estimates"])) == (20, 10)
    assert "Simulated studies of 20 families" in pdf_text(tmp_path / "study.pdf")
    assert cli("pedigree", "study", "--families", 1).code == 2


def test_the_page_simulates_with_no_case_and_can_be_cancelled(workstation):
    panel = workstation.start(plugins=["pedigree"]).tab("Pedigree")
    panel.show_view("Simulation")
    workstation.click("Repeat the published study", settle=False)
    workstation.click("Cancel")
    assert not workstation.button("Save as PDF…").isEnabled()
    workstation.type(panel.study.form.editors["families"], "20")
    workstation.type(panel.study.form.editors["replicates"], "10")
    workstation.click("Simulate")
    assert "Simulated studies of 20 families" in workstation.texts()
    assert workstation.button("Save as PDF…").isEnabled()
