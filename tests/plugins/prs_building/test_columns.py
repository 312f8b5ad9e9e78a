"""The effect allele of summary statistics and scoring files is told, or asked for, and never silently wrong."""

import numpy as np
import pandas as pd
import pytest

from embryogui.progress import Progress
from embryogui.tables import UnclearColumns
from embryogui_plugins.prs.building.files import sumstats
from embryogui_plugins.prs.panel.building.page import BuildingPage
from embryogui_plugins.prs.panel.library_page import LibraryPage
from embryogui_plugins.prs.scores import columns, library
from embryogui_plugins.prs.scores.files import read_score

FIXED = "--fraction", 1, "--h2", 0.1


@pytest.fixture
def saved(tmp_path):
    def save(table, **options):
        table.to_csv(tmp_path / "table.tsv", sep="\t", index=False, **options)
        return tmp_path / "table.tsv"

    return save


def of_second_allele(table):
    return table.assign(A1=table.A2, A2=table.A1, AF1=1 - table.AF1)


def with_unknown_heading(table):
    """The effects are of REF, as a column of no known name says."""
    table = table.rename(columns={"A1": "ALT", "A2": "REF"}).drop(columns="AF1")
    return table.assign(counted=table.REF, BETA=-table.BETA)


@pytest.mark.parametrize(("change", "heading"), [(of_second_allele, "A2"), (with_unknown_heading, "counted")])
def test_an_effect_allele_in_doubt_is_asked_for(cli, built, study, saved, tmp_path, change, heading):
    rest = "--ld-panel", study.bed, *FIXED
    plain = built("ldpred", "--sumstats", study.gwas, *rest)
    assert "gwas.tsv: the column “A1” was taken as the effect allele." in plain.json["notes"]
    path = saved(change(study.statistics))
    asked = cli("prs", "build", "--method", "ldpred", "--sumstats", path, "--out", tmp_path / "x.txt", *rest)
    assert asked.code == 2 and f"“{heading}”" in asked.err and "--column effect_allele=" in asked.err
    found = built("ldpred", "--sumstats", path, *rest, "--column", f"effect_allele={heading}")
    assert found.weights == pytest.approx(plain.weights, abs=1e-6)


def test_missing_calls_are_not_the_studys_size_and_failed_fits_keep_their_rows(study, saved):
    table = study.statistics.drop(columns="N").assign(n_miss=0).astype({"BETA": object, "SE": object})
    table.loc[3, ["BETA", "SE"]] = "-nan", "#NA"
    found = sumstats.read_statistics(saved(table), Progress())
    assert np.isnan(found.size).all() and list(np.flatnonzero(np.isnan(found.beta))) == [3]


def test_statistics_with_no_header_are_read_in_pieces(study, saved, monkeypatch):
    monkeypatch.setattr(sumstats, "_WHOLE_BYTES", 0)
    monkeypatch.setattr(sumstats, "_PIECE_BYTES", 3000)
    stated = {"rsid": "2", "effect_allele": "4", "other_allele": "5", "beta": "8", "se": "9"}
    found = sumstats.read_statistics(saved(study.statistics, header=False), Progress(), stated)
    assert found.beta == pytest.approx(study.statistics.BETA) and list(found.lines) == list(range(1, 201))


@pytest.mark.parametrize("large", [False, True])
def test_a_scoring_file_is_asked_about_in_the_same_way(study, saved, monkeypatch, large):
    if large:
        monkeypatch.setattr(columns, "_LARGE_BYTES", 0)
    table = with_unknown_heading(study.statistics)
    with pytest.raises(UnclearColumns, match="“ALT” or in “counted”"):
        read_score(saved(table))
    score = read_score(saved(table), stated={"effect_allele": "counted"})
    assert set(score.effect) == {ord("G")} and set(score.other) == {ord("A")}
    assert "The column “counted” was taken as the effect allele." in score.info.notes
    bare = saved(study.statistics[["SNP", "A1", "BETA"]], header=False)
    with pytest.raises(UnclearColumns, match="no header row"):
        read_score(bare)
    score = read_score(bare, stated={"rsid": "1", "effect_allele": "2", "weight": "3"})
    assert score.weight == pytest.approx(study.statistics.BETA)


def test_the_window_asks_and_then_builds(workstation, study, saved):
    tab = workstation.start(plugins=["prs"]).tab("Polygenic scores")
    tab.pages.setCurrentIndex(2)
    workstation.settle()
    page = tab.findChild(BuildingPage)
    task = page.building
    workstation.pick(task.source, "Summary statistics of a GWAS")
    task.files["sumstats"].set_paths([saved(of_second_allele(study.statistics).drop(columns="AF1"))])
    task.files["ld_panel"].set_paths([study.bed])
    workstation.click("Build", page)
    assert "nearly always the LD panel's reference" in workstation.texts(workstation.dialog)
    assert "--column" not in workstation.texts(workstation.dialog)
    workstation.click("Use these columns")
    assert "Choose the column" in workstation.texts(workstation.dialog)
    workstation.pick(workstation.dialog.choices["effect_allele"], "A2")
    workstation.pick(workstation.dialog.choices["other_allele"], "A1")
    workstation.click("Use these columns")
    assert "table.tsv: the column “A2” was taken as the effect allele." in task.outcome.notes
    workstation.click("Match the columns…", page)
    assert workstation.dialog.chosen()["effect_allele"] == "A2"
    workstation.click("Cancel")


