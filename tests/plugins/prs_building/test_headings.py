"""Words in a heading that change what its cells mean."""

import numpy as np
import pytest

from embryogui.errors import InputError
from embryogui.tables import parse_table
from embryogui_plugins.prs.building.files.outcomes import statuses
from embryogui_plugins.prs.risk.rates import read_rates


@pytest.mark.parametrize(
    ("heading", "expected"),
    [("Status", [0, 1, np.nan]), ("Status (1=case 2=control)", [1, 0, np.nan]), ("Status (case=2)", None)],
)
def test_a_legend_says_who_is_a_case(heading, expected):
    table = parse_table(f"sample,{heading}\nA,1\nB,2\nC,-9\n", ["sample"])
    if expected is None:
        with pytest.raises(InputError, match="does not explain"):
            statuses(table, heading)
    else:
        assert np.array_equal(statuses(table, heading), expected, equal_nan=True)


def test_a_column_that_marks_the_controls_is_refused():
    with pytest.raises(InputError, match="mark the controls"):
        statuses(parse_table("sample,is_control\nA,1\nB,0\n", ["sample"]), "is_control")


@pytest.mark.parametrize(
    ("heading", "value"),
    [("Rate", 0.0005), ("Rate (%)", 0.05), ("Rate (per million)", 500), ("Incidence (per 100 000)", 50)],
)
def test_the_unit_of_a_rate_is_read(tmp_path, heading, value):
    (path := tmp_path / "rates.csv").write_text(f"age,{heading}\n0,0\n70,{value}\n")
    assert read_rates(path, "Gout").steps[-1][1] == pytest.approx(0.0005)


def test_cumulative_risks_are_no_rates(tmp_path):
    (path := tmp_path / "rates.csv").write_text("age,Incidence (cumulative)\n0,0\n70,0.02\n")
    with pytest.raises(InputError, match="yearly rates"):
        read_rates(path, "Gout")
