"""What a person checks a call by: markers, tracks, quality figures and the comparison of modes."""

import numpy as np
import pytest

from embryogui.case import Disclosure
from embryogui.report.blocks import Figure, Table, as_cell
from embryogui.shell.plots import FigureView
from embryogui_plugins.linkage.inputs import NAME, Settings
from embryogui_plugins.linkage.marker_table import marker_tables
from embryogui_plugins.linkage.plot_data import locus_plot
from embryogui_plugins.linkage.report import report
from embryogui_plugins.linkage.sample_table import sample_table
from embryogui_plugins.linkage.tables import comparison_table
from embryogui_plugins.linkage.view import views_of

from .test_panel import case_on_disk, page, run


def view_of(made, disclosure=None):
    return views_of(*made.analysed(), disclosure or Disclosure())[0]


def cells(table, heading):
    return [as_cell(row[table.columns.index(heading)]) for row in table.rows]


@pytest.mark.parametrize(
    "design", [{}, {"carriers": ("mother",)}, {"inheritance": "XLR", "carriers": ("mother",)}], ids=str
)
def test_the_markers_colours_follow_each_embryos_true_haplotype(study, design):
    made = study(depth=20, **design)
    (table,) = marker_tables(view_of(made))
    distances = [cell.text[0] for cell in cells(table, "Distance")]
    assert distances == [*"−" * 6, "V", *"+" * 6]
    marks = []
    for name, carries in made.truth(made.family.variants[0].parent).items():
        coloured = [cell for cell in cells(table, name) if cell.tone != "plain"]
        marks += [(cell.text[0] in "▲▼", (cell.tone == "variant") == carries) for cell in coloured]
        assert all((cell.text[0] in "▲△") == (cell.tone == "variant") for cell in coloured)
        for flank in (cells(table, name)[:6], cells(table, name)[7:]):
            assert any(cell.tone == ("variant" if carries else "normal") for cell in flank)
    # The simulator adds false alleles and dropout, which the table must show as they are.
    assert np.mean([right for sure, right in marks if sure]) > 0.9
    assert np.mean([right for _, right in marks]) > 0.85


def test_the_reports_marker_tables_share_the_samples_evenly(study):
    first, second = marker_tables(view_of(study(embryos=7)), 7)
    assert first.columns[-1] == "E3" and second.columns[-4:] == ["E4", "E5", "E6", "E7"]
    assert second.caption and not first.caption


def test_markers_whose_phase_is_open_are_not_given_the_variants_colour(study):
    (table,) = marker_tables(view_of(study(child=None, direct_reads=False, embryos=6)))
    assert "▲ First" in table.columns
    assert not {as_cell(cell).tone for row in table.rows for cell in row} & {"variant", "normal"}


@pytest.mark.parametrize(
    ("disclosure", "child", "embryo"),
    [
        (Disclosure(), True, True),
        (Disclosure(relatives=False), False, True),
        (Disclosure(carrier_status=False), False, False),
    ],
)
def test_the_reports_markers_follow_consent(study, disclosure, child, embryo):
    blocks = report(*study(inheritance="AR", carriers=("father", "mother")).analysed(), disclosure)
    shown = {name for b in blocks if isinstance(b, Table) and "Distance" in b.columns for name in b.columns}
    assert ("child" in shown, "E1" in shown) == (child, embryo)


def test_a_heterozygous_first_polar_body_is_drawn_with_one_of_each(study):
    made = study(carriers=("mother",), polar_bodies=True, embryos=6)
    view, at = view_of(made), made.family.variants[0].position / 1e6
    kinds = set()
    for tube in (tube for tube in view.tubes if tube.role == "polar_body_1"):
        lanes = locus_plot(view.condition, view.result, [tube], ["mother"]).lanes
        chances = [float(np.interp(at, *lane.steps)) for lane in lanes]
        site = made.family.genotypes.position == made.family.variants[0].position
        copies = made.family.dosage[made.row(tube.samples[0].name), site].item()
        assert chances == pytest.approx([min(copies, 1), copies // 2], abs=0.1)
        kinds.add(copies)
    assert 1 in kinds


def test_a_sample_with_much_dropout_is_not_simply_passed(study):
    table = sample_table(view_of(study(dropout=0.75, depth=10)))
    father, embryo = (
        [as_cell(cell) for cell in row] for row in table.rows if row[0].text in ("Father", "E1")
    )
    dropout = table.columns.index("Dropout")
    assert (embryo[dropout].tone, embryo[dropout].detail, embryo[-1].text) == (
        "caution",
        "≤ 30%",
        "Used, but poor",
    )
    assert (father[dropout].tone, father[dropout].detail, father[-1].text) == ("plain", "≤ 8%", "Passed")


def test_modes_are_ranked_by_errors_below_one_in_a_million(study):
    made = study(grandparent=True)
    made.case = made.case.with_settings(NAME, Settings(compare=True))
    view = view_of(made)
    versions = [view.result.embryos, *(each.embryos for each in view.result.comparisons)]
    for row, modes in zip(comparison_table(view).rows, zip(*versions, strict=True), strict=True):
        errors = [max(mode.calls["father"].error, 5e-16) for mode in modes]
        ranks = [int(cell.detail.rpartition("rank ")[2]) for cell in row[1:]]
        assert ranks == [1 + sum(other < error for other in errors) for error in errors]
        assert min(errors) < 1e-6 and not any("<10⁻⁶" in cell.detail for cell in row[1:])


@pytest.mark.parametrize("embryos", [1, 2, 12])
def test_every_printed_lane_has_room(qtbot, study, embryos):
    blocks = report(*study(embryos=embryos).analysed(), Disclosure())
    figures = [block for block in blocks if isinstance(block, Figure)]
    assert len(figures) >= 2
    for figure in figures:
        qtbot.addWidget(view := FigureView())
        view.resize(720, figure.height)
        (plot,) = view.show_figure(figure)
        view.show()
        qtbot.waitExposed(view)
        room = plot.getViewBox().height() / len(figure.data.lanes)
        assert room >= (60 if figure.draw.endswith("tracks") else 15)


def test_the_tracks_get_the_room_that_the_table_does_not_need(workstation, study, tmp_path):
    panel = run(workstation, case_on_disk(study(embryos=2).family, tmp_path))
    workstation.window.resize(1366, 768)
    workstation.qtbot.wait(50)
    assert panel.embryos.height() < panel.embryos.height_for(3)
    assert panel.tracks.plots[0].getViewBox().height() > 150
    page(workstation, panel, "Markers")
    assert panel.markers.blocks[0].columns[-2:] == ["E1", "E2"]