def test_the_window_asks_and_then_adds_a_score(workstation, study, saved):
    tab = workstation.start(plugins=["prs"]).tab("Polygenic scores")
    tab.pages.setCurrentWidget(page := tab.findChild(LibraryPage))
    page.add([saved(study.statistics.rename(columns={"BETA": "Gewicht"}))])
    workstation.settle()
    workstation.pick(workstation.dialog.choices["weight"], "Gewicht")
    workstation.click("Use these columns")
    assert [each.summary["variants"] for each in page.host.library.documents(library.SCORES)] == [200]


def test_a_chromosome_that_a_spreadsheet_wrote_with_a_point_keeps_its_place(study, saved):
    found = sumstats.read_statistics(saved(study.statistics.assign(CHR=1.0)), Progress())
    assert set(found.variants.locus >> 32) == {1}


def test_a_remark_under_the_statistics_is_told(built, study, saved):
    path = saved(study.statistics)
    path.write_text(path.read_text() + "Chromosome 2 will follow\n")
    notes = built("ldpred", "--sumstats", path, "--ld-panel", study.bed, *FIXED).json["notes"]
    assert "table.tsv, row 202, was not read as data: “Chromosome 2 will follow”." in notes


BETAS, RATIOS = [0.1, -0.2, 0.3], [1.10517, 0.81873, 1.34986]
READERS = [
    lambda path, stated=None: read_score(path, stated=stated).weight,
    lambda path, stated=None: sumstats.read_statistics(path, Progress(), stated).beta,
]


def three(columns):
    return pd.DataFrame({"SNP": ["rs1", "rs2", "rs3"], "SE": 0.01} | columns)


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("cells", "asked"),
    [
        ({"A1 (other allele)": "A", "A2 (effect allele)": "G", "Beta": BETAS}, "effect_allele"),
        ({"Reference allele (effect)": "G", "Alt allele": "A", "Beta": BETAS}, "effect_allele"),
        ({"REF": "G", "ALT (other)": "A", "Beta": BETAS}, "effect_allele"),
        ({"REF": "A", "ALT": "G", "Risk allele": list("GAG"), "Beta": BETAS}, "effect_allele"),
        ({"A1": "G", "A2": "A", "Risk allele": list("GAG"), "OR": RATIOS}, "effect_allele"),
        ({"EA": "G", "Effect": RATIOS}, "odds_ratio"),
        ({"EA": "G", "Effect": [1.05, 1.12, 1.3]}, "odds_ratio"),
        ({"EA": "G", "Beta (overall)": BETAS, "Beta (ER-negative)": 0.1}, "weight beta"),
    ],
)
def test_headings_and_values_that_leave_a_doubt_are_asked_about(saved, read, cells, asked):
    with pytest.raises(UnclearColumns) as question:
        read(saved(three(cells)))
    assert question.value.asked in asked.split()


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("cells", "stated", "right"),
    [
        ({"A1 (effect allele)": "G", "A2 (other)": "A", "Effect (beta)": BETAS}, None, BETAS),
        ({"EA": "G", "Chr": 1, "Position (hg19)": [5, 6, 7], "Effect size (OR)": RATIOS}, None, BETAS),
        ({"EA": "G", "Position (bp)": 5, "OR (log)": BETAS}, None, BETAS),
        ({"REF": "A", "ALT": "G", "Risk allele": list("GAG"), "Beta": np.abs(BETAS)}, None, np.abs(BETAS)),
        ({"EA": "G", "Effect": RATIOS}, {"odds_ratio": "Effect"}, BETAS),
        ({"EA": "G", "Effect": RATIOS}, {"weight": "Effect", "beta": "Effect"}, RATIOS),
    ],
)
def test_clear_or_stated_columns_are_read_as_meant(saved, read, cells, stated, right):
    assert read(saved(three(cells)), stated) == pytest.approx(right, abs=1e-4)


@pytest.mark.parametrize(("heading", "value"), [("P (-log10)", 1.30103), ("log10(P)", -1.30103), ("P", 0.05)])
def test_a_logarithm_of_p_is_not_p(saved, heading, value):
    path = saved(three({"EA": "G", "Beta": BETAS, heading: value}).drop(columns="SE"))
    assert sumstats.read_statistics(path, Progress()).se == pytest.approx(np.abs(BETAS) / 1.95996, rel=1e-4)


def test_the_window_asks_whether_weights_are_ratios(workstation, saved):
    tab = workstation.start(plugins=["prs"]).tab("Polygenic scores")
    tab.pages.setCurrentWidget(page := tab.findChild(LibraryPage))
    page.add([saved(three({"EA": "G", "Weight": RATIOS}))])
    workstation.settle()
    assert "as odds ratios do" in workstation.texts(workstation.dialog)
    workstation.pick(workstation.dialog.choices["odds_ratio"], "Weight")
    workstation.click("Use these columns")
    assert [each.summary["variants"] for each in page.host.library.documents(library.SCORES)] == [3]


def test_one_question_holds_every_doubt_and_guesses_none_of_them(saved):
    cells = {"ALT": "G", "Minor": list("GAG"), "Weight": RATIOS, "Freq (cases)": 0.2}
    with pytest.raises(UnclearColumns, match=r"brackets.*“Minor”.*odds ratios") as question:
        read_score(saved(three(cells)))
    assert question.value.found == {"rsid": "SNP"}
    saige = {"Allele1": "A", "Allele2": "G", "AF_Allele2": 0.2, "Beta": BETAS, "N (cases)": 9}
    with pytest.raises(UnclearColumns) as question:
        sumstats.read_statistics(saved(three(saige)), Progress())
    assert question.value.found["effect_allele"] == "Allele2"
