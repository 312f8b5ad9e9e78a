"""Words in brackets are read as meant, or asked about."""

import pytest

from embryogui.analysis.sample_sheet import SEXES, SHEET_COLUMNS
from embryogui.errors import InputError
from embryogui.tables import YEARS, Role, UnclearColumns, find_columns, parse_table

ROLES = {"age": Role("Age", ("age",), YEARS), "onset": Role("Onset", ("age at onset",))}


@pytest.mark.parametrize(
    ("header", "found"),
    [
        ("x,Age (years)", {"age": "Age (years)"}),
        ("x,Age (at onset)", {"onset": "Age (at onset)"}),
        ("Age (father's),Age [y]", {"age": "Age [y]"}),
    ],
)
def test_harmless_brackets_match(header, found):
    assert find_columns(parse_table(f"{header}\n1,2\n"), ROLES) == found


@pytest.mark.parametrize("header", ["x,Age (months)", "Age (first),Age (last)", "Age (y),Age (years)"])
def test_other_brackets_are_asked_about_until_the_user_answers(header):
    table, heading = parse_table(f"{header}\n1,2\n"), header.split(",")[1]
    with pytest.raises(UnclearColumns) as question:
        find_columns(table, ROLES)
    assert question.value.asked == "age" and not question.value.found
    assert find_columns(table, ROLES, {"age": heading}) == {"age": heading}
    assert find_columns(table, ROLES, {"age": ""}) == {}


def sexes(heading):
    table = parse_table(
        f"Sample (ID)\tRole (father/mother/embryo)\t{heading}\na\tx\t1\nb\tx\t2\n", ["sample"]
    )
    return table.choices(find_columns(table, SHEET_COLUMNS)["sex"], SEXES)


def test_a_legend_in_a_sample_sheet_is_followed():
    assert sexes("Sex (M/F)") == sexes("Sex (1=male)") == ["male", "female"]
    assert sexes("Sex (1=F, 2=M)") == sexes("Sex (female = 1; male = 2)") == ["female", "male"]
    assert sexes("Sex (1=M, 2=unknown)") == ["male", None]


@pytest.mark.parametrize(
    ("heading", "cause"),
    [
        ("Sex (1=F)", "does not explain"),
        ("Sex (1=nainen, 2=mies)", "stands for “nainen”"),
        ("Sex (1 F/2 M)", "brackets"),
        ("Sex (wanted)", "brackets"),
    ],
)
def test_a_legend_that_is_not_understood_is_not_passed_over(heading, cause):
    with pytest.raises(InputError, match=cause):
        sexes(heading)


@pytest.mark.parametrize("heading", ["Age (partner)", "Age (months)"])
def test_the_euploidy_model_asks_too(cli, tmp_path, heading):
    (path := tmp_path / "t.csv").write_text(f"embryo,{heading},grade\nE1,34,4AA\n")
    assert "--column female_age=HEADING" in cli("euploidy", "predict", path).err
